"""Which of the files that `--follow` was given have changed. While none has, it opens no file."""

import glob
import os
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from ..common import log
from ..common.errors import InputError
from ..storage import bucket
from . import intake, logfiles, rotation, tracing

Statuses = dict[Path, str]


class Watch:
    def __init__(self, paths: Sequence[Path], skip: Path) -> None:
        for path in paths:
            is_stream = path == logfiles.STDIN or (os.path.exists(path) and not (path.is_file() or path.is_dir()))
            if is_stream or bucket.is_url(path):
                raise InputError(f"--follow reads local files and folders, and {path} is neither. Load it without.")
            if not glob.has_magic(str(path.parent)) and not os.path.isdir(path.parent):
                raise InputError(f"{path} cannot be followed: there is no folder {path.parent}.")
        self._paths, self._skip = paths, skip
        self._done: Statuses = {}
        self._marks: dict[Path, tracing.Mark | None] = {}
        self._moved: set[Path] = set()  # logs that the paths no longer match, whose last lines may be unread
        self._logs: set[Path] = set()  # the files from which lines have been loaded
        self._refused: set[Path] = set()
        self._unreadable: set[Path] = set()  # folders
        self._looked_at = time.time()

    @property
    def files(self) -> list[Path]:
        return sorted(self._marks)

    @property
    def misses_lines(self) -> bool:
        """A refused file may be no log at all, unless it has been one or cannot even be opened."""
        return bool(self._unreadable) or any(file in self._logs or not self._marks.get(file) for file in self._refused)

    def unmatched(self) -> list[Path]:
        return [path for path in self._paths if not any(self._matches(path))]

    def changes(self) -> Statuses:
        """The files that are not as `note` was last told. One that is changing this instant has no status."""
        since, self._looked_at = self._looked_at - rotation.RECENT_SECONDS, time.time()
        self._moved = {path for path in self._moved if any(self._matches(path))}
        matches = {match for path in (*self._paths, *self._moved) for match in self._matches(path)}
        statuses = {file: intake.file_status(file) for match in matches for file in self._files(match)}
        folders = {file for file, now in statuses.items() if not now and os.path.isdir(file)}
        self._report({*folders, *(folder for path in self._paths for folder in _searched(path))})
        files = statuses.keys() - folders
        self._done = {file: status for file, status in self._done.items() if file in files}
        self._logs, self._refused = self._logs & files, self._refused & files
        changes = {f: statuses[f] for f in sorted(f for f in files if statuses[f] != (self._done.get(f) or None))}
        before = self._marks
        self._marks = {f: tracing.Mark.of(f, before.get(f)) if f in changes else before.get(f) for f in files}
        if (moved := self._traced(tracing.gone(before, self._marks), since)) <= self._moved:
            return changes
        self._moved |= moved
        return self.changes()

    def is_new(self, file: Path) -> bool:
        return file not in self._done

    def note(self, changes: Statuses, tried: Collection[Path] = (), refused: Collection[Path] = ()) -> None:
        self._done |= changes
        self._logs |= {file for file in {*tried} - {*refused} if (mark := self._marks[file]) and mark.head}
        self._refused = self._refused - {*tried} | {*refused}

    def _traced(self, gone: dict[Path, tracing.Mark], since: float) -> set[Path]:
        """The files that have the lines of those, and are not followed yet."""
        if not gone:
            return set()
        found = tracing.successors(gone, since)
        for file, mark in gone.items():
            if not found[file] and mark.has_grown and mark.written_at > since and file not in self._refused:
                log.warn(
                    f"{file} has gone or begun anew, and its lines are in no file nearby, so the last of them may be"
                    " missing. If rotation moves them to another folder, follow that too."
                )
        followed = {mark.path for mark in self._marks.values() if mark}
        return {file for files in found.values() for file in files if file not in followed}

    def _report(self, folders: set[Path]) -> None:
        """Each that cannot be read, once. A search finds nothing there, and would not say so."""
        before, unreadable = self._unreadable, set()
        for folder in sorted(folders):
            try:
                os.scandir(f"{folder}/.").close()
            except OSError as error:
                unreadable.add(folder)
                if folder not in before:
                    log.error(f"the folder {folder} cannot be read: {error.strerror}. --follow keeps trying by itself.")
        self._unreadable = unreadable

    def _matches(self, path: Path) -> Iterator[Path]:
        """A log's last lines may be read only after it was rotated, so its name stands for its rotated copies too."""
        named = [path] if os.path.exists(path) else list(map(Path, glob.glob(str(path), recursive=True)))
        yield from named
        yield from filter(os.path.isfile, rotation.copies(named or [path]))
        for link in filter(os.path.islink, named):
            yield from filter(os.path.isfile, rotation.earlier_targets(link))

    def _files(self, match: Path) -> list[Path]:
        if match != logfiles.STDIN and os.path.isfile(match):
            return [] if match.absolute().is_relative_to(self._skip) else [match]
        with suppress(FileNotFoundError):
            return logfiles.expand([match], self._skip) if os.path.isdir(match) else []
        return []


def _searched(path: Path) -> Iterator[Path]:
    """The folders that are listed to find a path's files."""
    if not glob.has_magic(str(path.parent)) or os.path.isdir(path.parent):
        yield from () if os.path.isdir(path) else [path.parent]
    else:
        yield from _searched(path.parent)
        yield from (Path(f) for f in glob.glob(f"{path.parent}/", recursive=True) if Path(f).name != logfiles.LOST)
