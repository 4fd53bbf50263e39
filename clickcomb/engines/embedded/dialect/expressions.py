"""An expression's tree as a Value."""

from dataclasses import replace
from datetime import datetime
from decimal import Decimal

from sqlglot import exp

from ....common.errors import InputError
from . import aggregates, arithmetic, containers, functions, patterns, times, windows
from .casts import as_number, convert, for_choice, for_comparison, widest
from .scope import Scope, path_of
from .values import (
    BIGINT,
    BOOLEAN,
    DOUBLE,
    INT,
    STRING,
    VOID,
    Type,
    Value,
    decimal,
    listed,
    literal,
    refuse,
    text,
    typed,
)

_Operators = dict[type[exp.Expr], str]
_ARITHMETIC: _Operators = {exp.Add: "+", exp.Sub: "-", exp.Mul: "*", exp.Div: "/", exp.Mod: "%"}
_BITWISE: _Operators = {exp.BitwiseAnd: "{} & {}", exp.BitwiseOr: "{} | {}", exp.BitwiseXor: "xor({}, {})"}
_COMPARISONS: _Operators = {exp.EQ: "=", exp.NEQ: "<>", exp.LT: "<", exp.LTE: "<=", exp.GT: ">", exp.GTE: ">="}
_COMPARISONS |= {exp.NullSafeEQ: "IS NOT DISTINCT FROM", exp.NullSafeNEQ: "IS DISTINCT FROM"}
_TRIMS = {"LEADING": "ltrim", "TRAILING": "rtrim"}


def translate(node: exp.Expr, scope: Scope) -> Value:
    if scope.aliases and node in scope.group_keys:
        scope = replace(scope, aliases={})
    value = _leaf(node, scope) or _predicate(node, scope) or _operation(node, scope) or _function(node, scope)
    if value is None:
        refuse(" ".join(node.sql("hive").split())[:80])
    return typed(f"NOT {value}", BOOLEAN) if node.args.get("negate") else value


def condition(node: exp.Expr, scope: Scope) -> str:
    return convert(translate(node, scope), BOOLEAN).sql


def each(scope: Scope, *nodes: exp.Expr | None) -> list[Value]:
    return [translate(node, scope) for node in nodes if node is not None]


def _leaf(node: exp.Expr, scope: Scope) -> Value | None:
    match node:
        case exp.Column() if node.name.lower() == "grouping__id":
            return typed(f"grouping({listed(each(replace(scope, aliases={}), *scope.group_keys))})", BIGINT)
        case exp.Column():
            return scope.column(path_of(node))
        case exp.Literal():
            return text(node.name) if node.is_string else _number(node.name)
        case exp.Neg(this=exp.Literal(is_string=False)):
            return _number(f"-{node.this.name}")
        case exp.Concat():  # literals side by side
            return text("".join(part.name for part in node.expressions))
        case exp.Boolean():
            return Value(str(node.this), BOOLEAN, str(node.this).lower())
        case exp.Null():
            return Value("NULL", VOID)
        case exp.Paren():
            return translate(node.this, scope)
        case exp.Subquery():
            query = scope.query(node, scope)
            return Value(f"({query.sql})", query.columns[0][1])
    return None


def _number(digits: str) -> Value:
    if "e" in digits.lower():
        return typed(digits, DOUBLE)
    if "." not in digits and abs(int(digits)) < 2**63:
        return Value(f"({digits})" if digits[0] == "-" else digits, INT if abs(int(digits)) < 2**31 else BIGINT, digits)
    whole, _, fraction = f"{abs(Decimal(digits)):f}".partition(".")
    scale = len(fraction.rstrip("0"))
    return typed(literal(digits), decimal(len(whole.lstrip("0")) or int(not scale), scale))


def _predicate(node: exp.Expr, scope: Scope) -> Value | None:
    match node:
        case exp.And() | exp.Or():
            sql = f" {node.key.upper()} ".join(condition(part, scope) for part in node.flatten(unnest=False))
        case exp.Not():
            sql = f"NOT {condition(node.this, scope)}"
        case exp.Is(expression=exp.Null() | exp.Boolean()):
            sql = "{} IS {}".format(*each(scope, node.this, node.expression))
        case exp.Between():
            sql = "{} BETWEEN {} AND {}".format(*_compared(scope, node.this, node.args["low"], node.args["high"]))
        case exp.In() if node.expressions:
            value, *choices = _compared(scope, node.this, *node.expressions)
            sql = f"{value} IN ({listed(choices)})"
        case exp.In() if node.args.get("query"):
            query = scope.query(node.args["query"], scope)
            value, choice = for_comparison([translate(node.this, scope), Value("_choice", query.columns[0][1])])
            sql = f"{value} IN (SELECT {choice} FROM ({query.sql}) AS _choices(_choice))"
        case exp.Exists():
            sql = f"EXISTS ({scope.query(node.this, scope).sql})"
        case exp.Like():
            return patterns.like(*each(scope, node.this, node.expression))
        case exp.RegexpLike():
            return patterns.rlike(*each(scope, node.this, node.expression))
        case _ if operator := _COMPARISONS.get(type(node)):
            left, right = _compared(scope, node.this, node.expression)
            sql = f"{left} {operator} {right}"
        case _:
            return None
    return typed(sql, BOOLEAN)


def _compared(scope: Scope, *nodes: exp.Expr) -> list[Value]:
    return for_comparison(each(scope, *nodes))


def _operation(node: exp.Expr, scope: Scope) -> Value | None:
    match node:
        case exp.Cast() if not node.args.get("format"):
            return _cast(node, translate(node.this, scope))
        case exp.Case():
            return _case(node, scope)
        case exp.Neg():
            number = as_number(translate(node.this, scope))
            return typed(f"- {number}", number.type)
        case exp.IntDiv():
            return arithmetic.divide_whole(*each(scope, node.this, node.expression))
        case exp.Interval() if node.this:
            return times.interval(translate(node.this, scope), node.text("unit"))
        case exp.Bracket(expressions=[key]):
            return containers.element(*each(scope, node.this, key))
        case exp.Dot(expression=exp.Identifier()):
            return containers.field(translate(node.this, scope), node.name.lower())
        case exp.Tuple():
            return containers.struct(*each(scope, *node.expressions))
        case _ if operator := _ARITHMETIC.get(type(node)):
            return arithmetic.calculate(operator, *each(scope, node.this, node.expression))
        case _ if template := _BITWISE.get(type(node)):
            numbers = list(map(as_number, each(scope, node.this, node.expression)))
            return typed(template.format(*numbers), widest(numbers))
    return None


def _cast(node: exp.Cast, value: Value) -> Value:
    kind = Type.of(node.to)
    if type(node) is exp.Cast and kind.name in ("date", "timestamp") and value.constant is not None:  # DATE '...'
        try:
            time = datetime.fromisoformat(value.constant)
        except ValueError:
            raise InputError(f"{value} is not a {kind.name}.") from None
        return Value(f"{kind.sql} '{time if kind.name == 'timestamp' else time.date()}'", kind)
    value = convert(value, kind)
    if kind == STRING and node.to.expressions:
        return typed(f"left({value}, {int(node.to.expressions[0].name)})", STRING)
    return value


def _case(node: exp.Case, scope: Scope) -> Value:
    branches = node.args["ifs"]
    tests = [
        "{} = {}".format(*for_choice(each(scope, node.this, branch.this)))
        if node.this
        else condition(branch.this, scope)
        for branch in branches
    ]
    outcomes = (branch.args["true"] for branch in branches)
    *results, default = for_choice(each(scope, *outcomes, node.args.get("default") or exp.Null()))
    whens = " ".join(f"WHEN {test} THEN {result}" for test, result in zip(tests, results, strict=True))
    return Value(f"(CASE {whens} ELSE {default} END)", default.type)


def _function(node: exp.Expr, scope: Scope) -> Value | None:
    match node:
        case exp.Window():
            return _aggregate(node.this, scope, windows.over(node, scope, translate))
        case exp.Anonymous() if node.name.lower() in aggregates.NAMES:
            return _aggregate(node, replace(scope, aliases={}), "")
        case exp.Extract():
            return times.extract(node.name.lower(), translate(node.expression, scope))
        case exp.Anonymous():
            name, arguments = node.name.lower(), node.expressions
        case exp.If():
            name, arguments = "if", [node.this, node.args.get("true"), node.args.get("false")]
        case exp.DPipe():
            name, arguments = "concat", [node.this, node.expression]
        case exp.Substring():
            name, arguments = "substring", [node.this, node.args.get("start"), node.args.get("length")]
        case exp.Trim():
            name, arguments = _TRIMS.get(node.text("position"), "trim"), [node.this, node.expression]
        case exp.CurrentDate() | exp.CurrentTimestamp() | exp.Rand():
            name, arguments = node.sql_name().lower(), [node.this]
        case _:
            return None
    if name not in functions.NAMES:
        refuse(f"the function {name}")
    return functions.call(name, each(scope, *arguments))


def _aggregate(node: exp.Expr, scope: Scope, over: str) -> Value | None:
    call = node.this if isinstance(node, exp.IgnoreNulls | exp.RespectNulls) else node
    if not isinstance(call, exp.Anonymous):
        return None
    arguments = [argument for argument in call.expressions if not isinstance(argument, exp.Star)]
    is_distinct = bool(arguments) and isinstance(arguments[0], exp.Distinct)
    around = aggregates.Call(is_distinct, isinstance(node, exp.IgnoreNulls), over)
    return aggregates.call(
        call.name.lower(), each(scope, *(arguments[0].expressions if is_distinct else arguments)), around
    )
