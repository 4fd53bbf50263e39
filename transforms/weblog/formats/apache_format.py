"""Apache's LogFormat, as it stands in the configuration: the whole directive, its string, or the bare format."""

from __future__ import annotations

import re

from . import escapes, template
from .layouts import Choices, Pattern
from .template import FormatError, Variable

DIRECTIVE = re.compile(r"%[<>!,0-9]*(?:\{([^}]*)\})?[<>]?(\^[A-Za-z]{2}|U%q|[A-Za-z%])")
_IN_CONFIGURATION = re.compile(
    r'(?:LogFormat\s+|CustomLog\s+(?:"[^"]*"|\S+)\s+)?"((?:[^"\\]|\\.)*)"(?:\s+[^\s%]+)?', re.I
)
_VARIABLES = {
    "a": "remote_addr",
    "h": "remote_addr",
    "u": "remote_user",
    "r": "request",
    "m": "request_method",
    "U": "uri",
    "U%q": "request_uri",
    "q": "args",
    "s": "status",
    "b": "body_bytes_sent",
    "B": "body_bytes_sent",
    "O": "bytes_sent",
    "v": "server_name",
    "V": "host",
    "D": "request_time_us",
    "T": "request_time",
}
_NAMED = {"i": "http_", "o": "sent_http_", "C": "cookie_", "e": "env_", "n": "note_"}
_SPECIAL = {
    **{("c", "a"): "realip_remote_addr", ("c", "h"): "realip_remote_addr", ("cookie", "n"): "uid_got"},
    **{("ms", "T"): "request_time_ms", ("us", "T"): "request_time_us"},
}
_EPOCH_TIMES = {"sec": "msec", "msec": "msec", "usec": "msec", "msec_frac": "millisecond", "usec_frac": "microsecond"}
_STRFTIME = re.compile("%(.)")
_STRFTIME_SHORT = {"%F": "%Y-%m-%d", "%T": "%H:%M:%S", "%R": "%H:%M"}
_STRFTIME_PARTS = {
    **{"Y": "year", "m": "month", "b": "month_name", "h": "month_name", "d": "day"},
    **{"H": "hour", "M": "minute", "S": "second", "z": "offset", "s": "msec", "a": "weekday", "A": "weekday"},
}


def pattern(text: str, choices: Choices) -> Pattern:
    text = re.sub(r"\\\r?\n", "", text)
    if quoted := _IN_CONFIGURATION.fullmatch(text):
        text = quoted[1]
    pieces = template.split(DIRECTIVE, escapes.unescape(text), _directive)
    return template.pattern("Apache LogFormat", pieces, choices, escapes.unescape)


def _directive(match: re.Match[str]) -> list[str | Variable]:
    argument, letter = (match[1] or ""), match[2]
    if letter == "%":
        return ["%"]
    if letter == "t":
        return _time(re.sub("^(?:begin|end)(?::|$)", "", argument))
    name = argument.lower().replace("-", "_")
    named = _NAMED[letter] + name if letter in _NAMED else _VARIABLES.get(letter, match[0])
    return [Variable(_SPECIAL.get((name, letter), named))]


def _time(argument: str) -> list[str | Variable]:
    if not argument:
        return ["[", Variable("time_local"), "]"]
    if argument in _EPOCH_TIMES:
        return [Variable(_EPOCH_TIMES[argument])]
    return template.split(_STRFTIME, _STRFTIME.sub(lambda part: _STRFTIME_SHORT.get(part[0], part[0]), argument), _part)


def _part(match: re.Match[str]) -> list[str | Variable]:
    if match[1] not in _STRFTIME_PARTS:
        known = " ".join([*(f"%{letter}" for letter in _STRFTIME_PARTS), *_STRFTIME_SHORT])
        raise FormatError(f"{match[0]} in a time cannot be read; these can: {known}")
    return [Variable(_STRFTIME_PARTS[match[1]])]
