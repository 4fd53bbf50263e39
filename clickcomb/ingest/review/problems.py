"""Signs that the lines of one format were read wrongly. Values are judged by their looks alone."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from ...transforms.weblog import formats
from . import guessing, sheets
from .sample import Request, Sample

shapes, value = formats.shapes, formats.fields.value
EVENTS, TARGETS = formats.fields.EVENTS, formats.fields.TARGETS

NEARLY_ALL = 0.9
_ENOUGH = 3
# The formats whose fields users choose. In the others, a field that is skipped is known to be something else.
_OPEN_FORMATS = {
    *("common", "combined", "litespeed", "w3c", "cloudfront", "fastly", "nginx_json", "nginx log_format"),
    *("Apache LogFormat", EVENTS, formats.dialects.JSON, formats.dialects.CSV, formats.dialects.KEY_VALUE),
}
_OPEN_AS_JSON = {"envoy", "traefik_json", "cloudflare"}
_BROWSER = re.compile(r"Mozilla/[45]\.0(?: |\+|%20)")
_HANDLER = re.compile(r"\.(?:php|html|cgi|aspx)\Z|/[:\[{*]")
_LINK = re.compile(r"https?://[\w.-]+\.[a-z]{2,24}/")
_ANYWHERE = {
    "ip": re.compile(r"(?<![\w./])[0-9]{1,3}(?:\.[0-9]{1,3}){3}(?![\w.])").search,
    "status": re.compile(r"(?<![\w./:-])(?:20[0-6]|30[1-8]|40[0-5]|50[0-4])(?![\w./:-])").search,
    "url": re.compile("").search,
    "referrer": _LINK.search,
}
_PLURALS = {
    **{"ip": "addresses", "status": "statuses", "user_agent": "agents"},
    **{"referrer": "referrers", "method": "methods", "query": "query strings", "time": "times"},
}
_KINDS: dict[str, guessing.Test] = {
    "an address": shapes.is_address,
    "a time": lambda text: ":" in text and shapes.is_time(text),
    "a number": lambda text: text.replace(".", "", 1).isdigit(),
    "a URL": shapes.is_target,
    "a request line": shapes.is_request,
    "a content type": shapes.is_media_type,
    "an agent with its blanks encoded": re.compile(r"Mozilla/[0-9.]+(?:\+|%20)").match,
    "an agent": shapes.is_agent,
    "a host name": shapes.is_domain,
}
_POSSIBLE = {
    "ip": ("an address", "a host name"),
    "host": ("an address", "a host name"),
    "user_agent": ("an agent",),
    "referrer": ("a URL",),
    "user_name": ("a number", "a host name"),
    "url": ("a URL", "a request line", "a host name"),
    "path": ("a URL", "a request line", "a host name"),
    "method": (),
}


def kind_of(text: str) -> str:
    return next((kind for kind, test in _KINDS.items() if test(text)), "")


def problems_of(sample: Sample, group: Sequence[Request]) -> dict[str, str]:
    return {**dict(_overlooked(sample, group)), **_missing(sample, group), **dict(impossible(group))}


def _is_open(sample: Sample, request: Request) -> bool:
    """Most servers that write JSON let users choose its keys."""
    name = request.fields["format"]
    return name in _OPEN_FORMATS or (name in _OPEN_AS_JSON and sample.layers[request.at][0].startswith("{"))


def _overlooked(sample: Sample, group: Sequence[Request]) -> Iterator[tuple[str, str]]:
    """What the lines show although no field may hold it alone, or although its column is filled."""
    chosen, name = sample.source.fields, group[0].fields["format"]
    if chosen.get("user_agent") != "" and not any(request.record.user_agent for request in group):
        unread = (
            len(_BROWSER.findall(sample.layers[r.at][0])) > len(_BROWSER.findall(r.record.url + r.record.referrer))
            for r in group
        )
        if name != EVENTS and sum(unread) >= max(_ENOUGH, len(group) / 4):
            yield "user_agent", "no agents were read, but the lines have them"
    if name == EVENTS or "request" in group[0].fields or not _is_open(sample, group[0]):
        return
    urls = [request.record.url for request in group if request.record.url]
    if sum(not shapes.is_target(url) for url in urls) >= max(_ENOUGH, NEARLY_ALL * len(urls)):
        yield "url", "url does not begin with a slash"
    elif TARGETS.isdisjoint(chosen):
        for sheet in islice(sample.sheets([request.at for request in group]), 1):
            key, pages = columns_of(sheet, group, ["url"]).get("url", ""), defaultdict(set)
            for row, request in zip(sheet.rows, group, strict=False):
                if row.get(key, "").startswith("/"):
                    pages[request.record.url.partition("?")[0]].add(row[key].partition("?")[0])
            if any(_HANDLER.search(path) and len(asked) >= _ENOUGH for path, asked in pages.items()):
                yield "url", "url is the script or route that answered, but the lines have the page that was asked for"


def impossible(group: Sequence[Request]) -> Iterator[tuple[str, str]]:
    """Clients send all sorts of things, so only what holds for nearly every line counts."""
    for column, possible in _POSSIBLE.items():
        kinds = Counter(kind_of(text) for request in group if (text := value(request.fields, column)))
        for kind, count in kinds.most_common(1):
            if kind not in ("", *possible) and count >= max(_ENOUGH, NEARLY_ALL * sum(kinds.values()), len(group) / 2):
                yield column, f"{column} is {kind}"
    logged = (request.record.status for request in group if value(request.fields, "status"))
    odd = [status for status in logged if status < "100" or not guessing.is_known_status(status)]
    if (len(set(odd)) > 1 and 2 * len(odd) > len(group)) or (len(odd) == len(group) >= _ENOUGH and odd[0] < "100"):
        yield "status", f"status is no HTTP status, such as {int(odd[0])}"
    users = [request.record for request in group if request.record.user_name]
    if len(users) == len(group) and any(f"//{record.user_name}/" in record.referrer for record in users):
        yield "user_name", "user_name is the site's host"
    if not any(shapes.is_time(request.fields["time"]) for request in group):
        yield "time", "time is a small number, which would be in 1970"


def _missing(sample: Sample, group: Sequence[Request]) -> dict[str, str]:
    """The columns that are empty although the lines have a field that looks like them."""
    name, records = group[0].fields["format"], [request.record for request in group]
    referrers, is_unlogged = (
        [record.referrer for record in records],
        2 * sum(r.logs_referrer for r in records) < len(records),
    )
    is_absent = {
        "ip": not any(formats.addresses.parse(record.ip) for record in records),
        "status": not any(record.status for record in records),
        "user_agent": not any(shapes.is_agent(record.user_agent) for record in records),
        "referrer": name != EVENTS and not any(map(shapes.is_referrer, referrers)) and (any(referrers) or is_unlogged),
        "time": all(request.has_wrappers_time for request in group),
        "method": name != EVENTS and not any(record.method for record in records),
        "query": name not in (EVENTS, "common", "combined") and not any("?" in record.url for record in records),
    }
    absent = [column for column, holds in is_absent.items() if holds and sample.source.fields.get(column) != ""]
    if not _is_open(sample, group[0]) or not absent:
        return {}
    for sheet in sample.sheets([request.at for request in group]):
        found = columns_of(sheet, group, absent)
        if not {"time", "request", "url"}.isdisjoint(found):
            if "ip" in found and len({row.get(found["ip"]) for row in sheet.rows}) < len({r.ip for r in records}):
                del found["ip"]  # the clients are there, as names or hashes
            if name in _OPEN_AS_JSON:  # their own keys hold other URLs and addresses
                found = {c: key for c, key in found.items() if c == "user_agent" or "refer" in key.lower()}
            return {c: f"no {_PLURALS[c]} were read, but the lines have them" for c in absent if c in found}
    return {}


def columns_of(sheet: sheets.Sheet, group: Sequence[Request], doubted: Sequence[str]) -> dict[str, str]:
    """What is not in doubt keeps the key that it was read from."""
    pairs = [(row, request.fields) for row, request in zip(sheet.rows, group, strict=False) if row]
    taken: dict[str, str] = {}
    if not any(shapes.is_request(value(fields, "request")) for _, fields in pairs):
        doubted = [*doubted, "request"]
    if "ip" in doubted:
        doubted = [*doubted, "host"]
    for column in ("time", "request", "ip", "host", "status", "bytes_sent", "user_name", "cookie_id", "forwarded_for"):
        if column not in doubted and any(value(fields, column) for _, fields in pairs):
            free = (key for key in pairs[0][0] if key not in taken.values())
            if key := next((k for k in free if all(value(f, column) == value(r, k) for r, f in pairs)), None):
                taken[column] = key
    return guessing.guess([row for row in sheet.rows if row], taken)


def loses_something(sample: Sample) -> bool:
    """Whether a column is empty although the lines have the like of it anywhere, even within another field."""
    records = [request.record for request in sample.requests]
    rest = [layers[0] if layers else "" for layers in sample.layers]
    for at, _, record, *_ in sample.requests:
        for known in (
            *_LINK.findall(record.user_agent),
            record.referrer,
            record.url.partition(" ")[0][1:],
            record.host,
        ):
            rest[at] = rest[at].replace(known, " ", 1) if known else rest[at]
    is_read = {
        "ip": any(formats.addresses.parse(record.ip) for record in records),
        "status": any(record.status for record in records),
        "url": 2 * sum(record.url.startswith("/") and " " not in record.url for record in records) > len(records),
        "referrer": any(record.referrer for record in records),
    }
    return any(
        not is_read[column]
        and sample.source.fields.get(column) != ""
        and 3 * sum(map(bool, map(find, rest))) > len(records)
        for column, find in _ANYWHERE.items()
    )
