"""Checks and pieces of SQL that a query and its FROM clause both need."""

from sqlglot import exp

from ....common.errors import InputError
from .scope import Relation
from .values import Value, identifier, refuse

ENDINGS = ("order", "sort", "cluster", "distribute", "limit", "offset")


def allow_only(node: exp.Expr, *clauses: str) -> None:
    """Refuse any other clause, since ignoring it would change the answer."""
    for name, clause in node.args.items():
        if clause and name not in clauses:
            first = clause[0] if isinstance(clause, list) else clause
            words = (
                first.sql("hive") if isinstance(first, exp.Expr) else first if isinstance(first, str) else name.upper()
            )
            refuse(words.strip()[:80])


def renamed(relation: Relation, names: list[str]) -> Relation:
    if not names:
        return relation
    if len(names) != len(relation.columns):
        raise InputError(f"{len(names)} names are given for {len(relation.columns)} columns.")
    columns = [(name.lower(), kind) for name, (_, kind) in zip(names, relation.columns, strict=True)]
    return Relation(f"FROM ({relation.sql}) AS _rows({', '.join(map(identifier, names))})", columns)


def select_list(columns: list[tuple[str, Value]]) -> str:
    return ", ".join(f"{value} AS {identifier(name)}" for name, value in columns)
