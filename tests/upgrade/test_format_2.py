"""What users stored with the second release opens whole, and its doubled and lost lines come right."""

import json
import re

import pytest

from support import TABLES, Site, bag
from upgrade.fixture import FIRST_OPEN_DAY, FORGOTTEN, Format2

OPEN = f"datestr >= '{FIRST_OPEN_DAY}'"
REQUESTS = f"SELECT datestr, COUNT(*) AS n FROM dwd_request WHERE {OPEN} GROUP BY datestr ORDER BY datestr"


@pytest.fixture(scope="module")
def mended(tmp_path_factory):
    site = Format2(tmp_path_factory.mktemp("mended"))
    site.said = site.run("load", *site.logs).stderr
    return site


def requests_by_day(site):
    return [requests for _, requests in site.values(REQUESTS)]


def test_it_answers_at_once_and_the_check_finds_its_faults(tmp_path):
    old = Format2(tmp_path)
    before = old.files()
    assert requests_by_day(old) == [28, 26, 14, 9]
    failed = {row["check"] for row in old.json("check", code=3) if row["result"] == "failed"}
    assert "raw_files_present" in failed
    assert "Would delete" in old.run("unload", old.logs[2]).stderr
    assert old.files() == before


@pytest.mark.slow
def test_a_run_counts_overlaps_once_and_keeps_what_is_left_of_a_file_that_was_never_stored(tmp_path, mended):
    old = Format2(tmp_path)
    assert "never stored" in old.run("run", code=3).stderr
    assert requests_by_day(old) == [15, 13, 13, 9]
    old.run("load", *old.logs)
    assert old.tables() == mended.tables()


def test_loading_the_logs_again_gives_the_open_days_of_a_clean_load(mended, site):
    assert "Migrating the warehouse from format 2 to 3" in mended.said
    assert requests_by_day(mended) == [15, 13, 13, 13, 13, 1]
    mended.run("check")
    kept = {log.name: [x for x in log.read_text().splitlines(True) if FORGOTTEN not in x] for log in mended.logs}
    site.run("--config", mended.settings, "load", *(site.write(*each) for each in kept.items()))
    for name in ("dw_pageview", "dw_visit", "dws_hour", "dws_page", "dws_url"):
        # One visit began on the last closed day, whose requests stay doubled.
        query = f"SELECT * FROM {name} WHERE {OPEN}" + " AND time_local > '2026-03-04 01'" * (name == "dw_pageview")
        rows = (bag(each.rows(query), without={"evidence"}) for each in (mended, site))
        assert next(rows) == next(rows), name


def test_closed_days_stay_as_they_were_but_for_their_secrets(mended):
    assert mended.warehouse.stat().st_mode & 7 == 0
    redacted, secrets = re.subn("s3cret|ann@example.com", "(redacted)", json.dumps(mended.released_rows))
    assert secrets >= 2
    for name in ("dw_visit", "dws_hour", "dws_page", "dws_url", "dws_visit"):
        released = [row for row in json.loads(redacted)[name] if row["datestr"] < FIRST_OPEN_DAY]
        rows = mended.rows(f"SELECT {', '.join(f'`{key}`' for key in released[0])} FROM {name} WHERE NOT {OPEN}")
        assert bag(rows) == bag(released), name


def test_a_database_that_the_release_registered_comes_right_too(tmp_path, hive_url, mended):
    old = Format2(tmp_path, hive_url)
    old.register()
    old.run("load", *old.logs)
    assert old.tables(TABLES) == Site(old.folder).tables(TABLES) == mended.tables(TABLES)
