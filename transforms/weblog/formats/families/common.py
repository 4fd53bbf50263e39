"""The Common Log Format, and the lines that are nearly Combined: a host, a duration or an id may stand anywhere.

[more] client identity user [more] [time] [more] "request" [more] status [more] size [more] "referrer" "agent" [more]
"""

from __future__ import annotations

import re

from .. import addresses, extras, shapes, tokens
from ..escapes import QUOTED, unescape
from ..fields import COMMON, Fields
from . import haproxy

NAMES = COMMON

# Only a list of proxies or LiteSpeed's host in front, and a user name, are in quotes before the time.
_START = re.compile(r'(?:\["([\w.:*-]{1,255})"\] )?(?:"([^"]*)" )?([^"]*(?:"[^"]*" \[[^"]*)?)\] (?=")')
_RESPONSE = re.compile(rf"{QUOTED} ([0-9]{{1,3}}|-) ([0-9]+|-)(?= |\Z)")
_TIME = re.compile(r" \[([0-9]{1,4}[/-][0-9A-Za-z]{2,3}[/-][^\]]{8,32})\][ \t]")
_TRAEFIK = re.compile(rf" [0-9]+ (?:{QUOTED}|-) (?:{QUOTED}|-) ([0-9]+ms)\Z")
_INGRESS = re.compile(r'" [0-9]+ [0-9]+\.[0-9]{3} \[[^ \]]*\] ')
_OLD_INGRESS = re.compile(r"\[[0-9A-Fa-f.:, ]*\] - ")  # the client again, in place of the identity
_JIRA_ID = re.compile(r" [io]?[0-9]+x[0-9]+x[0-9]+ ")
_HOST = re.compile(r"[\w.*-]+(?::[0-9]+)?|\[[0-9A-Fa-f:]+\](?::[0-9]+)?")


def from_text(line: str) -> Fields | None:
    if ' "" "" ' in line and haproxy.CLF_LINE.match(line):
        return None
    start = _START.match(line)
    response = start and _RESPONSE.match(line, start.end())
    if not start or not response:
        return _with_more_inside(line)
    who, bracket, time = start[3].rpartition(" [")
    if not bracket or (":" not in time and _TIME.search(start[3])):
        return _with_more_inside(line)
    rest = line[response.end() :]
    fields = _joined(_behind(rest), _who(who, start[2] or "", start[1] or ""))
    fields.update(time=time, request=unescape(response[1]), status=response[2], bytes_sent=response[3])
    if start[1]:
        fields["format"] = "litespeed"
    elif _JIRA_ID.search(who) and (milliseconds := rest[1:].partition(" ")[0]).isdigit():
        fields["response_ms"] = milliseconds
    return fields


def _with_more_inside(line: str) -> Fields | None:
    """Other fields stand among the time, the request, the status and the size."""
    time = _TIME.search(line)
    if not time or '"' in line[: time.start()] or not any(map(shapes.is_address, line[: time.start()].split()[:9])):
        return None
    found = tokens.split(line[time.end() :])
    requests = [at for at, token in enumerate(found[:4]) if token.opener == '"' and shapes.is_request(token.text)]
    request = next(iter(requests or [at for at, token in enumerate(found[:4]) if token.opener == '"']), len(found))
    numbers = [at for at in range(request + 1, min(request + 5, len(found))) if shapes.is_size(found[at].text)]
    if not numbers or not shapes.is_status(found[numbers[0]].text) or found[numbers[0]].key:
        return None
    status = numbers[0]
    sizes = (at for at in range(status + 1, min(status + 3, len(found))) if not found[at].key)
    size = next((at for at in sizes if at in numbers or found[at][1:3] == ("-", "")), None)
    if size is None:
        return None
    inside = [token for at, token in enumerate(found[:size]) if at not in (request, status)]
    fields = _joined(extras.behind(found[size + 1 :]), _who(line[: time.start()], "", ""), extras.among(inside))
    fields.update(time=time[1], request=found[request].text, status=found[status].text, bytes_sent=found[size].text)
    return {**fields, "format": "combined" if "user_agent" in fields else "common"}


def _joined(fields: Fields, *nearer: Fields) -> Fields:
    for part in nearer:
        fields.update((name, text) for name, text in part.items() if text or name not in fields)
    return fields


def _behind(rest: str) -> Fields:
    fields = extras.behind(tokens.split(rest))
    if rest.endswith("ms") and (traefik := _TRAEFIK.search(rest[-2000:])):
        # Traefik writes "-" for the headers that it is set to drop, which by default is all of them.
        kept = {name: fields[name] for name in ("referrer", "user_agent") if fields.get(name) not in (None, "", "-")}
        if "user_agent" in kept:
            kept.setdefault("referrer", "")
        return {**kept, "duration": traefik[3], "format": "traefik"}
    name = "common" if "user_agent" not in fields else "ingress_nginx" if _INGRESS.search(rest) else "combined"
    return {**fields, "format": name}


def _who(text: str, forwarded_for: str, host: str) -> Fields:
    """Reads `[host or proxies] client identity user`, in which the identity is nearly always a dash."""
    clients, dash, user = text.partition(" - ")
    words, identity = clients.split(), ""
    if not dash and len(words) > 1:
        if len(words) == 2 and any(map(shapes.is_domain, words)) and any(map(addresses.parse, words)):
            words += ["-", "-"]
        words, identity, user = words[:-2] or words[:1], words[-2] if words[2:] else "", words[-1]
    if again := _OLD_INGRESS.match(user):
        user = user[again.end() :]
    user, more = _user(user)
    if forwarded_for and shapes.is_domain(forwarded_for):
        host, forwarded_for = forwarded_for, ""
    at = max((at for at, word in enumerate(words[:99]) if addresses.parse(word)), default=len(words) - 1)
    front, ip, others = words[:at], words[at] if words else "", words[at + 1 :]
    if front and ("," in front[-1] or shapes.is_bare_address(front[-1])):
        if shapes.is_domain(front[0]):
            host = front.pop(0)
        forwarded_for = " ".join(front)
    elif len(alone := front + others) == 1 and _HOST.fullmatch(alone[0]) and not shapes.is_id(alone[0]):
        host = alone[0]
    more = " ".join([*front, *others, identity, more])
    fields = extras.among(tokens.split(more)) if more else {}
    return _joined(fields, {"ip": ip, "host": host, "user_name": user, "forwarded_for": forwarded_for})


def _user(text: str) -> tuple[str, str]:
    """The user's name, which may hold blanks, and the fields between it and the time."""
    first, _, rest = text.partition(" ")
    if rest and len(first) > 15 and shapes.is_id(first):  # a request id
        text = rest
    if shapes.is_cache_status(text):
        return "", ""
    if text.startswith("- "):
        return "", text[2:]
    name, _, last = text.rpartition(" ")
    if name and (shapes.is_domain(last) or shapes.is_duration(last) or (len(last) > 15 and shapes.is_id(last))):
        return unescape(name), last
    return unescape(text[1:-1] if len(text) > 1 and text[0] == text[-1] == '"' else text), ""
