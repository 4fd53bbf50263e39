"""A load looks for doubled lines only in some minutes, and must find all that the whole check does."""

import random
from datetime import UTC, datetime, timedelta

import pytest

from clickcomb.common.days import DayRange
from clickcomb.warehouse import session
from support import Site, bag, line

NOISE = "INFO worker: polled the queue and found nothing to do, so it sleeps for a little while\n"


def requests(day, second, count, name, query=""):
    times = (datetime(2024, 3, day) + timedelta(seconds=second + 7 * n) for n in range(count))
    return [line(str(time), f"/{name}{n}{query}", f"192.0.2.{n % 50}") for n, time in enumerate(times)]


def among_others(day, lines, name="a"):
    return [*requests(day, 0, random.Random(day).randrange(300, 400), name), *lines, *requests(day, 9000, 400, name)]


def common(lines):
    return [each.rsplit(' "', 2)[0] + "\n" for each in lines]


def few_different(day):
    shared = [each for each in requests(day, 5000, 5, "s") for _ in range(4)]
    return [among_others(day, shared), common(among_others(day, shared, "b"))]


def long_lines(day):
    return [among_others(day, [2 * each for each in requests(day, 5000, 30, "s", "?" + "x" * 9000)])]


def between_rejects(day):
    return [among_others(day, [2 * each + 40 * NOISE for each in requests(day, 5000, 30, "s")])]


def grep_of_two_servers(day):
    one, other = among_others(day, []), among_others(day, [], "b")
    return [one, one[1:4] + other[500:502], other]


def the_middle_of_three_copies(day):
    shared = requests(day, 5000, 20, "s")
    scattered = [each for pair in zip(shared, requests(day, 5001, 20, "c"), strict=True) for each in pair]
    return [
        among_others(day, scattered),
        among_others(day, shared, "b"),
        among_others(day, [each.replace("/c", "/e") for each in scattered], "d"),
    ]


CASES = [few_different, long_lines, between_rejects, grep_of_two_servers, the_middle_of_three_copies]


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    """A case a day, as a shipper's files, of which the loader merges none."""
    site = Site(tmp_path_factory.mktemp("doubles"))
    for day, case in enumerate(CASES, 1):
        for number, lines in enumerate(case(day)):
            site.write(f"warehouse/ods_weblog/datestr=2024-03-0{day}/source=web/{number}.log", lines)
    site.run("run", code=3)
    return site


@pytest.mark.parametrize("day", range(1, len(CASES) + 1), ids=[case.__name__ for case in CASES])
def test_the_doubted_spans_hold_every_run_and_not_the_whole_day(loaded, day):
    days = DayRange(f"2024-03-0{day}", f"2024-03-0{day}").variables()
    with session.reading(loaded.connect().options) as warehouse:
        spans = warehouse.run("ops/dense_repeats", **days)
        times = " OR ".join(f"time_ms BETWEEN {span['first_ms']} AND {span['last_ms']}" for span in spans)
        runs = warehouse.run("checks/raw_files_disjoint", **days, doubted_times="TRUE")
        assert runs
        assert warehouse.run("checks/raw_files_disjoint", **days, doubted_times=f"({times})") == runs
    quiet_ms = (datetime(2024, 3, day, tzinfo=UTC).timestamp() + 11_000) * 1000
    assert not any(span["first_ms"] <= quiet_ms <= span["last_ms"] for span in spans)


def test_every_engine_doubts_the_same_spans(loaded, engine):
    def spans(site):
        with session.reading(site.connect().options) as warehouse:
            return bag(warehouse.run("ops/dense_repeats", first_day="2024-03-01", last_day="2024-03-09"))

    assert spans(loaded.on(engine)) == spans(loaded) != bag([])
