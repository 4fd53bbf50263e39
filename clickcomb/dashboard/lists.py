"""The ranked lists: their wording, and their rows as a panel, as a page to search and sort, or as CSV."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import itemgetter
from typing import Any

from ..common.errors import InputError
from ..common.result import Result
from ..reports import catalog, journeys
from ..reports.filters import fixed
from ..reports.query import Preset, Query, Sort
from ..reports.rows import ranked
from ..transforms.weblog import settings as site_settings
from . import labels
from .answers import MOST_ROWS
from .scope import Scope
from .view import View

PANEL_ROWS, PAGE_ROWS, OFFLINE_ROWS = 8, 50, 500
_LINKS_SHOWN = 3

Row = dict[str, Any]


@dataclass(frozen=True)
class Listing:
    title: str
    query: Query  # a click narrows the view to its first dimension
    empty: str = "No visits match."
    note: str = ""
    header: str = ""  # the request header without which it says nothing
    setting: tuple[Callable[[site_settings.Settings], object], str] | None = None  # that it needs, and how to give it
    shows_links: bool = False  # the pages that link to each row
    direction: str = ""  # its rows are the pages before or after the chosen one

    @property
    def by(self) -> tuple[str, ...]:
        return self.query.by

    @property
    def metrics(self) -> tuple[str, ...]:
        return self.query.metrics

    def columns(self) -> list[str]:
        return [*self.by, *self.metrics]


def _preset(name: str, metrics: str = "visits share bounce_rate", by: str = "") -> Query:
    """A report's ranking with the columns that fit a panel. Values stay as filters take them, for the links."""
    query = catalog.presets()[name]
    assert isinstance(query.report, Preset)
    plain = replace(query.report, headings=(), blank="")
    return replace(query, metrics=tuple(metrics.split()), by=(by,) if by else query.by, report=plain)


def _ranking(metrics: str, by: str, *where: str, **options: Any) -> Query:
    """One that only the dashboard has."""
    return Query(tuple(metrics.split()), tuple(by.split()), fixed(*where), **options)


_AGENT, _REFERRER = "user agents", "referrers"
(_ROBOTS,) = fixed("is_bot=true")
_NEIGHBOURS = _ranking("clicks share", "page")
_errors = partial(_ranking, "requests", "path status", "kind=error")
_of_robots = partial(Listing, empty="No robots were found.", header=_AGENT)

LISTS = {
    "channels": Listing("Channels", _preset("channels"), header=_REFERRER),
    "referrers": Listing(
        "Referring sites",
        _preset("referrers", "visits bounce_rate"),
        "No visit came from another site.",
        header=_REFERRER,
    ),
    "campaigns": Listing(
        "Campaigns",
        _preset("campaigns", "visits bounce_rate", "utm_campaign"),
        "No visit began with a utm_campaign tag.",
    ),
    "search_terms": Listing(
        "Search terms",
        _preset("search_terms", "visits bounce_rate"),
        "No search engine passed on what was searched for.",
        note="Few search engines pass them on.",
        header=_REFERRER,
    ),
    "pages": Listing("Pages", _preset("pages", "pageviews mean_stay_seconds")),
    "before": Listing("Came from", _NEIGHBOURS, "No visit saw this page.", direction="before"),
    "after": Listing("Went on to", _NEIGHBOURS, "No visit saw this page.", direction="after"),
    "sections": Listing("Sections", _preset("sections", "pageviews share")),
    "entry_pages": Listing("Entry pages", _preset("entry_pages", "visits bounce_rate")),
    "exit_pages": Listing("Exit pages", _preset("exit_pages", "visits share")),
    "site_search": Listing(
        "Site search",
        _preset("site_search", "pageviews"),
        "Nobody searched the site, by the query keys in pages.search_keys.",
    ),
    "downloads": Listing("Downloads", _preset("downloads", "requests bytes_sent"), "Nothing was downloaded."),
    "devices": Listing("Devices", _preset("devices"), header=_AGENT),
    "browsers": Listing("Browsers", _preset("browsers"), header=_AGENT),
    "systems": Listing("Systems", _preset("systems"), header=_AGENT),
    "countries": Listing("Countries", _preset("countries")),
    "goals": Listing(
        "Goals",
        _ranking("conversions conversion_rate", "goal"),
        "No visit reached a goal.",
        setting=(
            lambda settings: settings.goals or any(event.goal for event in settings.events.values()),
            "To count conversions, name their pages under [goals] in the settings.",
        ),
    ),
    "events": Listing(
        "Events",
        _preset("events", "events event_value"),
        "No event happened.",
        setting=(lambda settings: settings.events, "To count sign-ups and the like, add [events] to the settings."),
    ),
    "robot_kinds": _of_robots("Kinds of robot", _ranking("requests share pageviews", "bot_class", "is_bot=true")),
    "bots": _of_robots("Robots", _ranking("requests pageviews bytes_sent", "bot_name", "is_bot=true")),
    "robot_rules": _of_robots("How they were found", _ranking("requests share pageviews", "bot_reason", "is_bot=true")),
    "robot_pages": _of_robots(
        "Pages that they fetch", _preset("bot_pages", "pageviews share", "page"), empty="No robot saw a page."
    ),
    "server_errors": Listing(
        "Server errors",
        _errors("status>499", include_bots=True),
        "The server answered no request with a 5xx status, a robot's included.",
        note="Served to people or robots. A search engine drops a page that keeps failing.",
    ),
    "broken_links": Listing(
        "Broken links",
        _errors("status=404", "status=410", "linked_from~*://*/*"),  # scanners often forge a bare host
        "No link led to a missing page or file.",
        note="Missing pages and files that another page links to.",
        header=_REFERRER,
        shows_links=True,
    ),
    "slow_pages": Listing(
        "Slow pages",
        _preset("slow_pages", "p95_response_ms median_response_ms timed_views"),
        "No page here has a response time. To log them, add $request_time (nginx) or %D (Apache) to the format.",
        note="The time that the server took to answer.",
    ),
    "refused": Listing(
        "All refused requests",
        _errors("status<500", include_bots=True),
        "The server answered no request with a 4xx status, a robot's included.",
        note="Every 4xx status, to people or robots. Most are scanners' probes. With 499, the client hung up first.",
    ),
    "visits": Listing(
        "Latest visits",
        _ranking(
            "pageviews",
            "start_local entry_page channel device is_bot is_confirmed visit_id",
            sort=Sort("start_local", "desc"),
        ),
    ),
}
_UNKNOWN = (None, "Direct", "other")  # what a visit gets for want of a header


def named(name: str) -> Listing:
    if name not in LISTS:
        raise InputError(f"there is no list {name!r}. There are: {', '.join(LISTS)}.")
    return LISTS[name]


def panel(name: str, scope: Scope) -> dict[str, Any]:
    listing = LISTS[name]
    shown = PAGE_ROWS if name == "visits" else PANEL_ROWS
    rows, total, empty = _rows(listing, scope, OFFLINE_ROWS if scope.is_offline else shown)
    return _table(name, scope, rows, total=total, empty=empty, shown=shown)


def opened(scope: Scope) -> dict[str, Any]:
    view, listing = scope.view, named(scope.view.name)
    rows, total, empty = _rows(listing, scope, MOST_ROWS)
    found = _arranged(listing, scope, rows, total)
    pages = math.ceil(len(found) / PAGE_ROWS) or 1
    skipped = (min(view.page, pages) - 1) * PAGE_ROWS
    most = max((row[listing.metrics[0]] or 0 for row in rows), default=0)
    table = _table(view.name, scope, found[skipped : skipped + PAGE_ROWS], total=total, empty=empty, most=most)
    return table | {"found": len(found), "skipped": skipped, "page": min(view.page, pages), "pages": pages}


def download(listing: Listing, scope: Scope) -> Result:
    rows, total, _ = _rows(listing, scope, MOST_ROWS)
    columns = listing.columns() + ["linked_from"] * listing.shows_links
    cells = [tuple(row[name] for name in columns) for row in _arranged(listing, scope, rows, total)]
    return Result(columns, cells, warnings=list(scope.warnings))


def _table(name: str, scope: Scope, rows: Sequence[Row], **more: Any) -> dict[str, Any]:
    listing = LISTS[name]
    most = max((row[listing.metrics[0]] or 0 for row in rows), default=0)
    return {
        "name": name,
        "listing": listing,
        "rows": rows,
        "most": most,
        "target": _target(listing, scope.view),
        **more,
    }


def _target(listing: Listing, view: View) -> Callable[[Row], View | None]:
    """Where a click on a row leads: from a page to the overview, and from an open list back to its section."""
    first = listing.by[0]

    def target(row: Row) -> View | None:
        if listing.direction and row["page"] in ("(entry)", "(exit)"):
            return None
        if "visit_id" in row:
            return view.at("visit", row["visit_id"])
        is_robots = _ROBOTS in listing.query.filters
        place = view.place if view.place != "list" else "robots" if is_robots else "problems" * ("status" in row)
        narrowed = view.at("" if first == "page" else place).narrowed(first, labels.text(row[first]))
        return narrowed.narrowed("is_bot", "true") if is_robots and (first == "page" or not row[first]) else narrowed

    return target


def _rows(listing: Listing, scope: Scope, most: int) -> tuple[list[Row], int, str]:
    """The top rows, how many there are in all, and what to say if there are none."""
    if listing.setting and not listing.setting[0](scope.settings):
        return [], 0, listing.setting[1]
    if not scope.has_logs:
        return [], 0, ""
    if listing.direction:
        rows = _neighbours(listing.direction, scope)
        return rows[:most], len(rows), listing.empty
    query = replace(listing.query, limit=most)
    if "is_bot" in query.by and not scope.includes_bots:  # grouping by it would bring the robots in
        query = replace(query, filters=(*query.filters, *fixed("is_bot=false")))
    if listing.shows_links:
        query = replace(query, by=(*query.by, "linked_from"), limit=MOST_ROWS)
    answer = scope.ask(query)
    rows, total = answer.records(), answer.total_rows or 0
    if listing.shows_links:
        if total > len(rows):
            scope.warn("more_rows", f"The sums here are of the top {len(rows):,} links, out of {total:,}.")
        rows = _with_links(listing, rows)
        total = len(rows)
    if listing.header and (unlogged := scope.unlogged_share):
        if (
            unlogged == 1
            and all(row[listing.by[0]] in _UNKNOWN for row in rows)
            and not (rows and listing.query.filters)
        ):
            return [], 0, f"These logs do not record {listing.header}, so this cannot be told."
        sentence = f"{labels.percent(unlogged)} of these logs lack referrers or user agents, so this may be incomplete."
        scope.warn("not_logged", sentence)
    return rows[:most], total, listing.empty


def _neighbours(direction: str, scope: Scope) -> list[Row]:
    if not (page := scope.view.chosen("page")):
        raise InputError("this list is about one page. Give it as a filter, such as page=/cart.")
    if "*" in page:
        scope.warn(
            "similar_pages", "The * in this page stands for any text here, so similar pages are counted with it."
        )
    others = tuple(each for each in scope.view.filters if each.name != "page")
    rows = scope.ask(Query(limit=MOST_ROWS), journeys.neighbours, page, filters=others).records()
    return [row for row in rows if row["direction"] == direction]


def _with_links(listing: Listing, rows: list[Row]) -> list[Row]:
    """From a row for each link, the commonest first, to a row for each URL."""
    merged: dict[tuple[Any, ...], Row] = {}
    for row in rows:
        if row["linked_from"].partition("://")[2].partition("/")[2] == (row["path"] or "")[1:]:
            continue  # a scanner that names the URL as its own referrer
        url = merged.setdefault(tuple(row[name] for name in listing.by), row | {"requests": 0, "links": []})
        url["requests"] += row["requests"]
        url["links"].append(row["linked_from"])
    for url in merged.values():
        links = url.pop("links")
        url |= {"linked_from": " ".join(links), "links": links[:_LINKS_SHOWN], "more_links": len(links[_LINKS_SHOWN:])}
    return sorted(merged.values(), key=lambda url: -url["requests"])


def _arranged(listing: Listing, scope: Scope, rows: list[Row], total: int) -> list[Row]:
    """Searched and sorted."""
    view = scope.view
    if view.sort and view.sort not in listing.columns():
        raise InputError(f"sort is {view.sort!r}; expected one of {', '.join(listing.columns())}.")
    if total > len(rows):
        scope.warn(
            "more_rows",
            f"Only the first {len(rows):,} rows are searched, sorted and downloaded. Narrow the view for others.",
        )
    if wanted := view.search.strip().casefold():
        rows = [row for row in rows if any(wanted in labels.text(row[name]).casefold() for name in listing.by)]
    if not view.sort:
        return rows
    return ranked(rows, itemgetter(view.sort), descends=not view.ascending)
