"""Requests to pageviews and events: finds each visit, and numbers its steps.

In:  COLUMNS_IN and then at least one other, sorted by visitor_id, time_ms and place in the log. Unsorted input fails.
Out: COLUMNS_OUT, followed by the row from visitor_id on. One row for each pageview, and one for each event.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from datetime import tzinfo

from weblog import request, rows, site, visits
from weblog.settings import Settings

COLUMNS_IN = " ".join(request.COLUMNS)
COLUMNS_OUT = visits.COLUMNS


def find_visits(lines: Iterable[str], settings: Settings, zone: tzinfo) -> Iterator[str]:
    return visits.placed(request.of_rows(lines, settings), settings, zone)


if __name__ == "__main__":
    rows.pipe("find_visits.py", lambda lines: find_visits(lines, site.settings(), site.zone()))
