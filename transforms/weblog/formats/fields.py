"""The fields that a format finds in a line, and the Record that they make.

Fields are text as the server logged it, unescaped. A key is absent where the format has no such field, and "-" or ""
where the request had no such value. The keys are COLUMNS, `format` for the format's name, and `service` for the
service that a wrapper names.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Optional

from ..rows import visible
from . import addresses, shapes, times
from .record import Record, Reject

Fields = dict[str, str]
Parser = Callable[[str], Optional[Fields]]  # None for a line of another format

# `request` is a whole request line, and stands in for method and url. `path` and `query` stand in for url.
COLUMNS = (
    *("time", "url", "path", "query", "request", "method", "status", "bytes_sent", "referrer"),
    *("ip", "forwarded_for", "user_agent", "user_name", "cookie_id", "host", "date"),
    *("response_ms", "response_s", "response_us", "response_ns", "content_type", "fetch_dest", "fetch_purpose"),
)
# The fields that can hold the response time, each with the unit of a whole number and of one with a fraction.
# A value that names its own unit needs neither. Without a unit, it is left out rather than guessed.
TIMERS = {
    **{f"response_{unit}": (unit, unit) for unit in ("ms", "s", "us", "ns")},
    "request_time": ("", "s"),
    "time_taken": ("ms", "s"),
    "duration": ("", ""),
}
_MS_PER_UNIT = {"s": 1000, "ms": 1, "us": 1e-3, "µs": 1e-3, "ns": 1e-6}
_DURATION = re.compile(r"([0-9]{1,15}(\.[0-9]{1,20})?(?:[eE]-[0-9]{1,2})?) ?(ms|[uµn]?s)?")
TARGETS = frozenset({"url", "path", "request"})
# The fields that the functions `who`, `target` and `kind` read.
WHO = ("ip", "forwarded_for", "user_name", "cookie_id")
TARGET = (*TARGETS, "query", "method", "host", "status", "sender")
KIND = ("content_type", "fetch_dest", "fetch_purpose")
AUTO = "auto"
COMMON = ("common", "combined", "traefik", "ingress_nginx", "litespeed")  # one family's formats
EVENTS = "json"  # the format of click events
NO_STATUS = "000"  # as nginx and CloudFront write it when no response was sent
_METHOD = re.compile(r"[A-Za-z][A-Za-z0-9_-]*")
_ABSOLUTE_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*://([^/?#]*)(.*)", re.DOTALL)
# Cloudflare logs what it asks on a client's behalf too: by its source, by a flag, or with the id of its parent.
_IS_SUBREQUEST = re.compile(r"edgeWorker.*|earlyHintsCache|imageResizing|purge|[Tt]rue|(?!0+\Z)[0-9a-f]{16}").fullmatch
_STATUS = re.compile(r"[0-9]{1,3}")


def picker(**keys: str) -> Callable[[Mapping[str, str]], Fields]:
    """Makes fields of named values. Each column lists its names, and takes the first that holds something."""
    pairs = [(name, column) for column, names in keys.items() for name in names.split()]

    def pick(values: Mapping[str, str]) -> Fields:
        fields: Fields = {}
        for name, column in pairs:
            if name in values and fields.get(column, "") in ("", "-"):
                fields[column] = values[name]
        return fields

    return pick


def chosen(values: Mapping[str, str], keys: Mapping[str, str]) -> Fields:
    """The fields that a source's `fields` setting names."""
    return {column: values[key] for column, key in keys.items() if key in values}


def to_record(fields: Fields, proxies: addresses.Proxies) -> Record:
    return Record(
        time_ms(fields),
        *who(fields, proxies),
        *target(fields),
        size(fields),
        referrer(fields),
        agent(fields),
        *logs_headers(fields),
        response_ms(fields),
        *kind(fields),
    )


def value(fields: Mapping[str, str], column: str) -> str:
    text = fields.get(column, "")
    return "" if text == "-" else text


def time_ms(fields: Fields) -> int:
    return times.epoch_ms(fields.get("time", ""))


def who(fields: Fields, proxies: addresses.Proxies) -> tuple[str, str, str]:
    client = proxies.client(value(fields, "ip"), value(fields, "forwarded_for"))
    return visible(client), visible(value(fields, "user_name")), visible(value(fields, "cookie_id"))


def target(fields: Fields) -> tuple[str, str, str, str]:
    """Host, method, URL and status."""
    if TARGETS.isdisjoint(fields):
        raise Reject("no_url")
    if "sender" in fields and _IS_SUBREQUEST(fields["sender"]):
        raise Reject("subrequest")
    get = {column: text for column, text in fields.items() if text != "-"}.get if "-" in fields.values() else fields.get
    method, url = _split_request(get("request", ""))
    url = get("url") or url or get("path", "")
    query = get("query", "").removeprefix("?").strip(" ")
    if url and "?" not in url and query not in shapes.NOTHING:
        url = f"{url}?{query}"
    host = get("host", "")
    if not url.startswith("/"):
        if absolute := _ABSOLUTE_URL.match(url):
            host, url = absolute[1].rpartition("@")[2] or host, "/" + absolute[2].removeprefix("/")
        elif shapes.is_request(url):  # a whole request line under a name for the URL
            method, url = _split_request(url)
        elif "request" not in fields and "/" in url and shapes.is_domain(site := url.partition("/")[0]):
            host, url = site, url.removeprefix(site)  # $host$request_uri
    return host_name(host), visible(get("method") or method), visible(url), _status(fields.get("status", ""))


@lru_cache(maxsize=1 << 6)
def host_name(text: str) -> str:
    return visible(addresses.host_name(text))


def size(fields: Fields) -> str:
    text = fields.get("bytes_sent", "")
    return text if shapes.is_size(text) else ""


def referrer(fields: Fields) -> str:
    return visible(value(fields, "referrer"))


def agent(fields: Fields) -> str:
    return visible(value(fields, "user_agent"))


def logs_headers(fields: Fields) -> tuple[bool, bool]:
    return "user_agent" in fields, "referrer" in fields and fields["format"] != EVENTS


def kind(fields: Fields) -> tuple[str, str, str]:
    content_type, dest, purpose = [value(fields, column) for column in KIND]
    return _keyword(content_type.partition(";")[0]), _keyword(dest), _keyword(purpose)


def response_ms(fields: Fields) -> str:
    for column, units in TIMERS.items():
        parts = _DURATION.fullmatch(fields[column]) if column in fields else None
        if parts and (unit := parts[3] or units[bool(parts[2])]):
            milliseconds = round(float(parts[1]) * _MS_PER_UNIT[unit])
            return str(milliseconds) if milliseconds < 2**31 else ""  # over 24 days, it is some other number
    return ""


def _keyword(text: str) -> str:
    return text and visible(text.strip().lower())


def _split_request(request: str) -> tuple[str, str]:
    """Method and URL; neither for what is not HTTP, such as a TLS handshake on a plain port."""
    if request.startswith("/"):  # some JSON formats put the URL alone under this name
        return "", request
    method, _, rest = request.strip(" ").partition(" ")
    url, _, protocol = rest.rpartition(" ")
    url = (url if protocol.startswith("HTTP/") else rest).strip(" ")
    return (method, url) if url and _METHOD.fullmatch(method) else ("", "")


@lru_cache(maxsize=1 << 6)
def _status(text: str) -> str:
    if text == "-":
        return NO_STATUS
    if text and not _STATUS.fullmatch(text):
        raise Reject("bad_status")
    return text and text.zfill(3)
