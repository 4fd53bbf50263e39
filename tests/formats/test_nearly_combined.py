"""Combined lines with more fields in them, which are told by their names or by what they look like."""

import random
import re

import pytest

from formats.lines import COMBINED, TEN, assert_reads, read
from support import ROOT
from weblog.formats import words

PARTS = ["192.0.2.1", "- ann", "[03/Mar/2024:10:00:00 +0000]", '"GET /a HTTP/1.1"', "200", "10", "{headers}"]
WANTED = {"time_ms": TEN, "ip": "192.0.2.1", "user_name": "ann", "url": "/a", "status": "200", "bytes_sent": "10"}
HEADERS = [("https://example.org/", "Demo/1 (X11)"), ("-", "Demo/1"), ("-", "-"), ("https://example.org/", "tool")]


@pytest.mark.parametrize("place", range(len(PARTS) + 1))
@pytest.mark.parametrize(
    ("extra", "expected"),
    [
        ("example.com", {"host": "example.com"}),
        ("0.012", {"response_ms": "12", "host": ""}),
        ("0f1e2d3c4b5a69788796a5b4c3d2e1f0", {"response_ms": "", "host": ""}),
    ],
)
def test_one_more_field_in_any_place(place, extra, expected):
    for referrer, agent in HEADERS:
        for written in [extra, f'"{extra}"'] if place > 2 else [extra]:
            line = " ".join([*PARTS[:place], written, *PARTS[place:]]).format(headers=f'"{referrer}" "{agent}"')
            headers = {"referrer": referrer.strip("-"), "user_agent": agent.strip("-"), "logs_agent": True}
            assert_reads(line, WANTED | expected | headers)


@pytest.mark.parametrize(
    ("referrer", "agent"), [("www.example.org", "Demo/1"), ("-", "https://example.org/bot"), ("Demo/1", "-")]
)
def test_odd_headers_stay_in_their_places(referrer, agent):
    line = " ".join(PARTS).format(headers=f'"{referrer}" "{agent}"')
    expected = {"referrer": referrer.strip("-"), "user_agent": agent.strip("-"), "host": ""}
    assert_reads(line, expected)
    if agent != "-":
        assert_reads(line + ' "-"', expected)


def test_litespeed_quotes_the_user_and_may_quote_the_whole_line():
    assert_reads(f'["Shop"] {COMBINED}'.replace("- -", '- "ann"'), {"host": "shop", "user_name": "ann", "url": "/a"})
    assert read(f'"{COMBINED}"') == read(COMBINED)


@pytest.mark.parametrize("who", ["192.0.2.1 example.com -", "192.0.2.1 example.com", "example.com 192.0.2.1"])
def test_a_host_in_place_of_the_identity(who):
    assert_reads(COMBINED.replace("192.0.2.1 - -", who), {"ip": "192.0.2.1", "host": "example.com", "user_name": ""})


def test_fields_with_names():
    line = f'{COMBINED} host=Example.com rt=1.250 urt="0.004" content_type="Text/HTML; charset=utf-8" purpose="-"'
    assert_reads(line, {"host": "example.com", "response_ms": "1250", "content_type": "text/html", "fetch_purpose": ""})


def test_a_whole_number_has_no_unit_so_it_is_no_duration():
    assert read(f"{COMBINED} 1250 request_time=1250") == read(COMBINED)


def recommended(server):
    """The directive that the manual recommends."""
    return re.search(
        rf"```{server}\n(.*?)\n(?:access_log|CustomLog|```)", (ROOT / "docs/formats.md").read_text(), re.S
    )[1]


@pytest.mark.parametrize(("server", "timer"), [("nginx", "request_time=0.012"), ("apache", "duration_us=12345")])
def test_the_recommended_lines_read_alike_pasted_or_not(server, timer):
    line = (
        f'{COMBINED} host="example.com" xff="-" {timer} content_type="text/html; charset=utf-8"'
        ' fetch_dest="document" purpose="prefetch;prerender"'
    )
    assert read(line)[-4:] == ("12", "text/html", "document", "prefetch;prerender")
    assert read(line) == read(line, format=recommended(server))


@pytest.mark.parametrize("opener", ["", '"', "["])
def test_the_expression_for_a_kind_matches_the_values_of_that_kind_alone(opener):
    pieces = [
        *"-01.:, /",
        "200",
        "a" * 16,
        "1" * 16,
        "ms",
        "s",
        "::",
        "1.2.3.4",
        ":80",
        "www.",
        "a.com",
        "HIT",
        "http",
        "GET ",
    ]
    rng, closer = random.Random(0), {"[": "]"}.get(opener, opener)
    kinds = {
        name: re.compile(words._value(opener, {name}) + re.escape(closer)) for name in [*words._KINDS[opener], "text"]
    }
    for _ in range(3000):
        value = "".join(rng.choices(pieces, k=rng.randint(1, 4))) + closer
        if token := words._TOKEN.fullmatch(opener + value):
            assert {name for name, kind in kinds.items() if kind.fullmatch(value)} <= {words._token(token).kind}, value
