"""Funnels and paths through the shop, whose visits are:

1 / /shop/a /shop/a /cart /blog/a /checkout /thanks   2 /shop/a   3 / /cart (after midnight)
4 /checkout /cart /café   5 /shop/a /cart /checkout   6 a hostile path   7 / /cart
"""

from collections import Counter
from fnmatch import fnmatch

import pytest

from answers.shop import DAYS, HOSTILE_PATH


def values(site, *arguments):
    return [tuple(row.values()) for row in site.json(*arguments)]


def test_a_funnel_keeps_the_order_and_allows_pages_between(shop):
    assert values(shop, "funnel", "/cart", "/check*", "/thanks", HOSTILE_PATH, *DAYS) == [
        (1, "/cart", 5, None, None, 1),
        (2, "/check*", 2, 3, 0.6, 0.4),
        (3, "/thanks", 1, 1, 0.5, 0.2),
        (4, HOSTILE_PATH, 0, 1, 1, 0),
    ]


@pytest.mark.parametrize(
    ("pages", "visits"),
    [
        (["*"] * 9, [7, 5, 3, 1, 1, 1, 1, 0, 0]),  # one pageview stands for one step
        (["/shop/a", "/shop/a"], [3, 1]),
        (["/checkout", "/cart", "/café"], [3, 1, 1]),
        (["/cart", "/caf%c3%a9"], [5, 1]),
        (["/c.rt", "/cart"], [0, 0]),
        (["/car", "/"], [0, 0]),
    ],
)
def test_which_pages_fit_the_steps(local_shop, pages, visits):
    assert [row["visits"] for row in local_shop.json("funnel", *pages, *DAYS)] == visits


def test_a_funnel_follows_a_visit_past_its_last_day(local_shop):
    rows = local_shop.json("funnel", "/", "/cart", "--from", "2024-03-04", "--to", "2024-03-04")
    assert [row["visits"] for row in rows] == [2, 2]


def test_a_funnel_takes_a_filter_and_a_comparison(local_shop):
    rows = local_shop.json("funnel", "/", "/cart", *DAYS, "--filter", "channel=Direct", "--compare")
    assert [(row["step"], row["visits"], row["visits_before"]) for row in rows] == [(1, 2, 1), (2, 2, 1)]


def test_sequences_collapse_reloads(shop):
    assert values(shop, "paths", *DAYS) == [
        ("/ > /cart", 2, 0.4),
        ("/ > /shop/a > /cart > /blog/a", 1, 0.2),
        ("/checkout > /cart > /café", 1, 0.2),
        ("/shop/a > /cart > /checkout", 1, 0.2),
    ]


def test_shorter_sequences(local_shop):
    assert values(local_shop, "paths", "--length", 2, "--limit", 2, *DAYS) == [
        ("/ > /cart", 2, 0.4),
        ("/ > /shop/a", 1, 0.2),
    ]


def test_before_and_after_a_page(shop):
    assert values(shop, "paths", "--page", "/shop/*", *DAYS) == [
        ("before", "(entry)", 2, 0.6667),
        ("before", "/", 1, 0.3333),
        ("after", "/cart", 2, 0.6667),
        ("after", "(exit)", 1, 0.3333),
    ]


def test_the_limit_of_neighbours_holds_in_each_direction(local_shop):
    rows = values(local_shop, "paths", "--page", "/cart", "--limit", 1, *DAYS)
    assert rows == [("before", "/", 2, 0.4), ("after", "(exit)", 2, 0.4)]


def test_a_visitor_click_by_click(shop):
    latest = shop.json("report", "visits", "--limit", 3)
    assert [(row["start_local"], row["channel"], row["pageviews"], row["duration_seconds"]) for row in latest] == [
        ("2024-03-12 20:00:00", "Direct", 2, 8),
        ("2024-03-12 15:00:00", "Organic Search", 1, 0),
        ("2024-03-12 10:00:00", "Email", 3, 45),
    ]
    clicks = shop.json("paths", "--visitor", latest[2]["visitor_id"])
    assert [(row["time_local"], row["step"], row["path"], row["stay_seconds"]) for row in clicks] == [
        ("2024-03-04 10:30:00", 1, "/shop/a", None),
        ("2024-03-12 10:00:00", 1, "/shop/a", 40),
        ("2024-03-12 10:00:40", 2, "/cart", 5),
        ("2024-03-12 10:00:45", 3, "/checkout", None),
    ]


def test_a_visit_click_by_click(local_shop):
    (late,) = local_shop.json("report", "visits", "--filter", "start_local=2024-03-04 23:59:50")
    assert [row["path"] for row in local_shop.json("paths", "--visit", late["visit_id"])] == ["/", "/cart"]
    assert local_shop.json("paths", "--visit", "' OR ''='") == []


def test_journeys_go_by_page_and_funnels_take_events(market):
    assert "/product/:id" in {row["page"] for row in market.paths(page="/cart").records()}
    sequences = " > ".join(row["sequence"] for row in market.paths(limit=0).records())
    assert "/product/:id > " in sequences
    assert not {"/product/1", "/cart/"} & set(sequences.split(" > "))
    assert "/product/:id > /product/:id" not in {row["sequence"] for row in market.paths(length=2, limit=0).records()}

    actions = market.sql(
        "SELECT visit_id, step, 0 AS is_event, time_ms, page FROM dw_pageview WHERE NOT is_bot UNION ALL"
        " SELECT visit_id, step, 1, time_ms, CONCAT('event:', event) FROM dw_event WHERE NOT is_bot AND step > 0"
    ).rows
    for steps in (
        ["/c*", "event:order", "/p*"],
        ["event:signup", "event:order", "/*"],
        ["/*", "event:order", "event:order"],
    ):
        done = Counter()
        # Events of one instant count in the funnel's order.
        for visit_id, *_, name in sorted(actions, key=lambda row: (row[:4], [*steps, row[4]].index(row[4]))):
            done[visit_id] += any(fnmatch(name, step) for step in steps[done[visit_id] :][:1])
        expected = [sum(reached > place for reached in done.values()) for place in range(3)]
        assert [row["visits"] for row in market.funnel(steps).records()] == expected
        assert expected[-1] > 0


def test_a_step_that_matches_nothing_gets_the_nearest(market):
    warnings = market.funnel(["/pricing", "/thankz", "/api/signup", "event:ordre"], period="2024-04").warnings
    assert [each.rpartition(". ")[2] for each in warnings] == [
        "Nearest: '/thanks'.",
        "To count them in visits, name them under [events] in the settings.",
        "Nearest: 'order'.",
    ]
