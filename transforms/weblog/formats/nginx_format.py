"""nginx's log_format, as it stands in the configuration: the whole directive, its strings, or the bare format."""

from __future__ import annotations

import re

from . import escapes, template
from .layouts import Choices, Pattern

VARIABLE = re.compile(r"\$(?:\{(\w+)\}|(\w+))")
_DIRECTIVE = re.compile(r"(?:log_format\s+\S+\s+)?(?:escape=(\w+)\s+)?")
_STRING_OR_COMMENT = re.compile(r"""'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)"|#.*|([^\s;]+)""")
_WHOLE_URL = re.compile(r"\$(?:document_)?uri\$is_args\$(?:args|query_string)\b")


def pattern(text: str, choices: Choices) -> Pattern:
    directive = _DIRECTIVE.match(text)
    assert directive  # all of it is optional
    if directive[0] or text.startswith("'"):
        text = "".join("".join(parts) for parts in _STRING_OR_COMMENT.findall(text, directive.end()))
    text = _WHOLE_URL.sub("${request_uri}", escapes.unescape(text.replace("\\'", "'")))
    pieces = template.split(VARIABLE, text, lambda match: [template.Variable((match[1] or match[2]).lower())])
    return template.pattern("nginx log_format", pieces, choices, None if directive[1] == "none" else escapes.unescape)
