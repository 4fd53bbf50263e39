"""Whether a file is a version of a held one: the same, shorter or longer, line endings aside."""

import codecs
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Literal, NamedTuple

from ..warehouse.manifest import HeldFile, Section
from . import logfiles, rotation
from .content import Content
from .eraser import Eraser
from .intake import Copy


class Version(NamedTuple):
    file: HeldFile
    kind: Literal["within", "extends"]  # how the copy stands to it
    sound: int  # how many of its sections are the copy's, and not lost
    is_equal: bool = False  # they have the same lines

    def is_of(self, origin: str) -> bool:
        """Whether it is a state of the log at that path, and not just another file that begins alike."""
        return any(rotation.is_same_log(each, origin) for each in self.file.origins)


def version(copy: Copy, file: HeldFile, content: Content) -> Version | None:
    """Hashes tell how many sections are the same. The rest is read, without the lines of forgotten people."""

    def differs(section: Section) -> bool:
        return section.stop > copy.entry.length or not copy.digest_to(section.stop).startswith(section.digest)

    sound = same = bisect_left(file.sections, True, key=differs)
    if (lost := content.first_lost(file)) is not None:
        sound = min(same, bisect_left(file.sections, lost + 1, key=lambda section: section.end))
    if same == len(file.sections):
        return Version(file, "extends", sound, copy.entry.sha256 == file.sha256)
    section, warehouse = file.sections[same], content.store.warehouse
    stored_end = section.first
    for stretch in islice(content.stretches(file, section.first, file.line_count), 1):
        stored_end = stretch.end if stretch.status == "stored" else stored_end
    kept = Eraser(warehouse, copy.source).keep(copy.with_header(section), doubts_half_line=True)
    ours = islice(with_line_feeds(kept), section.header_length > 0, None)
    has_more, held_has_more = _compare(ours, content.lines(file, section.first, stored_end))
    held_has_more |= stored_end < file.line_count
    is_plainer = copy.entry.length < file.length and not warehouse.state.forgotten  # LF is kept rather than CRLF
    if not held_has_more and (has_more or is_plainer):
        return Version(file, "extends", sound, not has_more)
    return Version(file, "within", sound, not held_has_more) if not has_more and sound == same else None


def with_line_feeds(chunks: Iterable[bytes]) -> Iterator[bytes]:
    lines = logfiles.lines(chunks)
    for line in chain([next(lines, b"").removeprefix(codecs.BOM_UTF8)], lines):
        yield line.replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def _compare(ours: Iterator[bytes], theirs: Iterator[bytes]) -> tuple[bool, bool]:
    """Whether each has more, after what they begin with alike."""
    while (one := next(ours, b"")) == (other := next(theirs, b"")) and one:
        pass
    return not other.startswith(one), not one.startswith(other)


class Index:
    """The held files by how they begin, so that a new file is compared with few of them."""

    def __init__(self, content: Content) -> None:
        self._content = content
        self.files = content.store.files
        self._by_time: defaultdict[int, set[str]] = defaultdict(set)
        self._by_head: defaultdict[int, set[str]] = defaultdict(set)
        for file in self.files.values():
            self.add(file)

    def add(self, file: HeldFile) -> None:
        self.files[file.sha256] = file
        self._by_time[file.first_ms].add(file.sha256)
        self._by_head[file.head_crc].add(file.sha256)

    def remove(self, file: HeldFile) -> None:
        del self.files[file.sha256]
        self._by_time[file.first_ms].remove(file.sha256)
        self._by_head[file.head_crc].remove(file.sha256)

    def versions(self, copy: Copy) -> list[Version]:
        """By time, for a first line that was half written; by that line, for a format that has changed since."""
        alike = {*self._by_time.get(copy.entry.first_ms, ()), *self._by_head.get(copy.entry.head_crc, ())}
        files = sorted(map(self.files.__getitem__, alike), key=lambda file: (file.length, file.sha256))
        return [found for file in files if (found := version(copy, file, self._content))]
