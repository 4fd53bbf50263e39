"""`tune`: the settings that a warehouse's own requests call for."""

import copy
from collections.abc import Iterator
from functools import reduce
from typing import Any

from ...common.days import EVERY_DAY, DayRange
from ...warehouse import settings_text
from ...warehouse.session import Warehouse
from . import hosts, sample, server, urls
from .sample import Proposal

_REQUESTS_TO_TUNE, _REQUESTS_TO_WARN = 200_000, 6000
_WORTH_A_WARNING = 0.1


def tune(warehouse: Warehouse) -> str:
    """The settings as they were given, with the proposals added."""
    warehouse.require_existing()
    settings: dict[str, Any] = copy.deepcopy(warehouse.given_settings)
    comments: dict[tuple[str, ...], list[str]] = {}
    for proposal in (*server.time_zone(warehouse), *_proposals(warehouse, EVERY_DAY, _REQUESTS_TO_TUNE)):
        *tables, name = proposal.key
        table = reduce(lambda outer, inner: outer.setdefault(inner, {}), tables, settings)
        if proposal.extends is None:
            table[name] = proposal.values[0]
        else:  # a list that is given replaces its default, so that is written out
            so_far = table[name] if proposal.key in comments else proposal.extends
            table[name] = [*so_far, *proposal.values]
        comments.setdefault(proposal.key, []).append(f"{proposal.evidence} {proposal.effect}")
    opening = (
        "To apply these settings: clickcomb --config THIS_FILE run" if comments else "The data calls for no change."
    )
    return settings_text.as_toml(opening, settings, comments)


def warnings(warehouse: Warehouse, days: DayRange, visits: int = 0) -> list[str]:
    """For each setting that would move the pageviews, the visits or their sources by over a tenth."""
    by_key: dict[tuple[str, ...], list[Proposal]] = {}
    for proposal in _proposals(warehouse, days, _REQUESTS_TO_WARN, visits):
        # Patterns add up, whichever list they go in.
        by_key.setdefault(() if proposal.key in urls.KEYS else proposal.key, []).append(proposal)
    worth = (found for found in by_key.values() if sum(proposal.share for proposal in found) > _WORTH_A_WARNING)
    return list(map(_warning, worth))


def _warning(found: list[Proposal]) -> str:
    largest = max(found, key=lambda proposal: proposal.share)
    said = f"{largest.evidence} {largest.effect}"
    if largest.key in urls.KEYS:
        said += " Counting such requests as pages also makes people look like robots."
    if not largest.values:  # the setting is made already
        return said
    more = f", and {len(found) - 1} more like it" if found[1:] else ""
    return f"{said} `clickcomb tune` prints the setting, {'.'.join(largest.key)}{more}."


def _proposals(warehouse: Warehouse, window: DayRange, requests: int, visits: int = 0) -> Iterator[Proposal]:
    if found := sample.take(warehouse, window, requests, visits):
        yield from server.proposals(warehouse, found)
        yield from hosts.proposals(warehouse, found)
        yield from urls.proposals(warehouse.settings, found)
