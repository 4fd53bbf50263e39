"""What users stored with the first release opens, whole, under this one."""

import json
import os
import signal
import subprocess
import sys

import pytest

from clickcomb.warehouse import bundle, schema
from support import ROOT, TABLES, Site, bag, line
from upgrade.fixture import FIRST_OPEN_DAY, FORGOTTEN, Format1

MIXED = f"built under different rules or settings, which changed on {FIRST_OPEN_DAY}"
KEPT_WHEN_CLOSED = ["dw_visit", "dws_hour", "dws_page", "dws_url", "dws_visit"]


@pytest.fixture
def old(tmp_path):
    return Format1(tmp_path)


@pytest.fixture(scope="module")
def migrated(tmp_path_factory):
    site = Format1(tmp_path_factory.mktemp("migrated"))
    site.said = site.run("run").stderr
    return site


def assert_as_released(site, names, condition="TRUE", is_wanted=lambda row: True):
    """The release's columns have their values and their order, and each newer one is NULL."""
    with site.connect().session() as warehouse:
        for name in names:
            expected = list(filter(is_wanted, site.released_rows[name]))
            result = warehouse.sql(f"SELECT * FROM {name} WHERE {condition}")
            newer = set(result.columns) - set(expected[0])
            assert bag(result.records(), without=newer) == bag(expected), name
            assert {row[column] for row in result.records() for column in newer} <= {None}, name


def assert_closed_days_are_whole(site):
    closed = f"datestr < '{FIRST_OPEN_DAY}'"
    assert_as_released(site, KEPT_WHEN_CLOSED, closed, lambda row: row["datestr"] < FIRST_OPEN_DAY)


def test_it_answers_at_once_and_nothing_is_written(old):
    before = old.files()
    assert_as_released(old, old.released_rows)
    assert old.values("SELECT COUNT(*) AS n, COUNT(page) AS pages FROM dw_pageview") == [(22, 0)]
    assert old.rows("SELECT * FROM dw_event") == []
    with old.connect().session() as warehouse:
        for name, *_ in warehouse.report().rows:
            assert MIXED not in "".join(warehouse.report(name).warnings)
        assert warehouse.report("totals").records()[0]["visits"] == 18
        pages = {row["path"]: row["pageviews"] for row in warehouse.report("pages").records()}
        assert pages == dict.fromkeys(["/", "/blog", "/blog/late", "/cart", "/sale", "/thanks"], 6) | {
            "/": 9,
            "/cart": 9,
        }
        assert warehouse.check().errors == []
        assert "next `load` or `run` rebuilds" in "".join(warehouse.status().notes)
        assert warehouse.run(dry_run=True).built_days[0] == FIRST_OPEN_DAY
        assert "<html" in warehouse.dashboard()
    assert old.files() == before


def test_it_answers_from_a_folder_that_cannot_be_written(old):
    subprocess.run(["chmod", "-R", "a-w", old.warehouse], check=True)
    as_a_mere_reader = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    try:
        command = [*as_a_mere_reader, *old.command("report", "totals", "--format", "json")]
        assert json.loads(subprocess.check_output(command))[0]["visits"] == 18
        assert subprocess.run([*as_a_mere_reader, *old.command("run")], capture_output=True).returncode == 1
    finally:
        subprocess.run(["chmod", "-R", "u+w", old.warehouse], check=True)


def test_the_first_run_migrates_and_says_so_once(migrated):
    assert "Migrating the warehouse from format 1 to 3" in migrated.said
    assert "new rules, so every open day is rebuilt" in migrated.said
    assert migrated.run("run").stderr == "No day needed building.\n"
    migrated.run("check")
    assert migrated.warehouse.stat().st_mode & 7 == 0


def test_closed_days_and_the_users_own_table_stay_whole(migrated):
    assert_closed_days_are_whole(migrated)
    assert_as_released(migrated, ["my_costs"])
    assert len(migrated.rows("SELECT * FROM my_buyers")) == 6


def test_open_days_equal_those_of_a_clean_load(migrated, site):
    logs = [
        site.write(log.name, [x for x in log.read_text().splitlines(True) if FORGOTTEN not in x])
        for log in migrated.logs
    ]
    site.run("--config", migrated.settings, "load", *logs)
    for name in ("dw_pageview", "dw_visit", "dws_hour", "dws_page", "dws_url"):
        # The evidence for a verdict can come from the days before, which were closed without it.
        rebuilt, clean = (
            bag(each.rows(f"SELECT * FROM {name} WHERE datestr >= '{FIRST_OPEN_DAY}'"), without={"evidence"})
            for each in (migrated, site)
        )
        assert rebuilt == clean, name
    assert migrated.values("SELECT COUNT(*) AS n, COUNT(page) AS pages FROM dw_pageview") == [(22, 22)]


def test_a_report_says_when_its_days_were_built_under_different_rules(migrated):
    assert MIXED in migrated.run("report", "overview").stderr
    assert MIXED in migrated.run("report", "totals", "--from", FIRST_OPEN_DAY, "--to", "2026-03-06", "--compare").stderr
    for option in (["--from", FIRST_OPEN_DAY], ["--to", "2026-03-03"]):
        assert "different rules" not in migrated.run("report", "overview", *option).stderr


def test_the_first_load_migrates_too_and_what_was_held_or_forgotten_stays_so(old, migrated):
    assert "Migrating" in old.run("load", *old.logs).stderr
    assert old.tables() == migrated.tables()
    old.load([line("2026-03-05 12:00:00", ip=FORGOTTEN), line("2026-03-05 12:00:01", "/late", ip="192.0.2.99")])
    assert old.values("SELECT ip FROM dwd_request WHERE ip IN ('192.0.2.66', '192.0.2.99')") == [("192.0.2.99",)]


def test_forget_rewrites_closed_days_that_lack_the_new_columns(old):
    old.run("forget", "--ip", "192.0.2.1", "--yes")
    kept = [row for row in old.released_rows["dw_visit"] if row["ip"] != "192.0.2.1"]
    old.released_rows["dw_visit"] = kept
    assert_as_released(old, ["dw_visit"], f"datestr < '{FIRST_OPEN_DAY}'", lambda row: row["datestr"] < FIRST_OPEN_DAY)
    assert old.values("SELECT COUNT(*) AS n FROM dw_visit WHERE ip = '192.0.2.1'") == [(0,)]


def test_a_table_of_the_users_own_is_never_taken_over(old):
    """The release let a user have any name that it did not use itself."""
    (old.warehouse / "my_costs").rename(old.warehouse / "dw_event")
    catalog = old.warehouse / "_embedded/catalog"
    (catalog / "my_costs.hql").rename(catalog / "dw_event.hql")
    before = old.files()
    remedy = old.run("run", code=2).stderr.partition("another name: ")[2]
    assert old.files() == before
    old.run("sql", remedy)
    old.run("run")
    assert old.values("SELECT * FROM my_dw_event") == [("news", 250)]


def test_any_later_change_of_rules_rebuilds_the_open_days(site, monkeypatch):
    site.load([line("2026-03-01 10:00:00"), line("2026-03-05 10:00:00")])
    site.run("purge", "--before", "2026-03-03", "--yes")
    assert "different rules" not in site.run("report", "overview").stderr
    sources = bundle._sources()
    changed = {"weblog/kinds.py": sources["weblog/kinds.py"] + b"NEW = 1\n"}
    monkeypatch.setattr(bundle, "_sources", lambda: sources | changed)
    said = site.run("run").stderr
    assert "new rules" in said
    assert "Built 1 day, 2026-03-05" in said
    assert "Migrating" not in said
    assert "which changed on 2026-03-05" in site.run("report", "overview").stderr


def test_columns_are_only_added_at_the_end(old):
    for name, table in schema.tables().items():
        released = [column for column in next(iter(old.released_rows.get(name, [{}]))) if column in table.columns]
        assert list(table.columns)[: len(released)] == released


@pytest.mark.slow
def test_a_migration_that_is_killed_is_finished_by_the_next_run(tmp_path, migrated):
    """Each step up to the first rewritten table, which is all that a migration adds, and then ever fewer of them."""
    expected, step = migrated.tables(), 1
    while True:
        site = Format1(tmp_path / str(step))
        command = [sys.executable, ROOT / "tests/loader/killed.py", str(step), *site.options(), "run"]
        if (code := subprocess.run(command, capture_output=True).returncode) != -signal.SIGKILL:
            break
        assert_as_released(site, ["dw_visit"], "datestr = '2026-03-01'", lambda row: row["datestr"] == "2026-03-01")
        site.run("run")
        assert site.tables() == expected, step
        step += 1 + step // 4 * (step // 4)
    assert (code, step > 10) == (0, True)


def test_a_database_that_the_release_registered_gains_what_it_lacks(tmp_path, hive_url, migrated):
    old = Format1(tmp_path, hive_url)
    old.register()
    before = old.files()
    assert_as_released(old, ["dw_visit", "dwd_request"])
    assert old.rows("SELECT entry_page FROM dw_visit LIMIT 1") == [{"entry_page": None}]
    assert old.rows("SELECT * FROM dw_event") == []
    assert old.files() == before
    assert "Migrating" in old.run("run").stderr
    assert old.tables(TABLES) == Site(old.folder).tables(TABLES) == migrated.tables(TABLES)
