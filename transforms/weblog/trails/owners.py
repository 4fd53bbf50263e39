"""One person behind several visitor_ids: before and after a login, on a new address, or through a prefetch proxy."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator

from ..settings import Visits
from .steps import LOGGED_LATE_MS, OWN, Step, Trail

_HANDOVER_MS = 300_000  # also how long Chrome keeps a prefetched page
_LOADING_MS = 10_000
_MOST_TO_SEARCH = 2000


def link_logins(batch: list[Step], max_gap_ms: int) -> None:
    """Gives anonymous requests to the login or cookie that their client shows next, before a pause."""
    anonymous: dict[str, list[Step]] = {}
    last_seen: dict[tuple[str, str], int] = {}
    for step in batch:
        waiting = anonymous.setdefault(step.client_id, [])
        if waiting and step.time_ms - waiting[-1].time_ms > max_gap_ms:
            waiting.clear()
        if step.visitor_id == step.client_id:
            waiting.append(step)
            continue
        # One who was here already is someone else behind the same address.
        seen_ms = last_seen.get((step.client_id, step.visitor_id))
        if waiting and (seen_ms is None or waiting[0].time_ms - seen_ms > max_gap_ms):
            for earlier in waiting:
                earlier.revise(visitor_id=step.visitor_id)
            waiting.clear()
        last_seen[step.client_id, step.visitor_id] = step.time_ms


class Timeline:
    """Steps by their path, in the order of time."""

    def __init__(self, steps: Iterable[Step]) -> None:
        self._by_path: dict[str, tuple[list[int], list[Step]]] = {}
        for step in steps:
            times, found = self._by_path.setdefault(step.path, ([], []))
            times.append(step.time_ms)
            found.append(step)

    def before(self, path: str, time_ms: int, within_ms: int) -> list[Step]:
        """At most the latest hundred."""
        times, steps = self._by_path.get(path, ([], []))
        end = bisect_right(times, time_ms + 2000)
        return steps[max(end - 100, bisect_left(times, time_ms - within_ms)) : end]


def link_addresses(batch: list[Step], trails: dict[str, Trail], rules: Visits) -> set[str]:
    """Explains each referrer that its visitor never asked for by what another address with the same agent did.

    Gives the visitors whose pages had their assets fetched by another address.
    """
    max_gap_ms = rules.max_gap_seconds * 1000
    orphans = sorted((step for trail in trails.values() for step in _orphans(trail, max_gap_ms)), key=_time)
    if not orphans:
        return set()
    pages = Timeline(step for step in batch if step.kind == "page")
    ahead = Timeline(step for step in batch if "prefetch" in (step.kind, step.role) and step.origin not in ("", OWN))
    is_by_address = {"ip", "user_agent"} <= set(rules.visitor) <= {"ip", "user_agent", "host"}
    claimed: set[Step] = set()
    explained: set[tuple[str, str]] = set()
    helped: set[str] = set()
    for step in orphans:
        if (key := (step.visitor_id, step.parent)) in explained:
            continue
        if offers := [offer for offer in ahead.before(step.parent, step.time_ms, _HANDOVER_MS) if offer not in claimed]:
            claimed.add(offer := offers[-1])
            explained.add(key)
            if step.kind == "asset":
                step.open_as(offer.url, offer.referrer, offer.origin)
            else:
                offer.open_as(offer.url, offer.referrer, offer.origin)
                _hand_over([offer], step.visitor_id, trails)
        elif step.kind == "asset":
            helped.update(page.visitor_id for page in pages.before(step.parent, step.time_ms, _LOADING_MS)[-1:])
        elif step.kind == "page" and is_by_address:
            earlier = pages.before(step.parent, step.time_ms, max_gap_ms)
            if len({page.visitor_id for page in earlier}) == 1 and _goes_on(earlier[-1], step, trails, max_gap_ms):
                _hand_over(_run_from(step, trails[step.visitor_id], max_gap_ms), earlier[-1].visitor_id, trails)
    return helped


def _time(step: Step) -> int:
    return step.time_ms


def _orphans(trail: Trail, max_gap_ms: int) -> Iterator[Step]:
    """The steps that name a page which the visitor never asked for, and that no page of their own can have caused."""
    paths = {step.path for step in trail}
    if unexplained := [step for step in trail if step.parent and step.parent not in paths and not step.bot_reason]:
        views = [step.time_ms for step in trail if step.kind == "page"]
        for step in unexplained:
            # A strict referrer policy makes / of every page.
            quiet_ms = max_gap_ms if step.parent == "/" else _LOADING_MS
            until_ms = step.time_ms - 1 if step.kind == "page" else step.time_ms + LOGGED_LATE_MS
            if bisect_left(views, step.time_ms - quiet_ms) == bisect_right(views, until_ms):
                yield step


def _goes_on(page: Step, step: Step, trails: dict[str, Trail], max_gap_ms: int) -> bool:
    """Whether the one visitor's pages end with `page`, just as the other's begin with `step`."""
    theirs, ours = trails[page.visitor_id], trails[step.visitor_id]
    if len(theirs) + len(ours) > _MOST_TO_SEARCH or (page.network == "hosting") != (step.network == "hosting"):
        return False
    start_ms = step.time_ms
    return (
        theirs is not ours
        and 0 < start_ms - page.time_ms <= min(_HANDOVER_MS, max_gap_ms)
        and not any(s.kind == "page" and page.time_ms < s.time_ms <= start_ms + max_gap_ms for s in theirs)
        and not any(s.kind == "page" and start_ms - max_gap_ms <= s.time_ms < start_ms for s in ours)
    )


def _run_from(first: Step, trail: Trail, max_gap_ms: int) -> list[Step]:
    run = [first]
    for step in trail[trail.index(first) + 1 :]:
        if step.time_ms - run[-1].time_ms > max_gap_ms:
            break
        run.append(step)
    return run


def _hand_over(steps: list[Step], visitor_id: str, trails: dict[str, Trail]) -> None:
    former, moved = steps[0].visitor_id, set(steps)
    trails[former] = [step for step in trails[former] if step not in moved]
    trails[visitor_id] = sorted(trails[visitor_id] + steps, key=_time)
    for step in steps:
        step.revise(visitor_id=visitor_id)
