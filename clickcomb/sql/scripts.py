"""HQL scripts as beeline reads them: statements between semicolons, with ${hivevar:name} filled in."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache

from ..common.errors import InputError

_TOKEN = re.compile(r"""[^'"`;/-]+|'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`[^`]*`|--[^\n]*|/\*(?!\+).*?\*/|.""", re.DOTALL)
_VARIABLE = re.compile(r"\$\{(hivevar:)?([\w.:]+)\}")
_SET = re.compile(r"SET\s+(hivevar:|hiveconf:)?([\w.]+)\s*=\s*(.*)", re.DOTALL | re.IGNORECASE)
_ESCAPES = str.maketrans({"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r", "\0": "\\u0000"})


def split(script: str) -> list[str]:
    """The statements, without comments. Line breaks stay, so that an error's line number is of use."""
    return list(_statements(script))


@lru_cache(128)
def _statements(script: str) -> list[str]:
    statements: list[list[str]] = [[]]
    for token in _TOKEN.findall(script):
        if token == ";":
            statements.append([])
        else:
            statements[-1].append(" " if token.startswith(("--", "/*")) else token)
    return [text for tokens in statements if (text := "".join(tokens).strip())]


def expand(script: str, variables: Mapping[str, str]) -> Iterator[str]:
    """The statements, ready to run. Hive leaves an unset variable as text; here it is an error."""
    known = dict(variables)

    def value(match: re.Match[str]) -> str:
        if match[1] and match[2] not in known:
            raise InputError(f"the HQL uses {match[0]}, which is not set. Give it with --hivevar {match[2]}=VALUE.")
        return known.get(match[2], match[0])

    for template in split(script):
        statement = _VARIABLE.sub(value, template)
        setting = _SET.fullmatch(statement)
        if setting and (setting[1] or "").lower() == "hivevar:":
            known[setting[2]] = setting[3]
            continue
        if setting:
            known[f"hiveconf:{setting[2]}"] = setting[3]
        yield statement


def without_defaults(script: str) -> str:
    """A shipped file sets its optional variables for beeline, which would override those that a caller gives."""
    return re.sub(r"(?m)^SET hivevar:.*", "", script)


def quote(text: str) -> str:
    """A literal for any text. It is broken between $ and {, where Hive would look for a variable of its own."""
    return "'" + text.translate(_ESCAPES).replace("${", "$' '{") + "'"
