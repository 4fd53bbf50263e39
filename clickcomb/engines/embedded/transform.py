"""SELECT TRANSFORM: feeds the real script the rows that Hive would, in the order that the query asks for."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

import duckdb
from sqlglot import exp

from ...common.errors import InputError
from ...sql.tables import Table
from . import pruning, scanning, scripts, textfiles
from .dialect import Relation, direction, literal, spelled
from .session import Session

# Below these, a second process costs more to start than it saves.
ROWS_A_PROCESS = 10_000
BYTES_A_PROCESS = 1 << 20
_SHARES = 840  # any number of processes up to eight divides it
_INPUT = "_script_input"
_LONGEST_ROW_BYTES = 16_000_000
_STRING = exp.DataType.build("text")
Columns = dict[str, exp.DataType]
Bind = Callable[[Session, exp.Expr], Relation]  # gives DuckDB's SQL for the query that feeds a script


class RowFormat(NamedTuple):
    separator: str
    null: str

    def line(self, rows: Relation) -> str:
        """SQL for the text of a row, without the columns that only order it."""
        sent = (f"#{place}::TEXT" for place, (name, _) in enumerate(rows.columns, 1) if not name.startswith("_key"))
        fields = (f"coalesce({each}, {literal(self.null)})" if self.null else each for each in sent)
        return f"concat({f', {literal(self.separator)}, '.join(fields)}, '')"


def run_all(session: Session, tree: exp.Expr, bind: Bind) -> None:
    """Run each TRANSFORM, innermost first, and leave in its place a query of the script's output."""
    for call in sorted(tree.find_all(exp.QueryTransform), key=_turn):
        if isinstance(select := call.parent, exp.Select) and select.expressions[0] is call:
            name = _run(session, select, call, bind)
            for clause in ("joins", "laterals", "where", "group", "having"):
                select.set(clause, None)
            select.set("expressions", [exp.column(column) for column, _ in session.relations[name].columns])
            select.set("from_", exp.From(this=exp.to_table(name)))


def _turn(call: exp.Expr) -> list[tuple[int, int]]:
    """Sorts a TRANSFORM after those that it can read: the WITH queries in their order, and all within its SELECT."""
    path, node = [(2, 0)], call.parent
    while node:
        path.append((0 if isinstance(node, exp.With) else 1, node.index or 0))
        node = node.parent
    return path[::-1]


def _run(session: Session, select: exp.Select, call: exp.QueryTransform, bind: Bind) -> str:
    if not call.args.get("schema"):
        raise InputError("the embedded engine needs the columns of a TRANSFORM: add AS (name type, ...).")
    columns = {column.name.lower(): column.args.get("kind") or _STRING for column in call.args["schema"].expressions}
    before, after = _row_format(call, "row_format_before"), _row_format(call, "row_format_after")
    feeders = _file_feeders(session, select, call, before)
    if feeders is None:
        feeders = _query_feeders(session, select, call, before, bind)
    files = scripts.run(call.text("command_script"), feeders, session.added_files, session.scratch)
    session.duckdb.execute(f"DROP TABLE IF EXISTS {_INPUT}")
    session.note_input(files, are_cheap=True)
    nothing = scanning.parquet_scan(Table("", columns, {}, {}, is_text=False), [])
    return session.add_relation(columns, _output_scan(files, columns, after) if files else nothing)


def _row_format(call: exp.QueryTransform, side: str) -> RowFormat:
    given = call.args.get(side)
    if given is None:
        return RowFormat("\t", "\\N")
    if not isinstance(given, exp.RowFormatDelimitedProperty) or given.args.get("escaped"):
        raise InputError("the embedded engine has only ROW FORMAT DELIMITED, without ESCAPED BY, for a TRANSFORM.")
    return RowFormat(given.text("fields") or "\x01", given.text("null") if given.args.get("null") else "\\N")


def _output_scan(files: list[Path], columns: Columns, form: RowFormat) -> str:
    """As in Hive, a missing column or a bad number is NULL, and extra columns are dropped."""
    casts = {name: spelled(kind) for name, kind in columns.items() if spelled(kind) != "TEXT"}
    typed = ", ".join(f'TRY_CAST("{c}" AS {casts[c]}) AS "{c}"' if c in casts else f'"{c}"' for c in columns)
    options = f"delim = {literal(form.separator)}, nullstr = {literal(form.null)}, quote = '', escape = ''"
    longest = min(_LONGEST_ROW_BYTES, max(file.stat().st_size for file in files) + 1024)
    return (
        f"SELECT {typed} FROM read_csv({scanning.file_list(files)}, columns = {dict.fromkeys(columns, 'VARCHAR')},"
        f" {options}, header = false, auto_detect = false, null_padding = true, strict_mode = false,"
        f" hive_partitioning = false, max_line_size = {longest}, buffer_size = {longest})"
    )


def _file_feeders(
    session: Session, select: exp.Select, call: exp.QueryTransform, form: RowFormat
) -> list[scripts.Feeder] | None:
    """Where the input is whole partitions of a text table, the bytes go straight from the files to the script."""
    source = select.args["from_"].this if select.args.get("from_") else None
    table = session.text_table(source)
    if not table or source is None or any(select.args.get(clause) for clause in ("joins", "laterals", "group")):
        return None
    *first, last = [argument.name.lower() if isinstance(argument, exp.Column) else "" for argument in call.expressions]
    session.tables_read.add(table.name)
    files, is_exact = pruning.text_files(session, table, source)
    constants = [name for name in first if name != textfiles.OFFSET_COLUMN]
    if not (is_exact and last in table.columns and len(first) - len(constants) == 1):
        return None
    if not set(constants) <= {*table.partition_keys, textfiles.FILE_COLUMN}:
        return None
    session.note_input(files)
    queue = iter(splits := textfiles.splits(files))

    def feed(stdin: IO[bytes]) -> None:
        for split in queue:
            values = dict(zip(table.partition_keys, scanning.partition_of(split.file, table), strict=True))
            values[textfiles.FILE_COLUMN] = f"file:{split.file}"
            fields = [values[name].replace("%", "%%") if name in values else "%d" for name in first]
            row = os.fsencode(form.separator.join([*fields, "%b"]))
            for offsets, lines in textfiles.blocks(split):
                cells: list[object] = [None] * (2 * len(lines))
                cells[::2], cells[1::2] = offsets, lines
                stdin.write(row * len(lines) % tuple(cells))

    size = sum(file.stat().st_size for file in files)
    return [feed] * min(session.cores, len(splits), size // BYTES_A_PROCESS + 1)


def _query_feeders(
    session: Session, select: exp.Select, call: exp.QueryTransform, form: RowFormat, bind: Bind
) -> list[scripts.Feeder]:
    """DISTRIBUTE BY shares the rows out among the processes, and SORT BY orders the rows of each."""
    own, select.args["with_"] = select.args.get("with_"), None  # they are copied below
    query = select.copy()
    select.set("with_", own)
    for clause in ("distribute", "sort", "cluster", "order", "limit"):  # these apply to the script's output
        query.set(clause, None)
    ctes = [cte.copy() for cte in session.visible_ctes(select)]
    query.set("with_", exp.With(expressions=ctes) if ctes else None)
    arguments = enumerate(argument.copy() for argument in call.expressions)
    query.set("expressions", [each if each.is_star else exp.alias_(each, f"_sent{n}") for n, each in arguments])
    distribute, sort = _take_ordering(query)
    source = bind(session, query)
    keys = [*dict.fromkeys(key.partition(" ")[0] for key in sort)]
    share = f"hash({', '.join(distribute)}) % {_SHARES}" if distribute else "0"
    # A row is sorted and written far sooner as one text than as its columns.
    columns = ", ".join([f"{form.line(source)} AS _line", f"CAST({share} AS SMALLINT) AS _share", *keys])
    create = f"CREATE OR REPLACE TABLE {_INPUT} AS SELECT {columns} FROM ({source.sql})"
    ((rows,),) = session.duckdb.execute(create).fetchall()
    processes = min(1 if sort and not distribute else session.cores, -(-rows // ROWS_A_PROCESS))

    def feed(number: int, stdin: IO[bytes]) -> None:
        mine = f"WHERE {'_share' if distribute else 'rowid // 2048'} % {processes} = {number}" if processes > 1 else ""
        order = f"ORDER BY {', '.join(sort)}" if sort else ""
        try:
            session.duckdb.cursor().execute(
                f"COPY (SELECT _line FROM {_INPUT} {mine} {order}) TO '/dev/fd/{stdin.fileno()}'"
                " (FORMAT csv, HEADER false, QUOTE '', ESCAPE '', USE_TMP_FILE false)"
            )
        except duckdb.IOException as error:
            raise BrokenPipeError if "Broken pipe" in str(error) else error from None

    return [partial(feed, number) for number in range(processes)]


def _take_ordering(query: exp.Select) -> tuple[list[str], list[str]]:
    """Turn the source's DISTRIBUTE BY and SORT BY into columns, extra ones if need be, and give those for each."""
    source = query.args["from_"].this if query.args.get("from_") else None
    inner = source.unnest() if isinstance(source, exp.Subquery) else None
    if isinstance(source, exp.Table):
        inner = next((cte.this for cte in reversed(query.ctes) if cte.alias.lower() == source.name.lower()), None)
    if not isinstance(inner, exp.Select):
        return [], []
    outputs = {name.lower() for name in inner.named_selects}
    is_alone = not (query.args.get("joins") or query.args.get("laterals"))
    plain = (each for each in query.expressions if isinstance(each.this, exp.Column) and not each.this.table)
    held = {each.this.name.lower(): each.alias for each in plain if is_alone}

    def columns(*clauses: str) -> Iterator[tuple[str, str]]:
        for clause in clauses:
            for item in inner.args[clause].expressions if inner.args.get(clause) else []:
                name, key = f"_key{len(query.expressions)}", item.this if isinstance(item, exp.Ordered) else item
                if isinstance(key, exp.Column) and (key.name.lower() in outputs or "*" in outputs):
                    if (known := held.setdefault(key.name.lower(), name)) == name:
                        query.append("expressions", exp.column(key.name).as_(name))
                    name = known
                else:
                    inner.append("expressions", exp.alias_(key, name))
                    query.append("expressions", exp.column(name))
                yield name, direction(item)

    distribute = [name for name, _ in columns("distribute", "cluster")]
    sort = [f"{name} {way}" for name, way in columns("sort", "cluster", "order")]
    for clause in ("distribute", "sort", "cluster"):
        inner.set(clause, None)
    return distribute, sort
