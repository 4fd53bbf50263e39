"""Where a followed log has gone. Its last lines may be written just before it is renamed, copied or packed."""

import os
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
    has_grown: bool = False  # while it was followed

    @classmethod
    def of(cls, file: Path, before: "Mark | None" = None) -> "Mark | None":
        """One that cannot be opened keeps the mark that it had."""
        with suppress(OSError), file.open("rb") as opened:
            status = os.fstat(opened.fileno())
            mark = cls(file.resolve(), status.st_ino, opened.read(_HEAD_BYTES), status.st_mtime)
            is_same = before and before.is_in(mark) and (before.has_grown or before.written_at < mark.written_at)
            return mark._replace(has_grown=bool(is_same))
        return before

    def is_in(self, later: "Mark | None") -> bool:
        return later is not None and (later.head.startswith(self.head) if self.head else later.inode == self.inode)


def gone(before: Mapping[Path, Mark | None], now: Mapping[Path, Mark | None]) -> dict[Path, Mark]:
    """The files whose lines are in none of those that are followed now. rsync gives a grown file a new inode."""
    by_inode = {mark.inode: mark for mark in now.values() if mark}
    return {
        file: mark
        for file, mark in before.items()
        if mark and not (mark.is_in(now.get(file)) or mark.is_in(by_inode.get(mark.inode)))
    }


def successors(marks: Mapping[Path, Mark], since: float) -> dict[Path, list[Path]]:
    """For each file, those that have its lines now: in its folder, or in one below that, as logrotate's olddir is."""
    nearby = {folder: list(_changed(folder, since)) for folder in {mark.path.parent for mark in marks.values()}}
    return {
        file: [other for other, inode in nearby[mark.path.parent] if _is_successor(other, inode, mark)]
        + [mark.path] * (mark.path != file.resolve() and mark.is_in(Mark.of(mark.path)))  # a link has moved on
        for file, mark in marks.items()
    }


def _changed(folder: Path, since: float, depth: int = 1) -> Iterator[tuple[Path, int]]:
    """Files, with their inodes. A new name is a change too."""
    with suppress(OSError), os.scandir(folder) as listing:
        for entry in listing:
            with suppress(OSError):
                if entry.is_dir() and depth:
                    yield from _changed(Path(entry), since, depth - 1)
                elif entry.is_file() and entry.stat().st_ctime > since:
                    yield Path(entry), entry.inode()


def _is_successor(file: Path, inode: int, mark: Mark) -> bool:
    """It takes the same beginning, and the inode or a copy's name. Of an empty file there are only those two."""
    signs = inode == mark.inode, file.name != mark.path.name and rotation.is_same_log(mark.path.name, file.name)
    return any(signs) and _begins_with(file, mark.head) if mark.head else all(signs)


def _begins_with(file: Path, head: bytes) -> bool:
    """As it is, or unpacked."""
    with suppress(InputError, OSError), logfiles.opened(file) as opened:
        if opened.read(len(head)) == head:
            return True
        opened.seek(0)
        with closing(logfiles.unpacked(opened, file, len(head))) as chunks:
            return next(chunks, b"") == head
    return False
