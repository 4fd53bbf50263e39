"""The tables and views that the release ships, and what each table's header declares about it.

They are parsed on first use, since an idle load needs none.
"""

import hashlib
import re
from enum import Enum
from typing import TYPE_CHECKING

from ..common.errors import InputError
from ..common.files import HQL

if TYPE_CHECKING:
    from ..sql.tables import Table

DEFINITIONS = {file.stem: file for folder in ("tables", "classic") for file in sorted((HQL / folder).glob("*.hql"))}


class Kept(Enum):
    """What `purge` leaves of a table, as its `-- Kept:` line words it."""

    WITH_RAW_FILE = "with its raw file"
    OPEN_DAYS = "open days"
    DAY_BEFORE = "open days and the one before"
    LOOK_BACK = "open days and their look-back"
    WITH_VISITS = "until purge --visits"
    ALWAYS = "always"


def tables() -> dict[str, "Table"]:
    from ..sql.tables import Table, parse

    parsed = (parse(name, file.read_text("utf-8")) for name, file in DEFINITIONS.items())
    return {table.name: table for table in parsed if isinstance(table, Table)}


def fingerprint() -> str:
    return hashlib.sha256(b"".join(file.read_bytes() for file in DEFINITIONS.values())).hexdigest()[:16]


def kept(table: str) -> Kept:
    declared = _header(table, "Kept") or Kept.ALWAYS.value
    try:
        return Kept(declared.lower())
    except ValueError:
        expected = "; ".join(each.value for each in Kept)
        raise InputError(f"{DEFINITIONS[table]} has `-- Kept: {declared}`; expected one of: {expected}.") from None


def personal_columns() -> dict[str, dict[str, str]]:
    """For each table that has some, its columns that identify a person, and what each holds, such as an ip.

    A column that one table declares under its own name is personal in every table.
    """
    declared = {name: _columns(table, "Personal", "as") for name, table in tables().items()}
    usual = {column: kind for columns in declared.values() for column, kind in columns.items() if column == kind}
    found = {
        name: {column: usual[column] for column in table.columns if column in usual} | declared[name]
        for name, table in tables().items()
    }
    return {name: columns for name, columns in found.items() if columns}


def redacted_columns(table: "Table") -> dict[str, str]:
    """Those that may hold parts of a URL, each with the column that it is made from where it is NULL."""
    return _columns(table, "Redacted", "from")


def _columns(table: "Table", key: str, word: str) -> dict[str, str]:
    """A header's list such as `a, b WORD c`, as {a: a, b: c}."""
    entries = (entry.strip().partition(f" {word} ") for entry in _header(table.name, key).lower().split(","))
    columns = {column: other or column for column, _, other in entries if column}
    if unknown := sorted(columns.keys() - table.columns.keys()):
        raise InputError(f"{DEFINITIONS[table.name]} names {unknown[0]} in `-- {key}:`, and has no such column.")
    return columns


def _header(table: str, key: str) -> str:
    """The text of a `-- Key:` line, and of the indented comment lines below it."""
    found = re.search(rf"^-- {key}:(.*(?:\n--  .*)*)", DEFINITIONS[table].read_text("utf-8"), re.M | re.I)
    return " ".join(found[1].replace("\n--", " ").split()) if found else ""
