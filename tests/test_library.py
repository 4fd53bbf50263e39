"""clickcomb.connect(), as docs/python.md describes it."""

import csv
import logging
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest

import clickcomb
from clickcomb.cli.main import clickcomb as command_line
from clickcomb.pipeline import stages
from clickcomb.warehouse import session
from support import ROOT, Site, line, shared_data

PAGES = ["/", "/<b>$x$</b>", "/cart"]
LOG = [
    *(line(f"2026-03-01 10:0{step}:00", path) for step, path in enumerate(PAGES)),
    line("2026-03-01 10:03:00", "/site.css"),
    "\n",
]


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("library"))
    site.summary = site.connect().load(site.write("access.log", LOG))
    return site


@pytest.fixture
def warehouse(loaded):
    with loaded.connect() as connection:
        yield connection


def test_each_command_is_a_method():
    methods = [{"import": "import_file"}.get(name, name) for name in command_line.list_commands(None)]
    assert [name for name in methods if not hasattr(clickcomb.Connection, name)] == []


def test_a_load_gives_its_figures(loaded):
    summary = loaded.summary
    assert (summary.stored_files, summary.lines, summary.requests, summary.rejects) == (1, 5, 4, 1)
    assert (summary.built_days, summary.pageviews, summary.visits, summary.ok) == (["2026-03-01"], 3, 1, True)
    assert loaded.connect().load(loaded.folder.glob("*.log")).held_files == 1


def test_progress_and_warnings_go_to_logging_and_nothing_is_printed(warehouse, caplog, capfd):
    caplog.set_level(logging.INFO, "clickcomb")
    result = warehouse.report("totals", first_day=date(2020, 1, 1), last_day="2020-01-02")
    assert result.warnings[0].startswith("there is no data for 2020-01-01 to 2020-01-02")
    assert ("clickcomb", logging.WARNING, result.warnings[0]) in caplog.record_tuples
    assert warehouse.check().ok
    assert "start" in [getattr(record, "progress", None) for record in caplog.records]
    assert capfd.readouterr() == ("", "")


def test_results_own_their_rows(loaded):
    with loaded.connect() as connection, connection.session() as one_session:
        first, second = one_session.sql("SELECT 'a' AS x"), one_session.sql("SELECT 'b' AS x, 2 AS x")
    assert (first.rows, first.records()) == ([("a",)], [{"x": "a"}])
    assert second.records() == [{"x": "b", "x_1": 2}]
    with pytest.raises(clickcomb.Error, match="closed"):
        connection.sql("SELECT 1")


def test_a_stream_never_gives_another_statements_rows(warehouse):
    with warehouse.session() as one:
        for stream in one.stream("SELECT step FROM dw_pageview"):
            rows = iter(stream.rows)
            next(rows)
            one.sql("SELECT 42")
            with pytest.raises(clickcomb.Error, match="must be read before"):
                next(rows)
    with pytest.raises(clickcomb.Error, match="must be read before"):
        next(warehouse.stream("SELECT 1")).fetch()


def test_a_session_sees_a_purge_that_happens_beside_it(loaded, site):
    shutil.copytree(loaded.warehouse, site.warehouse)
    with site.connect().session() as one:
        assert one.status().rows[0][-1] == "built"
        site.run("purge", "--before", "2026-03-02", "--yes")
        assert one.status().rows[0][-1] == "closed"


def test_no_value_of_wait_lets_a_second_writer_in(loaded, warehouse):
    with session.writing(warehouse.options):
        for write in (
            lambda: warehouse.purge("2026-03-02", yes=True, wait=None),
            lambda: warehouse.load(loaded.folder / "access.log", wait=None),
            lambda: warehouse.run(wait=None),
        ):
            with pytest.raises(clickcomb.Error, match="holds the lock"):
                write()


def test_threads_query_at_once(warehouse):
    def ask(number):
        return warehouse.sql("SELECT ${hivevar:n} * COUNT(*) FROM dw_pageview", {"n": number}).rows

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(ask, range(16))) == [[(3 * number,)] for number in range(16)]


def test_a_result_is_a_table_in_a_notebook_and_in_pandas(warehouse):
    result = warehouse.sql("SELECT path, step FROM dw_pageview ORDER BY step")
    assert "<tr><td>/&lt;b&gt;$x$&lt;/b&gt;</td><td>2</td></tr>" in result._repr_html_()
    assert "60 of 61 rows" in clickcomb.Result(["n"], [(1,)] * 61)._repr_html_()
    assert result.to_pandas().to_dict("list") == {"path": PAGES, "step": [1, 2, 3]}
    assert list(warehouse.sql("SELECT path FROM dw_pageview WHERE step = 9").to_pandas().columns) == ["path"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda w: w.sql("SELECT nothing FROM dw_visit"), "nothing"),
        (lambda w: w.report("pagse"), "Did you mean pages"),
        (lambda w: w.report("pages", first_day="2026-03-01' --"), "is not a day"),
        (lambda w: w.report("pages", limit="1; DROP TABLE x"), "whole number"),
        (lambda w: w.load([]), "no file was given"),
        (lambda w: w.load("missing.log"), "missing.log cannot be read"),
        (lambda w: w.purge(keep_days=0, yes=True), "expected 1 to"),
        (lambda w: w.forget("192.0.2"), "is not one address"),
        (lambda w: w.status(max_age="soon"), "is not an age"),
    ],
)
def test_bad_input_raises_our_error(warehouse, call, message):
    with pytest.raises(clickcomb.InputError, match=message):
        call(warehouse)


def test_a_refused_file_raises_once_the_rest_is_loaded(site):
    with pytest.raises(clickcomb.RefusedFiles, match=r"notes\.txt is not an access log") as raised:
        site.connect().load(site.write("a.log", LOG), site.write("notes.txt", "hello\n"))
    assert (raised.value.paths, raised.value.summary.pageviews) == ([str(site.folder / "notes.txt")], 3)


def test_destructive_methods_only_plan_until_told(loaded, warehouse):
    before = loaded.files()
    with warehouse.session() as one:
        plans = [one.forget("192.0.2.1"), one.purge("2026-03-02"), one.unload(loaded.folder / "access.log")]
        assert one.run(force=True, dry_run=True).built_days == ["2026-03-01"]
        assert one.report("totals").warnings == warehouse.report("totals").warnings
    assert [plan.is_dry_run for plan in plans] == [True] * 3
    assert loaded.files() == before


def test_a_users_own_weblog_module_and_ours_do_not_meet(loaded):
    loaded.write("weblog.py", "MINE = 1\n")
    program = (
        "import clickcomb, weblog; print(weblog.MINE, clickcomb.connect().inspect('access.log')['format'].rows[0][2])"
    )
    assert subprocess.check_output([sys.executable, "-c", program], cwd=loaded.folder, text=True) == "1 4\n"


def test_the_manuals_python_runs(loaded, tmp_path, monkeypatch):
    shutil.copy(loaded.folder / "access.log", tmp_path)
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL):
        exec(example, names)
    assert names["frame"]["pageviews"].sum() == 3
    assert names["by_day"] == [("2026-03-01", 1)]


def test_the_real_log_gives_the_published_visits(site):
    columns, *published = csv.reader(shared_data("fensi/visits.csv").read_text().splitlines())
    with site.connect(config=shared_data("fensi/classic.toml")) as warehouse:
        assert warehouse.load(shared_data("fensi/access.log.gz")).visits == 57
        rows = warehouse.sql(f"SELECT {', '.join(columns)} FROM click_stream_visit").rows
    assert sorted(["" if value is None else str(value) for value in row] for row in rows) == sorted(published)


def test_a_stage_that_is_added_runs_where_its_header_says(site, tmp_path, monkeypatch):
    folder = shutil.copytree(stages.STAGES, tmp_path / "daily")
    (folder / "01a_extra.hql").write_text("SELECT 1;")
    (folder / "99_raw.hql").write_text("-- Days: raw\nSELECT 1;")
    monkeypatch.setattr(stages, "STAGES", folder)
    order = re.findall(r"^\.\.\. (\d\w+),", site.load(LOG).stderr, re.MULTILINE)
    assert order[:5] == ["01_clean", "02_ledger", "99_raw", "01a_extra", "03_day"]
    assert site.values("SELECT pageviews FROM dw_visit") == [(3,)]
    (folder / "99_raw.hql").write_text("-- Days: some\n")
    assert "expected raw or site" in site.run("run", "--force", code=2).stderr


def test_a_bundle_has_the_same_bytes_in_every_process(loaded):
    (stored,) = (loaded.warehouse / "_clickcomb/bundles").iterdir()
    other = Site(loaded.folder / "other")
    other.run("load", loaded.folder / "access.log", cwd=other.folder)
    assert (other.warehouse / stored.relative_to(loaded.warehouse)).read_bytes() == stored.read_bytes()
