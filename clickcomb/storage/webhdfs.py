"""A warehouse on HDFS, through WebHDFS, which needs no Java on this machine."""

import io
import posixpath
import re
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from ..common.errors import Error, InputError
from ..common.urls import Grammar, Url
from . import HOME, Entry, Storage
from .hdfs_lease import HdfsLease
from .namenode import NameNode

_UPLOADS = f"{HOME}/uploads"
_REPLACEMENTS = f"{HOME}/replacements"
_WRITERS = f"{HOME}/writers"
GRAMMAR = Grammar(
    option="--warehouse",
    example="webhdfs://user@namenode:9870/clickcomb",
    ports={"webhdfs": 9870, "swebhdfs": 9871},
    parameters=("auth", "ca", "fs", "gateway", "lease", "timeout"),
    password_variable="CLICKCOMB_HDFS_PASSWORD",
)


class WebHdfsStorage(Storage):
    def __init__(self, location: str) -> None:
        urls = Url.each(location, GRAMMAR)
        url = urls[0]
        self._root = posixpath.normpath(f"/{url.path.lstrip('/')}")
        if self._root == "/":
            GRAMMAR.refuse("needs a folder")
        file_system = url.parameters.get("fs", "hdfs://")
        if not re.fullmatch(r"\w+://[\w.:-]*", file_system, re.ASCII):
            GRAMMAR.refuse("needs fs to be a file system without a path, such as hdfs://nameservice1")
        self.name = f"{url.scheme}://{','.join(each.server for each in urls)}{self._root}"
        self.uri = file_system + self._root
        self._namenode = NameNode(urls)
        self._lease_seconds = url.seconds("lease", 60)
        self._lease: HdfsLease | None = None
        if status := self._namenode.status(self._root):
            if status["type"] == "FILE":
                raise InputError(f"--warehouse {self.name} is a file. It has to be a folder.")
            self._namenode.folder_mode = status["permission"][-3:]  # so Hive's user may write where it may write here

    def _full(self, path: str) -> str:
        return f"{self._root}/{path}".rstrip("/")

    def _places(self, path: str) -> list[str]:
        """Where a reader finds a file, in turn, at any moment of `move`."""
        return [self._full(path), self._full(f"{_REPLACEMENTS}/{path}"), self._full(path)]

    def _before_change(self) -> None:
        if self._lease:
            self._lease.renew()

    def exists(self, path: str) -> bool:
        return any(map(self._namenode.status, self._places(path)))

    def entries(self, folder: str) -> list[Entry]:
        try:
            listing = self._namenode.ask("GET", "LISTSTATUS", self._full(folder))["FileStatuses"]["FileStatus"]
        except FileNotFoundError:
            return []
        return sorted(
            Entry(status["pathSuffix"], status["type"] == "DIRECTORY", status["length"], status["modificationTime"])
            for status in listing
        )

    def open(self, path: str) -> BinaryIO:
        """A local copy, so that a download that breaks off is repeated before anything has read from it."""
        copy = tempfile.TemporaryFile()  # noqa: SIM115
        for place in self._places(path):
            with suppress(FileNotFoundError):
                self._namenode.download(place, copy)
                copy.seek(0)
                return copy
        copy.close()
        raise FileNotFoundError(2, "No such file in HDFS", self._full(path))

    def write(self, path: str, content: bytes) -> None:
        self._upload(io.BytesIO(content), path)

    def put(self, local: Path, path: str) -> None:
        with local.open("rb") as file:
            self._upload(file, path)
        local.unlink()

    def _upload(self, file: BinaryIO, path: str) -> None:
        draft = f"{_UPLOADS}/{uuid.uuid4().hex}"
        self._namenode.make_folder(self._full(_UPLOADS))
        self._namenode.upload(file, self._full(draft))
        self.move(draft, path)

    def move(self, source: str, target: str) -> None:
        """HttpFS cannot rename over a file. There the commit is a rename into _REPLACEMENTS, from which readers take
        the file while the old one is gone, and the next writer does if this one dies.
        """
        if not self._rename(source, target):
            if not self._rename(source, f"{_REPLACEMENTS}/{target}"):
                raise self._namenode.not_done(f"rename {self._full(source)}")
            self._finish_replacements()

    def _rename(self, source: str, target: str) -> bool:
        self._namenode.make_folder(self._full(posixpath.dirname(target)))
        self._before_change()
        return self._namenode.rename(self._full(source), self._full(target))

    def _finish_replacements(self, folder: str = _REPLACEMENTS) -> None:
        for entry in self.entries(folder):
            path = f"{folder}/{entry.name}"
            if entry.is_folder:
                self._finish_replacements(path)
                continue
            target = path.removeprefix(f"{_REPLACEMENTS}/")
            self._before_change()
            self._namenode.delete(self._full(target))
            if not self._rename(path, target):
                raise self._namenode.not_done(f"rename {self._full(path)}")
        self._remove_if_empty(folder)

    def remove(self, path: str) -> None:
        self._before_change()
        self._namenode.delete(self._full(path))
        while "=" in posixpath.basename(path := posixpath.dirname(path)) and not self.entries(path):
            self._remove_if_empty(path)

    def restrict(self, folder: str) -> bool:
        self._before_change()
        self._namenode.folder_mode = f"{self._namenode.folder_mode[:2]}0"
        self._namenode.make_folder(path := self._full(folder))
        mode = self._namenode.status(path)["permission"]
        with suppress(Error):
            self._namenode.ask("PUT", "SETPERMISSION", path, permission=f"{mode[:-1]}0")
        return bool(self._namenode.status(path)["permission"].endswith("0"))

    def _remove_if_empty(self, folder: str) -> None:
        with suppress(Error):
            self._namenode.ask("DELETE", "DELETE", self._full(folder))

    @contextmanager
    def writing(self, wait_seconds: int) -> Iterator[Path]:
        is_new = not self.exists("")
        lease = HdfsLease(self._namenode, self._full(_WRITERS), self._lease_seconds, self.name)
        try:
            with lease.held(wait_seconds), tempfile.TemporaryDirectory(prefix="clickcomb-") as scratch:
                self._lease = lease
                self._finish_replacements()
                self.remove(_UPLOADS)
                yield Path(scratch)
        finally:
            self._lease = None
            for folder in (_WRITERS, HOME, "") if is_new else ():  # if nothing was stored, leave no trace
                self._remove_if_empty(folder)
