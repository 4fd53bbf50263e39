"""Stores what is new in the given files, and commits it in one step."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from ..common import log
from ..common.errors import InputError
from ..storage import RAW
from ..storage.bucket import Archived, LogObject
from ..warehouse.manifest import HeldFile
from ..warehouse.session import Warehouse
from . import cutting, dropped, identity, intake, mending, pieces, rotation
from .content import Content
from .sharing import Sharing

_MOST_OPEN_FILES = 64
_UNFINISHED = "unfinished"  # in place of a holder, for a file that was still being packed
_ARCHIVED = "archived"  # or that its bucket would not give out


@dataclass
class Receipt:
    stored: list[intake.Copy] = field(default_factory=list)  # each entry has only the pieces that are new
    replaced: list[HeldFile] = field(default_factory=list)  # shorter versions of those, from earlier loads
    held: int = 0
    empty: int = 0
    rotating: int = 0
    refused: list[str] = field(default_factory=list)  # the reason for each file
    refused_paths: set[str] = field(default_factory=set)  # of those files, or of their archives
    erased_lines: int = 0
    shared_lines: int = 0  # which two files have, and which count once
    other_sources: set[str] = field(default_factory=set)  # under which some of this content was loaded before


def _others(version: identity.Version, origin: str) -> list[str]:
    """The paths of the other logs that it was loaded as."""
    return [path for path in version.file.origins if not rotation.is_same_log(path, origin)]


class Loader(ExitStack):
    def __init__(self, warehouse: Warehouse, source: str) -> None:
        super().__init__()
        assert warehouse.scratch
        self._warehouse, self._scratch, self._source = warehouse, warehouse.scratch, source
        self.present = warehouse.storage.files(RAW)
        self._manifest = warehouse.state.manifest
        self._store = pieces.Store(warehouse, self.present)
        self._content = Content(self._store)
        self._sharing = Sharing(self._content)
        self._accepted: dict[str, intake.Copy] = {}
        self._open_files = 0
        self.receipt = Receipt()

    @cached_property
    def _index(self) -> identity.Index:
        return identity.Index(self._content)

    @cached_property
    def _dropped(self) -> dropped.Dropped:
        return dropped.Dropped(self._warehouse, self.present)

    def examine(self, paths: Sequence[Path | LogObject]) -> None:
        """Decide what becomes of each file. Nothing in the warehouse changes until `commit`."""
        seen, copies = self._manifest.seen, []
        for number, path in enumerate(paths):
            status = intake.file_status(path)
            known_status, sha256 = seen.get(intake.origin(path), ("", ""))
            holder = self._manifest.held.get(sha256) if status and status == known_status else None
            if holder and self._content.first_lost(holder) is None:
                self.receipt.held += 1
                self._note_source(holder)
                continue
            try:
                # All of an archive is taken, or none of it if it turns out to be damaged.
                copies += [(copy, status if is_alone else "", path) for copy, is_alone in self._take(path, number)]
            except InputError as error:
                self._refuse(error, path, status)
        # Shortest first, so that each version of a file extends the one before.
        for copy, status, path in sorted(copies, key=lambda each: (each[0].entry.length, each[0].entry.sha256)):
            try:
                seen[copy.entry.origin] = (status, self._admit(copy))
            except InputError as error:
                self._refuse(error, path)
        if self._accepted:
            for file in mending.restore(self._content, [self._store.files[sha256] for sha256 in self._accepted]):
                self._sharing.add(file)
            self.receipt.shared_lines = max(0, self._sharing.settle())
        for sha256, copy in self._accepted.items():
            new = tuple(filter(self._store.is_new, self._store.files[sha256].pieces))
            if copy.is_within and not new:
                self.receipt.held += 1
            else:
                self.receipt.stored.append(replace(copy, entry=copy.entry._replace(pieces=new)))
        self.receipt.erased_lines = self._store.erased_lines

    def _take(self, path: Path | LogObject, number: int) -> Iterator[tuple[intake.Copy, bool]]:
        """A copy of the file, or of each one in an archive, and whether it is the file itself."""
        is_empty, settings = True, self._warehouse.settings
        for member, file in enumerate(intake.files(path, self._scratch)):
            is_empty, is_alone = False, file.origin == intake.origin(path)
            try:
                is_large = file.path == path and intake.size(file.path) > cutting.PIECE_BYTES
                open_files = self if is_large and self._open_files < _MOST_OPEN_FILES else None
                copy = intake.take(file, self._source, settings, self._scratch / f"{number}-{member}", open_files)
            except InputError as error:
                if is_alone or (file.allowance and file.allowance.is_spent):
                    raise
                self._refuse(error, path)
                continue
            if copy:
                self._open_files += bool(copy.tail)
                yield copy, is_alone
            else:
                self._manifest.seen[file.origin] = ("", "")
                self.receipt.empty += 1
        self.receipt.empty += is_empty

    def _refuse(self, error: InputError, path: Path | LogObject, status: str | None = None) -> None:
        """`status` is the file's, where it could not be read at all."""
        if isinstance(error, intake.Rotated) or (
            isinstance(path, Path) and status is not None and self._is_rotating(path, status)
        ):
            log.info(f"Left for the next load, since the log is being rotated: {error}")
            self.receipt.rotating += 1
        elif status is not None and isinstance(error, Archived) and self._was_archived(path, status):
            log.info(str(error))
        else:
            log.error(str(error))
            self.receipt.refused.append(str(error))
            self.receipt.refused_paths.add(str(path))

    def _was_archived(self, path: Path | LogObject, status: str) -> bool:
        """It is news only once. Each load tries it again, since a restore does not change its status."""
        seen, origin = self._manifest.seen, intake.origin(path)
        before, seen[origin] = seen.get(origin), (status, _ARCHIVED)
        return before == seen[origin]

    def _is_rotating(self, path: Path, status: str) -> bool:
        """A file that is cut off just as the last load found it is not being written any more."""
        seen, origin = self._manifest.seen, intake.origin(path)
        if rotation.is_renamed(path, origin in seen):
            return True
        has_changed = bool(status) and intake.file_status(path) != status
        if (status and seen.get(origin) == (status, _UNFINISHED)) or not rotation.is_being_packed(path, has_changed):
            return False
        seen[origin] = (status, _UNFINISHED)
        return True

    def _note_source(self, held: HeldFile) -> None:
        if held.source != self._source:
            self.receipt.other_sources.add(held.source)

    def _admit(self, copy: intake.Copy) -> str:
        """Gives the hash of the file that holds this content from now on.

        Only a state of the same log gives way to a longer one. Any other file is held for itself, and borrows the lines
        in common, so that `unload` of either leaves the other whole.
        """
        origin, same = copy.entry.origin, self._index.files.get(copy.entry.sha256)
        is_sound = same is not None and self._content.first_lost(same) is None
        if same and is_sound and (itself := identity.Version(same, "within", 0, True)).is_of(origin):
            versions = [itself]
        else:
            versions = self._index.versions(copy)
        for each in versions:
            self._note_source(each.file)
        holder = next((each.file for each in versions if each.kind == "within" and each.is_of(origin)), None)
        equal = [each for each in versions if each.is_equal]
        shorter = [each for each in versions if each.kind == "extends" and not each.is_equal]
        earlier = [each for each in shorter if each.is_of(origin) or self._is_purged(each.file)]
        if not holder and not earlier:
            holder = same if is_sound else next((each.file for each in equal if each.kind == "within"), None)
            if holder:
                self._rename(holder, [*holder.origins, origin])
        if holder or self._dropped.holders_of(copy):
            self.receipt.held += 1
            copy.discard()
            return holder.sha256 if holder else ""
        replaced = [*equal, *(each for each in earlier if self._is_purged(each.file) or not _others(each, origin))]
        copy.entry = copy.entry.loaded_from([origin, *(path for each in equal for path in _others(each, origin))])
        copy.is_within = any(each.kind == "within" for each in versions)
        self._hold(copy, replaced)
        for each in earlier:
            if each not in replaced:
                self._rename(each.file, _others(each, origin))
        for file in (each.file for each in replaced):
            if self._accepted.pop(file.sha256, None):
                self.receipt.held += 1
            elif file != same:
                self.receipt.replaced.append(file)
        self._accepted[copy.entry.sha256] = copy
        return copy.entry.sha256

    def _is_purged(self, file: HeldFile) -> bool:
        return {stretch.status for stretch in self._content.stretches(file, 0, file.line_count)} == {"purged"}

    def _rename(self, file: HeldFile, origins: Sequence[str]) -> None:
        self._store.files[file.sha256] = file.loaded_from(origins)

    def _hold(self, copy: intake.Copy, shorter: list[identity.Version]) -> None:
        """The index changes last, since reading the copy may fail. A last section is never kept: it is what grows."""
        alike = [
            (file, min(sound, len(file.sections) - 1)) for file, _, sound, _ in shorter if file.source == copy.source
        ]
        before, kept = max(alike, key=lambda each: each[1], default=(None, 0))
        own = {piece.path for each in shorter for piece in each.file.pieces}
        file = self._store.lay_out(copy, before, kept, own)
        self._sharing.add(file, before, kept)
        for each in shorter:
            self._index.remove(each.file)
        self._index.add(file)

    def commit(self) -> bool:
        """Whether the raw folder has changed."""
        seen, held = self._manifest.seen, self._store.files
        if not self._accepted:
            self._manifest.held = held  # only their twins can differ
            self._warehouse.save()
            return False
        for path in [
            path
            for path, (_, sha256) in seen.items()
            if sha256 not in held and sha256 not in ("", _UNFINISHED, _ARCHIVED)
        ]:
            seen[path] = ("", "")
        self._store.commit()
        return True
