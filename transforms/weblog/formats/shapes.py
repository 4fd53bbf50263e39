"""What a value looks like."""

from __future__ import annotations

import re

from . import addresses, times
from .record import Reject

METHODS = "GET|POST|HEAD|PUT|DELETE|OPTIONS|PATCH|CONNECT|TRACE|PROPFIND|PRI"
NOTHING = ("", "-")

# The first three find how a value begins. None of them reads past a closing quote.
REQUEST = rf'(?:(?:{METHODS}) [^ "]|[A-Z_-]{{3,20}} [^ "]+ HTTP/)'
LINK = r"(?:https?:|http(?![\w.-]*/v?[0-9])|[a-z][a-z0-9+.-]{0,30}://)"
AGENT = r'(?!HTTP/|TLS|SSL)[A-Za-z][A-Za-z0-9._ -]{1,40}/v?[0-9]{1,4}(?![^. "|}])'
MEDIA_TYPE = r"(?:text|image|application|font|video|audio|multipart)/[\w.+-]+"
DURATION = r"(?:[0-9]{1,5}\.[0-9]{3}|[0-9.]{1,20}(?:ms|[uµn]?s))"  # nginx's, or with a unit
# The name of a site, rather than of a file or of a server behind it.
DOMAIN = (
    r"(?:[A-Za-z0-9_-]{1,63}\.){1,9}(?!(?:php|html?|js|css|log|sock|internal|svc|local)(?![A-Za-z]))"
    r"(?:[A-Za-z]{2,24}|xn--[a-z0-9-]{1,59})(?::(?:80|443))?"
)
# What nginx, Varnish, Squid and CDNs say of their cache.
CACHE_STATUS = r"(?:(?i:hit|miss|pass)|BYPASS|EXPIRED|STALE|UPDATING|REVALIDATED|DYNAMIC|(?:TCP|CONFIG)_[A-Z_]+)"

is_method = re.compile(METHODS).fullmatch
is_request = re.compile(REQUEST).match
is_target = re.compile(r"/|https?://|\*\Z").match
is_referrer = re.compile(LINK).match
is_status = re.compile(r"[1-5][0-9][0-9]|0{1,3}").fullmatch
is_size = re.compile(r"[0-9]{1,18}").fullmatch
is_agent = re.compile(AGENT).match
is_media_type = re.compile(f"{MEDIA_TYPE}(?:;.*)?").fullmatch
is_domain = re.compile(DOMAIN).fullmatch


def is_address(text: str) -> bool:
    """One address, with or without a port, or a list that ends in one."""
    return addresses.parse(text.rpartition(",")[2].strip()) is not None


def is_time(text: str) -> bool:
    """A date and time. A small number is a duration or a count, not a time in 1970."""
    try:
        return times.epoch_ms(text) > 10**11 or ":" in text
    except Reject:
        return False
