"""One request as each server writes it, and what is peculiar to each."""

import json

import pytest

from formats.lines import COMBINED, REQUEST, START, TEN, assert_reads, outcomes, read
from weblog import formats
from weblog.formats import fixed
from weblog.settings import Source

AGENT = "Demo/1 (X11)"
IIS_HEADER = "#Fields: date time c-ip cs-method cs-uri-stem cs-uri-query sc-status sc-bytes cs(User-Agent)"
CLOUDFRONT_HEADER = (
    "#Version: 1.0\n#Fields: date time x-edge-location sc-bytes c-ip cs-method cs(Host) cs-uri-stem sc-status"
    " cs(Referer) cs(User-Agent) cs-uri-query x-host-header x-forwarded-for"
)
CADDY = {
    "ts": 1709460000.0004,
    "msg": "handled request",
    "request": {
        "remote_ip": "192.0.2.1",
        "method": "GET",
        "host": "example.com",
        "uri": "/a?b=1",
        "headers": {"User-Agent": [AGENT]},
    },
    "size": 10,
    "status": 200,
}
SAMPLES = {
    "combined": f'{START} "GET /a?b=1 HTTP/1.1" 200 10 "-" "{AGENT}"',
    "traefik": f'{START} "GET /a?b=1 HTTP/2.0" 200 10 "-" "{AGENT}" 7 "web@docker" "http://10.0.0.5:80" 3ms',
    "w3c": f"{IIS_HEADER}\n2024-03-03 10:00:00 192.0.2.1 GET /a b=1 200 10 Demo/1+(X11)",
    "cloudfront": f"{CLOUDFRONT_HEADER}\n2024-03-03\t10:00:00\tFRA2\t10\t192.0.2.1\tGET\td1.cloudfront.net\t/a\t200\t-"
    "\tDemo/1%20(X11)\tb=1\texample.com\t-",
    "alb": "h2 2024-03-03T10:00:00.000412Z app/shop/1f 192.0.2.1:50123 10.0.0.5:80 0.000 0.002 0.000 200 200 5 10"
    f' "GET https://example.com:443/a?b=1 HTTP/2.0" "{AGENT}" - - arn:x "Root=1-2" "-" "-" 0',
    "elb": "2024-03-03T10:00:00.000412Z shop 192.0.2.1:50123 10.0.0.5:80 0.00007 0.001 0.00005 200 200 0 10"
    f' "GET http://example.com:80/a?b=1 HTTP/1.1" "{AGENT}" - -',
    "s3": "0a1b2c example.com [03/Mar/2024:10:00:00 +0000] 192.0.2.1 - 3E5F WEBSITE.GET.OBJECT a"
    f' "GET /a?b=1 HTTP/1.1" 200 - 10 10 7 6 "-" "{AGENT}" - aG9zdA== - - - example.com - - -',
    "caddy": json.dumps(CADDY),
    "traefik_json": '{"ClientHost":"192.0.2.1","DownstreamContentSize":10,"DownstreamStatus":200,"OriginStatus":0,'
    '"RequestHost":"example.com","RequestMethod":"GET","RequestPath":"/a?b=1","StartUTC":"2024-03-03T10:00:00.0004Z",'
    f'"request_User-Agent":"{AGENT}","time":"2024-03-03T10:00:02Z"}}',
    "nginx_json": '{"time_iso8601":"2024-03-03T11:00:00+01:00","remote_addr":"192.0.2.1","status":"200",'
    f'"request":"GET /a?b=1 HTTP/1.1","body_bytes_sent":10,"http_user_agent":"{AGENT}"}}',
    "envoy": f'[2024-03-03T10:00:00.000Z] "GET /a?b=1 HTTP/1.1" 200 - via_upstream - "-" 0 10 9 8 "-" "{AGENT}" "0a1b"'
    ' "example.com" "10.0.0.5:80" inbound|80|| 127.0.0.6:4 10.0.0.5:80 192.0.2.1:50123 - default',
    "haproxy": "192.0.2.1:50123 [03/Mar/2024:10:00:00.000] www~ app/s1 0/0/1/8/9 200 10 - - ---- 2/2/0/0/0 0/0"
    f' {{example.com||{AGENT}}} {{text/html}} "GET /a?b=1 HTTP/1.1"',
    "nginx_proxy_manager": '[03/Mar/2024:10:00:00 +0000] - 502, 200 200 - GET https example.com "/a?b=1"'
    f' [Client 192.0.2.1] [Length 10] [Gzip -] [Sent-to app] "{AGENT}" "-"',
    "cloudfront_realtime": "1709460000.000\t192.0.2.1\t0.001\t200\t10\tGET\thttps\texample.com\t/a?b=1\t50"
    "\tFRA2\t0a1b\td1.cloudfront.net\t0.009\tHTTP/2.0\tIPv4\tDemo/1%20(X11)\t-\t-\tb=1"
    "\tHit\t-\tTLSv1.3\tX\tHit\t-\t-\ttext/html",
    "ingress_nginx": f'{START} "GET /a?b=1 HTTP/2.0" 200 10 "-" "{AGENT}" 450 0.009'
    " [web-80] [] 10.0.0.5:80 10 0.008 200 0f",
    "google_cloud": '{"httpRequest":{"latency":"0.009s","remoteIp":"192.0.2.1","requestMethod":"GET","requestSize":"7",'
    '"requestUrl":"https://example.com/a?b=1","responseSize":"10","serverIp":"10.0.0.5","status":200,'
    f'"userAgent":"{AGENT}"}},"receiveTimestamp":"2024-03-03T10:00:02Z","timestamp":"2024-03-03T10:00:00Z"}}',
    "csv": f"time,ip,request,status,bytes,agent\n1709460000,192.0.2.1,GET /a?b=1 HTTP/1.1,200,10,{AGENT}",
    "key_value": f'ts=1709460000 ip=192.0.2.1 method=GET path="/a?b=1" status=200 bytes=10 ua="{AGENT}"',
}
WANTED = {
    **{"time_ms": TEN, "ip": "192.0.2.1", "method": "GET", "url": "/a?b=1"},
    **{"status": "200", "bytes_sent": "10", "referrer": "", "user_agent": AGENT},
}
each_sample = pytest.mark.parametrize(("name", "text"), SAMPLES.items(), ids=list(SAMPLES))


@each_sample
def test_recognised_without_settings_and_by_name(name, text):
    assert_reads(text, WANTED)
    assert read(text, format=name) == read(text)
    assert formats.format_name(Source(), text.split("\n")) == name
    assert formats.has_governing_header(Source(), text.split("\n")) == (name in ("w3c", "cloudfront", "csv"))


@each_sample
def test_inside_syslog(name, text):
    assert read("\n".join(f"Mar  3 10:00:05 web1 {name}: {line}" for line in text.split("\n"))) == read(text)


@each_sample
def test_no_two_families_take_one_line(name, text):
    takers = [own.layout.name for own in fixed.patterns(bool, ()) if own.match(text)]
    assert takers == ([name] if name in fixed.NAMES else [])
    assert not takers or read(text, format=["combined", "key_value"]) == "unknown_format"


def test_a_line_is_read_alike_whatever_came_before():
    lines = "\n".join(SAMPLES.values()).split("\n")
    assert [outcome for outcome in outcomes(lines) if outcome != "header"] == [read(text) for text in SAMPLES.values()]


def test_a_name_rules_out_other_families():
    assert read(COMBINED, format="alb") == "unknown_format"
    assert read(SAMPLES["caddy"], format="combined") == "unknown_format"


def test_what_is_no_log_has_no_format():
    assert formats.format_name(Source(), ["name,price", "", '{"level":"info"}', "#Version: 1.0"]) is None


@pytest.mark.parametrize("name", ["cloudfront", "alb", "elb", "s3", "caddy", "traefik_json"])
def test_host(name):
    assert read(SAMPLES[name]).host == "example.com"


@pytest.mark.parametrize("name", ["envoy", "haproxy", "cloudfront_realtime", "ingress_nginx", "google_cloud"])
def test_response_time(name):
    assert read(SAMPLES[name]).response_ms == "9"


def test_each_w3c_line_is_read_by_the_header_above_it():
    first, second = "#Fields: date time cs-uri-stem c-ip", "#Fields: c-ip cs-uri-stem date time"
    read_lines = outcomes([first, "2024-03-03 10:00:00 /a ::1", second, "::1 /a 2024-03-03 10:00:00", "::1 /a"])
    assert read_lines[1] == read_lines[3]
    assert (read_lines[1].url, read_lines[4]) == ("/a", "unknown_format")


def test_the_default_iis_fields_need_no_header():
    line = "2024-03-03 10:00:00 10.0.0.5 GET /a b=1 443 - 192.0.2.1 Demo/1+(X11) - 200 0 0 15"
    assert_reads(line, {**WANTED, "bytes_sent": ""})


def test_cloudfront_encodes_what_was_encoded_already():
    text = SAMPLES["cloudfront"].replace("%20", "%2520").replace("/a\t", "/red%2520shoes\t")
    assert_reads(text, {"user_agent": AGENT, "url": "/red%20shoes?b=1"})


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("192.0.2.1:50123", "2001:db8::7:443", {"ip": "2001:db8::7"}),
        ("192.0.2.1:50123", "[2001:db8::7]:443", {"ip": "2001:db8::7"}),
        ("10.0.0.5:80 0.000 0.002 0.000 200 200", "- -1 -1 -1 504 -", {"status": "504"}),
        ("200 200", "- -", {"status": "000"}),
        ("GET https://example.com:443/a?b=1 HTTP/2.0", "- - - ", {"method": "", "url": ""}),
    ],
)
def test_balancers(old, new, expected):
    assert_reads(SAMPLES["alb"].replace(old, new), expected)


def test_headers_that_traefik_drops_are_not_known_to_be_missing():
    assert_reads(f'{START} {REQUEST} "-" "-" 7 "web@docker" "-" 0ms', {"logs_agent": False, "logs_referrer": False})


def test_caddy_lists_every_header_that_was_sent():
    assert_reads(SAMPLES["caddy"], {"referrer": "", "logs_referrer": True})


def test_caddy_errors_are_not_counted_a_second_time():
    error = {key: value for key, value in CADDY.items() if key != "size"}
    assert read(json.dumps(error)) == "unknown_format"


def test_nginx_json_without_json_escapes():
    text = SAMPLES["nginx_json"].replace(AGENT, r"Caf\xC3\xA9 \x22\x5Cx41 \xE9")
    assert_reads(text, {"user_agent": r'Café "\x41 \xE9'})


def test_nginx_json_with_keys_of_its_own():
    line = '{"@timestamp":"2024-03-03T10:00:00Z","remote_addr":"::1","method":"GET","request":"/a","referer":"r"}'
    assert_reads(line, {"time_ms": TEN, "method": "GET", "url": "/a", "referrer": "r"})


def test_apache_ssl_request_log():
    line = '[03/Mar/2024:10:00:00 +0000] 192.0.2.1 TLSv1.3 TLS_AES_256_GCM_SHA384 "GET /a?b=1 HTTP/1.1" 10'
    assert_reads(line, {**WANTED, "status": "", "user_agent": ""})


@pytest.mark.parametrize("name", ["traefik", "traefik_json"])
def test_traefik_leaves_out_a_referrer_that_was_not_sent(name):
    assert_reads(SAMPLES[name], {"referrer": "", "logs_referrer": True})


@pytest.mark.parametrize(
    ("key", "clients", "workers"),
    [
        ("ClientRequestSource", "eyeball", "edgeWorkerFetch"),
        ("ClientRequestSource", "orangeToOrange", "earlyHintsCache"),
        ("WorkerSubrequest", False, True),
        ("ParentRayID", "00", "8a1b2c3d4e5f6071"),
    ],
)
def test_cloudflares_own_requests_are_no_clients(key, clients, workers):
    line = {"EdgeStartTimestamp": TEN, "ClientRequestURI": "/a", "EdgeResponseStatus": 200}
    first, second = outcomes([json.dumps({**line, key: value}) for value in (clients, workers)])
    assert (first.url, second) == ("/a", "subrequest")
