"""What a site owner reads, on a log with a surge, scanners, a crawler and beacons."""

import shutil
from datetime import UTC, datetime

import pytest

from clickcomb.dashboard import labels, recent
from clickcomb.transforms.weblog.enrich.signs import SIGNS
from dashboard import pages
from dashboard.club import HOME, LAST_DAY, LAST_WEEK, LONG_PAGE
from dashboard.pages import Page
from support import line

pytestmark = pytest.mark.slow


def test_the_overview_says_what_changed_and_links_to_it(club, club_site):
    page = club(f"/?{LAST_WEEK}")
    (said,) = page.texts("#changes p")
    assert said.startswith("In 6 May 2024 to 12 May 2024, visits rose 57% to 222, from 141 in 29 Apr 2024 to 5 May")
    assert club(page.link("#changes a", "the referring site Hacker News")).texts("#totals .value")[1] == "80"
    assert [each["aria-label"].split(", ")[0] for each in page.select(".point.unusual")] == ["Wed 8 May 2024"]
    file = Page(club_site.connect().dashboard("2024-05-06", LAST_DAY))
    assert (file.texts("#changes p"), len(file.select(".point.unusual"))) == ([said], 1)
    assert file.rows("by_variant")
    assert "Ann" not in file.html  # a lookup may name people


def test_the_file_hides_a_filter_on_a_lookup_and_its_nearest_values(club_site):
    file = Page(club_site.connect().dashboard(period=LAST_DAY, filters=["articles.author=Anna"]))
    assert file.texts(".chip") == ["Articles: author is (hidden)"]
    assert "Ann" not in file.html


def test_weeks_are_compared_as_query_compares_them(club):
    days = "from=2024-04-24&to=2024-05-10"
    weeks = club.client.get(f"/api/query?metric=visits&by=week&compare=1&{days}").json
    page = club(f"/?by=week&{days}")
    shown = [int(point.rpartition("before: ")[2]) for point in page.points]
    assert shown == [week["visits_before"] for week in weeks] == [100, 140, 100]
    assert page.texts(".key.before") == ["3 Apr 2024 to 19 Apr 2024"]


def test_under_a_filter_on_pages_the_labels_say_what_is_counted(club):
    page = club(f"/sources?{LAST_WEEK}&filter=page=/join")
    assert [text.partition(" no change")[0] for text in page.texts("#totals .figure")[1:4]] == [
        "Visits 70",
        "Views of the chosen pages 70",
        "Pages a visit, chosen or not 2.00",
    ]
    assert "the whole visits that saw the chosen pages" in page.texts("#basis")[0]


@pytest.mark.parametrize("robots", ["", "&include_bots=1"])
def test_links_from_the_site_come_first_and_forged_ones_never(club, robots):
    rows = club(f"/list?name=broken_links&{LAST_WEEK}{robots}").rows("list")
    assert [row.split(" from ")[0] + row[-4:] for row in rows] == ["/old-rules | 2", "/moved | 3"]


def test_a_failing_url_opens_to_when_who_and_from_where(club):
    problems = club(f"/problems?{LAST_WEEK}")
    page = club(problems.link("#broken_links .name", "/old-rules"))
    assert page.texts("#failure p") == [
        "/old-rules failed 3 times, first on 9 May 2024 09:10:05 and last on 11 May 2024 01:00:00."
        " That hit 2 people and 1 robot."
    ]
    assert page.select(".warning") == []
    assert page.rows("failed_days") == [f"{day} May 2024 | 404 | 1 | {int(day < 11)}" for day in (11, 10, 9)]
    assert page.texts("#failed_links bdi") == [
        *(f"https://club.example{path}" for path in ("/join", LONG_PAGE)),
        "https://www.google.com/",
    ]
    assert page.texts("#failed_requests td.of-is_bot") == ["Robot", "Person", "Person"]
    assert club(page.link("#failed_requests .name", "9 May")).texts("#visits td.of-entry_page") == [LONG_PAGE]

    assert problems.rows("server_errors") == ["/pay | 500 | 1 | 1", "/broken | 500 | 2 | 0"]
    page = club(problems.link("#server_errors .name", "/broken"))
    assert (page.texts("#failed_requests td.of-is_bot"), page.texts("#failed_links bdi")) == (
        ["GPTBot"] * 2,
        ["(no link)"],
    )


def test_in_an_order_by_a_rate_rows_with_few_visits_come_last(club):
    url = f"/list?name=entry_pages&{LAST_WEEK}&sort=bounce_rate"
    assert club(url).texts("#list bdi") == ["/news", "/", LONG_PAGE]
    assert club(url).select("#least [name=least]")[0]["value"] == "10"
    assert club(f"{url}&least=1").texts("#list bdi") == [LONG_PAGE, "/news", "/"]


@pytest.mark.parametrize(
    ("name", "search", "found"),
    [("countries", "(UNKNOWN)", 1), ("broken_links", "friend.ex", 1), ("visits", "9 may 2024  09:1", 1)],
)
def test_search_finds_the_text_that_is_shown(club, name, search, found):
    assert len(club(f"/list?name={name}&{LAST_WEEK}&search={search}").rows("list")) == found


def test_a_kind_of_robot_keeps_its_share_and_shows_all_that_it_fetched(club):
    page = club(club("/robots?period=2024-05-11").link("#robot_kinds .name", "AI"))
    assert page.texts("#robots .figure")[0] == "Requests 10% 6 of 62"
    assert page.rows("robot_fetches")[0] == "asset | 20 B | 33% | 2"
    assert page.texts("#robot_downloads bdi, #robot_assets bdi") == ["/rules.pdf", "/photo.jpg"]
    assert page.texts("#robot_rules bdi") == ["Its agent is a known robot"]
    for name, whom in (("bots", "robots only"), ("refused", "people and robots"), ("pages", "people only")):
        assert club(f"/list?name={name}&period=2024-05-11").texts("#scope")[0].endswith(whom)
    assert club("/list?name=refused&period=2024-05-11&filter=bot_class=AI").texts("#scope")[0].endswith("robots only")


def test_robots_assets_include_images_whose_urls_look_like_pages(site):
    time = "2024-05-11 04:30:00"
    parts = [line(time, path, referrer=f"{HOME}/") for path in ("/a.css", "/photo")]
    probes = [line(time, path, status=404) for path in ("/.env", "/wp-login.php")]
    site.load([line(time, "/"), *parts, *probes], settings='site_hosts = ["club.example"]')
    with pages.reader(site) as read:
        assert read("/list?name=robot_assets").texts("#list bdi") == ["/a.css", "/photo"]


def test_a_verdict_shows_its_weights_their_sum_and_the_requests(club):
    def evidence(reader, url, time):
        page = reader(reader(url).link("#visits .name", time))
        return page, dict(zip(page.texts("#evidence .meaning"), page.texts("li:not(#sum) > .weight"), strict=True))

    lacking = labels.sentence(SIGNS["no_assets"].meaning)
    page, signs = evidence(club, "/visits?period=2024-05-11&include_bots=1", "05:30")
    assert (signs, page.texts("#verdict, #sum")) == (
        {lacking: "+3", "Came by no link": "+1"},
        ["Verdict: robot", "+4 The sum"],
    )
    assert page.texts(".requests li") == ["05:30:00 GET /news got 200"] * 2
    page, signs = evidence(club, "/visits?period=2024-05-04", "05:30")
    assert (signs, page.texts("#sum")) == ({lacking: "+1", "Came by no link": "+1"}, ["+2 The sum"])
    assert page.texts("#verdict, #evidence p.note") == [
        "Verdict: unconfirmed, so counted as a person",
        "It usually weighs +3. It weighs less here, since the site's people may well show it too.",
    ]
    page, _ = evidence(club, "/visits?period=2024-05-11", "02:00")
    assert page.texts(".for .requests li") == ["02:00:00 GET /a.css got 200, from https://club.example/news"]


def test_beacons_add_engagement_and_what_each_side_saw_alone(club):
    assert club(f"/sources?period={LAST_DAY}&compare=0").texts("#totals .figure")[6:] == [
        "Engagement rate 52.4%",
        "Engaged time 30s",
    ]
    assert len(club("/sources?period=2024-05-11").select("#totals .figure")) == 6
    page = club(f"/data?period={LAST_DAY}")
    assert page.texts("#witnesses .value") == ["1", "30", "1"]
    assert page.texts("#losses") == ["No line was lost. Each of the 56 lines was read, and is counted below."]


def test_data_health_does_not_vouch_for_lines_that_the_tables_lack(club_site, site):
    shutil.copytree(club_site.warehouse, site.warehouse)
    pages_alone = f"SELECT * FROM dws_hour WHERE kind = 'page' AND datestr = '{LAST_DAY}'"
    site.run("sql", f"INSERT OVERWRITE TABLE dws_hour PARTITION (datestr) {pages_alone}")
    with pages.reader(site) as read:
        assert read(f"/data?period={LAST_DAY}").texts("#losses")[0].startswith("24 lines that were read are not in the")


def test_own_dimensions_and_lookups_have_lists_and_filters(club, read):
    page = club(f"/custom?{LAST_WEEK}")
    assert page.rows("by_variant")[1:] == ["a | 70 | 32% | 0.0%", "b | 35 | 16% | 100.0%"]
    assert page.rows("by_articles\\.author")[1:] == ["Bob | 70 | 50", "Ann | 36 | 300"]
    assert {"Variant", "Variant of the visit", "Articles: author"} < set(page.texts("[name=field] option"))
    assert club(page.link("#by_variant tr:nth-child(2) .name")).texts("#totals .value")[1:3] == ["70", "140"]
    assert club(page.link(".name", "Ann")).rows("by_variant") == ["(unknown) | 36 | 100% | 97.2%"]
    assert club.client.get(f"/values?{LAST_WEEK}&field=articles.author").json == ["Bob", "Ann"]
    assert "Your dimensions" not in read("/visits").texts(".tabs a")


def test_the_last_half_hour(club_site, club, monkeypatch):
    def at(*time):
        monkeypatch.setattr(recent, "minute", lambda: int(datetime(2024, 5, *time, tzinfo=UTC).timestamp() // 60))

    url = f"/?{LAST_WEEK}"
    at(13, 0, 25)
    page = club(url)
    assert page.texts("#recent .now") == ["1 visitor and 2 pageviews"]
    assert page.select(".minutes")[0]["aria-label"].endswith(": 2" + ", 0" * 29)
    assert page.rows("recent") == ["/cached | 1", "/news | 1"]
    at(13, 0, 26)
    assert club(url).select("#recent[hidden]")  # the logs may only be late
    with pages.reader(club_site, is_stalled=lambda: False) as live:
        assert live(url).texts("#recent .now") == ["No pageview by a person has been logged in that time."]


def test_an_open_page_learns_that_loading_has_stalled(club_site):
    stalls = []
    with pages.reader(club_site, is_stalled=lambda: bool(stalls)) as live:
        before = live("/visits")
        stalls.append(True)
        page, version = live("/visits"), live.client.get("/version").text
        assert (before.texts(".alarm"), page.texts(".alarm")[0][:26]) == ([], "Some logs cannot be loaded")
        assert before.select("main")[0]["data-version"] != version == page.select("main")[0]["data-version"]
