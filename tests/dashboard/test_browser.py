"""Real browsers against the real server, by mouse, touch and keyboard."""

import json
import re
import shutil
import subprocess
from contextlib import contextmanager
from datetime import UTC, datetime
from urllib.parse import quote

import pytest
import requests

from clickcomb.dashboard import recent
from dashboard import browser, pages
from dashboard.club import LAST_WEEK, LONG_PAGE, visit
from dashboard.pages import DAYS, HOSTILE, MARKUP
from support import Site, line

pytestmark = pytest.mark.slow

SECTIONS = ("", "sources", "content", "audience", "journeys", "visits", "robots", "problems", "data")
FOCUSED = "document.activeElement"
OVERFLOWING = """[document.documentElement, ...document.querySelectorAll('.panel')]
    .filter((each) => each.scrollWidth > each.clientWidth).map((each) => each.id || each.tagName)"""


@contextmanager
def served(site, *options):
    with subprocess.Popen(site.command("serve", "--port", 0, *options), stderr=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+/", process.stderr.readline())[0]
        finally:
            process.terminate()
        assert (process.stderr.read(), process.wait()) == ("", 0)


@pytest.fixture(scope="module")
def shop_url(served_shop):
    with served(served_shop) as url:
        yield url


@pytest.fixture(scope="module")
def hostile_url(hostile_site):
    with served(hostile_site, "--title", "</title><u>title</u>") as url:
        yield url


@pytest.fixture(scope="module")
def club_url(club):
    with club.served() as url:
        yield url


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    with browser.chromium(tmp_path_factory.mktemp("chromium")) as opened:
        yield opened


@contextmanager
def watched(tab):
    """By the end it must have logged nothing, and asked only the one server or file."""
    tab.events.clear()
    yield tab
    assert tab.complaints() == []
    assert len({re.match(r"http://[^/]+|.*", url)[0] for url in tab.requests()}) == 1


@pytest.fixture
def tab(chromium):
    with watched(chromium):
        yield chromium
    chromium.call("Page.navigate", url="about:blank")  # or the page would go on asking its server


def explore(tab, url):
    tab.open(f"{url}?{DAYS}")
    assert tab.texts("h1, #totals .value") == ["shop.example", "4", "7", "19", "2.71", "28.6%", "1m 12s"]
    tab.follow("#devices .name", "mobile")
    assert tab.texts("#totals .value")[:3] == ["1", "2", "4"]
    tab.follow(".point")
    assert tab.texts("#scope strong, .chip span, #trend h2") == ["4 Mar 2024", "Device is mobile", "Visits by hour"]
    tab.back()
    tab.back()
    assert tab.texts("#totals .value")[1] == "7"

    tab.follow("#pages footer a")
    tab.click("[name=search]")
    tab.type("ca")
    with tab.leaving():
        tab.press("Enter")
    tab.follow("thead a", "Views")
    assert tab.texts("#list bdi, .counter") == ["/café", "/cart", "1 to 2 of 2 found among 8"]

    tab.follow(".tabs a", "Journeys")
    tab.click("[name=step]")
    tab.type("/cart")
    tab.click("[name=step] + [name=step]")
    tab.type("/checkout")
    with tab.leaving():
        tab.press("Enter")
    assert tab.texts("#funnel .amount, .loss") == ["5", "3 (60%) went no further than /cart", "2"]


def test_the_server_refuses_a_request_that_is_too_large(shop_url):
    assert requests.get(shop_url, headers={"Cookie": "a" * 64_000}, timeout=60).status_code == 431
    assert requests.get(shop_url, data="a" * 1001, timeout=60).status_code == 413


def test_exploring_by_mouse(tab, shop_url):
    explore(tab, shop_url)
    tab.click("#flow summary", "/checkout")
    assert tab.texts("#flow > .tree > li:has([open]) .branch")[-2:] == ["/checkout 1 · 14%", "/cart 1 · 100%"]

    tab.click("#period summary")
    tab.follow("#period a", "All days")
    tab.follow(".tabs a", "Overview")
    tab.follow("#include_bots")
    assert tab.texts("#totals .value")[1] == "11"
    tab.follow("#totals a", "Pageviews")
    tab.hover(".point:nth-child(4)")
    assert tab.texts(".tip") == ["Mon 4 Mar 2024 Visitors: 2 Visits: 3 Pageviews: 10"]


def test_exploring_in_firefox(shop_url, tmp_path):
    with browser.firefox(tmp_path) as firefox, watched(firefox):
        explore(firefox, shop_url)


def test_panels_that_are_waited_for_fill_in(tab, served_shop):
    with pages.reader(served_shop, page_seconds=0.02) as read, read.served() as url:
        tab.open(f"{url}sources?{DAYS}")
        assert len(tab.requests()) > 1
        assert tab.texts("#scope strong, #campaigns bdi") == ["4 Mar 2024 to 12 Mar 2024", "spring"]
        assert tab.value("document.querySelector('[name=from]').value") == "2024-03-04"


def test_an_open_page_takes_a_new_load_without_losing_its_place(tab, club_site, tmp_path, monkeypatch):
    def place():
        typed = "document.querySelector('#narrow[open] [name=value]').value"
        return tab.value(f"[{FOCUSED}.name, {FOCUSED}.selectionStart, {typed}, scrollY]")

    site = Site(tmp_path)
    shutil.copytree(club_site.warehouse, site.warehouse)
    monkeypatch.setattr(recent, "minute", lambda: int(datetime(2024, 5, 13, 0, 5, tzinfo=UTC).timestamp() // 60))
    with pages.reader(site, is_stalled=lambda: False) as read, read.served() as url:
        tab.open(f"{url}journeys?period=1d&step=/news&step=/cached", width=360)
        tab.click("#flow summary", "/news")
        tab.click("#narrow summary")
        tab.click("#narrow [name=value]")
        tab.type("/ne")
        tab.press("ArrowLeft")
        tab.value("scrollTo(0, 40), (window.isSame = true)")
        before = place()
        assert (before, tab.texts("#flow [open] > summary")[-1]) == (["value", 2, "/ne", 40], "/news 6 · 29%")

        late = [text for n in range(20) for text in visit("2024-05-12 23:58:00", f"10.2.0.{n}", "/news")]
        site.load(late, "late.log")
        tab.until("document.querySelector('#flow summary').textContent.includes('/news')")  # it has moved to the top
        tab.until("document.querySelector('main').dataset.version")
        assert (place(), tab.value("window.isSame")) == (before, True)
        assert tab.texts("#flow > .tree > li > [open] > summary") == ["/news 26 · 63%", "/ 15 · 37%"]

        tab.events.clear()
        tab.until("performance.getEntriesByType('resource').slice(-2).every((each) => each.name.endsWith('version'))")
        assert set(tab.requests()) == {f"{url}version"}
        tab.open(f"{url}?period=1d&compare=0", width=360)
        assert (tab.texts("#recent .now"), tab.value(OVERFLOWING)) == (["21 visitors and 22 pageviews"], [])
        tab.call("Page.navigate", url="about:blank")


def test_by_keyboard(tab, shop_url):
    def reach(selector):
        for _ in range(40):
            tab.press("Tab")
            if tab.value(f"{FOCUSED}.matches({json.dumps(selector)})"):
                return
        pytest.fail(f"Tab does not reach {selector}")

    tab.open(f"{shop_url}?{DAYS}")
    reach("#period summary")
    tab.press("Enter")
    assert "All days" in tab.texts("#period a")
    tab.press("Escape")
    assert tab.texts("#period a") == []
    reach(".point")
    tab.press("Home", "ArrowRight", "ArrowRight")
    assert tab.texts(".tip") == ["Wed 6 Mar 2024 No logs"]
    tab.press("ArrowLeft")
    assert tab.texts(".tip") == ["Tue 5 Mar 2024 Visitors: 1 Visits: 1 Pageviews: 3"]
    tab.press("Tab")
    assert tab.value(f"{FOCUSED}.matches('#channels .name')")
    with tab.leaving():
        tab.press("Enter")
    assert tab.texts(".chip span") == ["Channel is Direct"]

    reach("#narrow summary")
    tab.press("Enter")
    reach("#narrow [name=value]")
    tab.type("/cart")
    with tab.leaving():
        tab.press("Enter")
    assert tab.texts(".chip span, #before h2") == ["Channel is Direct", "Page is /cart", "Came from"]


def test_by_touch_on_a_phone(tab, shop_url):
    tab.open(f"{shop_url}?{DAYS}", width=360)
    tab.tap(".point")
    tab.until(f"{FOCUSED}.matches('.point')")
    assert tab.texts(".tip") == ["Mon 4 Mar 2024 Visitors: 2 Visits: 3 Pageviews: 10"]
    with tab.leaving():
        tab.tap(".point")
    assert tab.texts("#scope strong") == ["4 Mar 2024"]

    tab.middle(".chart")
    top = tab.value("scrollY")
    tab.swipe_up(".chart")
    tab.until(f"scrollY > {top} + 100")


def test_nothing_overflows_a_small_phone(tab, club_url):
    for place in (*(f"{section}?" for section in SECTIONS), "custom?", "problems?filter=path=/old-rules&"):
        tab.open(f"{club_url}{place}{LAST_WEEK}&step=/&step=/join", width=320)
        assert (place, tab.value(OVERFLOWING)) == (place, [])
    tab.follow("#failed_requests .name", "9 May")
    tab.follow("#visits .name")
    tab.click("#evidence summary")
    assert (tab.value(OVERFLOWING), LONG_PAGE in tab.texts(".requests li")[0]) == ([], True)


def test_a_phone_sorts_by_bounce_with_a_minimum_that_can_be_changed(tab, club_url):
    tab.open(f"{club_url}list?name=entry_pages&{LAST_WEEK}", width=360)
    tab.follow("thead a", "Bounce")
    assert tab.texts("#list tbody tr")[0] == "/news 36 97.2%"
    tab.value("document.querySelector('#least [name=least]').select()")
    tab.type("1")
    tab.follow("#least button")
    assert tab.texts("#list bdi")[0] == LONG_PAGE


def test_the_menus_on_a_phone(tab, club_url):
    def options(selector):
        return tab.value(f"[...document.querySelectorAll('{selector} option')].map((each) => each.value)")

    def choose(field):
        select = "document.querySelector('[name=field]')"
        tab.value(f"{select}.value = '{field}', {select}.dispatchEvent(new Event('input', {{bubbles: true}}))")

    tab.open(f"{club_url}visits?{LAST_WEEK}", width=360)
    tab.click("#period summary")
    first, last = tab.value(
        "[...document.querySelectorAll('[type=date]')].map((e) => e.getBoundingClientRect().toJSON())"
    )
    assert first["bottom"] < last["top"]
    assert first["right"] < 360
    tab.value("document.querySelector('#period button').focus()")
    tab.press("Tab")
    assert tab.texts("#period a") == []

    tab.click("#narrow summary")
    assert options("[name=test]") == ["=", "!=", "*=", "!*="]
    tab.click("#narrow [name=value]")
    tab.type("JO")
    tab.until("document.querySelector('#values').options.length === 1")
    assert options("#values") == ["/join"]
    choose("duration_seconds")
    assert options("[name=test]") == ["=", "!=", ">", "<"]
    with tab.leaving():
        tab.press("Enter")
    assert tab.texts(".reason") == ["Seconds of the visit takes a whole number, and 'JO' is not that."]
    assert (tab.texts("#scope strong"), tab.value(f"{FOCUSED}.value")) == (["6 May 2024 to 12 May 2024"], "JO")
    assert ["400" in each["entry"]["text"] for each in tab.complaints()] == [True]
    tab.events[:] = [each for each in tab.events if each["method"] != "Log.entryAdded"]


@pytest.mark.parametrize("width", [360, 1280])
def test_the_bars_of_paths_share_one_scale(tab, club_url, width):
    tab.open(f"{club_url}journeys?{LAST_WEEK}", width=width)
    bars = tab.value("""[...document.querySelectorAll('#flow .branch')].filter((row) => row.checkVisibility()).map(
        (row) => [+row.querySelector('.amount').innerText, row.querySelector('.bar').getBoundingClientRect().width])""")
    scales = [length / visits for visits, length in bars if visits > 10]
    assert len(scales) > 3
    assert scales == pytest.approx([scales[0]] * len(scales), rel=0.01)


def test_the_dark_theme_and_print(tab, shop_url):
    brightness = "+getComputedStyle(document.querySelector('.panel')).backgroundColor.match(/\\d+/)[0]"
    tab.open(f"{shop_url}audience?{DAYS}", scheme="dark")
    assert tab.value(brightness) < 50
    tab.open(f"{shop_url}audience?{DAYS}&by=day", width=680, scheme="dark", media="print")
    assert tab.value(brightness) == 255
    assert (tab.value(OVERFLOWING), tab.texts(".controls, .tabs")) == ([], [])


def test_hostile_text_in_every_field(tab, hostile_url):
    def assert_only_text():
        assert tab.value("document.querySelectorAll('b, i, u, img, script, [href=x]').length") == 1  # its own script
        assert tab.texts("h1") == ["</title><u>title</u>"]

    for section in SECTIONS:
        tab.open(f"{hostile_url}{section}?include_bots=1&step=/<*&step=/{quote(HOSTILE)}")
        assert_only_text()
    tab.open(f"{hostile_url}content")
    assert set(tab.texts("#pages bdi")) == {f"/{text}" for text in MARKUP}
    tab.follow("#site_search .name")
    assert (tab.texts(".chip bdi"), tab.texts("#totals .value")[1]) == ([HOSTILE], "1")
    tab.follow(".tabs a", "Visits")
    tab.follow("#visits tbody a")
    assert tab.texts(".facts dd")[-1].endswith("<img src=x onerror=alert(1)>")
    assert_only_text()

    tab.open(f"{hostile_url}list?name=campaigns")
    tab.click("[name=search]")
    tab.type(HOSTILE)
    with tab.leaving():
        tab.press("Enter")
    assert tab.texts("#list bdi") == [tab.value("document.querySelector('[name=search]').value")] == [HOSTILE]
    tab.click("#narrow summary")
    tab.click("#narrow [name=value]")
    tab.type(HOSTILE)
    with tab.leaving():
        tab.press("Enter")
    assert tab.texts(".chip bdi") == [HOSTILE]
    assert_only_text()


def test_the_offline_file_searches_and_sorts_its_lists(tab, site):
    long_path = "/" + "long" * 60
    paths = [long_path] * 3 + ["/p007"] * 2 + [f"/p{number:03}" for number in range(520)]
    site.load([line("2024-03-04 10:00:00", path, ip=f"10.0.{n // 250}.{n % 250}") for n, path in enumerate(paths)])
    site.run("dashboard", "-o", file := site.folder / "site.html", "--include-bots")
    tab.open(file.as_uri(), width=360)
    assert tab.value(OVERFLOWING) == []
    assert tab.texts("#pages bdi")[:2] == [long_path, "/p007"]
    assert tab.texts("#pages .counter") == ["8 of 521"]
    tab.click("#pages [data-toggle]")
    assert tab.texts("#pages .counter") == ["500 of 521"]
    tab.type("P00")
    tab.click("#pages thead button", "Page")
    tab.click("#pages thead button", "Page")
    assert tab.texts("#pages bdi")[:2] == ["/p009", "/p008"]
    tab.click("#pages thead button", "Views")
    assert tab.texts("#pages bdi")[0] == "/p007"
    assert tab.texts("#pages .counter") == ["10 of 521, from the top 500"]

    for heading in ("Entry page", "Entry page", "Bounce"):
        tab.click("#entry_pages thead button", heading)
    assert tab.texts("#entry_pages bdi")[0] == "/p498"
    tab.value("document.querySelector('#entry_pages [name=least]').select()")
    tab.type("2")
    assert tab.texts("#entry_pages bdi")[:3] == ["/p007", long_path, "/p498"]
