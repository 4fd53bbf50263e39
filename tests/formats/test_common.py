"""Common and Combined lines, and what is true of a line in any format."""

import pytest

from formats.lines import COMBINED, REQUEST, START, TEN, assert_reads, ms, read
from weblog.formats import Record

TIME = START.partition("- - ")[2]


def test_combined():
    assert read(COMBINED) == Record(
        TEN, "192.0.2.1", "", "", "", "GET", "/a", "200", "10", "http://example.org/", "Demo/1", True, True
    )


def test_common_logs_no_headers():
    assert_reads(f"{START} {REQUEST}", {"user_agent": "", "logs_agent": False, "logs_referrer": False})


@pytest.mark.parametrize(
    ("logged", "agent"),
    [
        (r"Slate 8\" Reader", 'Slate 8" Reader'),
        (r"Slate 8\x22 Reader", 'Slate 8" Reader'),
        ('Slate "8"x', 'Slate "8"x'),
        (r"Tool\\", "Tool\\"),
        (r"Caf\xC3\xa9", "Café"),
        (r"Caf\xE9", r"Caf\xE9"),
        ("Caf\udce9", r"Caf\xE9"),
        (r"\\N", r"\N"),
        (r"C:\Tools", r"C:\Tools"),
        (r"a\tb\nc", r"a\x09b\x0Ac"),
        ("a\tb", r"a\x09b"),
        ("-", ""),
    ],
)
def test_escapes(logged, agent):
    assert_reads(f'{START} {REQUEST} "-" "{logged}"', {"user_agent": agent, "referrer": "", "logs_agent": True})


@pytest.mark.parametrize(
    ("request_line", "method", "host", "url"),
    [
        ("-", "", "", ""),
        ("", "", "", ""),
        ("hello", "", "", ""),
        (r"\x16\x03\x01 \x00\x0A", "", "", ""),
        ("GET /old", "GET", "", "/old"),
        ("GET /find?q=red shoes HTTP/1.1", "GET", "", "/find?q=red shoes"),
        ("GET http://me@Example.com:81/a?b=1 HTTP/1.1", "GET", "example.com", "/a?b=1"),
        ("GET http://example.com?b=1 HTTP/1.1", "GET", "example.com", "/?b=1"),
        ("GET //a/http://b/ HTTP/1.1", "GET", "", "//a/http://b/"),
        ("OPTIONS * HTTP/1.0", "OPTIONS", "", "*"),
        ("CONNECT example.com:443 HTTP/1.1", "CONNECT", "", "example.com:443"),
    ],
)
def test_request_lines(request_line, method, host, url):
    assert_reads(f'{START} "{request_line}" 400 -', {"method": method, "host": host, "url": url, "bytes_sent": ""})


@pytest.mark.parametrize(
    ("who", "host", "ip", "user"),
    [
        ("192.0.2.6 - test user 2", "", "192.0.2.6", "test user 2"),
        ("192.0.2.6 - a - b [c]", "", "192.0.2.6", "a - b [c]"),
        ('192.0.2.6 - ""', "", "192.0.2.6", ""),
        ("192.0.2.6 - MISS", "", "192.0.2.6", ""),
        ("192.0.2.6 - ann HIT", "", "192.0.2.6", "ann"),
        ("192.0.2.6 - ann.lee", "", "192.0.2.6", "ann.lee"),
        ("192.0.2.6 - ann@example.com", "", "192.0.2.6", "ann@example.com"),
        ("192.0.2.6 - CN=ann lee", "", "192.0.2.6", "CN=ann lee"),
        ("192.0.2.6 - www.example.de", "www.example.de", "192.0.2.6", ""),
        ("192.0.2.6 - example.de example.de -", "example.de", "192.0.2.6", ""),
        ("192.0.2.6 - 0.012", "", "192.0.2.6", ""),
        ("example.com - 192.0.2.6 - -", "example.com", "192.0.2.6", ""),
        ("192.0.2.6 ident ann", "", "192.0.2.6", "ann"),
        ("2001:0DB8:0:0::7 - -", "", "2001:db8::7", ""),
        ("::ffff:192.0.2.6 - -", "", "192.0.2.6", ""),
        ("Client7.example.net - -", "", "client7.example.net", ""),
        ("unix: - -", "", "unix:", ""),
        ("- - -", "", "", ""),
        ("shop.example.com:443 192.0.2.6 - -", "shop.example.com", "192.0.2.6", ""),
        ("Shop.example.com 192.0.2.6 - test user", "shop.example.com", "192.0.2.6", "test user"),
        ("shop.example.com:443 192.0.2.6 ident ann", "shop.example.com", "192.0.2.6", "ann"),
        ("192.0.2.6 shop.example.com - -", "shop.example.com", "192.0.2.6", ""),
        ("web-1  | 192.0.2.6 - -", "", "192.0.2.6", ""),
    ],
)
def test_what_comes_before_the_time(who, host, ip, user):
    assert_reads(f"{who} {TIME} {REQUEST}", {"host": host, "ip": ip, "user_name": user, "time_ms": TEN})


@pytest.mark.parametrize(
    "before",
    [
        " ",
        "\ufeff",
        "\0" * 2_000_000,
        "Mar  3 10:00:05 web1 nginx: ",
        "Mar 13 10:00:05 web1 httpd[77]: ",
        "<190>Mar  3 10:00:05 nginx: ",
        "2024-03-03T10:00:05.123456+01:00 web1 nginx: ",
        "<190>1 2024-03-03T10:00:05Z web1 nginx 77 - - ",
        r'<190>1 2024-03-03T10:00:05Z web1 nginx 77 - [meta a="\]"][b] ',
    ],
    ids=lambda before: ascii(before[:30]),
)
def test_padding_and_syslog_headers_are_skipped(before):
    assert read(before + COMBINED) == read(COMBINED)


@pytest.mark.parametrize("behind", [" ", "\r", ' "-"', ' 17 "a b" c=d', ' "198.51.100.9"', ' "é'])
def test_more_fields_are_ignored(behind):
    assert read(COMBINED + behind) == read(COMBINED)


@pytest.mark.parametrize(
    ("written", "instant"),
    [
        ("03/Mar/2024:05:10:00 +0530", "2024-03-02T23:40:00Z"),
        ("03/OCT/2024:23:59:59 -0330", "2024-10-04T03:29:59Z"),
        ("29/Feb/2024:10:00:00.25 +0000", "2024-02-29T10:00:00.250Z"),
        ("31/Dec/2016:23:59:60 +0000", "2017-01-01T00:00:00Z"),
        ("01/Jan/1970:00:00:00 +0000", "1970-01-01T00:00:00Z"),
        ("31/Dec/9998:23:59:59 +0000", "9998-12-31T23:59:59Z"),
        ("2024-03-03T10:00:00+01:00", "2024-03-03T09:00:00Z"),
    ],
)
def test_times(written, instant):
    assert_reads(f'192.0.2.1 - - [{written}] {REQUEST} "-" "-"', {"time_ms": ms(instant)})


@pytest.mark.parametrize(
    "written",
    [
        "31/Feb/2024:10:00:00 +0000",
        "03/Mrz/2024:10:00:00 +0000",
        "03/Mar/2024:24:00:00 +0000",
        "03/Mar/2024:10:60:00 +0000",
        "03/Mar/2024:10:00:00 +2500",
        "01/Jan/1970:00:30:00 +0100",
        "01/Jan/9999:00:00:00 +0000",
        "",
    ],
)
def test_impossible_times(written):
    assert read(f'192.0.2.1 - - [{written}] {REQUEST} "-" "-"') == "bad_time"


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("", "blank"),
        (" \t\0", "blank"),
        ("Mar  3 00:00:00 web1 newsyslog[41]: logfile turned over due to size>100K", "header"),
        ("#Software: Microsoft Internet Information Services 10.0", "header"),
        ("2026/03/01 10:00:00 [error] 7#7: open() failed", "error_log"),
        ("name,price", "unknown_format"),
        (COMBINED[:50], "unknown_format"),
        (COMBINED[:-3], "cut_off"),
        (COMBINED[:-15], "cut_off"),
    ],
)
def test_rejects(line, reason):
    assert read(line) == reason


def test_numbers_fit_their_columns():
    assert_reads(f'{START} "GET /a HTTP/1.1" 0 {"9" * 19} "-" "-"', {"status": "000", "bytes_sent": ""})


def test_the_longest_line_is_counted_in_bytes():
    room = (1 << 20) - len(COMBINED) - 1
    assert read(f"{COMBINED} {'x' * room}") == read(COMBINED)
    assert read(f"{COMBINED} {'x' * room}x") == "too_long"
    assert read(f"{COMBINED} {'é' * (room // 2 + 1)}") == "too_long"
