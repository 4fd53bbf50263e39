"""A view's questions to the warehouse, on behalf of one panel, and the warnings that their answers bring."""

from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from typing import Any

from ..common.days import DayRange
from ..common.result import Notice
from ..pipeline import tuning
from ..reports import periods, runner
from ..reports.coverage import days_with_data
from ..reports.plan import Answer
from ..reports.query import Query
from ..transforms.weblog import settings as site_settings
from . import labels
from .answers import MOST_ROWS, Session
from .coverage import Coverage, Hole, bounds
from .view import GRAINS, HEADLINES, View

# The page says these on its totals, and more exactly, so they are not repeated on every panel.
_TOLD_ONCE = ("missing_days", "no_data", "missing_days_before", "robots_undetected", "sources_unknown")


class Scope:
    def __init__(self, session: Session, view: View, is_offline: bool = False) -> None:
        self.view = view
        self.is_offline = is_offline
        self.warnings: list[Notice] = []
        self.is_purged = False  # nothing is left of what the panel asked for
        self._warehouse, self._memory = session

    @property
    def settings(self) -> site_settings.Settings:
        return self._warehouse.settings

    @cached_property
    def days(self) -> DayRange:
        asked = (self.view.first_day, self.view.last_day, self.view.period)
        return self._memory.recall(("period", asked), lambda: periods.choose(self._warehouse, *asked).days)

    @cached_property
    def coverage(self) -> Coverage:
        def measure() -> Coverage:
            usual, held = periods.choose(self._warehouse, None, None, "all").days, days_with_data(self._warehouse)
            query = Query(
                ("requests",), ("day", "hour_of_day"), first_day=held[0], last_day=held[-1], include_bots=True
            )
            hours = runner.run(self._warehouse, query)
            return Coverage(hours.rows, usual, self.settings.timezone)

        return self._memory.recall("coverage", measure)

    @cached_property
    def has_logs(self) -> bool:
        return any(map(self.days.has, self.coverage.days))

    @property
    def why_blank(self) -> str:
        """Why the panel can show nothing, if that is not for want of traffic."""
        if not self.has_logs:
            return "There are no logs for these days."
        return "The detail of these days has been purged." if self.is_purged else ""

    @property
    def includes_bots(self) -> bool:
        return self.view.include_bots or any(each.name.startswith(("is_bot", "bot_")) for each in self.view.filters)

    @property
    def audience(self) -> str:
        if self.view.chosen("is_bot") == "true":
            return "robots only"
        if self.includes_bots or self.view.place in ("robots", "data"):
            return "people and robots"
        if self.view.place == "problems":
            return "people, and robots where a list says so"
        return "people and undetected robots" if self.has_logs and self.unlogged_share else "people only"

    @property
    def bounds(self) -> tuple[datetime, datetime]:
        return bounds(self.days)

    @property
    def holes(self) -> list[Hole]:
        """Those of the period that lie between the first request and the last."""
        (start, end), (first, last) = self.bounds, self.coverage.extent
        return self.coverage.holes(max(start, first), min(end, last))

    @cached_property
    def totals(self) -> Answer:
        """A view that is narrowed to an hour would find nothing in the period before."""
        compare = self.view.compare and not any(each.name in GRAINS for each in self.view.filters)
        answer = self.query(HEADLINES, compare=compare, is_quiet=True)
        if compare and answer.days and answer.days.last < min(self.days.last, self.coverage.usual_days.last):
            # To compare, `query` has left out an unfinished day, which the other panels count.
            return self.query(HEADLINES, compare=False, is_quiet=True)
        return answer

    @property
    def days_before(self) -> DayRange | None:
        """None unless it is asked for, and has logs."""
        before = self.totals.days_before
        return before if before and any(map(before.has, self.coverage.days)) else None

    @cached_property
    def unlogged_share(self) -> float:
        """Of the period's logs, those whose format has no referrer or no user agent."""
        found = self.query(("requests",), ("logs_headers",), filters=(), include_bots=True, is_quiet=True)
        if found.days and found.days.first == self.days.first:
            requests = dict(found.rows)
            return float(requests.get(False, 0) / (sum(requests.values()) or 1))
        visits = self.verdicts(filters=())  # which outlive the requests
        return visits["headers_not_logged"] / ((visits.total() - visits["robot"] - visits["confirmed"]) or 1)

    def verdicts(self, **options: Any) -> Counter[str]:
        """The visits as robot, confirmed, unconfirmed, or the reason why the logs cannot tell."""
        by = ("is_bot", "is_confirmed", "doubt")
        visits: Counter[str] = Counter()
        for is_bot, is_confirmed, doubt, amount in self.query(
            ("visits",), by, include_bots=True, is_quiet=True, **options
        ).rows:
            visits["robot" if is_bot else "confirmed" if is_confirmed else doubt or "unconfirmed"] += amount
        return visits

    def advice(self) -> list[str]:
        return self._memory.recall(("advice", self.days), lambda: tuning.warnings(self._warehouse, self.days))

    def query(self, metrics: tuple[str, ...], by: tuple[str, ...] = (), **changes: Any) -> Answer:
        return self.ask(Query(metrics, by, limit=MOST_ROWS), **changes)

    def ask(
        self,
        query: Query,
        run: Callable[..., Answer] = runner.run,
        *arguments: Hashable,
        is_quiet: bool = False,
        **changes: Any,
    ) -> Answer:
        """Answer a query under the view's options, with these changes. The answer is shared: leave it as it is."""
        query = replace(self.view.applied(query), **{"period": None} | changes if "first_day" in changes else changes)
        answer = self._memory.recall((run, query, arguments), lambda: run(self._warehouse, query, *arguments))
        if not is_quiet:
            self.note(answer)
        return answer

    def note(self, answer: Answer) -> None:
        """Keep its warnings for the panel."""
        for warning in answer.warnings:
            if warning.code == "purged":
                self.is_purged = not answer.days
                if answer.days:
                    covered = f"This covers only {labels.span(answer.days)}."
                    self.warn(warning.code, f"{covered} The detail of earlier days has been purged.", warning.days)
            elif warning.code == "no_match" and self.is_offline and any(each.is_personal for each in self.view.filters):
                self.warn(warning.code, "A filter or a step matches nothing.")  # the file names no person
            elif warning.code not in _TOLD_ONCE:
                self.warn(warning.code, labels.sentence(warning), warning.days)

    def warn(self, code: str, sentence: str, days: DayRange | None = None) -> None:
        """Unless it names other days, a warning is about the view's."""
        if sentence not in self.warnings:
            self.warnings.append(Notice(code, sentence, days or self.days))
