"""Where a file's content is cut into sections: at a new day, or at a size.

A cut depends only on the lines from the cut before it up to the line just after it. So a file has the same cuts however
it grew, and growth changes only its last section.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from ..transforms.weblog import formats
from ..transforms.weblog import settings as site_settings
from . import logfiles
from .intake import Copy

PIECE_BYTES = 8 << 20
FIRST_LINES = 20  # no first section is shorter, and a header is looked for among them
DAY_MS = 86_400_000
_LIKELY_GAP_DAYS = 31  # a later day has to be seen twice, since one line may be a stray
_STRAY_GAP_DAYS = 366  # the day goes back only by more than this, after a line of a wrong clock
_LINE_END = re.compile(rb"\n|\r(?=[^\n])")
_WITHOUT_A_TIME = re.compile(rb"(?m)^(?![^\n]*\d{4})[^\n]+\n")
_W3C_HEADER = b"#Fields:"
_LINES_BETWEEN_PARTS = 64
_WINDOW_BYTES = 1 << 14


class Cut(NamedTuple):
    start: int
    day: str  # in UTC. It hardly ever goes back, so lines in disorder make few pieces
    header_start: int = 0
    header_length: int = 0


def utc_day(time_ms: int) -> str:
    return f"{datetime.fromtimestamp(time_ms // 1000, UTC):%Y-%m-%d}"


class _Text:
    """The content from a cut on, of which it holds only the part last asked for."""

    def __init__(self, copy: Copy, start: int) -> None:
        self._copy, self._start = copy, start
        self._at, self._held = 0, b""

    def line_end(self, offset: int) -> int:
        """Of the line that has this offset in it; 0 if the content ends first."""
        size = _WINDOW_BYTES
        while offset < self._at or not (found := _LINE_END.search(self._held, offset - self._at)):
            if self._at == offset and self._start + offset + len(self._held) >= self._copy.entry.length:
                return 0
            self._at, self._held, size = offset, self._copy.read(self._start + offset, size), size * 4
        return self._at + found.end()

    def between(self, start: int, end: int) -> bytes:
        if self._at <= start and end <= self._at + len(self._held):
            return self._held[start - self._at : end - self._at]
        return self._copy.read(self._start + start, end - start)


def cuts(copy: Copy, source: site_settings.Source, first: Cut) -> Iterator[Cut]:
    """That cut, and all those after it."""
    cut: Cut | None = first
    while cut:
        yield cut
        cut = _next_cut(copy, source, cut)


def _next_cut(copy: Copy, source: site_settings.Source, cut: Cut) -> Cut | None:
    """Reading every line would cost as much as cleaning it, so it samples them, more closely towards midnight."""
    text, offset = _Text(copy, cut.start), 0
    for _ in range(1 if cut.start else FIRST_LINES):
        if not (offset := text.line_end(offset)):
            return None
    read, header = formats.reader(source), advanced(source, cut, text.between(0, offset))
    with suppress(formats.Reject):
        read(logfiles.text(copy.read(header.header_start, header.header_length)))
    own_day = int(datetime.fromisoformat(cut.day).replace(tzinfo=UTC).timestamp()) * 1000 // DAY_MS
    first_ms = day_before = None
    before = b""
    while end := text.line_end(offset):
        day, step = own_day, offset // 8
        with suppress(formats.Reject):
            time_ms = read(logfiles.text(text.between(offset, end))).time_ms
            first_ms, seen = first_ms or time_ms, time_ms // DAY_MS
            if seen > own_day:
                day, step = seen if seen <= own_day + _LIKELY_GAP_DAYS or seen == day_before else own_day, 0
            elif seen == day_before and seen < own_day - _STRAY_GAP_DAYS:
                day = seen
            elif time_ms > first_ms:
                step = min(step, offset * (DAY_MS - time_ms % DAY_MS) // (time_ms - first_ms) // 4)
            day_before = seen
        if day != own_day or offset >= PIECE_BYTES:
            before += text.between(len(before), offset)
            if offset >= 8 * PIECE_BYTES or is_between_records(before):
                return advanced(source, cut, before)._replace(day=utc_day(day * DAY_MS))
        if not (offset := text.line_end(max(offset, min(offset + step, PIECE_BYTES - 1)))):
            break
    return None


def advanced(source: site_settings.Source, cut: Cut, text: bytes) -> Cut:
    """The cut at the end of a text that begins at another. It has the last header so far."""
    starts = []
    if not cut.start:
        first_lines = text[: 1 << 16].splitlines(keepends=True)[:FIRST_LINES]
        if formats.has_governing_header(source, list(map(logfiles.text, first_lines))):
            starts = [sum(map(len, first_lines[:number])) for number in range(len(first_lines))]
    if starts or cut.header_length:
        starts += [found.start() for found in _WITHOUT_A_TIME.finditer(text)]
    directive = text.rfind(_W3C_HEADER) if b"#" in text else -1  # one byte is found far sooner
    if directive >= 0 and (starts or cut.header_length or text[directive - 1] == ord("\n")):
        starts += [text.rfind(b"\n", 0, found.start()) + 1 for found in re.finditer(_W3C_HEADER, text)]
    for start in sorted(set(starts), reverse=True):
        end = found.end() if (found := _LINE_END.search(text, start)) else len(text)
        if formats.has_governing_header(source, [formats.wrappers.unwrap(logfiles.text(text[start:end])).texts[0]]):
            return Cut(cut.start + len(text), cut.day, cut.start + start, end - start)
    return cut._replace(start=cut.start + len(text))


def is_between_records(before: bytes) -> bool:
    """False where a container runtime has written a part of a long line, and its last part is still to come."""
    start = len(before)
    for _ in range(_LINES_BETWEEN_PARTS):
        start = max(0, before.rfind(b"\n", 0, max(0, start - 1)) + 1)
    lines = (
        formats.wrappers.unwrap(logfiles.text(line)) for line in before[start:].splitlines()[-_LINES_BETWEEN_PARTS:]
    )
    return not any({(line.service, line.stream): line.is_partial for line in lines}.values())
