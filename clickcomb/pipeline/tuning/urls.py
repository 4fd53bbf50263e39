"""URLs that count as pages, but behave as a page's images, frames or background calls.

A page is asked for after a pause, and is then the referrer of what follows. These come at once, and are nobody's
referrer. Each visitor has one vote, so that a fast crawler cannot make real pages look like them.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from ...common.phrases import quoted
from ...weblog import enrich
from ...weblog import settings as site_settings
from .sample import Proposal, Request, Sample

KEYS = _ASSETS, _EXCLUDED = ("kinds", "asset"), ("pages", "exclude")
_AT_ONCE_MS = 2000
_SCRIPT_MS = 8000  # a script that calls its own page waits until that has loaded
_ENOUGH_VISITORS = 5
_MANY_PATHS = 5
_NAMED_AS_ASSET = re.compile(r"(?<![a-z])(?:image|img|thumb(?:nail)?|logo|avatar|media|photo|static|asset|font)s?\b")
_NAMED_AS_CALL = re.compile(r"(?<![a-z])(?:i?frame|widget|ping|beacon|pixel|ajax|autocomplete|heartbeat|poll)\b")
_QUERY_KEY = re.compile(r"(?:^|&)([\w.%\[\]-]{1,40})=")


@dataclass
class _Behaviour:
    """Of the page requests that match one glob."""

    pages: set[int] = field(default_factory=set)
    paths: set[str] = field(default_factory=set)
    visitors: set[str] = field(default_factory=set)
    votes: Counter[str] = field(default_factory=Counter)  # by visitor: +1 for each that came at once, else -1
    referring: set[str] = field(default_factory=set)  # the visitors who then gave one as a referrer

    @property
    def at_once(self) -> int:
        return sum(vote > 0 for vote in self.votes.values())

    def is_embedded(self, glob: str) -> bool:
        voters = len(self.votes)
        if voters < _ENOUGH_VISITORS or len(self.referring) * 10 > voters:
            return False
        if _NAMED_AS_ASSET.search(glob):  # other sites and apps embed images too
            return self.at_once >= _ENOUGH_VISITORS and self.at_once * 3 >= voters
        if voters * 3 < len(self.visitors) * 2:
            return False  # many ask for it without a page that could embed it
        if not self.referring and _NAMED_AS_CALL.search(glob):
            return True  # frames load late, and pings repeat
        return self.at_once >= _ENOUGH_VISITORS and self.at_once * 3 >= voters * 2

    def is_page(self) -> bool:
        return len(self.referring) >= 2 and len(self.referring) * 5 > len(self.votes)


def proposals(settings: site_settings.Settings, sample: Sample) -> Iterator[Proposal]:
    if settings.pages.only:
        return
    by_glob = _behaviours(sample)
    real_pages = {page for glob, seen in by_glob.items() if "*" not in glob and seen.is_page() for page in seen.pages}
    lists = {_ASSETS: settings.kinds.asset, _EXCLUDED: settings.pages.exclude}
    covered: set[int] = set()
    # Paths come before query keys, which real pages may use too, and wide globs before narrow ones.
    for glob in sorted(
        by_glob, key=lambda glob: (glob[0] == "*", glob[:2] == "*&", -len(by_glob[glob].pages), len(glob), glob)
    ):
        seen = by_glob[glob]
        is_folder, new = glob.endswith("/*"), seen.pages - covered
        if len(new) * 2 < len(seen.pages) or not seen.is_embedded(glob.lower()):
            continue
        if is_folder and (len(seen.paths) < _MANY_PATHS or not real_pages.isdisjoint(seen.pages)):
            continue
        covered |= new
        key = _ASSETS if glob.startswith("/") and _NAMED_AS_ASSET.search(glob.lower()) else _EXCLUDED
        # [kinds] matches the path in lower case, and pages.exclude the whole URL.
        values = (glob.lower(),) if key == _ASSETS else (glob,) if glob.endswith("*") else (glob, f"{glob}?*")
        share = len(new) / len(sample.pages)
        evidence = (
            f"{quoted(glob)} counts as pages, but {seen.at_once:,} of {len(seen.votes):,} sampled visitors fetched it"
            f" at once with another page, and {len(seen.referring):,} went on from it."
        )
        yield Proposal(key, values, lists[key], evidence, f"It makes {share:.1%} of the pageviews.", share)


def _behaviours(sample: Sample) -> dict[str, _Behaviour]:
    by_glob: dict[str, _Behaviour] = defaultdict(_Behaviour)
    for requests in sample.visitors:
        referrers = {_url_of(request.referrer) for request in requests}
        referring_paths = {url.partition("?")[0] for url in referrers}
        # What leads on to other pages is a page, and nobody reads three of those at once.
        led_on = {_url_of(r.referrer).partition("?")[0] for r in requests if r.kind == "page"}
        times = sorted({r.path: r.time_ms for r in requests if r.kind == "page" and r.path in led_on}.values())
        is_crawler = any(third - first <= _AT_ONCE_MS for first, third in zip(times, times[2:], strict=False))
        busy: dict[str, tuple[int, str]] = {}  # by a page's path: when it, or something for it, was last fetched
        for request in requests:
            came_from, url = _url_of(request.referrer).partition("?")[0], f"{request.path}?{request.query}"
            if request.kind == "page":
                last_ms, last_url = busy.get(came_from, (0, url))
                is_at_once = last_url != url and request.time_ms - last_ms <= (
                    _SCRIPT_MS if request.query and came_from == request.path else _AT_ONCE_MS
                )
                for glob in _globs(request):
                    seen = by_glob[glob]
                    seen.pages.add(id(request))
                    seen.paths.add(request.path)
                    seen.visitors.add(request.visitor_id)
                    if request.referrer and not is_crawler:
                        seen.votes[request.visitor_id] += 1 if is_at_once else -1
                    if (request.path in referring_paths) if glob.startswith("/") else (url in referrers):
                        seen.referring.add(request.visitor_id)
                busy[request.path] = request.time_ms, url
            if came_from and request.kind in ("page", "asset", "other"):
                busy[came_from] = request.time_ms, url
    return by_glob


def _url_of(referrer: str) -> str:
    path = enrich.hosts.path_of(referrer)
    return path and f"{path}?{referrer.partition('?')[2]}"


def _globs(request: Request) -> Iterator[str]:
    """The path, its first two folders, and each key of the query."""
    if request.path != "/" and "*" not in request.path and len(request.path) < 200:
        yield request.path
        folders = request.path.split("/")[1:-1]
        yield from (f"/{'/'.join(folders[:depth])}/*" for depth in (1, 2) if len(folders) >= depth and folders[0])
    for position, key in enumerate(_QUERY_KEY.findall(request.query)[:10]):
        yield f"*&{key}=*" if position else f"*?{key}=*"
