"""Runs one HQL statement at a time on DuckDB."""

import json
import re
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime
from pathlib import Path
from typing import Any

import duckdb
from sqlglot import exp

from ...common.errors import Error, InputError
from ...common.result import Stream
from ...sql import parser
from ...sql.definitions import Definition
from ..base import Engine, name_taken
from ..incremental import IncrementalInsert
from . import binding, ddl, incremental, transform, writing
from .atomic_commit import Conflict
from .catalog import Catalog
from .session import Session
from .table_cache import TableCache

_ATTEMPTS = 20
_PLAIN = {str, int, float, bool, type(None)}
_WRONG_QUERY = (duckdb.BinderException, duckdb.CatalogException, duckdb.ParserException, duckdb.DataError)


class EmbeddedEngine(Engine):
    python = f'"{sys.executable}"'.replace("'", "\\'")
    metastore = ""

    def __init__(self, root: Path, database: str, definitions: Mapping[str, Definition], scratch: Path | None) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="clickcomb-", dir=scratch)
        self._session = Session(root, database.lower(), Catalog(root, definitions), Path(self._scratch.name))
        if not scratch:  # a writer needs its memory
            self._session.cache = TableCache(self._session.duckdb, self._session.note_input)

    def execute(self, statement: str) -> Stream | None:
        try:
            for _ in range(_ATTEMPTS):
                with suppress(Conflict):
                    return self._execute(statement)
                if self._session.cache:
                    self._session.cache.clear()  # a copy may hold half of that commit
            raise Error(
                f"loads changed the tables under this query {_ATTEMPTS} times. Narrow it, or run it between two loads."
            )
        except duckdb.Error as error:
            raise _failure(error) from None
        except RecursionError:
            raise InputError("the embedded engine does not run a query that is nested this deeply.") from None
        except RuntimeError as error:
            if isinstance(error.__context__ or error.__cause__, KeyboardInterrupt) or "interrupted" in str(error):
                raise KeyboardInterrupt from None
            raise

    def cancel(self) -> None:
        super().cancel()
        self._session.duckdb.interrupt()

    def execute_incrementally(self, statement: str, increment: IncrementalInsert) -> None:
        self._session.increment = increment
        try:
            self.execute(statement)
        finally:
            self._session.increment = None

    def _execute(self, statement: str) -> Stream | None:
        self._refuse_if_cancelled()
        session = self._session
        match statement.lower().replace("`", "").split(maxsplit=3):
            case ["set" | "reset" | "msck" | "analyze", *_] | ["add", "jar" | "jars", *_]:
                return None
            case ["use", session.database]:
                return None
            case ["add", "file" | "files" as word, _, *_]:
                self._add_files(statement.split(maxsplit=2)[2], several=word == "files")
                return None
            case ["show", *what]:
                return ddl.show(session, what)
        session.begin_statement()
        tree, *inserts = parser.parse(statement)
        if inserts or isinstance(tree, exp.Insert):
            self._insert(tree if inserts else None, inserts or [tree])
        elif isinstance(tree, exp.Query):
            return self._select(tree)
        elif isinstance(tree, exp.Create):
            ddl.create(session, tree, statement)
        elif isinstance(tree, exp.Drop):
            ddl.drop(session, tree)
        elif isinstance(tree, exp.Describe):
            return ddl.describe(session, tree.this)
        else:
            start = " ".join(statement.split()[:3])
            raise InputError(f"syntax error, or a statement that the embedded engine does not run: {start}")
        return None

    def _add_files(self, paths: str, several: bool) -> None:
        for path in paths.split() if several else [paths]:
            file = Path(re.sub("^file:(//)?", "", path)).absolute()
            if not file.exists():
                raise InputError(f"ADD FILE: there is no {file}.")
            self._session.added_files[file.name] = file

    def _select(self, query: exp.Query) -> Stream:
        with self._session.reading():  # the rows are copied, so later commits leave them alone
            sql, columns = binding.compile_query(self._session, query)
            self._session.duckdb.execute(f"CREATE OR REPLACE TABLE _result AS {sql}")
        return Stream([name for name, _ in columns], self._rows())

    def _rows(self) -> Iterator[Sequence[Any]]:
        cursor = self._session.duckdb.execute("FROM _result")
        while batch := cursor.fetchmany(2048):
            if {type(value) for row in batch for value in row} <= _PLAIN:
                yield from map(list, batch)
            else:
                yield from ([_as_hive_gives_it(value) for value in row] for row in batch)

    def _insert(self, source: exp.Expr | None, inserts: list[exp.Expr]) -> None:
        """Several inserts from one source share one run of its scripts, and are committed together."""
        staged, replaced = self._session.scratch / "staged", []
        with self._session.reading():
            if source:
                transform.run_all(self._session, source, binding.bind)
                binding.drop_unused_ctes(source, inserts)
            for insert in inserts:
                shared = (source if insert is inserts[-1] else source.copy()).args if source else {}
                for clause in ("with_", "from_", "joins", "laterals"):
                    if shared.get(clause):
                        insert.expression.set(clause, shared[clause])
                replaced += writing.insert(self._session, insert, staged)
            if increment := self._session.increment:
                tables = [self._session.name_of(insert.this) for insert in inserts]
                replaced = list(incremental.delete_others(self._session, increment, tables, staged))
        self._session.commits.commit(staged, replaced)

    def define(self, is_in_step: bool) -> None:
        """The catalog reads the definitions when a query names them, so only a clash of names needs care."""
        catalog = self._session.catalog
        for name in sorted(catalog.user_names() & catalog.shipped.keys()):
            raise name_taken(name)

    def require_own(self) -> None:
        """The tables are the folders."""

    def find_partitions(self, table: str) -> None:
        """Every query lists the folders anew."""

    def drop_partitions(self, folders: Sequence[str]) -> None:
        self._session.commits.commit(None, folders)

    def move_files(self, moves: Sequence[Sequence[str]]) -> None:
        self._session.commits.move(moves)

    def close(self) -> None:
        self._session.duckdb.close()
        self._scratch.cleanup()


def _as_hive_gives_it(value: object) -> object:
    if isinstance(value, list | dict):
        return json.dumps(value, separators=(",", ":"), ensure_ascii=False, default=str)
    if isinstance(value, datetime):
        return value.replace(tzinfo=None).isoformat(" ")
    return str(value) if isinstance(value, date) else value


def _failure(error: duckdb.Error) -> Error:
    """DuckDB's message on one line, without its quotation of SQL that the user never wrote."""
    message = " ".join(re.split(r"\n\nLINE |\n\tCandidate functions|\sEither add it", str(error))[0].split())
    message = re.sub(r"^\w+( \w+)* Error: ", "", message).replace("Candidate bindings:", "Nearest:")
    if isinstance(error, duckdb.OutOfMemoryException):
        message = f"{message.partition('Possible')[0]} Allow more with CLICKCOMB_MEMORY=4GB, or free some disk space."
    return (InputError if isinstance(error, _WRONG_QUERY) else Error)(message[:600])
