"""The first lines of a file, as a source's settings read them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ...transforms.weblog import formats
from ...transforms.weblog import settings as site_settings
from . import sheets

SAMPLE_LINES = 300
LONGEST_LINE = 8192
_MOST_SERVICES = 30


class Request(NamedTuple):
    at: int  # the line's place in the sample
    fields: formats.fields.Fields
    record: formats.Record
    service: str
    has_wrappers_time: bool


class Sample:
    def __init__(self, source: site_settings.Source, lines: Sequence[str]) -> None:
        self.source, self.lines = source, lines
        self.layers: list[list[str]] = []  # from inside their wrappers outwards
        self.requests: list[Request] = []
        self.unreadable: list[int] = []
        reader, proxies = formats.Reader(source, explains=True), formats.addresses.proxies(source.trusted_proxies)
        for at, line in enumerate(lines):
            reader.wrapped = formats.wrappers.Wrapped(())
            try:
                layout, cells = reader.cut(line)
                fields, service = layout.fields(cells), formats.wrappers.service_name(reader.wrapped.service)
                record = formats.fields.to_record(fields, proxies)
                self.requests.append(Request(at, fields, record, service, formats.layouts.WRAPPERS_TIME in layout.keys))
            except formats.Reject as reject:
                if reject.reason not in formats.HARMLESS_REASONS:
                    self.unreadable.append(at)
            self.layers.append([text[:LONGEST_LINE] for text in reader.wrapped.texts])

    def by_format(self) -> list[list[Request]]:
        """Without the formats of a few stray lines."""
        groups = defaultdict(list)
        for request in self.requests:
            groups[request.fields["format"]].append(request)
        return [group for group in groups.values() if 10 * len(group) >= len(self.requests)]

    def sheets(self, places: Sequence[int]) -> Iterator[sheets.Sheet]:
        """Those that fit most of these lines, with a row for each. A wrapper may be a part of the format."""
        wanted, others = set(places), {request.at for request in self.requests} - set(places)
        seen = [at for at, layers in enumerate(self.layers[: max(places) + 1]) if layers and at not in others]
        for depth in range(max((len(self.layers[at]) for at in seen), default=0)):
            texts = [self.layers[at][: depth + 1][-1] for at in seen]
            for sheet in sheets.sheets(texts, self.source.fields):
                by_place = {at: row for at, row in zip(seen, sheet.rows, strict=False) if at in wanted}
                if 2 * sum(map(bool, by_place.values())) > len(places):
                    yield sheet._replace(rows=[by_place.get(at, {}) for at in places])
            if texts[0].startswith("{"):
                break


def service_of(line: str) -> str:
    return formats.wrappers.service_name(formats.wrappers.unwrap(line[:LONGEST_LINE]).service)


def first_lines(file: Iterable[str]) -> Iterator[str]:
    """Those of each service, as a stream may give all the lines of one before any of the next."""
    taken: Counter[str] = Counter()
    for line in file:
        service = service_of(line)
        if taken[service] < SAMPLE_LINES and (service in taken or len(taken) < _MOST_SERVICES):
            taken[service] += 1
            yield line
        elif list(taken) == [""]:
            return
