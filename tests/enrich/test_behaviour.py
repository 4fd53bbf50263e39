"""The verdict on one visit, through the script that writes it."""

import re
from datetime import UTC, datetime

import pytest

import find_visits
from support import ROOT
from weblog import visits
from weblog.enrich import browsers, hosts, signs
from weblog.request import Request
from weblog.settings import parse

NOW_MS = 1_773_144_000_000  # 10 March 2026
CHROME = "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/{}.0.0.0 Safari/537.36"
PAGE = Request(
    datestr="2026-03-10",
    site_host="example.com",
    logs_headers="true",
    day_signs="assets",
    searchers="10",
    searchers_with_assets="5",
    user_agent=CHROME.format(145),
)
BARE = {"day_signs": ""}
SMALL_SITE = {"day_signs": "site_assets,site_any_assets", "searchers": "0", "searchers_with_assets": "0"}
NO_ASSETS_LOGGED = {**SMALL_SITE, "day_signs": ""}
OWN_LINK = {"referrer": "https://example.com/0"}


def judged(pages, lasting_ms=None, site_hosts=(), **bots):
    """The pages are /0, /1 and so on, evenly apart."""
    lasting_ms = 60_000 * len(pages) if lasting_ms is None else lasting_ms
    lines = []
    for step, given in enumerate(pages):
        time_ms = NOW_MS + lasting_ms * step // max(1, len(pages) - 1)
        page = PAGE._replace(**{"time_ms": str(time_ms), "path": f"/{step}", **given})
        lines.append("\t".join(page._replace(referrer_host=hosts.host_of(page.referrer))) + "\n")
    first, *_ = find_visits.find_visits(lines, parse({"bots": bots, "site_hosts": list(site_hosts)}), UTC)
    return dict(zip(visits.COLUMNS.split(), first.split("\t"), strict=False))


def verdict(*arguments, **settings):
    return judged(*arguments, **settings)["bot_reason"]


def test_the_first_page_gives_the_client_reason():
    assert verdict([{"client_bot_reason": "staff"}, {"client_bot_reason": "known_agent"}]) == "staff"
    assert verdict([{}, {"client_bot_reason": "known_agent"}]) == ""


@pytest.mark.parametrize(
    ("pages", "lasting_ms", "bots", "reason"),
    [
        (10, 20_000, {}, "pace"),
        (10, 20_001, {}, ""),
        (10, 0, {}, "pace"),
        (9, 0, {}, ""),
        (10, 0, {"pace_per_minute": 0}, ""),
        (10, 0, {"pace_min_pageviews": 0}, ""),
        (800, 9_000_000, {}, ""),
        (801, 9_000_000, {}, "max_pageviews"),
        (801, 9_000_000, {"max_pageviews": 0}, ""),
    ],
)
def test_pace(pages, lasting_ms, bots, reason):
    assert verdict([{}] * pages, lasting_ms, **bots) == reason


@pytest.mark.parametrize(
    ("page", "reason"),
    [
        ({}, "no_assets"),
        ({"referrer": "https://example.com/"}, "no_assets"),
        ({"referrer": "https://shop.example/", "host": "www.shop.example"}, "no_assets"),
        ({"referrer": "https://elsewhere.example/"}, ""),
        ({"day_signs": "assets"}, ""),
        ({"logs_headers": "false"}, ""),
        ({"status": "304"}, ""),
        ({"user_name": "ann"}, ""),
        (OWN_LINK, ""),
    ],
)
def test_any_page_can_clear_a_visit_without_assets(page, reason):
    assert verdict([BARE, {**BARE, **page}, BARE]) == reason


@pytest.mark.parametrize(
    "page",
    [
        {"user_agent": "w3m/0.5.3"},
        {"searchers": "9"},
        {"searchers_with_assets": "4"},
        {"searchers": "", "searchers_with_assets": ""},
        {"day_signs": "earlier_days"},
    ],
)
def test_assets_are_not_always_expected(page):
    assert verdict([{**BARE, **page}] * 3) == ""


def test_site_hosts_replace_the_guess_at_the_name_of_the_site():
    assert verdict([{**BARE, "referrer": "https://shop.example/"}], site_hosts=["www.shop.example"]) == "no_assets"
    assert verdict([{**BARE, "referrer": "https://example.com/"}], site_hosts=["shop.example"]) == ""


def test_an_outside_referrer_does_not_excuse_a_long_visit_without_assets():
    referred = {**BARE, "referrer": "https://elsewhere.example/"}
    assert verdict([referred] * 9) == ""
    assert verdict([referred] * 10) == "no_assets"
    assert verdict([referred] * 10, no_assets_long_visit=0) == ""


def test_signs_can_be_turned_off():
    assert verdict([BARE], no_assets=False) == ""
    old = {**NO_ASSETS_LOGGED, "user_agent": CHROME.format(60)}
    assert verdict([old]) == "old_browser"
    assert verdict([old], ignore_signs=["old_browser"]) == verdict([old], human_agents=["chrome/60."]) == ""


@pytest.mark.parametrize(
    ("host", "reason"), [("spam.example", "spam_referrer"), ("a.spam.example", "spam_referrer"), ("nospam.example", "")]
)
def test_spam_referrers(host, reason):
    assert verdict([{}, {"referrer": f"http://{host}/"}], spam_referrers=["www.Spam.example"]) == reason


GOOGLE = {"referrer": "https://www.google.com/"}
CLOUDFLARE = {**SMALL_SITE, "network": "cloudflare"}


@pytest.mark.parametrize(
    ("pages", "reason", "evidence", "is_confirmed"),
    [
        ([{}], "", "assets", "true"),
        ([{"user_agent": CHROME.format(60)}], "", "old_browser,assets", "false"),
        ([{"network": "hosting"}], "", "hosting,assets", "false"),
        ([SMALL_SITE], "no_assets", "no_assets,no_referrer", "false"),
        ([SMALL_SITE | GOOGLE], "", "no_assets,known_source", "false"),
        ([SMALL_SITE | GOOGLE | {"user_agent": CHROME.format(60)}], "no_assets", "no_assets,old_browser", "false"),
        ([SMALL_SITE | {"day_signs": "site_assets,site_cached_assets"}], "", "no_assets,no_referrer", "false"),
        ([CLOUDFLARE], "", "no_assets,no_referrer", "false"),
        ([CLOUDFLARE | OWN_LINK], "no_assets", "no_assets,self_referrer,no_referrer", "false"),
        ([NO_ASSETS_LOGGED], "", "no_referrer,assets_not_logged", "false"),
        ([NO_ASSETS_LOGGED | {"logs_headers": "false"}], "", "headers_not_logged", "false"),
        ([{"day_signs": "assets,site_assets", "logs_headers": "false"}], "", "assets,headers_not_logged", "false"),
        ([NO_ASSETS_LOGGED | {"network": "hosting"}], "hosting", "hosting,no_referrer,assets_not_logged", "false"),
        ([NO_ASSETS_LOGGED | {"path": "/"}] * 10, "one_url", "one_url,no_referrer,assets_not_logged", "false"),
        (
            [NO_ASSETS_LOGGED | {"referrer": "http://example.com"}],
            "forged_referrer",
            "forged_referrer,no_referrer,assets_not_logged",
            "false",
        ),
        (
            [NO_ASSETS_LOGGED, {"kind": "redirect", "method": "POST"}, NO_ASSETS_LOGGED | OWN_LINK],
            "",
            "form,followed_link,assets_not_logged",
            "true",
        ),
        ([{"lacks_fetch_dest": "true"}], "", "assets", "true"),
        (
            [{"lacks_fetch_dest": "true", "day_signs": "assets,site_fetch_headers"}],
            "no_fetch_headers",
            "no_fetch_headers,assets",
            "false",
        ),
    ],
)
def test_evidence(pages, reason, evidence, is_confirmed):
    found = judged(pages, lasting_ms=10_000 if len(pages) == 3 else None)
    assert (found["bot_reason"], found["evidence"], found["is_confirmed"]) == (reason, evidence, is_confirmed)


@pytest.mark.parametrize(
    ("agent", "day", "least", "most"),
    [
        (CHROME.format(29), "2013-09-18", 0, 0.3),
        (CHROME.format(83), "2020-06-28", 0, 0.3),
        (CHROME.format(114), "2025-01-29", 1.4, 1.9),
        (CHROME.format(141), "2030-01-01", 4, 4.5),
        (CHROME.format(260), "2035-09-01", -0.3, 0.3),
        ("Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0", "2025-08-01", -0.5, 0),
        ("Mozilla/5.0 (iPhone) AppleWebKit/605.1.15 Version/26.0 Mobile/15E148 Safari/604.1", "2026-08-01", -1, 0),
        ("Mozilla/5.0 (iPhone) AppleWebKit/605.1.15 Version/13.0.3 Mobile/15E148 Safari/604.1", "2025-01-29", 4, 5),
    ],
)
def test_a_browser_is_as_old_as_it_was_at_the_time(agent, day, least, most):
    time_ms = int(datetime.fromisoformat(day).replace(tzinfo=UTC).timestamp() * 1000)
    assert least < browsers.browser(agent).age_years(time_ms) < most


@pytest.mark.parametrize(
    ("agent", "is_malformed"),
    [
        (CHROME.format(127), False),
        (CHROME.format(127).replace(".0.0.0", ".0.0"), True),
        (CHROME.format(127).replace("Mozilla", "Mozlila"), True),
        (CHROME.format(127)[:-1], True),
        (CHROME.format(127).replace("_64)", "_64"), True),
        ("Mozilla/5.0 (compatible)", True),
        ("Mozilla/5.0 (Windows NT 10.0; WOW64; Trident/7.0; rv:11.0) like Gecko", False),
        ("Mozilla/5.0 (compatible; MSIE 10.0; Windows NT 6.2)", False),
        ("Mozilla/5.0 (iPhone; CPU iPhone OS 18_5) AppleWebKit/605.1.15 (KHTML, like Gecko) Mobile/15E148", False),
    ],
)
def test_agents_that_no_browser_sends(agent, is_malformed):
    assert browsers.browser(agent).is_malformed is is_malformed


def test_every_sign_is_documented_with_its_weight_and_every_reason_explained():
    manual, report = (ROOT / "docs/enrichment.md").read_text(), (ROOT / "hql/reports/bots.hql").read_text()
    documented = dict(re.findall(r"^\| `(\w+)` \| (?:\+1 to )?([-+]\d|0) \|", manual, re.MULTILINE))
    assert {name: int(weight) for name, weight in documented.items()} == signs.WEIGHTS
    assert [name for name, weight in signs.WEIGHTS.items() if weight > 0 and f"WHEN '{name}'" not in report] == []
