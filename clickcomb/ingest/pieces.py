"""The stored pieces of loaded files, and those that wait to be committed."""

import hashlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Literal

from ..common.lines import split_lines
from ..storage import HOME, RAW, Entry
from ..transforms.weblog import formats
from ..warehouse.manifest import PURGED, HeldFile, Piece, Section
from ..warehouse.session import Warehouse
from . import cutting, logfiles, rawfiles
from .cutting import Cut
from .eraser import Eraser
from .intake import Copy

INCOMING = f"{HOME}/incoming"
HEAD_LINES = 3
_SAMPLED_LINES = 32  # of each megabyte
Status = Literal["stored", "purged", "lost"]


def name(file: HeldFile, day: str, start: int, digest: str, is_taken: Callable[[str], bool]) -> str:
    """The names of a file's pieces sort in the order of its lines, which decides between requests of the same time.

    Two servers that begin with the same health checks would have the same name, so the second takes another hash.
    """
    time = f"{datetime.fromtimestamp(file.first_ms // 1000, UTC):%Y%m%dT%H%M%S}"
    while is_taken(path := f"{RAW}/datestr={day}/source={file.source}/{time}-{start:012}-{digest[:16]}.log.gz"):
        digest = hashlib.sha256(path.encode()).hexdigest()
    return path


class Store:
    """The manifest changes only in `commit`, so no other save of the state can call a file held that is not stored."""

    def __init__(self, warehouse: Warehouse, present: Mapping[str, Entry]) -> None:
        self.warehouse = warehouse
        self._manifest = warehouse.state.manifest
        self.files = dict(self._manifest.held)  # as they are to be
        self.lost = self._manifest.lost_paths(present)
        self._waiting: dict[str, Path] = {}
        self._absent: dict[str, Status] = {}
        self._numbers = count()
        self.erased_lines = 0

    def status(self, path: str) -> Status:
        if path in self._waiting:
            return "stored"
        size = self._manifest.sizes.get(path, 0)
        return "purged" if size == PURGED else "lost" if size == 0 or path in self.lost else "stored"

    def is_new(self, piece: Piece) -> bool:
        return piece.path in self._waiting

    def chunks(self, path: str) -> Iterator[bytes]:
        waiting = self._waiting.get(path)
        with waiting.open("rb") if waiting else self.warehouse.storage.open(path) as file:
            yield from rawfiles.unpacked(file, path)

    def put(self, path: str, chunks: Iterable[bytes], is_partial: bool = False) -> None:
        assert self.warehouse.scratch
        local = self.warehouse.scratch / f"piece-{next(self._numbers)}"
        rawfiles.write(chunks, local, path)
        self._waiting[path] = local
        self._absent |= {path: "lost"} if is_partial else {}

    def put_back(self, path: str, text: bytes) -> bool:
        """A lost piece, provided that this packs to the size that it had."""
        self.put(path, [text])
        if self._waiting[path].stat().st_size != self._manifest.sizes.get(path):
            self._waiting.pop(path).unlink()
        return path in self._waiting

    def put_absent(self, path: str, status: Status) -> None:
        """A piece whose lines are purged or lost."""
        self._absent[path] = status

    def lay_out(self, copy: Copy, before: HeldFile | None = None, kept: int = 0, own: Collection[str] = ()) -> HeldFile:
        """The file, with a piece for each section after those that it keeps of an earlier version.

        `own` are the paths of the versions that it replaces. It restores those that are lost.
        """
        file, cut = copy.entry, Cut(0, cutting.utc_day(copy.entry.first_ms))
        sections, pieces, line = [], [], 0
        if before and kept:
            cut, line = Cut(*before.sections[kept][:4]), before.sections[kept].first
            sections, pieces = list(before.sections[:kept]), [piece for piece in before.pieces if piece.end <= line]
            loans = tuple(loan._replace(end=min(loan.end, line)) for loan in before.loans if loan.first < line)
            file = file._replace(loans=loans)
        cuts = list(cutting.cuts(copy, self.warehouse.settings.source(copy.source), cut))
        for cut, stop in zip(cuts, [*(cut.start for cut in cuts[1:]), file.length], strict=True):
            section = Section(*cut, stop, copy.digest_to(stop)[:16], line)
            path = name(file, cut.day, cut.start, section.digest, lambda path: path in self.lost and path not in own)
            if self.status(path) == "lost":
                eraser = Eraser(self.warehouse, copy.source)
                self.put(path, eraser.keep(copy.with_header(section, stop), doubts_half_line=copy.is_within))
                self.erased_lines += eraser.erased
            sections.append(section := self.measured(file, section, path))
            pieces.append(Piece(path, line, line := section.end, cut.header_length > 0))
        return file._replace(is_head_erased=self._is_head_erased(copy), sections=tuple(sections), pieces=tuple(pieces))

    def _is_head_erased(self, copy: Copy) -> bool:
        if not self.warehouse.state.forgotten:
            return False
        eraser, kept = Eraser(self.warehouse, copy.source), 0
        for line in logfiles.lines(copy.chunks()):
            kept += logfiles.is_data(b"".join(eraser.keep([line])))
            if eraser.erased or kept == HEAD_LINES:
                break
        return eraser.erased > 0

    def measured(self, file: HeldFile, section: Section, path: str) -> Section:
        """With the lines and times of its piece. One that cannot be read gets as many numbers as it has bytes."""
        if self.status(path) != "stored":
            return section._replace(end=section.first + section.stop - section.start)
        read, times = formats.reader(self.warehouse.settings.source(file.source)), []
        end = section.first - (section.header_length > 0)
        for block in logfiles.blocks(self.chunks(path)):
            lines = split_lines(block)
            end += len(lines)
            for line in (*lines[:5], *lines[5 : -3 : len(lines) // _SAMPLED_LINES + 1], *lines[5:][-3:]):
                with suppress(formats.Reject):
                    times.append(read(logfiles.text(line)).time_ms)
        day_ms = int(datetime.fromisoformat(section.day).replace(tzinfo=UTC).timestamp()) * 1000
        times = times or [day_ms, day_ms + cutting.DAY_MS]
        return section._replace(end=end, earliest_ms=min(times), latest_ms=max(times))

    def commit(self, deleted: Iterable[str] = ()) -> None:
        """Make the raw folder hold the pieces of these files, and none of those other files.

        Saving the state is the commit. Before it the pieces wait outside ods_weblog; after it, any run moves them.
        """
        storage, state, sizes = self.warehouse.storage, self.warehouse.state, self._manifest.sizes
        storage.remove(INCOMING)
        self._manifest.held = self.files
        wanted = self._manifest.holders().keys()
        unwanted = sorted(sizes.keys() - wanted)
        state.moves += [[path, ""] for path in (*deleted, *unwanted)]
        for path in unwanted:
            del sizes[path]
        for path in wanted - sizes.keys():
            sizes[path] = PURGED if self._absent.get(path) == "purged" else 0
        for number, (path, local) in enumerate(self._waiting.items()):
            if path in wanted:
                sizes[path] = 0 if path in self._absent else local.stat().st_size
                storage.put(local, f"{INCOMING}/{number}")
                state.moves.append([f"{INCOMING}/{number}", path])
        self.warehouse.save()
        rawfiles.finish_moves(self.warehouse)
