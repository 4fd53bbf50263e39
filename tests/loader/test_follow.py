"""`load --follow` and `serve --follow`. Most tests take the rounds one by one, so none waits for a clock."""

import configparser
import logging
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import threading
import time
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from urllib.request import urlopen

import pytest

import clickcomb
from clickcomb.ingest import intake, watching
from clickcomb.ingest.watching import Watch
from clickcomb.pipeline import stages
from clickcomb.pipeline.follow import Follower
from clickcomb.pipeline.load import RefusedFiles
from clickcomb.warehouse.session import writing
from support import ROOT, Site, line, unavailable

UNIT = ROOT / "examples/clickcomb.service"


@pytest.fixture(autouse=True)
def _trusted_at_once(monkeypatch):
    monkeypatch.setattr(intake, "_SETTLED_NS", -(10**9))


def log(first, end):
    return "".join(line(f"2026-03-01 10:{n:02}:00", f"/p{n}", f"192.0.2.{n % 3}") for n in range(first, end))


def append(path, text):
    with path.open("a") as file:
        file.write(text)


def follower(site, *paths, **options):
    connection = site.connect(**options)
    return Follower(connection.options, paths, partial(connection._load, "web", 0), 1)


def said(caplog, level):
    return [message for _, own, message in caplog.record_tuples if own == level]


def requests(site):
    return site.values("SELECT COUNT(*) FROM dwd_request")[0][0]


def test_a_name_stands_for_its_rotated_copies_and_a_glob_for_new_files(site):
    names = "a.log a.log.1 a.log.2.gz a.log-20260301 a.1.log a-2026-03-01T00-00-00.000.log more/b.log more/b.log.1"
    for name in [*names.split(), "a-2.log", "a.log.swp", "error.log", "more/b.txt"]:
        site.write(name, "x")
    watch = Watch([site.folder / "a.log", site.folder / "m*/*.log"], site.warehouse)
    found = watch.changes()
    assert set(found) == {site.folder / name for name in names.split()}
    watch.note(found)
    assert watch.changes() == {}
    append(site.folder / "a.log.1", "y")
    (site.folder / "a.1.log").unlink()
    assert list(watch.changes()) == [site.folder / "a.log.1"]
    assert site.write("most/c.log", "x") in watch.changes()


def test_a_log_is_followed_under_any_new_name_and_behind_a_link_that_has_moved_on(site):
    live, monday = site.write("a.log", "a\n"), site.write("days/monday", "m\n")
    (link := site.folder / "current").symlink_to(monday)
    watch = Watch([live, link], site.warehouse)
    watch.note(watch.changes())
    old = live.rename(site.folder / "a.log.old")
    link.unlink()
    link.symlink_to(site.write("days/tuesday", "t\n"))
    watch.note(found := watch.changes())
    assert set(found) == {old, monday, link}
    append(old, "late\n")
    assert list(watch.changes()) == [old]
    old.rename(site.folder / "other.log").write_text("another site's log, with the same inode\n")
    assert watch.changes() == {}


@pytest.mark.parametrize(
    ("target", "earlier", "others"),
    [
        ("2026-03-02.log", "2026-03-01.log 2026-02-28.log.gz", "2026-03-01.err shop-2026-03-01.log"),
        ("2026/03/02/access.log", "2026/02/28/access.log", "2026/02/28/error.log"),
        ("2026/03/a-20260302.log", "2026/02/a-20260228.log", "2026/02/b-20260228.log"),
        ("200101/a-20260302.log", "200101/a-20260301.log", "200102/a-20260302.log"),
        ("conf-2026-04-01.example/a.log", "", "conf-2025-10-01.example/a.log"),
        ("sites/2/a-20260302.log", "sites/2/a-20260301.log", "sites/3/a-20260302.log"),
        ("conf-2026-04.log", "", "conf-2025-10.log"),
        ("pods/web/0.log", "pods/web/0.log.20260301-101500", "pods/db/0.log"),
        ("site1.log", "site1.log.1", "site2.log"),
    ],
)
def test_a_link_stands_for_the_files_that_it_has_led_to(site, target, earlier, others):
    for name in (target, *earlier.split(), *others.split()):
        site.write(f"20260101/{name}", "x")
        site.write(f"20251231/{name}", "x")
    (link := site.folder / "20260101/current").symlink_to(target)
    assert set(Watch([link], site.warehouse).changes()) == {link, *(link.parent / name for name in earlier.split())}


def test_a_log_that_leaves_without_a_trace_is_told_of_but_not_one_that_rsync_replaces(site, caplog):
    live, oldest = site.write("logs/access.log", log(0, 2)), site.write("logs/access.log.9", log(7, 8))
    watch = Watch([live], site.warehouse)
    watch.note(found := watch.changes(), found)
    site.write("logs/.access.log.tmp", log(0, 3)).replace(live)
    os.utime(live, (0, time.time() + 1))
    site.write("logs/.tmp", log(5, 6)).replace(oldest)
    site.write("logs/other/access.log", log(0, 3))
    watch.note(found := watch.changes(), found)
    assert not caplog.messages
    live.rename(site.folder / "far.log")
    assert watch.changes() == {}
    assert "its lines are in no file nearby" in caplog.text


@pytest.mark.parametrize("text", ["", log(0, 1)], ids=["empty", "written"])
def test_a_log_is_found_in_a_subfolder_however_long_ago_it_moved(site, monkeypatch, text):
    live, old = site.write("logs/access.log", text), site.write("logs/old/access.log.1", "")
    watch = Watch([live], site.warehouse)
    watch.note(watch.changes())
    append(live, log(1, 2))
    live.replace(old)
    live.touch()
    monkeypatch.setattr(watching, "time", SimpleNamespace(time=lambda: time.time() + 86_400))
    assert old in watch.changes()


def test_a_restored_warehouse_gets_the_rotated_lines_again_and_a_deleted_one_is_not_made_anew(site, caplog):
    live = site.write("access.log", log(0, 2))
    following = follower(site, live)
    following.step()
    backup = shutil.copytree(site.warehouse, site.folder / "backup")
    append(live, log(2, 4))
    live.rename(site.folder / "access.log.1")
    following.step()
    shutil.rmtree(site.warehouse)
    live.write_text(log(4, 5))
    following.step()
    assert not following.is_stalled()
    following.step()
    following.step()
    assert ("has gone" in caplog.text, following.is_stalled(), site.warehouse.exists()) == (True, True, False)
    backup.rename(site.warehouse)
    following.step()
    assert (requests(site), following.is_stalled()) == (5, False)


def test_a_folder_that_cannot_be_read_is_told_of_once(site, caplog, monkeypatch):
    """A test may run as root, whom no mode keeps out."""

    def scandir(folder, list_folder=os.scandir):
        if str(folder).rstrip("/.").endswith(closed):
            raise PermissionError(13, "Permission denied", str(folder))
        return list_folder(folder)

    for name in ("a/access.log", "b/shop/access.log", "b/blog/access.log", "c/old/x.log", "c/lost+found/x"):
        site.write(name, log(0, 1))
    closed = ("/a", "/shop", "/old", "/lost+found")
    monkeypatch.setattr(os, "scandir", scandir)
    watch = Watch([site.folder / name for name in ("a/access.log", "b/*/access.log", "c")], site.warehouse)
    assert watch.changes() == watch.changes()
    assert [Path(each.split()[2]).name for each in said(caplog, logging.ERROR)] == ["a", "shop", "old"]
    assert watch.misses_lines
    assert f"{site.folder}/c/old cannot be read" in site.run("load", site.folder / "c", code=2).stderr
    closed = ()
    assert site.folder / "c/old/x.log" in watch.changes()
    assert not watch.misses_lines


def test_a_refused_file_is_tried_again_when_the_settings_change(site):
    live, odd = site.write("access.log", log(0, 2)), site.write("access.log.1", "no log\n")
    tried = []

    def load(files, _):
        tried.append(odd in files)
        if odd in files:
            raise RefusedFiles([f"{odd} is not an access log"], [str(odd)], clickcomb.Summary())
        return clickcomb.Summary()

    def grow():
        append(live, log(2, 3))
        following.step()

    config = site.write("site.toml", "")
    following = Follower(site.connect(config=config).options, [live], load, 1)
    grow()
    grow()
    append(config, "# mended\n")
    following.step()
    grow()
    with writing(site.connect().options) as warehouse:
        warehouse.state.settings = {"timezone": "Asia/Tokyo"}
        warehouse.save()
    grow()
    assert tried == [True, False, True, False, True]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["load", "--follow", "-"], "is neither"),
        (["load", "--follow", "s3://bucket/logs"], "is neither"),
        (["load", "--follow", "no/such/access.log"], "there is no folder no/such"),
        (["load", "--follow", "--interval", "0", "access.log"], "--interval is 0"),
        (["load", "--follow", "--source", "A B", __file__], "cannot name a folder"),
        (["serve", "--follow"], "together with --follow"),
        (["serve", "access.log"], "together with --follow"),
    ],
)
def test_a_wrong_command_ends_at_once(site, arguments, message):
    assert message in site.run(*arguments, code=2).stderr
    assert not site.warehouse.exists()


def test_faults_are_told_once_and_outlived(site, caplog):
    caplog.set_level(logging.INFO, "clickcomb")
    access, errors = site.write("logs/access.log", log(0, 5)), site.write("logs/error.log", "")
    config = site.write("site.toml", "# the defaults\n")
    following = follower(site, access.parent, config=config)
    following.step()
    append(errors, "open() failed again\n")
    following.step()
    assert (len(said(caplog, logging.ERROR)), following.is_stalled()) == (1, False)

    append(access, log(5, 8))
    with writing(site.connect().options):  # so the follower holds no lock between its rounds
        assert [following.step() for _ in range(3)] == [1, 2, 4]
    config.write_text("timezone = ")
    following.step()
    following.step()
    errors = said(caplog, logging.ERROR)
    assert (len(errors), requests(site)) == (3, 5)
    assert ["is not an access log" in errors[0], "holds the lock" in errors[1], "TOML" in errors[2]] == [True] * 3

    config.write_text('timezone = "Asia/Tokyo"')
    assert following.step() == 1
    assert site.values("SELECT COUNT(*), MIN(time_local) FROM dwd_request") == [(8, "2026-03-01 19:00:00")]
    assert "Loading again." in said(caplog, logging.INFO)
    with writing(site.connect().options):  # an idle round does not ask for the lock
        assert following.step() == 1
    assert len(said(caplog, logging.ERROR)) == 3


def test_an_interrupt_waits_for_the_end_of_the_load(site, monkeypatch):
    run, signals = stages.run, [signal.SIGINT]
    monkeypatch.setattr(stages, "run", lambda *given: (signals and signal.raise_signal(signals.pop()), run(*given)))
    done = site.run("load", "--follow", site.write("access.log", log(0, 5)))
    assert "stopping after this load" in done.stderr
    assert [row["state"] for row in site.json("status")] == ["built"]
    (stop := threading.Event()).set()
    assert site.connect().load(site.folder / "access.log", follow=True, stop=stop).held_files == 1


@pytest.mark.slow
def test_through_every_kind_of_rotation_the_tables_are_those_of_one_load(site, tmp_path):
    """Each time, some lines come between the last round and the rotation."""
    if not (logrotate := shutil.which("logrotate", path=f"{os.environ['PATH']}:/usr/sbin")):
        unavailable("logrotate is not installed")
    live, clean = site.folder / "logs/access.log", Site(tmp_path / "clean")
    live.parent.mkdir()
    following = follower(site, live)
    following.step()
    ways = ["create", "copytruncate", "create\ncompress", "copytruncate\ncompress\ndateext"]
    ways += ["create\ncompress\nolddir old\ncreateolddir", "copytruncate\nolddir older\ncreateolddir"]
    for number, way in enumerate(ways):
        text = log(10 * number, 10 * number + 10)
        append(live, text[:700])  # it ends in half a line
        following.step()
        append(live, text[700:])
        config = site.write("rotate.conf", f"{live} {{\nrotate 9\n{way}\n}}\n")
        subprocess.run([logrotate, "--force", "--state", site.folder / "rotate.state", config], check=True)
        clean.write(f"logs/{number}", text)
    following.step()
    clean.run("load", clean.folder / "logs")
    assert requests(site) == 60
    assert site.tables() == clean.tables()


@pytest.mark.slow
def test_the_units_command_goes_from_a_log_to_a_live_page_and_stops_cleanly(site):
    (unit := configparser.ConfigParser(interpolation=None)).read(UNIT)
    live, program = site.write("logs/access.log", ""), str(Path(sys.executable).with_name("clickcomb"))
    text = unit["Service"]["ExecStart"].replace("/opt/clickcomb/bin/clickcomb", program)
    text = text.replace("/var/log/nginx", str(live.parent)).replace("/var/lib/clickcomb", str(site.warehouse))
    config = site.write("site.toml", "# the defaults\n")
    command = [program, "--config", config, *shlex.split(text)[1:], "--port", "0", "--interval", "0.1"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as server:
        try:
            next(each for each in server.stderr if "Following" in each)
            append(live, log(0, 5))
            url = next(found[0] for each in server.stderr if (found := re.search(r"http://\S+/", each)))
            append(live, log(5, 9))
            next(each for each in server.stderr if "9 pageviews" in each)
            deadline, query = time.monotonic() + 120, f"{url}api/query?metric=pageviews&include_bots=1"
            while b"9" not in urlopen(query, timeout=120).read():
                assert time.monotonic() < deadline
            config.write_text("timezone = ")
            next(each for each in server.stderr if "keeps trying" in each)
            while "load_stalled" not in urlopen(query, timeout=120).headers.get_all("Clickcomb-Warning-Code", []):
                assert time.monotonic() < deadline
            assert b"Some logs cannot be loaded" in urlopen(url, timeout=120).read()
        finally:
            server.terminate()
        assert (server.stderr.read(), server.wait(120)) == ("", 0)
    with pytest.raises(ProcessLookupError):
        os.killpg(server.pid, 0)


@pytest.mark.slow
def test_systemd_accepts_the_unit(site):
    if not shutil.which("systemd-analyze"):
        pytest.skip("systemd is not installed")
    unit = site.write(UNIT.name, UNIT.read_text().replace("/opt/clickcomb/bin/clickcomb", sys.executable))
    done = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_a_fault_in_the_background_ends_the_server_too(site):
    site.write("access.log", log(0, 3))
    (site.warehouse / "dws_hour/datestr=2026-03-01").mkdir(parents=True)
    rounds = [clickcomb.Summary()]
    following = Follower(site.connect().options, [site.folder / "access.log"], lambda *_: rounds.pop(), 0.01)
    with pytest.raises(IndexError), following.in_background():  # noqa: PT012
        append(site.folder / "access.log", log(3, 4))
        for _ in range(12_000):
            time.sleep(0.01)
