"""Settings that a log seems to call for, judged by a sample of its requests."""

import difflib
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from ..common import log
from ..transforms.weblog import formats
from ..transforms.weblog import settings as site_settings
from ..warehouse import settings
from ..warehouse.session import Warehouse
from . import logfiles, rawfiles
from .intake import Copy

Sample = Sequence[tuple[formats.fields.Fields, formats.Record]]

_SAMPLED_FILES = 5
_SAMPLED_LINES = 1000
_LINES_FOR_HINTS = 250  # which every load reads
_ENOUGH_REQUESTS = 10
_FEW_ADDRESSES = 8
_NEARLY_ALL = 0.9
_WORTH_EXCLUDING = 0.01  # of all pageviews
_REFERRER = re.compile(r"https?://([^/?#]*)([^?#]*)")
_QUERY_KEY = re.compile(r"[?&]([\w.%\[\]-]+)=")


class Echo(NamedTuple):
    """A query key that arrives with its own page as the referrer, as the calls of a script on that page do."""

    key: str
    pageviews: int


def after_load(site: Warehouse, stored: Sequence[Copy]) -> None:
    largest = sorted(stored, key=lambda copy: -copy.entry.length)[:_SAMPLED_FILES]
    if largest:
        heads = [logfiles.sample(rawfiles.content(site.storage, copy.entry.path)) for copy in largest]
        suggest(site.settings, largest[0].source, heads)


def suggest(settings: site_settings.Settings, source_name: str, heads: Sequence[bytes]) -> None:
    """`heads` are the beginnings of files."""
    sample = sample_of(settings.source(source_name), heads, _LINES_FOR_HINTS)
    hints = _source_hint(settings, source_name), _proxy_hint(sample, source_name), _zone_hint(sample, settings.timezone)
    for hint in filter(None, hints):
        log.info(f"hint: {hint}")


def sample_of(source: site_settings.Source, heads: Sequence[bytes], lines: int = _SAMPLED_LINES) -> Sample:
    return [pair for head in heads for pair in formats.readable(source, _spread(head, lines // len(heads)))]


def names_client(fields: formats.fields.Fields) -> bool:
    """Whether the line has the client that a proxy passed on."""
    return bool(fields.get("forwarded_for", "").strip("-")) or "," in fields.get("ip", "")


def _spread(head: bytes, wanted: int) -> Iterator[str]:
    """About so many lines, evenly apart, and the headers that they are read by."""
    lines = head.splitlines()
    step = max(1, len(lines) // wanted)
    return (logfiles.text(line) for number, line in enumerate(lines) if number % step == 0 or line.startswith(b"#"))


def _source_hint(settings: site_settings.Settings, name: str) -> str | None:
    near = difflib.get_close_matches(name, settings.sources, 1)
    if not near or name in settings.sources:
        return None
    return (
        f"the settings have no [sources.{name}], so the defaults apply. Did you mean --source {near[0]}?"
        f"\n  If not, an empty [sources.{name}] ends this hint."
    )


def _proxy_hint(sample: Sample, source_name: str) -> str | None:
    commonest = Counter(record.ip for _, record in sample).most_common(_FEW_ADDRESSES)
    private = {ip: requests for ip, requests in commonest if formats.addresses.network_name(ip) == "private"}
    if len(sample) < _ENOUGH_REQUESTS or sum(private.values()) < _NEARLY_ALL * len(sample):
        return None
    listed = ", ".join(f'"{ip}"' for ip in sorted(private))
    is_logged = any(names_client(fields) for fields, _ in sample)
    remedy = "Have the server log the X-Forwarded-For header."
    if is_logged:
        remedy = f"Add your proxies to sources.{source_name}.trusted_proxies."
    return (
        f"nearly all requests come from private addresses: {listed}. Behind a proxy, visitors look alike and have"
        f" no place.\n  {remedy}"
    )


def _zone_hint(sample: Sample, zone_name: str) -> str | None:
    site_zone = settings.zone(zone_name)
    foreign = [
        minutes
        for fields, record in sample
        if (minutes := formats.times.offset_minutes(fields["time"])) is not None
        and timedelta(minutes=minutes) != datetime.fromtimestamp(record.time_ms // 1000, site_zone).utcoffset()
    ]
    if 2 * len(foreign) <= len(sample):
        return None
    usual = Counter(foreign).most_common(1)[0][0]
    offset = f"{'-' if usual < 0 else '+'}{abs(usual) // 60:02}{abs(usual) % 60:02}"
    return (
        f"the log's times are at {offset}, but days and clock times here follow {zone_name}."
        "\n  If the site's own zone is another, set timezone to its IANA name."
    )


def echoes(pageviews: Sequence[formats.Record], site_hosts: Iterable[str]) -> Iterator[Echo]:
    """Commonest first. A key that only ever comes with an earlier one is left out."""
    echoed = [(record, host) for record in pageviews if (host := _host_of_same_path(record))]
    # Any site has a home page, so only another page, or the settings, can show that a host is this site's.
    own_hosts = {host for record, host in echoed if record.url.partition("?")[0] != "/"}
    own_hosts |= {host.removeprefix("www.") for host in (*site_hosts, *(record.host for record, _ in echoed))}
    with_key = Counter(key for record in pageviews for key in _query_keys(record))
    remaining = [_query_keys(record) for record, host in echoed if host in own_hosts]
    for key, _ in Counter(key for keys in remaining for key in keys).most_common(100):
        others = [keys for keys in remaining if key not in keys]
        if len(remaining) - len(others) >= max(
            _ENOUGH_REQUESTS, _WORTH_EXCLUDING * len(pageviews), _NEARLY_ALL * with_key[key]
        ):
            yield Echo(key, with_key[key])
            remaining = others


def _host_of_same_path(record: formats.Record) -> str | None:
    referrer = _REFERRER.match(record.referrer)
    if referrer and (referrer[2] or "/") == record.url.partition("?")[0]:
        return formats.addresses.host_name(referrer[1]).removeprefix("www.")
    return None


def _query_keys(record: formats.Record) -> dict[str, None]:
    """In their order, and each once."""
    return dict.fromkeys(_QUERY_KEY.findall(record.url))
