"""Hive's scalar functions, by name."""

import inspect
from collections.abc import Callable
from functools import partial

from ....common.errors import InputError
from . import arithmetic, containers, patterns, times
from .casts import convert, for_choice, for_comparison
from .values import BOOLEAN, INT, STRING, Type, Value, fill, listed, refuse, typed

_LATER = "($0 + to_months($1))"
_LOG = "CASE WHEN $0 > 0 THEN {}($0) END"
_WORDS = r"regexp_extract_all($0, '\S+|\s+')"
_DAYS = ["MONDAY", "TUESDAY", "WEDNESDAY", "THURSDAY", "FRIDAY", "SATURDAY", "SUNDAY"]
_WEEKDAY = f"((list_position({[day[:size] for size in (2, 3, 9) for day in _DAYS]}, upper($1)) - 1) % 7 + 1)"
# "names: parameter types: result type", and the SQL. The arguments are first converted to the parameter types.
_TEMPLATES = {
    "lower lcase: string: string": "lower($0)",
    "upper ucase: string: string": "upper(replace($0, 'ß', 'SS'))",
    "initcap: string: string": f"array_to_string([upper(_w[1]) || lower(_w[2:]) FOR _w IN {_WORDS}], '')",
    "length char_length character_length: string: int": "length($0)",
    "octet_length: string: int": "strlen($0)",
    "trim: string: string": "trim($0, ' ')",
    "ltrim: string: string": "ltrim($0, ' ')",
    "rtrim: string: string": "rtrim($0, ' ')",
    "trim: string string: string": "trim($0, $1)",
    "ltrim: string string: string": "ltrim($0, $1)",
    "rtrim: string string: string": "rtrim($0, $1)",
    "substring_index: string string int: string": (
        "CASE WHEN $0 || $1 || $2 ISNULL THEN NULL WHEN $1 = '' OR $2 = 0 THEN ''"
        " ELSE array_to_string(if($2 > 0, string_split($0, $1)[:$2], string_split($0, $1)[$2:]), $1) END"
    ),
    "lpad: string int string: string": "lpad($0, $1, nullif($2, ''))",
    "rpad: string int string: string": "rpad($0, $1, nullif($2, ''))",
    "instr: string string: int": "instr($0, $1)",
    "locate: string string: int": "instr($1, $0)",
    "locate: string string int: int": "if($2 < 1 OR instr($1[$2:], $0) = 0, 0, instr($1[$2:], $0) + $2 - 1)",
    "replace: string string string: string": "if($1 = '', regexp_replace($0, '', $2, 'g'), replace($0, $1, $2))",
    "translate: string string string: string": "translate($0, $1, $2)",
    "find_in_set: string string: int": (
        "CASE WHEN $0 || $1 NOTNULL THEN coalesce(list_position(string_split($1, ','), $0), 0) END"
    ),
    "reverse: string: string": "reverse($0)",
    "repeat: string int: string": "repeat($0, $1)",
    "space: int: string": "repeat(' ', $0)",
    "levenshtein: string string: int": "levenshtein($0, $1)",
    "md5: string: string": "md5($0)",
    "sha sha1: string: string": "sha1($0)",
    "sha2: string int: string": "if($1 IN (0, 256), sha256($0), error('the embedded sha2 has only 256 bits'))",
    "base64: binary: string": "base64($0)",
    "unbase64: string: binary": "from_base64($0)",
    "sqrt: double: double": "CASE WHEN $0 >= 0 THEN sqrt($0) END",
    "ln log: double: double": _LOG.format("ln"),
    "log2: double: double": _LOG.format("log2"),
    "log10: double: double": _LOG.format("log10"),
    "log: double double: double": "CASE WHEN $0 > 1 AND $1 > 0 THEN ln($1) / ln($0) END",
    "exp: double: double": "exp($0)",
    "pow power: double double: double": "pow($0, $1)",
    "sign: double: double": "sign($0)",
    "pi: : double": "pi()",
    "rand: : double": "random()",
    "to_date date: date: date": "$0",
    "date_add: date int: date": "$0 + $1",
    "date_sub: date int: date": "$0 - $1",
    "datediff: date date: int": "$0 - $1",
    "last_day: date: string": "CAST(last_day($0) AS TEXT)",
    "next_day: date string: string": f"CAST($0 + CAST(({_WEEKDAY} - isodow($0) + 6) % 7 + 1 AS INT) AS TEXT)",
    "add_months: date int: string": f"strftime(if($0 = last_day($0), last_day({_LATER}), {_LATER}), '%Y-%m-%d')",
}
_SIGNATURES = {
    (name, len(parameters.split())): ([Type(kind) for kind in parameters.split()], Type(result.strip()), template)
    for signature, template in _TEMPLATES.items()
    for names, parameters, result in [signature.split(":")]
    for name in names.split()
}


def _concat(first: Value, *rest: Value) -> Value:
    return typed(" || ".join(convert(value, STRING).sql for value in (first, *rest)), STRING)


def _substr(text: Value, start: Value, length: Value | None = None) -> Value:
    """0 is the first character too, and a start before the beginning gives nothing."""
    text, start = convert(text, STRING), convert(start, INT)
    is_plain = start.constant is not None and int(start.constant) > 0
    first = start if is_plain else f"if({start} < -length({text}), length({text}) + 1, if({start} = 0, 1, {start}))"
    count = ", if({0} < 0, 0, {0})".format(convert(length, INT)) if length else ""
    return typed(f"substr({text}, {first}{count})", STRING)


def _if(condition: Value, then: Value, otherwise: Value) -> Value:
    then, otherwise = for_choice([then, otherwise])
    return Value(f"(CASE WHEN {convert(condition, BOOLEAN)} THEN {then} ELSE {otherwise} END)", then.type)


def _coalesce(first: Value, *rest: Value) -> Value:
    values = for_choice([first, *rest])
    return Value(f"coalesce({listed(values)})", values[0].type)


def _nullif(value: Value, other: Value) -> Value:
    left, right = for_comparison([value, other])
    return Value(f"(CASE WHEN {left} = {right} THEN NULL ELSE {value} END)", value.type)


def _extreme(function: str, first: Value, second: Value, *rest: Value) -> Value:
    values = for_choice(for_comparison([first, second, *rest]))
    known = " AND ".join(f"{value} NOTNULL" for value in values)
    return typed(f"CASE WHEN {known} THEN {function}({listed(values)}) END", values[0].type)


_BUILDERS: dict[str, Callable[..., Value]] = {
    "concat": _concat,
    "substr": _substr,
    "substring": _substr,
    "if": _if,
    "coalesce": _coalesce,
    "nvl": _coalesce,
    "nullif": _nullif,
    "isnull": lambda value: typed(f"{value} ISNULL", BOOLEAN),
    "isnotnull": lambda value: typed(f"{value} NOTNULL", BOOLEAN),
    "greatest": partial(_extreme, "greatest"),
    "least": partial(_extreme, "least"),
    "abs": arithmetic.absolute,
    "mod": partial(arithmetic.calculate, "%"),
    "pmod": arithmetic.pmod,
    "round": arithmetic.rounded,
    "floor": partial(arithmetic.to_whole, "floor"),
    "ceil": partial(arithmetic.to_whole, "ceil"),
    "ceiling": partial(arithmetic.to_whole, "ceil"),
    "array": containers.array,
    "array_contains": containers.array_contains,
    "concat_ws": containers.concat_ws,
    "map": containers.new_map,
    "map_keys": containers.map_keys,
    "map_values": containers.map_values,
    "named_struct": containers.named_struct,
    "size": containers.size,
    "sort_array": containers.sort_array,
    "struct": containers.struct,
    "get_json_object": patterns.get_json_object,
    "parse_url": patterns.parse_url,
    "reflect": patterns.reflect,
    "java_method": patterns.reflect,
    "regexp_extract": patterns.regexp_extract,
    "regexp_replace": patterns.regexp_replace,
    "split": patterns.split,
    "str_to_map": patterns.str_to_map,
    "current_date": times.current_date,
    "current_timestamp": times.current_timestamp,
    "date_format": times.date_format,
    "from_unixtime": times.from_unixtime,
    "from_utc_timestamp": times.from_utc_timestamp,
    "months_between": times.months_between,
    "timestamp_to_unixtime": times.timestamp_to_unixtime,
    "to_unix_timestamp": times.unix_timestamp,
    "to_utc_timestamp": times.to_utc_timestamp,
    "trunc": times.trunc,
    "unix_timestamp": times.unix_timestamp,
    **{field: partial(times.extract, field) for field in times.FIELDS if field != "week"},
}
NAMES = {*_BUILDERS, *(name for name, _ in _SIGNATURES)}


def call(name: str, arguments: list[Value]) -> Value:
    if found := _SIGNATURES.get((name, len(arguments))):
        parameters, result, template = found
        return typed(fill(template, list(map(convert, arguments, parameters))), result)
    if name not in _BUILDERS:
        refuse(f"{name} with {len(arguments)} arguments")
    return build(name, _BUILDERS[name], arguments)


def build(name: str, builder: Callable[..., Value], arguments: list[Value]) -> Value:
    try:
        return builder(*arguments)
    except TypeError:
        try:
            inspect.signature(builder).bind(*arguments)
        except TypeError:
            raise InputError(f"wrong number of arguments for {name}: {len(arguments)}.") from None
        raise
