"""Writes each preset of hql/presets.toml to hql/reports/, for beeline. Run it after changing a preset or a metric."""

from clickcomb.common.days import DayRange
from clickcomb.reports import catalog, compiler, model

DAYS = DayRange("${hivevar:first_day}", "${hivevar:last_day}")


def script(name: str) -> str:
    query = catalog.presets()[name]
    (statement,) = compiler.compile_query(model.shipped(), query, DAYS).hql.shown
    between = f"datestr BETWEEN '{DAYS.first}' AND '{DAYS.last}'"
    guard = f"AND DATE '{DAYS.first}' <= DATE '{DAYS.last}'  -- fails if a day is not set"
    return f"""\
-- {query.report.about}
-- Generated from hql/presets.toml by docs/make_reports.py.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f {name}.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
{statement.replace(between, between + chr(10) + "      " + guard)};
"""


if __name__ == "__main__":
    for name in catalog.presets():
        (catalog.FOLDER / f"{name}.hql").write_text(script(name))
