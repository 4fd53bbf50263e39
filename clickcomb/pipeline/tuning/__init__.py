"""`tune`: the settings that a log calls for, where the stages cannot work it out by themselves."""

import copy
from functools import reduce
from typing import Any

from ...common.days import EVERY_DAY, DayRange
from ...warehouse import settings_text
from ...warehouse.session import Warehouse
from . import server

_WORTH_A_WARNING = 0.1


def tune(warehouse: Warehouse) -> str:
    """The settings as they were given, with the proposals added."""
    warehouse.require_existing()
    settings: dict[str, Any] = copy.deepcopy(warehouse.given_settings)
    comments: dict[tuple[str, ...], list[str]] = {}
    for proposal in (*server.time_zone(warehouse), *server.proxies(warehouse, EVERY_DAY)):
        if proposal.value is not None:
            *tables, name = proposal.key
            reduce(lambda outer, inner: outer.setdefault(inner, {}), tables, settings)[name] = proposal.value
            comments[proposal.key] = [proposal.comment]
    opening = (
        "To apply these settings: clickcomb --config THIS_FILE run" if comments else "The data calls for no change."
    )
    return settings_text.as_toml(opening, settings, comments)


def warnings(warehouse: Warehouse, days: DayRange) -> list[str]:
    """For each proxy that hides the clients of over a tenth of the pageviews."""
    return [
        proposal.comment
        + (f" `clickcomb tune` prints the setting, {'.'.join(proposal.key)}." if proposal.value else "")
        for proposal in server.proxies(warehouse, days)
        if proposal.share > _WORTH_A_WARNING
    ]
