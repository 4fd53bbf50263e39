"""The sites that send visitors: those of sources.txt, and those that [referrers] adds."""

from __future__ import annotations

import pkgutil
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from ..settings import Referrer, Settings, require_each
from . import hosts

KINDS = ("search", "social", "video", "shopping", "email", "ai", "ad", "referral", "detour")
_HOST_PATTERN = r"(\*\.)?\w[\w-]*(\.[\w-]+)*(\.\*)?"
# What a final `.*` stands for: .com, .de, .co.uk, .com.br and the like.
_ENDING = re.compile(r"\.(?:com|(?:com?\.)?[a-z]{2})$")
# Providers, schools and companies run their own webmail, and name its host alike.
_WEBMAIL = re.compile(
    r"(?:^|\.)(?:[\w-]*mail(?!man|ing)|owa\b|outlook|roundcube|zimbra|poczta|posta\b|correo|courriel|messagerie)"
    r"[\w-]*\.(?!(?:com?|org|net)\.)[\w-]+\.\w"
)
_UNNAMED = "-"


class Source(NamedTuple):
    name: str
    kind: str
    search_keys: tuple[str, ...] = ()


class Sources:
    def __init__(self, settings: Settings) -> None:
        for name, referrer in settings.referrers.items():
            require_each("referrers", [name], r"[^\x00-\x1f\x7f-\x9f]+", "a name on one line")
            require_each(f"referrers.{name}.kind", [referrer.kind], "|".join(KINDS), f"one of {', '.join(KINDS)}")
            require_each(f"referrers.{name}.hosts", referrer.hosts, _HOST_PATTERN, 'a host such as "example.com"')
        self._by_host: dict[str, Source] = {}
        self._by_name: dict[str, Source] = {}
        for name, referrer in built_in():
            self._by_name.setdefault(name.lower(), self._add(name, referrer))
        del self._by_name[_UNNAMED]
        for name, referrer in settings.referrers.items():
            self._by_name[name.lower()] = self._add(name, referrer)
        self.of_host = lru_cache(maxsize=1 << 14)(self._find)

    def _add(self, name: str, referrer: Referrer) -> Source:
        source = Source(name, referrer.kind, tuple(key.lower() for key in referrer.search_keys))
        self._by_host.update((host.lower().removeprefix("www."), source) for host in referrer.hosts)
        return source

    def _find(self, host: str) -> Source:
        """The entry that names the host most closely. An unknown host is a source under its own name."""
        for depth, (domain, anywhere) in enumerate(zip(hosts.domains(host), hosts.domains(_ENDING.sub(".*", host)))):
            for key in (f"*.{domain}", f"*.{anywhere}", domain, anywhere) if depth else (domain, anywhere):
                if source := self._by_host.get(key):
                    return _unlisted(host) if source.name == _UNNAMED else source
        return _unlisted(host)

    def of_tag(self, utm_source: str) -> Source:
        """A utm_source may give a source's name or its host."""
        return self._by_name.get(utm_source.lower()) or self.of_host(hosts.host_of(utm_source))


def _unlisted(host: str) -> Source:
    return Source(host, "email" if _WEBMAIL.search(host[-253:]) else "referral" if host else "")


def built_in() -> Iterator[tuple[str, Referrer]]:
    kind = ""
    for line in (pkgutil.get_data(__name__, "sources.txt") or b"").decode().splitlines():
        if line.startswith("["):
            kind = line.strip("[]")
        elif line and not line.startswith("#"):
            name, _, rest = line.partition(":")
            names, _, keys = rest.partition("?")
            yield name, Referrer(tuple(names.split()), kind, tuple(keys.split()))
