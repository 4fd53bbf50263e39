"""A load that meets logrotate at work. What it cannot read then, the next load will, so it is no cause for alarm."""

import time
from contextlib import suppress
from pathlib import Path

_RECENT_SECONDS = 600
_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")


def is_recent(path: Path) -> bool:
    with suppress(OSError):
        return time.time() - path.stat().st_mtime < _RECENT_SECONDS
    return False


def is_renamed(path: Path, was_seen: bool) -> bool:
    """Whether a file has gone since the shell listed it. A name that never was there is a mistake."""
    if path.exists() or not is_recent(path.parent):
        return False
    return was_seen or any(Path(f"{path}{suffix}").exists() for suffix in _SUFFIXES)


def is_being_packed(path: Path, has_changed: bool) -> bool:
    """The original stays beside it until it is whole. `has_changed` is about the time since this load began to read."""
    return path.suffix in _SUFFIXES and (has_changed or (is_recent(path) and path.with_suffix("").exists()))
