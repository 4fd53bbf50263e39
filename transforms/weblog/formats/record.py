"""What every log format makes of a line."""

from __future__ import annotations

from typing import NamedTuple


class Record(NamedTuple):
    """One request. A missing value is "", never "-", and no text holds a control character (see rows.visible)."""

    time_ms: int
    ip: str  # the client, after trusted proxies; no port, and one spelling for an IPv6 address
    user_name: str
    cookie_id: str
    host: str  # lower case, no port
    method: str
    url: str  # path and query string; the host of an absolute URL is in `host`
    status: str  # three digits
    bytes_sent: str  # digits that fit a BIGINT
    referrer: str
    user_agent: str
    logs_agent: bool  # the format has a field for the agent, so an empty one means that none was sent
    logs_referrer: bool  # the same for the referrer; false for click events, which never list assets
    response_ms: str = ""  # digits: whole milliseconds
    content_type: str = ""  # of the response; lower case, no parameters
    fetch_dest: str = ""  # the Sec-Fetch-Dest header, in lower case
    fetch_purpose: str = ""  # Sec-Purpose, or an older header for prefetches, in lower case


# The reasons that are no sign of a wrong format. All but the first two are of lines that may name a client.
HARMLESS_REASONS = ("blank", "header", "error_log", "other_service", "partial", "subrequest")


class Reject(Exception):
    """The line is no request. `reason` is one short word, such as blank, header, bad_time or unknown_format."""

    def __init__(self, reason: str) -> None:
        self.reason = reason
