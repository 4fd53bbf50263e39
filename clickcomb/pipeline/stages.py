"""Runs the files of hql/daily/ over ranges of days, and empties the partitions that they no longer yield."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import product
from typing import Literal, NamedTuple

from ..common import log
from ..common.days import DayRange
from ..common.errors import InputError
from ..common.files import STAGES
from ..common.phrases import span
from ..engines.incremental import IncrementalEngine, IncrementalInsert
from ..sql import scripts
from ..storage import RAW, Entry, partition_values
from ..warehouse.session import Warehouse

Scope = Callable[[dict[str, str]], bool]


class Stage(NamedTuple):
    name: str
    script: str

    @property
    def days(self) -> str:
        """Its header has `-- Days: raw` if first_day and last_day name raw partitions. The default is `site`."""
        declared = re.search(r"^-- Days:(.*)", self.script, re.MULTILINE | re.IGNORECASE)
        days = declared[1].strip().lower() if declared else "site"
        if days not in ("raw", "site"):
            raise InputError(f"hql/daily/{self.name}.hql has `-- Days: {days}`; expected raw or site.")
        return days

    @property
    def looks_back(self) -> int:
        """Its header has `-- Looks back: N days` if a day's rows read further back than the day before."""
        declared = re.search(r"^-- Looks back:(.*)", self.script, re.MULTILINE | re.IGNORECASE)
        number = re.match(r" *(\d{1,3}) days?\b", declared[1] if declared else "1 day")
        if not number:
            raise InputError(f"hql/daily/{self.name}.hql has a `-- Looks back:` that is not like `7 days`.")
        return int(number[1])

    @property
    def is_by_file(self) -> bool:
        """Its header has `-- Rows: by file` if each row depends only on the raw file that its file_name names."""
        return bool(re.search(r"^-- Rows: by file\b", self.script, re.MULTILINE | re.IGNORECASE))

    @property
    def targets(self) -> list[str]:
        """The tables that it overwrites, however the statements are spelled."""
        text = re.sub(r"'(?:\\.|[^'\\])*'|`", "", ";".join(scripts.split(self.script))).lower()
        if re.search(r"\binsert\s+into\b", text):
            raise InputError(f"hql/daily/{self.name}.hql has INSERT INTO, which would add its rows again at each run.")
        return re.findall(r"\binsert\s+overwrite\s+table\s+(?:\w+\.)?(\w+)", text)


def of(days: Literal["raw", "site"]) -> list[Stage]:
    """In the order of their names. All raw stages run before any site stage."""
    found = (Stage(file.stem, file.read_text("utf-8")) for file in sorted(STAGES.glob("*.hql")))
    return [stage for stage in found if stage.days == days]


def look_back() -> int:
    """How many days after its own a line can change."""
    return max([1, *(stage.looks_back for stage in of("site"))])


def steps(stages: Sequence[Stage], ranges: Sequence[DayRange]) -> Iterator[tuple[Stage, DayRange]]:
    """A stage reads the stage before it on neighbouring days, so it waits until that has done every range."""
    return product(stages, ranges)


def statements(warehouse: Warehouse, stage: Stage, days: DayRange) -> Iterator[str]:
    variables = warehouse.usual_variables() | days.variables() | warehouse.script_variables()
    return scripts.expand(stage.script, variables)


def run(
    warehouse: Warehouse, stages: Sequence[Stage], ranges: Sequence[DayRange], unchanged_files: Collection[str] = ()
) -> None:
    """The rows of `unchanged_files` are up to date, so a stage that works by file need not read those again."""
    if ranges:
        warehouse.publish_bundle()
    for stage, days in steps(stages, ranges):
        is_in_scope, engine = _scope(days, warehouse.state.first_open_day), warehouse.engine
        with log.progress(f"{stage.name}, {span(*days)}"):
            if unchanged_files and stage.is_by_file and isinstance(engine, IncrementalEngine):
                folders = (folder for table in stage.targets for folder in partitions(warehouse, table, is_in_scope))
                increment = _incremental_insert(folders, unchanged_files)
                for statement in statements(warehouse, stage, days):
                    engine.execute_incrementally(statement, increment)
            else:
                with replacing(warehouse, stage.targets, is_in_scope):
                    for statement in statements(warehouse, stage, days):
                        warehouse.execute(statement)


def _incremental_insert(folders: Iterable[str], unchanged_files: Collection[str]) -> IncrementalInsert:
    def raw_partition(path: str) -> tuple[str, str]:
        values = partition_values(path)
        return values.get("raw_datestr", values["datestr"]), values["source"]

    names = defaultdict(set)
    for folder, _, name in (path.rpartition("/") for path in unchanged_files):
        names[raw_partition(folder)].add(name)
    return IncrementalInsert(unchanged_files, "file_name", {folder: names[raw_partition(folder)] for folder in folders})


def _scope(days: DayRange, first_open_day: str) -> Scope:
    def is_in_scope(values: dict[str, str]) -> bool:
        if "raw_datestr" in values:
            return days.has(values["raw_datestr"]) and values["datestr"] >= first_open_day
        return days.has(values["datestr"])

    return is_in_scope


@contextmanager
def replacing(warehouse: Warehouse, tables: Sequence[str], is_in_scope: Scope) -> Iterator[None]:
    """Hive overwrites only the partitions that a statement has rows for. Those that it left untouched are stale."""
    before = {table: partitions(warehouse, table, is_in_scope) for table in tables}
    yield
    for table, old in before.items():
        now = partitions(warehouse, table, is_in_scope) if old else {}
        if stale := [folder for folder, files in old.items() if now.get(folder) == files]:
            warehouse.engine.drop_partitions(stale)


def partitions(warehouse: Warehouse, table: str, is_in_scope: Scope) -> dict[str, list[Entry]]:
    """The files of each partition in scope."""
    deciding_key = "raw_datestr" if table == "dwd_request" else "datestr"

    def wanted(folder: str) -> bool:
        values = partition_values(folder)
        return "datestr" in values and (deciding_key not in values or is_in_scope(values))

    found = defaultdict(list)
    for path, entry in warehouse.storage.files(table, wanted).items():
        if deciding_key in partition_values(folder := path.rpartition("/")[0]):
            found[folder].append(entry)
    return found


def sweep(warehouse: Warehouse) -> None:
    """Delete what interrupted Hive statements left in the tables' folders, since it holds rows too."""
    for table in warehouse.schema.definitions.keys() - {RAW}:
        for entry in warehouse.storage.entries(table):
            if entry.name.startswith(".hive-staging"):
                warehouse.storage.remove(f"{table}/{entry.name}")
