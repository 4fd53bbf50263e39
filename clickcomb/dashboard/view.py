"""What a reader has chosen to see. All of it is in the URL, so Back and bookmarks work."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urlencode

from ..common.days import between, optional_day
from ..common.errors import InputError
from ..reports.filters import Filter
from ..reports.query import Query

HEADLINES = ("visitors", "visits", "pageviews", "pages_per_visit", "bounce_rate", "mean_duration_seconds")
GRAINS = ("hour", "day", "week", "month")
MOST_VALUES = 20  # of a parameter that can be repeated


class Parameters:
    """Those of a query string. Each getter refuses a wrong value, and `finish` a name that none has asked for."""

    def __init__(self, given: Mapping[str, Sequence[str]]) -> None:
        self._given = given
        self._known: list[str] = []

    def many(self, name: str) -> tuple[str, ...]:
        self._known.append(name)
        values = tuple(filter(None, self._given.get(name, ())))
        if len(values) > MOST_VALUES:
            raise InputError(f"{name} is given {len(values):,} times; the most is {MOST_VALUES}.")
        return values

    def one(self, name: str, choices: Collection[str] = ()) -> str:
        value, *others = self.many(name) or ("",)
        if others:
            raise InputError(f"{name} is given more than once.")
        if value and choices and value not in choices:
            raise InputError(f"{name} is {value!r}; expected one of {', '.join(choices)}.")
        return value

    def flag(self, name: str, default: bool = False) -> bool:
        value = self.one(name, ("1", "0", "true", "false"))
        return value in ("1", "true") if value else default

    def number(self, name: str, least: int, most: int) -> int | None:
        value = self.one(name)
        if value and not (re.fullmatch("[0-9]{1,9}", value) and least <= int(value) <= most):
            raise InputError(f"{name} is {value!r}; expected a whole number from {least} to {most:,}.")
        return int(value) if value else None

    def finish(self) -> None:
        if unknown := sorted(self._given.keys() - set(self._known)):
            raise InputError(f"there is no parameter {unknown[0]!r}. There are: {', '.join(self._known)}.")


@dataclass(frozen=True)
class View:
    place: str = ""  # the path of the URL: a section, "list" or "visit"
    period: str | None = None
    first_day: str | None = None
    last_day: str | None = None
    filters: tuple[Filter, ...] = ()
    include_bots: bool = False
    compare: bool = True
    metric: str = "visits"  # of the trend
    grain: str = ""
    steps: tuple[str, ...] = ()  # of the funnel
    name: str = ""  # of the open list, or the id of the open visit
    search: str = ""
    sort: str = ""
    ascending: bool = False
    page: int = 1

    @classmethod
    def parse(cls, place: str, given: Parameters) -> "View":
        view = cls(
            place=place,
            period=given.one("period") or None,
            first_day=optional_day(given.one("from") or None),
            last_day=optional_day(given.one("to") or None),
            filters=tuple(dict.fromkeys(map(Filter.parse, given.many("filter")))),
            include_bots=given.flag("include_bots"),
            compare=given.flag("compare", True),
            metric=given.one("metric", HEADLINES) or cls.metric,
            grain=given.one("by", GRAINS),
            steps=given.many("step"),
            name=given.one("name"),
            search=given.one("search"),
            sort=given.one("sort"),
            ascending=given.flag("ascending"),
            page=given.number("page", 1, 100_000) or 1,
        )
        between(view.first_day, view.last_day)
        return view

    def applied(self, query: Query) -> Query:
        """The query for this view's days, filters and robots."""
        return replace(
            query,
            period=self.period,
            first_day=self.first_day,
            last_day=self.last_day,
            filters=(*query.filters, *self.filters),
            include_bots=query.include_bots or self.include_bots,
        )

    def parameters(self, *without: str) -> list[tuple[str, str]]:
        """Those that differ from the defaults."""
        pairs = [
            ("name", self.name),
            ("period", self.period),
            ("from", self.first_day),
            ("to", self.last_day),
            *(("filter", str(each)) for each in self.filters),
            ("include_bots", "1" if self.include_bots else ""),
            ("compare", "" if self.compare else "0"),
            ("metric", "" if self.metric == View.metric else self.metric),
            ("by", self.grain),
            *(("step", step) for step in self.steps),
            ("search", self.search),
            ("sort", self.sort),
            ("ascending", "1" if self.ascending else ""),
            ("page", "" if self.page == 1 else str(self.page)),
        ]
        return [(name, value) for name, value in pairs if value and name not in without]

    @property
    def url(self) -> str:
        """Relative, so that a proxy can serve the dashboard under any path."""
        return f"./{self.place}?{urlencode(self.parameters(), safe='/*')}".removesuffix("?")

    def but(self, **changes: Any) -> "View":
        return replace(self, **{"page": 1, **changes})

    def at(self, place: str, name: str = "") -> "View":
        return self.but(place=place, name=name, search="", sort="", ascending=False)

    def during(self, first_day: str | None = None, last_day: str | None = None, period: str | None = None) -> "View":
        kept = tuple(each for each in self.filters if each.name not in GRAINS)
        return self.but(period=period, first_day=first_day, last_day=last_day, grain="", filters=kept)

    def narrowed(self, name: str, value: str) -> "View":
        """A second value for one name would widen the view, so it replaces the first."""
        kept = (each for each in self.filters if (each.name, each.sign) not in ((name, "="), (name, "~")))
        return self.but(filters=(*kept, Filter(name, "=", value)))

    def without(self, unwanted: Filter) -> "View":
        return self.but(filters=tuple(each for each in self.filters if each != unwanted))

    def chosen(self, name: str) -> str | None:
        """The one value to which a name is narrowed."""
        values = [each.value for each in self.filters if (each.name, each.sign) == (name, "=")]
        return values[0] if len(values) == 1 else None
