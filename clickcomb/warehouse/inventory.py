"""How many files each day of a table was written with, so that a deleted one is noticed without a query."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from ..common.days import DayRange
from ..common.phrases import count, span
from .session import Warehouse


def _files_by_day(warehouse: Warehouse, table: str, is_wanted: Callable[[str], bool]) -> Counter[str]:
    """The tables that are partitioned as the raw files are have dwd_ledger to count their rows."""

    def day(path: str) -> str:
        return path.split("/")[1].removeprefix("datestr=")

    files = warehouse.storage.files(table, lambda folder: is_wanted(day(folder)) and "/source=" not in folder)
    return Counter(map(day, files))


def record(warehouse: Warehouse, table: str, is_rewritten: Callable[[str], bool]) -> None:
    """For the writer of those days. The next save of the state keeps it."""
    others = {day: files for day, files in warehouse.state.table_files.get(table, {}).items() if not is_rewritten(day)}
    warehouse.state.table_files[table] = dict(sorted((others | _files_by_day(warehouse, table, is_rewritten)).items()))


def short_days(warehouse: Warehouse, table: str, is_wanted: Callable[[str], bool]) -> list[str]:
    """The days that have lost a file, apart from those that a command is still to write."""
    state = warehouse.state
    written = {day: files for day, files in state.table_files.get(table, {}).items() if is_wanted(day)}
    if not written or state.is_interrupted:
        return []
    found = _files_by_day(warehouse, table, written.__contains__)
    return [day for day, files in written.items() if found[day] < files and day not in state.stale_days]


def losses(warehouse: Warehouse, tables: Iterable[str], days: DayRange) -> Iterator[tuple[str, DayRange]]:
    """A sentence, with its days, for each loss that makes an answer from these tables short."""
    state = warehouse.state
    if lost := list(filter(days.widened().has, state.lost_days)):
        sentence = f"a raw file of {span(lost[0], lost[-1])} is lost, so the figures lack its lines."
        yield f"{sentence} `check` names the log to load again.", DayRange(lost[0], lost[-1])
    for table in sorted(tables):
        if lost := short_days(warehouse, table, days.has):
            remedy = "`run` builds them again" if lost[0] >= state.first_open_day else "Closed days need a backup"
            sentence = f"{table} has lost files of {count(len(lost), 'day')}, {span(lost[0], lost[-1])}"
            yield f"{sentence}, so the figures are short. {remedy}.", DayRange(lost[0], lost[-1])
