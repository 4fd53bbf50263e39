"""Opens DuckDB in memory, within the limit that the user has set."""

import os
from pathlib import Path

import duckdb

from ...common.errors import InputError

_MEMORY_LIMIT = os.environ.get("CLICKCOMB_MEMORY") or "1400MB"


def connect(scratch: Path, **settings: str | bool | int) -> duckdb.DuckDBPyConnection:
    """Beyond the limit, it spills to the scratch folder."""
    spill = str(scratch / "spill")
    database = duckdb.connect(config={"temp_directory": spill, "autoinstall_known_extensions": False, **settings})
    try:
        database.execute("SET memory_limit = ?", [_MEMORY_LIMIT])
    except duckdb.Error:
        raise InputError(f"CLICKCOMB_MEMORY is {_MEMORY_LIMIT!r}; expected a size such as 800MB or 4GB.") from None
    database.execute("SET enable_progress_bar = false")
    return database
