"""Lines that count twice although the rule for overlaps has been applied, and what to do about them."""

from collections.abc import Collection
from functools import partial
from typing import Any

from ..common.days import DayRange
from ..common.phrases import count
from ..ingest import dropped
from ..storage import RAW
from ..warehouse.session import Warehouse
from . import plan

_MOST_SHOWN = 5
_MOST_SPANS = 500
_IN_ONE_FILE = (
    "Two directives may write to that file, in one format or two, or it joins logs that overlap. `unload` it, and load"
    " it with each request once, or load its parts."
)
_IN_TWO_FILES = (
    "One may be a filtered, sorted or edited copy of the other, or the same log in another format or --source. `unload`"
    " that one."
)


def find(warehouse: Warehouse, paths: Collection[str], window: DayRange) -> list[str]:
    """A message for each case that involves one of these cleaned raw files, on these days."""
    state = warehouse.state
    found = {
        frozenset(
            pair
        ): f"the lines of {pair[0]} count twice, since {pair[1]} has them too. `unload` the first by name."
        for pair in dropped.duplicates(warehouse, paths)
    }
    days = {day for path in paths for day in state.raw[path].days if window.has(day)} & state.days()
    origins = {path: file.origin for path, file in state.manifest.holders().items()} if days else {}
    for each in plan.ranges(days, state.days()):
        for row in sorted(_runs(warehouse, each), key=lambda row: f"{RAW}/{row['raw_file']}" not in paths):
            pair = f"{RAW}/{row['raw_file']}", f"{RAW}/{row['also_in']}"
            one, other = (origins.get(path, path) for path in pair)
            if any(path in paths for path in pair) and frozenset(pair) not in found:
                where = (
                    f"it has them twice. {_IN_ONE_FILE}" if one == other else f"{other} has them too. {_IN_TWO_FILES}"
                )
                message = f"{count(row['requests'], 'request')} in a row of {one} count twice, since {where}"
                found.setdefault(frozenset((one, other)), message)
    return list(found.values())[:_MOST_SHOWN]


def _runs(warehouse: Warehouse, days: DayRange) -> list[dict[str, Any]]:
    """The check's rows. It is first run on the few minutes in doubt, where it can only find too much."""
    if not (doubted := warehouse.run("ops/dense_repeats", **days.variables())):
        return []
    span_ms = 60_000
    while (spans := _spans(doubted, span_ms)) is None:
        span_ms *= 4
    times = f"time_ms DIV {span_ms} IN ({', '.join(map(str, sorted(spans)))})"
    check = partial(warehouse.run, "checks/raw_files_disjoint", **days.variables())
    return check(doubted_times=times) and check(doubted_times="TRUE")


def _spans(doubted: list[dict[str, Any]], span_ms: int) -> set[int] | None:
    """None if they are too many for a query."""
    spans: set[int] = set()
    for row in doubted:
        spans.update(range(row["first_ms"] // span_ms, row["last_ms"] // span_ms + 1)[: _MOST_SPANS + 1])
        if len(spans) > _MOST_SPANS:
            return None
    return spans
