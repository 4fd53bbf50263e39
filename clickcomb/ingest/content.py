"""Reads the lines of a held file by their numbers, from its own pieces and from those of its lenders."""

import codecs
import zlib
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from itertools import groupby, islice
from typing import NamedTuple

from ..transforms.weblog import formats
from ..warehouse import settings
from ..warehouse.manifest import HeldFile, Piece
from . import cutting, logfiles
from .pieces import Status, Store


class Origin(NamedTuple):
    """Lines of a file, and the file that does not borrow them."""

    first: int
    end: int
    owner: HeldFile
    shift: int = 0
    clips: tuple[int, ...] = ()


class Stretch(NamedTuple):
    first: int
    end: int
    status: Status


def own_lines(file: HeldFile, first: int, end: int) -> Iterator[tuple[int, int]]:
    """The ranges among these lines that it does not borrow."""
    for loan in file.loans:
        if first < min(loan.first, end):
            yield first, min(loan.first, end)
        first = max(first, loan.end)
    if first < end:
        yield first, end


def origins(file: HeldFile, first: int, end: int, lenders: Mapping[str, HeldFile]) -> list[Origin]:
    found, pending = [], [Origin(first, end, file)]
    while pending:
        first, end, holder, shift, clips = pending.pop()
        own = own_lines(holder, first + shift, end + shift)
        found += [Origin(low - shift, high - shift, holder, shift, clips) for low, high in own]
        for loan in holder.loans:
            if (low := max(first, loan.first - shift)) < (high := min(end, loan.end - shift)):
                more = (loan.clip, *clips) if loan.clip else clips
                pending.append(Origin(low, high, lenders[loan.lender], shift + loan.shift, more))
    return sorted(found, key=lambda origin: origin.first)


def body(line: bytes) -> bytes:
    return line.rstrip(b"\r\n")


class Content:
    """Loans are followed as they were at the last commit, since the pieces that they lead to stay until the next."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.lenders = store.warehouse.state.manifest.held
        self._crcs: dict[str, array[int]] = {}

    def _parts(self, file: HeldFile, first: int, end: int) -> Iterator[tuple[Piece, int, int, tuple[int, ...]]]:
        """Each piece in turn, with the range of its lines, counted from its first."""
        for origin in origins(file, first, end, self.lenders):
            low, high, pieces = origin.first + origin.shift, origin.end + origin.shift, origin.owner.pieces
            for piece in islice(pieces, bisect_right(pieces, low, key=lambda piece: piece.end), None):
                if piece.first >= high:
                    break
                if piece.first < piece.end:
                    yield piece, max(low - piece.first, 0), min(high, piece.end) - piece.first, origin.clips

    def stretches(self, file: HeldFile, first: int, end: int) -> Iterator[Stretch]:
        """These lines, split where they stop or start being stored. Only stored ones can be read."""
        for status, parts in groupby(self._parts(file, first, end), lambda part: self.store.status(part[0].path)):
            yield Stretch(first, first := first + sum(high - low for _, low, high, _ in parts), status)

    def first_lost(self, file: HeldFile) -> int | None:
        stretches = self.stretches(file, 0, file.line_count) if self.store.lost else ()
        return next((stretch.first for stretch in stretches if stretch.status == "lost"), None)

    def _stored(self, piece: Piece) -> Iterator[bytes]:
        """With its header."""
        lines = logfiles.lines(self.store.chunks(piece.path))
        yield from (line.removeprefix(codecs.BOM_UTF8) for line in islice(lines, 1))
        yield from lines

    def lines(self, file: HeldFile, first: int, end: int) -> Iterator[bytes]:
        """Each ends in LF, whatever it ended in, but for a last one that had no ending."""
        for piece, low, high, clips in self._parts(file, first, end):
            for line in islice(self._stored(piece), low + piece.has_header, high + piece.has_header):
                text, first = body(line), first + 1
                is_ended = first < file.line_count or (text != line and max(clips, default=0) <= 0)
                for clip in clips:
                    text = text[:clip] if clip > 0 else text[clip:]
                yield text + b"\n" if is_ended else text

    def line(self, file: HeldFile, number: int) -> bytes:
        """Without its ending."""
        return body(b"".join(self.lines(file, number, number + 1)))

    def crcs(self, file: HeldFile, first: int, end: int) -> "array[int]":
        """A checksum of each line, which is what files are compared by."""
        found = array("I")
        for piece, low, high, clips in self._parts(file, first, end):
            if clips:
                found.append(zlib.crc32(self.line(file, first + len(found))))
                continue
            if piece.path not in self._crcs:
                self._crcs[piece.path] = crcs = array("I")
                for block in logfiles.blocks(self.store.chunks(piece.path)):
                    crcs.extend(map(zlib.crc32, (block if crcs else block.removeprefix(codecs.BOM_UTF8)).splitlines()))
            found += self._crcs[piece.path][low + piece.has_header : high + piece.has_header]
        return found

    def header(self, file: HeldFile, number: int) -> bytes:
        """The earlier line that this one is read by, if its format has one."""
        text = b""
        for piece, low, _, _ in self._parts(file, number, number + 1) if number else ():
            text = b"".join(islice(self._stored(piece), low + piece.has_header))
        cut = cutting.advanced(self.store.warehouse.settings.source(file.source), cutting.Cut(0, ""), text)
        return body(text[cut.header_start :][: cut.header_length]) + b"\n" if cut.header_length else b""

    def reader(self, file: HeldFile, first: int) -> Callable[[bytes], formats.Record | None]:
        """For its lines from that one on."""
        given = self.store.warehouse.settings
        read = formats.reader(given.source(file.source), settings.zone(given.timezone))

        def record(line: bytes) -> formats.Record | None:
            with suppress(formats.Reject):
                return read(logfiles.text(line))
            return None

        if header := self.header(file, first):
            record(header)
        return record
