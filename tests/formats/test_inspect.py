"""`inspect`, and the hints that it shares with `load`."""

import gzip
import json

import pytest

from formats.test_families import SAMPLES
from support import line, shared_data

AT = "2024-03-03 10:00:00"
BEHIND_PROXY = [line(AT, f"/{n}", ip="10.0.0.7").replace("\n", f' "203.0.113.{n}"\n') for n in range(20)]


def inspect(site, lines, *arguments, settings="# the defaults", **popen):
    config = site.write("settings.toml", settings)
    return site.run("--config", config, "inspect", site.write("access.log", lines), *arguments, **popen)


def part(site, name, columns, lines, **settings):
    rows = json.loads(inspect(site, lines, "--format", "json", **settings).stdout)
    return [tuple(row[column] for column in columns.split()) for row in rows if row["part"] == name]


def test_shows_each_part_and_stores_nothing(site):
    lines = [line(AT, "/a"), "\x1b[31mjunk\n", line(AT, "/b.css"), line(AT, "/a"), "junk\n"]
    shown = inspect(site, gzip.compress("".join(lines).encode())).stdout
    rows = [row.split() for row in shown.splitlines()]
    assert ["combined", "5", "3"] in rows
    assert f"{AT}  192.0.2.1  GET" in shown
    assert ["page", "2", "/a", "2"] in rows
    assert ["asset", "1", "/b.css", "1"] in rows
    assert ["unknown_format", "2", "2", r"\x1B[31mjunk"] in rows
    assert not site.warehouse.exists()


def test_previews_settings_and_otherwise_reads_by_the_warehouse(site):
    site.load(line(AT), settings='pages.exclude = ["/a"]')
    before = site.files()
    kept = site.json("inspect", site.write("new.log", line(AT, "/a")))
    assert [row["kind"] for row in kept if row["part"] == "url"] == ["other"]
    assert part(site, "url", "kind", line(AT, "/a")) == [("page",)]
    assert site.files() == before


def test_reads_only_so_many_lines_of_standard_input(site):
    done = site.run("inspect", "--lines", 2, "--format", "csv", "-", input=line(AT) * 3)
    assert "format,combined,2,2," in done.stdout
    assert "first 2 lines" in done.stderr


def test_what_is_no_log_is_refused(site):
    assert "is not an access log" in inspect(site, "name,price\n", code=2).stderr


def test_an_empty_file(site):
    assert "nothing to load" in inspect(site, "").stderr


def test_suggests_to_exclude_what_a_page_asks_of_itself(site):
    lines = [
        *[line(AT, "/a?sync=1&post=2", referrer="https://example.com/a")] * 10,
        *[line(AT, "/?gclid=1", referrer="https://www.google.com/")] * 10,
        *[line(AT, "/a?id=1", referrer=f"https://example.com/{page}") for page in "ab" * 10],
    ]
    ((key, pageviews, globs),) = part(site, "exclude", "query_key pageviews exclude", lines)
    assert (key, pageviews) == ("sync", 10)
    assert part(site, "exclude", "query_key", lines, settings=f"pages.exclude = {globs}") == []


def test_finds_the_comment_plugin_of_the_real_log(site):
    rows = site.json("inspect", shared_data("fensi") / "access.log.gz")
    assert [row["query_key"] for row in rows if row["part"] == "exclude"] == ["cf_action"]


def test_load_names_the_settings_that_the_log_calls_for(site):
    lines = [text.replace("+0000", "+0800") for text in BEHIND_PROXY]
    said = site.load(lines, settings="sources.web.trusted_proxies = []").stderr
    assert '"10.0.0.7"' in said
    assert "Add your proxies to sources.web.trusted_proxies" in said
    assert "+0800" in said
    assert "set timezone" in said
    settings = 'timezone = "Asia/Shanghai"'
    assert "hint:" not in site.load(lines[::-1], "other.log", settings, code=3).stderr


def test_a_log_without_the_header_is_told_to_add_it(site):
    assert "log the X-Forwarded-For header" in inspect(site, line(AT, ip="172.17.0.1") * 20).stderr


@pytest.mark.parametrize(
    ("lines", "zone"),
    [
        ([line(AT, ip=f"10.0.0.{n}") for n in range(50)], "UTC"),
        ([line(AT, ip="203.0.113.8")] * 20, "UTC"),
        ([line(AT).replace("+0000", "+0100"), line("2024-07-01 10:00").replace("+0000", "+0200")], "Europe/Paris"),
        (SAMPLES["w3c"], "Europe/Paris"),
    ],
    ids=["intranet", "one public client", "summer time", "always in UTC"],
)
def test_no_hint(site, lines, zone):
    assert "hint:" not in inspect(site, lines, settings=f'timezone = "{zone}"').stderr
