"""Follows each visitor through a day: revises what their requests were and whose, and notes the signs that they left.

In:  COLUMNS_IN, sorted by datestr, user_agent, time_ms and place in the log. Unsorted input fails.
Out: COLUMNS_OUT. A row with a `kind` is a revised request. Any other is the trail of one who passes for a browser.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from weblog import rows, site
from weblog.settings import Settings
from weblog.trails import owners, steps
from weblog.trails.behaviour import Behaviour
from weblog.trails.views import ViewRules

COLUMNS_IN = steps.COLUMNS
COLUMNS_OUT = (
    "datestr visitor_id start_ms user_agent signs assets stray_assets"
    " logged_kind kind url referrer raw_day raw_source file_name file_offset"
)


def follow_trails(lines: Iterable[str], settings: Settings) -> Iterator[str]:
    find_parents, views, behaviour = steps.parent_finder(settings), ViewRules(settings), Behaviour(settings)
    for batch in steps.batches(lines):
        if batch[0].client_id:
            owners.link_logins(batch, settings.visits.max_gap_seconds * 1000)
        trails = steps.by_visitor(batch)
        for trail in trails.values():
            find_parents(trail)
            views.set_aside(trail)
        helped = owners.link_addresses(batch, trails, settings.visits) if len(trails) > 1 else set()
        for visitor_id, trail in trails.items():
            views.open_views(trail)
            if unmarked := [step for step in trail if not step.bot_reason]:
                found, assets, strays = behaviour.of(unmarked)
                signs = ",".join(sorted({*found, "assets_elsewhere" if visitor_id in helped else ""} - {""}))
                first = unmarked[0]
                yield (
                    f"{first.datestr}\t{visitor_id}\t{first.time_ms}\t{first.user_agent}\t{signs}\t{assets}\t{strays}"
                    "\t\t\t\t\t\t\t\t\n"
                )
        for step in batch:
            if step.logged_kind and (step.url or step.kind != "asset"):  # not for a row that sums up assets
                opened = f"{step.url}\t{step.referrer}" if step.is_opened else "\t"
                kinds = f"{step.logged_kind}\t{step.kind}"
                yield f"{step.datestr}\t{step.visitor_id}\t\t\t\t\t\t{kinds}\t{opened}\t{step.line}"


if __name__ == "__main__":
    rows.pipe("follow_trails.py", lambda lines: follow_trails(lines, site.settings()))
