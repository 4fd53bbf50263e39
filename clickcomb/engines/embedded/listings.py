"""Keeps what is in the tables' folders, since a server lists the same ones for every query."""

import os
import time
from collections.abc import Callable, Hashable, Mapping
from functools import cached_property
from typing import Any, TypeVar, cast

from cachetools import LRUCache

from . import scanning
from .atomic_commit import Versions

# Some file systems keep times to two seconds, so a folder that has just changed could change again and look the same.
_SETTLED_NS = 3_000_000_000
_KEPT_SECONDS = 2  # since a file that is overwritten in place leaves its folder as it was
_MOST_FOLDERS = 10_000
T = TypeVar("T")


class File(str):
    """The path of a table's file."""

    @cached_property
    def status(self) -> tuple[int, int, int]:
        """Its inode, time and size."""
        found = os.stat(self)
        return found.st_ino, found.st_mtime_ns, found.st_size


class Listings:
    """A listing holds for a moment, unless a commit changes its table, or anything else its folder."""

    def __init__(self) -> None:
        self.versions: Versions = {}  # by table, as the present statement found them
        self._kept: LRUCache[str, tuple[Hashable, Any]] = LRUCache(_MOST_FOLDERS)

    def partitions(self, table: str, folder: str, key: str) -> Mapping[str, str]:
        return self._of(table, folder, lambda: scanning.partition_folders(folder, key))

    def files(self, table: str, folder: str) -> list[File]:
        return self._of(table, folder, lambda: list(map(File, scanning.data_files(folder, []))))

    def _of(self, table: str, folder: str, list_folder: Callable[[], T]) -> T:
        try:
            found = os.stat(folder)
        except OSError:
            return list_folder()
        version = self.versions.get(table), found.st_ino, found.st_ctime_ns, time.monotonic() // _KEPT_SECONDS
        if (kept := self._kept.get(folder)) and kept[0] == version:
            return cast(T, kept[1])
        is_settled = time.time_ns() - found.st_ctime_ns > _SETTLED_NS
        self._kept[folder] = version if is_settled else None, (listing := list_folder())
        return listing
