"""Which raw lines belong to someone who has been forgotten. The warehouse keeps only a salted hash of whom."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from ..common.lines import split_lines
from ..transforms.weblog import formats, identity
from ..warehouse import settings
from ..warehouse.session import Warehouse
from . import logfiles

_IPV4 = re.compile(r"(?<![\d.])\d{1,3}(?:\.\d{1,3}){3}(?!\.?\d)")
_IPV6 = re.compile(r"(?<![\w:])[0-9A-Fa-f]{0,4}(?::[0-9A-Fa-f]{0,5}){2,8}(?![\w:])")
_WORD = re.compile(r"""[^\s"',;=&\[\]]+""")
_QUOTED = re.compile('"([^"]*)"')
_PUNCTUATION = re.compile(r"[{}()<>|\\]|(?<!\d):|:(?!\d)|[.!?]$")  # a clock time stays one word
_ESCAPE = re.compile(r"(?:%(?:25)?|\\x|\\u00)([0-7][0-9A-Fa-f])|\\[tn]")
_zone = lru_cache(settings.zone)


def mark(salt: str, kind: str, value: str) -> str:
    """`kind` is ip, user or client."""
    return hashlib.sha256(f"{salt}\t{kind}\t{value}".encode(errors="surrogateescape")).hexdigest()


def client(record: formats.Record, cookie: str) -> str:
    """What a person's lines have in common before and after they log in."""
    return f"{identity.subscriber(record.ip)}\t{record.user_agent}\t{cookie}"


class Eraser:
    """Filters one file."""

    def __init__(self, warehouse: Warehouse, source: str) -> None:
        state = warehouse.state
        self._is_idle = not state.forgotten
        self.read = formats.reader(warehouse.settings.source(source), _zone(warehouse.settings.timezone))
        self._until = lru_cache(1 << 16)(lambda kind, value: state.forgotten.get(mark(state.salt, kind, value), -1))
        self._visits = lru_cache(1 << 16)(lambda who: state.forgotten_visits.get(mark(state.salt, "client", who), ()))
        self.erased = self.latest_ms = 0

    def keep(self, chunks: Iterable[bytes], doubts_half_line: bool = False) -> Iterator[bytes]:
        """The content without their lines. A last line that is cut off may be theirs without showing it."""
        if self._is_idle:
            yield from chunks
            return
        for block in logfiles.blocks(chunks):
            lines = split_lines(block)
            is_doubted = doubts_half_line and len(lines) == 1 and not block.endswith((b"\n", b"\r"))
            kept = [line for line in lines if not self._is_theirs(logfiles.text(line), is_doubted)]
            self.erased += len(lines) - len(kept)
            yield b"".join(kept)

    def _is_theirs(self, line: str, is_doubted: bool) -> bool:
        """An address counts in any field, such as X-Forwarded-For, but not inside a URL, referrer or agent."""
        plain = _unescaped(line)
        try:
            record = self.read(line)
        except formats.Reject as reject:
            if is_doubted or reject.reason in logfiles.TEXTLESS_REASONS:
                return is_doubted
            time_ms, addresses, users = 0, _addresses(plain), {*_words(line), *_words(plain)}
        else:
            visits = () if record.user_name else self._visits(client(record, record.cookie_id))
            if any(first <= record.time_ms <= last for first, last in visits):
                return True
            mentions = _unescaped(f"{record.host} {record.url} {record.referrer} {record.user_agent}")
            elsewhere = [found for found in _addresses(plain) if plain.count(found) > mentions.count(found)]
            time_ms, addresses, users = record.time_ms, [record.ip, *elsewhere], {record.user_name, record.cookie_id}
        addresses = list(map(formats.addresses.canonical, addresses))
        names = [
            *(("ip", address) for address in {*addresses, *map(identity.subscriber, addresses)}),
            *(("user", user) for user in users),
        ]
        if is_theirs := any(time_ms <= self._until(*name) for name in names):
            self.latest_ms = max(self.latest_ms, time_ms)
        return is_theirs


def _unescaped(text: str) -> str:
    """Escapes end in digits, which would run into an address after them, as in `192.0.2.1,%20192.0.2.2`."""
    return _ESCAPE.sub(lambda found: chr(int(found[1] or "20", 16)), text) if "%" in text or "\\" in text else text


def _words(line: str) -> list[str]:
    """Whatever could be a name. One may have punctuation in it, so a word is tried whole and in its parts."""
    whole = _WORD.findall(line)
    return [*whole, *_QUOTED.findall(line), *(part for word in whole for part in _PUNCTUATION.split(word))]


def _addresses(line: str) -> list[str]:
    return _IPV4.findall(line) + [found for found in _IPV6.findall(line) if "::" in found or found.count(":") >= 7]
