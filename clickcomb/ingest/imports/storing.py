"""An imported table between the warehouse and DuckDB, where it is the table `imported`. No engine takes part."""

import glob
import hashlib
import shutil
import tempfile
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from ...common.errors import InputError
from ...common.files import HQL
from ...common.phrases import quoted
from ...engines.embedded.database import connect
from ...transforms.weblog import formats, identity
from ...warehouse import project_stages
from ...warehouse.schema import Imported, imported_file, personal_in_import
from ...warehouse.session import Warehouse
from .. import eraser
from . import columns


class Draft:
    """A table's rows, until they are stored."""

    def __init__(self, warehouse: Warehouse, name: str, database: duckdb.DuckDBPyConnection, scratch: Path) -> None:
        self._warehouse, self._name = warehouse, name
        self.database, self.scratch = database, scratch

    @property
    def columns(self) -> dict[str, str]:
        table = self.database.table("imported")
        return {c: str(kind).replace("VARCHAR", "STRING") for c, kind in zip(table.columns, table.types, strict=True)}

    @property
    def rows(self) -> int:
        return len(self.database.table("imported"))

    def fetch(self) -> None:
        """Begin with the rows that are stored."""
        path, local = (
            imported_file(self._name, self._warehouse.state.imports[self._name]["columns"]),
            self.scratch / "f",
        )
        if not self._warehouse.storage.exists(path):
            raise InputError(f"the imported table {self._name} has lost its file. Import it again, or `drop` it.")
        with self._warehouse.storage.open(path) as file, local.open("wb") as copy:
            shutil.copyfileobj(file, copy)
        self.database.read_parquet(glob.escape(str(local)), hive_partitioning=False).to_table("imported")

    def keep_types(self, earlier: dict[str, str]) -> None:
        """A column without a value does not show its type, so it keeps the one that it had."""
        for column, kind in earlier.items() - self.columns.items():
            if column in self.columns and not len(self.database.table("imported").filter(f'"{column}" NOT NULL')):
                self.database.execute(f'ALTER TABLE imported ALTER "{column}" TYPE {kind}')

    def delete_forgotten(self) -> int:
        """The rows that name someone who is forgotten, in a personal column."""
        state, before = self._warehouse.state, self.rows
        personal = personal_in_import(self._warehouse.settings, self._name, self.columns) if state.forgotten else {}
        for column, kind in personal.items():
            text = f'CAST("{column}" AS VARCHAR)'
            values = self.database.sql(f"SELECT DISTINCT {text} FROM imported WHERE {text} NOT NULL").fetchall()
            theirs = [[value] for (value,) in values if mark(state.salt, kind, value) in state.forgotten]
            columns.load_cells(self.database, f"their_{column}", ["value"], theirs, self.scratch / "theirs")
            self.database.execute(f"DELETE FROM imported WHERE {text} IN (FROM their_{column})")
        return before - self.rows

    def require_key(self, match: dict[str, str]) -> None:
        """A lookup's key has to be unique, or the join would multiply rows."""
        if missing := sorted(match.keys() - self.columns.keys()):
            raise InputError(
                f"lookups.{self._name}.match names the column {missing[0]}, and the table has only"
                f" {', '.join(self.columns)}.\nNothing was changed."
            )
        dimensions = tomllib.loads((HQL / "metrics.toml").read_text("utf-8"))["dimensions"]
        folds = {column: dimensions.get(ours, {}).get("folds_case") for column, ours in match.items()}
        keys = [f'{"lower" if folds[column] else ""}(CAST("{column}" AS VARCHAR))' for column in match]
        repeats = self.database.sql(
            f"SELECT COUNT(*), {', '.join(keys)} FROM imported WHERE {' AND '.join(f'{key} NOT NULL' for key in keys)}"
            " GROUP BY ALL HAVING COUNT(*) > 1 ORDER BY ALL DESC LIMIT 1"
        )
        for rows, *values in repeats.fetchall():
            key = " and ".join(f"{column} {quoted(value[:100])}" for column, value in zip(match, values, strict=True))
            raise InputError(
                f"the key of lookups.{self._name} is not unique: {rows:,} rows have {key}, so a join would count"
                " twice.\nNothing was changed. Import one row for each key, or match on more columns."
            )

    def as_file(self) -> tuple[Path, Imported]:
        self.database.table("imported").to_parquet(str(local := self.scratch / "rows.parquet"), compression="snappy")
        with local.open("rb") as file:
            return local, Imported(columns=self.columns, digest=hashlib.file_digest(file, "sha256").hexdigest()[:16])

    def replace_rows(self) -> None:
        """For a table that keeps its columns. The rename of its one file is the commit."""
        warehouse, (local, entry) = self._warehouse, self.as_file()
        path, staged = imported_file(self._name, entry["columns"]), f"{self._name}/_next.parquet"
        if warehouse.state.imports[self._name] != entry or not warehouse.storage.exists(path):
            warehouse.state.imports[self._name]["digest"] = ""
            project_stages.queue(warehouse.state, warehouse.state.days(), [self._name])
            warehouse.save()
            warehouse.storage.put(local, staged)
            warehouse.engine.move_files([[staged, path]])
            warehouse.state.imports[self._name] = entry
            warehouse.save()


@contextmanager
def draft(warehouse: Warehouse, name: str) -> Iterator[Draft]:
    with (
        tempfile.TemporaryDirectory(prefix="clickcomb-", dir=warehouse.scratch) as scratch,
        connect(Path(scratch)) as database,
    ):
        yield Draft(warehouse, name, database, Path(scratch))


def mark(salt: str, column: str, value: str) -> str:
    """What State.forgotten has for a value of a personal column."""
    if column == "ip":
        return eraser.mark(salt, "ip", identity.subscriber(formats.addresses.canonical(value)))
    return eraser.mark(salt, "user" if column in ("user_name", "cookie_id") else column, value)


def erase(warehouse: Warehouse, is_plan: bool = False) -> dict[str, int]:
    """Delete the rows of forgotten people from each table that can name some, and give their number."""
    found: dict[str, int] = {}
    for name, entry in warehouse.state.imports.items():
        if personal_in_import(warehouse.settings, name, entry["columns"]):
            with draft(warehouse, name) as table:
                table.fetch()
                if found.setdefault(name, table.delete_forgotten()) and not is_plan:
                    table.replace_rows()
        if not is_plan:
            sweep(warehouse, name)
    return found


def sweep(warehouse: Warehouse, name: str) -> None:
    """Delete the table's rows with earlier columns, and what an interrupted import left, since they hold people too."""
    entry = warehouse.state.imports.get(name)
    current = imported_file(name, entry["columns"]).split("/")[1] if entry else ""
    others = [f"{name}/{each.name}" for each in warehouse.storage.entries(name) if each.name != current]
    for path in others if entry else [name]:
        warehouse.storage.remove(path)
