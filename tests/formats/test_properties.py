"""What holds for any line, and for any request in any format."""

import json
import random
import re
from datetime import UTC, datetime, timedelta, timezone
from itertools import product
from pathlib import Path
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from formats.layouts import WRAPPERS, random_log
from formats.lines import COMBINED, REQUEST, START, cleaned, read
from formats.test_families import SAMPLES
from formats.test_format_strings import APACHE, NGINX
from support import MONTHS
from weblog import formats, rows
from weblog.formats import reading
from weblog.settings import Source

SOURCES = [
    Source(),
    Source(trusted_proxies=("0.0.0.0/0",)),
    *map(Source, [("json",), (APACHE,), (NGINX,), (NGINX, "auto")]),
]
SPECIAL = [*'"\\ -,:[]{}?\t\0\x85\u2028é', r"\x", r"\x0A", r"\ud800", "%0A", "%", "9" * 20, "\udcff", '" "']
noise = st.lists(st.sampled_from(SPECIAL), max_size=3).map("".join) | st.binary(max_size=8).map(
    lambda raw: raw.replace(b"\n", b"").decode(errors="surrogateescape")
)


@st.composite
def damaged(draw, texts):
    text = draw(st.sampled_from(texts))
    for _ in range(draw(st.integers(0, 3))):
        at = draw(st.integers(0, len(text)))
        text = text[:at] + draw(noise) + text[at + draw(st.integers(0, 3)) :]
    return text


@settings(max_examples=60)
@given(st.lists(damaged(list(SAMPLES.values())) | noise, min_size=10, max_size=20), st.sampled_from(SOURCES))
def test_any_line_gives_one_row_of_the_right_width(texts, source):
    lines = "\n".join(texts).split("\n")
    output = cleaned(lines, source)
    assert len(output) == len(lines)
    for cells in output:
        assert not re.search("[\x00-\x1f]", "".join(cells.values()))
        assert re.fullmatch(r"(\d{3})?,\d{0,18}", f"{cells['status']},{cells['bytes_sent']}", re.ASCII)
        assert bool(cells["reason"]) != bool(cells["time_ms"])


def cuts(reader, lines):
    for line in lines:
        try:
            layout, cells = reader.cut(line)
            yield layout.fields(cells)
        except formats.Reject as reject:
            yield reject.reason


FILES = [
    *(text.split("\n") for text in SAMPLES.values()),
    *(path.read_text().splitlines() for path in sorted(Path(__file__).with_name("samples").glob("*.log"))),
    *map(random_log, range(30)),
    [f'example.com:80 {COMBINED} "10.0.0.1" 3', f'{COMBINED} xff="203.0.113.8" request_time=0.012 a=', COMBINED],
    [f'{START} {REQUEST} "{a}" "{b}" "{c}"' for a, b, c in product(["-", "http://a/", "A/1", "::1"], repeat=3)],
]
VALUES = ["-", "", "HIT", "a b", "7", "1234", "0.012", "::1", "a.com", "A/1", "http://a/", "k=v", "a,", "[a]", "(a)"]


def mutated(rng, line):
    """With a value of another kind in some place, with damage, or in a wrapper."""
    if (choice := rng.random()) < 0.1:
        return rng.choice(WRAPPERS)(line)
    start, end = rng.choice([found.span() for found in re.finditer(r'(?<=")[^"]+(?=")|[^ \t",|]+|\Z|\A', line)])
    if choice < 0.6:
        return line[:start] + rng.choice(VALUES) + line[end:]
    at = rng.choice([start, end, rng.randint(start, end)])
    return line[:at] + rng.choice([*SPECIAL, "\r", "#"]) + line[at + rng.randint(0, 1) :]


@pytest.mark.parametrize("source", [SOURCES[0], SOURCES[2], SOURCES[-1]])
def test_compiled_shapes_change_no_result(source, monkeypatch):
    """Whatever lines came before, as when Hive splits a file elsewhere."""
    monkeypatch.setattr(reading._Shapes, "is_due", lambda _: rng.random() < 0.15)
    rng, hits = random.Random(0), 0
    for file in FILES[:: 1 if source == SOURCES[0] else 8]:
        lines = [*file, *(mutated(rng, line) if rng.random() < 0.7 else line for line in rng.choices(file[-3:], k=40))]
        lines = [*lines, *rng.sample(lines, len(lines))]
        reading._shapes.cache_clear()
        reader = formats.Reader(source)
        for line, quick, slow in zip(
            lines, cuts(reader, lines), cuts(formats.Reader(source, explains=True), lines), strict=True
        ):
            assert quick == slow, line
            hits += bool(reader._match(line))
    assert hits > 20


def test_every_sample_is_compiled():
    for file in FILES[: len(SAMPLES) + len(list(Path(__file__).with_name("samples").glob("*.log")))]:
        reading._shapes.cache_clear()
        reader = formats.Reader(Source())
        *_, last = cuts(reader, [*file, *file[-1:] * 30])
        reader.wrapped = None  # which only the guessing sets
        assert isinstance(last, str) or (list(cuts(reader, file[-1:])), reader.wrapped) == ([last], None), file[-1]


def escaped(text):
    return "".join(chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f"\\x{byte:02X}" for byte in text.encode())


def as_combined(at, ip, method, url, status, size, agent):
    time = f"{at:%d}/{MONTHS[at.month - 1]}/{at:%Y:%H:%M:%S %z}"
    return f'{ip} - - [{time}] "{method} {escaped(url)} HTTP/1.1" {status} {size} "-" "{escaped(agent)}"'


def as_traefik(*request):
    return as_combined(*request) + ' 7 "web@docker" "-" 3ms'


def as_s3(*request):
    ip, time, request_line, status, size, headers = re.fullmatch(
        r'(\S+) - - (\[.*?\]) (".*?") (\d+) (\d+) (.*)', as_combined(*request)
    ).groups()
    return f"owner bucket {time} {ip} - 3E5F REST.GET.OBJECT key {request_line} {status} - {size} 1 2 3 {headers} -"


def as_elb(at, ip, method, url, status, size, agent):
    return (
        f"{at.astimezone(UTC):%Y-%m-%dT%H:%M:%S.%f}Z shop {ip}:443 - -1 -1 -1 {status} - 0 {size}"
        f' "{method} http://example.com:80{escaped(url)} HTTP/1.1" "{escaped(agent)}" - -'
    )


def as_alb(*request):
    return f"https {as_elb(*request)}"


def as_cloudfront(at, ip, method, url, status, size, agent):
    cells = [
        *f"{at.astimezone(UTC):%Y-%m-%d %H:%M:%S}".split(),
        "FRA2",
        ip,
        method,
        url.replace("%", "%25"),
        status,
        size,
    ]
    header = "#Fields: date time x-edge-location c-ip cs-method cs-uri-stem sc-status sc-bytes cs(User-Agent)"
    return header + "\n" + "\t".join([*cells, quote(agent)])


def as_caddy(at, ip, method, url, status, size, agent):
    request = {"remote_ip": ip, "method": method, "uri": url, "headers": {"User-Agent": [agent]}}
    return json.dumps({"ts": at.timestamp(), "request": request, "status": int(status), "size": int(size)})


def as_json(keys):
    return lambda at, *rest: json.dumps(dict(zip(keys.split(), [at.isoformat(), *rest], strict=True)))


NGINX_KEYS = "time_iso8601 remote_addr request_method request_uri status bytes_sent http_user_agent"
TRAEFIK_KEYS = "StartUTC ClientHost RequestMethod RequestPath DownstreamStatus DownstreamContentSize request_User-Agent"
WRITERS = {
    "combined": (as_combined, "auto"),
    "traefik": (as_traefik, "auto"),
    "s3": (as_s3, "auto"),
    "elb": (as_elb, "auto"),
    "alb": (as_alb, "auto"),
    "cloudfront": (as_cloudfront, "auto"),
    "caddy": (as_caddy, "auto"),
    "nginx_json": (as_json(NGINX_KEYS), "auto"),
    "traefik_json": (as_json(TRAEFIK_KEYS), "auto"),
    "events": (as_json("time ip method url status bytes_sent user_agent"), "json"),
    "LogFormat": (as_combined, APACHE),
    "log_format": (as_combined, NGINX),
}
zones = st.integers(-48, 56).map(lambda quarters: timezone(timedelta(minutes=15 * quarters)))
requests = st.tuples(
    st.builds(datetime.fromtimestamp, st.integers(86_400, 4_000_000_000), zones),
    st.ip_addresses().filter(lambda ip: not getattr(ip, "ipv4_mapped", None)).map(str),
    st.sampled_from(["GET", "POST", "M-SEARCH"]),
    st.lists(st.sampled_from([*'ab/?&="\\é]', "a b", "%41"])).map(lambda parts: "/" + "".join(parts)),
    st.integers(100, 599).map(str),
    st.integers(0, 10**18 - 1).map(str),
    st.text(st.sampled_from('a "\\x4N-é\t+') | st.characters(codec="utf-8"), min_size=2),
)


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=60)
@given(requests)
def test_a_request_reads_back_equal(name, sent):
    write, source_format = WRITERS[name]
    at, *texts = sent
    r = read(write(*sent), format=source_format)
    assert r.time_ms == at.timestamp() * 1000
    assert [r.ip, r.method, r.url, r.status, r.bytes_sent, r.user_agent] == [rows.visible(text) for text in texts]


@pytest.mark.parametrize(
    "unit", ['"', '" ', "\\", '\\"', " [", '] "', " - ", ", ", "1", " HTTP/1", '{"a', "\\x", "a=", "a|", "[a "]
)
def test_the_longest_lines_of_awkward_characters_are_matched_in_one_pass(unit):
    """A pattern that went back over such a line would not finish."""
    filler = unit * (300_000 // len(unit))
    for source_format in ("auto", APACHE, "$remote_addr $a $request $b [$time_local] $c $status"):
        for before in ("", "{", COMBINED[:14], COMBINED[:50]):
            assert read(before + filler, format=source_format) in ("unknown_format", "bad_json", "too_deep")
