"""Puts a statement's output in place so that a reader sees all of it or none, even if the writer is killed.

The new files and a list of what to delete are gathered first, and one rename makes that the pending commit.
Whoever finds a pending commit, reader or writer, completes it before going on. Each step is on the disk before the next
begins, so a power cut is no worse than a kill.

A query holds no lock, so it never stalls a writer. A commit gives each of its tables a new version before it changes
them, and a query that finds a new version when it ends is run again.
"""

import fcntl
import json
import os
import shutil
import uuid
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from ...storage import EMBEDDED, flushing
from ...storage.local import LocalStorage

HOME = EMBEDDED
_VERSIONS = f"{HOME}/versions"
Versions = dict[str, bytes | None]


class Conflict(Exception):
    """A commit changed a table while a statement was reading it."""


class AtomicCommit:
    """Commits changes to one warehouse's folders, and tells a reader whether one overlapped its query."""

    def __init__(self, root: Path) -> None:
        self._storage = LocalStorage(root)
        home = self._storage.root / HOME
        self._lock, self._draft, self._pending = home / "swap.lock", home / "draft", home / "pending"

    @contextmanager
    def reading(self, tables: Collection[str]) -> Iterator[Versions]:
        """Gives each table's version. Raises Conflict if one of `tables`, which the body adds to, changed meanwhile."""
        before = self._versions()
        while self._pending.exists():
            self._await_commit()
            before = self._versions()
        try:
            yield before
        except Exception:
            self._require_unchanged(tables, before)  # a file that has just gone is no error
            raise
        self._require_unchanged(tables, before)

    def _versions(self) -> Versions:
        with suppress(FileNotFoundError):
            return {table: self._version(table) for table in os.listdir(self._storage.root / _VERSIONS)}
        return {}

    def _version(self, table: str) -> bytes | None:
        with suppress(FileNotFoundError), open(f"{self._storage.root}/{_VERSIONS}/{table}", "rb", buffering=0) as file:
            return file.read()
        return None

    def _require_unchanged(self, tables: Collection[str], before: Versions) -> None:
        if any(self._version(table) != before.get(table) for table in tables):
            raise Conflict from None

    def _await_commit(self) -> None:
        """Waiting needs no right to write. Completing the commit of a writer that was killed does."""
        with self._lock.open("rb") as lock:
            fcntl.flock(lock, fcntl.LOCK_SH)
            is_abandoned = self._pending.exists()
        if is_abandoned:
            with self._alone():
                pass

    @contextmanager
    def _alone(self) -> Iterator[None]:
        self._lock.parent.mkdir(parents=True, exist_ok=True)
        with self._lock.open("ab") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            self._complete()
            yield

    def commit(self, staged: Path | None, replaced: Sequence[str]) -> None:
        """Delete the replaced folders, and move in every file under `staged`, which mirrors the warehouse."""
        self.move([[folder, ""] for folder in replaced], staged)

    def move(self, moves: Sequence[Sequence[str]], staged: Path | None = None) -> None:
        with self._alone():
            self._draft.mkdir()
            if staged:
                shutil.move(staged, self._draft / "new")
            (self._draft / "moves.json").write_text(json.dumps(moves))
            flushing.flush_all([self._draft, *self._draft.rglob("*")])
            self._draft.rename(self._pending)
            flushing.flush(self._pending.parent)
            self._complete()

    def _renew_versions(self, tables: set[str]) -> None:
        folder = self._storage.root / _VERSIONS
        folder.mkdir(exist_ok=True)
        for table in tables:
            (folder / table).write_text(uuid.uuid4().hex)

    def _complete(self) -> None:
        if self._pending.exists():
            moves, new = self._pending / "moves.json", self._pending / "new"
            listed = json.loads(moves.read_text()) if moves.exists() else []
            paths = [*(path for move in listed for path in move), *(folder.name for folder in new.glob("*"))]
            self._renew_versions({path.partition("/")[0] for path in paths if path})
            if moves.exists():
                self._storage.apply(listed)
                self._storage.flush()
                moves.unlink()
                flushing.flush(self._pending)  # or the deletions could be repeated after the new files have arrived
            for file in [path for path in new.rglob("*") if path.is_file()]:
                self._storage.move(str(file.relative_to(self._storage.root)), str(file.relative_to(new)))
            self._storage.flush()
            self._pending.rename(self._draft)
        if self._draft.exists():
            shutil.rmtree(self._draft)
