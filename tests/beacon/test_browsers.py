"""Chromium and Firefox use a site and an app with the beacon, behind nginx with a cache in front of its log.

A driven browser says so, in its agent and in navigator.webdriver. Those who stand for people have both hidden.
"""

import re
import time
from itertools import pairwise
from typing import NamedTuple

import pytest

import clickcomb
from dashboard import browser
from formats.test_real_servers import exchange, program, running
from localhive.process import free_port
from support import Site, pass_midnight

pytestmark = pytest.mark.slow

CLIENTS = ("chromium", "firefox", "blocker", "automated", "scraper", "staged")
ADDRESS = {name: f"192.0.2.{number}" for number, name in enumerate(CLIENTS, 1)}
AS_A_PERSON = "Object.defineProperty(Navigator.prototype, 'webdriver', {get: () => false})"
PRERENDERING = "Object.defineProperty(document, 'prerendering', {value: true})"
PAGES = {
    "index.html": '<a href="/pricing.html">pricing</a>',
    "pricing.html": """<a href="/app/">app</a> <a href="/prices.pdf" onclick="return false">prices</a>
    <a href="http://other.localhost/partner?from=us" onclick="return false">partner</a>
    <script>clickcomb("quote", {value: 5})</script>""",
    "app/index.html": """
    <button onclick="fetch('/views/basket'); history.pushState(0, '', '/app/basket')">basket</button>
    <button onclick="history.replaceState(0, '', '?sort=price')">sort</button>
    <button onclick="location.hash = '#/help'">help</button>
    <button onclick="clickcomb('order', {value: 19.9, id: location.port, plan: 'pro'})">order</button>
    <a href="/plain.html" onclick="clickcomb('left')">leave</a>""",
}
# Each client has a port of its own, which gives the browser a cache of its own and the log an address.
NGINX = """
daemon off; master_process off; pid {folder}/pid; error_log stderr; events {{}}
http {{
  types {{ text/html html; text/css css; text/javascript js; image/gif gif; application/pdf pdf; }}
  {temporary_paths}
  access_log off;
  proxy_cache_path {folder}/cache keys_zone=pages:1m;
  proxy_cache_key $request_uri;
  map $http_user_agent $agent {{ ~^(.*)Headless(.*)$ $1$2; default $http_user_agent; }}
  {doors}
  server {{
    listen 127.0.0.1:{origin};
    root {folder}/site;
    set_real_ip_from 127.0.0.1;
    access_log {folder}/access.log combined;
    location /views/ {{ default_type text/html; return 200 basket; }}
    location ~ ^/(pricing|app/index).html$ {{ add_header X-Accel-Expires 3600; }}
  }}
}}
"""
DOOR = """server {{ listen 127.0.0.1:{port}; location / {{
    proxy_pass http://127.0.0.1:{origin}; proxy_cache pages;
    proxy_set_header Host $host; proxy_set_header X-Real-IP {address}; proxy_set_header User-Agent $agent;
  }} }}"""
PATHS = ["/", "/pricing.html", "/", "/pricing.html", "/app/", "/app/basket", "/app/basket#/help", "/app/basket"]


class Run(NamedTuple):
    site: Site
    seconds: dict  # by client
    staged: tuple


def configured(folder, ports):
    tag = clickcomb.connect(folder / "unused").beacon(folder / "site")
    (folder / "site/app").mkdir()
    head = '<!doctype html><link rel=stylesheet href="/site.css">'
    files = {name: f"{head}{tag}{body}<footer></footer>" for name, body in PAGES.items()}
    files |= {"plain.html": f'{head}<img src="/plain.gif"><footer></footer>', "site.css": "", "prices.pdf": "%PDF"}
    for name, content in (files | {"plain.gif": "", "favicon.ico": ""}).items():
        (folder / "site" / name).write_text(content)
    paths = " ".join(f"{use}_temp_path {folder}/{use};" for use in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    doors = "\n".join(DOOR.format(port=ports[name], origin=ports["origin"], address=ADDRESS[name]) for name in CLIENTS)
    (folder / "nginx.conf").write_text(NGINX.format(folder=folder, temporary_paths=paths, doors=doors, **ports))
    return [program("nginx"), "-e", "stderr", "-p", folder, "-c", folder / "nginx.conf"]


def use(tab, origin):
    """Gives, for each view, the least and the most seconds for which it can have been shown."""
    moves = []

    def move(action, *arguments, pause=1.5):
        begun = time.monotonic()
        action(*arguments)
        moves.append((begun, time.monotonic()))
        time.sleep(pause)

    def leave_the_route():
        tab.value("history.back()")
        tab.until("!location.hash")

    move(tab.open, f"{origin}/?utm_source=news&utm_medium=email", pause=3)
    move(tab.follow, "a", "pricing")
    tab.click("a", "partner")
    move(tab.back)
    move(tab.follow, "a", "pricing", pause=0)
    tab.click("a", "prices")
    move(tab.follow, "a", "app")
    move(tab.click, "button", "basket", pause=0)
    tab.click("button", "sort")
    move(tab.click, "button", "help", pause=4)
    move(leave_the_route)
    tab.click("button", "order")
    tab.click("button", "order")
    assert tab.value("document.cookie + localStorage.length + sessionStorage.length") == "00"
    move(tab.follow, "a", "leave", pause=0)
    return [(leaving[0] - coming[1], leaving[1] - coming[0]) for coming, leaving in pairwise(moves)]


def prerender_and_idle(tab, origin):
    """What the script sends before the page is shown, then, and at a touch after an hour. Both are staged."""

    def sent():
        tab.value("fetch('/site.css').then(() => 1)")
        return [re.search(r"\?e=(\w+)", url)[1] for url in tab.requests() if ".gif?" in url]

    staged = tab.call("Page.addScriptToEvaluateOnNewDocument", source=PRERENDERING)
    tab.open(origin)
    tab.call("Page.removeScriptToEvaluateOnNewDocument", **staged)
    tab.value("clickcomb('early'), clickcomb(), clickcomb('odd', 5)")
    hidden = sent()
    tab.value("document.dispatchEvent(new Event('prerenderingchange')), dispatchEvent(new Event('click'))")
    shown = sent()
    tab.value("(Date.now = ((now) => () => now() + 3600e3)(Date.now)), 1")
    tab.press("Tab")
    return hidden, shown, sent()[len(shown) :]


def scrape(server, port, agent):
    for url, referrer in [("/", ""), ("/site.css", "/"), ("/clickcomb.js", "/"), ("/plain.html", "/")]:
        headers = f"Host: site.localhost\r\nUser-Agent: {agent}\r\n"
        headers += f"Referer: http://site.localhost{referrer}\r\n" if referrer else ""
        assert exchange(server, port, f"GET {url} HTTP/1.0\r\n{headers}\r\n".encode()) == "200"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    pass_midnight()
    folder = tmp_path_factory.mktemp("beacon")
    ports, seconds = {name: free_port() for name in (*CLIENTS, "origin")}, {}
    at = {name: f"http://site.localhost:{port}" for name, port in ports.items()}
    with running(configured(folder, ports)) as server:
        exchange(server, ports["origin"], b"HEAD /site.css HTTP/1.0\r\n\r\n")
        with browser.chromium(folder / "chromium") as tab:
            tab.open(at["automated"])
            tab.events.clear()
            staged = prerender_and_idle(tab, at["staged"])
            tab.call("Page.addScriptToEvaluateOnNewDocument", source=AS_A_PERSON)
            seconds["chromium"] = use(tab, at["chromium"])
            assert tab.complaints() == []
            tab.call("Network.setBlockedURLs", urls=["*/clickcomb.*"])
            tab.open(at["blocker"])
            tab.follow("a", "pricing")
            assert tab.seen("Runtime.exceptionThrown") == []
            scrape(server, ports["scraper"], tab.value("navigator.userAgent"))
        (folder / "firefox").mkdir()
        with browser.firefox(folder / "firefox") as tab:
            tab.call("script.addPreloadScript", functionDeclaration=f"() => {{ {AS_A_PERSON} }}")
            seconds["firefox"] = use(tab, at["firefox"])
            assert tab.complaints() == []
            for _ in range(300):  # the last beacons outlive their page
                if len(re.findall(r"\?e=left", (folder / "access.log").read_text())) == 2:
                    break
                time.sleep(0.1)
            time.sleep(1)
    site = Site(folder)
    site.load([(folder / "access.log").read_text()], "copy.log", '[dimensions]\nplan = { property = "plan" }')
    return Run(site, seconds, staged)


def test_each_client_has_one_visit_and_the_right_verdict(run):
    visits = run.site.values("SELECT ip, is_bot, channel, evidence FROM dw_visit ORDER BY ip")
    assert [visit[:3] for visit in visits] == [
        (ADDRESS["chromium"], False, "Email"),
        (ADDRESS["firefox"], False, "Email"),
        (ADDRESS["blocker"], False, "Direct"),
        (ADDRESS["automated"], True, "Direct"),
        (ADDRESS["scraper"], True, "Direct"),
        (ADDRESS["staged"], True, "Direct"),
    ]
    assert "automated" in visits[3][3]
    assert "script_not_run" in visits[4][3]
    assert run.site.connect().check().ok


@pytest.mark.parametrize("who", ["chromium", "firefox"])
def test_a_person_has_exactly_the_pages_and_events_that_were_driven(run, who):
    ((visit_id, is_confirmed),) = run.site.values(
        f"SELECT visit_id, is_confirmed FROM dw_visit WHERE ip = '{ADDRESS[who]}'"
    )
    theirs = f"WHERE visit_id = '{visit_id}' ORDER BY"
    pages = run.site.values(f"SELECT path, seen_by, engaged_seconds FROM dw_pageview {theirs} step")
    assert [path for path, *_ in pages] == [*PATHS, "/plain.html"]
    first = "both" if who == "chromium" else "beacon"  # the cache has them after that
    assert [pages[step][1] for step in (0, 1, 4, 5, 8)] == ["both", first, first, "beacon", "log"]
    assert run.site.values(f"SELECT event, step, path, value, plan FROM dw_event {theirs} step, event") == [
        ("outbound", 2, "http://other.localhost/partner", None, None),
        ("quote", 2, "/pricing.html", 5, None),
        ("download", 4, "/prices.pdf", None, None),
        ("quote", 4, "/pricing.html", 5, None),
        ("left", 8, "/app/basket", None, None),
        ("order", 8, "/app/basket", 19.9, "pro"),
    ]
    assert is_confirmed
    for (*_, engaged), (least, most) in zip(pages[:-1], run.seconds[who], strict=True):
        assert least - 1 <= engaged <= most + 1


def test_a_prerender_waits_until_it_is_shown_and_a_page_left_idle_is_viewed_anew(run):
    assert run.staged == ([], ["pageview", "early", "odd"], ["pageview", "active"])
