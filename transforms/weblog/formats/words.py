"""Lines of fields between blanks: words, texts in quotes or brackets, and key=value pairs.

The shape of such a line is its keys, its punctuation and the kind of each value, such as an address or a link. The
layout depends on the shape alone, so an expression that matches only that shape can stand in for all the guessing.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Hashable, Sequence
from functools import cache, lru_cache
from itertools import islice, product
from math import prod

from . import common, dialects, shapes
from .common import Plan, Token
from .escapes import unescape
from .fields import TARGETS
from .layouts import Cells, Choices, Compiled, Layout

_MOST_TOKENS = 200
_MOST_SHAPES = 300  # in one expression
_KEY = r"[A-Za-z@_][\w.@-]{0,63}"
_INSIDE = {'"': '[^"]', "[": r'[^\]\["]', '["': r"[\w.:*-]", "(": r"[\w.:%, -]", "": r"[^ \t]"}
_END = r"(?![^ \t])"
# A quote that is never closed takes the rest of the line, so that no text is searched twice. A list is one word.
_TOKEN = re.compile(
    rf'(?:({_KEY})=)?(?:"([^"\\]*(?:(?:\\.?|"(?![,;]?{_END}))[^"\\]*)*)(?:"[,;]?)?'
    + "".join(
        rf"|{re.escape(opener)}({_INSIDE[opener]}*){closer}{_END}"
        for opener, closer in (("[", r"\]"), ('["', r'"\]'), ("(", r"\)"))
    )
    + rf'|([^ \t]+(?:(?<=,) (?!{_KEY}=)[^ \t"\[][^ \t]*)*|(?<==)))'
)
_IS_LTSV = re.compile(r"[A-Za-z_]{1,32}:[^\t]*\t[A-Za-z_]{1,32}:").match
_OPENERS = dict(enumerate(_INSIDE, 2))  # by their groups in _TOKEN

_IPV4 = r"[0-9]{1,3}\.[0-9]{1,3}\.[0-9]{1,3}\.[0-9]{1,3}"
_ADDRESS = rf"(?:{_IPV4}|(?=[0-9A-Fa-f:]{{0,40}}::|(?:[0-9A-Fa-f]{{1,4}}:){{6}})[0-9A-Fa-f:.]{{2,50}}(?:%\w+)?)"
# A value is of the first kind that fits it whole. "…" is any text, and the commonest kinds come first.
_ANYWHERE = {
    "milliseconds": "[0-9]{1,20}ms",
    "duration": shapes.DURATION,
    "id": "[0-9A-Fa-f-]{16,}",
    "decimal": "[0-9.]+",
    "site": rf"(?=www\.|[\w.-]{{1,255}}\.(?:com|net|org)(?![\w.-])){shapes.DOMAIN}",  # no login looks so
    "domain": shapes.DOMAIN,
    "media_type": rf"{shapes.MEDIA_TYPE}(?:;…)?",
}
_ENDPOINT = rf"{_IPV4}:[0-9]{{1,5}}"
_ADDRESSES = rf"(?:…,)? *{_ADDRESS}"
_KINDS: dict[str, dict[str, str]] = {
    "": {
        **{"dash": "-", "status": "[0-9]{1,3}", "number": "[0-9]+", "address": _ADDRESS},
        "endpoint": rf"{_ENDPOINT}|\[{_ADDRESS}\]:[0-9]{{1,5}}",
        "addresses": rf"(?:[\w.:-]*, ?)+(?:{_ADDRESS}|{_ENDPOINT})",
        **{"jira_id": "[io]?[0-9]+x[0-9]+x[0-9]+", "cache_status": shapes.CACHE_STATUS, **_ANYWHERE},
        "name": r"[\w.*-]+(?::[0-9]+)?",
    },
    '"': {
        **{"dash": "-", "empty": "", "link": f"{shapes.LINK}…", "request": f"{shapes.REQUEST}…"},
        **{"agent": f"{shapes.AGENT}…", "addresses": _ADDRESSES, "endpoint": f"(?:…,)? *{_ENDPOINT}", **_ANYWHERE},
    },
    "[": {"time": "[0-9]{1,4}[/-][0-9A-Za-z]{2,3}[/-]…", "dash": "-", "addresses": _ADDRESSES, **_ANYWHERE},
    "(": {"dash": "-", "addresses": _ADDRESSES},
    '["': {},
}
# The only earlier kinds that these can be taken for. Any other kind is checked against all that come before it.
_OVERLAPS = {
    **dict.fromkeys(("dash", "empty", "link", "status", "address", "cache_status", "milliseconds"), ()),
    **{"number": ("status",), "duration": ("milliseconds",), "id": ("number", "time")},
    **{"site": ("link",), "domain": ("link", "site", "duration"), "endpoint": ("link", "request", "agent")},
}


class Words:
    """The Common Log Format and its kin, key=value pairs, or both."""

    def __init__(self, choices: Choices, takes_common: bool, takes_pairs: bool) -> None:
        self._choices, self._takes = choices, (takes_common, takes_pairs)
        self._kinds: dict[Hashable, list[set[str]]] = {}

    def cut(self, text: str) -> tuple[Layout, Cells] | None:
        found = [] if text.startswith("{") else list(islice(_TOKEN.finditer(text), _MOST_TOKENS))
        plan = _cached_plan(tuple(map(_token, found)), self._choices, *self._takes)
        if plan is None:
            return None
        return _layout(plan, self._choices), tuple(
            text[found[first].start() : found[last].end()] if is_whole else _content(found[first])
            for _, first, last, is_whole in plan.cells
        )

    def compile(self, text: str) -> Compiled | None:
        """Shapes that differ only in kinds share one expression, if every mix of those kinds has the same layout."""
        found = list(islice(_TOKEN.finditer(text), _MOST_TOKENS))
        tokens = tuple(map(_token, found))
        plan = _cached_plan(tokens, self._choices, *self._takes)
        if not plan or (tokens[0].kind, tokens[0].opener) == ("text", "") or len(tokens) == _MOST_TOKENS:
            return None  # any text at the start could begin another format
        around, own = (
            _around(text, found),
            [{"value" if at in plan.free else token.kind} for at, token in enumerate(tokens)],
        )
        if not re.fullmatch(_expression(plan, tokens, around, own), text):  # as with a quote within quotes
            return None
        shape: Hashable = plan, around
        kinds = [one | other for one, other in zip(own, self._kinds.get(shape, own))]
        if prod(map(len, kinds)) <= _MOST_SHAPES and self._all_agree(plan, tokens, kinds):
            self._kinds[shape] = kinds
        else:
            shape, kinds = (shape, tokens), own
        match = re.compile(_expression(plan, tokens, around, kinds)).fullmatch
        return Compiled(match, _layout(plan, self._choices), shape, kinds[0] == {"address"})

    def _all_agree(self, plan: Plan, tokens: Sequence[Token], kinds: Sequence[Collection[str]]) -> bool:
        mixes = product(*([token._replace(kind=kind) for kind in own] for token, own in zip(tokens, kinds)))
        return all(_plan(mix, self._choices, *self._takes) == plan for mix in mixes)


class Labels:
    """LTSV: key:value between tabs."""

    def __init__(self, choices: Choices) -> None:
        self._choices = choices

    def cut(self, text: str) -> tuple[Layout, Cells] | None:
        if not _IS_LTSV(text):
            return None
        keys, _, cells = zip(*(cell.partition(":") for cell in text.split("\t")[:_MOST_TOKENS]))
        layout = dialects.layout(keys, dialects.KEY_VALUE, self._choices)
        return (layout, cells) if _is_request(layout) else None

    def compile(self, text: str) -> Compiled | None:
        if not (cut := self.cut(text)):
            return None
        expression = "\t".join(rf"{re.escape(key)}:([^\t]*)" for key in cut[0].keys)
        return Compiled(re.compile(expression).fullmatch, cut[0], expression)


def pairs(text: str) -> dict[str, str]:
    """Of key=value, or of LTSV."""
    if _IS_LTSV(text):
        return {key: value for key, _, value in (cell.partition(":") for cell in text.split("\t")[:_MOST_TOKENS])}
    return {found[1]: unescape(_content(found)) for found in islice(_TOKEN.finditer(text), _MOST_TOKENS) if found[1]}


def _content(found: re.Match[str]) -> str:
    return found[found.lastindex or 0]


def _token(found: re.Match[str]) -> Token:
    group = found.lastindex or 0
    key, opener = found[1] or "", _OPENERS[group]
    if opener == '"' and found.end(group) == found.end():
        return Token(key, opener, "cut_off")
    kind = None if key else _classifier(opener).fullmatch(found[group])
    return Token(key, opener, "value" if key else (kind and kind.lastgroup) or "text")


@cache
def _classifier(opener: str) -> re.Pattern[str]:
    return re.compile("|".join(f"(?P<{name}>{kind})" for name, kind in _KINDS[opener].items()).replace("…", "(?s:.*)"))


def _plan(tokens: tuple[Token, ...], choices: Choices, takes_common: bool, takes_pairs: bool) -> Plan | None:
    if takes_common and (plan := common.plan(tokens)):
        return plan
    cells = tuple((token.key, at, at, False) for at, token in enumerate(tokens) if token.key)
    plan = Plan(dialects.KEY_VALUE, cells, ())
    return plan if takes_pairs and cells and _is_request(_layout(plan, choices)) else None


_cached_plan = lru_cache(maxsize=1 << 10)(_plan)


def _is_request(layout: Layout) -> bool:
    """Whether a line of pairs describes one."""
    return layout.has(*TARGETS) and layout.has("status")


@lru_cache(maxsize=1 << 8)
def _layout(plan: Plan, choices: Choices) -> Layout:
    keys = tuple(key for key, *_ in plan.cells)
    if plan.name == dialects.KEY_VALUE:
        return dialects.layout(keys, plan.name, choices, unescape)
    return common.layout(plan, keys, choices)


def _around(text: str, found: Sequence[re.Match[str]]) -> tuple[tuple[str, str, str], ...]:
    """For each token: the blanks before it, its text up to the value, and its text after the value."""
    starts = [0, *(token.end() for token in found)]
    spans = (token.span(token.lastindex or 0) for token in found)
    return tuple(
        (text[start : token.start()], text[token.start() : begin], text[end : token.end()])
        for start, token, (begin, end) in zip(starts, found, spans)
    )


def _expression(
    plan: Plan, tokens: Sequence[Token], around: Sequence[tuple[str, str, str]], kinds: Sequence[Collection[str]]
) -> str:
    pieces = [
        [re.escape(blanks), re.escape(before), _value(token.opener, own), re.escape(after)]
        for token, (blanks, before, after), own in zip(tokens, around, kinds)
    ]
    for _, first, last, is_whole in plan.cells:
        pieces[first][1 if is_whole else 2] = "(" + pieces[first][1 if is_whole else 2]
        pieces[last][3 if is_whole else 2] += ")"
    return "".join(piece for token in pieces for piece in token) + r"(?<!\r)[ \r]*"


def _value(opener: str, wanted: Collection[str]) -> str:
    """Matches the values of these kinds, and only where _TOKEN would find the same token."""
    start = "" if opener else r'(?!["\[(])'
    end = {'"': '"', "[": r"\]", "(": r"\)"}.get(opener, _END)
    is_closed = {'"': r"(?<!\\)", "": "(?<!,)"}.get(opener, "")
    any_kind = {"value": f"{start}…"} if "value" in wanted else {**_KINDS[opener], "text": "…"}
    if not opener:
        any_kind["text"] = rf"{start}(?!{_KEY}=)[^ \t]…"
    branches, others = [], dict[str, str]()
    for name, kind in any_kind.items():
        if name not in wanted:
            others[name] = kind
        elif name != "status" or "number" not in wanted:
            rivals = "|".join(f"(?:{others[other]})" for other in _OVERLAPS.get(name, others) if other in others)
            guard = f"(?!(?:{rivals}){end})" if rivals else ""
            branches.append(f"{guard}(?:{kind}){is_closed if '…' in kind else ''}")
    return f"(?:{'|'.join(branches) or '(?!)'})".replace("…", f"{_INSIDE[opener]}*")
