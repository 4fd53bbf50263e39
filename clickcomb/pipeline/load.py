"""The two commands that bring the tables up to date: `load` and `run`."""

from collections.abc import Iterable, Sequence
from itertools import filterfalse
from pathlib import Path

from ..common import log
from ..common.days import EVERY_DAY, DayRange
from ..common.errors import InputError
from ..common.phrases import count
from ..ingest import hints, logfiles, mappings, misreadings
from ..ingest.loader import Loader, Receipt
from ..storage import bucket
from ..transforms.weblog import settings as site_settings
from ..warehouse.session import Warehouse
from . import build, dry_run, migrate, plan, summary
from .summary import Summary


class RefusedFiles(InputError):
    """The files in `paths` could not be loaded. Each cause has been logged too, and `summary` tells of the others."""

    def __init__(self, causes: Sequence[str], paths: Iterable[str], summary: Summary) -> None:
        super().__init__("\n".join(causes))
        self.paths, self.summary = sorted(paths), summary


def load(warehouse: Warehouse, paths: Sequence[Path], source: str, with_advice: bool = True) -> Summary:
    """The advice comes from the first lines of each file, so `--follow` does not ask for it in every round."""
    if not site_settings.SOURCE_NAME.fullmatch(source):
        raise InputError(f"--source {source!r} cannot name a folder. Use a-z, 0-9, _, . and -.")
    migrate.require_state(warehouse)
    build.finish_raw_work(warehouse)
    files: list[Path | bucket.LogObject] = [
        *logfiles.expand(filterfalse(bucket.is_url, paths), skip=Path(warehouse.options.warehouse).resolve()),
        *(found for path in paths if bucket.is_url(path) for found in bucket.log_objects(str(path))),
    ]
    with Loader(warehouse, source) as loader:
        with log.progress(f"reading {count(len(files), 'file')}"):
            loader.examine(files)
        receipt = loader.receipt
        if receipt.refused and not (receipt.stored or receipt.held or receipt.empty):
            raise RefusedFiles(receipt.refused, receipt.refused_paths, Summary())
        if receipt.stored or warehouse.config:
            mappings.require(warehouse, source, (copy.chunks() for copy in receipt.stored))
        copies = ((copy.name, map(logfiles.text, logfiles.lines(copy.chunks()))) for copy in receipt.stored)
        misread = misreadings.find(warehouse.settings, source, copies if with_advice else ())
    migrate.run(warehouse)
    is_changed = loader.commit()
    outcome = build.run(warehouse, present=None if is_changed else loader.present)
    log.info(_files_line(receipt))
    if receipt.shared_lines:
        log.info(f"The files overlap: {count(receipt.shared_lines, 'line')} that another file has too counted once.")
    if receipt.other_sources:
        log.warn(
            f"some of this was loaded before as --source {' and '.join(sorted(receipt.other_sources))}. A file that"
            f" has grown since is now under {source}. To move one that has not, `unload` it and load it again."
        )
    done = summary.of_load(warehouse, outcome)
    done.shared_lines = receipt.shared_lines
    done.stored_files, done.held_files = len(receipt.stored), receipt.held
    hints.after_load(warehouse, [copy for copy in receipt.stored if with_advice and copy.entry.pieces])
    for warning in misread:
        log.warn(warning)
    done.ok = done.ok and not misread
    if receipt.refused:
        raise RefusedFiles(receipt.refused, receipt.refused_paths, done)
    return done


def run(warehouse: Warehouse, window: DayRange, force: bool, is_dry_run: bool) -> Summary:
    migrate.require_state(warehouse)
    if not warehouse.config:
        warehouse.require_existing()
    for source in warehouse.settings.sources if warehouse.config else ():
        mappings.require(warehouse, source)
    if migrate.needs_rebuild(warehouse):
        window, force = EVERY_DAY, True
    if force:
        plan.force(warehouse.state, window)
    if is_dry_run:
        return dry_run.run(warehouse, window)
    migrate.run(warehouse)
    return summary.of_load(warehouse, build.run(warehouse, window, is_thorough=True))


def _files_line(receipt: Receipt) -> str:
    notes = {
        "replacing a shorter version": len(receipt.replaced),
        "already held": receipt.held,
        "empty, with nothing to load": receipt.empty,
        "being rotated": receipt.rotating,
        "refused": len(receipt.refused),
        "forgotten lines left out": receipt.erased_lines,
    }
    said = "".join(f"; {number:,} {what}" for what, number in notes.items() if number)
    return f"Stored {count(len(receipt.stored), 'file')}{said}."
