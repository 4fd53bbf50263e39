"""Keeps small, often read tables in memory, since opening a year's files costs more than reading their rows."""

import os
from collections import Counter
from contextlib import suppress
from pathlib import Path

import duckdb

from ...sql.tables import Table
from .scanning import FEW_FOLDERS, data_files, parquet_scan

MOST_BYTES = 50_000_000  # of one table's files
_FEW_SCANS = 12  # of any tables. A single command ends before a copy would pay


class TableCache:
    def __init__(self, connection: duckdb.DuckDBPyConnection, root: Path) -> None:
        self.files_read: Counter[str] = Counter()  # by table. Each scan of files adds to it
        self._duckdb = connection
        self._root = root
        self._scans = 0
        self._versions: dict[str, set[tuple[str, int, int]]] = {}  # by table: the version that its copy has

    def relation(self, table: Table) -> str | None:
        """A scan of the table's copy, if any. It is copied once as many of its files were read as it has folders."""
        self._scans += 1
        name = table.name
        is_often_read = self._scans > _FEW_SCANS and self.files_read[name] > FEW_FOLDERS
        if len(table.partition_keys) != 1 or not (name in self._versions or is_often_read):
            return None
        version = _version(f"{self._root}/{name}")
        if self._versions.get(name, version) != version:
            self._drop(name)
        elif name not in self._versions and FEW_FOLDERS < len(version) <= self.files_read[name]:
            self.files_read[name], files = 0, list(data_files(f"{self._root}/{name}", list(table.partition_keys)))
            if sum(map(os.path.getsize, files)) <= MOST_BYTES:
                with suppress(duckdb.Error):  # such as a damaged file of a day that nobody has asked for
                    self._duckdb.execute(f'CREATE TABLE "_cached_{name}" AS {parquet_scan(table, files)}')
                    self._versions[name] = version
        return f'FROM "_cached_{name}"' if name in self._versions else None

    def clear(self) -> None:
        for name in list(self._versions):
            self._drop(name)

    def _drop(self, name: str) -> None:
        del self._versions[name]
        self._duckdb.execute(f'DROP TABLE "_cached_{name}"')


def _version(root: str) -> set[tuple[str, int, int]]:
    """Every engine writes new files and renames them into place, which changes their folder."""
    if not os.path.isdir(root):
        return set()
    with os.scandir(root) as folders:
        return {(folder.name, folder.inode(), folder.stat().st_mtime_ns) for folder in folders}
