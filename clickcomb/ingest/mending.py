"""Writes a lost piece again from another file that has all its lines."""

from collections.abc import Iterator, Sequence

from ..warehouse.manifest import HeldFile, Piece
from .content import Content


def restore(content: Content, loaded: Sequence[HeldFile]) -> list[HeldFile]:
    """Gives the files that have got a piece back."""
    store, mended = content.store, []
    for file in store.files.values() if store.lost else ():
        for piece in (each for each in file.pieces if store.status(each.path) == "lost"):
            others = (other for other in loaded if other.source == file.source and other.sha256 != file.sha256)
            places = ((other, first) for other in others for first in _places(content, file, piece, other))
            if any(_put_back(content, piece, other, first) for other, first in places):
                mended.append(file)
    return mended


def _is_stored(content: Content, file: HeldFile, first: int, end: int) -> bool:
    is_inside = 0 <= first < end <= file.line_count
    return is_inside and all(each.status == "stored" for each in content.stretches(file, first, end))


def _places(content: Content, file: HeldFile, piece: Piece, other: HeldFile) -> Iterator[int]:
    """Where the other file may have it: as it had borrowed it, or by a line of ours that is still known."""
    for borrower in (each for each in content.lenders.values() if each.head_crc == other.head_crc):
        yield from (piece.first - loan.shift for loan in borrower.loans if loan.lender == file.sha256)
    beside = (at for at in (piece.first - 1, piece.end) if _is_stored(content, file, at, at + 1))
    known = {file.head_crc: 0} | {content.crcs(file, at, at + 1)[0]: at for at in beside}
    for first, end, status in content.stretches(other, 0, other.line_count):
        for place, crc in enumerate(content.crcs(other, first, end) if status == "stored" else (), first):
            if crc in known:
                yield piece.first + place - known[crc]


def _put_back(content: Content, piece: Piece, other: HeldFile, first: int) -> bool:
    end = first + piece.end - piece.first
    if not _is_stored(content, other, first, end):
        return False
    text = b"".join([content.header(other, first) if piece.has_header else b"", *content.lines(other, first, end)])
    return any(content.store.put_back(piece.path, text.replace(b"\n", ending)) for ending in (b"\n", b"\r\n"))
