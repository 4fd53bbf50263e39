"""The days that a question is about, and those to compare them with."""

import re
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

from ..common.days import EARLIEST_DAY, Day, DayRange, between, optional_day, parse_day, shift, today
from ..common.errors import InputError
from ..warehouse.session import Warehouse
from . import coverage

DEFAULT_DAYS = 30
_MONTHS = {"month": 1, "quarter": 3, "year": 12}


class Period(NamedTuple):
    days: DayRange
    months: int = 0  # if it was named as a month, a quarter or a year
    strays: tuple[str, ...] = ()  # the days that an open end would otherwise have taken in

    def before(self) -> DayRange:
        if not self.months or self.days.first < "1901":
            return self.days.before()
        first = date.fromisoformat(self.days.first)
        return _months(first.year, first.month - self.months, self.months).days


def choose(
    warehouse: Warehouse,
    first_day: Day | None,
    last_day: Day | None,
    name: str | None = None,
    default_days: int = DEFAULT_DAYS,
) -> Period:
    """Without --from, the latest days that hold data. Without --to, up to the last one."""
    warehouse.require_existing()
    first, last = optional_day(first_day), optional_day(last_day)
    window = between(first, last)
    if name is not None:
        if first or last:
            raise InputError("Give either --period, or --from and --to.")
        return _named(warehouse, name.strip().lower())
    if first and last:
        return Period(window)
    every = list(filter(window.has, coverage.days_with_data(warehouse)))
    if held := list(filter(window.has, coverage.usual_days(warehouse))) or every:
        days = DayRange(first or held[-default_days:][0], last or held[-1])
        return Period(days, strays=tuple(day for day in every[-default_days:] if not days.has(day)))
    if day := first or last:
        return Period(DayRange(day, day))
    raise InputError(
        f"the warehouse {warehouse.storage.name} has no summaries to answer from."
        "\nLoad a log, or have `run --force` build the days that it holds."
    )


def _named(warehouse: Warehouse, name: str) -> Period:
    if name == "all":
        return choose(warehouse, None, None, default_days=10**9)
    if match := re.fullmatch(r"([1-9][0-9]{0,3})d", name):
        last = choose(warehouse, None, None).days.last
        return Period(DayRange(max(shift(last, 1 - int(match[1])), EARLIEST_DAY), last))
    now = today(warehouse.settings.timezone)
    if name in ("today", "yesterday"):
        return _days(now - timedelta(name == "yesterday"), 1)
    if match := re.fullmatch(r"(this|last)[-_ ](week|month|quarter|year)", name):
        back = match[1] == "last"
        if match[2] == "week":
            return _days(now - timedelta(now.weekday() + 7 * back), 7)
        months = _MONTHS[match[2]]
        return _months(now.year, now.month - (now.month - 1) % months - back * months, months)
    with suppress(ValueError):
        if match := re.fullmatch(r"([0-9]{4})(?:-(0[1-9]|1[0-2])|-q([1-4])|-w([0-9]{2})|(-[0-9]{2}-[0-9]{2}))?", name):
            year, (month, quarter, week, day) = int(parse_day(f"{match[1]}-01-01")[:4]), match.groups()[1:]
            if week or day:
                return (
                    _days(date.fromisocalendar(year, int(week), 1), 7) if week else _days(date.fromisoformat(name), 1)
                )
            return (
                _months(year, int(quarter) * 3 - 2, 3)
                if quarter
                else _months(year, int(month or 1), 1 if month else 12)
            )
    raise InputError(
        f"{name!r} is not a period. Give one such as 2026-04, 2026, 2026-Q2, 2026-W14, 2026-04-03, 7d, today,"
        " yesterday, this-week, last-month or all."
    )


def _days(first: date, length: int) -> Period:
    return Period(DayRange(first.isoformat(), shift(first.isoformat(), length - 1)))


def _months(year: int, month: int, length: int) -> Period:
    first, end = (date(year + (at - 1) // 12, (at - 1) % 12 + 1, 1) for at in (month, month + length))
    return Period(DayRange(first.isoformat(), shift(end.isoformat(), -1)), length)
