"""Host names: the one in a URL, and which are the site's own."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

from ..settings import Settings, SettingsError

# Some clients send a referrer without its scheme, so that part is optional.
_HOST = re.compile(r"(?:(?:[a-z][a-z0-9+.-]*:)?//(?:[^/?#]*@)?)?(\[[0-9a-f:.]+\]|\w[\w.-]*)(?::\d+)?(?:[/?#]|$)", re.I)
_PATH = re.compile(r"https?://[^/?#]*([^?#]*)", re.I)
_TARGET = re.compile(r"https?://[^/?#]*(/[^#]*)", re.I)
# Domains under which unrelated owners have their names.
_SHARED_DOMAIN = re.compile(
    r"(?:com?|org?|net?|ac|edu|gov?|gob|gouv|govt|mil|ltd|plc|me|sch|nom|gv|asn|id)\.[a-z]{2}|(?:github|gitlab)\.io"
    r"|(?:herokuapp|blogspot|wordpress|myshopify|onrender|appspot)\.com|(?:netlify|vercel|web)\.app"
    r"|(?:pages|workers|fly)\.dev|(?:azurewebsites|cloudfront|ddns)\.net|(?:duckdns|dyndns|eu)\.org"
)
_COPY = re.compile(r"([\w-]+)\.(?:translate\.goog|cdn\.ampproject\.org|bing-amp\.com)")


def host_of(url: str) -> str:
    """The host of a URL or of a bare name: in lower case, without www or a port. Empty if there is none."""
    match = _HOST.match(url)
    return match[1].lower().rstrip(".").removeprefix("www.") if match else ""


def path_of(url: str) -> str:
    """Empty unless it is a web URL that has one."""
    match = _PATH.match(url)
    return match[1] if match else ""


def target_of(url: str) -> str:
    """The path and query, as a request for that URL would have them. Empty where there is no path."""
    match = _TARGET.match(url)
    return match[1] if match else ""


def named(key: str, names: Iterable[str]) -> frozenset[str]:
    """The hosts that a setting lists."""
    for name in names:
        if not host_of(name):
            raise SettingsError(f'{key} has {name!r}; expected a host such as "example.com"')
    return frozenset(map(host_of, names))


def domains(host: str) -> Iterator[str]:
    """a.example.com, example.com, com"""
    host = host[-253:]  # the longest that DNS allows
    while host:
        yield host
        host = host.partition(".")[2]


def _original(host: str) -> str:
    """The site of which this is a translated or AMP copy: my--shop-com.translate.goog is my-shop.com."""
    match = _COPY.fullmatch(host)
    return "-".join(part.replace("-", ".") for part in match[1].split("--")).removeprefix("www.") if match else host


def domain_of(host: str) -> str:
    """The name that its owner registered, or was given by a platform. Empty for an address or a name without a dot."""
    labels = host.split(".")
    if len(labels) < 2 or labels[-1].isdigit() or host.startswith("["):
        return ""
    return ".".join(labels[-3 if _SHARED_DOMAIN.fullmatch(".".join(labels[-2:])) else -2 :])


def site_finder(settings: Settings) -> Callable[[str], str]:
    """From the log's host field to the site: its domain, or empty for all those that site_hosts joins."""
    joined = set(map(domain_of, named("site_hosts", settings.site_hosts)))
    return lru_cache(maxsize=1 << 10)(lambda host: "" if (domain := domain_of(host_of(host))) in joined else domain)


def outside_test(settings: Settings) -> Callable[[str, str, str], bool]:
    """Whether a referrer's host is another site, given the log's host field and the hosts learned for the day."""
    configured = named("site_hosts", settings.site_hosts)

    @lru_cache(maxsize=1 << 14)
    def is_outside(referrer_host: str, host: str, site_hosts: str) -> bool:
        domain = domain_of(host := host_of(host))
        # One log may hold several sites, and all of them are learned.
        learned = (name for name in site_hosts.split() if domain in ("", domain_of(name)))
        own = {host, *(configured or learned)}
        return bool(referrer_host) and referrer_host not in own and _original(referrer_host) not in own

    return is_outside
