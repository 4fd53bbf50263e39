import pytest

from weblog.kinds import Classifier, Globs
from weblog.settings import parse


@pytest.mark.parametrize(
    ("glob", "text", "matches"),
    [
        ("*?a=*", "/page?a=1", True),
        ("*?a=*", "/pagexa=1", False),
        ("/a[1]*", "/a[1]/b", True),
        ("/a[1]*", "/a1/b", False),
        ("/docs/*", "/docs/a/b", True),
        ("/docs", "/docs/", False),
        ("/café*", "/caf%c3%a9/menu", True),
        ("/caf%C3%A9", "/café", True),
        ("/a/b", "/a%2Fb", False),
        ("*a*a*a*a*b", "a" * 50_000, False),
    ],
    ids=lambda value: str(value)[:12],
)
def test_only_the_star_is_special_in_a_glob(glob, text, matches):
    assert Globs([glob]).match(text) is matches


def test_only_lists_exact_urls_of_any_kind():
    kind = Classifier(parse({"pages": {"only": ["/a", "/feed/"]}})).kind
    assert [kind("GET", url, "200") for url in ("/a", "/a?x=1", "/feed/", "/b")] == ["page", "other", "page", "other"]


def test_the_short_cut_by_extension_agrees_with_the_globs():
    settings = parse({})
    ranked = [(kind, glob) for kind in ("other", "feed", "asset", "download") for glob in getattr(settings.kinds, kind)]
    kind_of = Classifier(settings).kind
    for _, made_from in ranked:
        for ending in ("", "x", "/", "?a=b.css"):
            url = "/" + made_from.replace("*", "a.png/b").lstrip("/") + ending
            path = url.partition("?")[0]
            by_path = [kind for kind, glob in ranked if "?" not in glob and Globs([glob]).match(path)]
            by_url = [kind for kind, glob in ranked if "?" in glob and Globs([glob]).match(url)]
            assert kind_of("GET", url, "200") == [*by_path, *by_url, "page"][0], url


@pytest.mark.parametrize(
    ("url", "status", "headers", "kind", "role"),
    [
        ("/api/v1/me", "200", ("", "", ""), "other", ""),
        ("/api/index.html", "200", ("", "", ""), "page", ""),
        ("/api/guide", "200", ("text/html", "document", ""), "page", ""),
        ("/wiki/File:a.png", "200", ("text/html", "document", ""), "page", ""),
        ("/wp-admin/", "200", ("text/html", "document", ""), "other", ""),
        ("/thumb/1", "200", ("image/webp", "", ""), "asset", ""),
        ("/thumb/1", "304", ("", "image", ""), "asset", ""),
        ("/export", "200", ("application/pdf", "document", ""), "download", ""),
        ("/news", "200", ("application/rss+xml", "", ""), "feed", ""),
        ("/map", "200", ("text/html", "iframe", ""), "other", ""),
        ("/next", "200", ("text/html", "document", "prefetch;prerender"), "other", "prefetch"),
        ("/next.png", "200", ("image/png", "image", "prefetch;prerender"), "asset", "prerender"),
        ("/next", "200", ("text/html", "empty", ""), "other", "fetched"),
        ("/next?_rsc=1a", "200", ("text/x-component", "empty", ""), "other", "route"),
        ("/next?_rsc=1a", "404", ("", "", ""), "error", ""),
        ("/app/.env", "404", ("", "", ""), "error", "probe"),
        ("/wp-login.php", "404", ("", "", ""), "error", "probe"),
        ("/wp-login.php", "200", ("", "", ""), "other", ""),
        ("/favicon.ico", "200", ("", "", ""), "asset", "icon"),
    ],
)
def test_headers_outrank_the_look_of_a_url(url, status, headers, kind, role):
    assert Classifier(parse({})).kind_and_role("GET", url, status, *headers) == (kind, role)
