"""A short cut for the commonest line of all: Combined, with nothing in it to unescape, split or tidy.

A line is only cut into parts. Parts repeat far more often than lines do, so each kind of part has a function that
checks and reads it, and a caller can keep the answers. They are what the full reader would give, or raise NotPlain.
"""

from __future__ import annotations

import re
from collections.abc import Callable

from ..settings import Source
from . import addresses, shapes, times
from .fields import AUTO, COMMON
from .record import Reject

# who, time, request with its status, size, referrer, agent
_START = r'(?!\{)([^ ]* (?:|[^ ]* )- [^ ]* )\[([^]]*)\] "([^"]*" ...) (?:([0-9]{1,18})|-)'
_PARTS = _START + r' "((?=-"|http|[^"]*" "[^"]*"\n?\Z)[^"]*)" "([^"]*)"'
_ALONE = re.compile(_PARTS + r'(?: "-")?\n?')
_WITH_FORWARDED_FOR = re.compile(_PARTS + r'(?: "(?:-|[0-9a-f]{0,4}(?::|\.[0-9]{1,3}\.[0-9])[0-9a-f.:, ]{0,999})")?\n?')
# The referrer and the agent are so plain that they are in their usual places. Only Traefik's lines end in "ms".
WITH_MORE_FIELDS = re.compile(
    _START + r' "(http[^"]*|-(?=" "(?!http|[a-z0-9+.-]*://)[^"-]))" "([^"]*)"( .*(?<!ms)(?<![ \r])|)'
)
_NEVER = re.compile("(?!)")

_WHO = re.compile(
    r"(?:([a-z][a-z0-9.-]{0,255})(?::[0-9]{1,5})? |)([0-9a-f.:]{1,45}) - (?:-|([\w.@+][\w.@+-]{0,255})) ", re.A
)
_TIME = re.compile(r"([0-9]{2}/[A-Za-z]{3}/2[0-9]{3}:[0-9]{2}:)([0-5][0-9]):([0-5][0-9])( [+-][0-9]{4})")
# Printable ASCII but for the quote and the backslash. The bounds keep a line far below the longest.
_REQUEST = re.compile(r'([A-Z]{1,16}) (/[!#-\[\]-~]{0,9999}) HTTP/[0-9.]{1,3}" ([0-9]{3})')
_HEADER = re.compile(r"-|([ !#-\[\]-~]{0,9999})")


class NotPlain(Exception):
    """The line is for the full reader."""


def cutter(source: Source) -> Callable[[str], re.Match[str] | None]:
    """Its groups are the parts. Unless a proxy is trusted, an X-Forwarded-For behind the agent does not matter."""
    if source.format[0] not in (AUTO, *COMMON):
        return _NEVER.fullmatch
    return (_ALONE if source.trusted_proxies else _WITH_FORWARDED_FOR).fullmatch


def _checked(pattern: re.Pattern[str], part: str) -> tuple[str, ...]:
    if match := pattern.fullmatch(part):
        return match.groups("")
    raise NotPlain


def ip_user_and_host(part: str) -> tuple[str, str, str]:
    host, ip, user = _checked(_WHO, part)
    if shapes.is_cache_status(user) or shapes.is_id(host) or ((host or ":" in ip) and not addresses.parse(ip)):
        raise NotPlain
    return addresses.canonical(ip), user, host


def time_ms(part: str) -> int:
    """Even on a quiet site, where each line has a second of its own, the calendar is read only once an hour."""
    hour, minute, second, offset = _checked(_TIME, part)
    try:
        return times.epoch_ms(f"{hour}00:00{offset}") + int(minute) * 60_000 + int(second) * 1000
    except Reject:
        raise NotPlain from None


def method_url_and_status(part: str) -> tuple[str, ...]:
    return _checked(_REQUEST, part)


def header(part: str) -> str:
    return _checked(_HEADER, part)[0]
