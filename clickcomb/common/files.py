"""The shipped HQL and scripts. In a checkout, these two parts of the package are links to the top-level folders."""

from importlib import resources
from pathlib import Path

HQL, TRANSFORMS = (Path(str(resources.files("clickcomb") / name)).resolve() for name in ("hql", "transforms"))
STAGES = HQL / "daily"
