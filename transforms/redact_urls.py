"""Redacts rows that were built without today's redaction, and can no longer be built again.

In:  a number N, then N columns to redact, then any others.
Out: whether anything changed, and then the row from its second column on.

    printf '1\\t/login?token=abc\\t200\\n' | python3 redact_urls.py
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache

from weblog import redaction, rows, site
from weblog.settings import Settings


def redact_urls(lines: Iterable[str], settings: Settings) -> Iterator[str]:
    redact = lru_cache(1 << 15)(redaction.redactor(settings))
    for line in lines:
        count, *fields = line.removesuffix("\n").split("\t")
        redacted = [*map(redact, fields[: int(count)]), *fields[int(count) :]]
        yield "\t".join((rows.FALSE if redacted == fields else rows.TRUE, *redacted)) + "\n"


if __name__ == "__main__":
    rows.pipe("redact_urls.py", lambda lines: redact_urls(lines, site.settings()))
