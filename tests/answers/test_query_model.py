"""Random queries against the naive model, and a fixed set of them on Hive."""

import random

import pytest

from answers import naive
from answers.market import FIRST_DAY, LAST_DAY
from answers.shop import HOSTILE_PATH, HOSTILE_TERM
from clickcomb.common.days import shift
from clickcomb.reports import model

QUERIES_A_SEED = 20


@pytest.fixture(scope="module")
def reference(market):
    return naive.Naive(market)


def random_query(rng, reference):
    metrics = rng.sample(sorted(naive.METRICS), rng.choice([1, 1, 2, 3]))
    names = [*naive.OF_VISITS, *naive.OF_PAGES * 2, "event", "event", "goal", "goal"]
    if any(naive.METRICS[metric][0] == "request" for metric in metrics):
        is_mixed = any(naive.METRICS[metric][0] != "request" for metric in metrics)
        names = ["page", "is_bot"] if is_mixed else naive.OF_REQUESTS
    names = [*names, *rng.sample(naive.TIMES, 2)]
    filters = []
    for name in rng.choices(names, k=rng.choice([0, 1, 1, 2, 3])):
        value = rng.choice(reference.values(name))
        if value is None or isinstance(value, bool):
            filters.append((name, rng.choice(["=", "!="]), "" if value is None else str(value).lower()))
        elif isinstance(value, int):
            filters.append((name, rng.choice(["=", "!=", "<", ">"]), str(value)))
        else:
            sign = rng.choice(["=", "=", "!=", "~", "!~"])
            filters.append((name, sign, f"{value[:3]}*" if "~" in sign else value))
    first = shift(FIRST_DAY, rng.choice([0, 0, 1, 6]))
    return {
        "metrics": metrics,
        "by": list(dict.fromkeys(rng.choices(names, k=rng.choice([0, 1, 1, 2, 3])))),
        "filters": filters,
        "first_day": first,
        "last_day": rng.choice([LAST_DAY, shift(first, 1), shift(first, 7)]),
        "include_bots": rng.random() < 0.3,
    }


def assert_as_modelled(warehouse, reference, asked):
    expected = reference.query(**asked)
    answer = warehouse.query(**asked | {"filters": list(map("".join, asked["filters"]))}, limit=0)
    by, metrics = asked["by"], asked["metrics"]
    assert answer.columns == [*by, *metrics]
    found = {row[: len(by)]: row[len(by) :] for row in answer.rows}
    assert len(found) == len(answer.rows) == answer.total_rows, asked
    if len(by) == 1 and by[0] in ("hour", "day", "week", "month"):
        found = {key: row for key, row in found.items() if key in expected or any(row)}  # less the gaps that it fills
    assert found.keys() == expected.keys(), asked
    for key, row in found.items():
        for metric, value in zip(metrics, row, strict=True):
            rounding = 0.51 / 10 ** naive.RATIOS[metric][2] if metric in naive.RATIOS else 0
            assert value == pytest.approx(expected[key][metric], abs=rounding), (asked, key, metric)
    return any(map(any, found.values()))


def test_the_model_knows_every_metric():
    assert naive.METRICS.keys() == model.shipped().metrics.keys()


@pytest.mark.parametrize("seed", [2, 3, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(4, 12))])
def test_random_queries(market, reference, seed):
    rng = random.Random(seed)
    had_figures = [assert_as_modelled(market, reference, random_query(rng, reference)) for _ in range(QUERIES_A_SEED)]
    assert sum(had_figures) > QUERIES_A_SEED / 2


FIXED = {
    "summaries": ("visitors median_duration_seconds exit_rate requests", "", []),
    "weeks": ("pageviews conversion_rate", "week goal", [("utm_campaign", "!=", "spring")]),
    "joins": ("visits", "page first_channel", [("event", "!=", "guide")]),
    "events": ("event_value events", "channel", [("device", "!=", "mobile"), ("site_search", "!=", "shoes")]),
    "requests": ("bytes_sent p95_response_ms", "hour_of_day status", [("kind", "!~", "as*"), ("status", "<", "500")]),
    "text": (
        "pageviews",
        "site_search last_non_direct_channel",
        [
            *(("site_search", "=", HOSTILE_TERM.lower()), ("site_search", "~", "' or 1=1 --*")),
            *(("page", "!=", HOSTILE_PATH), ("entry_page", "!~", "/café*"), ("search_term", "!=", "\\")),
        ],
    ),
}


@pytest.mark.parametrize("name", FIXED)
@pytest.mark.parametrize("where", ["market", pytest.param("hive_market", marks=pytest.mark.hive)])
def test_a_fixed_set_on_each_engine(request, reference, where, name):
    metrics, by, filters = FIXED[name]
    days = {"first_day": "2024-03-26", "last_day": "2024-04-07", "include_bots": False}
    asked = {"metrics": metrics.split(), "by": by.split(), "filters": filters, **days}
    assert assert_as_modelled(request.getfixturevalue(where), reference, asked)
