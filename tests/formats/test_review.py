"""The net under the readers: what is not read right is reported, and a proposed setting reads it right."""

from collections import Counter

import pytest

from clickcomb.ingest import review
from formats.layouts import AGENTS, REQUESTS, random_log
from formats.lines import COMBINED, REQUEST, START
from weblog import formats
from weblog.settings import Source


def reading(source, lines):
    return [
        (r.time_ms, r.ip, r.method, r.url, r.status, r.referrer, r.user_agent)
        for _, r in formats.readable(source, lines)
    ]


def test_a_random_layout_is_read_right_or_reported():
    outcomes = Counter()
    for seed in range(400):
        lines = random_log(seed)
        findings, as_read = review.review(Source(), lines), reading(Source(), lines)
        if as_read == REQUESTS:
            assert not findings, seed
            outcomes["right"] += 1
            continue
        assert findings or not as_read, f"silently wrong: {seed}"
        remedy = findings[0].remedy if findings else review.propose(Source(), lines)
        assert remedy is None or reading(remedy, lines) == REQUESTS, seed
        outcomes["remedied" if remedy else "reported"] += 1
    assert outcomes["right"] > 20
    assert outcomes["reported"] < 10


def problems(line, **settings):
    return [problem for finding in review.review(Source(**settings), [line] * 3) for problem in finding.problems]


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        (f'{START} {REQUEST} "{AGENTS[0]}" "https://example.org/"', "referrer is an agent"),
        (f'{START} "GET /a HTTP/1.1" 12 200 10 "-" "Demo/1"', "status is no HTTP status, such as 12"),
        ('{"ts":1709460000,"url":"/a","status":200,"host":"2024-03-03T10:00:00Z"}', "host is a time"),
        ('{"ts":1709460000,"url":"/a","status":200,"agent":"https://example.org/"}', "user_agent is a URL"),
        (COMBINED.replace("- -", "- example.de").replace(".org", ".de"), "user_name is the site's host"),
        ('{"ts":0.004,"url":"/a","status":200}', "time is a small number, which would be in 1970"),
        ('{"ts":1709460000,"url":"/a","status":200,"who":"::1"}', "no addresses were read, but the lines have them"),
    ],
)
def test_what_cannot_be_right_is_named(line, problem):
    assert problem in problems(line)


@pytest.mark.parametrize(
    "line",
    [
        f"{START} {REQUEST}",
        f'{START} {REQUEST} "-" "-" "203.0.113.8"',
        f'{START} {REQUEST} "example" "tool"',
        COMBINED.replace("192.0.2.1", "client7.example.net"),
        '{"ts":1709460000,"url":"/a","status":200,"upstream_addr":"10.0.0.5","redirect":"https://example.org/"}',
    ],
)
def test_a_log_that_lacks_a_field_is_no_misreading(line):
    assert problems(line) == []


def test_a_column_can_be_left_out_on_purpose():
    line = '{"ts":1709460000,"url":"/a","method":"GET","status":200,"who":"::1"}'
    assert problems(line)
    assert not problems(line, fields={"ip": ""})


def test_a_pasted_format_that_skips_the_agent():
    source = Source(format=(r"%h %l %u %t \"%r\" %>s %b",))
    (finding,) = review.review(source, [COMBINED])
    assert reading(finding.remedy, [COMBINED]) == reading(Source(), [COMBINED])


def test_replicas_of_one_service_are_not_two_services():
    assert not review.review(Source(), [f"web-1  | {COMBINED}", f"web-2  | {COMBINED}"])
    assert not review.review(Source(), [f"web-1  | {COMBINED}", f"api-1  | {COMBINED.replace('/a ', '/b ')}"])


def test_a_narrow_format_is_widened():
    assert review.propose(Source(format=("alb",)), [COMBINED]).format == ("alb", "auto")


def test_cloudfront_real_time_logs_with_chosen_fields():
    line = "1773144000.120\t192.0.2.10\t200\tGET\t/a\tMozilla/5.0%20(X11)"
    ((*_, agent),) = reading(review.propose(Source(), [line]), [line])
    assert agent == "Mozilla/5.0 (X11)"


def test_nothing_is_proposed_for_what_is_no_log():
    assert review.propose(Source(), ["name,price,link", "tea,200,/tea", "jam,404,/jam"]) is None
