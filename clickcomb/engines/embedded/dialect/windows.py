"""OVER (...), and the direction of a sort key."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from sqlglot import exp

from ....common.errors import InputError
from .scope import Scope
from .values import Value, listed, refuse


def direction(key: exp.Expr) -> str:
    return f"{'DESC' if key.args.get('desc') else 'ASC'} NULLS {'FIRST' if key.args.get('nulls_first') else 'LAST'}"


def over(window: exp.Expr, scope: Scope, translate: Callable[[exp.Expr, Scope], Value]) -> str:
    """The OVER clause as SQL. `translate` is for the expressions in it."""
    given = _clauses(window, scope)
    parts = []
    if keys := given.get("partition_by"):
        parts.append(f"PARTITION BY {listed([translate(key, scope) for key in keys])}")
    if order := given.get("order"):
        keys = (f"{translate(key.this, scope)} {direction(key)}" for key in order.expressions)
        parts.append(f"ORDER BY {', '.join(keys)}")
    if frame := given.get("spec"):
        parts.append(f"{frame.text('kind')} BETWEEN {_bound(frame, 'start')} AND {_bound(frame, 'end')}")
    return f" OVER ({' '.join(parts)})"


def _clauses(window: exp.Expr, scope: Scope) -> dict[str, Any]:
    """A window's own clauses, and those of the named window that it builds on."""
    own = {name: clause for name, clause in window.args.items() if clause}
    base = window.text("alias").lower()
    if base and base not in scope.windows:
        raise InputError(f"there is no window {base}.")
    others = replace(scope, windows={name: other for name, other in scope.windows.items() if name != base})
    return _clauses(scope.windows[base], others) | own if base else own


def _bound(frame: exp.Expr, end: str) -> str:
    bound = frame.args.get(end) or "CURRENT ROW"
    if not isinstance(bound, str) and not bound.is_int:
        refuse(f"the window bound {bound.sql('hive')}")
    return f"{bound} {frame.text(f'{end}_side')}"
