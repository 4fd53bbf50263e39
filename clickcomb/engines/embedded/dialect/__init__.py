"""HQL queries in DuckDB's SQL, with the answers of Hive 4. What has no faithful translation is refused by name.

Hive converts values by their types, so each expression is translated together with its type. Nothing passes through
untranslated, which also keeps DuckDB's own functions out of reach.
"""

from collections.abc import Mapping
from functools import cache

import duckdb
from sqlglot import exp

from . import queries
from .casts import convert
from .scope import Scope
from .values import Type, Value, identifier, literal
from .windows import direction

__all__ = ["DECLARABLE", "conversion", "direction", "install", "literal", "translate"]

# The functions that a script may declare with CREATE TEMPORARY FUNCTION, since they exist here already.
DECLARABLE = frozenset({"timestamp_to_unixtime"})


def install(connection: duckdb.DuckDBPyConnection) -> None:
    """Prepare a new connection."""
    connection.execute("SET TimeZone = 'UTC'")


def conversion(column: str, own: str, to: exp.DataType) -> str:
    """SQL that stores a column of this DuckDB type as another, as Hive's INSERT does."""
    return f"CAST({convert(Value(identifier(column), _type_named(own)), Type.of(to))} AS {to.sql('duckdb')})"


@cache
def _type_named(name: str) -> Type:
    return Type.of(exp.DataType.build(name, dialect="duckdb", udt=True))


def translate(query: exp.Expr, tables: Mapping[str, Mapping[str, exp.DataType]]) -> str:
    """DuckDB's SQL for a query over tables with these columns. What would mean something else raises InputError."""
    known = {name: [(column, Type.of(kind)) for column, kind in columns.items()] for name, columns in tables.items()}
    return queries.translate(query, Scope(known, queries.translate)).sql
