"""What only later requests show: who a visitor is, and which pages they saw."""

import pytest

from trails import GOOGLE, SITE, assets, followed, page
from weblog.enrich import hosts
from weblog.rows import RowError
from weblog.trails import steps

ANN, BOB = {"visitor_id": "ann"}, {"visitor_id": "bob"}


def owners(requests, **settings):
    return {number: row["visitor_id"] for number, row in followed(requests, **settings)[1].items()}


def revised(requests, **settings):
    """The page that each request came to stand for, or else its new kind."""
    return {number: row["url"] or row["kind"] for number, row in followed(requests, **settings)[1].items()}


def test_unsorted_input_fails():
    with pytest.raises(RowError, match="not sorted"):
        followed([(1, {}), (0, {})])


def test_an_agents_day_that_is_too_long_for_memory_comes_in_parts(monkeypatch):
    monkeypatch.setattr(steps, "LONGEST_BATCH", 2)
    assert [trail["assets"] for trail in followed([(0, {}), (1, assets("/")), (60, assets("/", 3))])[0]] == ["8", "3"]


@pytest.mark.parametrize(
    ("requests", "expected"),
    [
        ([(0, {}), (0, assets("/", **ANN))], {0: "ann"}),
        ([(0, {}), (1800, {}), (3600, ANN), (3601, {})], {0: "ann", 1: "ann"}),
        ([(0, {}), (1801, {}), (1802, ANN)], {1: "ann"}),
        ([(0, BOB), (5, {}), (6, BOB), (7, ANN)], {1: "ann"}),
        ([(0, {}), (5, {**ANN, "datestr": "2026-03-11"})], {}),
    ],
    ids=["cookie", "login", "pause", "shared-address", "midnight"],
)
def test_anonymous_pages_go_to_whoever_appears_next(requests, expected):
    assert owners([(at, {**given, "client_id": "v"}) for at, given in requests]) == expected


A, ON_FROM_A = page("/a", **ANN), page("/b", "/a")


@pytest.mark.parametrize(
    ("requests", "expected"),
    [
        ([(0, A), (60, ON_FROM_A), (90, page("/c", "/b")), (9000, page("/d"))], {1: "ann", 2: "ann"}),
        ([(0, A), (301, ON_FROM_A)], {}),
        ([(0, A), (5, page("/a", **BOB)), (60, ON_FROM_A)], {}),
        ([(0, A), (60, ON_FROM_A), (90, page("/c", "/a", **ANN))], {}),
        ([(0, A), (30, page("/x")), (60, ON_FROM_A)], {}),
        ([(0, A), (60, {**ON_FROM_A, "network": "hosting"})], {}),
        ([(0, A), (60, {**ON_FROM_A, "user_agent": "Other"})], {}),
    ],
    ids=["moved", "late", "either-of-two", "still-there", "here-before", "hosting", "other-agent"],
)
def test_a_visit_goes_on_at_a_new_address_only_where_nobody_else_fits(requests, expected):
    assert owners(requests) == expected
    assert owners(requests, visits={"visitor": ["ip"]}) == {}


PROXIED = page("/a", network="prefetch_proxy", visitor_id="proxy", **GOOGLE)


@pytest.mark.parametrize(
    ("requests", "expected"),
    [
        ([(0, PROXIED)], {0: "prefetch"}),
        ([(0, PROXIED), (9, assets("/a")), (9, assets("/a", **BOB))], {0: "prefetch", 1: "/a"}),
        ([(0, PROXIED), (9, ON_FROM_A)], {0: "/a"}),
        ([(0, PROXIED), (400, assets("/a"))], {0: "prefetch"}),
        ([(0, PROXIED), (1, assets("/a", visitor_id="proxy"))], {}),
    ],
    ids=["unopened", "opened-once", "warm-cache", "expired", "a-vpn"],
)
def test_a_page_from_the_prefetch_proxy_is_seen_by_whoever_names_it(requests, expected):
    assert revised(requests) == expected


LANDING = [(0, page("/a")), (0, assets("/a"))]
AHEAD = page("/b", "/a", kind="other", role="prefetch")
ROUTE = page("/b", "/a", kind="other", role="route")
FETCHED = page("/b", "/a", kind="other", role="fetched")
DATA = page("/page-data/b/page-data.json", "/a", kind="other")
PART = page("/b", "/a", is_part="true")


@pytest.mark.parametrize(
    ("requests", "expected"),
    [
        ([(1, AHEAD)], {}),
        ([(1, AHEAD), (9, assets("/b?x=1")), (70, assets("/b?x=1"))], {2: "/b"}),
        ([(1, AHEAD), (1, assets("/b", role="prerender"))], {}),
        ([(1, AHEAD), (9, page("/b")), (9, assets("/b"))], {}),
        ([(1, ROUTE)], {}),
        ([(9, ROUTE)], {2: "/b"}),
        ([(9, ROUTE), (9, ROUTE)], {}),
        ([(9, ROUTE), (9, {**ROUTE, "url": "/c", "referrer": f"{SITE}/b"})], {2: "/b"}),
        ([(1, ROUTE), (40, assets("/b"))], {3: "/b"}),
        ([(9, FETCHED)], {}),
        ([(9, FETCHED), (9, assets("/b"))], {2: "/b"}),
        ([(5, DATA), (5, assets("/b?q=1"))], {2: "/b?q=1"}),
        ([(5, DATA)], {}),
        ([(40, page("/api/cart", "/cart", kind="other"))], {2: "/cart"}),
        ([(4, assets("/a/tidied"))], {}),
        ([(40, assets("/"))], {}),
        ([(40, assets("/site.css"))], {}),
        ([(40, page("/gone", "/a", kind="error")), (40, assets("/gone"))], {}),
        ([(40, page("/app/b", "/a")), (80, assets("/b"))], {}),
        ([(4000, assets("/b"))], {}),
    ],
)
def test_a_page_without_a_request_of_its_own_is_a_view_once_it_is_named(requests, expected):
    assert revised([*LANDING, *requests]) == expected


@pytest.mark.parametrize(
    ("requests", "expected"),
    [
        ([(1, page("/frame", "/a"))], {2: "embedded"}),
        ([(1, page("/a?call=1", "/a")), (2, assets("/a"))], {2: "embedded"}),
        ([(1, page("/b", "/a")), (1, assets("/b"))], {}),
        ([(2, page("/b", "/a"))], {}),
        ([(1, page("/b", "/a", fetch_dest="document"))], {}),
        ([(9, page("/x")), (9, page("/y", "/x"))], {}),
        ([(30, PART)], {2: "embedded"}),
        ([(30, PART), (31, assets("/b"))], {}),
        ([(30, {**PART, "fetch_dest": "document"})], {}),
        ([(5, page("/b", "/sw.js"))], {2: "prefetch"}),
        ([(5, page("/b", "/sw.js")), (50, assets("/b"))], {2: "prefetch", 3: "/b"}),
        ([(30, page("/get/7", "/a", bytes_sent="9000000"))], {2: "download"}),
        ([(30, page("/get/7", "/a", bytes_sent="9000000", content_type="text/html"))], {}),
        ([(30, page("/map.ocd", "/a", bytes_sent="300000"))], {2: "download"}),
        ([(30, page("/people/ann.lee", "/a", bytes_sent="300000")), (30, assets("/people/ann.lee"))], {}),
        ([(30, page("/long.php", "/a", bytes_sent="300000"))], {}),
    ],
)
def test_what_only_looks_like_a_page_is_set_aside(requests, expected):
    assert revised([*LANDING, *requests]) == expected


def test_settings_overrule_what_is_learned():
    assert revised([*LANDING, (30, PART)], pages={"include": ["/b*"]}) == {}
    assert revised([*LANDING, (30, PART)], pages={"only": ["/a", "/b"]}) == {}
    assert revised([*LANDING, (40, assets("/b"))], pages={"exclude": ["/b"]}) == {}


@pytest.mark.parametrize(
    ("host", "domain"),
    [
        ("m.example.com", "example.com"),
        ("shop.example.co.uk", "example.co.uk"),
        ("ann.github.io", "ann.github.io"),
        ("192.0.2.1", ""),
        ("localhost", ""),
    ],
)
def test_a_site_is_a_domain(host, domain):
    assert hosts.domain_of(host) == domain
