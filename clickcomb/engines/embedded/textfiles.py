"""Text tables, read as Hadoop reads them: CR, LF or CRLF ends a line, and the extension says how it is packed."""

import bz2
import codecs
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from io import BufferedReader
from itertools import accumulate
from math import inf
from pathlib import Path
from typing import NamedTuple

import xopen

from ...common.errors import Error
from ...common.lines import split_lines

FILE_COLUMN, OFFSET_COLUMN = "input__file__name", "block__offset__inside__file"
SPLIT_BYTES = 4 << 20
_BLOCK_BYTES = 1 << 18
LONGEST_LINE_BYTES = 4 << 20  # the rest of a longer line is passed over, so that memory stays bounded
_UNPACKERS = {".gz": partial(xopen.xopen, threads=0, format="gz"), ".bz2": bz2.open}


class Split(NamedTuple):
    """The lines of a file that begin at or after `start`, and before `end`."""

    file: Path
    start: int
    end: float


def splits(files: Iterable[Path]) -> list[Split]:
    found = []
    for file in files:
        if file.suffix in _UNPACKERS:
            found.append(Split(file, 0, inf))
        else:
            found += [Split(file, at, at + SPLIT_BYTES) for at in range(0, file.stat().st_size, SPLIT_BYTES)]
    return found


def blocks(split: Split) -> Iterator[tuple[Iterable[int], Sequence[bytes]]]:
    """Runs of lines, each ending in one LF, with the offset at which each begins."""
    try:
        file: BufferedReader
        with _UNPACKERS.get(split.file.suffix, open)(split.file, "rb") as file:  # type: ignore[operator]
            if split.start:
                file.seek(split.start - 1)
                _rest_of_line(file, split.end)
            while (position := file.tell()) < split.end and file.peek(1):
                # The block's last byte is read with the rest of its line, so that a CRLF is never cut in two.
                block = file.read(int(min(_BLOCK_BYTES, split.end - position)) - 1) + _rest_of_line(file)
                lines = split_lines(block)
                offsets = list(accumulate(map(len, lines[:-1]), initial=position))
                if b"\r" in block or not block.endswith(b"\n"):
                    lines = [line.rstrip(b"\r\n") + b"\n" for line in lines]
                lines[-1] = lines[-1][:-1][:LONGEST_LINE_BYTES] + b"\n"
                if not position:
                    lines[0] = lines[0].removeprefix(codecs.BOM_UTF8)
                yield offsets, lines
    except Exception as error:  # each decompressor has error classes of its own
        if split.file.suffix not in _UNPACKERS or getattr(error, "errno", None):
            raise
        raise Error(f"{split.file} cannot be unpacked: {error}. Replace it or delete it.") from None


def _rest_of_line(file: BufferedReader, give_up_at: float = inf) -> bytes:
    """Reads past the next line ending. Gives the text before it, or at least LONGEST_LINE_BYTES of that, and it."""
    kept, is_hole = bytearray(), True
    while file.tell() < give_up_at and (ahead := file.peek(1)):
        ends = [index for index in (ahead.find(b"\n"), ahead.find(b"\r")) if index >= 0]
        text = file.read(min(ends, default=len(ahead)))
        if is_hole and text.strip(b"\0"):  # a run of NULs is shortened rather than the text after it
            is_hole = False
            del kept[LONGEST_LINE_BYTES // 2 :]
        if len(kept) < LONGEST_LINE_BYTES:
            kept += text
        if ends:
            kept += file.read(1)
            if kept.endswith(b"\r") and file.peek(1).startswith(b"\n"):
                kept += file.read(1)
            break
    return bytes(kept)
