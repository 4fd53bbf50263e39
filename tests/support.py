"""What the tests share: a warehouse to run commands on, log lines, and the public data."""

import io
import json
import os
import subprocess
import sys
import threading
import time
import uuid
from collections import Counter
from contextlib import redirect_stderr, redirect_stdout
from datetime import datetime
from pathlib import Path

import pytest

import clickcomb
from clickcomb.cli.main import clickcomb as command_line
from clickcomb.cli.main import run
from clickcomb.common.options import Options
from clickcomb.warehouse import session
from clickcomb.warehouse.schema import DEFINITIONS

ROOT = Path(__file__).parent.parent
TABLES = [name for name, file in DEFINITIONS.items() if file.parent.name == "tables"]
BROWSER = "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0"
MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]


def pass_midnight():
    """For a server that logs by the real clock, and whose requests must all be of one UTC day."""
    if (seconds := -time.time() % 86_400) < 240:
        time.sleep(seconds + 1)


def unavailable(reason):
    """Skip for want of a tool. CI installs every tool, so there it is a failure."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def shared_data(name):
    """Only a checkout without ../shared skips. Where that is there, a missing file is a mistake."""
    shared = ROOT.parent / "shared"
    if not (path := shared / "data" / name).exists():
        (pytest.fail if shared.exists() else pytest.skip)(f"the public data ../shared/data/{name} is absent")
    return path


def line(time, path="/", ip="192.0.2.1", status=200, referrer="-", agent=BROWSER, user="-"):
    """A Combined line for a UTC time such as "2024-03-03 10:00:00"."""
    at = datetime.fromisoformat(time)
    stamp = f"{at:%d}/{MONTHS[at.month - 1]}/{at:%Y:%H:%M:%S} +0000"
    return f'{ip} - {user} [{stamp}] "GET {path} HTTP/1.1" {status} 10 "{referrer}" "{agent}"\n'


def bag(rows, without=()):
    """Rows in a form that compares equal whatever their order."""
    return Counter(tuple((key, value) for key, value in row.items() if key not in without) for row in rows)


def in_process(arguments):
    """Runs a command line without the cost of starting Python."""
    stdout, stderr = (io.TextIOWrapper(io.BytesIO(), "utf-8", "backslashreplace", write_through=True) for _ in range(2))
    with redirect_stdout(stdout), redirect_stderr(stderr), pytest.raises(SystemExit) as end:
        run(command_line, arguments)
    return subprocess.CompletedProcess(
        arguments, end.value.code, *(s.buffer.getvalue().decode() for s in (stdout, stderr))
    )


class Site:
    """A warehouse, and a folder for its logs."""

    def __init__(self, folder, hive=None):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.warehouse = self.folder / "warehouse"
        self.hive = hive
        self.database = f"test_{uuid.uuid4().hex[:12]}" if hive else "dw_click"

    def options(self):
        hive = ["--hive", self.hive, "--database", self.database] if self.hive else []
        return ["--warehouse", str(self.warehouse), *hive]

    def command(self, *arguments):
        return [sys.executable, "-m", "clickcomb", *self.options(), *map(str, arguments)]

    def run(self, *arguments, code=0, **popen):
        """`code` is the exit code to expect, or None for any. With options for Popen, it gets a process of its own."""
        if popen or threading.current_thread() is not threading.main_thread():
            done = subprocess.run(self.command(*arguments), capture_output=True, text=True, timeout=900, **popen)
        else:
            done = in_process([*self.options(), *map(str, arguments)])
        assert "Traceback" not in done.stderr, done.stderr
        assert code in (None, done.returncode), f"exit code {done.returncode}\n{done.stderr}{done.stdout}"
        return done

    def connect(self, **options):
        return clickcomb.connect(self.warehouse, self.hive, self.database, **options)

    def json(self, *arguments, code=0):
        return json.loads(self.run(*arguments, "--format", "json", code=code).stdout)

    def rows(self, query):
        return self.json("sql", query)

    def values(self, query):
        return [tuple(row.values()) for row in self.rows(query)]

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else "".join(content).encode())
        return path

    def load(self, content, name="access.log", settings=None, code=0):
        config = ["--config", self.write("settings.toml", settings)] if settings is not None else []
        return self.run(*config, "load", self.write(name, content), code=code)

    def on(self, hive):
        """The same files, registered with that Hive, if one is given. A load there costs ten times as much."""
        if not hive:
            return self
        site = Site(self.folder, hive)
        site.run("attach")
        return site

    def cleaned_on(self, hive):
        """Like `on`, but the requests and rejects are those that Hive makes of the raw files."""
        site = self.on(hive)
        if hive:
            for file in [*self.warehouse.glob("dwd_request/*/*/*/*"), *self.warehouse.glob("dwd_reject/*/*/*")]:
                file.unlink()
            with session.writing(Options(str(site.warehouse), hive, site.database)) as opened:
                days = {"first_day": "1900-01-01", "last_day": "9999-12-31", "first_open_day": "1900-01-01"}
                opened.run("daily/01_clean", **days, **opened.script_variables())
        return site

    def tables(self, names=TABLES, without=()):
        """Every row of these tables."""
        with self.connect().session() as opened:
            return {name: bag(opened.sql(f"SELECT * FROM {name}").records(), without) for name in names}

    def files(self):
        """The content of every file in the warehouse."""
        found = (path for path in self.warehouse.rglob("*") if path.is_file())
        return {str(path.relative_to(self.warehouse)): path.read_bytes() for path in found}
