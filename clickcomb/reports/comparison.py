"""Sets the rows of one period beside those of the period before."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from ..common.days import DayRange
from ..common.errors import InputError
from ..common.result import Notice, change, is_number
from . import series
from .plan import Answer, Plan

Row = Sequence[Any]
_TIME = re.compile(r"[12]\d{3}-[01]\d(-[0-3]\d|$)")


class Side(NamedTuple):
    rows: Sequence[Row]
    days: DayRange
    logged: Collection[str]  # those of its days that have logs


def side_by_side(plan: Plan, columns: list[str], now: Side, before: Side) -> Answer:
    """Each number is followed by its earlier value and its change, which in a report only the first has."""
    report, declared = plan.query.report, plan.hql.keys
    subject, absent = report.name if report else "the query", dict.fromkeys(plan.hql.counts, 0)
    if unknown := set(declared or ()) - set(columns):
        raise InputError(f"the Keys line of {subject} names {', '.join(sorted(unknown))}, which it does not select.")
    numeric = [i for i in range(len(columns)) if any(is_number(row[i]) for row in (*now.rows, *before.rows))]
    keys = [i for i, name in enumerate(columns) if (i not in numeric if declared is None else name in declared)]
    measures = [i for i in range(len(columns)) if i not in keys and (i in numeric or not report)]
    changing = measures[:1] if report else measures
    names = [
        name + suffix
        for i, name in enumerate(columns)
        for suffix in ("", "_before", "_change")[: 1 + (i in measures) + (i in changing)]
    ]

    warnings = [Notice("not_compared", why, now.days) for why in _out_of_line(columns, keys, now, before)]
    if warnings:
        before = Side([], before.days, [])

    def forward(column: str, value: Any) -> Any:
        """The nth day, week or month of the earlier period is compared with the nth of the later one."""
        unit = series.unit_of(column, value)
        return series.moved(value, unit, before.days.first, now.days.first) if unit else value

    current = _by_key(subject, now.rows, keys)
    earlier = _by_key(
        subject, [[forward(columns[i], v) if i in keys else v for i, v in enumerate(row)] for row in before.rows], keys
    )
    logged_now, logged_before = (
        {
            (unit, series.moved(label, unit, side.days.first, now.days.first))
            for unit in ("day", "week", "month")
            for label in set(map(series.UNITS[unit], side.logged))
        }
        for side in (now, before)
    )

    rows = []
    for key in current | earlier:  # rows that are gone come last
        labels = dict(zip(keys, key, strict=True))
        times = {_day_or_longer(u, v) for i, v in labels.items() if (u := series.unit_of(columns[i], v))}
        is_known, was_known = bool(logged_now) and times <= logged_now, bool(logged_before) and times <= logged_before
        if key not in current and any(label > now.days.last for _, label in times):
            continue  # the earlier month was longer
        row, old = (
            found.get(key) or [labels.get(i, absent.get(name) if known else None) for i, name in enumerate(columns)]
            for found, known in ((current, is_known), (earlier, was_known))
        )
        cells = []
        for i in range(len(columns)):
            cells += [row[i], old[i]] if i in measures else [row[i]]
            if i in changing:  # a row that is gone has fallen to 0, unless the figure is a rate or its logs are missing
                has_value = row[i] is not None or (key not in current and report is not None)
                cells.append(change(row[i], old[i]) if is_known and has_value else None)
        rows.append(tuple(cells))
    return Answer(names, rows, warnings=warnings)


def _out_of_line(columns: list[str], keys: list[int], now: Side, before: Side) -> Iterator[str]:
    """Rows that are matched on such a column would be set beside the wrong ones, or all seem new or gone."""
    for i in keys:
        new, old = ({row[i] for row in side.rows} - {None} for side in (now, before))
        units = {series.unit_of(columns[i], value) for value in old}
        if unit := next((unit for unit in units if not series.lines_up(unit, now.days, before.days)), ""):
            yield f"the {unit}s of the two periods do not line up, so nothing is compared. Ask for whole {unit}s."
        elif units == {""} and new.isdisjoint(old) and all(_TIME.match(str(value)) for value in new | old):
            yield (
                f"the times in {columns[i]} differ between the periods, so nothing is compared. Times are lined up in"
                " a column named hour, day, week or month. A report's `-- Keys:` line can leave a column out."
            )


def _day_or_longer(unit: str, label: str) -> tuple[str, str]:
    return ("day", label[:10]) if unit == "hour" else (unit, label[:7] if unit == "month" else label)


def _by_key(subject: str, rows: Sequence[Row], keys: list[int]) -> dict[tuple[Any, ...], Row]:
    found = {tuple(row[index] for index in keys): row for row in rows}
    if len(found) < len(rows):
        raise InputError(
            f"--compare cannot tell the rows of {subject} apart."
            " Name the columns that do in a header line, such as `-- Keys: path, status`."
        )
    return found
