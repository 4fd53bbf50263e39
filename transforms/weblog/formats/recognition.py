"""The formats that an entry of a source's `format` stands for, in the order in which they are tried."""

from __future__ import annotations

from functools import cache

from . import apache_format, common, dialects, fixed, json_lines, nginx_format, tables, words
from .fields import AUTO, EVENTS
from .layouts import Choices, Format
from .template import FormatError

NAMES = sorted({AUTO, EVENTS, *tables.NAMES, *dialects.NAMES, *fixed.NAMES, *common.NAMES})


@cache
def formats(entry: str, choices: Choices) -> list[Format]:
    """For a format's name, its directive or its header. Raises FormatError."""
    if entry in NAMES:
        return _by_name(entry, choices)
    if nginx_format.VARIABLE.search(entry):
        return [nginx_format.pattern(entry.strip(), choices)]
    if apache_format.DIRECTIVE.search(entry):
        return [apache_format.pattern(entry.strip(), choices)]
    if table := tables.under(entry.strip(), choices):
        return [table]
    raise FormatError(
        "expected an Apache LogFormat, an nginx log_format, a header with a time and a URL,"
        f" or one of {', '.join(NAMES)}"
    )


def _by_name(name: str, choices: Choices) -> list[Format]:
    """A name leaves only its own family to try."""
    found: list[Format] = [*fixed.patterns(lambda own: name in (AUTO, own), choices)]
    if name in (AUTO, EVENTS, *dialects.NAMES):
        found.append(json_lines.Json(name, choices))
    if name in (AUTO, *tables.NAMES):
        found += tables.defaults(choices)
    takes_common, takes_pairs = name in (AUTO, *common.NAMES), name in (AUTO, dialects.KEY_VALUE, "heroku")
    if takes_pairs:
        found.append(words.Labels(choices))
    if takes_common or takes_pairs:
        found.append(words.Words(choices, takes_common, takes_pairs))
    return found
