"""All that a warehouse remembers besides its tables. It is one small JSON file, and is replaced in one step."""

import gc
import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

from ..common.days import EARLIEST_DAY
from ..common.errors import Error
from ..storage import HOME, Entry, Storage
from .manifest import Manifest, RawFile, Rows, from_format_1
from .schema import Imported

FORMAT_VERSION = 3
PATH = f"{HOME}/state.json"
COPY = f"{HOME}/state.copy.json"  # to restore it from
LEAST_SAVES = "_saves"  # State.saves when raw files last came or went. It lies outside HOME, to outlast its restore
RULES_OF_FORMAT_1 = "format 1"  # which kept no fingerprint
MOST_CHANGES = 400  # to the manifest, before a new snapshot is written
_SNAPSHOT_PREFIX = "manifest-"
_DAMAGE = (ValueError, KeyError, TypeError, AttributeError)


@contextmanager
def _without_collection() -> Iterator[None]:
    """The garbage collector would go through a growing manifest again and again, at twice the cost."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@dataclass
class State:
    format_version: int = FORMAT_VERSION  # as it is stored; any save writes the current one
    saves: int = 0
    settings: dict[str, Any] = field(default_factory=dict)
    first_open_day: str = EARLIEST_DAY
    first_visit_day: str = EARLIEST_DAY  # visits before it are purged too
    forgotten: dict[str, int] = field(default_factory=dict)  # a salted hash of whom: until when, in milliseconds
    forgotten_visits: dict[str, list[list[int]]] = field(default_factory=dict)  # such a hash of a client: [from, until]
    salt: str = ""
    is_private: bool = False  # the folder has been closed to other accounts
    redacted_keys: list[str] | None = None  # the secret_keys that closed days are redacted by; None if they are not
    agents_from: str = ""  # the visits before this day were purged by a release that did not keep their agents
    old_key_before: str = ""  # the closed days before this have addresses hashed under a key that is gone
    registered_with: str = ""  # the Hive database whose partitions are in step with the folders
    schema: str = ""  # the fingerprint of the table definitions that the engine was last given
    rules: str = ""  # the fingerprint of the release's rules that the open days are built, or queued to be built, with
    shaping: str = ""  # that of the settings, as the release that stored them worked it out
    closed_rules: dict[str, str] = field(default_factory=dict)  # a day: what the closed days before it were built with
    dimensions_from: dict[str, str] = field(default_factory=dict)  # for each, the first day that was built with it
    table_files: dict[str, dict[str, int]] = field(default_factory=dict)  # how many each partition was given
    imports: dict[str, Imported] = field(default_factory=dict)  # by table
    project: dict[str, str] = field(default_factory=dict)  # the text of each of its files
    project_from: dict[str, str] = field(default_factory=dict)  # each of its tables' first day by its present stages
    lost_days: list[str] = field(default_factory=list)  # the raw days of the pieces that the tables were built without

    snapshot: str = ""  # the file in HOME that holds the manifest as it once was
    changes: Rows = field(default_factory=dict)  # since then

    # The journal: work is recorded here before it begins and cleared when it is done, so any run can finish it.
    moves: list[list[str]] = field(default_factory=list)  # [from, to]; an empty `to` deletes
    is_repacking: bool = False  # the files loaded in an older format are still to be stored as they would be now
    is_rebuilding: bool = False  # every raw file is to be cleaned again, though the manifest does not say so yet
    queued_days: list[str] = field(default_factory=list)  # those of the raw files that it does say so of
    is_purging: bool = False
    is_erasing: bool = False  # someone in `forgotten` may still be in the raw files
    has_old_versions: bool = False  # of the files that an erasure has replaced, where the storage keeps versions
    erasing_closed: list[list[str]] = field(default_factory=list)  # [table, HQL condition] for rows of closed days
    unloading: list[str] = field(default_factory=list)  # what `unload` was given, until its days are rebuilt
    stale_raw_days: set[str] = field(default_factory=set)
    stale_days: set[str] = field(default_factory=set)
    stale_stages: dict[str, list[str]] = field(default_factory=dict)  # the days that each of the project's is due for
    unreported_files: list[str] = field(default_factory=list)  # cleaned, but no load summary printed yet

    @property
    def is_interrupted(self) -> bool:
        return bool(self.moves) or self.is_purging or self.is_erasing

    def __post_init__(self) -> None:
        self.storage: Storage | None = None
        self.as_stored = b""

    @cached_property
    def manifest(self) -> Manifest:
        """Read on first use, since a query needs none of it."""
        path = f"{HOME}/{self.snapshot}"
        try:
            with _without_collection():
                snapshot = json.loads(self.storage.read(path)) if self.storage and self.snapshot else {}
                found = Manifest(snapshot, self.changes)
        except (*_DAMAGE, FileNotFoundError) as error:
            raise Error(f"{path} is lost or damaged ({error}). Restore the whole warehouse from a backup.") from None
        if self.is_rebuilding:
            self._queue_every_file(found)
        return found

    def queue_rebuild(self) -> None:
        """It needs no manifest, so deploy.sh can do it to a copy of this file alone."""
        self.is_rebuilding = True
        if "manifest" in vars(self):
            self._queue_every_file(self.manifest)

    def _queue_every_file(self, files: Manifest) -> None:
        for file in files.raw.values():
            file.signature = ""
        self.is_rebuilding = False

    def _queued_days(self) -> list[str]:
        if not self.is_rebuilding and "manifest" not in vars(self):
            return self.queued_days
        return sorted({day for file in self.manifest.raw.values() if not file.signature for day in file.days})

    def unbuilt_days(self) -> set[str]:
        """The days that are queued for a build, without looking at the raw folder."""
        return self.stale_days | {day for day in self._queued_days() if day >= self.first_open_day}

    @property
    def raw(self) -> dict[str, RawFile]:
        return self.manifest.raw

    def days(self) -> set[str]:
        """The open days that have requests."""
        return {day for file in self.raw.values() for day in file.days if day >= self.first_open_day}


def entry(storage: Storage) -> Entry | None:
    """The size and time of its file, which change at each save."""
    return next((each for each in storage.entries(HOME) if f"{HOME}/{each.name}" == PATH), None)


def read(storage: Storage) -> State | None:
    if not storage.exists(PATH):
        return None
    try:
        stored = json.loads(content := storage.read(PATH))
        version = stored["format_version"]
        if version > FORMAT_VERSION:
            raise Error(
                f"the warehouse {storage.name} has format version {version}, and this Clickcomb knows only"
                f" up to {FORMAT_VERSION}. It was written by a newer release: upgrade Clickcomb. Nothing was changed."
            )
        if version == 1:
            _upgrade_format_1(stored)
        stored.setdefault("agents_from", stored["first_visit_day"])
        if version < 3:
            stored["is_repacking"] = True
        state = State(**stored | {key: set(stored[key]) for key in ("stale_raw_days", "stale_days")})
    except _DAMAGE as error:
        raise Error(f"{storage.name}/{PATH} is damaged ({error}). {_remedy(storage)}") from None
    state.storage, state.as_stored = storage, content
    return state


def require_not_lost(storage: Storage) -> None:
    """For a folder without a state. Only a shipper's raw files can come before the first one."""
    if storage.exists(COPY) or storage.days("dwd_ledger") or storage.days("dw_visit"):
        raise Error(
            f"{storage.name}/{PATH} is missing. It holds the settings, the files loaded, the closed days and whom to"
            f" forget, so without it history would be rebuilt wrongly.\nNothing was changed. {_remedy(storage)}"
        )


def require_newest(storage: Storage, state: State) -> None:
    """For the holder of the lock. An older state would take purged days for lost, and later pieces for a shipper's."""
    if state.saves < _least_saves(storage):
        raise Error(
            f"{storage.name}/{PATH} is older than the tables, as when it alone was restored. Going on could empty"
            f" closed days, or count lines twice.\nNothing was changed. {_remedy(storage)}"
        )


def _least_saves(storage: Storage) -> int:
    return int(storage.read(LEAST_SAVES)) if storage.exists(LEAST_SAVES) else 0


def _remedy(storage: Storage) -> str:
    with suppress(FileNotFoundError, *_DAMAGE):
        if json.loads(storage.read(COPY))["saves"] >= _least_saves(storage):
            return f"Copy {storage.name}/{COPY} to that name."
    return "Restore the whole warehouse from a backup, or load the logs into a new one with --config."


def _upgrade_format_1(stored: dict[str, Any]) -> None:
    """In memory only, so that a reader changes nothing."""
    stored["unreported_files"] = stored.pop("untold")
    stored["rules"] = RULES_OF_FORMAT_1
    if stored["first_open_day"] != EARLIEST_DAY:
        stored["closed_rules"] = {stored["first_open_day"]: RULES_OF_FORMAT_1}
    queued = (file for file in stored["raw"].values() if not file["signature"])
    stored["queued_days"] = sorted({day for file in queued for day in file["days"]})
    stored["changes"] = from_format_1(stored.pop("manifest"), stored.pop("seen"), stored.pop("raw"))


def _encoded(state: State) -> bytes:
    return json.dumps({each.name: getattr(state, each.name) for each in fields(state)}, default=sorted).encode()


def write(storage: Storage, state: State) -> None:
    """An unchanged state is not written."""
    state.format_version, older_snapshot = FORMAT_VERSION, state.snapshot
    if "manifest" in vars(state):
        state.queued_days, state.changes = state._queued_days(), state.manifest.changes()
        if sum(map(len, state.changes.values())) > MOST_CHANGES:
            content = json.dumps(state.manifest.take_snapshot(), separators=(",", ":")).encode()
            state.snapshot, state.changes = f"{_SNAPSHOT_PREFIX}{hashlib.sha256(content).hexdigest()[:16]}.json", {}
            storage.write(f"{HOME}/{state.snapshot}", content)
    if _encoded(state) != state.as_stored:
        state.saves += 1
        storage.write(PATH, content := _encoded(state))
        storage.write(COPY, content)
        if state.is_interrupted:
            storage.write(LEAST_SAVES, b"%d" % state.saves)
        state.as_stored = content
    if state.snapshot != older_snapshot:  # which stays, for a reader that has just read the state before this one
        for entry in storage.entries(HOME):
            if entry.name.startswith(_SNAPSHOT_PREFIX) and entry.name not in (state.snapshot, older_snapshot):
                storage.remove(f"{HOME}/{entry.name}")
