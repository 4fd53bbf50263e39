"""Turns an HQL query into DuckDB's SQL, by binding each table that it names to that table's files."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from sqlglot import exp

from ...common.errors import InputError
from ...sql.tables import Table
from . import dialect, pruning, scanning, textfiles, transform
from .session import Session


def compile_query(session: Session, query: exp.Expr) -> dialect.Relation:
    """DuckDB's SQL for a query. Its TRANSFORM scripts have run by then."""
    transform.run_all(session, query, bind)
    return bind(session, query)


def bind(session: Session, query: exp.Expr) -> dialect.Relation:
    """Make each table that the query reads a scan of its present files, and translate the query."""
    drop_unused_ctes(query)
    nodes = list(query.find_all(exp.Table, exp.Identifier))
    words = {node.name.lower() for node in nodes}
    for node in nodes:
        if not isinstance(node, exp.Table) or session.is_cte(node) or node.name in session.relations:
            continue
        name = session.name_of(node)
        session.tables_read.add(name)
        found = session.catalog.find(name)
        if name in session.catalog.shipped and not session.root.is_dir():
            raise InputError(f"there is no warehouse at {session.root}. Load a log first, or give --warehouse.")
        if not isinstance(found, Table):
            sql = compile_query(session, found.copy()).sql
            relation = session.add_relation(session.describe(sql), sql)
        elif found.is_text:
            with_position = bool(words & {textfiles.FILE_COLUMN, textfiles.OFFSET_COLUMN})
            copy = Path(tempfile.mkdtemp(dir=session.scratch), "lines.csv")
            session.note_input(texts := pruning.text_files(session, found, node)[0])
            scan = scanning.text_scan(found, texts, copy, with_position)
            relation = session.add_relation(session.describe(scan), scan)
        else:
            files = pruning.parquet_files(session, found, node)
            cached = session.cache and session.cache.relation(found, files)
            session.note_input(files, are_cheap=bool(cached))
            scan = cached or scanning.parquet_scan(found, files, _wanted(node, words))
            relation = session.add_relation(found.types, scan)
        node.set("alias", node.args.get("alias") or exp.TableAlias(this=exp.to_identifier(name)))
        node.set("this", exp.to_identifier(relation))
        node.set("db", None)
    return dialect.translate(query, session.relations)


def _wanted(table: exp.Table, words: set[str]) -> set[str] | None:
    """The columns that a query may read of a table, or None for all. Binding each one takes time."""
    select = table.parent_select
    return words if select and not any(item.is_star for item in select.expressions) else None


def drop_unused_ctes(query: exp.Expr, other_readers: Sequence[exp.Expr] = ()) -> None:
    """A WITH query that only fed a TRANSFORM need not be bound again."""
    if clause := query.args.get("with_"):
        readers = [*other_readers, *(part for part in query.iter_expressions() if part is not clause)]
        used = {table.name.lower() for reader in readers for table in reader.find_all(exp.Table)}
        for cte in reversed(list(clause.expressions)):
            if cte.alias.lower() in used:
                used |= {table.name.lower() for table in cte.find_all(exp.Table)}
            else:
                cte.pop()
        if not clause.expressions:
            clause.pop()
