"""The rows of an answer, and what is said about them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from html import escape
from typing import Any, NamedTuple, Self

from .days import DayRange
from .errors import Error
from .phrases import count, printable

_ROWS_IN_A_NOTEBOOK = 60


def is_number(value: object) -> bool:
    return isinstance(value, int | float | Decimal) and not isinstance(value, bool)


def change(now: float | Decimal | None, before: float | Decimal | None) -> float | None:
    """0.25 is a quarter more."""
    return round(float(now or 0) / float(before) - 1, 4) if before else None


class Notice(str):
    """A note or a warning. It is its sentence, with a code for programs to go by, and the days that it is about."""

    code: str
    days: DayRange | None

    def __new__(cls, code: str, sentence: str, days: DayRange | None = None) -> Self:
        notice = super().__new__(cls, sentence)
        notice.code, notice.days = code, days
        return notice

    def __reduce__(self) -> tuple[type[Self], tuple[str, str, DayRange | None]]:
        return type(self), (self.code, str(self), self.days)


@dataclass
class Result:
    """It owns its rows: later queries, other threads and closing the connection leave them as they are."""

    columns: list[str]
    rows: list[tuple[Any, ...]]
    notes: list[str] = field(default_factory=list)  # such as the days that it covers
    warnings: list[str] = field(default_factory=list)  # why its numbers may be incomplete
    errors: list[str] = field(default_factory=list)  # the checks that failed, for check, status and doctor

    @property
    def ok(self) -> bool:
        return not self.errors

    def records(self) -> list[dict[str, Any]]:
        """A dict for each row. A column name that repeats gets its position as a suffix."""
        keys = unique_names(self.columns)
        return [dict(zip(keys, row, strict=True)) for row in self.rows]

    def to_pandas(self) -> Any:
        try:
            import pandas
        except ImportError:
            raise Error("to_pandas needs pandas. Install it with: pip install pandas") from None
        return pandas.DataFrame.from_records(self.rows, columns=self.columns, coerce_float=True)

    def _repr_html_(self) -> str:
        shown = self.rows[:_ROWS_IN_A_NOTEBOOK]
        rows = "".join(_html_row("td", row) for row in shown)
        cut = [f"{len(shown)} of {count(len(self.rows), 'row')}"] if len(shown) < len(self.rows) else []
        texts = "".join(f"<p>{_html(text)}</p>" for text in (*cut, *self.notes, *self.warnings, *self.errors))
        # The classes keep MathJax from reading $...$ in a path as a formula.
        return (
            '<div class="tex2jax_ignore mathjax_ignore">'
            f"<table><thead>{_html_row('th', self.columns)}</thead><tbody>{rows}</tbody></table>{texts}</div>"
        )


class Stream(NamedTuple):
    """Rows that are fetched as they are read. Read them before the next statement runs."""

    columns: list[str]  # in lower case
    rows: Iterable[Sequence[Any]]

    def fetch(self) -> Result:
        return Result(self.columns, list(map(tuple, self.rows)))


def unique_names(columns: Sequence[str]) -> list[str]:
    names: list[str] = []
    for name in columns:
        names.append(f"{name}_{len(names)}" if name in names else name)
    return names


def _html(value: object) -> str:
    return escape(printable("NULL" if value is None else str(value)))


def _html_row(tag: str, values: Iterable[object]) -> str:
    return f"<tr>{''.join(f'<{tag}>{_html(value)}</{tag}>' for value in values)}</tr>"
