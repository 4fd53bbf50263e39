"""A load that runs every few minutes: what it costs, and what it meets."""

import gzip
import os
import shutil
import subprocess
import time

import pytest

from clickcomb.engines.embedded import incremental, textfiles
from clickcomb.warehouse import state
from loader.march import log
from support import Site, line, unavailable

pytestmark = pytest.mark.slow  # for the time that its loads take


def requests(site):
    return site.values("SELECT COUNT(*) AS n, COUNT(DISTINCT path) AS paths FROM dwd_request")[0]


def test_only_new_pieces_are_cleaned_and_the_tables_are_those_of_a_clean_load(site, small_pieces, monkeypatch):
    whole, other = [*log(0, 120), "noise\n", *log(120, 150)], log(0, 3, "other")
    site.load("".join(whole[:125])[:-80])
    read, blocks = [], textfiles.blocks
    monkeypatch.setattr(textfiles, "blocks", lambda split: read.append(split.file) or blocks(split))
    monkeypatch.setattr(incremental, "MOST_SMALL_FILES", 1)
    before = set(site.warehouse.glob("ods_weblog/*/*/*"))
    site.load(whole)
    site.load(other, "other.log")
    assert len(before) > 5
    assert sorted(read) == sorted(set(site.warehouse.glob("ods_weblog/*/*/*")) - before)
    assert len(list(site.warehouse.glob("dwd_request/*03-01/*/*/*"))) == 2
    clean = Site(site.folder / "clean")
    clean.run("load", site.folder / "access.log", site.folder / "other.log")
    assert site.tables() == clean.tables()

    site.run("load", site.folder / "access.log", site.folder / "other.log")
    stamps = {file: file.stat().st_mtime_ns for file in site.warehouse.rglob("*.*") if file.name != "writer.lock"}
    site.run("load", site.folder / "access.log", site.folder / "other.log")
    assert stamps == {file: file.stat().st_mtime_ns for file in stamps}


def test_a_log_that_a_crash_cut_short_counts_each_line_once(site):
    site.load(log(0, 100))
    site.load(log(0, 95) + log(100, 130))
    assert requests(site) == (130, 130)
    site.run("unload", site.write("before.log", log(0, 100)), "--yes")
    assert requests(site) == (125, 125)


def test_a_crash_after_someone_was_forgotten(site):
    theirs = [line("2024-03-01 05:00:00", "/theirs", "203.0.113.7")]
    site.load(log(0, 30) + theirs + log(30, 100))
    site.run("forget", "--ip", "203.0.113.7", "--yes")
    site.load(log(0, 30) + theirs + log(30, 95) + log(100, 130))
    assert requests(site) == (130, 130)
    site.load(log(0, 95) + log(100, 140), "scrubbed-by-hand.log")
    assert requests(site) == (140, 140)


def test_purge_drops_the_old_part_of_a_log_that_never_rotates(site):
    site.load(log(0, 400))
    site.run("purge", "--before", "2024-03-03", "--yes")
    assert "Read 122 lines" in site.load(log(0, 410)).stderr
    assert site.values("SELECT datestr, COUNT(*) AS n FROM ods_weblog GROUP BY datestr") == [("2024-03-03", 122)]


def test_unreadable_lines_are_a_share_of_the_file_and_not_of_its_last_piece(site):
    assert "are unreadable" not in site.load([*log(0, 145), "noise\n"]).stderr
    assert "40 of the 185 lines" in site.load([*log(0, 145), *["noise\n"] * 40], code=3).stderr


def test_a_stray_date_is_warned_of(site):
    said = site.load([*log(0, 50), line("2099-01-01 00:00:00"), line("2019-01-01 00:00:00")]).stderr
    assert "2 stray days, far from the rest: 2019-01-01, 2099-01-01" in said


def test_a_lost_state_is_refused_until_it_is_restored(site):
    site.load(log(0, 2), settings='[privacy]\naddress_key = "k"')
    (site.warehouse / state.PATH).unlink()
    before, live = site.files(), site.write("access.log", log(0, 3))
    for command in (["load", live], ["run"], ["check"], ["status"], ["purge", "--keep-days=1", "--yes"]):
        assert f"Copy {site.warehouse}/{state.COPY} to that name" in site.run(*command, code=1).stderr
    assert site.files() == before
    shutil.copy(site.warehouse / state.COPY, site.warehouse / state.PATH)
    site.run("load", live)
    assert [ip == "192.0.2.1" for (ip,) in site.values("SELECT ip FROM dwd_request")] == [False] * 3
    shutil.rmtree(site.warehouse / "_clickcomb")
    assert "Restore the whole warehouse" in site.run("load", live, code=1).stderr


@pytest.mark.parametrize("later", [["purge", "--before=2024-03-20", "--yes"], ["load", "LIVE"]], ids=lambda a: a[0])
def test_a_state_that_is_older_than_the_tables_is_refused(site, tmp_path, later):
    site.load(log(0, 30))
    home, live = site.warehouse / "_clickcomb", site.write("access.log", log(0, 40))
    backup = shutil.copytree(home, tmp_path / "backup")
    site.run(*(live if word == "LIVE" else word for word in later))
    tables = site.tables()
    shutil.copy(backup / "state.json", home)
    assert f"Copy {site.warehouse}/{state.COPY} to that name" in site.run("run", code=1).stderr
    shutil.copytree(backup, home, dirs_exist_ok=True)
    assert "Restore the whole warehouse" in site.run("load", live, code=1).stderr
    assert site.tables() == tables


def test_a_line_of_2099_does_not_keep_a_log_from_being_purged(site):
    stray, days = line("2099-01-01 00:00:00"), [f"2024-03-0{day}" for day in (1, 2, 3)]
    lines = [line(f"{day} {hour:02}:{minute}:00") for day in days for hour in range(24) for minute in (10, 50)]
    site.load([stray, *lines[:70], stray, *lines[70:]])
    site.run("purge", "--before", days[2], "--yes")
    assert site.values("SELECT datestr, COUNT(*) FROM ods_weblog GROUP BY datestr") == [(days[2], 48)]
    site.run("check")


@pytest.mark.parametrize("lost", ["dwd_request/datestr=2024-03-02", "dwd_request/datestr=2024-03-01", "dwd_reject"])
def test_a_tick_does_not_build_on_what_is_left_of_deleted_rows(site, lost):
    site.load([line("2024-03-01 10:00:00")], name="1.log")
    site.load([line("2024-03-02 10:00:00"), "\n"], name="2.log")
    for file in (site.warehouse / lost).rglob("*.parquet"):
        file.unlink()
    assert "made again" in site.load([line("2024-03-02 12:00:00")], name="3.log").stderr
    assert site.values("SELECT COUNT(*) FROM dw_visit") == [(3,)]
    assert site.values("SELECT SUM(line_count) FROM dwd_ledger") == [(4,)]
    assert "made again" not in site.load([line("2024-03-02 14:00:00")], name="4.log").stderr
    site.run("check")


@pytest.mark.parametrize("lost", ["dws_page/datestr=2024-03-01/*", "dws_hour/datestr=2024-03-20"])
def test_a_deleted_summary_is_warned_of_until_it_is_made_again(site, lost):
    site.load([line(f"2024-03-{day:02} 10:00:00") for day in (1, 10, 20)])
    sound = site.tables()
    for path in site.warehouse.glob(lost):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    assert f"{lost.partition('/')[0]} has lost files of 1 day" in site.run("report", "pages").stderr
    assert "made again" in site.run("run").stderr
    assert site.tables() == sound
    assert "lost" not in site.run("report", "pages").stderr


def test_purge_mends_the_days_that_it_closes_and_check_still_watches_them(site):
    site.load([line(f"2024-03-0{day} 10:00:00") for day in (1, 2, 3, 4)])
    shutil.rmtree(site.warehouse / "dw_visit/datestr=2024-03-02")
    assert "rebuilt first" in site.run("purge", "--before=2024-03-04", "--yes").stderr
    assert site.values("SELECT COUNT(*) FROM dw_visit") == [(4,)]
    site.run("check")
    shutil.rmtree(site.warehouse / "dws_visit/datestr=2024-03-01")
    shutil.rmtree(site.warehouse / "dw_visit/datestr=2024-03-03")
    assert site.run("check", code=3).stderr.count("summary dws_visit") == 2


def test_files_of_another_user_are_named_as_the_cause(site, monkeypatch):
    def refuse(*_):
        raise PermissionError(13, "Permission denied", str(site.folder / "writer.lock"))

    monkeypatch.setattr(os, "geteuid", lambda: site.folder.stat().st_uid + 1)
    monkeypatch.setattr(state, "read", refuse)
    said = site.run("run", code=1).stderr
    assert f"{site.folder} belongs to" in said
    assert "sudo chown -R" in said


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file to another user")
def test_root_may_read_the_warehouse_of_another_user_but_not_write_it(site):
    site.load(line("2024-03-01 10:00:00"))
    for path in (site.warehouse, *site.warehouse.rglob("*")):
        os.chown(path, 4321, -1)
    more = site.write("more.log", line("2024-03-02 10:00:00"))
    for command in (["load", more], ["run", "--force"], ["purge", "--keep-days", "1", "--yes"]):
        assert "sudo -u '#4321'" in site.run(*command, code=2).stderr
    site.run("check", "--wait", "1")
    assert site.values("SELECT COUNT(*) FROM dwd_request") == [(1,)]
    assert {path.stat().st_uid for path in site.warehouse.rglob("*")} == {4321}


def test_a_name_that_never_was_there_is_a_mistake_and_a_file_that_stays_cut_off_is_an_alarm(site):
    plain, packed = (
        site.write("a.log.1", ""),
        site.write("a.log.1.gz", gzip.compress("".join(log(0, 9)).encode())[:-30]),
    )
    site.run("load", site.folder / "a.log.2", code=2)
    time.sleep(0.06)  # until its status can be trusted
    assert "1 being rotated" in site.run("load", plain, packed).stderr
    assert "is cut off" in site.run("load", plain, packed, code=2).stderr
    os.utime(packed, (0, 0))
    assert "is cut off" in site.run("load", plain, packed, code=2).stderr


def test_ticks_in_the_middle_of_a_real_logrotate(site):
    """Its compressor is held up halfway, and the names are listed before it goes on."""
    if not (logrotate := shutil.which("logrotate", path=f"{os.environ['PATH']}:/usr/sbin")):
        unavailable("logrotate is not installed")
    live = site.write("logs/access.log", log(0, 50))
    site.run("load", live)
    site.write("logs/access.log", log(0, 90))
    for name in ("halfway", "resume"):
        os.mkfifo(site.folder / name)
    script = f"cd {site.folder}; gzip >whole; head -c 200 whole; echo >halfway; read _ <resume; tail -c +201 whole"
    (slow := site.write("slow-gzip", f"#!/bin/sh\n{script}\n")).chmod(0o755)
    config = site.write(
        "rotate.conf", f"{live} {{\nrotate 3\ncreate\ncompress\ncompresscmd {slow}\ncompressext .gz\n}}\n"
    )
    with subprocess.Popen([logrotate, "--force", "--state", site.folder / "rotate.state", config]) as rotation:
        subprocess.run(["cat", site.folder / "halfway"], timeout=60, check=True)
        try:
            site.write("logs/access.log", log(90, 95))
            listed = sorted(live.parent.iterdir())
            assert [file.name for file in listed] == ["access.log", "access.log.1", "access.log.1.gz"]
            assert "1 being rotated" in site.run("load", *listed).stderr
        finally:
            (site.folder / "resume").write_text("\n")
    assert rotation.returncode == 0
    assert "2 already held; 1 being rotated" in site.run("load", *listed).stderr
    assert requests(site) == (95, 95)


@pytest.mark.parametrize(
    "table", ["dwd_request", *(pytest.param(it, marks=pytest.mark.slow) for it in ("dwd_reject", "dwd_ledger"))]
)
def test_a_deleted_file_of_cleaned_rows_is_noticed_and_made_again(site, table):
    site.load([*log(0, 30, minutes=60), "noise\n"])
    sound = site.tables([table])
    max(file for file in (site.warehouse / table).rglob("*") if file.is_file()).unlink()
    if table == "dwd_request":
        said = site.run("query", "requests", "--by", "method", "--include-bots").stderr
        assert "dwd_request has lost files of 1 day" in said
    assert "have been deleted" in site.run("run").stderr
    assert site.tables([table]) == sound
    assert "have been deleted" not in site.run("run").stderr
