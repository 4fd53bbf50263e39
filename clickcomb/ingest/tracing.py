"""Where a followed log has gone. Its last lines may be written just before it is renamed, copied or packed."""

import os
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from ..common.errors import InputError
from . import logfiles, rotation

_HEAD_BYTES = 1024


class Mark(NamedTuple):
    """What a file is known by under another name. A new file often gets the inode of one just deleted."""

    path: Path  # without links
    inode: int
    head: bytes
    written_at: float

    @classmethod
    def of(cls, file: Path) -> "Mark | None":
        with suppress(OSError), file.open("rb") as opened:
            status = os.fstat(opened.fileno())
            return cls(file.resolve(), status.st_ino, opened.read(_HEAD_BYTES), status.st_mtime)
        return None

    def is_in(self, later: "Mark | None") -> bool:
        return later is not None and later.head.startswith(self.head)

    @property
    def is_recent(self) -> bool:
        return time.time() - self.written_at < rotation.RECENT_SECONDS


def gone(before: Mapping[Path, Mark | None], now: Mapping[Path, Mark | None]) -> dict[Path, Mark]:
    """The files whose lines are in none of those that are followed now. rsync gives a grown file a new inode."""
    by_inode = {mark.inode: mark for mark in now.values() if mark}
    return {
        file: mark
        for file, mark in before.items()
        if mark and mark.head and not (mark.is_in(now.get(file)) or mark.is_in(by_inode.get(mark.inode)))
    }


def successors(marks: Mapping[Path, Mark]) -> dict[Path, list[Path]]:
    """For each file, those that have its lines now: in its folder, or in one below that, as logrotate's olddir is."""
    nearby = {folder: list(_lately_changed(folder)) for folder in {mark.path.parent for mark in marks.values()}}
    return {
        file: [
            other
            for other, inode in nearby[mark.path.parent]
            if (inode == mark.inode or _is_named_as_copy(other, mark.path)) and _begins_with(other, mark.head)
        ]
        + [mark.path] * (mark.path != file.resolve() and mark.is_in(Mark.of(mark.path)))  # a link has moved on
        for file, mark in marks.items()
    }


def _lately_changed(folder: Path, depth: int = 1) -> Iterator[tuple[Path, int]]:
    """Files, with their inodes. A new name is a change too."""
    with suppress(OSError), os.scandir(folder) as listing:
        for entry in listing:
            with suppress(OSError):
                if entry.is_dir() and depth:
                    yield from _lately_changed(Path(entry), depth - 1)
                elif entry.is_file() and time.time() - entry.stat().st_ctime < rotation.RECENT_SECONDS:
                    yield Path(entry), entry.inode()


def _is_named_as_copy(file: Path, log: Path) -> bool:
    return file.name != log.name and rotation.is_same_log(log.name, file.name)


def _begins_with(file: Path, head: bytes) -> bool:
    """As it is, or unpacked."""
    with suppress(InputError, OSError), logfiles.opened(file) as opened:
        if opened.read(len(head)) == head:
            return True
        opened.seek(0)
        with closing(logfiles.unpacked(opened, file, len(head))) as chunks:
            return next(chunks, b"") == head
    return False
