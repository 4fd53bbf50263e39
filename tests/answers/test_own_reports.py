"""The options on a user's own HQL: each gives what the same edit by hand would, or is refused."""

import pytest

from clickcomb import InputError

MOBILE = "visit_id IN (SELECT visit_id FROM dw_visit WHERE device = 'mobile')"
APART = "SELECT SUM(IF(NOT is_bot, 1, 0)) AS people, COUNT(*) AS n FROM dw_visit"
BESIDE = (
    "SELECT v.n, p.n AS views FROM (SELECT COUNT(*) n FROM dw_visit{0}) v CROSS JOIN (SELECT COUNT(*) n FROM {1}{0}) p"
)
RANKED = "SELECT page, COUNT(*) AS n FROM dw_pageview WHERE INSTR(page, '%') = 0 GROUP BY page"
# The file, the options, and the same by hand.
EDITS = [
    (f"{APART} WHERE NOT (is_bot)", {"include_bots": True}, APART),
    (f"{APART} WHERE 'é' != '' AND FALSE = `is_bot`", {"include_bots": True}, APART),
    (f"{APART} WHERE dw_visit.is_bot <> TRUE", {"include_bots": True}, APART),
    (f"{APART} WHERE is_bot IS NOT TRUE", {"include_bots": True}, APART),
    (f"{APART} WHERE bot_reason IS NULL", {"include_bots": True}, APART),
    (
        f"{APART} WHERE NOT (COALESCE(is_bot, FALSE) OR is_bounce)",
        {"include_bots": True},
        f"{APART} WHERE NOT is_bounce",
    ),
    (f"{APART} WHERE is_bot", {"include_bots": True}, f"{APART} WHERE is_bot"),
    (f"{APART} WHERE bot_reason IS NOT NULL", {"include_bots": True}, f"{APART} WHERE is_bot"),
    (
        BESIDE.format("", "dw_pageview"),
        {"filters": ["device=mobile"]},
        BESIDE.format(f" WHERE {MOBILE}", "dw_pageview"),
    ),
    (
        BESIDE.format("", "dw_event"),
        {"filters": ["page=/cart"]},
        BESIDE.format(" WHERE visit_id IN (SELECT visit_id FROM dw_pageview WHERE page = '/cart')", "dw_event"),
    ),
    (
        "SELECT SUM(dws_page.exits) AS n FROM dws_page",
        {"filters": ["device=mobile"]},
        "SELECT COUNT(*) AS n FROM dw_visit WHERE device = 'mobile'",
    ),
    (
        "WITH dws_visit AS (SELECT * FROM dw_visit WHERE is_bounce) SELECT COUNT(*) AS n FROM dws_visit",
        {"filters": ["device=mobile"]},
        "SELECT COUNT(*) AS n FROM dw_visit WHERE is_bounce AND device = 'mobile'",
    ),
    (f"{RANKED} ORDER BY page LIMIT 5 OFFSET 2", {"limit": 2}, f"{RANKED} ORDER BY page LIMIT 2, 2"),
    (f"{RANKED} ORDER BY page LIMIT 3 OFFSET 2", {}, f"{RANKED} ORDER BY page LIMIT 2, 3"),
    (f"{RANKED} ORDER BY n DESC, page LIMIT 3", {"sort": "n:asc"}, f"{RANKED} ORDER BY n, page LIMIT 3"),
    (f"{RANKED} ORDER BY n DESC, page LIMIT 3", {"sort": "page:desc"}, f"{RANKED} ORDER BY page DESC LIMIT 3"),
    (
        "SELECT SUM(visits) AS n FROM dws_hour WHERE kind = 'page'",
        {"filters": ["device=mobile"]},
        "SELECT COUNT(*) AS n FROM dw_visit WHERE device = 'mobile'",
    ),
    (f"{RANKED} LIMIT 0", {}, f"{RANKED} LIMIT 0"),
    (RANKED, {"sort": "page"}, f"{RANKED} ORDER BY page"),
]


@pytest.fixture
def own(market, tmp_path):
    def run(script, **options):
        (file := tmp_path / "own.hql").write_text(script)
        return market.report(file, **options)

    return run


@pytest.mark.parametrize(("script", "options", "by_hand"), EDITS, ids=range(len(EDITS)))
def test_an_option_is_the_edit_that_it_stands_for(market, own, script, options, by_hand):
    assert own(script, **options).rows == market.sql(by_hand).rows


@pytest.mark.parametrize(
    ("script", "options", "message"),
    [
        (f"{APART} WHERE IF(is_bot, 0, 1) = 1", {"include_bots": True}, "cannot tell what"),
        (f"{APART} WHERE NOT is_bot OR (is_bot AND is_bounce)", {"include_bots": True}, "both robots and people"),
        ("SELECT COUNT(*) FROM click_stream_visit", {"filters": ["device=mobile"]}, "reads click_stream_visit"),
        ("SELECT COUNT(*) FROM dwd_request", {"filters": ["device=mobile"]}, "cannot choose by device"),
        (f"{RANKED} SORT BY n", {"sort": "page"}, "cannot order"),
        (RANKED, {"sort": "views"}, "no column 'views'"),
    ],
)
def test_what_cannot_be_done_right_is_refused(own, script, options, message):
    with pytest.raises(InputError, match=message):
        own(script, **options)
