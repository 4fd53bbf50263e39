"""`connect`, and one method for each command. docs/python.md is the manual."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any, Self, TypeVar, Unpack

from .common import log
from .common.days import Day, between, optional_day
from .common.errors import Error, InputError
from .common.options import Options
from .common.result import Result, Stream
from .ingest import beacon, inspection, sample_log
from .pipeline import attach, checks, doctor, forget, imports, load, purge, status, tuning, unload
from .pipeline.follow import INTERVAL_SECONDS, Follower
from .pipeline.load import RefusedFiles
from .pipeline.summary import Summary
from .reports import adhoc, catalog, journeys, model, runner, strays, validation
from .reports.changes import alerts, why
from .reports.plan import Answer
from .reports.query import Query, QueryOptions
from .storage.local import LocalStorage
from .warehouse import session, settings_text, starter, state
from .warehouse.session import Warehouse

__all__ = ["Answer", "Connection", "RefusedFiles", "Summary", "connect"]

FileName = str | os.PathLike[str]
Rows = TypeVar("Rows", bound=Result)


def connect(
    warehouse: FileName = "warehouse",
    hive: str | None = None,
    database: str = Options.database,
    config: FileName | None = None,
    node_python: str = Options.node_python,
) -> "Connection":
    """The arguments are the command line's global options."""
    settings_file = None if config is None else Path(config)
    return Connection(Options(os.fspath(warehouse), hive, database, settings_file, node_python))


class Connection:
    """Each call opens the warehouse anew, so it sees the latest load, and threads can share one connection."""

    def __init__(self, options: Options, opened: Warehouse | None = None, quiet: bool = False) -> None:
        self.options = options
        self._opened = opened
        self._is_quiet = quiet
        self._is_closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._is_closed = True

    @contextmanager
    def session(self, quiet: bool = False) -> Iterator["Connection"]:
        """A connection for one thread, whose queries share one engine session: a SET lasts, and Hive starts once.

        A quiet one leaves the warnings of its results unlogged, for a caller that shows them itself.
        """
        with self._open() as warehouse, Connection(self.options, warehouse, quiet) as connection:
            yield connection

    def load(
        self,
        *paths: FileName | Iterable[FileName],
        source: str = "web",
        wait: int = 0,
        follow: bool = False,
        interval: float = INTERVAL_SECONDS,
        stop: threading.Event | None = None,
    ) -> Summary:
        """Store log files, or folders of them, and build every day that they touch.

        With `follow` it goes on as they grow, rotate and appear, until Ctrl-C or `stop`, and gives its last summary.
        """
        named, load_once = list(map(Path, _names(paths))), partial(self._load, source, wait)
        if not follow:
            return load_once(named)
        follower = Follower(self.options, named, load_once, interval, stop)
        with suppress(KeyboardInterrupt):
            follower.run()
        return follower.summary

    def _load(self, source: str, wait: int, paths: list[Path], with_advice: bool = True) -> Summary:
        with self._open_to_write(wait) as warehouse:
            summary = load.load(warehouse, paths, source, with_advice)
            strays.warn(warehouse, summary.built_days)
            return summary

    def run(
        self,
        first_day: Day | None = None,
        last_day: Day | None = None,
        *,
        force: bool = False,
        dry_run: bool = False,
        wait: int = 0,
    ) -> Summary:
        """Build what is stale."""
        window = between(first_day, last_day)
        with session.reading(self.options) if dry_run else self._open_to_write(wait) as warehouse:
            summary = load.run(warehouse, window, force, dry_run)
            strays.warn(warehouse, [] if dry_run else summary.built_days)
            return summary

    def import_file(
        self,
        file: FileName,
        table: str,
        *,
        text: str | Sequence[str] = (),
        decimal: str | None = None,
        encoding: str | None = None,
        wait: int = 0,
    ) -> int:
        """Store a CSV, a Parquet file or a sitemap as a table, in place of any of that name. Gives its row count."""
        with self._open_to_write(wait) as warehouse:
            return imports.import_file(warehouse, Path(file), table, encoding, decimal, _listed(text))

    def drop(self, table: str, *, yes: bool = False, wait: int = 0) -> Summary:
        """Delete an imported table, or all rows of a project's table. Without `yes`, it only logs its plan."""
        with self._open_to_delete(yes, wait) as warehouse:
            return imports.drop(warehouse, table, yes)

    def init(self, folder: FileName) -> None:
        """Write the settings in force and a small project, or the warehouse's own. It overwrites nothing."""
        with session.reading(replace(self.options, hive=None)) as warehouse:
            starter.write(warehouse, Path(folder))

    def unload(self, *names: FileName | Iterable[FileName], yes: bool = False, wait: int = 0) -> Summary:
        """Take files back. Without `yes`, it only logs its plan."""
        with self._open_to_delete(yes, wait) as warehouse:
            return unload.unload(warehouse, _names(names), yes)

    def purge(
        self,
        before: Day | None = None,
        *,
        keep_days: int | None = None,
        visits: bool = False,
        yes: bool = False,
        wait: int = 0,
    ) -> Summary:
        """Close old days for good. Without `yes`, it only logs its plan."""
        if (before is None) == (keep_days is None):
            raise InputError("Give --before DAY or --keep-days N.")
        if keep_days is not None and keep_days not in range(1, 36501):
            raise InputError(f"keep_days is {keep_days!r}; expected 1 to 36500.")
        with self._open_to_delete(yes, wait) as warehouse:
            return purge.purge(warehouse, optional_day(before), keep_days, visits, yes)

    def forget(
        self, ips: str | Sequence[str] = (), users: str | Sequence[str] = (), *, yes: bool = False, wait: int = 0
    ) -> Summary:
        """Erase a person from every layer. Without `yes`, it only logs its plan."""
        if not ips and not users:
            raise InputError("Give --ip ADDRESS or --user NAME.")
        addresses, names = list(map(forget.parse_address, _listed(ips))), list(map(forget.parse_user, _listed(users)))
        with self._open_to_delete(yes, wait) as warehouse:
            return forget.forget(warehouse, addresses, names, yes)

    def attach(self, source: FileName | None = None, *, wait: int = 0) -> None:
        """Register the warehouse's folders with Hive. With `source`, first make it a copy of that warehouse."""
        if not self.options.hive:
            raise InputError("attach registers the warehouse with a Hive server. Give --hive URL.")
        with self._open_to_write(wait) as warehouse:
            attach.attach(warehouse, None if source is None else os.fspath(source), wait)

    def check(self, first_day: Day | None = None, last_day: Day | None = None, *, wait: int | None = None) -> Result:
        """Test the invariants. The result's `ok` is false if one is broken."""
        window = between(first_day, last_day)
        with self._open(wait) as warehouse:
            return self._logged(checks.check(warehouse, window))

    def status(
        self,
        first_day: Day | None = None,
        last_day: Day | None = None,
        *,
        max_age: timedelta | str | None = None,
        wait: int | None = None,
    ) -> Result:
        """Each day's counts and state. With `max_age`, the result's `ok` is false if the data is older or stale."""
        window = between(first_day, last_day)
        age = max_age if isinstance(max_age, timedelta | None) else status.parse_age(str(max_age))
        with self._open(wait) as warehouse:
            return self._logged(status.status(warehouse, window, age))

    def doctor(self) -> Result:
        """Try what a load needs. The result's `ok` is false if something is missing."""
        return self._logged(doctor.doctor(self.options))

    def inspect(self, path: FileName, *, source: str = "web", lines: int = 100_000) -> dict[str, Result]:
        """How a file would be read, as a result for each part."""
        with session.reading(replace(self.options, hive=None)) as warehouse:
            return inspection.inspect(warehouse.settings, Path(path), source, lines)

    def tune(self) -> str:
        """The settings as TOML, with what the data calls for added. It changes nothing."""
        with self._open() as warehouse:
            return tuning.tune(warehouse)

    def sample(self) -> str:
        """A made-up access log to try things with. It changes nothing."""
        return sample_log.text()

    def sql(self, script: str, variables: Mapping[str, str] | None = None) -> Result:
        """Run HQL, and give the rows of its last query."""
        result = Result([], [])
        for stream in self.stream(script, variables):
            result = stream.fetch()
        return result

    def stream(self, script: str, variables: Mapping[str, str] | None = None) -> Iterator[Stream]:
        """Run HQL, and give each query's rows as they are fetched. Read them before asking for the next query's."""
        with self._open() as warehouse:
            yield from adhoc.results(warehouse, script, {name: str(v) for name, v in (variables or {}).items()})

    def query(self, metrics: Sequence[str], by: Sequence[str] = (), **options: Unpack[QueryOptions]) -> Answer:
        """Metrics, with a row for each value of the dimensions in `by`."""
        return self._answer(runner.run, Query.of(_listed(metrics), _listed(by)).with_options(**options))

    def vocabulary(self) -> Result:
        """The metrics and dimensions that `query` knows."""
        with self._open() as warehouse:
            return model.of(warehouse).listing()

    def report(self, name: FileName | None = None, **options: Unpack[QueryOptions]) -> Answer:
        """Run a report of ours or of the project, or a .hql file. Without a name, list the reports."""
        with self._open() as warehouse:
            if name is None:
                return catalog.listing(warehouse.project.reports)
            query = catalog.find(os.fspath(name), warehouse.project.reports).with_options(**options)
            return self._logged(runner.run(warehouse, query))

    def funnel(self, pages: Sequence[str], by: Sequence[str] = (), **options: Unpack[QueryOptions]) -> Answer:
        """Count the visits that see these pages, or have these events, in order. `by` gives a funnel for each value."""
        return self._answer(journeys.funnel, Query().split_by(_listed(by)).with_options(**options), _listed(pages))

    def paths(
        self,
        *,
        length: int | None = None,
        page: str | None = None,
        visit: str | None = None,
        visitor: str | None = None,
        **options: Unpack[QueryOptions],
    ) -> Answer:
        """Common sequences of pages, a page's neighbours, or the clicks of one visit or visitor."""
        if sum(option is not None for option in (length, page, visit, visitor)) > 1:
            raise InputError("Give only one of --length, --page, --visit and --visitor.")
        query = Query().with_options(**options)
        if page is not None:
            return self._answer(journeys.neighbours, query, page)
        if visit is not None or visitor is not None:
            return self._answer(
                journeys.clicks, query, "visitor_id" if visit is None else "visit_id", visit or visitor or ""
            )
        return self._answer(journeys.sequences, query, length)

    def why(
        self,
        metric: str,
        first_day: Day | None = None,
        last_day: Day | None = None,
        *,
        period: str | None = None,
        filters: Sequence[str] = (),
        include_bots: bool = False,
    ) -> Answer:
        """What made the metric change, the largest cause first. The first note says it in a sentence."""
        query = Query.of(_listed(metric)).with_options(first_day, last_day, period, filters, include_bots)
        return self._answer(why.run, query)

    def alerts(self, first_day: Day | None = None, last_day: Day | None = None, *, period: str | None = None) -> Answer:
        """A row for each alert that fires, by default yesterday. The result's `ok` is false if there is one."""
        return self._answer(alerts.run, Query().with_options(first_day, last_day, period))

    def dashboard(
        self,
        first_day: Day | None = None,
        last_day: Day | None = None,
        *,
        period: str | None = None,
        filters: Sequence[str] = (),
        include_bots: bool = False,
        funnel: Sequence[str] = (),
        title: str | None = None,
    ) -> str:
        """The dashboard as one HTML page that needs no network."""
        from .dashboard import page, view  # on first use, since Jinja and Flask are slow to import

        asked = Query().with_options(first_day=first_day, last_day=last_day, period=period, filters=filters)
        chosen = view.View("", asked.period, asked.first_day, asked.last_day, asked.filters, include_bots)
        with self._open() as warehouse:
            return page.export(warehouse, chosen.but(steps=tuple(funnel)), title, self._is_quiet)

    def serve(
        self,
        port: int = 8000,
        host: str = "127.0.0.1",
        *,
        title: str | None = None,
        follow: FileName | Iterable[FileName] | None = None,
        source: str = "web",
        interval: float = INTERVAL_SECONDS,
    ) -> None:
        """Serve the dashboard until the process is interrupted. It loads the logs in `follow` as they grow."""
        from .dashboard import server

        if follow is None:
            server.serve(self.options, host, port, title)
            return
        follower = Follower(self.options, list(map(Path, _names([follow]))), partial(self._load, source, 0), interval)
        with suppress(KeyboardInterrupt), follower.in_background():
            # The follower stores the settings, so a slip in their file need not stop the pages too.
            server.serve(replace(self.options, config=None), host, port, title, follower.is_stalled)

    def beacon(self, folder: FileName) -> str:
        """Write clickcomb.js and clickcomb.gif for the site's root, and give the tag to paste."""
        return beacon.write(Path(_names([folder])[0]))

    def settings(self) -> str:
        """The settings in force as TOML, without the address key."""
        with session.reading(replace(self.options, hive=None)) as opened:
            if not opened.config:
                opened.require_existing()
            return settings_text.as_toml("Settings that are left out have their defaults.", opened.given_settings)

    def _answer(self, run: Callable[..., Answer], query: Query, *arguments: Any) -> Answer:
        with self._open() as warehouse:
            return self._logged(run(warehouse, query, *arguments))

    def _logged(self, result: Rows) -> Rows:
        if not self._is_quiet:
            for emit, messages in ((log.info, result.notes), (log.warn, result.warnings), (log.error, result.errors)):
                for message in messages:
                    emit(message)
        return result

    @contextmanager
    def _open(self, wait: int | None = None) -> Iterator[Warehouse]:
        """With `wait`, as the only writer."""
        if self._is_closed:
            raise Error("this connection is closed. Call clickcomb.connect() again.")
        if self._opened and wait is None:
            self._opened.refresh()
            yield self._opened
            return
        with session.opened(self.options, wait) as warehouse:
            if wait is not None:
                validation.require_valid(warehouse)
            yield warehouse

    @contextmanager
    def _open_to_write(self, wait: int) -> Iterator[Warehouse]:
        with self._open(wait or 0) as warehouse:
            if isinstance(warehouse.storage, LocalStorage) and warehouse.exists and warehouse.scratch:
                warehouse.storage.refuse_root(state.PATH, warehouse.scratch)
            yield warehouse

    @contextmanager
    def _open_to_delete(self, yes: bool, wait: int) -> Iterator[Warehouse]:
        """A plan is worked out on a state of its own, since it changes that in memory."""
        with self._open_to_write(wait) if yes else session.reading(self.options) as warehouse:
            warehouse.require_existing()
            yield warehouse


def _listed(values: str | Sequence[str]) -> list[str]:
    return [values] if isinstance(values, str) else list(values)


def _names(given: Iterable[FileName | Iterable[FileName]]) -> list[str]:
    groups = ([each] if isinstance(each, str | os.PathLike) else each for each in given)
    names = [os.fspath(name) for group in groups for name in group]
    if not names or not all(names):
        raise InputError("no file was given, or its name is empty.")
    return names
