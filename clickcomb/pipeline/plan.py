"""Which raw days have to be cleaned, and which days built. It compares the raw folder with what was last cleaned."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from ..common.days import EVERY_DAY, DayRange, parse_day, shift
from ..common.errors import InputError
from ..storage import RAW, Entry, Storage, raw_day
from ..warehouse.state import State
from . import stages

DAYS_A_STATEMENT = 366
LARGE_DAY_BYTES = 1 << 30
PACKING_RATIO = 10
_RAW_FOLDER = re.compile(rf"{RAW}/datestr=([^/]*)/source=[\w.-]+", re.ASCII)
_UNFIT_FOR_A_NAME = re.compile(r"[\t\r\n]")


def reach(days: Iterable[str], look_back: int) -> set[str]:
    """The days whose rows read the requests of these."""
    return {shift(day, step) for day in set(days) for step in range(-1, look_back + 1)}


def ranges(wanted: Collection[str], occupied: Collection[str]) -> list[DayRange]:
    """Few ranges that cover the wanted days. They leap over empty days, but cover no other occupied one."""
    others = sorted(set(occupied) - set(wanted))
    runs: list[list[str]] = []
    for day in sorted(wanted):
        if runs and len(runs[-1]) < DAYS_A_STATEMENT and bisect_right(others, runs[-1][-1]) == bisect_left(others, day):
            runs[-1].append(day)
        else:
            runs.append([day])
    return [DayRange(run[0], run[-1]) for run in runs]


@dataclass
class Survey:
    signatures: dict[str, str]  # of each raw file, by path
    changed: set[str]  # the files that are new, altered or gone since they were last cleaned
    misplaced: list[str]  # files that Hive would not see
    lost: set[str]  # the pieces that are gone or damaged
    has_large_days: bool
    look_back: int

    def changed_in(self, raw_days: Collection[str]) -> set[str]:
        return {path for path in self.changed if raw_day(path) in raw_days}

    def raw_ranges(self, raw_days: Collection[str]) -> list[DayRange]:
        return ranges(raw_days, {_day_of(path.rpartition("/")[0]) for path in self.signatures})

    def unchanged_in(self, state: State, raw_days: Collection[str]) -> set[str]:
        """The files whose rows can stay as they are: not those of a raw day that was forced, or left half cleaned."""
        forced = (path for path in self.changed if path in state.raw and not state.raw[path].signature)
        days = set(raw_days) - state.stale_raw_days - set(map(raw_day, forced))
        in_days = (path for path in self.signatures.keys() - self.changed if _day_of(path.rpartition("/")[0]) in days)
        return {path for path in in_days if path.isascii() and path.isprintable()}  # others are spelled out in rows

    def raw_days_relied_on(self, state: State, raw_days: Collection[str]) -> set[str]:
        """Those whose cleaned rows are read, but not made anew, when the changes in these are built."""
        read = reach(self.days(state, self.changed_in(raw_days)), 1)
        kept = (path for path, file in state.raw.items() if path not in self.changed and not read.isdisjoint(file.days))
        return set(map(raw_day, kept)) - state.stale_raw_days

    def dropped_in(self, state: State, raw_days: Collection[str]) -> list[str]:
        """The files of those raw days that a shipper has added or altered."""
        changed = (self.changed & self.signatures.keys()) - state.manifest.sizes.keys()
        return sorted(path for path in changed if raw_day(path) in raw_days)

    def days(self, state: State, paths: Iterable[str]) -> set[str]:
        """The open days that those files affect."""
        touched = (day for path in paths for day in request_days(state, path))
        return {day for day in reach(touched, self.look_back) if day >= state.first_open_day}


def request_days(state: State, path: str) -> list[str]:
    """For a file not yet cleaned, its raw day is the best guess."""
    return state.raw[path].days if path in state.raw else [raw_day(path)]


def days_of_rows(state: State, raw_days: set[str]) -> set[str]:
    """Those under which the raw stages file the rows of these raw days."""
    return raw_days.union(*(file.days for path, file in state.raw.items() if raw_day(path) in raw_days))


def survey(storage: Storage, state: State, present: Mapping[str, Entry] | None = None) -> Survey:
    """A piece has its hash in its name, so its size is enough, and a copied warehouse is not rebuilt."""
    loaded, present = state.manifest.sizes, storage.files(RAW) if present is None else present
    signatures, misplaced, day_bytes = {}, [], Counter[str]()
    for path, entry in present.items():
        if (day := _day_of(path.rpartition("/")[0])) and not _UNFIT_FOR_A_NAME.search(entry.name):
            signatures[path] = str(entry.size) if path in loaded else f"{entry.size} {entry.modified}"
            day_bytes[day] += entry.size * (PACKING_RATIO if path.endswith((".gz", ".bz2")) else 1)
        else:
            misplaced.append(path)
    changed = {path for path, file in state.raw.items() if signatures.get(path) != file.signature}
    changed |= signatures.keys() - state.raw.keys()
    has_large_days = any(size > LARGE_DAY_BYTES for size in day_bytes.values())
    lost = state.manifest.lost_paths(present)
    return Survey(signatures, changed, misplaced, lost, has_large_days, stages.look_back())


@lru_cache(1 << 12)
def _day_of(folder: str) -> str:
    """Empty for a folder that is no raw partition."""
    match = _RAW_FOLDER.fullmatch(folder)
    with suppress(InputError):
        return match[1] if match and parse_day(match[1]) == match[1] else ""
    return ""


def raw_days_to_clean(found: Survey, state: State, window: DayRange) -> set[str]:
    """A clean that was interrupted is always finished, since no day can be trusted until then."""
    near = window.widened()
    due = (p for p in found.changed if window == EVERY_DAY or any(map(near.has, (raw_day(p), *found.days(state, [p])))))
    return state.stale_raw_days | set(map(raw_day, due))


class DayPlan(NamedTuple):
    ranges: list[DayRange]  # to run the stages over
    built: list[str]
    emptied: list[str]


def days_to_build(stale: set[str], with_requests: set[str], built_before: set[str]) -> DayPlan:
    """Every stale day is built, whatever the window: that chooses the files to clean. Give open days only."""
    occupied = with_requests | built_before
    return DayPlan(
        ranges(stale & occupied, occupied),
        sorted(stale & with_requests),
        sorted((stale & built_before) - with_requests),
    )


def force(state: State, window: DayRange = EVERY_DAY) -> None:
    """Have the files of these days cleaned again, which rebuilds the days."""
    for path, file in state.raw.items():
        if any(map(window.has, file.days or [raw_day(path)])):
            file.signature = ""


def stale_days(found: Survey, state: State) -> set[str]:
    """The days that a run would build or clean, as far as can be told without cleaning."""
    raw_days = raw_days_to_clean(found, state, EVERY_DAY)
    return (
        raw_days
        | state.stale_days
        | (found.days(state, found.changed).union(*state.stale_stages.values()) & state.days())
    )
