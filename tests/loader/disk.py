import gzip

import duckdb


def on_disk(site, skip=()):
    """All the text in the warehouse, with gzip and Parquet unpacked, apart from the folders in `skip`."""
    texts = []
    for name, content in site.files().items():
        if name.startswith(skip) or name.endswith(".pyz"):
            continue
        if content.startswith(b"PAR1"):
            rows = duckdb.connect().execute("FROM read_parquet(?)", [str(site.warehouse / name)]).fetchall()
            texts.append(repr(rows))
        else:
            texts.append((gzip.decompress(content) if name.endswith(".gz") else content).decode(errors="replace"))
    return "\n".join(texts)
