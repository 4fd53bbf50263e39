"""The default rules on a real blog's log. The verdicts on its visitors are model-labelled."""

import pytest

from support import Site, shared_data


@pytest.fixture(scope="module")
def blog(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("blog"))
    site.run("load", shared_data("fensi/access.log.gz"))
    return site


def test_under_half_of_the_visits_are_people(blog):
    ((visits, people),) = blog.values("SELECT COUNT(*) AS visits, SUM(IF(is_bot, 0, 1)) AS people FROM dw_visit")
    assert visits == 730
    assert 300 < people < 340  # a newer list of agents may move it a little


def test_the_longest_visits(blog):
    visits = blog.values("SELECT ip, pageviews, bot_reason FROM dw_visit")
    assert ("198.18.3.199", 34, None) in visits  # a reader of a series, without the calls that its pages make
    assert ("198.18.3.242", 29, "no_assets") in visits  # tries sign-up forms, under a forged referrer
    assert ("198.18.0.33", 3, "bare_agent") in visits  # fetches pages with their assets, as Mozilla/4.0
