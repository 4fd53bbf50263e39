"""True labels: Chromium browses a small site behind nginx, beside scrapers that forge its agent."""

import re
import time
from datetime import datetime, timedelta

import pytest

from dashboard import browser
from formats.test_nearly_combined import recommended
from formats.test_real_servers import exchange, program, running
from localhive.process import free_port
from support import ROOT, Site, pass_midnight

pytestmark = pytest.mark.slow

CLIENTS = ("ann", "bob", "cy", "dee", "bare", "referred", "thorough")
ADDRESS = {name: f"192.0.2.{number}" for number, name in enumerate(CLIENTS, 1)}
STYLE = '<!doctype html><link rel=stylesheet href="/site.css">'
ELSEWHERE = '<!doctype html><link rel=stylesheet href="http://cdn.localhost:CDN/site.css"><link rel=icon href="data:,">'
FILES = {
    "index.html": STYLE
    + """<img src="/thumb/1"><iframe src="/map.html"></iframe><link rel=prefetch href="/unopened.html">
    <script type=speculationrules>{"prefetch": [{"urls": ["/article.html", "/unread.html"]}]}</script>
    <script>fetch("/basket").then(() => (window.hasBasket = true))</script>
    <a href="/article.html">article</a> <a href="/about.html">about</a>""",
    "article.html": STYLE + '<img src="/thumb/2"><a href="/about.html">about</a>',
    "about.html": STYLE,
    "unopened.html": STYLE,
    "unread.html": STYLE,
    "map.html": "<!doctype html>map",
    "news.html": ELSEWHERE + '<a href="/story.html">story</a>',
    "story.html": ELSEWHERE,
    "site.css": "a { color: green }",
}
# Each client has a port of its own, which gives the browser a cache of its own and the log an address.
NGINX = """
daemon off; master_process off; pid {folder}/pid; error_log stderr; events {{}}
http {{
  types {{ text/html html; text/css css; }}
  {temporary_paths}
  {recommended}
  access_log off;
  root {folder}/site;
  map $http_user_agent $agent {{ ~^(.*)Headless(.*)$ $1$2; default $http_user_agent; }}
  {doors}
  server {{ listen 127.0.0.1:{cdn}; expires 1y; }}
  server {{
    listen 127.0.0.1:{origin};
    set_real_ip_from 127.0.0.1;
    absolute_redirect off;
    access_log {folder}/recommended.log clickcomb;
    access_log {folder}/combined.log combined;
    add_header Cache-Control no-cache;
    location = /go {{ return 302 /; }}
    location = /basket {{ default_type application/json; return 200 "{{}}"; }}
    location /thumb/ {{ empty_gif; add_header Cache-Control max-age=86400; }}
    location = /site.css {{ add_header Cache-Control max-age=86400; }}
  }}
}}
"""
DOOR = """server {{ listen 127.0.0.1:{port}; location / {{
    proxy_pass http://127.0.0.1:{origin};
    proxy_set_header Host $host; proxy_set_header X-Real-IP {address}; proxy_set_header User-Agent $agent;
  }} }}"""
TRUE_VISITS = [
    ("ann", "Email", ["/", "/article.html", "/about.html"]),
    ("bob", "Direct", ["/about.html"]),
    ("cy", "Direct", ["/", "/about.html"]),
    ("dee", "Direct", ["/news.html", "/story.html"]),
    ("ann", "Direct", ["/", "/about.html"]),
]


def configured(folder, ports):
    (folder / "site").mkdir()
    for name, content in FILES.items():
        ending = "<footer></footer>" if name.endswith(".html") else ""  # the browser's driver waits for one
        (folder / "site" / name).write_text(content.replace("CDN", str(ports["cdn"])) + ending)
    paths = " ".join(f"{use}_temp_path {folder}/{use};" for use in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    doors = "\n".join(DOOR.format(port=ports[name], origin=ports["origin"], address=ADDRESS[name]) for name in CLIENTS)
    text = NGINX.format(folder=folder, temporary_paths=paths, recommended=recommended("nginx"), doors=doors, **ports)
    (folder / "nginx.conf").write_text(text)
    return [program("nginx"), "-e", "stderr", "-p", folder, "-c", folder / "nginx.conf"]


def browse(tab, folder, ports):
    def land(who, url):
        tab.open(f"http://site.localhost:{ports[who]}{url}")

    def read_home(who):
        tab.until("window.hasBasket")
        for _ in range(100):
            if re.search(rf"^{ADDRESS[who]} .*GET /unread", (folder / "combined.log").read_text(), re.MULTILINE):
                time.sleep(2.5)  # as a person does
                return
            time.sleep(0.1)
        pytest.fail("Chromium did not prefetch")

    land("ann", "/go?utm_source=news&utm_medium=email")
    read_home("ann")
    tab.follow("a", "article")
    time.sleep(2.5)
    tab.follow("a", "about")
    land("bob", "/about.html")
    land("cy", "/")
    read_home("cy")
    tab.follow("a", "about")
    land("dee", "/news.html")
    time.sleep(3)
    tab.follow("a", "story")


def scrape(server, ports, agent):
    def get(who, url, referrer=""):
        headers = f"Host: site.localhost\r\nUser-Agent: {agent}\r\n" + (f"Referer: {referrer}\r\n" if referrer else "")
        assert exchange(server, ports[who], f"GET {url} HTTP/1.0\r\n{headers}\r\n".encode()) == "200"

    get("bare", "/")
    get("bare", "/about.html")
    get("referred", "/article.html", "https://www.google.com/")
    get("thorough", "/about.html")
    get("thorough", "/site.css", "http://site.localhost/about.html")


def a_day_later(log):
    def later(match):
        return f"[{datetime.strptime(match[1], '%d/%b/%Y') + timedelta(1):%d/%b/%Y}"

    return re.sub(r"\[(\d\d/\w{3}/\d{4})", later, log)


@pytest.fixture(scope="module")
def logs(tmp_path_factory):
    pass_midnight()
    folder = tmp_path_factory.mktemp("nginx")
    ports = {name: free_port() for name in (*CLIENTS, "origin", "cdn")}
    files = {name: folder / f"{name}.log" for name in ("recommended", "combined")}
    with running(configured(folder, ports)) as server, browser.chromium(folder / "profile") as tab:
        exchange(server, ports["cdn"], b"GET / HTTP/1.0\r\n\r\n")
        browse(tab, folder, ports)
        scrape(server, ports, tab.value("navigator.userAgent"))
        first_day = {name: file.read_text() for name, file in files.items()}
        tab.open(f"http://site.localhost:{ports['ann']}/")
        tab.until("window.hasBasket")
        time.sleep(2.5)
        tab.follow("a", "about")
    # The one thing that is not as nginx wrote it: Ann's return, with a warm cache, is moved to the next day.
    return {name: text + a_day_later(files[name].read_text()[len(text) :]) for name, text in first_day.items()}


def visits_of_people(folder, log):
    site, names = Site(folder), {address: name for name, address in ADDRESS.items()}
    site.load([log])
    found = {}
    for visit_id, ip, channel, page in site.values(
        "SELECT v.visit_id, v.ip, v.channel, p.page"
        " FROM dw_visit v JOIN dw_pageview p ON v.visit_id = p.visit_id WHERE NOT v.is_bot"
        " ORDER BY v.start_ms, v.ip, p.step"
    ):
        found.setdefault(visit_id, (names[ip], channel, []))[2].append(page)
    return list(found.values())


def test_the_recommended_line_gives_exactly_the_visits_and_pages(logs, tmp_path):
    assert ' "GET / HTTP/1.0" 304 ' in logs["recommended"]
    assert logs["recommended"].count("GET /site.css") == 4  # Ann's cache is warm, and Dee's styles are elsewhere
    assert sorted(visits_of_people(tmp_path, logs["recommended"])) == sorted(TRUE_VISITS)


def test_the_manual_gives_the_error_under_combined(logs, tmp_path):
    visits = visits_of_people(tmp_path, logs["combined"])
    pageviews = sum(len(pages) for _, _, pages in visits)
    row = re.search(r"^\| Combined \| (\d+) \| (\d+) \|", (ROOT / "docs/accuracy.md").read_text(), re.MULTILINE)
    assert len(visits) == int(row[1])
    assert int(row[2]) - 3 <= pageviews <= int(row[2])  # Chromium may leave out a prefetch of what it has cached
