"""A DuckDB connection in which the warehouse's tables and views go by their Hive names."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlglot import exp

from ...common.errors import InputError
from ...sql.tables import Table
from ..incremental import IncrementalInsert
from . import dialect, scanning
from .atomic_commit import AtomicCommit
from .catalog import Catalog
from .database import connect
from .listings import File, Listings
from .table_cache import TableCache

_BYTES_FOR_THREADS = 500_000
_CHEAP_BYTES = 10  # of text, or of a table that is in memory, cost as much as one of Parquet


class Session:
    def __init__(self, root: Path, database: str, catalog: Catalog, scratch: Path) -> None:
        self.root = root
        self.database = database
        self.catalog = catalog
        self.commits = AtomicCommit(root)
        self.scratch = scratch / "statement"
        self.cores = min(os.cpu_count() or 1, 8)
        self.added_files: dict[str, Path] = {}
        self.relations: dict[str, dialect.Relation] = {}
        self.tables_read: set[str] = set()
        self.increment: IncrementalInsert | None = None
        self.listings = Listings()
        self.cache: TableCache | None = None
        self._threads, self._input_bytes = 1, 0
        self.duckdb = connect(
            scratch,
            threads=1,
            async_threads=0,
            python_enable_replacements=False,
            # In DuckDB 2.0.1 it makes COUNT(*) OVER (PARTITION BY x) count partitions that WHERE has left out.
            disabled_optimizers="window_self_join",
        )
        # By default a partitioned write holds half a million rows a thread, which more than doubles its cost.
        self.duckdb.execute("SET partitioned_write_flush_threshold = 30000")
        dialect.install(self.duckdb)

    def begin_statement(self) -> None:
        self._input_bytes = 0
        self.relations.clear()
        self.tables_read.clear()
        if self.cache:
            self.cache.begin_statement()
        if not self.scratch.is_dir() or any(self.scratch.iterdir()):
            shutil.rmtree(self.scratch, ignore_errors=True)
            self.scratch.mkdir()

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Raises Conflict if a commit changes one of the tables that the body reads."""
        with self.commits.reading(self.tables_read) as self.listings.versions:
            yield

    def note_input(self, files: Iterable[str | Path], are_cheap: bool = False) -> None:
        """A statement gets every core once it reads enough. Sharing out less costs more than the work."""
        for file in files:
            if self._input_bytes >= _BYTES_FOR_THREADS:
                break
            size = file.status[2] if isinstance(file, File) else os.path.getsize(file)
            self._input_bytes += size // _CHEAP_BYTES if are_cheap else size
        threads = 1 if self._input_bytes < _BYTES_FOR_THREADS else self.cores
        if threads != self._threads:
            readers = "SET async_threads = 0" if threads == 1 else "RESET async_threads"
            self.duckdb.execute(f"SET threads = {threads}; {readers}")
            self._threads = threads

    def add_relation(self, columns: dict[str, exp.DataType], sql: str) -> str:
        """A name for it in this statement. Its SQL is written out in each query, since a view would be bound twice."""
        name = f"_relation{len(self.relations)}"
        self.relations[name] = dialect.relation(sql, columns)
        return name

    def describe(self, sql: str) -> dict[str, exp.DataType]:
        described = self.duckdb.execute(f"DESCRIBE {sql}").fetchall()
        return {name.lower(): exp.DataType.build(kind, dialect="duckdb", udt=True) for name, kind, *_ in described}

    def name_of(self, table: exp.Expr) -> str:
        if not isinstance(table.this, exp.Identifier):
            raise InputError(f"{table.sql('hive')} is not a table.")
        if table.text("db").lower() not in ("", self.database):
            raise InputError(f"there is no database {table.text('db')}; this warehouse is {self.database}.")
        return table.name.lower()

    def files(self, table: Table) -> list[str]:
        skipped = {f"{self.root}/{path}" for path in self.increment.skipped_files} if self.increment else set()
        found = list(scanning.data_files(f"{self.root}/{table.name}{table.subfolder}", list(table.partition_keys)))
        if table.subfolder and not found:
            raise InputError(f"{table.name} has just been replaced, or has lost its file. Ask again, or import it.")
        return [file for file in found if file not in skipped]

    def text_table(self, node: exp.Expr | None) -> Table | None:
        if not isinstance(node, exp.Table) or self.is_cte(node) or node.name in self.relations:
            return None
        found = self.catalog.find(self.name_of(node))
        return found if isinstance(found, Table) and found.is_text else None

    @staticmethod
    def visible_ctes(node: exp.Expr) -> list[exp.CTE]:
        """The WITH queries that a node can name, outermost first."""
        found: list[exp.CTE] = []
        child, scope = None, node
        while True:
            if isinstance(scope, exp.With) and child is not None:
                found = scope.expressions[: child.index] + found
            elif (clause := scope.args.get("with_")) and clause is not child:
                found = clause.expressions + found
            if scope.parent is None:
                return found
            child, scope = scope, scope.parent

    def is_cte(self, table: exp.Table) -> bool:
        return not table.db and any(cte.alias.lower() == table.name.lower() for cte in self.visible_ctes(table))
