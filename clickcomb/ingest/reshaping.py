"""Content that no engine could read line by line, made into lines that it can."""

import codecs
import json
import re
import tempfile
from collections.abc import Iterator
from itertools import chain

from ..common.errors import InputError

# Far above the longest line that is read, so what is cut to this is rejected as too_long.
LONGEST_STORED_LINE = 8 << 20
_LINE_END = re.compile(rb"[\r\n]")
_OBJECTS_OVER_LINES = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:\[\s*)?\{[ \t]*[\r\n]\s*"')
_ARRAY_ON_ONE_LINE = re.compile(rb'(?:\xef\xbb\xbf)?\s*\[ *\{ *"[^\n]*\s*\Z')
_RECORDS = r'\{\s*"records"\s*:\s*\['  # how Azure begins a batch
_BATCH = re.compile(rb"(?:\xef\xbb\xbf)?\s*" + _RECORDS.encode())
_BETWEEN_OBJECTS = re.compile(rf"(?:[\s,\[\]}}]|{_RECORDS})*")
_LINE_BREAK = re.compile(r"[\r\n]\s*")


def is_parquet(head: bytes) -> bool:
    return head.startswith(b"PAR1\x15")


def parquet_as_json(chunks: Iterator[bytes], name: object) -> Iterator[bytes]:
    """An object of texts for each row."""
    import duckdb

    with tempfile.NamedTemporaryFile() as copy, duckdb.connect(config={"threads": 1}) as database:
        copy.writelines(chunks)
        copy.flush()
        try:
            database.execute("SET TimeZone = 'UTC'")
            database.execute("SELECT COLUMNS(*)::VARCHAR FROM read_parquet(?, hive_partitioning = false)", [copy.name])
            keys = [column[0] for column in database.description]
            while rows := database.fetchmany(2048):
                lines = (json.dumps(dict(zip(keys, row, strict=True)), ensure_ascii=False) + "\n" for row in rows)
                yield "".join(lines).encode()
        except duckdb.Error:
            raise InputError(f"{name} is a Parquet file that is cut off or damaged.") from None


def as_lines(chunks: Iterator[bytes]) -> Iterator[bytes]:
    first = next(chunks, b"")
    whole = chain([first], chunks)
    is_document = _OBJECTS_OVER_LINES.match(first) or _ARRAY_ON_ONE_LINE.match(first) or _BATCH.match(first)
    return _bounded(_one_object_a_line(whole) if is_document else whole)


def _bounded(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Drops the end of an enormous line. Where that line is a hole of NULs so far, the text after the hole is kept."""
    length, is_hole = 0, True  # of the line that is not yet ended
    for chunk in chunks:
        if length + len(chunk) > LONGEST_STORED_LINE:
            found = _LINE_END.search(chunk)
            end = found.start() if found else len(chunk)
            room = max(0, LONGEST_STORED_LINE - length)
            if is_hole and not chunk[: min(room, end)].strip(b"\0") and end > room:
                chunk = chunk[:room] + chunk[room:].lstrip(b"\0")
                length = length if len(chunk) == room else -room
            else:
                chunk = chunk[: min(room, end)] + chunk[end:]
        start = max(chunk.rfind(b"\n"), chunk.rfind(b"\r", max(0, chunk.rfind(b"\n")))) + 1
        length = len(chunk) - start + (0 if start else length)
        is_hole = (is_hole or start > 0) and not chunk[start:].strip(b"\0")
        if chunk:
            yield chunk


def _one_object_a_line(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """An array of objects, or objects that each span many lines. From any damage on, the text stays as it is."""
    decoder = codecs.getincrementaldecoder("utf-8-sig")("surrogateescape")
    parse, text = json.JSONDecoder(parse_int=str, strict=False).raw_decode, ""
    for chunk in chunks:
        text += decoder.decode(chunk)
        lines, end = [], 0
        while (gap := _BETWEEN_OBJECTS.match(text, end)) and (end := gap.end()) < len(text):
            try:
                start, end = end, parse(text, end)[1]
            except (ValueError, RecursionError):
                break
            lines.append(_LINE_BREAK.sub("", text[start:end]) + "\n")
        text = text[end:]
        yield "".join(lines).encode(errors="surrogateescape")
        if len(text) > LONGEST_STORED_LINE:
            break
    yield (text + decoder.decode(b"", final=True)).encode(errors="surrogateescape")
    yield from chunks
