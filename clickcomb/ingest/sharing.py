"""After files have come, grown or gone: finds where they overlap, and stores each line of a source once.

The outcome depends on the files held, and not on their order. Only what has changed is searched, near its time.
"""

import hashlib
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from itertools import accumulate

from ..warehouse.manifest import HeldFile, Loan, Piece, Section
from . import pieces
from .content import Content, Stretch, origins, own_lines
from .overlaps import Beginning, Matcher

_SLACK_MS = 300_000  # a section's times are only sampled
_MOST_PLACES = 64  # in one section, at which a beginning is tried


def _span(section: Section) -> tuple[int, int]:
    slack = _SLACK_MS + (section.latest_ms - section.earliest_ms) // 16
    return section.earliest_ms - slack, section.latest_ms + slack


class _Times:
    """The times that some sections cover."""

    def __init__(self, sections: Iterable[Section]) -> None:
        spans = sorted(map(_span, sections))
        self._starts, self._ends = [span[0] for span in spans], list(accumulate((span[1] for span in spans), max))

    def meets(self, section: Section) -> bool:
        earliest, latest = _span(section)
        before = bisect_right(self._starts, latest)
        return before > 0 and self._ends[before - 1] >= earliest


class Sharing:
    def __init__(self, content: Content) -> None:
        self._content, self._store, self._files = content, content.store, content.store.files
        self._successors: dict[str, str] = {}  # of each version that has gone; "" where none lends in its place
        self._new_from: dict[str, int] = {}  # of a file: its first line that has not been searched
        self._unsettled: set[str] = set()  # the files whose beginnings are to be looked for

    def add(self, file: HeldFile, before: HeldFile | None = None, kept: int = 0) -> None:
        """`file` keeps so many sections of the version `before`."""
        line = before.sections[kept].first if before else 0
        self._new_from[file.sha256] = min(line, self._new_from.get(before.sha256, line)) if before else 0
        if not before or before.sha256 in self._unsettled or self._has_become_telling(before, file):
            self._unsettled.add(file.sha256)
        if before:
            self._successors[before.sha256] = file.sha256

    def _has_become_telling(self, before: HeldFile, file: HeldFile) -> bool:
        """A file that was too short, or had only health checks, may have been within another."""
        if self._content.first_lost(before) is not None or before.sha256 == file.sha256:
            return True
        if any(stretch.status != "stored" for stretch in self._content.stretches(file, 0, file.line_count)):
            return False
        is_telling = Matcher(self._content, {}).is_telling
        return not is_telling(file, 0, max(1, before.line_count - 1)) and is_telling(file, 0, file.line_count)

    def settle(self) -> int:
        """Gives by how many the borrowed lines have grown."""
        as_stored = dict(self._files)
        former = self._reopen()
        matcher = Matcher(self._content, as_stored)
        found: list[tuple[str, Loan]] = []
        for source in {self._files[sha256].source for sha256 in self._new_from.keys() & self._files.keys()}:
            found += self._search(matcher, [file for file in as_stored.values() if file.source == source])
        for sha256, loan in (*sorted(found, key=lambda each: (each[1].first - each[1].end, each)), *former):
            self._borrow(sha256, loan)
        changed = sorted(self._files.keys() & {*self._new_from, *(sha256 for sha256, _ in found)})
        others = self._files.keys() - changed
        taken = {piece.path for sha256 in others for piece in self._files[sha256].pieces}
        for sha256 in changed:
            file = self._files[sha256]
            self._files[sha256] = file._replace(pieces=tuple(self._pieces(file, as_stored[sha256], taken)))
        return _borrowed(self._files.values()) - _borrowed(self._content.lenders.values())

    def _successor(self, sha256: str) -> str:
        while sha256 not in self._files and sha256 in self._successors:
            sha256 = self._successors[sha256]
        return sha256 if sha256 in self._files else ""

    def _reopen(self) -> list[tuple[str, Loan]]:
        """Both sides of a loan that reaches changed lines start afresh. Gives those of their loans that still hold."""
        changed, former = dict(self._new_from), []

        def is_whole(sha256: str, end: int) -> bool:
            return bool(sha256) and end < changed.get(sha256, end + 1)

        for file in self._content.lenders.values():
            for loan in file.loans:
                borrower, lender = self._successor(file.sha256), self._successor(loan.lender)
                if borrower and not (is_whole(borrower, loan.end) and is_whole(lender, loan.end + loan.shift)):
                    self._unsettled |= {borrower, lender}
                    self._new_from |= {} if lender else {borrower: 0}
        self._unsettled &= self._files.keys()
        for sha256, file in self._files.items():
            if file.loans or sha256 in self._unsettled:
                loans = [loan._replace(lender=self._successor(loan.lender)) for loan in file.loans]
                if sha256 in self._unsettled:
                    whole = (loan for loan in loans if is_whole(loan.lender, loan.end + loan.shift - 1))
                    former += [(sha256, loan) for loan in whole if not self._is_outgrown(file, loan)]
                    self._new_from.setdefault(sha256, file.line_count)
                self._files[sha256] = file._replace(loans=() if sha256 in self._unsettled else tuple(loans))
        return former

    def _is_outgrown(self, file: HeldFile, loan: Loan) -> bool:
        """Its files may have parted since. Unless lines are purged or lost, the search can judge that afresh."""
        stretches = self._content.stretches(file, loan.first, loan.end)
        return loan.end == self._new_from.get(file.sha256) and all(each.status == "stored" for each in stretches)

    def _search(self, matcher: Matcher, files: list[HeldFile]) -> Iterator[tuple[str, Loan]]:
        """Looks for new beginnings in all sections, and for all beginnings in new sections."""

        def is_new(file: HeldFile, section: Section) -> bool:
            return section.end > self._new_from.get(file.sha256, section.end)

        changed = [file for file in files if file.sha256 in self._new_from]
        new_sections = _Times(section for file in changed for section in file.sections if is_new(file, section))
        new_openings = _Times(
            each for file in changed if file.sha256 in self._unsettled for each in self._openings(file)
        )
        files = [file for file in files if any(new_sections.meets(s) or new_openings.meets(s) for s in file.sections)]
        if len(files) < 2:
            return
        anchors: defaultdict[int, list[tuple[Beginning, int]]] = defaultdict(list)
        for file in files:
            if file.sha256 in self._unsettled or any(map(new_sections.meets, self._openings(file))):
                for ours in matcher.beginnings(file.sha256):  # its second line too, since the first may be half a line
                    crcs = self._content.crcs(ours.file, ours.line, min(ours.line + 2, ours.stretch.end))
                    for at, crc in enumerate(crcs, ours.line):
                        anchors[crc].append((ours, at))
        tried = set()
        for file, section in [(each, section) for each in files for section in each.sections]:
            if not (is_new(file, section) or new_openings.meets(section)):
                continue
            for crc, place in self._places(file, section, anchors):
                for ours, at in anchors[crc]:
                    sha256, shift = ours.file.sha256, place - at
                    is_due = is_new(file, section) or sha256 in self._unsettled
                    if (
                        is_due
                        and sha256 != file.sha256
                        and (key := (sha256, ours.line, file.sha256, shift)) not in tried
                    ):
                        tried.add(key)
                        theirs = next(each for each in matcher.beginnings(file.sha256) if place < each.stretch.end)
                        yield from matcher.loans(ours, at, theirs, shift)

    def _openings(self, file: HeldFile) -> list[Section]:
        """The sections in which it has a beginning."""
        stretches = (each for each in self._content.stretches(file, 0, file.line_count) if each.status == "stored")
        return [file.sections[bisect_right(file.sections, each.first, key=lambda s: s.end)] for each in stretches]

    def _places(self, file: HeldFile, section: Section, wanted: Container[int]) -> Iterator[tuple[int, int]]:
        """The numbers of the lines that have one of these checksums."""
        for first, end, status in self._content.stretches(file, section.first, section.end):
            if status == "stored":
                places = defaultdict(list)
                for place, crc in enumerate(self._content.crcs(file, first, end), first):
                    if crc in wanted:
                        places[crc].append(place)
                yield from ((crc, place) for crc in places for place in places[crc][-_MOST_PLACES:])

    def _borrow(self, sha256: str, loan: Loan) -> None:
        """Only lines that the file still owns, and that another does: after a purge, each may begin in the other."""
        file, lender = self._files[sha256], self._files[loan.lender]
        loans: list[Loan] = []
        for first, end in own_lines(file, loan.first, loan.end):
            for origin in origins(lender, first + loan.shift, end + loan.shift, self._files):
                if origin.owner.sha256 != sha256:
                    low, high = origin.first - loan.shift, origin.end - loan.shift
                    low = loans.pop().first if loans and loans[-1].end == low else low
                    loans.append(loan._replace(first=low, end=high))
        self._files[sha256] = file._replace(loans=tuple(sorted([*file.loans, *loans])))

    def _pieces(self, file: HeldFile, as_stored: HeldFile, taken: set[str]) -> Iterator[Piece]:
        """For the lines that it owns now. Those that it has already stay."""
        old = {(piece.first, piece.end): piece for piece in as_stored.pieces}
        for section in file.sections:
            for first, end in own_lines(file, section.first, section.end):
                for stretch in self._content.stretches(as_stored, first, end):
                    piece = old.get(stretch[:2])
                    if not piece or (piece.path in taken and stretch.status != "purged"):
                        piece = self._write(as_stored, section, stretch, taken)
                    taken.add(piece.path)
                    yield piece

    def _write(self, file: HeldFile, section: Section, stretch: Stretch, taken: set[str]) -> Piece:
        first, end, status = stretch
        start, digest, header, text = section.start, section.digest, b"", b""
        if status == "stored":
            header, text = self._content.header(file, first), b"".join(self._content.lines(file, first, end))
        if (first, end) != (section.first, section.end) or bool(header) != bool(section.header_length):
            before = self._content.stretches(file, section.first, first)
            is_readable = all(each.status == "stored" for each in before)
            start += sum(map(len, self._content.lines(file, section.first, first))) if is_readable else 1
            digest = hashlib.sha256(digest.encode() + header + (text or repr(stretch).encode())).hexdigest()

        def is_taken(path: str) -> bool:
            is_known = path in self._store.warehouse.state.manifest.sizes or self._store.status(path) == "stored"
            return path in taken or (is_known and self._store.status(path) != status)

        path = pieces.name(file, section.day, start, digest, is_taken)
        if status != "stored":
            self._store.put_absent(path, status)
        elif self._store.status(path) != "stored":
            self._store.put(path, [header, text])
        return Piece(path, first, end, bool(header))


def _borrowed(files: Iterable[HeldFile]) -> int:
    return sum(loan.end - loan.first for file in files for loan in file.loans)
