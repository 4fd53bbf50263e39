"""Numbers, days and names as the page writes them."""

import re
from collections.abc import Callable, Mapping
from datetime import date, datetime, timedelta
from typing import Any

from ..common.phrases import count

NOTHING = "\N{EN DASH}"
RATES = ("bounce_rate", "mean_stay_seconds", "median_response_ms", "p95_response_ms")  # that few rows can sway
UNITS = {"visits": "visit", "pageviews": "view", "timed_views": "view"}  # the counts that they rest on
_QUOTED = r"""(?<!\w)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""  # text from a log or a reader, as repr writes it


def number(value: float | None, digits: int = 0) -> str:
    return NOTHING if value is None else f"{value:,.{digits}f}"


def percent(value: float | None, digits: int = 0) -> str:
    if value is None:
        return NOTHING
    least = 10 ** -(digits + 2)
    if 0 < value <= least / 2:
        return f"<{least:.{digits}%}"
    return f">{1 - least:.{digits}%}" if 1 - least / 2 <= value < 1 else f"{value:,.{digits}%}"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return NOTHING
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes}m {rest:02}s" if minutes else f"{rest}s"


def size(count: float) -> str:
    units = ("B", "kB", "MB", "GB", "TB", "PB")
    power = min((len(str(int(count))) - 1) // 3, len(units) - 1)
    return f"{count / 1000**power:,.{1 if power else 0}f} {units[power]}"


def day(text: str) -> str:
    parsed = date.fromisoformat(text)
    return f"{parsed.day} {parsed:%b %Y}"


def with_days(text: str) -> str:
    """From a sentence for the terminal, which has its days as yyyy-MM-dd. What it quotes stays as it is."""

    def written(found: re.Match[str]) -> str:
        try:
            return day(found[0])
        except ValueError:
            return found[0]

    return re.sub(rf"{_QUOTED}|(?:(?<![^ ])|(?<= \())\d{{4}}-\d\d-\d\d\b", written, text)


def with_commands(text: str) -> list[tuple[str, bool]]:
    """The parts of a sentence for the terminal, each with whether it is a command, which stands between backticks."""
    parts = re.findall(rf"`([^`]+)`|({_QUOTED}|\w+|(?s:.))", text)
    return [(command or words, bool(command)) for command, words in parts]


def span(days: tuple[str, str]) -> str:
    return " to ".join(dict.fromkeys(map(day, days)))


def hours(amount: int) -> str:
    return count(amount // 24, "day") if amount > 72 and amount % 24 == 0 else count(amount, "hour")


def time_span(time: timedelta) -> str:
    """To the minute for a few hours, and to the hour beyond."""
    whole, minutes = divmod(round(time / timedelta(minutes=1)), 60)
    if whole >= 6 or (whole and not minutes):
        return count(round(time / timedelta(hours=1)), "hour")
    return f"{count(whole, 'hour')} " * bool(whole) + (count(minutes, "minute") if minutes else "under a minute")


def part_of(time: timedelta, whole: int) -> str:
    """Of so many hours."""
    return f"{re.sub(' hours?$', '', time_span(time))} of {count(whole, 'hour')}"


def moment(time: datetime) -> str:
    return f"{time.day} {time:%b %Y %H:%M}"


def stretch(start: datetime, end: datetime) -> str:
    """Whole days are named as days."""
    if start.time() == end.time() == datetime.min.time() and start < end:
        return span((f"{start:%Y-%m-%d}", f"{end - timedelta(1):%Y-%m-%d}"))
    return f"{moment(start)} to {f'{end:%H:%M}' if start.date() == end.date() else moment(end)}"


def bucket_key(start: datetime, grain: str) -> str:
    """As `query` spells it."""
    return start.strftime({"hour": "%Y-%m-%d %H", "month": "%Y-%m"}.get(grain, "%Y-%m-%d"))


def bucket(start: datetime, grain: str) -> str:
    date_only = f"{start.day} {start:%b %Y}"
    named = {"hour": moment(start), "day": f"{start:%a} {date_only}", "week": f"Week of {date_only}"}
    return named.get(grain, f"{start:%B %Y}")


def tick(start: datetime, grain: str) -> str:
    if grain == "month":
        return f"{start:%b %Y}"
    return f"{start:%H:%M}" if start.hour else f"{start.day} {start:%b}"


def milliseconds(value: float | None) -> str:
    return NOTHING if value is None else f"{value:,.0f} ms" if value < 1000 else f"{value / 1000:,.1f} s"


def sentence(message: str) -> str:
    """From a message for the terminal. It may begin with a file's name, which stays as it is."""
    return message if re.match(r"\S*[./]\w", message) else message[:1].upper() + message[1:]


def heading(name: str) -> str:
    """Of a metric or dimension."""
    if name.startswith("visit."):
        return f"{heading(name.removeprefix('visit.'))} of the visit"
    return _HEADINGS.get(name) or name.replace("_", " ").replace(".", ": ").capitalize()


def figure(value: Any, metric: str) -> str:
    if metric not in _FORMATS and value is not None and value % 1:  # the sum of a lookup's column
        return number(value, 2)
    return _FORMATS.get(metric, number)(value)


def text(value: object) -> str:
    """A dimension's value, as a filter takes it."""
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def value(given: object, dimension: str) -> str:
    """A dimension's value, as the page shows it."""
    if given is None:
        return _NO_VALUE.get(dimension, "(unknown)")
    return text(given).replace("_", " ") if dimension == "bot_reason" else _NEIGHBOURS.get(text(given), text(given))


def segment(dimension: str, given: str) -> str:
    """For the middle of a sentence."""
    shown = given if len(given) <= _LONGEST_SEGMENT else f"{given[:_LONGEST_SEGMENT]}\N{HORIZONTAL ELLIPSIS}"
    name = "robot rule" if dimension == "bot_reason" else heading(dimension)
    return _SEGMENTS.get((dimension, given)) or f"the {name if name.isupper() else name.lower()} {shown}"


def verdict(row: Mapping[str, Any]) -> str:
    return "Robot" if row["is_bot"] else "Person" if row["is_confirmed"] else "Unconfirmed"


def cell(row: Mapping[str, Any], dimension: str) -> str:
    """What a list shows of a row's dimension, and so what its search finds."""
    given = row[dimension]
    match dimension:
        case "day":
            return day(given)
        case "start_local" | "time_local":
            return f"{day(given[:10])} {given[11 : 16 if dimension == 'start_local' else 19]}"
        case "is_confirmed":
            return verdict(row)
        case "is_bot":
            return str(row["bot_name"] or "Robot") if given else "Person"
    return row.get("label") or value(given, dimension)


def headline(name: str, on_pages: bool) -> str:
    """Under a filter on pages, pageviews are of those pages, and the other figures of the whole visits."""
    return _ON_PAGES[name] if on_pages and name in _ON_PAGES else heading(name)


def points(weight: int) -> str:
    return f"{weight:+}".replace("-", "\N{MINUS SIGN}") if weight else "0"


def column(name: str) -> str:
    return _COLUMNS.get(name) or heading(name)


def brief(amount: float, digits: int = 0) -> str:
    """For an axis or a small cell."""
    for least, unit in ((10**6, "M"), (10**3, "k")):
        if amount >= least * 0.9995:
            return f"{amount / least:.3g}{unit}"
    return f"<{10**-digits:g}" if amount and not round(amount, digits) else f"{round(amount, digits):g}"


def level(amount: float, metric: str) -> str:
    if metric.endswith("_seconds"):
        return f"{amount:,.0f}s"
    return percent(amount) if metric.endswith("_rate") else brief(amount)


_HEADINGS = {
    "pages_per_visit": "Pages a visit",
    "mean_duration_seconds": "Mean visit",
    "mean_stay_seconds": "Mean stay",
    "conversion_rate": "Rate",
    "conversions": "Reached",
    "timed_views": "Views",
    "event_value": "Value",
    "bytes_sent": "Sent",
    "median_response_ms": "Median",
    "p95_response_ms": "Slowest 5%",
    "referrer_source": "Referring site",
    "utm_campaign": "Campaign",
    "utm_source": "Campaign source",
    "os": "System",
    "bot_name": "Robot",
    "bot_class": "Kind of robot",
    "bot_reason": "Found by",
    "is_bot": "Robot",
    "is_confirmed": "Confirmed person",
    "start_local": "Began",
    "time_local": "Time",
    "is_new": "New visitor",
    "source": "Log source",
    "duration_seconds": "Seconds of the visit",
    "mean_engaged_seconds": "Engaged time",
    "by_people": "People's",
    "linked_from": "Linked from",
    "kind": "Kind of request",
    "path": "URL",
    "visitor_id": "Visitor",
}
_LONGEST_SEGMENT = 120
_SEGMENTS = {
    ("is_new", "true"): "new visitors",
    ("is_new", "false"): "returning visitors",
    ("is_confirmed", "true"): "confirmed people",
    ("is_confirmed", "false"): "unconfirmed visitors",
    ("is_bot", "true"): "robots",
    ("is_bot", "false"): "people",
}
_ON_PAGES = {
    "pageviews": "Views of the chosen pages",
    "pages_per_visit": "Pages a visit, chosen or not",
}
_FORMATS: dict[str, Callable[[Any], str]] = {
    "pages_per_visit": lambda value: number(value, 2),
    "bounce_rate": lambda value: percent(value, 1),
    "conversion_rate": lambda value: percent(value, 1),
    "engagement_rate": lambda value: percent(value, 1),
    "share": percent,
    "mean_engaged_seconds": duration,
    "mean_duration_seconds": duration,
    "mean_stay_seconds": duration,
    "event_value": lambda value: number(value, 2),
    "bytes_sent": lambda value: size(value or 0),
    "median_response_ms": milliseconds,
    "p95_response_ms": milliseconds,
}
_COLUMNS = {"bounce_rate": "Bounce", "pageviews": "Views", "is_confirmed": "Verdict", "is_bot": "Who"}
_NEIGHBOURS = {"(entry)": "(began here)", "(exit)": "(left the site)"}
_NO_VALUE = {"bot_name": "(unnamed)", "section": "(none)", "site_search": "(none)", "linked_from": "(no link)"}
