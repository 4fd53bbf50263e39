"""--filter on a report: each table that it reads is replaced by the rows that the filters choose."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from sqlglot import exp

from ..common.days import EVERY_DAY, DayRange, shift
from ..common.errors import InputError
from ..sql import parser
from ..warehouse import schema
from . import model, rewrites
from .filters import Filter
from .selection import Selection, nested

_KINDS = {
    **dict.fromkeys(("dw_visit", "dws_visit"), "visit"),
    **dict.fromkeys(("dw_pageview", "dws_page"), "pageview"),
    **dict.fromkeys(("dwd_request", "dws_hour", "dws_url"), "request"),
    "dw_event": "event",
}
_UNFILTERED = ("history", "unfiltered")
_ABOUT_THE_SITE = ("dwd_day",)


def tables(tree: exp.Expr) -> list[exp.Table]:
    """Those that a filter should reach: all but the query's own CTEs, and what has one of two aliases."""
    own = {cte.alias.lower() for cte in tree.find_all(exp.CTE)}
    found = (t for t in tree.find_all(exp.Table) if t.name and t.alias.lower() not in _UNFILTERED)
    return [t for t in found if (t.db or t.name.lower() not in own) and t.name.lower() not in _ABOUT_THE_SITE]


def unknown_tables(query: str) -> list[str]:
    return sorted({t.name for t in tables(parser.located(query)[1]) if t.name.lower() not in schema.DEFINITIONS})


def narrowed(name: str, query: str, chosen: Sequence[Filter], days: DayRange) -> str:
    query, tree = parser.located(query)
    read = [table for table in tables(tree) if table.name.lower() in schema.DEFINITIONS]
    if other := next((table.name for table in read if table.name.lower() not in _KINDS), "" if read else "no table"):
        raise InputError(
            f"{name} reads {other}, which has no visits, pages or requests to choose from."
            " It takes a --filter only on a column of its own."
        )
    # Beside its visits, a report wants all of their pages and events.
    has_visits = any(_KINDS[table.name.lower()] == "visit" for table in read)
    is_whole = any(not isinstance(star.parent, exp.Anonymous) for star in tree.find_all(exp.Star))
    mentioned = None if is_whole else {identifier.name.lower() for identifier in tree.find_all(exp.Identifier)}
    edits = []
    for table in read:
        kind, tests = _KINDS[table.name.lower()], _own_tests(table)
        implied = [Filter("kind", "=", "page")] if any(map(_asks_for_pages, tests)) and kind == "request" else []
        selection = Selection(
            kind, (), (), chosen, _days_read(tests, days), through_visits=has_visits and kind in ("pageview", "event")
        )
        rows = nested(_rows(table.name.lower(), selection, implied, mentioned))
        edits.append(rewrites.replacing(table, rows if table.alias else f"{rows} AS {table.name}"))
    return rewrites.spliced(query, edits)


def _rows(table: str, selection: Selection, implied: list[Filter], mentioned: set[str] | None) -> str:
    """From the table itself where it has what the filters ask about. A summary is otherwise made anew."""
    definition = model.table(table)
    columns = [name for name in definition.types if mentioned is None or name in mentioned] or ["datestr"]
    own = [replace(s, kinds=()) for s in model.sources() if s.table == table and not s.where]
    own = [s for s in own if s.of == selection.kind and not (s.relation and s.of == "request")]
    with suppress(InputError):
        return selection.sql(selection.source(own), {name: name for name in columns})
    if table == "dwd_request":
        names = ", ".join(sorted({each.name for each in selection.filters}))
        raise InputError(f"dwd_request holds requests as they were logged, which --filter cannot choose by {names}.")
    known = {name for source in model.sources() if not source.table.startswith("dws_") for name in source.expressions}
    if table == "dws_visit" or not table.startswith("dws_"):
        return replace(selection, columns=known.intersection(columns)).sql()

    counts = [name for name in columns if definition.type_name(name) == "BIGINT"]
    keys = [name for name in definition.types if definition.type_name(name) != "BIGINT" and name in known]
    kinds = next(source.kinds for source in model.sources() if source.table == table)
    if implied and any(each.name == "kind" for each in selection.filters):
        implied = []
    detail = replace(selection, columns=[*keys, *counts], filters=[*selection.filters, *implied]).sql()
    where = f"\nWHERE kind IN ({', '.join(map(repr, kinds))})" if table == "dws_url" else ""
    selected = ", ".join([*keys, *(f"SUM({name}) AS {name}" for name in counts)])
    return f"SELECT {selected}\nFROM {nested(detail)} AS detail{where}\nGROUP BY {', '.join(keys)}"


def _own_tests(table: exp.Table) -> list[exp.Expr]:
    """The conditions of the WHERE clause that all of this table's rows must meet, where that is plain to see."""
    select = table.parent.parent if isinstance(table.parent, exp.From) else None
    if not isinstance(select, exp.Select) or not select.args.get("where"):
        return []
    names = {table.alias_or_name.lower(), *(() if select.args.get("joins") else ("",))}
    where = select.args["where"].this.unnest()
    tests = list(where.flatten()) if isinstance(where, exp.And) else [where]
    return [test for test in tests if isinstance(test.this, exp.Column) and test.this.table.lower() in names]


def _asks_for_pages(test: exp.Expr) -> bool:
    return (
        isinstance(test, exp.EQ) and test.this.name.lower() == "kind" and test.expression == exp.Literal.string("page")
    )


def _days_read(tests: list[exp.Expr], days: DayRange) -> DayRange:
    """So that what a filter joins in is read for these days alone. Any other way to ask for days reads them all."""
    first, last = f"'{days.first}'", f"'{days.last}'"
    forms = {
        f"{first} AND {last}": days,
        f"DATE {first} AND DATE {last}": days,
        f"{first} AND CAST(DATE_ADD(DATE {last}, 1) AS STRING)": DayRange(days.first, shift(days.last, 1)),
    }
    for test in tests:
        if isinstance(test, exp.Between) and test.this.name.lower() == "datestr":
            for bounds, read in forms.items():
                (known,) = parser.parse(f"datestr BETWEEN {bounds}")
                if all(test.args[end] == known.args[end] for end in ("low", "high")):
                    return read
    return EVERY_DAY
