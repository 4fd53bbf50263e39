"""Which days a load or a run builds."""

import shutil

import pytest

from clickcomb.common.days import DayRange
from clickcomb.pipeline import stages
from clickcomb.pipeline.plan import ranges
from loader.march import drop, noon
from support import line


def rebuilt(site, *arguments):
    """The days of dw_visit whose files a command replaces."""

    def stamps():
        return {(file.parent.name[-2:], file.stat().st_mtime_ns) for file in site.warehouse.glob("dw_visit/*/*")}

    before = stamps()
    site.run(*arguments)
    return sorted(int(day) for day, _ in stamps() - before)


def week(site):
    site.run("load", *(site.write(f"{day}.log", noon(day)) for day in range(1, 8)))


def reached(day, last=7):
    return list(range(max(1, day - 1), min(last, day + stages.look_back()) + 1))


@pytest.mark.parametrize("header", ["", "-- Looks back: 9 days\n"])
@pytest.mark.slow
def test_a_load_builds_only_the_days_that_its_lines_can_reach(site, monkeypatch, header):
    shutil.copytree(stages.STAGES, folder := site.folder / "daily")
    (folder / "07_more.hql").write_text(f"{header}SELECT 1;")
    monkeypatch.setattr(stages, "STAGES", folder)
    site.run("load", *(site.write(f"{day}.log", noon(day)) for day in range(1, 16)))
    expected = list(range(3, 14)) if header else reached(4, 15)
    drop(site, 4, "late.log", noon(4, path="/late"))
    assert site.connect().run(dry_run=True).built_days == [f"2024-03-{day:02}" for day in expected]
    assert rebuilt(site, "run") == expected
    site.run("purge", "--before", "2024-03-14", "--yes")
    assert min(site.warehouse.glob("dwd_day/*")).name == f"datestr=2024-03-{14 - stages.look_back():02}"


def test_a_long_file_in_the_same_raw_partition_does_not_widen_the_plan(site):
    site.load([noon(day) for day in range(1, 13)])
    assert rebuilt(site, "load", site.write("late.log", noon(1, path="/late"))) == reached(1, 12)


def test_force_leaves_no_day_stale_when_a_file_spans_days(site):
    drop(site, 1, "long.log", [noon(day) for day in range(1, 8)])
    site.run("run")
    site.run("run", "--force", "--from", "2024-03-04", "--to", "2024-03-04")
    assert {row["state"] for row in site.json("status")} == {"built"}


def test_force_keeps_to_its_days(site):
    week(site)
    assert rebuilt(site, "run") == []
    assert rebuilt(site, "run", "--force", "--from", "2024-03-06", "--to", "2024-03-06") == [5, 6, 7]
    assert {row["state"] for row in site.json("status")} == {"built"}


def test_new_settings_rebuild_every_day_and_then_stay(site):
    week(site)
    spelled_out = site.write("same.toml", 'timezone = "UTC"\n[sources.web]\nformat = "auto"')
    assert rebuilt(site, "--config", spelled_out, "run") == []
    done = site.run("--config", site.write("far.toml", 'timezone = "Pacific/Kiritimati"'), "run")
    assert "settings have changed" in done.stderr
    site.load(noon(20))
    assert site.values("SELECT MIN(start_local), MAX(datestr) FROM dw_visit") == [("2024-03-02 02:00:00", "2024-03-21")]
    assert not (site.warehouse / "dw_visit" / "datestr=2024-03-01").exists()


def test_a_backfill_runs_each_stage_once(site):
    done = site.load([line("1970-01-01 00:00:05"), *(noon(day) for day in range(1, 29))])
    assert done.stderr.count("07_pageview") == 1
    assert site.values("SELECT COUNT(*) FROM dw_visit") == [(29,)]


def test_ranges_leap_over_empty_days_but_not_over_built_ones():
    wanted = {"1970-01-01", "2024-03-01", "2024-03-02", "2024-03-09"}
    assert ranges(wanted, wanted | {"2024-03-05"}) == [
        DayRange("1970-01-01", "2024-03-02"),
        DayRange("2024-03-09", "2024-03-09"),
    ]


def test_a_late_line_joins_two_visits(site):
    site.load([line("2024-03-03 10:00:00"), line("2024-03-03 10:50:00")])
    assert site.values("SELECT pageviews FROM dw_visit") == [(1,), (1,)]
    site.load(line("2024-03-03 10:25:00"), "late.log")
    assert site.values("SELECT pageviews FROM dw_visit") == [(3,)]


def test_the_second_day_of_a_visit_may_come_first(site):
    site.load(line("2024-03-04 00:05:00"), "later.log")
    site.load(line("2024-03-03 23:55:00"), "earlier.log")
    assert site.values("SELECT datestr, pageviews FROM dw_visit") == [("2024-03-03", 2)]
    assert site.values("SELECT datestr FROM dw_pageview ORDER BY step") == [("2024-03-03",), ("2024-03-04",)]
    assert not (site.warehouse / "dw_visit" / "datestr=2024-03-04").exists()


def test_a_window_leaves_the_rest_stale(site):
    for day in (3, 9):
        drop(site, day, "a.log", noon(day))
    site.run("run", "--to", "2024-03-03")
    assert [(row["visits"], row["state"]) for row in site.json("status")] == [(1, "built"), (None, "stale")]


def test_a_dry_run_prints_hql_and_changes_nothing(site):
    site.load(noon(3))
    drop(site, 9, "new.log", noon(9))
    before = site.files()
    done = site.run("run", "--dry-run")
    assert "new: ods_weblog/datestr=2024-03-09/source=flume/new.log" in done.stderr
    assert "INSERT OVERWRITE TABLE dw_visit" in done.stdout
    assert "'2024-03-09'" in done.stdout
    assert "${" not in done.stdout
    assert site.files() == before
