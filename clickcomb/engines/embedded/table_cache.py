"""Keeps the often read partitions of small tables in memory, since opening their files costs more than their rows."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import duckdb

from ...sql.tables import Table
from .listings import File
from .scanning import FEW_FOLDERS, parquet_scan

MOST_BYTES = 50_000_000  # of the files that go into one table's copy
_FEW_SCANS = 12  # of any tables. A single command ends before a copy would pay
_PLAIN_VALUE = re.compile(r"[0-9][0-9a-z-]*")  # it needs no escape, and is no NULL

Files = dict[str, tuple[int, int, int]]  # by path: inode, time and size


@dataclass
class _Copy:
    table: Table
    partitions: dict[str, Files] = field(default_factory=dict)  # by value: the files that its rows came from
    size: int = 0  # replaced partitions count too, since DuckDB frees no deleted rows


class TableCache:
    def __init__(self, connection: duckdb.DuckDBPyConnection, note_input: Callable[[Sequence[str]], None]) -> None:
        self._duckdb, self._note_input = connection, note_input
        self._scans = 0
        self._files_read: Counter[str] = Counter()  # by table, since its copy last grew
        self._copies: dict[str, _Copy] = {}
        self._read_now: set[str] = set()  # the copies that the present statement reads, which must keep their rows

    def begin_statement(self) -> None:
        self._read_now.clear()

    def relation(self, table: Table, files: Sequence[File]) -> str | None:
        """A scan of a copy of these whole partitions, if that pays. A load renews only those that it has changed."""
        self._scans += 1
        if len(files) <= FEW_FOLDERS or len(table.partition_keys) != 1:
            return None
        name, (key,) = table.name, table.partition_keys
        self._files_read[name] += len(files)
        if self._scans <= _FEW_SCANS or not table.partition_keys[key].is_type("text"):
            return None
        wanted: dict[str, Files] = defaultdict(dict)
        try:
            for file in files:
                wanted[file.rpartition("/")[0].rpartition(f"/{key}=")[2]][file] = file.status
        except FileNotFoundError:  # a commit has just replaced it
            return None
        if _size(wanted) > MOST_BYTES or not all(map(_PLAIN_VALUE.fullmatch, wanted)):
            return None
        copy = self._copies.get(name)
        lacking = {value: own for value, own in wanted.items() if not copy or copy.partitions.get(value) != own}
        if not copy or copy.table.types != table.types or copy.size + _size(lacking) > MOST_BYTES:
            if name in self._read_now:
                return None
            copy, lacking = _Copy(table), wanted
        if lacking:
            if self._files_read[name] <= 2 * sum(map(len, lacking.values())):  # a copy costs about three scans
                return None
            self._add(copy, key, lacking)
        self._read_now.add(name)
        first, last = min(wanted), max(wanted)
        is_range = len(wanted) == sum(first <= value <= last for value in copy.partitions)
        test = f"BETWEEN '{first}' AND '{last}'" if is_range else f"IN {_listed(wanted)}"  # which is planned as a join
        return f'FROM "_cached_{name}" WHERE "{key}" {test}'

    def _add(self, copy: _Copy, key: str, partitions: dict[str, Files]) -> None:
        self._note_input(files := [file for own in partitions.values() for file in own])
        name, scan = copy.table.name, parquet_scan(copy.table, files)
        self._copies.pop(name, None)  # until it is whole again
        if copy.partitions:
            self._duckdb.execute(f'DELETE FROM "_cached_{name}" WHERE "{key}" IN {_listed(partitions)}')
            self._duckdb.execute(f'INSERT INTO "_cached_{name}" {scan}')
        else:
            self._duckdb.execute(f'CREATE OR REPLACE TABLE "_cached_{name}" AS {scan}')
        copy.partitions |= partitions
        copy.size += _size(partitions)
        self._copies[name], self._files_read[name] = copy, 0

    def clear(self) -> None:
        self._copies.clear()


def _size(partitions: dict[str, Files]) -> int:
    return sum(size for own in partitions.values() for _, _, size in own.values())


def _listed(partitions: dict[str, Files]) -> str:
    return "('" + "', '".join(partitions) + "')"
