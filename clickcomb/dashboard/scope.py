"""A view's questions to the warehouse, on behalf of one panel, and the warnings that their answers bring."""

import re
from collections import Counter
from datetime import datetime
from functools import cached_property
from typing import Any

from ..api import Answer
from ..common.days import DayRange
from ..weblog import settings as site_settings
from . import labels
from .answers import MOST_ROWS, Answers
from .coverage import Coverage, Hole, bounds
from .view import GRAINS, HEADLINES, View

# The page says these on its totals, and more exactly, so they are not repeated on every panel.
_TOLD_ONCE = ("there are no logs for", "there is no data for", "the period before has no logs", "the log has no")
_PURGED = re.compile(r"`purge` has removed .* so those days are left out")


class Scope:
    def __init__(self, answers: Answers, view: View, is_offline: bool = False) -> None:
        self.view = view
        self.is_offline = is_offline
        self.warnings: list[str] = []
        self.is_purged = False  # nothing is left of what the panel asked for
        self._answers = answers

    @property
    def settings(self) -> site_settings.Settings:
        return self._answers.connection.site_settings()

    @cached_property
    def days(self) -> DayRange:
        asked = (self.view.first_day or None, self.view.last_day or None, self.view.period or None)
        return self._answers.memory.recall(("period", asked), lambda: self._answers.connection.period(*asked))

    @cached_property
    def coverage(self) -> Coverage:
        def measure() -> Coverage:
            connection = self._answers.connection
            usual, held = connection.period(period="all"), connection.days()
            by = ["day", "hour_of_day"]
            hours = connection.query(["requests"], by, first_day=held[0], last_day=held[-1], include_bots=True, limit=0)
            return Coverage(hours.rows, usual, self.settings.timezone)

        return self._answers.memory.recall("coverage", measure)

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
        return self._answers.memory.recall(("advice", self.days), lambda: self._answers.connection.advice(*self.days))

    def query(self, metrics: tuple[str, ...], by: tuple[str, ...] = (), **options: Any) -> Answer:
        return self.ask("query", metrics, by, **{"limit": MOST_ROWS, **options})

    def ask(
        self, method: str, /, *arguments: Any, where: tuple[str, ...] = (), is_quiet: bool = False, **options: Any
    ) -> Answer:
        """With the view's options, unless others are given. `where` adds to its filters."""
        view = self.view
        days = {"period": view.period or None, "first_day": view.first_day or None, "last_day": view.last_day or None}
        own = {"filters": (*map(str, view.filters), *where), "include_bots": view.include_bots}
        answer = self._answers.ask(method, *arguments, **(own | ({} if "first_day" in options else days) | options))
        if not is_quiet:
            self.note(answer, where)
        return answer

    def note(self, answer: Answer, where: tuple[str, ...] = ()) -> None:
        """Keep its warnings for the panel. That a filter of the panel's own matches nothing is no mistake."""
        for warning in answer.warnings:
            if _PURGED.match(warning):
                self.is_purged = not answer.days
                if answer.days:
                    self.warn(
                        f"This covers only {labels.span(answer.days)}. The detail of earlier days has been purged."
                    )
            elif not warning.startswith(_TOLD_ONCE) and not any(repr(each) in warning for each in where):
                self.warn(labels.sentence(warning))

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)
