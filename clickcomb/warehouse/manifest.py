"""What a warehouse knows of each file. It can be long, so it is stored as a snapshot and the changes since."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

from ..storage import Entry, partition_values, raw_day

PURGED = -1  # as a stored size
Rows = dict[str, dict[str, Any]]  # as JSON has them, by table and key. Among changes, None deletes
_FORMAT_2_FIELDS = ("sha256", "length", "first_ms", "head_crc", "head_offset", "is_varied", "origin")


class Section(NamedTuple):
    """A part of a loaded file between two cuts, which depend on that file alone.

    Offsets are into the content as it came. Line numbers, here and below, leave out the lines that were erased.
    """

    start: int
    day: str  # in UTC
    header_start: int  # of the earlier line that its lines are read by
    header_length: int
    stop: int
    digest: str  # the beginning of the SHA-256 of the content up to `stop`
    first: int = 0  # its lines
    end: int = 0
    earliest_ms: int = 0  # among a sample of them
    latest_ms: int = 0


class Piece(NamedTuple):
    """A raw file. It has the lines of one section, or those of them that are not borrowed."""

    path: str
    first: int
    end: int
    has_header: bool  # the header that its lines are read by is stored again before them


class Loan(NamedTuple):
    """Lines that a file has in common with another, and so does not store."""

    first: int
    end: int
    lender: str  # its sha256. It may have borrowed them in turn
    shift: int  # from a line's number to its number there
    clip: int = 0  # for half a line: how many bytes it has from the start, or, if negative, from the end


class HeldFile(NamedTuple):
    """A loaded file. Each of its lines is in one of its pieces or in one of its loans."""

    sha256: str  # of the content as it came, whatever was erased since
    length: int
    first_ms: int  # the time of its first readable line
    head_crc: int  # of its first line that is neither blank nor a comment
    origin: str  # the path that it was loaded from
    source: str
    is_head_erased: bool = False  # one of its first few lines is
    sections: tuple[Section, ...] = ()
    pieces: tuple[Piece, ...] = ()
    loans: tuple[Loan, ...] = ()
    twins: tuple[str, ...] = ()  # the paths of other logs that were loaded with the very same lines

    @property
    def origins(self) -> tuple[str, ...]:
        return self.origin, *self.twins

    def loaded_from(self, origins: Sequence[str]) -> "HeldFile":
        return self._replace(origin=origins[0], twins=tuple(origins[1:]))

    @property
    def path(self) -> str:
        return self.pieces[0].path

    @property
    def line_count(self) -> int:
        return self.sections[-1].end


@dataclass(slots=True)
class RawFile:
    """What was known of a file in ods_weblog when it was last cleaned."""

    signature: str  # changes when the file does; "" asks for it to be cleaned again
    head_crc: int  # of its first line that is neither blank nor a comment, as it is stored; 0 for a later piece
    days: list[str]  # those that its requests fall on


def _held(row: list[Any]) -> HeldFile:
    if len(row) == len(_FORMAT_2_FIELDS) + 1:
        return _held_in_format_2(row)
    sections, pieces, loans = map(Section._make, row[7]), map(Piece._make, row[8]), map(Loan._make, row[9])
    return HeldFile._make([*row[:7], tuple(sections), tuple(pieces), tuple(loans), tuple(chain(*row[10:]))])


def _held_in_format_2(row: list[Any]) -> HeldFile:
    """The migration counts its lines. Until then each piece is a section, without a day where two files parted."""
    sections, pieces = [], []
    for path, start, stop, header_start, header_length, is_forked in row[-1]:
        day, digest = "" if is_forked else raw_day(path), path.rpartition("-")[2][:16]
        sections.append(Section(start, day, header_start, header_length, stop, digest))
        pieces.append(Piece(path, 0, 0, header_length > 0))
    source = partition_values(pieces[0].path)["source"]
    return HeldFile._make([*row[:4], row[6], source, False, tuple(sections), tuple(pieces), (), ()])


class Manifest:
    def __init__(self, snapshot: Rows, changes: Rows) -> None:
        self._snapshot: dict[str, dict[str, Any]] = {}

        def table(name: str, parse: Callable[[Any], Any], is_mutable: bool = False) -> dict[str, Any]:
            rows = snapshot.get(name, {})
            self._snapshot[name] = {key: parse(row) for key, row in rows.items()}
            parsed = {key: parse(row) for key, row in rows.items()} if is_mutable else dict(self._snapshot[name])
            for key, row in changes.get(name, {}).items():
                if row is None:
                    del parsed[key]
                else:
                    parsed[key] = parse(row[0])
            return parsed

        self.held: dict[str, HeldFile] = table("held", _held)  # by sha256
        self.sizes: dict[str, int | None] = table(
            "sizes", lambda size: size
        )  # of each piece; None in an erasure of format 2
        self.seen: dict[str, tuple[str, str]] = table("seen", tuple)  # a user's path: its status, the holder's sha256
        self.raw: dict[str, RawFile] = table("raw", lambda row: RawFile(*row), is_mutable=True)  # by path
        for path in self.holders().keys() - self.sizes.keys():
            self.sizes[path] = 0  # held, but never stored, which makes it lost

    def changes(self) -> Rows:
        """Each new row is in a list of its own, since a row too can be None."""
        found: Rows = {}
        for name, old in self._snapshot.items():
            new = getattr(self, name)
            if new != old:
                found[name] = {key: [_row(value)] for key, value in new.items() if old.get(key, ()) != value}
                found[name] |= dict.fromkeys(sorted(old.keys() - new.keys()))
        return found

    def take_snapshot(self) -> Rows:
        """Changes count from here on."""
        self._snapshot = {name: dict(getattr(self, name)) for name in self._snapshot}
        self._snapshot["raw"] = {path: RawFile(*_row(file)) for path, file in self.raw.items()}
        return {name: {key: _row(value) for key, value in table.items()} for name, table in self._snapshot.items()}

    def lost_paths(self, present: Mapping[str, Entry]) -> set[str]:
        """The pieces that are missing from the raw folder, or no longer have the size that they were given."""
        stored = ((path, size) for path, size in self.sizes.items() if size != PURGED)
        return {path for path, size in stored if path not in present or size not in (None, present[path].size)}

    def holders(self) -> dict[str, HeldFile]:
        """The file that has it, for each piece."""
        return {piece.path: file for file in self.held.values() for piece in file.pieces}


def _row(value: Any) -> Any:
    return [value.signature, value.head_crc, value.days] if isinstance(value, RawFile) else value


def from_format_1(files: Rows, seen: dict[str, Any], raw: Rows) -> Rows:
    """As changes to an empty snapshot. Each file was stored whole, which makes it one piece."""
    tables: Rows = {
        "held": {
            sha: [*(file[name] for name in _FORMAT_2_FIELDS), [[file["path"], 0, file["length"], 0, 0, False]]]
            for sha, file in files.items()
        },
        "sizes": {file["path"]: PURGED if file["is_purged"] else file["stored_length"] for file in files.values()},
        "seen": seen,
        "raw": {path: _row(RawFile(**file)) for path, file in raw.items()},
    }
    return {name: {key: [row] for key, row in rows.items()} for name, rows in tables.items()}
