"""Takes loaded files back, and rebuilds their days."""

import os
import re
import tempfile
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

from ..common import log
from ..common.errors import InputError
from ..common.phrases import count, span
from ..ingest import archives, dropped, identity, intake, pieces, repacking
from ..ingest.content import Content
from ..ingest.sharing import Sharing
from ..storage import RAW, bucket, partition_values, raw_day
from ..warehouse.manifest import HeldFile
from ..warehouse.session import Warehouse
from ..warehouse.state import State
from . import build, migrate, summary
from .summary import Summary

Target = HeldFile | str  # a loaded file, or the path of a dropped one


def unload(warehouse: Warehouse, names: Sequence[str], yes: bool) -> Summary:
    """A loaded file goes whole, by whichever name, apart from the lines that it shares with another."""
    migrate.require_state(warehouse)
    if yes:
        build.finish_raw_work(warehouse)
    state, present = warehouse.state, warehouse.storage.files(RAW)
    store = pieces.Store(warehouse, present)
    if state.is_repacking:
        store.files = {sha256: repacking.measured(store, file) for sha256, file in store.files.items()}
    index = identity.Index(content := Content(store))
    found: set[Target] = set()
    for name in names:
        try:
            found.update(_find(warehouse, name, index, present))
        except InputError:
            if name not in state.unloading:
                raise
            log.info(f"{name} has been taken back, but its days are still to be rebuilt.")
    for target in sorted(found, key=_name):
        _show(state, store.files, target, yes)
    if not yes:
        migrate.preview(warehouse)
        return Summary(is_dry_run=True)
    migrate.run(warehouse)
    for file in (target for target in found if isinstance(target, HeldFile)):
        index.remove(file)
    Sharing(content).settle()
    state.unloading = list(names)
    store.commit(sorted(target for target in found if isinstance(target, str)))
    return summary.of_days(warehouse, build.run(warehouse))


def _paths(target: Target) -> list[str]:
    """A loaded file also goes by its hash, since it may have no piece of its own."""
    return [target] if isinstance(target, str) else [*(piece.path for piece in target.pieces), f"/{target.sha256[:16]}"]


def _name(target: Target) -> str:
    return _paths(target)[0].lstrip("/")


def _show(state: State, files: dict[str, HeldFile], target: Target, yes: bool) -> None:
    paths = [path for path in _paths(target) if path.startswith(RAW)]
    days = sorted(day for path in paths if path in state.raw for day in state.raw[path].days)
    more = f" and {count(len(paths) - 1, 'more piece')}" if paths[1:] else ""
    log.info(f"{'Deleting' if yes else 'Would delete'} {_name(target)}{more}")
    log.info("  dropped in by a shipper" if isinstance(target, str) else f"  loaded from {target.origin}")
    if paths:
        log.info(f"  with requests on {span(days[0], days[-1]) if days else 'no open day'}")
    if isinstance(target, HeldFile) and (target.loans or any(_borrows(file, target) for file in files.values())):
        log.info("  The lines that another file has too stay.")
    if paths and raw_day(paths[0]) < state.first_open_day:
        log.info(f"  The days before {state.first_open_day} are closed, and keep what it gave them.")


def _borrows(file: HeldFile, lender: HeldFile) -> bool:
    return any(loan.lender == lender.sha256 for loan in file.loans)


def _find(warehouse: Warehouse, name: str, index: identity.Index, present: Collection[str]) -> list[Target]:
    """The file that the user means, or the files of an archive."""
    stored: list[Target] = [*index.files.values(), *(set(present) - warehouse.state.manifest.sizes.keys())]
    origin = re.sub("^(s3a?):/+", r"\1://", name) if bucket.is_url(name) else os.path.abspath(name)
    earlier: list[Target] = [file for file in index.files.values() if file.origin == origin]
    exists = os.path.exists(name)
    found = [target for target in stored if any(f"/{origin}".endswith(f"/{path}") for path in _paths(target))]
    if not found and exists:
        sources = {partition_values(t).get("source", "") if isinstance(t, str) else t.source for t in stored}
        found = _by_content(warehouse, Path(name), sources, index, present)
    if not found and not exists:
        found = [t for t in stored if t in earlier or any(path.endswith(f"/{name}") for path in _paths(t))]
    if len(found) == 1:
        return found
    members: list[Target] = [file for file in index.files.values() if file.origin.startswith(f"{origin}/")]
    if members and not found and os.path.isfile(name):
        return members
    choices = "".join(sorted(f"\n  {_name(target)}" for target in found or earlier))
    if found:
        raise InputError(f"{name} could be any of these. Name one of them:{choices}")
    hint = f" These were loaded from that path earlier; name one of them:{choices}" if earlier else ""
    raise InputError(f"{name} is not held in this warehouse.{hint}")


def _by_content(
    warehouse: Warehouse, path: Path, sources: set[str], index: identity.Index, present: Collection[str]
) -> list[Target]:
    file = archives.LogFile(path, str(path), str(path))
    with tempfile.TemporaryDirectory(dir=warehouse.scratch) as folder:
        for source in sorted(sources):
            with suppress(InputError):  # it may be readable in another source's format
                if copy := intake.take(file, source, warehouse.settings, Path(folder, "copy")):
                    held = [each.file for each in index.versions(copy)]
                    return [*held, *dropped.Dropped(warehouse, present).holders_of(copy)]
    return []
