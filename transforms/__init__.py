"""The TRANSFORM scripts and their `weblog` package. The runner reads settings and sample lines with it."""
