"""The panels that sum a period up: its totals, its robots, its week, its cohorts and its lines."""

from collections import Counter
from datetime import datetime, timedelta
from typing import Any

from ..common.days import DayRange, shift
from ..common.phrases import count
from ..reports import catalog
from . import labels
from .coverage import HOUR, bounds
from .scope import Scope
from .trend import COUNTS
from .view import HEADLINES

_TOLERATED_HOLES = 0.01  # the share of a period's hours that may lack logs while its counts are still compared
_TOLERATED_REJECTS = 0.01
_NO_REQUESTS = ("blank", "header")  # rejects that lose nothing
_HOLES_NAMED = 3
_NOTABLE_SHARE = 0.1
_LONG_VISIT = 100  # pageviews
_COHORTS = 8


def heading(scope: Scope) -> dict[str, Any]:
    """Asking for the totals has `query` judge the filters."""
    days, held = scope.days, scope.coverage.usual_days
    scope.totals  # noqa: B018
    return {
        "earlier": days.before() if held.first < days.first else None,
        "later": (shift(days.last, 1), shift(days.last, days.length)) if days.last < held.last else None,
    }


def totals(scope: Scope) -> dict[str, Any]:
    if not scope.has_logs:
        return {"figures": []}
    scope.note(scope.totals)
    (row,) = scope.totals.records()
    before = scope.days_before
    windows = _compared_hours(scope, before) if before else []
    is_fair = all(_missing_share(scope, *window) <= _TOLERATED_HOLES for window in windows)
    _warn_of_holes(scope)
    _warn_of_rejects(scope)
    _warn_of_robots(scope)
    _warn_of_one_visit(scope, row)
    if before and _missing_share(scope, *windows[1]) > _TOLERATED_HOLES:
        logged, hours = len(scope.coverage.logged(*windows[1])), (windows[1][1] - windows[1][0]) // HOUR
        scope.warn(
            "missing_hours_before", f"The period before has logs for only {labels.hours_of(logged, hours)}.", before
        )
    return {
        "figures": [_figure(name, row, before is not None, is_fair) for name in HEADLINES],
        "is_fair": is_fair,
        "cut_at": windows[1][1] if before and windows[0][1] < bounds(scope.days)[1] else None,
        "verdicts": scope.verdicts(),
    }


def _figure(name: str, row: dict[str, Any], compares: bool, is_fair: bool) -> dict[str, Any]:
    """A rate moves by points. A count has no arrow unless both periods are logged throughout."""
    value, before = row[name], row.get(f"{name}_before") if compares else None
    moved = None
    if value is not None and before is not None and (is_fair or name not in COUNTS):
        moved = value - before if name == "bounce_rate" else row[f"{name}_change"]
    return {"name": name, "value": value, "before": before, "moved": moved}


def _compared_hours(scope: Scope, before: DayRange) -> list[tuple[datetime, datetime]]:
    """Those of each period. An unfinished one is compared with the same time elapsed."""
    (start, end), (start_before, end_before) = bounds(scope.days), bounds(before)
    if start < (logs_end := scope.coverage.extent[1]) < end:
        end, end_before = logs_end, min(end_before, start_before + (logs_end - start))
    return [(start, end), (start_before, end_before)]


def _missing_share(scope: Scope, start: datetime, end: datetime) -> float:
    return 1 - len(scope.coverage.logged(start, end)) * HOUR / (end - start)


def _warn_of_holes(scope: Scope) -> None:
    if not (holes := scope.holes):
        return
    named = "; ".join(labels.stretch(*hole) for hole in holes[:_HOLES_NAMED])
    more = f"; and {count(len(holes) - _HOLES_NAMED, 'other time')}" if len(holes) > _HOLES_NAMED else ""
    missing = labels.hours(sum(hole.hours for hole in holes))
    sentence = f"There are no logs for {missing} ({named}{more}). Any traffic of that time is missing from the counts."
    scope.warn("missing_hours", sentence)


def _accounting(scope: Scope) -> list[dict[str, Any]]:
    return scope.ask(catalog.find("accounting"), filters=(), include_bots=False, limit=0, is_quiet=True).records()


def _warn_of_rejects(scope: Scope) -> None:
    rows = _accounting(scope)
    lines = sum(row["line_count"] for row in rows if row["item"] == "raw lines")
    lost = sum(r["line_count"] for r in rows if r["item"] == "less rejects" and r["detail"] not in _NO_REQUESTS)
    if lost and lost >= lines * _TOLERATED_REJECTS:
        part = f"{labels.percent(lost / lines, 1)} of the log lines ({lost:,} of {lines:,})"
        scope.warn("rejects", f"{part} could not be read, so the counts may be too low.")


def _warn_of_robots(scope: Scope) -> None:
    if share := scope.unlogged_share:
        logs = "These logs" if share == 1 else f"{labels.percent(share)} of these logs"
        sentence = f"{logs} do not record referrers or user agents, so many robots are counted as people."
        scope.warn("robots_undetected", sentence)
    elif (visits := scope.verdicts())["assets_not_logged"] * 2 > visits.total() - visits["robot"]:
        scope.warn(
            "robots_undetected",
            "These logs hold few styles, scripts or images, as behind a CDN. Fetching those is the best proof of a"
            " person, so many of these visits may be robots'.",
        )


def _warn_of_one_visit(scope: Scope, totals: dict[str, Any]) -> None:
    """A crawler that stays just within the rules can outweigh a small site's people."""
    views = totals["pageviews"] or 0
    most = scope.settings.bots.max_pageviews or views
    if scope.includes_bots or views < _LONG_VISIT or most < views * _NOTABLE_SHARE:
        return
    top = scope.query(("pageviews",), ("visit_id",), limit=1, is_quiet=True).rows
    longest = top[0][1] if top else 0
    if longest >= max(_LONG_VISIT, views * _NOTABLE_SHARE):
        sentence = f"One visit made {longest:,} of these {views:,} pageviews, and may be a robot's. It is under Visits."
        scope.warn("one_visit", sentence)


def advice(scope: Scope) -> dict[str, Any]:
    for warning in scope.advice() if scope.has_logs else ():
        scope.warn("advice", labels.sentence(warning))
    return {}


def robots(scope: Scope) -> dict[str, Any]:
    metrics = ("requests", "pageviews", "bytes_sent")
    rows = scope.query(metrics, ("is_bot",), include_bots=True).records() if scope.has_logs else []
    if rows:
        _warn_of_robots(scope)
    sums = [(name, [sum(r[name] or 0 for r in rows if r["is_bot"] or both) for both in (0, 1)]) for name in metrics]
    return {"shares": [(name, part, whole) for name, (part, whole) in sums] if rows else []}


def week(scope: Scope) -> dict[str, Any]:
    """The mean over the hours that have logs, so that five Mondays do not outweigh four Tuesdays."""
    answer = scope.query(("visits",), ("weekday", "hour_of_day"))
    visits = {(weekday, hour): amount for weekday, hour, amount in answer.rows}
    hours = scope.coverage.logged(*bounds(answer.days)) if answer.days else []
    logged = Counter((hour.isoweekday(), hour.hour) for hour in hours)
    means = {cell: visits.get(cell, 0) / times for cell, times in logged.items()}
    return {"means": means, "most": max(means.values(), default=0)}


def cohorts(scope: Scope) -> dict[str, Any]:
    rows = scope.ask(catalog.find("cohorts"), limit=0).records()
    rates = {(row["first_week"], row["weeks_later"]): row["retention_rate"] for row in rows}
    firsts = [row for row in rows if row["weeks_later"] == 0]
    weeks = []
    for row in firsts[-_COHORTS:]:
        cells = []
        for later in range(_COHORTS):
            start = datetime.fromisoformat(row["first_week"]) + timedelta(weeks=later)
            since, until = bounds(scope.days)
            logged = len(scope.coverage.logged(max(start, since), min(start + timedelta(weeks=1), until)))
            rate = rates.get((row["first_week"], later), 0) if logged else None
            cells.append({"rate": rate, "is_part": 0 < logged < 7 * 24})
        weeks.append({"monday": row["first_week"], "visitors": row["visitors"], "cells": cells})
    columns = max((i for week in weeks for i, cell in enumerate(week["cells"]) if cell["rate"] is not None), default=0)
    most = max((rate for (_, later), rate in rates.items() if later), default=0)
    return {"weeks": weeks, "columns": columns, "most": most, "all_weeks": len(firsts)}


def health(scope: Scope) -> dict[str, Any]:
    _warn_of_rejects(scope)
    _warn_of_robots(scope)
    return {"rows": _accounting(scope)}


def gaps(scope: Scope) -> dict[str, Any]:
    start, end = bounds(scope.days)
    return {
        "holes": scope.coverage.holes(start, end),
        "logged": len(scope.coverage.logged(start, end)),
        "hours": (end - start) // HOUR,
    }
