"""What a request is: a page, an asset or another kind."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from itertools import groupby

from .globs import Globs as Globs
from .percent import decoded
from .settings import Settings

_NOT_PAGES = ("other", "feed", "asset", "download", "background")
_HTML = ("text/html", "application/xhtml+xml")
_ASSET_DESTINATIONS = frozenset(("image", "script", "style", "font", "video", "audio", "track", "manifest", "worker"))
_ASSET_TYPE = re.compile(r"image/|font/|video/|audio/|text/css|.*(?:javascript|wasm|mpegurl|dash\+xml)")
_FEED_TYPE = re.compile(r"(?:rss|atom|feed)\+")
_FILE_TYPE = re.compile(r"application/(?:pdf|g?zip|octet-stream|msword|vnd\.(?:ms-|openxml|oasis))|text/csv")
# What no page links to and only a scanner asks for; and other sites' software, which is a probe where it is missing.
_PROBE = re.compile(
    r"^/+(?:[^/?]*/)?\.(?:env|git/|svn/|aws|ssh|ds_store|vscode|htpasswd)|/wp-config\.php|/phpinfo\.php"
    r"|/vendor/phpunit/|/etc/passwd|/\.\./\.\./|/wlwmanifest\.xml|^/actuator/|\?author=\d+$"
)
_MISSING_SOFTWARE = re.compile(
    r"/(?:xmlrpc|wp-login|admin|setup|config|shell)\.php|^/+(?:phpmyadmin|administrator|wp-admin|wordpress|cgi-bin)\b"
)
_ICON = re.compile(r"/(?:favicon|apple-touch-icon)[^/]*$")
# Any URL with a role has one of these, unless it is a 404.
_TELLS_OF_ROLE = "/. /wp-config /phpinfo /vendor/ /etc/ /wlwm /actuator ?author= /favicon /apple-t _rsc= /robots."
_EXTENSION = re.compile(r"\*\.\w+")


def request_test(methods: Iterable[str], statuses: Iterable[str]) -> Callable[[str, str], bool]:
    """Whether a method and a status are among these. A click event has neither, and passes. No methods means any."""
    verbs, codes = {method.upper() for method in methods}, {"", *(status.lower() for status in statuses)}
    return lambda method, status: (
        (method in verbs or not method or not verbs) and (status in codes or f"{status[0]}xx" in codes)
    )


class Classifier:
    def __init__(self, settings: Settings) -> None:
        pages = settings.pages
        self._counts = request_test(pages.methods or ("",), pages.statuses)
        self._only = frozenset(pages.only)
        self._exclude = Globs(pages.exclude)
        lists: dict[str, list[str]] = {
            kind: [decoded(glob).lower() for glob in getattr(settings.kinds, kind)] for kind in _NOT_PAGES
        }
        self._by_path = [(kind, Globs(g for g in globs if "?" not in g)) for kind, globs in lists.items()]
        # Few URLs have the telling text of any glob but those of the form *.ext, and for those a look-up is enough.
        ranked = [(kind, glob) for kind, globs in lists.items() for glob in globs]
        self._by_extension = {glob[1:]: kind for kind, glob in reversed(ranked) if _EXTENSION.fullmatch(glob)}
        telling = {max(glob.split("*"), key=len) for _, glob in ranked if not _EXTENSION.fullmatch(glob)}
        self._may_match_more = _finder({*telling, *_TELLS_OF_ROLE.split(), "%", ";"})
        self._by_url = [(kind, Globs(g for g in globs if "?" in g)) for kind, globs in lists.items()]

    def kind(self, method: str, url: str, status: str) -> str:
        return self.kind_and_role(method, url, status, "", "", "")[0]

    def kind_and_role(
        self, method: str, url: str, status: str, content_type: str, fetch_dest: str, fetch_purpose: str
    ) -> tuple[str, str]:
        """The role is what else the rules for visits need to know of it, and is mostly empty."""
        lower = url.lower()
        if self._may_match_more(lower) or status == "404" or url[:1] != "/":
            content, role = self._content(url), _role(lower, status)
        else:
            path = lower.partition("?")[0]
            content, role = self._by_extension.get(path[path.rfind(".") :], "page"), ""
            if content == "asset" and status in ("200", "304") and not (fetch_dest or fetch_purpose or self._only):
                return "asset", ""  # most requests are
        if url in self._only:
            content, role = "page", ""
        elif content_type or fetch_dest:
            content = _by_headers(content, content_type, fetch_dest)
        elif content == "background" and lower.partition("?")[0].endswith((".html", ".htm")):
            content = "page"  # the manual of an API
        is_wanted = (not self._only or url in self._only) and self._counts(method, status)
        if (content == "page" or role == "route") and is_wanted and not self._exclude.match(url):
            if role == "route":
                return "other", role
            if "prefetch" in fetch_purpose or "preview" in fetch_purpose:
                return "other", "prefetch"
            if fetch_dest == "empty":  # a script asked: for a click, ahead of one, or for a piece of a page
                return "other", "fetched" if content_type else "prefetch"
            return "page", role
        if role == "route":
            role = ""
        if "prerender" in fetch_purpose:
            role = "prerender"
        if status >= "400":
            return "error", role
        if status.startswith("3") and status != "304":
            return "redirect", role
        return "other" if content in ("page", "background") else content, role

    def _content(self, url: str) -> str:
        if not url.startswith("/"):
            return "other"
        url = decoded(url).lower()
        path, _, query = url.partition("?")
        path = path.partition(";")[0]  # Java servers append ;jsessionid=
        for kind, globs in self._by_path:
            if globs.match(path):
                return kind
        if query:
            for kind, globs in self._by_url:
                if globs.match(url):
                    return kind
        return "page"


def _finder(texts: set[str]) -> Callable[[str], object]:
    """Searches for any of the texts. Grouped by their first two characters, they are found twice as fast."""
    groups = groupby(sorted(texts), key=lambda text: text[:2])
    endings = ((start, "|".join(re.escape(text[2:]) for text in group)) for start, group in groups)
    by_first = groupby(endings, key=lambda group: group[0][:1])
    branches = (
        f"{re.escape(first)}(?:{'|'.join(f'{re.escape(start[1:])}(?:{rest})' for start, rest in group)})"
        for first, group in by_first
    )
    return re.compile("|".join(branches)).search


def _by_headers(content: str, content_type: str, fetch_dest: str) -> str:
    """What was sent, and what for, outranks what the URL looks like. The `other` list is still obeyed."""
    if content not in ("page", "background"):
        is_shown = fetch_dest == "document" and content_type in _HTML and content != "other"
        return "page" if is_shown else content
    if fetch_dest in _ASSET_DESTINATIONS or _ASSET_TYPE.match(content_type):
        return "asset"
    if content_type and content_type not in _HTML:
        return "feed" if _FEED_TYPE.search(content_type) else "download" if _FILE_TYPE.match(content_type) else "other"
    if fetch_dest not in ("", "document", "empty"):
        return "other"  # a frame, mostly
    return "page" if fetch_dest == "document" or (content_type and not fetch_dest) else content


def _role(url: str, status: str) -> str:
    path, _, query = url.partition("?")
    if _PROBE.search(url) or (status == "404" and _MISSING_SOFTWARE.search(path)):
        return "probe"
    if _ICON.search(path):
        return "icon"
    if "&_rsc=" in f"&{query}":
        return "route"  # Next.js asks so for the data of a page, on a click and ahead of one
    return "robots_txt" if path == "/robots.txt" else ""
