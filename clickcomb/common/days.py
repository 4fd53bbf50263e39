"""Days as yyyy-MM-dd text, and ranges of them."""

from datetime import date, datetime, timedelta
from functools import lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

from .errors import InputError

EARLIEST_DAY = "1900-01-01"
Day = str | date


class DayRange(NamedTuple):
    first: str = EARLIEST_DAY
    last: str = "9999-12-01"

    def has(self, day: str) -> bool:
        return self.first <= day <= self.last

    def widened(self) -> "DayRange":
        return DayRange(shift(self.first, -1), shift(self.last, 1))

    @property
    def length(self) -> int:
        return (date.fromisoformat(self.last) - date.fromisoformat(self.first)).days + 1

    def before(self) -> "DayRange":
        """As many days again, just before. It stops short where the calendar does."""
        room = max(1, DayRange(EARLIEST_DAY, self.first).length - 1)
        return DayRange(shift(self.first, -min(self.length, room)), shift(self.first, -1))

    def variables(self) -> dict[str, str]:
        return {"first_day": self.first, "last_day": self.last}


EVERY_DAY = DayRange()


def parse_day(day: Day) -> str:
    try:
        parsed = day if isinstance(day, date) else date.fromisoformat(day)
    except (ValueError, TypeError):
        raise InputError(f"{day!r} is not a day; write it as yyyy-MM-dd") from None
    if not 1900 <= parsed.year <= 9998:
        raise InputError(f"{day} is outside the years 1900 to 9998")
    return f"{parsed:%Y-%m-%d}"


def optional_day(day: Day | None) -> str | None:
    return None if day is None else parse_day(day)


def between(first: Day | None, last: Day | None) -> DayRange:
    days = DayRange(optional_day(first) or EVERY_DAY.first, optional_day(last) or EVERY_DAY.last)
    if days.first > days.last:
        raise InputError(f"--from {days.first} is after --to {days.last}.")
    return days


def today(timezone: str) -> date:
    return datetime.now(ZoneInfo(timezone)).date()


@lru_cache(1 << 14)
def shift(day: str, days: int) -> str:
    return (date.fromisoformat(day) + timedelta(days)).isoformat()
