"""`funnel` and `paths`: each runs a file of hql/reports/journeys/ with the options of a query."""

from collections.abc import Sequence
from dataclasses import replace

from ..common.errors import InputError
from ..sql.scripts import without_defaults
from ..warehouse.session import Warehouse
from . import catalog, coverage, filters, model, runner
from .filters import Filter
from .plan import Answer
from .query import MOST_ROWS, Query
from .suggestions import Suggestions
from .terms import alias

MOST_STEPS = 9  # funnel.hql has a letter for each
DEFAULT_LENGTH = 4
_NEIGHBOURS = 10
_EVENT = "event:"


def run(warehouse: Warehouse, query: Query, name: str, unused: tuple[str, ...] = (), **variables: str) -> Answer:
    script = catalog.shipped(f"journeys/{name}")
    text = without_defaults(script.text)
    script = replace(
        script, text=text, keys=(*query.by, *script.keys), variables=tuple(variables.items()), unused=unused
    )
    return runner.run(warehouse, replace(query, report=script))


def funnel(warehouse: Warehouse, query: Query, steps: Sequence[str]) -> Answer:
    if not 2 <= len(steps) <= MOST_STEPS:
        raise InputError(f"a funnel has 2 to {MOST_STEPS} pages, such as /cart /checkout /thanks; found {len(steps)}.")
    events = {s: s.removeprefix(_EVENT) for s in steps if s.startswith(_EVENT) or s in warehouse.settings.events}
    conditions = ", ".join(f"event = {filters.literal(events[s])}" if s in events else filters.page(s) for s in steps)
    pages = ", ".join(map(filters.literal, steps))
    by, columns = list(map(model.of(warehouse).dimension, query.by)), [*query.by, "page", "visit_id"]
    if repeated := next((name for name in columns if columns.count(name) > 1), None):
        raise InputError(f"a funnel has the column {repeated} already, so it cannot be split by it.")
    groups = {
        "labels": "".join(f"{each.key} AS `{alias(each.name)}`, " for each in by),
        "by": "".join(f"`{alias(each.name)}`, " for each in by),
        "no_labels": "".join(f"NULL AS `{alias(each.name)}`, " for each in by),
    }
    unused = () if events else ("dw_event",)
    answer = run(warehouse, query, "funnel", unused, pages=pages, conditions=conditions, **groups)
    if answer.days:
        suggestions = Suggestions(warehouse, model.of(warehouse), answer.days)
        reached = {row["page"] for row in answer.records() if row["visits"]}
        for step in (step for step in dict.fromkeys(steps) if step not in reached):
            if step in events:
                answer.warnings += suggestions.of_filter(Filter("event", "=", events[step]))
            else:
                answer.warnings += suggestions.of_page(f"the step {step!r}", [step])
    return answer


def sequences(warehouse: Warehouse, query: Query, length: int | None) -> Answer:
    if length is not None and length not in range(2, 101):
        raise InputError(f"length is {length!r}; expected 2 to 100 pages.")
    return run(warehouse, query, "sequences", length=str(length or DEFAULT_LENGTH))


def neighbours(warehouse: Warehouse, query: Query, page: str) -> Answer:
    """The pages before and after one. The limit holds for each direction."""
    if query.compare:
        raise InputError("--page takes no --compare. Run it once for each period.")
    most = _NEIGHBOURS if query.limit is None else query.limit or MOST_ROWS
    answer = run(warehouse, replace(query, limit=0), "neighbours", condition=filters.page(page), most=str(most))
    if answer.days and not answer.rows:
        answer.warnings += Suggestions(warehouse, model.of(warehouse), answer.days).of_page(repr(page), [page])
    return answer


def clicks(warehouse: Warehouse, query: Query, column: str, value: str) -> Answer:
    """Those with this visit_id or visitor_id, over all days unless the query names some."""
    if query.compare or query.filters:
        raise InputError("--visit and --visitor take neither --compare nor --filter.")
    if not query.period and (held := coverage.days_with_data(warehouse)):
        first = query.first_day or min(held[0], query.last_day or held[0])
        query = replace(query, first_day=first, last_day=query.last_day or max(held[-1], first))
    return run(warehouse, query, "clicks", condition=f"{column} = {filters.literal(value)}")
