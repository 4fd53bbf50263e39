"""The agents and hosts of purged days, without days or addresses.

A visitor_id hashes an address with them, so `forget` needs them to find a person in rows that have only that id.
"""

import json
from collections.abc import Collection

from ..storage import HOME
from ..warehouse.session import Warehouse

PATH = f"{HOME}/agents.json"
Agents = dict[tuple[str, str], str]  # from an agent and a host to the one visitor who had them; "" if there were more


def seen(warehouse: Warehouse, before_day: str) -> Agents:
    """Those that are kept, and those of the rows before that day."""
    found = _read(warehouse)
    for row in warehouse.run("ops/agents", before_day=before_day):
        key, visitor = (row["user_agent"] or "", row["host"] or ""), row["visitor_id"] or ""
        found[key] = visitor if found.get(key, visitor) == visitor else ""
    return found


def keep(warehouse: Warehouse, before_day: str) -> None:
    _write(warehouse, seen(warehouse, before_day))


def drop(warehouse: Warehouse, visitors: Collection[str]) -> None:
    """An agent that only these visitors had could tell who they were."""
    kept = _read(warehouse)
    if len(others := {key: visitor for key, visitor in kept.items() if visitor not in visitors}) < len(kept):
        _write(warehouse, others)


def _read(warehouse: Warehouse) -> Agents:
    rows = json.loads(warehouse.storage.read(PATH)) if warehouse.storage.exists(PATH) else []
    return {(agent, host): visitor for agent, host, visitor in rows}


def _write(warehouse: Warehouse, agents: Agents) -> None:
    warehouse.storage.write(PATH, json.dumps(sorted([*key, visitor] for key, visitor in agents.items())).encode())
