"""What the raw lines say of the server: the proxy in front of it, and its time zone."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from ...common.days import EARLIEST_DAY, DayRange
from ...common.errors import InputError
from ...ingest import hints, logfiles, rawfiles
from ...storage import partition_values
from ...transforms.weblog import formats
from ...warehouse import settings
from ...warehouse.session import Warehouse

_LATEST_DAYS = 31
_SAMPLED_FILES = 3
_FEW_ADDRESSES = 8
# For each offset and rule of summer time, a zone that many live in.
_ZONES = """
    Europe/London Europe/Berlin Europe/Athens Europe/Moscow America/New_York America/Chicago America/Denver
    America/Los_Angeles America/Sao_Paulo America/Halifax America/St_Johns America/Anchorage America/Bogota
    America/Mexico_City America/Phoenix America/Caracas America/Santiago Pacific/Honolulu Asia/Shanghai Asia/Tokyo
    Asia/Kolkata Asia/Tehran Asia/Dubai Asia/Karachi Asia/Kabul Asia/Kathmandu Asia/Dhaka Asia/Yangon Asia/Jakarta
    Africa/Lagos Africa/Johannesburg Australia/Sydney Australia/Brisbane Australia/Adelaide Australia/Darwin
    Pacific/Auckland
"""


class Proposal(NamedTuple):
    key: tuple[str, ...]
    value: str | list[str] | None  # None where no setting can help
    comment: str
    share: float = 0  # of the pageviews, that it is about


def proxies(warehouse: Warehouse, window: DayRange) -> Iterator[Proposal]:
    """From the window's latest open days."""
    held = sorted(filter(window.has, warehouse.state.days()))[-_LATEST_DAYS:]
    counts = warehouse.run("ops/tune_proxies", **DayRange(held[0], held[-1]).variables()) if held else []
    for source in sorted({row["source"] for row in counts}):
        yield from _proxies(warehouse, source, counts)


def _proxies(warehouse: Warehouse, source: str, counts: list[dict[str, Any]]) -> Iterator[Proposal]:
    trusted = warehouse.settings.source(source).trusted_proxies
    by_network = [(row["network"], row["pages"]) for row in counts if row["source"] == source]
    pages = sum(views for _, views in by_network)
    private = [views for network, views in by_network if network == "private"][:_FEW_ADDRESSES]
    # Many private addresses are an intranet's people, and a few with nearly all requests are its proxies.
    through = {
        "cloudflare": (dict(by_network).get("cloudflare", 0), 0.1, "Cloudflare's addresses"),
        "private": (sum(private) if pages >= 10 else 0, 0.9, "a few private addresses"),
    }
    for name, (views, enough, whose) in through.items():
        if views < enough * pages:
            continue
        lines = _raw_lines(warehouse, source)
        is_logged = any(hints.names_client(fields) for fields, _ in lines)
        added = () if name in map(str.lower, trusted) else (name,)
        if (is_logged and not added) or (name == "private" and not is_logged):
            continue
        evidence = f"{views / pages:.0%} of pageviews come from {whose}, which split and mix people's visits."
        effect = "The log names the real clients." if is_logged else "The server has to log X-Forwarded-For as well."
        value, share = [*trusted, *added] if added else None, views / sum(row["pages"] for row in counts)
        yield Proposal(("sources", source, "trusted_proxies"), value, f"{evidence} {effect}", share)


def time_zone(warehouse: Warehouse) -> Iterator[Proposal]:
    """Only where none was chosen, and it can still change."""
    given = warehouse.config.given if warehouse.config else warehouse.state.settings
    if "timezone" in given or warehouse.state.first_open_day != EARLIEST_DAY:
        return
    sources = sorted({partition_values(path.rpartition("/")[0])["source"] for path in warehouse.state.raw})
    offsets = Counter(
        (record.time_ms // 1_800_000 * 1800, timedelta(minutes=minutes))
        for source in sources
        for fields, record in _raw_lines(warehouse, source)
        if (minutes := formats.times.offset_minutes(fields["time"])) is not None
    )

    def agreeing(name: str) -> int:
        zone = settings.zone(name)
        return sum(n for (at, offset), n in offsets.items() if datetime.fromtimestamp(at, zone).utcoffset() == offset)

    best = max(["UTC", *_ZONES.split()], key=agreeing)
    if best != "UTC" and 2 * agreeing(best) > offsets.total():
        evidence = f"The log's times have the offset of {best}; if the site's own zone is another such, name that."
        yield Proposal(("timezone",), best, f"{evidence} Days and hours follow it, and no longer UTC.")


def _raw_lines(warehouse: Warehouse, source: str) -> hints.Sample:
    """From the beginnings of the source's first, middle and last file."""
    paths = sorted(path for path, file in warehouse.state.raw.items() if f"/source={source}/" in path and file.days)
    chosen = {paths[n * (len(paths) - 1) // (_SAMPLED_FILES - 1)] for n in range(_SAMPLED_FILES) if paths}
    try:
        heads = [logfiles.sample(rawfiles.content(warehouse.storage, path)) for path in sorted(chosen)]
    except (InputError, FileNotFoundError):  # a writer has replaced it, or `run` will say what is wrong with it
        return []
    return hints.sample_of(warehouse.settings.source(source), heads)
