"""Conventions that every shipped statement keeps."""

import re

import pytest

from clickcomb import HQL
from clickcomb.engines.hive import errors
from clickcomb.sql import scripts

WITH_DAYS = [file for file in sorted(HQL.rglob("*.hql")) if "_day}" in file.read_text() and file.parent.name != "ops"]


def statements(file):
    return [each for each in scripts.split(file.read_text()) if "_day}" in each and not each.startswith("SET")]


def test_a_partition_is_compared_with_text_alone():
    """Beside a DATE, Hive 3 casts the column, and the Glue catalog has no CAST in its filters."""
    compared_with_a_date = re.compile(r"datestr (?:[<>!=]+|BETWEEN(?: \S+\s+AND)?) (?:DATE\b|DATE_)")
    files = [*HQL.rglob("*.hql"), HQL / "metrics.toml"]
    assert [file.name for file in files if compared_with_a_date.search(file.read_text())] == []


def test_no_minus_follows_the_name_of_a_window():
    """Spark takes both, and the next word, for one name."""
    assert [file.name for file in HQL.rglob("*.hql") if re.search(r"OVER \w+\s*-(?!-)", file.read_text())] == []


def test_sparks_reason_for_a_syntax_error_is_shown():
    said = "x.HiveSQLException: Error running query: [INVALID] x.ParseException: \n[INVALID] The name a-b.\nMore."
    assert str(errors.failure(said, "42602")).endswith("The name a-b.")


@pytest.mark.parametrize("file", WITH_DAYS, ids=lambda file: file.stem)
def test_a_statement_fails_where_a_day_is_not_set(file):
    """Hive leaves an unset variable as text, which as a DATE does not compile."""
    for statement in statements(file):
        names = set(re.findall(r"\$\{hivevar:(\w+_day)\}", statement))
        assert {name for name in names if f"DATE '${{hivevar:{name}}}'" not in statement} == set()
