"""Periods by name, stray days, and comparisons that tell the truth."""

import shutil
from datetime import UTC, date, datetime, timedelta
from itertools import product

import pytest

from answers.shop import GOOGLEBOT
from clickcomb.common.days import DayRange, shift
from clickcomb.reports import periods, series
from clickcomb.warehouse import session
from support import Site, line

QUIET_DAY, DAY_WITHOUT_LOGS = "2024-04-20", "2024-04-22"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Visits at 06:00, 12:00 and 18:00 from 1 April to noon on 5 May. In April, those at 06:00 see /old."""
    times = (datetime(2024, 4, 1, hour) + timedelta(day) for day in range(35) for hour in (6, 12, 18))
    lines = [line(f"{day} 10:00:00") for day in ("2019-01-01", "2099-01-01")] + [
        line(f"{QUIET_DAY} 01:00:00", **GOOGLEBOT)
    ]
    for time in times:
        if time <= datetime(2024, 5, 5, 12) and str(time)[:10] not in (QUIET_DAY, DAY_WITHOUT_LOGS):
            lines += [line(str(time), "/old" if (time.month, time.hour) == (4, 6) else "/"), line(str(time), "/a.css")]
    site = Site(tmp_path_factory.mktemp("periods"))
    site.load(lines)
    return site


@pytest.fixture(scope="module")
def warehouse(site):
    with site.connect().session(quiet=True) as opened:
        yield opened


@pytest.mark.parametrize(
    ("name", "days"),
    [
        ("2024-02", "2024-02-01 2024-02-29"),
        ("2023", "2023-01-01 2023-12-31"),
        ("2024-Q4", "2024-10-01 2024-12-31"),
        ("2025-W01", "2024-12-30 2025-01-05"),
        ("2024-04-03", "2024-04-03 2024-04-03"),
        ("7d", "2024-04-29 2024-05-05"),
        ("all", "2024-04-01 2024-05-05"),
        ("yesterday", "2025-01-14 2025-01-14"),
        ("this-week", "2025-01-13 2025-01-19"),
        ("last-week", "2025-01-06 2025-01-12"),
        ("last-month", "2024-12-01 2024-12-31"),
        ("last-quarter", "2024-10-01 2024-12-31"),
        ("this-year", "2025-01-01 2025-12-31"),
    ],
)
def test_periods_by_name(warehouse, monkeypatch, name, days):
    monkeypatch.setattr(periods, "today", lambda _: date(2025, 1, 15))
    with session.reading(warehouse.options) as opened:
        assert " ".join(periods.choose(opened, None, None, name).days) == days


def test_the_first_line_of_a_live_log_is_no_stray_beside_an_old_archive(tmp_path):
    site, today = Site(tmp_path), datetime.now(UTC).date()
    said = site.load([*(line(f"2024-03-01 10:00:{second:02}") for second in range(60)), line(f"{today} 00:00:00")])
    assert "stray" not in said.stderr
    assert f"{today}" in site.run("report", "overview").stdout


def test_stray_days_are_no_part_of_a_default_range(warehouse):
    assert warehouse.query("visits").days == ("2024-04-05", "2024-05-05")
    assert warehouse.query("visits", last_day="2024-04-10").days == ("2024-04-01", "2024-04-10")
    assert "Stray days are left out: 2099-01-01." in warehouse.report("totals").notes[1]
    assert warehouse.query("requests", period="2099", include_bots=True).rows == [(1,)]


def test_an_unfinished_month_is_compared_to_the_same_second(warehouse):
    answer = warehouse.query(["visits", "requests"], period="2024-05", compare=True)
    assert answer.rows == [(14, 14, 0, 28, 28, 0)]
    assert (answer.days, answer.days_before) == (("2024-05-01", "2024-05-05"), ("2024-04-01", "2024-04-05"))
    assert any("unfinished" in note and "2024-04-05 12:00:00" in note for note in answer.notes)
    assert "The logs begin at 2024-04-01 06:00, so its first day may be only a part." in answer.notes
    for name, column in (("totals", "visits"), ("sections", "pageviews"), ("bandwidth", "requests")):
        rows = warehouse.report(name, period="2024-05", compare=True).records()
        assert sum(row[column] or 0 for row in rows) == sum(row[f"{column}_before"] or 0 for row in rows) > 0


def test_what_cannot_be_cut_compares_whole_days(site, warehouse, tmp_path):
    lines = warehouse.report("accounting", period="2024-05", compare=True)
    assert (lines.rows[0][3:], lines.days.last) == ((24, 24, 0), "2024-05-04")
    shutil.copytree(site.warehouse, (purged := Site(tmp_path)).warehouse)
    purged.run("purge", "--before", "2024-04-10", "--visits", "--yes")
    with purged.connect().session(quiet=True) as closed:
        assert closed.query("visits", period="2024-05", compare=True).rows == [(12, 12, 0)]
        assert closed.query("visits", "day", filters=["device=desktop"], period="2024-04-02").rows == []
        by_device = closed.query("visits", "device", period="2024-05", compare=True)
        assert (by_device.rows, by_device.days_before) == ([("desktop", 14, None, None)], None)


def test_a_day_without_traffic_is_0_and_one_without_logs_is_missing(warehouse):
    days = {"first_day": QUIET_DAY, "last_day": DAY_WITHOUT_LOGS}
    answer = warehouse.query(["visits", "bounce_rate"], "day", **days)
    assert answer.rows == [(QUIET_DAY, 0, None), ("2024-04-21", 3, 1), (DAY_WITHOUT_LOGS, None, None)]
    assert answer.warnings[0].endswith(f"so the figures lack them: {DAY_WITHOUT_LOGS}.")
    expected = {QUIET_DAY: (0, 3, -1), "2024-04-21": (3, 3, 0), DAY_WITHOUT_LOGS: (None, 3, None)}
    assert {row[0]: row[1:] for row in warehouse.query("visits", "day", **days, compare=True).rows} == expected
    assert {row[0]: row[4:6] for row in warehouse.report("overview", **days, compare=True).rows} == {
        day: figures[:2] for day, figures in expected.items()
    }
    assert warehouse.query("visits", period=DAY_WITHOUT_LOGS).rows == [(None,)]


def test_part_weeks_are_named(warehouse):
    notes = warehouse.query("visits", "week", first_day="2024-04-03", last_day="2024-04-16").notes
    assert "Only a part of the week is counted for 2024-04-01 and 2024-04-15." in notes


def test_a_page_that_is_gone_is_found_by_its_change(warehouse):
    asked = {"period": "2024-05", "compare": True, "limit": 1}
    for sort in ("change:asc", "pageviews_change:asc"):
        assert warehouse.query("pageviews", "page", sort=sort, **asked).rows == [("/old", 0, 5, -1)]
        assert warehouse.report("pages", sort=sort, **asked).rows[0][:4] == ("/old", None, 5, -1)


def test_months_of_a_users_own_report_are_lined_up(warehouse, tmp_path):
    (own := tmp_path / "own.hql").write_text(
        "SELECT SUBSTR(datestr, 1, 7) AS datestr, COUNT(*) AS visits FROM dw_visit"
        " WHERE datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}' GROUP BY SUBSTR(datestr, 1, 7)"
    )
    assert warehouse.report(own, period="2024-05", compare=True).rows == [("2024-05", 14, 14, 0)]
    assert warehouse.query("visits", "month", period="2024-05", compare=True).rows == [("2024-05", 14, 14, 0)]


@pytest.mark.parametrize(
    ("unit", "first", "last", "rows", "before"),
    [
        ("week", "04-10", "04-14", [("2024-04-08", 15, 15, 0)], ("04-03", "04-07")),
        ("week", "04-13", "04-16", [("2024-04-08", 6, 6, 0), ("2024-04-15", 6, 6, 0)], ("04-06", "04-09")),
        ("week", "04-11", "04-13", [("2024-04-08", 9, 9, 0)], ("04-08", "04-10")),
        ("month", "05-02", "05-04", [("2024-05", 9, 9, 0)], ("04-02", "04-04")),
    ],
)
def test_a_part_week_or_month_is_compared_with_as_many_days(warehouse, tmp_path, unit, first, last, rows, before):
    label = {"week": "DATE_SUB(NEXT_DAY(datestr, 'MO'), 7)", "month": "SUBSTR(datestr, 1, 7)"}[unit]
    asked = {"first_day": f"2024-{first}", "last_day": f"2024-{last}", "compare": True}
    for answer in (
        warehouse.query("visits", unit, **asked),
        warehouse.report(visits_by(tmp_path, label, unit), **asked),
    ):
        assert (answer.rows, answer.days_before) == (rows, tuple(f"2024-{day}" for day in before))


def visits_by(folder, label, name):
    (own := folder / "own.hql").write_text(
        f"SELECT {label} AS `{name}`, COUNT(*) AS visits FROM dw_visit WHERE datestr BETWEEN"
        f" '${{hivevar:first_day}}' AND '${{hivevar:last_day}}' GROUP BY {label} ORDER BY `{name}`"
    )
    return own


def test_a_period_that_is_lined_up_is_wholly_earlier():
    assert series.lined_up_before("month", DayRange("2024-04-01", "2024-04-30")) == ("2024-03-01", "2024-03-31")
    for start, length, unit in product(range(0, 100, 3), (1, 5, 29, 30, 31, 90), ("week", "month")):
        days = DayRange(shift("2024-01-01", start), shift("2024-01-01", start + length - 1))
        before = series.lined_up_before(unit, days)
        assert before.first <= before.last < days.first
        assert series.lines_up(unit, days, before)


def test_times_that_cannot_be_lined_up_are_not_compared(warehouse, tmp_path):
    asked = {"first_day": "2024-05-02", "last_day": "2024-05-04", "compare": True}
    for answer in (
        warehouse.report(visits_by(tmp_path, "datestr", "d"), **asked),
        warehouse.report(visits_by(tmp_path, "SUBSTR(datestr, 1, 7)", "datestr"), **asked),
        warehouse.query("visits", filters=["datestr>=2024-05-03"], **asked),
        warehouse.query("visits", filters=["start_local>=2024-05-03"], **asked),
    ):
        assert {row[-2:] for row in answer.rows} == {(None, None)}
        assert "nothing is compared" in " ".join(answer.warnings)


def test_a_week_whose_sunday_is_unfinished_is_a_part_week(tmp_path):
    times = ("2024-04-01 10:00:00", "2024-04-07 10:00:00", "2024-04-14 10:00:00")
    (site := Site(tmp_path)).load([line(time, url) for time in times for url in ("/", "/a.css")])
    with site.connect().session(quiet=True) as warehouse:
        cohorts = warehouse.report("cohorts").records()
        assert [(row["weeks_later"], row["is_part_week"]) for row in cohorts] == [(0, False), (1, True)]
        assert not warehouse.report("cohorts", period="2024-W14").records()[0]["is_part_week"]
        assert "Only a part of the week is counted for 2024-04-08." in warehouse.query("visits", "week").notes
