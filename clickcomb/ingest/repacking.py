"""Stores the files of formats 1 and 2 as a load would now, so that their overlaps count once."""

from contextlib import ExitStack, suppress

from ..common.errors import InputError
from ..storage import RAW, raw_day
from ..warehouse.manifest import HeldFile, Section
from ..warehouse.session import Warehouse
from . import archives, intake
from .content import Content
from .pieces import Store
from .sharing import Sharing


def repack(warehouse: Warehouse) -> None:
    """It is one commit, as a load is."""
    present, sizes = warehouse.storage.files(RAW), warehouse.state.manifest.sizes
    sizes |= {path: present[path].size for path in present if sizes.get(path, 0) is None}
    store = Store(warehouse, present)
    _rescue(store)
    sharing = Sharing(Content(store))
    for sha256, file in store.files.items():
        store.files[sha256] = _cut(store, file) or measured(store, file)
        sharing.add(store.files[sha256])
    sharing.settle()
    warehouse.state.is_repacking = False
    store.commit()


def _rescue(store: Store) -> None:
    """Format 2 could hold a grown file without storing it. The end of its shorter version is then all that is left."""
    state = store.warehouse.state
    held = state.manifest.holders()
    lost = {path.rpartition("-")[0]: path for path in sorted(store.lost) if path in held}
    for path in sorted(state.manifest.sizes.keys() - held.keys()):
        if store.status(path) == "stored" and (target := lost.get(path.rpartition("-")[0])):
            state.moves.append([path, target])


def _cut(store: Store, file: HeldFile) -> HeldFile | None:
    """Format 1 stored a file whole and plain. One that has had lines erased, or can no longer be read, stays so."""
    warehouse = store.warehouse
    if not file.path.endswith(".log") or store.status(file.path) != "stored":
        return None
    assert warehouse.scratch
    with (local := warehouse.scratch / "repacked").open("wb") as plain:
        plain.writelines(store.chunks(file.path))
    given = archives.LogFile(local, file.origin, file.origin)
    with suppress(InputError), ExitStack() as open_files:
        copy = intake.take(given, file.source, warehouse.settings, warehouse.scratch / "copy", open_files)
        if copy and copy.entry.sha256 == file.sha256:
            return store.lay_out(copy)
    return None


def measured(store: Store, file: HeldFile) -> HeldFile:
    """With its lines numbered, and without the cuts that format 2 made where two files part."""
    sections: list[Section] = []
    pieces, line = [], 0
    for old, piece in zip(file.sections, file.pieces, strict=True):
        new = store.measured(file, old._replace(first=line, day=raw_day(piece.path)), piece.path)
        pieces.append(piece._replace(first=line, end=(line := new.end)))
        if not old.day:
            head = sections.pop()
            latest_ms = max(head.latest_ms, new.latest_ms)
            new = head._replace(stop=new.stop, digest=new.digest, end=new.end, latest_ms=latest_ms)
        sections.append(new)
    return file._replace(sections=tuple(sections), pieces=tuple(pieces))
