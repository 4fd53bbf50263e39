"""The backslash escapes that Apache and nginx write."""

from __future__ import annotations

import re

ESCAPE = re.compile(r'(?:\\x[0-9A-Fa-f]{2})+|\\u00[01][0-9A-Fa-f]|\\["\\bfnrtv]')
_LETTERS = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v", '"': '"', "\\": "\\"}


def unescape(text: str) -> str:
    """What the client sent. Bytes that are not UTF-8 become lone surrogates, as they do in a raw line."""
    return ESCAPE.sub(_meaning, text) if "\\" in text else text


def _meaning(match: re.Match[str]) -> str:
    escape = match[0]
    if escape[1] == "x":
        return bytes.fromhex(escape.replace("\\x", "")).decode("utf-8", "surrogateescape")
    return chr(int(escape[2:], 16)) if escape[1] == "u" else _LETTERS[escape[1]]
