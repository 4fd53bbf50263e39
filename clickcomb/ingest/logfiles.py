"""A log file's content, whatever it is packed in, and whether it is an access log at all."""

import codecs
import itertools
import os
import sys
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from ..common.errors import InputError
from ..common.lines import split_lines
from ..storage import may_be_log
from ..transforms.weblog import excerpts, formats, rows
from ..transforms.weblog import settings as site_settings
from . import misreadings, reshaping, review

STDIN = Path("-")
HARMLESS_REASONS = formats.HARMLESS_REASONS
TEXTLESS_REASONS = ("blank", "header")  # such a line names no client
ALWAYS_UNPACKED_BYTES = 2 << 30
MOST_UNPACKED_RATIO = 1000
SAMPLE_LINES = 1000
LOST = "lost+found"  # which a disk has at its top, for root alone
_SAMPLE_BYTES = 32 << 20
_CHUNK_BYTES = 1 << 20
_OTHER_FILES = (
    ((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "it is UTF-16 text. Save it as UTF-8"),
    ((b"%PDF-",), "it is a PDF"),
)
_CAUSES = {
    "bad_time": "Its time is missing, or of a form that is not read. 03/04/2026 could be two days: write 2026-04-03.",
    "bad_status": 'Its status is no whole number. If that key means something else, set fields = { status = "" }.',
}


def expand(paths: Iterable[Path], skip: Path) -> list[Path]:
    """Files as they are, and for each folder the files below it, apart from hidden ones and the folder `skip`.

    A folder that cannot be read stands for itself, to be refused as a file would be.
    """
    found: list[Path] = []
    for path in paths:
        if path != STDIN and path.is_dir():
            found += _below(path, skip)
        else:
            found.append(path)
    return list({str(path): path for path in found}.values())  # a Path is slow to hash


def _below(folder: Path, skip: Path) -> Iterator[Path]:
    """In the order of their names. Links to folders are not followed."""
    if folder.resolve().is_relative_to(skip):
        return
    try:
        with os.scandir(folder) as listing:
            entries = sorted((entry for entry in listing if may_be_log(entry.name)), key=lambda entry: entry.name)
    except PermissionError:
        yield from () if folder.name == LOST else [folder]
        return
    for entry in entries:
        if entry.is_dir(follow_symlinks=False):
            yield from _below(folder / entry.name, skip)
        elif entry.is_file():
            yield folder / entry.name


@contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    try:
        file = sys.stdin.buffer if path == STDIN else path.open("rb")
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    # Opened again by its descriptor, the file has no name, so xopen goes by the content alone.
    with file, open(file.fileno(), "rb", closefd=False) as nameless:
        yield nameless


class Allowance:
    """How far a file may unpack, so that a small one cannot fill the disk."""

    def __init__(self, name: object, packed_bytes: int) -> None:
        self._name, self._left = name, max(ALWAYS_UNPACKED_BYTES, MOST_UNPACKED_RATIO * packed_bytes)

    @property
    def is_spent(self) -> bool:
        return self._left < 0

    def take(self, size: int) -> None:
        self._left -= size
        if self.is_spent:
            raise InputError(
                f"{self._name} unpacks to over {ALWAYS_UNPACKED_BYTES >> 30} GiB and over {MOST_UNPACKED_RATIO:,} times"
                " its size, which is the limit. If it is a log, unpack it first."
            )

    def spend(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        for chunk in chunks:
            self.take(len(chunk))
            yield chunk


def unpacked(file: IO[bytes], name: object, chunk_bytes: int = _CHUNK_BYTES) -> Generator[bytes, None, None]:
    import xopen

    try:
        with xopen.xopen(file, "rb", threads=0) as stream:
            yield from iter(lambda: stream.read(chunk_bytes), b"")
    except Exception as error:  # each decompressor has error classes of its own
        raise InputError(f"{name} is cut off or damaged, and cannot be unpacked: {error}.") from None


def content(file: IO[bytes], name: object, allowance: Allowance | None = None) -> Iterator[bytes]:
    """The unpacked lines, in chunks. The hole of NULs that copytruncate leaves before them is not content."""
    chunks = allowance.spend(unpacked(file, name)) if allowance else unpacked(file, name)
    chunks = itertools.dropwhile(lambda chunk: not chunk.strip(b"\0"), chunks)
    chunks = itertools.chain([first := next(chunks, b"").lstrip(b"\0")], chunks)
    if reshaping.is_parquet(first):
        rows = reshaping.parquet_as_json(chunks, name)
        chunks = allowance.spend(rows) if allowance else rows
    yield from reshaping.as_lines(chunks)


def archive_kind(head: bytes) -> str | None:
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return "zip"
    return "tar" if head.startswith((b"ustar\x00", b"ustar  \x00"), 257) else None


def sample(chunks: Iterator[bytes]) -> bytes:
    """Enough of the content to judge it by. The rest stays in `chunks`."""
    head = next(chunks, b"")
    # In a stream of several services, the server's lines may come after all those of a database.
    is_stream = any(review.service_of(text(line)) for line in head[:4096].splitlines()[:2])
    while (
        len(head) < _SAMPLE_BYTES and (is_stream or head.count(b"\n") <= SAMPLE_LINES) and (chunk := next(chunks, b""))
    ):
        head += chunk
    return head


def text(line: bytes) -> str:
    return line.rstrip(b"\r\n").decode("utf-8", "surrogateescape")


def lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Each line with its ending."""
    for block in blocks(chunks):
        yield from split_lines(block)


def blocks(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """The same bytes in pieces that end where a line does."""
    rest: list[bytes] = []
    for chunk in chunks:
        if end := chunk.rfind(b"\n") + 1:
            yield b"".join([*rest, chunk[:end]])
            rest.clear()
        rest.append(chunk[end:])
    yield b"".join(rest)


def begins_with(whole: Iterable[bytes], part: Iterable[bytes]) -> bool:
    """Whether one stream of chunks begins with all the bytes of another."""
    chunks, ahead = iter(whole), memoryview(b"")
    for chunk in part:
        piece = memoryview(chunk)
        while piece:
            ahead = ahead or memoryview(next(filter(None, chunks), b""))
            size = min(len(piece), len(ahead))
            if not size or piece[:size].tobytes() != ahead[:size].tobytes():
                return False
            piece, ahead = piece[size:], ahead[size:]
    return True


def is_data(line: bytes) -> bool:
    return bool(line.strip()) and not line.startswith((b"#", codecs.BOM_UTF8 + b"#"))


def first_time(head: bytes, name: object, source_name: str, settings: site_settings.Settings) -> int | None:
    """The time of the first readable line; None where there are only blanks and headers."""
    for marks, cause in _OTHER_FILES:
        if head.startswith(marks):
            raise InputError(f"{name} is not an access log: {cause}.")
    if kind := archive_kind(head):
        raise InputError(f"{name} is a {kind} archive within another or in a pipe. Unpack it first.")
    source = settings.source(source_name)
    read, first_lines = formats.reader(source), head.splitlines()
    unreadable: list[tuple[int, str]] = []
    passed_over: list[tuple[int, str]] = []
    for number, line in enumerate(first_lines, 1):
        try:
            return read(text(line)).time_ms
        except formats.Reject as reject:
            if reject.reason not in TEXTLESS_REASONS:
                (passed_over if reject.reason in HARMLESS_REASONS else unreadable).append((number, reject.reason))
        if len(unreadable) == SAMPLE_LINES:
            break
    if not (rejects := unreadable or passed_over):
        return None
    number, reason = rejects[0]
    shown = f"line {number} ({reason}): {excerpts.excerpter(settings)(text(first_lines[number - 1]), 120)}"
    if not unreadable and any(reason == "other_service" for _, reason in passed_over):
        services = sorted({review.service_of(text(line)) for line in first_lines} - {""})
        raise InputError(
            f"{name} has no request of the services in sources.{source_name}.service. It has lines of:"
            f" {rows.visible(', '.join(services[:20]))}.\nNothing was loaded from it."
        )
    which = f"first {SAMPLE_LINES:,} lines" if len(rejects) >= SAMPLE_LINES else "lines"
    is_default = source.format == site_settings.Source.format
    expected = "a known format" if is_default else f"the format of sources.{source_name}"
    is_unfinished = len(rejects) == 1 and not head.endswith((b"\n", b"\r"))
    doubt = "\nIts last line has no ending, so a server may still be writing it." if is_unfinished else ""
    advice = _CAUSES.get(reason) or f"If it is one, {format_advice(source_name)}"
    if proposal := review.propose(source, map(text, first_lines)):
        setting = misreadings.setting(source_name, source, proposal)
        advice = f"These settings for --config read it, as `inspect` will show:\n{setting}"
    raise InputError(
        f"{name} is not an access log: none of its {which} has {expected}.\n  {shown}{doubt}"
        f"\nNothing was loaded from it. {advice}"
    )


def format_advice(source_name: str) -> str:
    return (
        f"set sources.{source_name}.format to the server's log format."
        '\nFiles already held are read by that setting too, so list their format as well: format = [NEW, "auto"].'
    )
