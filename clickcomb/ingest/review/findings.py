"""What is wrong with the reading of a file, and the setting that mends it. A setting is proposed only once tried."""

import dataclasses
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from ...transforms.weblog import formats
from ...transforms.weblog import settings as site_settings
from .problems import NEARLY_ALL, columns_of, impossible, kind_of, loses_something, problems_of
from .sample import LONGEST_LINE, Request, Sample, first_lines, service_of


class Finding(NamedTuple):
    problems: list[str]
    line: str
    record: formats.Record  # how that line was read
    remedy: site_settings.Source | None
    advice: str = ""  # where no setting can help


def review(source: site_settings.Source, file: Iterable[str]) -> list[Finding]:
    """What is wrong with the reading of a file, by its first lines."""
    lines = list(first_lines(file))
    sample = Sample(source, lines)
    findings = []
    for group in sample.by_format():
        if problems := problems_of(sample, group):
            shown = max(group[:20], key=lambda request: len(lines[request.at][:LONGEST_LINE]))
            remedy = _remedy(sample, [request.at for request in group], group, problems)
            findings.append(Finding(list(problems.values()), lines[shown.at], shown.record, remedy))
    return [*findings, *_logged_twice(sample), *_logged_again(sample)]


def propose(source: site_settings.Source, file: Iterable[str]) -> site_settings.Source | None:
    """Settings that read the lines which `source` cannot."""
    sample = Sample(source, list(first_lines(file)))
    if not sample.unreadable:
        return None
    with_auto = dataclasses.replace(source, format=(*source.format, "auto"))
    if "auto" not in source.format and _works(with_auto, sample, sample.unreadable):
        return with_auto
    return _remedy(sample, sample.unreadable, [], {})


def signature(source: site_settings.Source, lines: Sequence[str]) -> Hashable:
    """Files with equal signatures are very likely laid out alike."""
    for count in (1, 20):
        for fields, _ in formats.readable(source, lines[:count]):
            if not service_of(lines[0]):
                kinds = [(column, kind_of(text)) for column, text in fields.items()]
                return fields["format"], lines[0].count('"'), *kinds
    return object()


def _remedy(
    sample: Sample, places: list[int], group: Sequence[Request], problems: Mapping[str, str]
) -> site_settings.Source | None:
    source = sample.source
    for sheet in sample.sheets(places):
        found = columns_of(sheet, group, [*problems, *(["bytes_sent"] if "status" in problems else [])])
        if sheet.format:
            new = sheet.format(found)
            # A directive that comes first is read the quickest, but it must not take lines that are read already.
            order = (new, *source.format) if group or not sample.requests else (*source.format, new)
            candidates = [dataclasses.replace(source, format=order)]
        else:
            wrong = [*problems, *(["date"] if "time" in problems and "date" in found else [])]
            fewest = {column: "" for column, _ in impossible(group)} if group else {}
            fewest.update((column, found[column]) for column in wrong if column in found)
            if "ip" in problems and any(
                request.record.host == formats.addresses.canonical(sheet.rows[0].get(found.get("ip", ""), "-"))
                for request in group[:1]
            ):
                fewest["host"] = found.get("host", "")
            candidates = [
                dataclasses.replace(source, fields={**source.fields, **more}) for more in (fewest, found) if more
            ]
        for candidate in candidates:
            if _works(candidate, sample, places):
                return candidate
    return None


def _works(candidate: site_settings.Source, before: Sample, places: Sequence[int]) -> bool:
    with suppress(site_settings.SettingsError):
        formats.validate("", candidate)
        after = Sample(candidate, before.lines)
        still_unreadable = len(set(places) & set(after.unreadable))
        if still_unreadable <= (1 - NEARLY_ALL) * len(places) and len(after.requests) >= max(1, len(before.requests)):
            return not any(problems_of(after, group) for group in after.by_format()) and not loses_something(after)
    return False


def _logged_twice(sample: Sample) -> Iterator[Finding]:
    """A proxy and the server behind it both log each request. The one that sees more clients is in front."""
    by_service = defaultdict(list)
    for request in sample.requests:
        if request.service:
            by_service[request.service].append(request)

    def clients(service: str) -> tuple[int, int, int]:
        records = [request.record for request in by_service[service]]
        public = {record.ip for record in records if formats.addresses.network_name(record.ip) != "private"}
        return len(public), len(records), sum(record.logs_agent for record in records)

    seen: dict[tuple[str, str, int], str] = {}
    kept, repeats = [], []
    for service in sorted(by_service, key=clients, reverse=True):
        keys = [(r.record.url, r.record.status, r.record.time_ms // 1000) for r in by_service[service]]
        earlier = [seen[key] for key in keys if key in seen]
        last = max((second for _, _, second in seen), default=0)  # a busier service's sample ends sooner
        if 2 * len(earlier) > sum(second <= last for _, _, second in keys):
            repeats.append((f"the services {earlier[0]} and {service} both log the same requests", service))
        else:
            kept.append(service)
            seen.update(((url, status, second + near), service) for url, status, second in keys for near in (-1, 0, 1))
    if repeats:
        shown = by_service[repeats[0][1]][0]
        remedy = dataclasses.replace(sample.source, service=tuple(sorted(kept)))
        yield Finding(
            [f"{text}, which counts them twice" for text, _ in repeats], sample.lines[shown.at], shown.record, remedy
        )


def _logged_again(sample: Sample) -> Iterator[Finding]:
    """Vercel describes a request again with each message that its functions print."""
    by_id = defaultdict(list)
    for request in sample.requests:
        if request.fields["format"] == "vercel" and (text := sample.layers[request.at][0]).startswith("{"):
            with suppress(formats.Reject):  # a long line is cut in the sample
                by_id[formats.json_lines.values(text).get("requestId") or request.at, request.record.url].append(
                    request
                )
    if repeated := [requests[1] for requests in by_id.values() if requests[1:]]:
        yield Finding(
            ["several lines have one requestId, and each counts as a request"],
            sample.lines[repeated[0].at],
            repeated[0].record,
            None,
            "Unload the file, and load it with one line for each requestId.",
        )
