"""Refuses a source's `fields` where a column is mapped to a key that no line has."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain

from ..common.errors import InputError
from ..transforms.weblog import formats, rows
from ..transforms.weblog import settings as site_settings
from ..warehouse.session import Warehouse
from . import cutting, logfiles, rawfiles

_KEYS_SHOWN = 40


def require(warehouse: Warehouse, source_name: str, new: Iterable[Iterable[bytes]] | None = None) -> None:
    """`new` is the content of the files that a load is about to store. A key may be rare, so held files count too.

    A load does not look again for a mapping that the held files were read by.
    """
    held = sorted((path for path in warehouse.state.raw if f"/source={source_name}/" in path), reverse=True)
    stored = warehouse.state.settings.get("sources", {}).get(source_name, {}).get("fields", {})
    if new is not None and held and stored == warehouse.settings.source(source_name).fields:
        return
    files = chain(new or (), (_content(warehouse, path) for path in held))
    require_in(
        source_name, warehouse.settings.source(source_name), (map(logfiles.text, logfiles.lines(f)) for f in files)
    )


def require_in(source_name: str, source: site_settings.Source, files: Iterable[Iterable[str]]) -> None:
    unread = {column: key.lower() for column, key in source.fields.items() if key}
    layouts: dict[formats.layouts.Layout, None] = {}
    for lines in files if unread else ():
        cut, signs = formats.Reader(source).cut, [key.rpartition(".")[2] for key in unread.values()]
        for number, line in enumerate(lines):
            if number < cutting.FIRST_LINES or any(map(line.lower().__contains__, signs)):
                with suppress(formats.Reject):
                    layouts[layout := cut(line)[0]] = None
                    unread = {c: key for c, key in unread.items() if layout.columns.get(c, [""])[0].lower() != key}
                if not unread:
                    return
    for column in unread if layouts else ():
        keys = list(dict.fromkeys(key for layout in layouts for key in layout.keys if not key.startswith(" ")))
        has = (
            f"The lines have: {', '.join(keys[:_KEYS_SHOWN])}." if keys else "Their fields have no names: set `format`."
        )
        raise InputError(
            f"sources.{source_name}.fields.{column} is {source.fields[column]!r}, but no line has such a field, so the"
            f" column would be empty.\n{rows.visible(has)}\nNothing was changed."
        )


def _content(warehouse: Warehouse, path: str) -> Iterator[bytes]:
    with suppress(InputError, FileNotFoundError):  # the build says what is wrong with it
        yield from rawfiles.content(warehouse.storage, path)
