"""Erases forgotten people from stored pieces, and numbers the lines that are left anew, in one commit."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator

from ..storage import RAW, partition_values
from ..warehouse.manifest import HeldFile
from ..warehouse.session import Warehouse
from . import logfiles
from .content import origins
from .eraser import Eraser
from .pieces import HEAD_LINES, Store


def erase_pieces(warehouse: Warehouse, paths: Iterable[str]) -> None:
    """It can be repeated. What is left of a damaged piece is erased from too, and stays lost."""
    present, manifest = warehouse.storage.files(RAW), warehouse.state.manifest
    store, holders = Store(warehouse, present), manifest.holders()
    erased: defaultdict[str, list[int]] = defaultdict(list)
    for path in sorted(present.keys() & manifest.sizes.keys() & set(paths)):
        numbers: list[int] = []
        kept = b"".join(_kept(Eraser(warehouse, partition_values(path)["source"]), store.chunks(path), numbers))
        if numbers:
            store.put(path, [kept], is_partial=path in store.lost)
        if numbers and path in holders:
            piece = next(piece for piece in holders[path].pieces if piece.path == path)
            lines = (piece.first + number - piece.has_header for number in numbers)
            erased[holders[path].sha256] += [line for line in lines if line < piece.end]
    gone = {sha256: _erased_lines(file, manifest.held, erased) for sha256, file in manifest.held.items()}
    store.files = {sha256: _renumbered(file, gone) for sha256, file in manifest.held.items()}
    store.commit()


def _kept(eraser: Eraser, chunks: Iterable[bytes], erased: list[int]) -> Iterator[bytes]:
    """Adds the numbers of the other lines to `erased`."""
    for number, line in enumerate(logfiles.lines(chunks)):
        yield from eraser.keep([line])
        if eraser.erased > len(erased):
            erased.append(number)


def _erased_lines(file: HeldFile, files: dict[str, HeldFile], of_owners: dict[str, list[int]]) -> list[int]:
    """Its own, and those that it borrows."""
    return sorted(
        line - origin.shift
        for origin in origins(file, 0, file.line_count, files)
        for line in of_owners.get(origin.owner.sha256, ())
        if origin.first <= line - origin.shift < origin.end
    )


def _renumbered(file: HeldFile, gone: dict[str, list[int]]) -> HeldFile:
    def new(line: int, sha256: str = file.sha256) -> int:
        return line - bisect_left(gone[sha256], line)

    loans = (
        loan._replace(first=new(loan.first), end=new(loan.end), shift=shift)
        for loan in file.loans
        for shift in [new(loan.first + loan.shift, loan.lender) - new(loan.first)]
    )
    return file._replace(
        is_head_erased=file.is_head_erased or new(HEAD_LINES) < HEAD_LINES,
        sections=tuple(each._replace(first=new(each.first), end=new(each.end)) for each in file.sections),
        pieces=tuple(each._replace(first=new(each.first), end=new(each.end)) for each in file.pieces),
        loans=tuple(loan for loan in loans if loan.first < loan.end),
    )
