"""The kind of network that an autonomous system is: by owners.txt, or else by its owner's name."""

from __future__ import annotations

import pkgutil
import re
from functools import cache

_HOSTING = re.compile(
    r"host(?:ing|er|ed|s?\b)|\bhost|cloud|server|data ?cent(?:er|re)|vps|\bvds|\bidc\b|\bcolo(?:cation|crossing)?\b"
    r"|\bdedi(?:cated)?\b|leaseweb|rackspace|hospedagem|sunucu",
    re.I,
)
# The words above also occur in the names of schools, towns and internet providers.
_ACCESS = re.compile(
    r"universi|college|school|\bcity of|\bcounty|hospital|ministry|government|\bs(?:ain)?t\.? cloud|observer|\bghost\b"
    r"|hoste(?:l|ss)|broadband|banda larga|wi-?fi|wireless|\bfib(?:er|re|ra)\b|\bcable|\bisp\b|provedor|telecomunica",
    re.I,
)


def kind(number: int, name: str) -> str:
    """Either hosting or relay, or empty for people's own connections."""
    return listed().get(number, "hosting" if _HOSTING.search(name) and not _ACCESS.search(name) else "")


@cache
def listed() -> dict[int, str]:
    kinds: dict[int, str] = {}
    section = ""
    for line in (pkgutil.get_data(__name__, "owners.txt") or b"").decode().splitlines():
        if line.startswith("["):
            section = line.strip("[]").replace("access", "")
        elif not line.startswith("#"):
            kinds.update((int(number), section) for number in line.partition(":")[2].split())
    return kinds
