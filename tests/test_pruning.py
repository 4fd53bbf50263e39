"""The embedded engine opens only the days that a query asks for, and that never changes an answer."""

from datetime import UTC, datetime, timedelta

import pytest

from clickcomb.common.options import Options
from clickcomb.engines.embedded import scanning
from clickcomb.warehouse import session
from support import Site, line

LATER = "SELECT visit_id FROM dw_visit WHERE datestr > '2024-03-05'"
FROM_PAIRS = "FROM dw_visit AS a {} JOIN dw_pageview AS b ON DATE_ADD(a.datestr, 1) = b.datestr"


@pytest.fixture(scope="module")
def month(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("month"))
    site.load(line(f"2024-03-{day:02} 12:00:00") for day in range(1, 31))
    assert scanning.FEW_FOLDERS < 30
    return site


def count(site, rest):
    with session.reading(Options(str(site.warehouse))) as opened:
        return next(opened.results(f"SELECT COUNT(*) AS n {rest}")).fetch().records()[0]["n"]


@pytest.mark.parametrize(
    ("rest", "rows"),
    [
        ("FROM dw_visit WHERE datestr BETWEEN DATE '2024-03-03' AND DATE_ADD('2024-03-03', 1)", 2),
        ("FROM dw_visit WHERE datestr = '2024-03-03' OR pageviews = 1", 30),
        ("FROM dw_visit WHERE dw_visit.datestr > '2025'", 0),
        (f"FROM dw_visit WHERE datestr < '2024-03-09' AND visit_id IN ({LATER})", 3),
        ("FROM click_stream_visit AS v JOIN dw_visit AS d ON v.session = d.visit_id WHERE v.datestr > '2024-03-28'", 2),
        (f"{FROM_PAIRS.format('')} WHERE b.datestr = '2024-03-04'", 1),
        (f"{FROM_PAIRS.format('LEFT')} WHERE b.datestr IS NULL AND a.datestr > '2024-03-10'", 1),
        (f"{FROM_PAIRS.format('RIGHT')} WHERE a.datestr IS NULL", 1),
        ("FROM ods_weblog AS o JOIN dw_visit AS v ON o.source = 'web' WHERE v.datestr = '2024-03-04'", 30),
    ],
)
def test_answers(month, rest, rows):
    assert count(month, rest) == rows


def test_other_days_are_not_opened(month, site):
    site.write("warehouse/dw_visit/datestr=2024-02-01/damaged", "no Parquet")
    for name, content in month.files().items():
        site.write(f"warehouse/{name}", content)
    assert count(site, "FROM dw_visit WHERE datestr >= '2024-03-29'") == 2


@pytest.fixture(scope="module")
def year(tmp_path_factory):
    """A table of 365 days, in which every file is unreadable but the first, which gives the columns, and one more."""
    site = Site(tmp_path_factory.mktemp("year"))
    today = datetime.now(UTC).date()
    days = [str(today - timedelta(back)) for back in range(400, 35, -1)]
    site.run(
        "sql",
        "CREATE TABLE days (n INT) PARTITIONED BY (datestr STRING) STORED AS PARQUET;"
        "INSERT OVERWRITE TABLE days PARTITION (datestr)"
        f" SELECT n, day FROM (SELECT posexplode(split('{','.join(days)}', ',')) AS (n, day)) x",
    )
    for day in days[1:200] + days[201:]:
        (file,) = (site.warehouse / "days" / f"datestr={day}").iterdir()
        file.write_bytes(b"not Parquet")
    return site, days[200]


def test_a_filter_on_the_day_reads_that_day_alone(year):
    site, day = year
    filters = [
        f"datestr = '{day}'",
        f"datestr = DATE '{day}'",
        f"datestr IN (DATE '{day}', DATE '1999-01-01')",
        f"datestr BETWEEN DATE '{day}' AND date_add('{day}', 0) AND n + 1 > 0",
        f"substr(datestr, 1, 7) = '{day[:7]}' AND datestr LIKE '%-{day[8:]}'",
        f"datestr = date_sub(current_date, datediff(current_date, '{day}'))",
    ]
    assert site.values(" UNION ALL ".join(f"SELECT n FROM days WHERE {test}" for test in filters)) == [(200,)] * len(
        filters
    )
    site.run("sql", "SELECT sum(n) FROM days", code=1)
