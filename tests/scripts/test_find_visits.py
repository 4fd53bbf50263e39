import subprocess
import sys
from collections import Counter
from datetime import UTC

import pytest

import find_visits
from support import ROOT
from weblog.request import COLUMNS, ONLY_READ, Request
from weblog.settings import Settings
from weblog.visits import ROWS_IN_MEMORY


def row(visitor, time_ms, path="/", datestr="1970-01-01", **more):
    return "\t".join(Request(visitor_id=visitor, time_ms=str(time_ms), datestr=datestr, path=path, row="\n", **more))


def visits(rows, **settings):
    names = [*find_visits.COLUMNS_OUT.split(), *COLUMNS[ONLY_READ:]]
    lines = find_visits.find_visits(rows, Settings(**settings), UTC)
    return [dict(zip(names, line.split("\t"), strict=False)) for line in lines]


@pytest.mark.parametrize("rows", [[row("a", 2), row("a", 1)], [row("b", 1), row("a", 2)]], ids=["time", "visitor"])
def test_unsorted_input_fails(rows):
    script = ROOT / "transforms" / "find_visits.py"
    done = subprocess.run([sys.executable, script], input="".join(rows), capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.startswith("find_visits.py: input is not sorted: row 2")


def test_gaps_are_compared_in_milliseconds_and_stays_are_whole_seconds():
    found = visits([row("a", 0), row("a", 1_999), row("a", 1_801_999), row("a", 3_602_000)])
    assert [(page["step"], page["stay_seconds"]) for page in found] == [
        ("1", "1"),
        ("2", "1800"),
        ("3", "60"),
        ("1", "60"),
    ]


def test_a_visit_too_long_for_memory_comes_out_whole_and_in_order():
    pages = 2 * ROWS_IN_MEMORY + 5
    found = visits(row("a", number * 1000, f"/é{number}") for number in range(pages))
    assert [(page["step"], page["path"]) for page in found] == [(str(n + 1), f"/é{n}") for n in range(pages)]
    assert len({page["visit_id"] for page in found}) == 1


def test_each_site_has_visits_of_its_own_unless_site_hosts_joins_them():
    rows = [row("a", 0, host=host) for host in ("example.com", "example.org", "m.example.com")]
    assert sorted(Counter(page["visit_id"] for page in visits(rows)).values()) == [1, 2]
    assert len({page["visit_id"] for page in visits(rows, site_hosts=("example.com", "www.example.org"))}) == 1


PERSON, CONFIRMED = {"is_confirmed": "false"}, {"is_confirmed": "true"}
ROBOT = {"is_confirmed": "false", "day_reason": "no_assets"}


@pytest.mark.parametrize(
    ("before", "after", "reason"),
    [
        ([ROBOT], [CONFIRMED], ""),
        ([CONFIRMED], [ROBOT, ROBOT], ""),
        ([ROBOT], [PERSON], "no_assets"),
        ([ROBOT], [PERSON, PERSON], ""),
        ([{"client_bot_reason": "staff"}], [CONFIRMED], "staff"),
    ],
)
def test_a_visit_over_midnight_has_one_verdict(before, after, reason):
    rows = [row("a", 86_399_000, **day) for day in before]
    rows += [row("a", 86_401_000, datestr="1970-01-02", **day) for day in after]
    assert {page["bot_reason"] for page in visits(rows)} == {reason}
