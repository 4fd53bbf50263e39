"""Short cuts for the lines that have a layout which is already known. They give what the full reader would, or None.

Such a line is matched by one expression. Each part of its record is then worked out once for each distinct set of
values, by the same functions as in the full reader. What has been learned changes the speed alone, never a result.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from operator import itemgetter
from typing import Any, Optional

from ..settings import Source
from . import extras, fields, json_lines, plain, recognition, times, tokens, wrappers
from .addresses import Proxies
from .families import aws_balancer, common
from .layouts import Layout
from .record import Record, Reject

Cells = Sequence[str]
Match = Callable[[str], Optional[re.Match[str]]]
Shortcut = tuple[Match, Callable[[Cells], Record]]

_LONGEST_LINE = 3000  # with the size of the caches, this bounds their memory
_CACHED = 1 << 16
_MOST_LAYOUTS = 24
_JSON_PIECE = re.compile(r'"[^"]*"\s*:|"([^"]*)"|(-?[0-9][0-9.]*)|(true|false)|null()')
_JSON_VALUES = ('"({}[^"]*)"', r"({}-?(?:0|[1-9][0-9]*)(?:\.[0-9]+(?<!\.0))?)", "({}true|false)", "null({})")
_new = partial(tuple.__new__, Record)


class Shortcuts:
    """Those of one file."""

    def __init__(self, source: Source, proxies: Proxies) -> None:
        self._name, self._choices, self._proxies = source.format[0], tuple(source.fields.items()), proxies
        self._tries_left = 4 * _MOST_LAYOUTS
        self._known: list[Shortcut] = []
        if self._name in (fields.AUTO, *common.NAMES):
            self._known.append((plain.WITH_MORE_FIELDS.fullmatch, partial(_combined, proxies)))
        if self._name in (fields.AUTO, *aws_balancer.NAMES):
            self._known.append(
                (aws_balancer.SIMPLE_LINE.match, _reader(aws_balancer.LAYOUT, aws_balancer.KEYS, proxies))
            )

    def read(self, line: str) -> Record | None:
        if "\\" in line or len(line) > _LONGEST_LINE:
            return None
        known = self._known
        for shortcut in known:
            if found := shortcut[0](line):
                if shortcut is not known[0]:
                    known.remove(shortcut)
                    known.insert(0, shortcut)
                try:
                    return shortcut[1](found.groups(""))
                except (Reject, plain.NotPlain):
                    break
        return None

    def learn(self, line: str) -> None:
        """From a line that the full reader has read."""
        is_simple = line.startswith("{") and "\\" not in line and len(line) <= _LONGEST_LINE
        if is_simple and self._tries_left and len(self._known) < _MOST_LAYOUTS:
            self._tries_left -= 1
            if not any(match(line) for match, _ in self._known) and (shortcut := self._of_json(line)):
                self._known.insert(0, shortcut)

    def _of_json(self, line: str) -> Shortcut | None:
        """The line with a pattern in place of each value."""
        try:
            values = json_lines.values(line)
        except Reject:
            return None
        layout = recognition.json_layout(tuple(values), self._name, self._choices)
        pieces = [piece for piece in _JSON_PIECE.finditer(line) if piece.lastindex]
        is_one_to_one = [piece[piece.lastindex or 0] for piece in pieces] == list(values.values())
        if not layout or wrappers.message_key(tuple(values)) or not is_one_to_one or re.search(r"\[\s*[\]{\[n]", line):
            return None
        used = {key for _, keys in layout.columns for key in keys}
        pattern, end = "", 0
        for key, piece in zip(values, pieces):
            value = _JSON_VALUES[(piece.lastindex or 0) - 1].replace("{}", "" if key in used else "?:")
            pattern, end = pattern + re.escape(line[end : piece.start()]) + value, piece.end()
        keys = tuple(key for key in values if key in used)
        return re.compile(pattern + re.escape(line[end:])).fullmatch, _reader(layout, keys, self._proxies)


def _reader(layout: Layout, keys: tuple[str, ...], proxies: Proxies) -> Callable[[Cells], Record]:
    """Reads the values of these keys, which come in this order."""

    def part(columns: Sequence[str], make: Callable[..., Any], *more: object) -> tuple[Any, Any]:
        own = layout._replace(columns=tuple(item for item in layout.columns if item[0] in columns))
        needed = tuple(key for _, listed in own.columns for key in listed)
        return itemgetter(*map(keys.index, needed) if needed else [slice(0)]), _cached(own, needed, make, *more)

    time_cells, time = part(("time", "date"), fields.time_ms)
    who_cells, who = part(fields.WHO, fields.who, proxies)
    target_cells, target = part(fields.TARGET, fields.target)
    size_cells, size = part(("bytes_sent",), fields.size)
    referrer_cells, referrer = part(("referrer",), fields.referrer)
    agent_cells, agent = part(("user_agent",), fields.agent)
    timer_cells, timer = part(tuple(fields.TIMERS), fields.response_ms)
    kind_cells, kind = part(fields.KIND, fields.kind)
    logs = fields.logs_headers({**dict(layout.given), **{column: "" for column, _ in layout.columns}})
    # Times and sizes seldom repeat, so the likeliest key's value is tried as it stands.
    first = {column: keys.index(listed[0]) for column, listed in layout.columns}
    time_at, size_at, epoch_ms = None if "date" in first else first.get("time"), first.get("bytes_sent"), times.epoch_ms

    def read(cells: Cells) -> Record:
        ms = 0 if time_at is None else epoch_ms(cells[time_at])
        sent = "" if size_at is None else cells[size_at]
        return _new(
            (
                ms if ms > 10**11 else time(time_cells(cells)),
                *who(who_cells(cells)),
                *target(target_cells(cells)),
                sent if sent.isdigit() and sent.isascii() and len(sent) < 19 else size(size_cells(cells)),
                referrer(referrer_cells(cells)),
                agent(agent_cells(cells)),
                *logs,
                timer(timer_cells(cells)),
                *kind(kind_cells(cells)),
            )
        )

    return read


@lru_cache(maxsize=32)
def _cached(layout: Layout, keys: tuple[str, ...], make: Callable[..., Any], *more: object) -> Callable[[Any], Any]:
    """Files and layouts that have the same keys for a part share its answers."""
    columns = [column for column, _ in layout.columns]
    has_choices, is_single, decode = len(keys) > len(columns) or "date" in columns, len(keys) == 1, layout.decode

    @lru_cache(maxsize=_CACHED)
    def work_out(cells: Any) -> Any:
        if has_choices:
            return make(layout.fields(dict(zip(keys, [cells] if is_single else cells))), *more)
        return make(decode({columns[0]: cells} if is_single else dict(zip(columns, cells))), *more)

    return work_out


_time_ms, _who, _target, _header = (
    lru_cache(maxsize=_CACHED)(plain.time_ms),
    lru_cache(maxsize=_CACHED)(plain.ip_user_and_host),
    lru_cache(maxsize=_CACHED)(plain.method_url_and_status),
    lru_cache(maxsize=_CACHED)(plain.header),
)


def _combined(proxies: Proxies, cells: Cells) -> Record:
    who, time, request, size, referrer, agent, more = cells
    (ip, user, host), (other_host, forwarded_for, *response) = _who(who), _more_fields(more)
    client = proxies.client(ip, forwarded_for) if forwarded_for else ip
    headers = _header(referrer), _header(agent)
    return _new(
        (_time_ms(time), client, user, "", host or other_host, *_target(request), size, *headers, True, True, *response)
    )


@lru_cache(maxsize=_CACHED)
def _more_fields(text: str) -> tuple[str, ...]:
    found = extras.among(tokens.split(text))
    host = fields.host_name(fields.value(found, "host"))
    return host, fields.value(found, "forwarded_for"), fields.response_ms(found), *fields.kind(found)
