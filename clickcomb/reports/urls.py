"""Which columns hold URLs, and how a path that someone types finds them however they were percent-encoded."""

import re

from ..common.result import Result
from ..transforms.weblog import percent

_COLUMN = re.compile(r"(\w+_)?(path|page)|section|sequence|linked_from|referrer")
_ENCODED_ALPHANUMERIC = r"%(?i:3[0-9]|[46][1-9a-f]|[57][0-9a])"


def holds_urls(column: str) -> bool:
    return _COLUMN.fullmatch(column) is not None


def pattern(*pieces: str) -> str:
    """An expression, for Java and RE2 alike, for every spelling of a path: these pieces with any text between them."""
    return "(?s)^" + ".*".join("".join(map(_spellings, _characters(piece))) for piece in pieces) + r"\z"


def in_any_case(text: str, is_url: bool) -> str:
    """An expression that finds the text. Each case is spelled out, since Java and RE2 fold them differently."""
    spell = _spellings if is_url else escaped
    cases = ({c, c.lower(), c.upper()} for c in (percent.decoded(text) if is_url else text))
    return "".join(f"(?:{'|'.join(spell(c) for c in sorted(each) if len(c) == 1)})" for each in cases) or "^"


def escaped(character: str) -> str:
    is_special = character.isascii() and not character.isalnum() and character != "/"
    return f"\\x{ord(character):02x}" if is_special else character


def _characters(typed: str) -> list[str]:
    """Decoded, but for a letter or digit that was typed with a %."""
    return re.findall(f"(?s){_ENCODED_ALPHANUMERIC}|.", percent.decoded(typed))


def _spellings(character: str) -> str:
    if len(character) > 1:
        return f"(?:{percent.normalized(character)}|(?i:{character}))"
    if character.isascii() and character.isalnum():
        return character
    itself = escaped(character)
    if character in percent.RESERVED:
        return itself
    encoded = "".join(f"%{byte:02X}" for byte in character.encode())
    return f"(?:{itself}|(?i:{encoded}))"


def readable(result: Result) -> Result:
    """With its paths decoded."""
    shown = {
        at: _decodings({row[at] for row in result.rows if isinstance(row[at], str)})
        for at, column in enumerate(result.columns)
        if holds_urls(column)
    }
    if not shown:
        return result
    rows = [tuple(shown[at].get(v, v) if at in shown else v for at, v in enumerate(row)) for row in result.rows]
    return Result(result.columns, rows)


def _decodings(urls: set[str]) -> dict[str, str]:
    """Of several spellings of one URL only the first is decoded, so that their rows do not look the same."""
    firsts = {percent.decoded(url): url for url in sorted(urls, reverse=True)}
    return {url: text for text, url in firsts.items() if text not in urls}
