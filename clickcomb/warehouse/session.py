"""One warehouse while a command works on it: its folder, state, settings and engine."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from ..common import log
from ..common.days import DayRange
from ..common.errors import Error, InputError, from_os
from ..common.files import HQL
from ..common.options import Options
from ..common.result import Notice, Stream
from ..engines import Engine, open_engine
from ..sql import scripts
from ..sql.definitions import Definition
from ..storage import EMBEDDED, HOME, RAW, Entry, open_storage
from ..transforms.weblog import enrich
from ..transforms.weblog import settings as site_settings
from . import bundle, dimensions, project_stages, settings, state
from .bundle import Bundle
from .project import Project
from .schema import Schema

BUNDLES = f"{HOME}/bundles"


class Warehouse:
    def __init__(self, options: Options, cleanup: ExitStack, wait_seconds: int | None) -> None:
        """With `wait_seconds`, this is the only writer. Settings and server are tried before anything is touched."""
        self.options = options
        self._cleanup = cleanup
        self._config_file = settings.read(options.config) if options.config else None
        self.storage = open_storage(options.warehouse)
        self.scratch: Path | None = None
        self._definitions: dict[str, Definition] = {}  # the engine reads them here, so they are changed in place
        if options.hive:
            self.engine  # noqa: B018
        if wait_seconds is not None:
            self.scratch = cleanup.enter_context(self.storage.writing(wait_seconds))
        self._statement = 0
        cleanup.callback(self._end_statement)
        self.read_state()
        if options.hive and self.exists:
            self.engine.require_own()

    def refresh(self) -> None:
        """For a reader that stays open: read the state again if a writer has been at work."""
        if self.storage.entries(HOME) != self._home_files:
            self.read_state()
            vars(self).pop("bundle", None)

    def read_state(self) -> None:
        self._home_files: list[Entry] = self.storage.entries(HOME)
        stored = state.read(self.storage)
        self.exists = stored is not None
        self.state = stored or state.State()
        self.config = self._config_file and settings.keeping_privacy(self._config_file, self.state.settings)
        self.settings = self.config.settings if self.config else self.stored_settings
        self.project = Project(self.config.project if self.config else self.state.project, self.settings.project)
        self.read_schema(self.stored_settings)

    def read_schema(self, stored: site_settings.Settings) -> None:
        """For the settings that are stored, or are about to be. `configured_schema` is what --config would make it."""
        self.schema = Schema(stored, self.state.imports, Project(self.state.project, stored.project))
        self.configured_schema = Schema(self.settings, self.state.imports, self.project) if self.config else self.schema
        if "engine" in vars(self):
            self._define()

    def _define(self) -> None:
        self._definitions.clear()
        self._definitions.update(self.schema.definitions)

    @cached_property
    def engine(self) -> Engine:
        """Opened on first use: a load that finds nothing new needs no engine."""
        if "schema" in vars(self):
            self._define()
        engine = open_engine(self.options, self.storage, self._definitions, self.scratch)
        self._cleanup.callback(engine.close)
        return engine

    def require_existing(self) -> None:
        if not self.exists and not self.storage.exists(RAW):
            raise InputError(f"there is no warehouse at {self.storage.name}. Load a log first, or give --warehouse.")

    def execute(self, statement: str) -> Stream | None:
        if self._is_hive_behind:
            self._is_hive_behind = False
            try:
                self.engine.define(is_in_step=True)
            except Error as error:
                log.warn(f"Hive lacks this release's new columns and tables until the next `run` or `attach`: {error}")
        self._end_statement()
        stream = self.engine.execute(statement)
        return stream and stream._replace(rows=self._while_current(iter(stream.rows), self._statement))

    def _end_statement(self) -> None:
        self._statement += 1

    def _while_current(self, rows: Iterator[Sequence[Any]], statement: int) -> Iterator[Sequence[Any]]:
        """An engine has one cursor, which would go on with the next statement's rows."""
        while statement == self._statement:
            if (row := next(rows, None)) is None:
                return
            yield row
        raise Error("a stream's rows must be read before its session runs another statement or ends. Use sql().")

    @cached_property
    def _is_hive_behind(self) -> bool:
        """An older release registered the database. Adding to it changes no file, so a reader may do that too."""
        is_registered = self.options.hive and self.state.registered_with == self.engine.metastore
        return bool(is_registered) and self.state.schema != self.schema.fingerprint

    def usual_variables(self) -> dict[str, str]:
        """What any script may use without its caller giving it."""
        return {"first_open_day": self.state.first_open_day}

    def results(self, script: str, /, **variables: str) -> Iterator[Stream]:
        """Run a script, and give the rows of each query in it."""
        for statement in scripts.expand(script, self.usual_variables() | variables):
            if stream := self.execute(statement):
                yield stream

    def run(self, name: str, /, **variables: str) -> list[dict[str, Any]]:
        """Run a shipped file, such as "ops/status", and give its rows."""
        script = scripts.without_defaults((HQL / f"{name}.hql").read_text("utf-8"))
        return [record for stream in self.results(script, **variables) for record in stream.fetch().records()]

    def listed_tables(self) -> set[str]:
        """The engine's tables and views, with those that were made in SQL. Spark has them in a second column."""
        if self.options.database.lower() not in {
            row[0] for each in self.results("SHOW DATABASES") for row in each.rows
        }:
            return set()
        names = {name for result in self.results("SHOW TABLES") for row in result.rows for name in row[-2:]}
        return {name for name in names if isinstance(name, str)} - {self.options.database}

    def closed_days(self, table: str) -> list[str]:
        return [day for day in self.storage.days(table) if day < self.state.first_open_day]

    def make_private(self) -> None:
        """Once for each warehouse, so that access which its owner grants later stays."""
        added = (entry.name.removesuffix(".hql") for entry in self.storage.entries(f"{EMBEDDED}/catalog"))
        self.storage.make_private([HOME, EMBEDDED, *self.schema.tables(), *added])
        self.state.is_private = True

    def save(self) -> None:
        if not self.state.is_private:
            self.make_private()
        state.write(self.storage, self.state)
        self.exists = True

    @property
    def stored_settings(self) -> site_settings.Settings:
        return site_settings.parse(self.state.settings)

    @property
    def given_settings(self) -> dict[str, Any]:
        """Those in force, as their file had them."""
        return self.config.given if self.config else self.state.settings

    @property
    def has_new_settings(self) -> bool:
        return settings.fingerprint(self.settings) != settings.fingerprint(self.stored_settings)

    def unbuilt(self, tables: Iterable[str], days: DayRange) -> Iterator[Notice]:
        """For an answer from these tables: those of the project that are not as its stages would have them."""
        return project_stages.notices(self.state, self.project, tables, days)

    @cached_property
    def release_rules(self) -> str:
        return bundle.rules_fingerprint()

    @property
    def has_new_rules(self) -> bool:
        return self.exists and self.state.rules != self.release_rules

    @property
    def open_rules(self) -> str:
        """What the open days are built with, in the form of State.closed_rules."""
        if self.state.shaping:
            return f"{self.state.rules} {self.state.shaping}"
        # An older release kept no fingerprint of its settings, and ours would differ from its own.
        last_closed = max(self.state.closed_rules.items(), default=("", ""))[1]
        return last_closed if last_closed.startswith(self.state.rules) else self.state.rules

    def rule_changes(self, days: list[str]) -> list[str]:
        """Those of these days, which are in order, that were built with other rules than the one before."""
        periods, current = sorted(self.state.closed_rules.items()), self.open_rules
        rules = [next((rules for end, rules in periods if day < end), current) for day in days]
        return [day for day, before, own in zip(days[1:], rules, rules[1:], strict=False) if before != own]

    @cached_property
    def bundle(self) -> Bundle:
        """It takes each database from its configured path where this machine has that, or else from our copy."""
        config = self.config or settings.Config(self.state.settings, self.settings)
        for name, (table, key) in settings.DATABASES.items():
            if name not in config.databases and (path := config.given.get(table, {}).get(key)):
                is_here = Path(path).exists()
                config.databases[name] = Path(path).read_bytes() if is_here else self.storage.read(f"{HOME}/{name}")
        if config.databases and not self.config:
            enrich.validate(self.settings, *map(config.databases.get, settings.DATABASES))
        if self.scratch:
            self.keep_databases(config.databases)
        return Bundle(config)

    def keep_databases(self, databases: dict[str, bytes]) -> None:
        for name, content in databases.items():
            if not self.storage.exists(f"{HOME}/{name}") or self.storage.read(f"{HOME}/{name}") != content:
                self.storage.write(f"{HOME}/{name}", content)

    def script_variables(self) -> dict[str, str]:
        """What a stage needs to name the bundle, and the columns of [dimensions]."""
        folder, columns = f"{self.storage.uri}/{BUNDLES}", dimensions.variables(self.settings)
        return {"python": self.engine.python, "bundle_folder": folder, "bundle": self.bundle.name, **columns}

    def publish_bundle(self) -> None:
        """A writer also deletes the older bundles, since they hold older settings."""
        present = {entry.name for entry in self.storage.entries(BUNDLES)}
        if self.bundle.name not in present:
            self.storage.write(f"{BUNDLES}/{self.bundle.name}", self.bundle.content())
        for name in present - {self.bundle.name} if self.scratch else ():
            self.storage.remove(f"{BUNDLES}/{name}")


@contextmanager
def opened(options: Options, wait_seconds: int | None) -> Iterator[Warehouse]:
    """With `wait_seconds` it takes the writer's lock, so a reader too can use that to see no load half done."""
    try:
        with ExitStack() as cleanup:
            yield Warehouse(options, cleanup, wait_seconds)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise from_os(error) from error


def reading(options: Options) -> AbstractContextManager[Warehouse]:
    return opened(options, None)


def writing(options: Options, wait_seconds: int = 0) -> AbstractContextManager[Warehouse]:
    return opened(options, wait_seconds)
