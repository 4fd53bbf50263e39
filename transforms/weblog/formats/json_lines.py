"""Lines of JSON. The shape of one is the line without its values."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate
from typing import Any

from . import dialects, escapes
from .fields import AUTO, EVENTS
from .layouts import Cells, Choices, Compiled, Layout
from .record import Reject

DEEPEST = 32
_LONGEST_KEY = 256
_NOT_BRACKETS = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"?|[^"\[\]{}]+', re.DOTALL)
# Numbers stay text, so that none is rounded and none is too long to convert. Data frames write 200 as 200.0.
_decode = json.JSONDecoder(
    parse_int=str, parse_float=lambda number: number.removesuffix(".0"), parse_constant=str, strict=False
).raw_decode
_PIECE = re.compile(r'"[^"]*"\s*:|"([^"\\]*(?:\\.[^"\\]*)*)"|(-?[0-9][0-9.]*)|(true|false)|null()')
_TEXT = r'"([^"\\]*(?:\\(?:["\\/bfnrt]|u[0-9A-Fa-f]{4})[^"\\]*)*)"'
_VALUES = ('"([^"]*)"', r"(-?(?:0|[1-9][0-9]*)(?:\.[0-9]+(?<!\.0))?)", "(true|false)", "null()")


class Json:
    def __init__(self, name: str, choices: Choices) -> None:
        """`name` is the entry of the source's `format`."""
        self._name, self._choices = name, choices

    def cut(self, text: str) -> tuple[Layout, Cells] | None:
        if not text.startswith("{"):
            return None
        found = values(text)
        # Go lists headers in a random order. Only of several cookies does the order say something.
        keys = tuple(found if '"cookie_' in text else sorted(found))
        name = self._name
        if name not in (AUTO, EVENTS, dialects.JSON, "nginx_json") and name != dialects.of(keys, dialects.JSON):
            return None
        layout = dialects.of_json(keys, self._choices, name == EVENTS or (name == AUTO and bool(self._choices)))
        return (layout, tuple(map(found.__getitem__, keys))) if layout else None

    def compile(self, text: str) -> Compiled | None:
        found, cut, has_escapes = values(text), self.cut(text), "\\" in text
        pieces = [piece for piece in _PIECE.finditer(text) if piece.lastindex]
        if not cut or len(pieces) != len(found) or re.search(r"\[\s*[\]{\[n]", text):  # a list that is no single text
            return None
        expression, end = "" if has_escapes else r"(?=[^\\]*\Z)", 0
        for piece in pieces:
            value = _TEXT if has_escapes and piece.lastindex == 1 else _VALUES[(piece.lastindex or 0) - 1]
            expression, end = expression + re.escape(text[end : piece.start()]) + value, piece.end()
        match = re.compile(expression + re.escape(text[end:])).fullmatch
        again = match(text)
        if not again or list(map(_unescape, again.groups())) != list(found.values()):
            return None
        layout = replace(cut[0], keys=tuple(found), unescape=_unescape if has_escapes else None)
        return Compiled(match, layout, expression, is_bare=True)  # its keys are no wrapper's, or it would have come off


def _unescape(text: str) -> str:
    return _decode(f'"{text}"')[0] if "\\" in text else text


@lru_cache(maxsize=2)  # a line is looked at as a wrapper first
def values(line: str) -> Mapping[str, str]:
    """Nested keys are joined by dots, the texts in a list by commas, and null is ""."""
    if line.count("{") + line.count("[") > DEEPEST and _depth(line) > DEEPEST:
        raise Reject("too_deep")
    if "\\x" in line or "\\v" in line:  # a server that was not told that it writes JSON
        line = escapes.ESCAPE.sub(lambda escape: json.dumps(escapes.unescape(escape[0]))[1:-1], line)
    try:
        table, end = _decode(line)
    except ValueError:
        raise Reject("bad_json") from None
    if line[end:].removesuffix(",").strip(" \t\r\n"):  # the comma as in an array with one object a line
        raise Reject("bad_json")
    return _flatten(table, "", {})


def _depth(line: str) -> int:
    return max(accumulate(1 if bracket in "[{" else -1 for bracket in _NOT_BRACKETS.sub("", line)), default=0)


def _flatten(table: dict[str, Any], prefix: str, flat: dict[str, str]) -> dict[str, str]:
    for key, value in table.items():
        if isinstance(value, str):
            flat[prefix + key] = value
        elif isinstance(value, list):
            flat[prefix + key] = ", ".join([item for item in value if isinstance(item, str)])
        elif not isinstance(value, dict):
            flat[prefix + key] = "" if value is None else "true" if value else "false"
        elif len(prefix) + len(key) < _LONGEST_KEY:  # each key below repeats this one
            _flatten(value, f"{prefix}{key}.", flat)
    return flat
