"""The warehouse's folder, wherever it is. Paths are relative to it, with forward slashes."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import BinaryIO, NamedTuple

from ..common.errors import Error

HOME = "_clickcomb"  # the runner's own files; Hive skips names that begin with _
EMBEDDED = "_embedded"  # those of the embedded engine
RAW = "ods_weblog"


class Entry(NamedTuple):
    name: str
    is_folder: bool
    size: int
    modified: int  # in the file system's own unit; it changes whenever the file is written


def is_hidden(name: str) -> bool:
    return name.startswith(("_", "."))


def may_be_log(name: str) -> bool:
    """For a file among logs: it is not hidden, nor one of the others that an AWS load balancer writes there."""
    return not re.match(r"\.|conn_log[._]|health_check_log[._]|ELB\w+TestFile$", name)


def partition_values(path: str) -> dict[str, str]:
    return dict(part.split("=", 1) for part in path.split("/") if "=" in part)


def raw_day(path: str) -> str:
    return partition_values(path)["datestr"]


class Storage(ABC):
    name: str  # for messages
    uri: str  # as a Hive server sees it

    @abstractmethod
    def exists(self, path: str) -> bool: ...

    @abstractmethod
    def entries(self, folder: str) -> list[Entry]:
        """What is directly in the folder; nothing if there is no such folder."""

    @abstractmethod
    def open(self, path: str) -> BinaryIO: ...

    @abstractmethod
    def write(self, path: str, content: bytes) -> None:
        """Create or replace a file in one step, and its folders."""

    @abstractmethod
    def put(self, local: Path, path: str) -> None:
        """Move a file from the scratch folder into the warehouse."""

    @abstractmethod
    def move(self, source: str, target: str) -> None:
        """Rename a file in one step, over any that is there."""

    @abstractmethod
    def remove(self, path: str) -> None:
        """Delete a file or folder for good, if it is there, and the partition folders that this leaves empty."""

    @abstractmethod
    def writing(self, wait_seconds: int) -> AbstractContextManager[Path]:
        """Be the only writer. Gives an empty local folder for scratch files."""

    @abstractmethod
    def restrict(self, folder: str) -> bool:
        """Leave a folder to its owner and the warehouse's group, and make it if need be. False if that is refused."""

    def make_private(self, own_folders: Collection[str]) -> None:
        """Close the warehouse to other accounts. Where its folder holds other things too, only ours are closed."""
        is_shared = any(entry.name not in own_folders and not is_hidden(entry.name) for entry in self.entries(""))
        if is_shared or not self.restrict(""):
            for folder in own_folders:
                if not self.restrict(folder):
                    raise Error(f"{self.name}/{folder} is open to every account, and only its owner can close it.")

    def remove_old_versions(self) -> None:  # noqa: B027
        """Delete what the storage itself has kept of replaced and deleted files."""

    def read(self, path: str) -> bytes:
        with self.open(path) as file:
            return file.read()

    def apply(self, moves: Iterable[Sequence[str]]) -> None:
        """Carry out [from, to] moves, of which an empty `to` deletes. They can be repeated."""
        for source, target in moves:
            if not target:
                self.remove(source)
            elif self.exists(source):
                self.move(source, target)

    def files(self, folder: str, wanted: Callable[[str], bool] = lambda _: True) -> dict[str, Entry]:
        """The files that Hive would see below a folder. `wanted` decides which folders are entered."""
        found = {}
        for entry in self.entries(folder):
            path = f"{folder}/{entry.name}"
            if is_hidden(entry.name):
                continue
            if not entry.is_folder:
                found[path] = entry
            elif wanted(path):
                found |= self.files(path, wanted)
        return found

    def days(self, table: str) -> list[str]:
        """The days for which a table has a folder."""
        names = (entry.name.partition("=") for entry in self.entries(table))
        return sorted(day for key, _, day in names if key == "datestr")


def open_storage(location: str) -> Storage:
    if location.startswith(("s3://", "s3a://")):
        from .s3 import S3Storage

        return S3Storage(location)
    if "://" in location and not location.startswith("file://"):
        from .webhdfs import WebHdfsStorage

        return WebHdfsStorage(location)
    from .local import LocalStorage

    return LocalStorage(Path(location.removeprefix("file://")).expanduser())
