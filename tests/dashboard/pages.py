"""Asks the server's application in this process, and reads its HTML."""

import threading
from contextlib import contextmanager
from urllib.parse import quote

from bs4 import BeautifulSoup
from werkzeug.serving import make_server

from answers import shop
from clickcomb.dashboard import server
from clickcomb.dashboard.workers import Workers
from support import BROWSER, line

DAYS = "from=2024-03-04&to=2024-03-12"
MARKUP = ["</script><script>alert(1)", "<a href=x>a</a><b>b</b>&lt;", "<!--<script>", "{{ 7 * 7 }}", "$a^2$ \"'"]
HOSTILE = "=1+1'\"><img src=x onerror=alert(1)>${x}"
HOSTILE_SETTINGS = """
[goals]
"<i>goal</i>" = ["/<*"]
[events."<u>event</u>"]
urls = ["/<*"]
"""


def hostile_log():
    """Markup in every field that a page shows."""
    pages = {10 * place: f"/{quote(text, safe='</')}" for place, text in enumerate(MARKUP[:4])}
    tagged = f"/{quote(MARKUP[4])}?utm_campaign={quote(HOSTILE)}&q={quote(HOSTILE)}"
    odd_browser = shop.BOB | {"agent": shop.BOB["agent"] + " <img src=x onerror=alert(1)>"}
    return [
        *shop.visit(shop.ANN, "2024-03-04 10:00:00", f"https://www.bing.com/search?q={quote(HOSTILE)}", pages),
        *shop.visit(odd_browser, "2024-03-04 10:00:00", "-", {0: tagged}),
        *(line("2024-03-04 10:00:01", "/a.css", **who) for who in (shop.ANN, odd_browser)),
        line("2024-03-04 10:00:02", "/<img/src=x>", status=404, referrer="javascript://x/%0aalert(1)<b>", **shop.ANN),
        line("2024-03-04 10:00:03", "/<i>.pdf", **shop.ANN),
        line("2024-03-04 10:00:04", "/<u>", status=500, ip="192.0.2.9", agent=f"{BROWSER} <b>bot</b>"),
    ]


class Page:
    def __init__(self, html):
        self.html = html
        self.select = BeautifulSoup(html, "html.parser").select

    def texts(self, selector):
        return [" ".join(each.get_text().split()) for each in self.select(selector)]

    def rows(self, panel):
        """Each with its cells joined by |."""
        rows = self.select(f"#{panel} tbody tr:not([hidden])")
        return [" | ".join(" ".join(cell.get_text().split()) for cell in row.select("th, td")) for row in rows]

    def link(self, selector, text=""):
        return next(each["href"] for each in self.select(selector) if text in each.get_text()).removeprefix(".")

    @property
    def points(self):
        return [" ".join(each["aria-label"].split()) for each in self.select(".point")]


class Reader:
    def __init__(self, app):
        app.testing = True
        self.client = app.test_client()

    def __call__(self, url, status=200):
        response = self.client.get(url, follow_redirects=True)
        assert response.status_code == status, response.text[-600:]
        return Page(response.text)

    @contextmanager
    def served(self):
        """Its address, for a browser."""
        listening = make_server("127.0.0.1", 0, self.client.application, threaded=True)
        threading.Thread(target=listening.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{listening.port}/"
        finally:
            listening.shutdown()


@contextmanager
def reader(site, title="The site", password="", page_seconds=600, is_stalled=None):
    workers = Workers(site.connect().options)
    try:
        yield Reader(server.create_app(workers, title, password, page_seconds, is_stalled))
    finally:
        workers.close()
