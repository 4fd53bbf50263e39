"""Every report against figures worked out from the log in shop.py, on both engines."""

import pytest

from answers.shop import DAYS, HOSTILE_PATH, HOSTILE_TERM
from clickcomb.reports import catalog

# The visits: pages 7 1 2 | 3 | 3 1 2, and seconds 120 0 25 | 305 | 45 0 8, on 4 | 5 | 12 March.
EXPECTED = {
    "overview": (
        "datestr visitors visits pageviews bounce_rate mean_duration_seconds median_duration_seconds pages_per_visit",
        ("2024-03-04", 2, 3, 10, 0.3333, 48.3, 25, 3.33),
        ("2024-03-05", 1, 1, 3, 0, 305, 305, 3),
        ("2024-03-12", 3, 3, 6, 0.3333, 17.7, 8, 2),
    ),
    "totals": (
        "visitors visits pageviews bounce_rate mean_duration_seconds median_duration_seconds pages_per_visit",
        (4, 7, 19, 0.2857, 71.9, 25, 2.71),
    ),
    "hours": ("hour_of_day visits pageviews", (0, 0, 1), (10, 3, 11), (15, 2, 4), (20, 1, 2), (23, 1, 1)),
    "weekdays": (
        "weekday hour_of_day visits pageviews",
        *((1, 10, 2, 8), (1, 23, 1, 1)),
        *((2, 0, 0, 1), (2, 10, 1, 3), (2, 15, 2, 4), (2, 20, 1, 2)),
    ),
    "pages": (
        "path pageviews entries exits exit_rate mean_stay_seconds",
        ("/cart", 5, 0, 2, 0.4, 111.7),
        ("/shop/a", 4, 2, 1, 0.25, 26.7),
        ("/", 3, 3, 0, 0, 14.3),
        ("/checkout", 3, 1, 1, 0.3333, 12.5),
        (HOSTILE_PATH, 1, 1, 1, 1, None),
        ("/blog/a", 1, 0, 0, 0, 20),
        ("/café", 1, 0, 1, 1, None),
        ("/thanks", 1, 0, 1, 1, None),
    ),
    "sections": (
        "section pageviews entries exits exit_rate mean_stay_seconds",
        ("cart", 5, 0, 2, 0.4, 111.7),
        ("shop", 4, 2, 1, 0.25, 26.7),
        ("/", 3, 3, 0, 0, 14.3),
        ("checkout", 3, 1, 1, 0.3333, 12.5),
        (HOSTILE_PATH[1:], 1, 1, 1, 1, None),
        ("blog", 1, 0, 0, 0, 20),
        ("café", 1, 0, 1, 1, None),
        ("thanks", 1, 0, 1, 1, None),
    ),
    "entry_pages": (
        "entry_path visits share bounce_rate pages_per_visit",
        ("/", 3, 0.4286, 0, 3.67),
        ("/shop/a", 2, 0.2857, 0.5, 2),
        (HOSTILE_PATH, 1, 0.1429, 1, 1),
        ("/checkout", 1, 0.1429, 0, 3),
    ),
    "exit_pages": (
        "exit_path visits share pages_per_visit",
        ("/cart", 2, 0.2857, 2),
        (HOSTILE_PATH, 1, 0.1429, 1),
        ("/café", 1, 0.1429, 3),
        ("/checkout", 1, 0.1429, 3),
        ("/shop/a", 1, 0.1429, 1),
        ("/thanks", 1, 0.1429, 7),
    ),
    "referrers": (
        "referrer_source visits visitors bounce_rate pages_per_visit",
        ("Bing", 2, 2, 0.5, 4),
        ("friend.example", 1, 1, 0, 3),
    ),
    "channels": (
        "channel visits share bounce_rate mean_duration_seconds pages_per_visit",
        ("Direct", 2, 0.2857, 0, 16.5, 2),
        ("Email", 2, 0.2857, 0.5, 22.5, 2),
        ("Organic Search", 2, 0.2857, 0.5, 60, 4),
        ("Referral", 1, 0.1429, 0, 305, 3),
    ),
    "campaigns": (
        "utm_campaign utm_source utm_medium visits bounce_rate pages_per_visit conversions",
        ("spring", "news", "email", 2, 0.5, 2, 1),
    ),
    "search_terms": ("search_term visits bounce_rate pages_per_visit", (HOSTILE_TERM, 1, 1, 1), ("red shoes", 1, 0, 7)),
    "browsers": (
        "browser visits share bounce_rate clicks_per_visit",
        ("Firefox", 4, 0.5714, 0.25, 3),
        ("Mobile Safari", 2, 0.2857, 0.5, 2),
        ("Chrome", 1, 0.1429, 0, 3),
    ),
    "systems": (
        "os visits share bounce_rate pages_per_visit",
        ("Linux", 4, 0.5714, 0.25, 3),
        ("iOS", 2, 0.2857, 0.5, 2),
        ("Windows", 1, 0.1429, 0, 3),
    ),
    "devices": (
        "device visits share bounce_rate pages_per_visit",
        ("desktop", 5, 0.7143, 0.2, 3),
        ("mobile", 2, 0.2857, 0.5, 2),
    ),
    "countries": (
        "country visits share bounce_rate pages_per_visit",
        ("DE", 4, 0.5714, 0, 3.5),
        ("JP", 2, 0.2857, 0.5, 2),
        ("(unknown)", 1, 0.1429, 1, 1),
    ),
    "visit_length": (
        "duration visits share longest_seconds",
        ("0 s", 2, 0.2857, 0),
        ("1 to 10 s", 1, 0.1429, 8),
        ("11 to 30 s", 1, 0.1429, 25),
        ("31 to 60 s", 1, 0.1429, 45),
        ("1 to 3 min", 1, 0.1429, 120),
        ("3 to 10 min", 1, 0.1429, 305),
    ),
    "visit_depth": (
        "pages visits share most_pages",
        *(("1", 2, 0.2857, 1), ("2", 2, 0.2857, 2), ("3", 2, 0.2857, 3), ("6 to 10", 1, 0.1429, 7)),
    ),
    "visits_per_visitor": ("visits visitors share most_visits", ("1", 2, 0.5, 1), ("2", 1, 0.25, 2), ("3", 1, 0.25, 3)),
    # Ann first came before the range, so she is never new and in no cohort.
    "new_and_returning": (
        "datestr visitors new_visitors returning_visitors",
        *(("2024-03-04", 2, 1, 1), ("2024-03-05", 1, 1, 0), ("2024-03-12", 3, 1, 2)),
    ),
    "cohorts": (
        "first_week weeks_later visitors retention_rate is_part_week",
        *(("2024-03-04", 0, 2, 1, False), ("2024-03-04", 1, 1, 0.5, True), ("2024-03-11", 0, 1, 1, True)),
    ),
    "goals": (
        "goal channel conversions visits conversion_rate",
        ("cart", "Direct", 2, 2, 1),
        ("cart", "Email", 1, 2, 0.5),
        ("cart", "Organic Search", 1, 2, 0.5),
        ("cart", "Referral", 1, 1, 1),
        ("purchase", "Organic Search", 1, 2, 0.5),
    ),
    # Ann first came directly, and her last two visits follow the one from a search engine.
    "attribution": (
        "channel conversions first_touch_conversions last_non_direct_conversions",
        *(("Organic Search", 1, 0, 3), ("Email", 1, 1, 1), ("Referral", 1, 1, 1), ("Direct", 2, 3, 0)),
    ),
    "bot_pages": (
        "bot_class page pageviews named_bots last_fetched",
        ("(unknown)", "/", 1, 0, "2024-03-05 04:00:00"),
        ("search", "/", 1, 1, "2024-03-05 03:00:00"),
        ("search", "/blog/a", 1, 1, "2024-03-05 03:00:04"),
    ),
    "downloads": ("path requests whole_requests bytes_sent", ("/guide.pdf", 2, 1, 20)),
    "feeds": ("path requests bot_requests", ("/feed/", 1, 2)),
    "errors": (
        "path status requests linking_pages linked_from",
        ("/gone", 404, 4, 2, "https://shop.example/blog/a https://friend.example/links"),
        ("/boom", 500, 1, 0, ""),
    ),
    "bots": (
        "bot_name bot_class bot_reason requests pageviews bytes_sent explanation",
        ("Googlebot", "search", "known_agent", 4, 2, 40, "its agent is a known robot"),
        ("(unnamed)", "(unknown)", "spam_referrer", 2, 1, 20, "its referrer is known for spam"),
    ),
    "bandwidth": (
        "kind bytes_sent requests bot_bytes_sent bot_requests",
        ("page", 190, 19, 30, 3),
        ("error", 50, 5, 0, 0),
        ("download", 20, 2, 0, 0),
        ("asset", 10, 1, 10, 1),
        ("feed", 10, 1, 20, 2),
        ("redirect", 10, 1, 0, 0),
    ),
    "accounting": (
        "step item detail line_count",
        (1, "raw lines", "", 37),
        (2, "less rejects", "blank", 1),
        (2, "less rejects", "unknown_format", 1),
        (3, "requests", "", 35),
        (4, "less non-pages", "error", 5),
        (4, "less non-pages", "feed", 3),
        (4, "less non-pages", "asset", 2),
        (4, "less non-pages", "download", 2),
        (4, "less non-pages", "redirect", 1),
        (5, "pageviews", "", 22),
        (6, "less robots", "known_agent", 2),
        (6, "less robots", "spam_referrer", 1),
        (7, "human pageviews", "", 19),
    ),
}


@pytest.mark.parametrize("name", EXPECTED)
def test_report(shop, name):
    columns, *expected = EXPECTED[name]
    rows = shop.json("report", name, *DAYS)
    assert list(rows[0]) == columns.split()
    assert [tuple(row.values()) for row in rows] == expected


@pytest.mark.parametrize("name", ["bandwidth", "feeds"])
def test_robots_with_columns_of_their_own_never_count_twice(local_shop, name):
    assert local_shop.json("report", name, "--include-bots") == local_shop.json("report", name)


def test_no_report_is_left_untested():
    """test_journeys.py takes its ids from `visits`, and test_query.py has a log with events, searches and times."""
    assert sorted([*EXPECTED, "visits", "events", "site_search", "slow_pages"]) == catalog.names()
