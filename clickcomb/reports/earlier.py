"""The period before, cut so that it can be compared with one that is unfinished."""

from contextlib import suppress
from typing import NamedTuple

from ..common.days import DayRange, shift
from ..common.errors import InputError
from ..common.phrases import count, span
from ..common.result import Notice
from ..warehouse.session import Warehouse
from . import compiler, coverage, notices, series
from .periods import Period
from .plan import Plan

_INSTANTS = ("start_local", "end_local", "start_ms", "end_ms")


class Pair(NamedTuple):
    now: Plan
    before: Plan | None = None  # None if it cannot be answered
    notes: tuple[Notice, ...] = ()
    warnings: tuple[Notice, ...] = ()


def comparable(warehouse: Warehouse, plan: Plan, period: Period) -> Pair:
    for each in plan.chosen:
        if each.name in series.UNITS.keys() - {"datestr"} or each.name == "time_local":
            raise InputError(f"{each} would leave nothing of the period before. Give --period, or --from and --to.")
        if each.name == "datestr" or each.name in _INSTANTS:
            return _not_compared(plan, f"{each} cannot hold alike for the period before")
    days, unit = period.before(), series.unit_named(plan.hql.columns)
    is_moved = not series.lines_up(unit, period.days, days) and period.days.first >= "1901"
    days = series.lined_up_before(unit, period.days) if is_moved else days
    now, before, notes, warnings = _as_far(warehouse, plan, compiler.over(plan, days))
    if is_moved:
        sentence = f"So that the rows can be compared, the period before lies whole {unit}s earlier."
        notes += (Notice("before_moved", sentence, days),)
    if not before:
        return Pair(now, None, notes, warnings)
    days = before.days
    if _is_purged(warehouse, before):
        return _not_compared(plan, f"`purge` has reached into {span(*days)}")
    logged, length = sum(map(days.has, coverage.days_with_data(warehouse))), count(days.length, "day")
    sentence = f"The period before is {span(*days)}. It has data on {logged:,} of its {length}."
    notes += (Notice("days_before", sentence, days),)
    if missing := days.length - logged:
        effect = "a change may not be one of traffic" if logged else "nothing is compared"
        sentence = f"the period before has no logs for {missing:,} of its {length}, so {effect}."
        warnings += (Notice("missing_days_before", sentence, days),)
    elif days.first == coverage.usual_days(warehouse)[0] and (start := coverage.extent(warehouse)[0])[11:] > "00":
        sentence = f"The logs begin at {start}:00, so its first day may be only a part."
        notes += (Notice("part_counted", sentence, DayRange(days.first, days.first)),)
    return Pair(now, before if logged else None, notes, warnings)


def _as_far(warehouse: Warehouse, now: Plan, before: Plan) -> Pair:
    """Cut the period before where the logs end in this one. Without times to cut by, both keep only whole days."""
    end = coverage.end_within(warehouse, now.days)
    day, _, time = end.partition(" ")
    if not end or (elapsed := DayRange(now.days.first, day).length) > before.days.length:
        return Pair(now, before)
    days = _first_days(before, elapsed)
    until = "" if time == coverage.LAST_SECOND else f"{days.last} {time}"
    with suppress(InputError):  # a report of tables that have no times
        cut = compiler.over(before, days, until)
        if not until or not _is_purged(warehouse, cut):
            reach = until or f"the end of {days.last}"
            sentence = f"The period is unfinished, so the one before is counted as far: up to {reach}."
            return Pair(now, cut, (Notice("before_cut", sentence, days),))
    why = f"{day} is unfinished, and the earlier day cannot be cut to match"
    if elapsed == 1:
        return _not_compared(now, why)
    now, before = (compiler.over(each, _first_days(each, elapsed - 1)) for each in (now, before))
    return Pair(now, before, (Notice("day_left_out", f"{why}, so both are left out.", DayRange(day, day)),))


def _not_compared(plan: Plan, why: str) -> Pair:
    return Pair(plan, warnings=(Notice("not_compared", f"{why}, so nothing is compared.", plan.days),))


def _first_days(plan: Plan, length: int) -> DayRange:
    return DayRange(plan.days.first, shift(plan.days.first, length - 1))


def _is_purged(warehouse: Warehouse, plan: Plan) -> bool:
    return bool(notices.of_purge(warehouse, plan)[1])
