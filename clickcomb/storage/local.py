"""A warehouse on this machine's file system."""

import errno
import fcntl
import os
import re
import shutil
import socket
import stat
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from ..common.errors import Error, InputError
from . import HOME, Entry, Storage, flushing


class LocalStorage(Storage):
    def __init__(self, root: Path) -> None:
        self.name = str(root)
        self.root = root.resolve()
        self.uri = f"file://{self.root}"
        self._changed_folders: set[Path] = set()
        if self.root.is_file():
            raise InputError(f"--warehouse {root} is a file. It has to be a folder.")
        if found := re.search(r"/((?:raw_)?datestr|source)=", str(self.root), re.IGNORECASE):
            raise InputError(f"--warehouse {self.root} has {found[1]}= in its path, so it would read as a partition.")

    def exists(self, path: str) -> bool:
        return (self.root / path).exists()

    def entries(self, folder: str) -> list[Entry]:
        found = []
        with suppress(FileNotFoundError), os.scandir(f"{self.root}/{folder}") as listing:
            for entry in listing:
                with suppress(FileNotFoundError):
                    status = entry.stat()
                    found.append(Entry(entry.name, entry.is_dir(), status.st_size, status.st_mtime_ns))
        return sorted(found)

    def open(self, path: str) -> BinaryIO:
        return (self.root / path).open("rb")

    def write(self, path: str, content: bytes) -> None:
        """The state is written this way, so fsync the data files before writing it."""
        self.flush()
        target = self.root / path
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".{target.name}.draft")
        draft.write_bytes(content)
        self.put(draft, path)
        self.flush()

    def put(self, local: Path, path: str) -> None:
        flushing.flush(local)
        self._rename(local, path)

    def move(self, source: str, target: str) -> None:
        self._rename(self.root / source, target)

    def _rename(self, file: Path, path: str) -> None:
        target = self.root / path
        target.parent.mkdir(parents=True, exist_ok=True)
        file.replace(target)
        self._changed_folders.update(Path(path).parents)

    def remove(self, path: str) -> None:
        target = self.root / path
        if target.is_dir():
            shutil.rmtree(target)
        else:
            target.unlink(missing_ok=True)
        remove_empty_partitions(target.parent)
        self._changed_folders.update(Path(path).parents)

    def restrict(self, folder: str) -> bool:
        target, root = self.root / folder, self.root.stat()
        if not folder and root.st_mode & stat.S_ISVTX:  # as /tmp is, which is everyone's
            return False
        if not target.exists():
            target.mkdir(0o700)
            with suppress(PermissionError):
                os.chown(target, -1, root.st_gid)
                target.chmod(root.st_mode & 0o2770)
        with suppress(PermissionError):
            target.chmod(target.stat().st_mode & 0o7770)
        return not target.stat().st_mode & 0o007

    def refuse_root(self, last_written: str, scratch: Path) -> None:
        """The scratch folder shows whose the new files would be, which on some mounts is not who makes them."""
        if not scratch.stat().st_uid and (owner := (self.root / last_written).stat().st_uid):
            raise InputError(
                f"{self.name} belongs to user {owner}, whose next load would fail on files that root has written."
                f"\nNothing was changed. Run this with `sudo -u '#{owner}'`, or first `chown -R root` the warehouse."
            )

    def flush(self) -> None:
        """Wait until the changes made so far are on the disk."""
        flushing.flush_all(filter(Path.exists, map(self.root.joinpath, self._changed_folders)))
        self._changed_folders.clear()

    @contextmanager
    def writing(self, wait_seconds: int) -> Iterator[Path]:
        """The lock is the kernel's, so it ends with its process, however that ends."""
        home = self.root / HOME
        created = [folder for folder in (home, *home.parents) if not folder.exists()]
        with self._locked(home / "writer.lock", time.monotonic() + wait_seconds):
            for abandoned in home.glob("scratch-*"):
                shutil.rmtree(abandoned, ignore_errors=True)
            try:
                with tempfile.TemporaryDirectory(prefix="scratch-", dir=home) as scratch:
                    yield Path(scratch)
            except OSError as error:
                if error.errno in (errno.ENOSPC, errno.EDQUOT):
                    error.filename = self.name
                raise
            finally:
                if created and os.listdir(home) == ["writer.lock"]:  # nothing was stored, so leave no trace
                    (home / "writer.lock").unlink()
                    for folder in created:
                        with suppress(OSError):
                            folder.rmdir()

    @contextmanager
    def _locked(self, path: Path, deadline: float) -> Iterator[None]:
        while True:
            self.root.mkdir(0o700, parents=True, exist_ok=True)
            path.parent.mkdir(exist_ok=True)
            with path.open("a+") as lock:
                try:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    if time.monotonic() >= deadline:
                        lock.seek(0)
                        raise busy(self.name, lock.read()) from None
                    time.sleep(0.2)
                    continue
                if os.fstat(lock.fileno()).st_nlink:  # or else the writer before took the file away
                    lock.truncate(0)
                    print(holder(), end="", file=lock, flush=True)
                    try:
                        yield
                    finally:
                        lock.truncate(0)
                    return


def holder() -> str:
    return f"process {os.getpid()} on {socket.gethostname()}"


def busy(warehouse: str, locked_by: str) -> Error:
    return Error(
        f"another Clickcomb ({locked_by or 'just starting'}) holds the lock and is writing to {warehouse}."
        " A `check` or `status` with --wait holds it too."
        "\nNothing was changed. Try again when it has finished, or pass --wait SECONDS."
    )


def remove_empty_partitions(folder: Path) -> None:
    with suppress(OSError):
        while "=" in folder.name:
            folder.rmdir()
            folder = folder.parent
