"""The kind of network that an address is in: a proxy's, a hosting company's, or a relay for people."""

from __future__ import annotations

import io
import re
from bisect import bisect_right
from collections.abc import Callable
from functools import lru_cache
from ipaddress import ip_network
from socket import AF_INET, AF_INET6, inet_pton
from typing import Any

from .. import rows
from ..formats.addresses import UNIX_SOCKET
from ..formats.networks import NETWORKS
from ..settings import SettingsError
from . import owners, ranges

# Through these Chrome fetches the first results of a Google search, before anyone has clicked on one.
_PREFETCH_PROXY = "72.14.201.0/24 162.120.128.0/17 193.186.4.0/24 2001:4860:7::/48"


def network_finder(asn_database: bytes | None) -> Callable[[str], str]:
    """From an address to "cloudflare", "private", "prefetch_proxy", "hosting", "relay" or ""."""
    by_owner = _users_kinds(asn_database) if asn_database else _shipped_kind

    # Asking `addresses.network_name` about each client would cost a tenth of the cleaning.
    published = sorted(
        (_packed(str(network[0])), _packed(str(network[-1])), name)
        for name, listed in (NETWORKS | {"prefetch_proxy": _PREFETCH_PROXY}).items()
        for network in map(ip_network, listed.replace(UNIX_SOCKET, "").split())
    )
    firsts = [first for first, _, _ in published]

    def network(ip: str) -> str:
        try:
            packed = _packed(ip)
        except OSError:  # a host name
            return "private" if ip == UNIX_SOCKET else ""
        first, last, name = published[bisect_right(firsts, packed) - 1]
        return name if first <= packed <= last else by_owner(ip)

    return network


def _packed(ip: str) -> bytes:
    """IPv4 sorts before IPv6."""
    return b"6" + inet_pton(AF_INET6, ip) if ":" in ip else b"4" + inet_pton(AF_INET, ip)


def _shipped_kind(ip: str) -> str:
    """The table holds the AS numbers of the listed owners, and of those that their names show to be hosting."""
    number = ranges.shipped("owners")(ranges.key(ip) or 0)
    return owners.listed().get(number, "hosting") if number else ""


def _users_kinds(database: bytes) -> Callable[[str], str]:
    import maxminddb

    file: Any = io.BytesIO(database)
    file.name = "bots.asn_database"
    try:
        reader = maxminddb.Reader(file, maxminddb.MODE_FD)
    except (maxminddb.InvalidDatabaseError, ValueError, TypeError, LookupError):
        raise SettingsError("bots.asn_database is not a .mmdb file. If it is a .gz or .tar.gz, unpack it.") from None
    if re.search("City|Country", kind := reader.metadata().database_type):
        raise SettingsError(f"bots.asn_database is {rows.visible(kind)}, which names no networks. Use an ASN one.")
    kind_of_owner = lru_cache(maxsize=1 << 14)(owners.kind)

    def kind_of(ip: str) -> str:
        try:
            record: Any = reader.get(ip)
        except ValueError:  # an IPv6 address and an IPv4 database
            record = None
        if not record:
            return _shipped_kind(ip)
        number = str(record.get("autonomous_system_number") or record.get("asn")).removeprefix("AS")
        name = record.get("autonomous_system_organization") or record.get("as_name") or record.get("name")
        return kind_of_owner(int(number) if number.isdecimal() else 0, str(name))

    return kind_of
