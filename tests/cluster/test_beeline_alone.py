"""deploy.sh, then daily.sh and beeline. The runner builds one day beforehand, and reads what they made."""

import csv
import shutil
from contextlib import closing
from urllib.parse import urlsplit

import pytest
from pyhive import hive

from clickcomb.pipeline import plan, stages
from cluster.deployment import Deployment
from cluster.servers import shell
from localhive import process
from support import ROOT, Site, line, shared_data
from upgrade.fixture import Format1

CLASSIC = ROOT.parent / "shared/data/fensi/classic.toml"
NIGHT_OWL = "203.0.113.77"
PROJECT = {
    "tables/owned.hql": "CREATE VIEW owned AS SELECT * FROM owners",
    "tables/teams.hql": "CREATE TABLE teams (team STRING, views BIGINT COMMENT 'a; b') PARTITIONED BY (datestr STRING)",
    "daily/01_teams.hql": """-- It's named to sort before ours; and has no last semicolon.
        WITH views AS (
          SELECT path, datestr FROM dw_pageview WHERE datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}'
        )
        INSERT OVERWRITE TABLE teams PARTITION (datestr)
        SELECT o.team, COUNT(*), v.datestr FROM views AS v JOIN owned AS o ON o.path = v.path
        GROUP BY o.team, v.datestr""",
    "checks/no_press.hql": "SELECT team FROM teams",
}


@pytest.fixture(scope="module")
def deployed(hadoop_clients, hive_url, tmp_path_factory):
    """A visit across midnight, whose second day is built first. The real log, if it is here, ends on its first day."""
    site = Deployment(tmp_path_factory.mktemp("deployed"), hive_url)
    settings = ["--config", CLASSIC] if CLASSIC.exists() else []
    site.ship("2013-09-20", "second.log", line("2013-09-20 00:05:00", "/about", NIGHT_OWL))
    site.embedded.run(*settings, "run")
    site.embedded.run("import", site.write("owners.csv", "path;team\r\n/about;press\r\n"), "--table", "owners")
    for path, text in PROJECT.items():
        site.write(f"model/{path}", text)
    with_project = ['project = "model"\n', CLASSIC.read_text() if settings else ""]
    site.next_steps = site.deploy("--config", site.write("settings.toml", with_project)).stdout
    site.first_visits = site.values("SELECT datestr, pageviews FROM dw_visit")
    site.ship("2013-09-18", "first.log", line("2013-09-19 23:55:00", "/about", NIGHT_OWL))
    if CLASSIC.exists():
        site.ship("2013-09-18", "access.log.gz", shared_data("fensi/access.log.gz").read_bytes())
    counting = site.beeline_that("INSERT OVERWRITE", f'grep -c threshold=-1 "$word" >>{site.folder}/large_days')
    site.said = site.daily("2013-09-17", "2013-09-18", PATH=counting).stderr
    return site


def test_the_57_published_visits_are_reproduced(deployed):
    columns, *expected = csv.reader(shared_data("fensi/visits.csv").read_text().splitlines())
    rows = deployed.values(f"SELECT {', '.join(columns)} FROM click_stream_visit WHERE remote_addr != '{NIGHT_OWL}'")
    assert len(rows) == 57
    assert sorted(["" if value is None else str(value) for value in row] for row in rows) == sorted(expected)


def test_a_visit_is_joined_across_midnight_and_its_stale_half_goes_with_its_files(deployed):
    assert deployed.first_visits == [("2013-09-20", 1)]
    assert deployed.values(f"SELECT datestr, pageviews FROM dw_visit WHERE ip = '{NIGHT_OWL}'") == [("2013-09-19", 2)]
    assert not (deployed.warehouse / "dw_visit/datestr=2013-09-20").exists()
    assert ("datestr=2013-09-20",) not in deployed.values("SHOW PARTITIONS dw_visit")


def test_every_table_is_as_the_runner_would_build_it(deployed, tmp_path):
    rebuilt = Site(tmp_path)
    for folder in ("ods_weblog", "owners", "_clickcomb"):
        shutil.copytree(deployed.warehouse / folder, rebuilt.warehouse / folder)
    rebuilt.run("run", "--force")
    assert deployed.embedded.tables() == rebuilt.tables()
    teams = "SELECT * FROM teams ORDER BY datestr"
    assert deployed.values(teams) == rebuilt.values(teams)
    assert rebuilt.values(teams)[-1] == ("press", 1, "2013-09-20")


def test_daily_rebuilds_the_days_that_the_runner_would(deployed):
    touched = deployed.embedded.values("SELECT DISTINCT datestr FROM dwd_request WHERE raw_datestr = '2013-09-18'")
    days = plan.reach((day for (day,) in touched), stages.look_back())
    assert deployed.said.endswith(f"Built {min(days)} to {max(days)}.\n")


def test_daily_has_every_task_write_its_own_files_where_days_are_few_or_large(deployed, tmp_path):
    chosen = (deployed.folder / "large_days").read_text().split()
    assert chosen[:-1] == ["0"] * len(stages.of("raw")) + ["1"] * len(stages.of("site"))  # the last is the project's
    with (shutil.copytree(deployed.published, tmp_path / "copy") / "deployed.sh").open("a") as limits:
        limits.write("large_day_bytes=50\n")
    stopping = deployed.beeline_that("INSERT OVERWRITE", f'cp "$word" {tmp_path}/sent.hql && exit 1')
    shell(tmp_path / "copy/daily.sh", "2013-09-18", code=1, CLICKCOMB_JDBC_URL=deployed.url, PATH=stopping)
    assert "threshold=-1" in (tmp_path / "sent.hql").read_text()


def test_neither_script_takes_a_beeline_that_cannot_connect_for_one_that_ran(deployed):
    nobody = f"jdbc:hive2://{process.HOST}:{process.free_port()}/"
    assert "did not run the script" in deployed.daily("2013-09-18", code=1, CLICKCOMB_JDBC_URL=nobody).stderr
    assert "Nothing was published" in deployed.deploy("--url", nobody, code=1).stderr


def test_deploy_adds_the_new_columns_to_the_tables_of_an_older_release(hadoop_clients, hive_url, tmp_path):
    old, site = Format1(tmp_path, hive_url), Deployment(tmp_path, hive_url)
    old.register()
    site.database = old.database
    site.deploy()
    with closing(hive.connect(process.HOST, urlsplit(hive_url).port, database=site.database)) as connection:
        cursor = connection.cursor()  # the runner would add the columns itself
        cursor.execute("SELECT visit_id, entry_page FROM dw_visit")
        assert [page for _, page in cursor.fetchall()] == [None] * len(old.released_rows["dw_visit"])
        cursor.execute("SHOW TBLPROPERTIES dwd_reject")
        assert ("auto.purge", "true") in cursor.fetchall()


def test_a_report_runs_by_hand_as_deploy_says(deployed):
    assert f"{deployed.published}/daily.sh" in deployed.next_steps
    assert f"-f {deployed.published}/hql/reports/overview.hql --hivevar first_day=" in deployed.next_steps
    days = ["--hivevar", "first_day=2013-09-19", "--hivevar", "last_day=2013-09-20"]
    printed = deployed.beeline(deployed.published / "hql/reports/overview.hql", *days).stdout
    by_hand = {row["datestr"]: int(row["visits"]) for row in csv.DictReader(printed.splitlines())}
    query = "SELECT datestr, COUNT(*) FROM dw_visit WHERE NOT is_bot AND datestr >= '2013-09-19' GROUP BY datestr"
    assert by_hand == dict(deployed.embedded.values(query))


def test_a_forgotten_variable_fails_every_stage_and_writes_nothing(deployed):
    before = deployed.files()
    files = sorted((deployed.published / "hql/daily").iterdir())
    script = deployed.write("all.hql", [stage.read_text() for stage in files])
    said = deployed.beeline(script, "--force=true", "--hivevar", "last_day=2013-09-20").stderr
    assert said.count("Unable to convert time literal '${hivevar:first_day}'") >= len(files)
    assert deployed.files() == before


def test_deploying_again_changes_nothing_and_keeps_the_settings(deployed):
    before = deployed.files()
    deployed.write("warehouse/_clickcomb/published/hql/daily/99_withdrawn.hql", "SELECT 1;")
    deployed.deploy()
    assert deployed.files() == before


def test_the_database_of_another_warehouse_is_refused(deployed, tmp_path):
    said = deployed.deploy("--warehouse", tmp_path / "other", code=2).stderr
    assert "belongs to another warehouse" in said
    assert not (tmp_path / "other").exists()
