"""The names that people give a request's fields, as JSON keys, column titles or the keys of key=value pairs.

Case and punctuation do not count, so `user_agent`, `userAgent` and `User Agent` are one name. Neither do words in
front that only say where a value is kept, as in `request.headers.user-agent`.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache

# For each column, its names from the most to the least telling.
_NAMES = {
    "time": """msec timeiso8601 timelocal timestampms edgestarttimestamp starttime startedat requesttimestamp
        requestdatetime timestamp datetime ts time isotime eventtime receivedat timegenerated createdat logtime
        timeutc utctime unixtime epoch dt requesttime timestart date""",
    "date": "date day logdate datelocal dateutc",
    "ip": """remoteaddr clientip cip remoteip remoteaddress clientaddr clientaddress clientipaddress remoteipaddress
        sourceip srcip cliip sourceaddress visitorip userip callerip ip ipaddress ipaddr realipremoteaddr
        downstreamremoteaddress peeraddress peerip clienthost remotehost client remote addr address""",
    "forwarded_for": """xforwardedfor proxyaddxforwardedfor forwardedfor xff xforwarded forwarded fwd fwdfor
        cfconnectingip trueclientip fastlyclientip xrealip realip proxyprotocoladdr""",
    "user_name": "remoteuser username authuser user",
    "cookie_id": "cookieid uidgot uidset",
    "host": """xhostheader originalhost httphost vhost virtualhost requesthost cshost host authority servername
        urldomain domain serveraddress site hostheader""",
    "request": "request requestline firstline req",
    "method": "method verb requesttype",
    "url": """originalrequesturiwithargs xenvoyoriginalpath xenvoyoriginpath requesturi originalurl urloriginal urlfull
        fullurl requesturl fullpath pathandquery""",
    "path": "uristem url uri urlpath uripath path pathname documenturi page endpoint target",
    "query": "args querystring querystr uriquery urlquery query qs queryparams",
    "status": """edgeresponsestatus statuscode responsestatus responsecode httpstatus httpcode status code
        returncode resultcode response""",
    "bytes_sent": """bodybytessent bytessent sentbytes responsebytes bodybytes bodysize responsesize responselength
        bytesout bytes size contentlength length""",
    "referrer": "referer referrer refererurl referrerurl ref",
    "user_agent": "useragent useragentoriginal useragentstring uastring ua agent browser",
    "content_type": "senthttpcontenttype contenttype mimetype mime",
    "fetch_dest": "secfetchdest fetchdest",
    "fetch_purpose": "secpurpose fetchpurpose purpose xpurpose xmoz",
    "request_time": "requesttime rt reqtime",
    "time_taken": "timetaken",
    "duration": "duration responsetime latency elapsed elapsedtime timeelapsed took service",
}
_TIMERS = "duration responsetime requesttime latency elapsed elapsedtime timeelapsed timetaken took response"
_UNITS = {
    "response_s": "s sec secs seconds",
    "response_ms": "ms msec millis milliseconds",
    "response_us": "us usec micros microseconds",
    "response_ns": "ns nanos nanoseconds",
}
_NAMES |= {
    column: " ".join(timer + unit for timer in _TIMERS.split() for unit in units.split())
    for column, units in _UNITS.items()
}
_MEANINGS: dict[str, list[tuple[str, int]]] = {}
for _column, _listed in _NAMES.items():
    for _rank, _name in enumerate(_listed.split()):
        _MEANINGS.setdefault(_name, []).append((_column, _rank))

_REQUEST_SIDE = {"request", "req", "cs", "client"}
_RESPONSE_SIDE = {"response", "resp", "res", "sc", "sent", "downstream"}
_NEUTRAL = {"http", "header", "headers", "edge", "access", "log", "nginx", "apache", "original", "total"}
# Objects whose members describe something other than this request and its answer.
_FOREIGN = {
    *("upstream", "backend", "origin", "server", "destination", "target", "cache", "tls", "ssl", "geo"),
    *("geoip", "kubernetes", "container", "docker", "resource", "labels", "process", "service", "host", "agent"),
    *("error", "err", "file", "trace", "referer", "referrer", "query", "params", "cookie", "cookies", "os", "source"),
}
_TIMING = {"request_time", "time_taken", "duration", *_UNITS}
_OF_THE_RESPONSE = {"status", "bytes_sent", "content_type"}
_HEADERS = {"forwarded_for", "host", "referrer", "user_agent", "fetch_dest", "fetch_purpose"}
_WORD = re.compile(r"[A-Z]+(?![a-z])[0-9]*|[A-Z]?[a-z0-9]+|\.")
_WHERE_KEPT = re.compile(
    f"(?:{'|'.join(sorted(_REQUEST_SIDE | _RESPONSE_SIDE | _NEUTRAL))}|cookies?|env|note|properties){{0,4}}"
)
_LONGEST = 200


def columns(keys: Iterable[str]) -> dict[str, list[str]]:
    """For each column, the keys that may hold it, the likeliest first."""
    found: dict[str, list[str]] = {}
    # A shipper's @timestamp may be when it read the line.
    ranked = [((*rank, key.startswith("@")), column, key) for key in keys for column, rank in _meanings(key[:_LONGEST])]
    for _, column, key in sorted(ranked):
        found.setdefault(column, []).append(key)
    return found


def spellings(name: str, keys: Iterable[str]) -> tuple[str, ...]:
    """The keys that stand for a logged field of this name, the likeliest first."""
    wanted, found = _letters(name), []
    for key in keys:
        front = _letters(key).removesuffix(wanted)
        if front != _letters(key) and _WHERE_KEPT.fullmatch(front) and not key.startswith(" "):
            found.append((len(front), key != name, key))
    return tuple(key for *_, key in sorted(found))


def _letters(name: str) -> str:
    return "".join(_WORD.findall(name[:_LONGEST])).replace(".", "").lower()


@lru_cache(maxsize=1 << 12)
def _meanings(key: str) -> list[tuple[str, tuple[int, int]]]:
    words = [word.lower() for word in _WORD.findall(key)]
    for start, word in enumerate(words):
        if word == ".":
            continue
        if meanings := _MEANINGS.get("".join(words[start:]).replace(".", "")):
            front = words[:start]
            is_plain = word in _RESPONSE_SIDE and "headers" not in front  # as in httpRequest.responseSize
            return [(column, (rank, start)) for column, rank in meanings if is_plain or _may_follow(front, column)]
        is_container = "." in words[start:] and word not in _FOREIGN
        if not (is_container or word in _NEUTRAL or word in _REQUEST_SIDE or word in _RESPONSE_SIDE):
            break
    return []


def _may_follow(front: list[str], column: str) -> bool:
    """A request has a size and a type too, and a response a date."""
    if not _RESPONSE_SIDE.isdisjoint(front):
        return column in _OF_THE_RESPONSE or column in _TIMING
    if "headers" in front or "header" in front:  # a client can send a header of any name
        return column in _HEADERS
    return _REQUEST_SIDE.isdisjoint(front) or column not in _OF_THE_RESPONSE or column == "status"
