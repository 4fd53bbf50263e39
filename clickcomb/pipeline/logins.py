"""Finds the lines without a name that belong to a user, such as the pages of a visit before its login."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from ..ingest import eraser
from ..transforms.weblog import formats, pauses
from ..warehouse.session import Warehouse
from . import erase

_FURTHEST_MS = 2 * 3_600_000  # from a line that has their name
_AGENTS_OF_A_PROXY = 20


class Visits(NamedTuple):
    spans: list[tuple[str, list[int]]]  # a client, and the times between which its nameless lines are theirs
    proxies: list[str]  # the addresses at which that cannot be told


def visits(warehouse: Warehouse, users: list[str]) -> Visits:
    def is_theirs(record: formats.Record) -> bool:
        return record.user_name in users or record.cookie_id in users

    theirs = list(filter(is_theirs, erase.records(warehouse))) if users else []
    address_of = {eraser.client(each, cookie): each.ip for each in theirs for cookie in (each.cookie_id, "")}
    agents: dict[str, set[str]] = {address: set() for address in address_of.values()}
    # For each time, whether the line is theirs; None if it has no name.
    lines: defaultdict[str, dict[int, bool | None]] = defaultdict(dict)
    for record in erase.records(warehouse) if theirs else ():
        if record.ip in agents and len(agents[record.ip]) < _AGENTS_OF_A_PROXY:
            agents[record.ip].add(record.user_agent)
        whose = is_theirs(record) or (False if record.user_name else None)
        for cookie in {record.cookie_id} if whose is None else {record.cookie_id, ""}:
            if (client := eraser.client(record, cookie)) in address_of and lines[client].get(record.time_ms) is None:
                lines[client][record.time_ms] = whose
    proxies = [
        address
        for address in sorted(agents)
        if len(agents[address]) == _AGENTS_OF_A_PROXY or formats.addresses.network_name(address) == "cloudflare"
    ]
    gap_ms = warehouse.settings.visits.max_gap_seconds * 1000
    clients = (client for client in sorted(lines) if address_of[client] not in proxies)
    return Visits([(client, span) for client in clients for span in _spans(lines[client], gap_ms)], proxies)


def _spans(lines: dict[int, bool | None], gap_ms: int) -> Iterator[list[int]]:
    """Within each visit, a line goes with the nearest one that has a name."""
    gaps, runs = pauses.Pauses(gap_ms), list[list[int]]()
    for time_ms in sorted(lines):
        if gaps.starts_run("", time_ms):
            runs.append([])
        runs[-1].append(time_ms)
    for run in runs:
        named = [time_ms for time_ms in run if lines[time_ms] is not None]

        def is_theirs(time_ms: int, named: list[int] = named) -> bool:
            at = bisect_left(named, time_ms)
            nearest = min(named[max(0, at - 1) : at + 1], key=lambda other: abs(other - time_ms))
            return bool(lines[nearest]) and abs(nearest - time_ms) <= _FURTHEST_MS

        for is_wanted, times in groupby(run if named else (), is_theirs):
            if is_wanted and (span := list(times)):
                yield [span[0], span[-1]]
