"""What a value looks like."""

from __future__ import annotations

import re

from . import addresses, times
from .record import Reject

METHODS = "GET|POST|HEAD|PUT|DELETE|OPTIONS|PATCH|CONNECT|TRACE|PROPFIND|PRI"
NOTHING = ("", "-")

is_method = re.compile(METHODS).fullmatch
is_request = re.compile(rf"(?:{METHODS}) [^ ]|[A-Z_-]{{3,20}} [^ ]+ HTTP/").match
is_target = re.compile(r"/|https?://|\*\Z").match
is_referrer = re.compile(r"http|[a-z][a-z0-9+.-]{0,30}://").match
is_status = re.compile(r"[1-5][0-9][0-9]|0{1,3}").fullmatch
is_size = re.compile(r"[0-9]{1,18}").fullmatch
is_agent = re.compile(r"(?!HTTP/|TLS|SSL)[A-Za-z][A-Za-z0-9._ -]{1,40}/v?[0-9]{1,4}(?:[. ]|\Z)").match
is_media_type = re.compile(r"(?:text|image|application|font|video|audio|multipart)/[\w.+-]+(?:;.*)?").fullmatch
is_duration = re.compile(r"[0-9]{1,5}\.[0-9]{3}|[0-9.]{1,20}(?:ms|[uµn]?s)").fullmatch  # nginx's, or with a unit
is_id = re.compile(r"[0-9.]+(?:ms|s)?|[0-9A-Fa-f-]{16,}").fullmatch
# What nginx, Varnish, Squid and CDNs say of their cache.
CACHE_STATUS = r"(?i:hit|miss|pass)|BYPASS|EXPIRED|STALE|UPDATING|REVALIDATED|DYNAMIC|(?:TCP|CONFIG)_[A-Z_]+"
is_cache_status = re.compile(CACHE_STATUS).fullmatch
_DOMAIN = re.compile(r"(?:[A-Za-z0-9_-]{1,63}\.){1,9}([A-Za-z]{2,24}|xn--[a-z0-9-]{1,59})(?::(?:80|443))?")
_NO_SITE = {"php", "html", "htm", "js", "css", "log", "sock", "internal", "svc", "local"}


def is_domain(text: str) -> bool:
    """The name of a site, rather than of a file or of a server behind it."""
    domain = _DOMAIN.fullmatch(text)
    return domain is not None and domain[1] not in _NO_SITE


def is_address(text: str) -> bool:
    """One address, with or without a port, or a list that ends in one."""
    return addresses.parse(text.rpartition(",")[2].strip()) is not None


def is_bare_address(text: str) -> bool:
    return text.count(":") != 1 and "]" not in text and addresses.parse(text) is not None


def is_time(text: str) -> bool:
    """A date and time. A small number is a duration or a count, not a time in 1970."""
    try:
        return times.epoch_ms(text) > 10**11 or ":" in text
    except Reject:
        return False
