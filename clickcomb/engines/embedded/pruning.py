"""Which of a table's files a query needs, going by what its WHERE clause asks of the partition keys."""

import threading
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from cachetools import LRUCache
from sqlglot import exp

from ...sql.tables import Table
from . import dialect, scanning
from .listings import File
from .session import Session

_NULL_FOLDERS = ("NULL", "__HIVE_DEFAULT_PARTITION__")
_TEXT = exp.DataType.build("text")
# By the query, which spells out the partitions. The stages ask the same of table after table.
_answers: LRUCache[str, set[tuple[str, ...]]] = LRUCache(64)
_lock = threading.Lock()


def parquet_files(session: Session, table: Table, node: exp.Expr) -> list[File]:
    """Key by key, so that the folders below one that is left out need not be opened."""
    if not table.partition_keys:
        return list(map(File, session.files(table)))
    folders = [f"{session.root}/{table.name}"]
    for key, kind in table.partition_keys.items():
        values = dict(each for above in folders for each in session.listings.partitions(table.name, above, key).items())
        kept = set(values.values())
        kept = _values_passing(session, node, key, kept) if kind.is_type("text") else kept
        folders = [path for path, value in values.items() if value in kept or value in _NULL_FOLDERS]
    return [file for folder in folders for file in session.listings.files(table.name, folder)]


def _values_passing(session: Session, node: exp.Expr, key: str, values: set[str]) -> set[str]:
    conditions = [condition for condition in _conditions(node, [key])[0] if condition.find(exp.Column)]
    if len(conditions) == 1 and (ends := _plain_range(conditions[0])):  # the usual case, which needs no query
        return {value for value in values if ends[0] <= value <= ends[1]}
    if len(values) <= scanning.FEW_FOLDERS or not conditions:
        return values
    return {value for (value,) in _passing(session, {key: _TEXT}, ([value] for value in sorted(values)), conditions)}


def _plain_range(condition: exp.Expr) -> tuple[str, str] | None:
    """The ends of `column BETWEEN 'text' AND 'text'`."""
    if isinstance(condition, exp.Between) and isinstance(condition.this, exp.Column):
        low, high = condition.args["low"], condition.args["high"]
        if low.is_string and high.is_string and not condition.args.get("symmetric"):
            return low.name, high.name
    return None


def text_files(session: Session, table: Table, node: exp.Expr) -> tuple[list[Path], bool]:
    """The files, and whether every line in them passes the WHERE clause."""
    files = [Path(file) for file in session.files(table)]
    conditions, is_all = _conditions(node, list(table.partition_keys))
    if not files or not conditions:
        return files, is_all or not files
    partitions = {file.parent: scanning.partition_of(file, table) for file in files}
    kept = _passing(session, table.partition_keys, partitions.values(), conditions)
    return [file for file in files if tuple(partitions[file.parent]) in kept], is_all


def _conditions(node: exp.Expr, keys: Sequence[str]) -> tuple[list[exp.Expr], bool]:
    """The parts of the WHERE clause that are about these keys of the table alone, and whether it has no others."""
    select = node.parent.parent if isinstance(node.parent, exp.From) else None
    if not isinstance(select, exp.Select) or any(j.side not in ("", "LEFT") for j in select.args.get("joins") or ()):
        return [], False
    is_alone = not select.args.get("joins")
    names = {node.alias_or_name.lower(), *([""] if is_alone else [])}
    where = select.args["where"].this.unnest() if select.args.get("where") else None
    conditions = list(where.flatten()) if isinstance(where, exp.And) else [where] if where else []
    usable = [
        condition
        for condition in conditions
        if all(
            column.name.lower() in keys and column.table.lower() in names for column in condition.find_all(exp.Column)
        )
        and not condition.find(exp.Select, exp.Rand)
    ]
    return usable, is_alone and len(usable) == len(conditions)


def _passing(
    session: Session,
    keys: Mapping[str, exp.DataType],
    partitions: Iterable[Sequence[str]],
    conditions: Sequence[exp.Expr],
) -> set[tuple[str, ...]]:
    rows = ", ".join(f"({', '.join(map(dialect.literal, values))})" for values in partitions)
    columns = ", ".join(f'"{key}"' for key in keys)
    table = dialect.relation(f"FROM (VALUES {rows}) t({columns})", keys)
    copies = [condition.copy() for condition in conditions]
    for column in (column for condition in copies for column in condition.find_all(exp.Column)):
        column.set("table", None)
    where = exp.Where(this=exp.and_(*copies, copy=False))
    query = exp.Select(
        expressions=[exp.Star()], from_=exp.From(this=exp.Table(this=exp.to_identifier("t"))), where=where
    )
    sql = dialect.translate(query, {"t": table}).sql
    with _lock:
        known = None if "now()" in sql else _answers.get(sql)
    if known is None:
        known = set(session.duckdb.execute(sql).fetchall())
        with _lock:
            _answers[sql] = known
    return known
