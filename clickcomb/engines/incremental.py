"""Running an INSERT OVERWRITE over some of its input files only, where the rows of the others are there already."""

from collections.abc import Collection, Mapping
from typing import NamedTuple, Protocol, runtime_checkable


class IncrementalInsert(NamedTuple):
    skipped_files: Collection[str]  # paths in the warehouse, which the statement does not see
    column: str
    kept: Mapping[str, Collection[str]]  # for each partition that it replaces: the values of the column whose rows stay


@runtime_checkable
class IncrementalEngine(Protocol):
    """An engine that can insert incrementally. Any other runs the whole statement, and gets the same rows."""

    def execute_incrementally(self, statement: str, increment: IncrementalInsert) -> None: ...
