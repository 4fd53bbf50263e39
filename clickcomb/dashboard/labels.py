"""Numbers, days and names as the page writes them."""

from collections.abc import Callable
from datetime import date, datetime, timedelta
from typing import Any

from ..common.phrases import count

NOTHING = "\N{EN DASH}"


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


def span(days: tuple[str, str]) -> str:
    return " to ".join(dict.fromkeys(map(day, days)))


def hours(amount: int) -> str:
    return count(amount // 24, "day") if amount > 72 and amount % 24 == 0 else count(amount, "hour")


def hours_of(part: int, whole: int) -> str:
    return f"{part:,} of {count(whole, 'hour')}"


def moment(time: datetime) -> str:
    return f"{time.day} {time:%b %Y %H:%M}"


def stretch(start: datetime, end: datetime) -> str:
    """Whole days are named as days."""
    if start.hour == end.hour == 0:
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
    """From a message for the terminal."""
    return message[:1].upper() + message[1:]


def heading(name: str) -> str:
    """Of a metric or dimension."""
    return _HEADINGS.get(name) or name.replace("_", " ").capitalize()


def figure(value: Any, metric: str) -> str:
    return _FORMATS.get(metric, number)(value)


def text(value: object) -> str:
    """A dimension's value, as a filter takes it."""
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def value(given: object, dimension: str) -> str:
    """A dimension's value, as the page shows it."""
    if given is None:
        return _NO_VALUE.get(dimension, "(unknown)")
    return text(given).replace("_", " ") if dimension == "bot_reason" else _NEIGHBOURS.get(text(given), text(given))


def column(name: str) -> str:
    return _COLUMNS.get(name) or heading(name)


def cell_class(name: str, is_record: bool) -> str:
    """A phone leaves out the optional columns."""
    if is_record:
        return {"entry_page": "text grows", "channel": "text optional", "device": "text optional"}.get(name, "")
    return "optional" if name in _OPTIONAL else ""


def brief(amount: float, digits: int = 0) -> str:
    """For an axis or a small cell."""
    for least, unit in ((10**6, "M"), (10**3, "k")):
        if amount >= least * 0.9995:
            return f"{amount / least:.3g}{unit}"
    return f"<{10**-digits:g}" if amount and not round(amount, digits) else f"{round(amount, digits):g}"


def level(amount: float, metric: str) -> str:
    if metric == "mean_duration_seconds":
        return f"{amount:,.0f}s"
    return percent(amount) if metric == "bounce_rate" else brief(amount)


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
}
_FORMATS: dict[str, Callable[[Any], str]] = {
    "pages_per_visit": lambda value: number(value, 2),
    "bounce_rate": lambda value: percent(value, 1),
    "conversion_rate": lambda value: percent(value, 1),
    "share": percent,
    "mean_duration_seconds": duration,
    "mean_stay_seconds": duration,
    "event_value": lambda value: number(value, 2),
    "bytes_sent": lambda value: size(value or 0),
    "median_response_ms": milliseconds,
    "p95_response_ms": milliseconds,
}
_COLUMNS = {"bounce_rate": "Bounce", "pageviews": "Views", "is_confirmed": "Verdict", "path": "URL"}
_NEIGHBOURS = {"(entry)": "(began here)", "(exit)": "(left the site)"}
_NO_VALUE = {"bot_name": "(unnamed)", "section": "(none)", "site_search": "(none)"}
_OPTIONAL = ("bounce_rate", "mean_stay_seconds", "bytes_sent", "median_response_ms")
