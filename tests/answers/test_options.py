"""Days, limits, robots, filters, comparisons, a user's own file, and what is refused."""

import csv
import re
import subprocess
from urllib.parse import urlsplit

import pytest

from answers.shop import DAYS, HOSTILE_PATH, HOSTILE_TERM
from clickcomb.common.result import Result
from clickcomb.reports import catalog, urls
from clickcomb.sql import scripts
from localhive import clients
from support import line
from weblog.percent import decoded

OWN = """-- Visits by first page and size.
-- Keys: entry_path, pageviews
SET hivevar:least=2;
select v.entry_path, v.pageviews, count(*) as visits, 'NOT is_bot; dw_visit' as text
from `dw_visit` v
where v.datestr between '${hivevar:first_day}' and '${hivevar:last_day}' and not v.is_bot
  and v.pageviews >= ${hivevar:least}
group by v.entry_path, v.pageviews
order by visits desc, entry_path, pageviews
limit 1;  -- the commonest
"""


def column(rows, name):
    return [row[name] for row in rows]


def test_report_alone_lists_them_and_needs_no_warehouse(site):
    listed = {row["name"]: row for row in site.json("report")}
    assert list(listed) == catalog.names()
    assert (listed["overview"]["takes_filter"], listed["pages"]["takes_filter"]) == (True, True)
    assert all(row["answers"].endswith(".") for row in listed.values())


@pytest.mark.parametrize("file", sorted(catalog.FOLDER.rglob("*.hql")), ids=lambda file: file.stem)
def test_the_header_line_sets_every_variable(file):
    script = file.read_text("utf-8")
    assert f'-- beeline -u "$URL" -f {file.name} ' in script
    used = set(re.findall(r"\$\{hivevar:(\w+)\}", script))
    assert used == set(re.findall(r"(?:--hivevar |SET hivevar:)(\w+)=", script))
    assert used == {"first_day", "last_day"} or file.parent.name == "journeys"
    assert len([each for each in scripts.split(script) if not each.startswith("SET hivevar:")]) == 1


def test_the_default_is_the_last_30_days_that_hold_data(site):
    days = [f"2024-{month:02}-{day:02}" for month in (1, 3) for day in range(1, 21)]
    site.load(line(f"{day} 10:00:00") for day in days)
    assert column(site.json("report", "overview"), "datestr") == days[-30:]
    assert column(site.json("report", "overview", "--to", "2024-03-15"), "datestr") == days[5:35]
    assert column(site.json("report", "overview", "--from", "2024-01-02"), "datestr") == days[1:]


def test_days_without_data_say_so(local_shop):
    done = local_shop.run("report", "overview", "--from", "2030-01-01", "--format", "json")
    assert done.stdout == "[]\n"
    assert "no data for 2030-01-01. The warehouse has 2024-03-01 to 2024-03-12" in done.stderr


def test_a_limit_says_when_it_cuts(local_shop):
    cut, exact = (local_shop.run("report", "pages", "--limit", rows, "--format", "csv") for rows in (7, 8))
    assert [len(done.stdout.splitlines()) for done in (cut, exact)] == [8, 9]
    assert ["more than 7 rows" in cut.stderr, "more than" in exact.stderr] == [True, False]


def test_robots_and_a_median_between_two_visits(shop):
    """Eight visits, of 0 0 0 4 8 25 45 120 seconds: all but Cy's."""
    (totals,) = shop.json("report", "totals", *DAYS, "--include-bots", "--filter", "browser!=Chrome")
    assert (totals["visitors"], totals["visits"], totals["median_duration_seconds"]) == (5, 8, 6)


def test_hostile_filter_values_stay_text(shop):
    filters = [f"search_term={HOSTILE_TERM}", "search_term=x' OR 'a'='a", f"entry_path={HOSTILE_PATH}"]
    rows = shop.json("report", "search_terms", "--include-bots", *(f"--filter={each}" for each in filters))
    assert [(row["search_term"], row["visits"]) for row in rows] == [(HOSTILE_TERM, 1)]


def test_a_filter_does_not_hide_earlier_visits(shop):
    """Ann first came directly, so she is not new when she comes from a search engine."""
    rows = shop.json("report", "new_and_returning", *DAYS, "--filter", "channel=Organic Search")
    assert [tuple(row.values()) for row in rows] == [("2024-03-04", 1, 0, 1), ("2024-03-12", 1, 1, 0)]


@pytest.mark.parametrize(
    ("filters", "visits"),
    [
        (["device=mobile"], 2),
        (["channel=Direct", "channel=Email"], 4),
        (["channel=Email", "is_bounce=true"], 1),
        (["country!=DE"], 3),
        (["country="], 1),
        (["country!=(unknown)"], 6),
        (["pageviews=3"], 2),
        (["goals=purchase"], 1),
        (["exit_path=/café"], 1),
        (["exit_page=/c%61f%c3%a9"], 1),
        (["exit_path=/ca*"], 0),
        (["bot_class=search"], 1),
        (["bot_reason!="], 2),
        (["bot_name=(unnamed)"], 1),
    ],
)
def test_filters(local_shop, filters, visits):
    rows = local_shop.json("report", "totals", *DAYS, *(f"--filter={each}" for each in filters))
    assert column(rows, "visits") == [visits]


def test_compare_keeps_rows_that_are_new_or_gone(shop):
    rows = shop.json("report", "channels", *DAYS, "--compare")
    assert [(row["channel"], row["visits"], row["visits_before"], row["visits_change"]) for row in rows] == [
        ("Direct", 2, 1, 1),
        ("Email", 2, None, None),
        ("Organic Search", 2, None, None),
        ("Referral", 1, None, None),
        ("Organic Social", None, 1, -1),
    ]
    assert rows[0]["mean_duration_seconds_before"] == 30


def test_compare_lines_up_days_and_weeks(local_shop):
    days = local_shop.json("report", "overview", "--from", "2024-03-04", "--to", "2024-03-06", "--compare")
    assert [(row["datestr"], row["pageviews"], row["pageviews_before"]) for row in days] == [
        ("2024-03-04", 10, 2),
        ("2024-03-05", 3, 1),
    ]
    (week,) = local_shop.json("report", "cohorts", "--from", "2024-03-04", "--to", "2024-03-06", "--compare")
    assert (week["first_week"], week["visitors"], week["visitors_before"]) == ("2024-03-04", 2, 2)


def test_compare_looks_past_the_limit(local_shop):
    (top,) = local_shop.json("report", "pages", *DAYS, "--compare", "--limit", 1)
    assert (top["path"], top["pageviews"], top["pageviews_before"]) == ("/cart", 5, 1)


def test_the_statement_that_is_shown_gives_the_same_rows(local_shop):
    arguments = ("report", "channels", "--filter", f"search_term!={HOSTILE_TERM}", "--include-bots", "--limit", 3)
    assert local_shop.rows(local_shop.run(*arguments, "--show-sql").stdout) == local_shop.json(*arguments)


@pytest.mark.parametrize("people", ["v.is_bot = false", "is_bot==FALSE", "is_bot IS FALSE", "NOT is_bot = TRUE"])
def test_include_bots_lifts_each_way_of_asking_for_people(local_shop, tmp_path, people):
    (own := tmp_path / "own.hql").write_text(f"SELECT COUNT(*) AS visits FROM dw_visit v WHERE {people}")
    everyone = local_shop.rows("SELECT COUNT(*) AS visits FROM dw_visit")
    assert local_shop.json("report", own) != everyone == local_shop.json("report", own, "--include-bots")


def test_a_file_of_your_own_takes_the_same_options(local_shop, tmp_path):
    (own := tmp_path / "own.hql").write_text(OWN)

    def rows(*options):
        return [tuple(row.values()) for row in local_shop.json("report", own, *DAYS, *options)]

    text = "NOT is_bot; dw_visit"
    assert rows() == [("/", 2, 2, text)]
    assert rows("--include-bots") == [("/", 2, 3, text)]
    assert rows("--filter", "device=mobile") == [("/shop/a", 3, 1, text)]
    assert rows("--compare") == [("/", 2, 2, 1, 1, text)]
    assert len(rows("--limit", 0)) == 4


def test_a_file_of_your_own_as_people_write_them(local_shop, tmp_path):
    own = tmp_path / "own.hql"
    own.write_text(
        "SELECT city, device, COUNT(*) AS n FROM dw_click.dw_visit GROUP BY city, device ORDER BY n LIMIT 1, 9"
    )
    assert "ignores the range of days" in local_shop.run("report", own).stderr
    (second,) = local_shop.json("report", own, "--filter", "device!=other", "--limit", 1)
    assert second == {"city": None, "device": "desktop", "n": 8}
    assert list(local_shop.json("report", own, "--compare")[0]) == ["city", "device", "n", "n_before", "n_change"]


def test_a_day_that_is_not_loaded_has_not_fallen(local_shop):
    (day,) = local_shop.json("report", "overview", "--from", "2024-03-13", "--to", "2024-03-13", "--compare")
    assert (day["visitors"], day["visitors_before"], day["visitors_change"]) == (None, 3, None)


def test_an_answer_says_what_it_lacks(local_shop, tmp_path):
    assert "no such visit" in local_shop.run("paths", "--visit", "nope").stderr
    (other := tmp_path / "other.toml").write_text('timezone = "Asia/Tokyo"')
    assert "built under other settings" in local_shop.run("--config", other, "report", "totals").stderr


def test_log_text_is_no_command_to_a_terminal_or_a_spreadsheet(site):
    site.load(line("2024-03-04 10:00:00", "/%1b[2J\\x1b[31m[red]", referrer="https://www.bing.com/search?q=%3D1%2B1"))
    table = site.run("report", "pages").stdout
    assert "\x1b" not in table
    assert "/%1B[2J\\x1B[31m[red]" in table
    assert list(csv.reader(site.run("report", "search_terms", "--format", "csv").stdout.splitlines()))[1][0] == "'=1+1"


@pytest.mark.parametrize(
    ("sent", "shown"),
    [
        ("/%e6%95%b0%20%F0%9F%90%9D", "/数 🐝"),
        ("/a%2Fb%3F%2541%23", "/a%2Fb%3F%2541%23"),
        ("/%CA%FD%41%zz%", "/%CA%FD%41%zz%"),
        ("/%0A%E2%80%AE", "/%0A%E2%80%AE"),
    ],
)
def test_paths_are_decoded_where_that_is_safe(sent, shown):
    assert decoded(sent) == shown


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("report overveiw", "Did you mean overview?"),
        ("report absent.hql", "absent.hql cannot be read"),
        ("report overview --from 2024-03-05 --to 2024-03-04", "is after --to"),
        ("report overview --filter mobile", "is not a name, a sign and a value"),
        ("report overview --filter devise=mobile", "Did you mean device?"),
        ("report overview --filter pageviews=1;--", "takes a whole number"),
        ("report overview --filter is_bounce=maybe", "takes true or false"),
        ("report overview --filter city=\udcff", "is not UTF-8"),
        ("report errors --filter device=mobile", "requests other than pages belong to none"),
        ("report accounting --filter device=mobile", "only on a column of its own"),
        ("funnel /cart", "2 to 9 pages"),
        ("funnel cart /thanks", "is not a page"),
        ("paths --page / --compare", "takes no --compare"),
        ("paths --page / --visit 1", "only one of"),
        ("dashboard -o /absent/site.html", "there is no folder /absent"),
    ],
)
def test_refusals(local_shop, arguments, message):
    done = local_shop.run(*arguments.split(), code=2)
    assert message in done.stderr
    assert done.stdout == ""


def test_files_that_cannot_be_reports(local_shop, tmp_path):
    (own := tmp_path / "own.hql").write_text("DROP TABLE IF EXISTS mine")
    assert "does not end with a query" in local_shop.run("report", own, code=2).stderr
    own.write_text("SELECT step, COUNT(*) AS views FROM dw_pageview GROUP BY step")
    assert "-- Keys:" in local_shop.run("report", own, "--compare", code=2).stderr


def test_without_a_warehouse(site):
    assert "there is no warehouse" in site.run("report", "overview", code=2).stderr
    assert not site.warehouse.exists()


def test_beeline_runs_a_report_with_its_two_days_alone(hive_shop, tmp_path):
    url = f"jdbc:hive2://{urlsplit(hive_shop.hive).netloc}/{hive_shop.database}"
    days = ["--hivevar", f"first_day={DAYS[1]}", "--hivevar", f"last_day={DAYS[3]}"]
    command = [clients.install(tmp_path) / "beeline", "-u", url, "--outputformat=csv2", *days]
    done = subprocess.run([*command, "-f", catalog.FOLDER / "accounting.hql"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "7,human pageviews,,19" in done.stdout.splitlines()


def test_two_spellings_of_a_url_never_look_the_same():
    rows = [("/caf%c3%a9", 1), ("/caf%C3%A9", 2), ("/th%c3%a9", 3), (None, 4)]
    shown = urls.readable(Result(["linked_from", "requests"], rows)).rows
    assert shown == [("/caf%c3%a9", 1), ("/café", 2), ("/thé", 3), (None, 4)]
