"""Whether a robot that bears a famous name came from its operator's own network."""

from __future__ import annotations

import re
from functools import lru_cache
from ipaddress import ip_network
from typing import NamedTuple

from .. import rows
from . import ranges


class Operator(NamedTuple):
    robots: str  # a pattern for the start of bot_name
    published: str = ""  # networks from which only the operator's robots come
    own: tuple[int, ...] = ()  # autonomous systems of which the same holds
    shared: tuple[int, ...] = ()  # those that some of its robots share with its customers' machines


_GOOGLE = (15169, 396982, 19527, 43515, 139070, 139190)
# Each AS number must be in owners.txt. A robot that only rents machines, as most AI crawlers do, cannot be told so.
OPERATORS = (
    Operator(
        "Googlebot|GoogleOther|Storebot-Google|Google-(?:InspectionTool|CloudVertexBot|Extended)",
        "66.249.64.0/20 192.178.4.0/22 2001:4860:4801::/48",
        shared=_GOOGLE,
    ),
    Operator(
        "(?:AdsBot|Mediapartners|APIs|FeedFetcher)-Google|Google-(?:Read-Aloud|Safety|Site-Verification)|GoogleImageProxy",
        "66.102.0.0/20 66.249.64.0/19 72.14.199.0/24 74.125.0.0/16 192.178.0.0/15 209.85.238.0/24 2001:4860:4801::/48",
        shared=_GOOGLE,
    ),
    Operator(
        "bingbot|msnbot|BingPreview|adidxbot",
        "13.66.139.0/24 13.66.144.0/24 40.77.139.0/25 40.77.167.0/24 40.77.177.0/24 40.77.178.0/23 40.77.188.0/22"
        " 40.77.202.0/24 52.167.144.0/24 65.55.210.0/24 157.55.39.0/24 199.30.24.0/23 207.46.13.0/24",
        shared=(8075, 8068, 8069, 8070, 58593),
    ),
    Operator("Applebot", "17.0.0.0/8 2620:149::/32 2a01:b740::/32"),
    Operator("Yandex(?:Bot|Images|Video|News|Favicons|MobileBot|RenderResourcesBot)", own=(13238,)),
    Operator("facebookexternalhit|FacebookBot|meta-(?:external|webindexer)", own=(32934, 63293)),
    Operator("SeznamBot", own=(43037,)),
)
# A CDN or a load balancer hides the address from which the robot came.
_PROXIES = ("cloudflare", "private", "relay")


def is_verified(bot_name: str, ip: str, network: str) -> str:
    """The column is_bot_verified: true, false, or empty where the address cannot tell."""
    operator = _operator(bot_name) if bot_name else None
    if operator is None or network in _PROXIES or (key := ranges.key(ip)) is None:
        return ""
    number = ranges.shipped("owners")(key)
    if number in operator.own or any(first <= key <= last for first, last in _keys(operator.published)):
        return rows.TRUE
    return "" if number in operator.shared else rows.FALSE


@lru_cache(maxsize=1 << 12)
def _operator(bot_name: str) -> Operator | None:
    return next((operator for operator in OPERATORS if re.match(operator.robots, bot_name, re.I)), None)


@lru_cache
def _keys(networks: str) -> list[tuple[int, ...]]:
    return [tuple(ranges.key(str(each[end])) or 0 for end in (0, -1)) for each in map(ip_network, networks.split())]
