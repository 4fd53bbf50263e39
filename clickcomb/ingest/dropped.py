"""Files that a shipper, such as Flume or `hdfs dfs -put`, has dropped into ods_weblog.

They are not in the manifest, so they are compared by their content, and only with files that have the same first line.
"""

import zlib
from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import combinations
from pathlib import PurePath

from ..common.errors import InputError
from ..storage import RAW, raw_day
from ..warehouse.session import Warehouse
from . import logfiles, rawfiles
from .content import Content
from .eraser import Eraser
from .identity import with_line_feeds
from .intake import Copy
from .pieces import Store

_SUFFIX_OF_MAGIC = {b"\x1f\x8b": ".gz", b"BZh": ".bz2", b"\xfd7zXZ": ".xz", b"\x28\xb5\x2f\xfd": ".zst"}
_HIVE_UNPACKS = (".gz", ".bz2")


def errors_by_raw_day(warehouse: Warehouse, paths: Iterable[str]) -> dict[str, str]:
    """Finds by name the files that would fail a whole Hive query, or be read as lines of noise."""
    errors = {}
    for path in paths:
        try:
            _require_readable(warehouse, path)
        except InputError as error:
            errors[raw_day(path)] = str(error)
    return errors


def _require_readable(warehouse: Warehouse, path: str) -> None:
    with warehouse.storage.open(path) as file:
        start = file.read(8)
    packing = next((suffix for magic, suffix in _SUFFIX_OF_MAGIC.items() if start.startswith(magic)), "")
    if start and packing != (suffix if (suffix := PurePath(path).suffix) in _HIVE_UNPACKS else ""):
        raise InputError(
            f"{path} is {packing or 'plain'} inside. A raw folder takes plain files, .gz and .bz2, and Hive goes by the"
            f" name. {rawfiles.remedy(path)}"
        )
    if packing:
        deque(rawfiles.content(warehouse.storage, path), maxlen=0)


def head_crc(chunks: Iterable[bytes]) -> int:
    """Of the first line that is neither blank nor a comment; 0 if there is none."""
    return zlib.crc32(next(filter(logfiles.is_data, logfiles.lines(chunks)), b"").rstrip(b"\r\n"))


def duplicates(warehouse: Warehouse, among: Collection[str]) -> Iterator[tuple[str, str]]:
    """Pairs of cleaned files, one of them among those, of which the first is all of the second or its beginning."""
    storage, manifest = warehouse.storage, warehouse.state.manifest
    loaded = manifest.sizes.keys()
    heads = {manifest.raw[path].head_crc for path in manifest.raw.keys() - loaded} - {0} if among else set()
    by_head = defaultdict(list)
    for path, file in manifest.raw.items() if heads else ():
        if file.head_crc in heads:
            by_head[file.head_crc].append(path)

    def content(path: str) -> Iterator[bytes]:
        if path not in loaded:
            return with_line_feeds(rawfiles.content(storage, path))
        held, file = Content(Store(warehouse, storage.files(RAW))), manifest.holders()[path]
        stretches = held.stretches(file, 0, file.line_count)
        return held.lines(file, 0, next((each.first for each in stretches if each.status != "stored"), file.line_count))

    for paths in (paths for paths in by_head.values() if paths[1:]):
        for pair in combinations(sorted(filter(storage.exists, sorted(paths)), key=loaded.__contains__), 2):
            if any(path in among for path in pair) and pair[0] not in loaded:
                for part, whole in (pair, pair[::-1]):
                    if logfiles.begins_with(content(whole), content(part)):
                        yield part, whole
                        break


class Dropped:
    """The dropped files among those present, whether or not a run has seen them."""

    def __init__(self, warehouse: Warehouse, present: Iterable[str]) -> None:
        self._warehouse = warehouse
        self._by_head = defaultdict(list)
        storage, cleaned = warehouse.storage, warehouse.state.raw
        for path in sorted(set(present) - warehouse.state.manifest.sizes.keys()):
            with suppress(InputError):  # the build will name it
                head = cleaned[path].head_crc if path in cleaned else head_crc(rawfiles.content(storage, path))
                self._by_head[head].append(path)

    def holders_of(self, copy: Copy, is_whole: bool = False) -> list[str]:
        """Those that are this content or, unless `is_whole`, begin with it."""
        if not self._by_head:
            return []
        alike = self._by_head.get(head_crc(Eraser(self._warehouse, copy.source).keep(copy.chunks())), [])
        return [path for path in alike if self._is_within(copy, path, is_whole)]

    def _is_within(self, copy: Copy, path: str, is_whole: bool) -> bool:
        def ours() -> Iterable[bytes]:
            return Eraser(self._warehouse, copy.source).keep(copy.chunks(), doubts_half_line=True)

        theirs = partial(rawfiles.content, self._warehouse.storage, path)
        return logfiles.begins_with(theirs(), ours()) and (not is_whole or logfiles.begins_with(ours(), theirs()))
