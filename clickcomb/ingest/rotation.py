"""The names that rotation gives a log, and the signs that it is at work, which leave a file for the next load."""

import glob
import os
import re
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

RECENT_SECONDS = 600
_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")
_LAST_NUMBER = re.compile(r"(?<=log)[._-]\d[\d._-]*$|\.\d+$")  # access.log.1, access.log-20260301
_INNER_NUMBER = re.compile(r"[._-]\d[\dT:._-]*(?=\.[a-z]+$)")  # access.1.log, access-2026-03-01T00-00-00.000.log
_INNER_DATE = re.compile(r"(\.\d+|[._-]\d{4}-?\d\d[\dT:._-]*)(?=\.[a-z]+$)")
_LAST_DATE = re.compile(r"[._-]\d{4}-?\d\d[\dT:._-]*$")  # access.json-20260301
_DAY = re.compile(r"(?<!\d)20\d\d[/._-]?(0[1-9]|1[0-2])[/._-]?[0-3]\d([/._T-]?\d\d)*(?!\d)")
_DATE_FOLDERS = re.compile(r"(?<![^/])20\d\d([/._-]?\d\d)*(?![^/])")


def is_recent(path: Path) -> bool:
    with suppress(OSError):
        return time.time() - path.stat().st_mtime < RECENT_SECONDS
    return False


def is_renamed(path: Path, was_seen: bool) -> bool:
    """Whether a file has gone since the shell listed it. A name that never was there is a mistake."""
    if path.exists() or not is_recent(path.parent):
        return False
    return was_seen or any(Path(f"{path}{suffix}").exists() for suffix in _SUFFIXES)


def is_being_packed(path: Path, has_changed: bool) -> bool:
    """The original stays beside it until it is whole. `has_changed` is about the time since this load began to read."""
    return path.suffix in _SUFFIXES and (has_changed or (is_recent(path) and path.with_suffix("").exists()))


def is_same_log(one: str, other: str) -> bool:
    """Whether these paths are the same but for packing, and for the number or date that rotation adds to a name."""
    paths = [PurePosixPath(path.rpartition(".")[0] if path.endswith(_SUFFIXES) else path) for path in (one, other)]
    if len({_LAST_NUMBER.sub("", str(path)) for path in paths}) == 1:
        return True
    live, rotated = sorted(paths, key=lambda path: len(path.name))
    bare = {_LAST_NUMBER.sub("", rotated.name), _INNER_NUMBER.sub("", rotated.name)} - {rotated.name}
    return live.name in bare and rotated.is_relative_to(live.parent)


def copies(logs: Collection[Path]) -> Iterator[Path]:
    """The files beside these logs that rotation has made of them. site-2.log is taken for another site's."""
    for folder in {log.parent for log in logs}:
        live = {log.name for log in logs if log.parent == folder}
        with suppress(OSError):
            for name in os.listdir(folder):
                bare = name.rpartition(".")[0] if name.endswith(_SUFFIXES) else name
                if {end.sub("", bare) for end in (_LAST_NUMBER, _INNER_DATE, _LAST_DATE)} & live and name not in live:
                    yield folder / name


def earlier_targets(link: Path) -> Iterator[Path]:
    """The files that a link to the present log has led to: its target's copies, and its path with any other date."""
    if _DAY.search(link.name):
        return
    target = link.resolve()
    common = Path(os.path.commonpath([link.parent.resolve(), target.parent]))
    pattern = _any_day(target.relative_to(common))
    dated = (common / name for end in ("", *_SUFFIXES) for name in glob.glob(pattern + end, root_dir=common))
    yield from (file for file in (*dated, *copies([target])) if file != target)


def _any_day(path: Path) -> str:
    """A glob. Folders vary only where they are nothing but the date or its beginning, since others may be sites."""
    day = re.sub(r"\D", "", found[0]) if (found := _DAY.search(path.name) or _DAY.search(str(path))) else ""

    def varied(date: re.Match[str]) -> str:
        return re.sub(r"\d", "[0-9]", date[0]) if day.startswith(re.sub(r"\D", "", date[0])) else date[0]

    return f"{_DATE_FOLDERS.sub(varied, glob.escape(str(path.parent)))}/{_DAY.sub(varied, glob.escape(path.name))}"
