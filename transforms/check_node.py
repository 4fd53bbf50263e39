"""Whether this Python can run the other scripts: it loads them, their libraries and the site's settings.

In:  anything.
Out: one row, with Python's version.

    python3 check_node.py < /dev/null
"""

from __future__ import annotations

import platform
from collections.abc import Iterable, Iterator

from clean_log import clean
from describe_visits import describe_visits
from find_visits import find_visits
from follow_trails import follow_trails
from judge_visitors import judge_visitors
from weblog import rows, site


def check(lines: Iterable[str]) -> Iterator[str]:
    list(lines)  # Hive takes a script that leaves its input unread as failed
    settings, zone = site.settings(), site.zone()
    yield from clean([], settings, zone, site.read(site.GEO), site.read(site.ASN))
    yield from follow_trails([], settings)
    yield from judge_visitors([], settings)
    yield from find_visits([], settings, zone)
    yield from describe_visits([], settings)
    yield f"Python {platform.python_version()}\n"


if __name__ == "__main__":
    rows.pipe("check_node.py", check)
