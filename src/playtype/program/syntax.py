"""Parsing the feature language. sqlglot reads the text; anything outside the language is refused."""

import math
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import sqlglot
from sqlglot import exp

from playtype.common.errors import PlaytypeError, did_you_mean
from playtype.common.text import counted
from playtype.events.values import normal_form

MAX_LENGTH = 20_000
MAX_DEPTH = 100
MAX_LAG = 1000

# The fewest and most arguments of each function.
SCALARS = {
    **dict.fromkeys(("abs", "floor", "ceil", "sqrt", "ln", "exp"), (1, 1)),
    **dict.fromkeys(("least", "greatest", "coalesce"), (1, 50)),
    "nullif": (2, 2),
}
HISTORY = {
    **dict.fromkeys(("running_count", "running_sum", "events_since", "seconds_since"), (1, 1)),
    "lag": (1, 2),
    "last_when": (2, 2),
}
AGGREGATES = dict.fromkeys(
    ("count", "count_if", "sum", "avg", "min", "max", "stddev", "first", "last"), (1, 1)
)
_FUNCTIONS = SCALARS | HISTORY | AGGREGATES

_OPERATORS: dict[type, str] = {exp.Add: "add", exp.Sub: "sub", exp.Mul: "mul", exp.Div: "div", exp.Mod: "mod"}
_OPERATORS |= {exp.LT: "lt", exp.LTE: "le", exp.GT: "gt", exp.GTE: "ge", exp.EQ: "eq", exp.NEQ: "ne"}
_MEAN_OF_LOGS = "It needs every value kept. exp(avg(ln(x))) resists outliers in the same way."
_READING = "Make the value while reading instead, under [log.columns]."
_ADVICE = {
    **dict.fromkeys(("median", "quantile", "quantile_cont", "percentile_cont", "mode"), _MEAN_OF_LOGS),
    **dict.fromkeys(("mean", "average"), "Use avg."),
    **dict.fromkeys(("std", "stdev", "sd", "stddev_samp", "stddev_pop", "variance"), "Use stddev."),
    **dict.fromkeys(("length", "lower", "upper", "concat", "substring", "trim", "||"), _READING),
    "lead": "Nothing can look ahead. Turn the test around, and use lag on the later event.",
    "log": "Use ln.",
    "round": "Use floor(x + 0.5).",
    "power": "Use x * x, or exp(y * ln(x)).",
    "if": "Use case when ... then ... else ... end.",
    "cast": "A field's type comes from its use, so none is needed.",
    "over": "History is always within the segment: use lag, running_count or running_sum alone.",
    "ilike": "Use like, on a lower-case column made under [log.columns].",
    "//": "Use floor(x / y).",
}
_SPELLINGS: dict[type, str] = {exp.DPipe: "||", exp.IntDiv: "//", exp.Window: "over", exp.ILike: "ilike"}
_SPELLINGS |= {
    exp.Star: "*",
    exp.Block: ";",
    exp.Alias: "a name after a value (is an operator or comma missing?)",
}
_OF_TWO = {"min": " For the smaller of two, use least.", "max": " For the larger of two, use greatest."}


class ExpressionError(PlaytypeError):
    """A fault in a study's definitions. It names the key, but not the file."""


@dataclass(frozen=True)
class Source:
    """An expression's text, and the key that holds it, such as ``features.lives_lost``."""

    place: str
    text: str

    def error(self, message: str, at: int = 0) -> PlaytypeError:
        start = max(0, at - 50)
        excerpt = "".join(c if c.isprintable() else " " for c in self.text[start : at + 60])
        pointer = " " * (at - start) + "^"
        return ExpressionError(f"{self.place}, character {at + 1}: {message}\n  {excerpt}\n  {pointer}")


@dataclass(frozen=True, eq=False)
class Term:
    """A parsed expression. An aggregate's last argument is its filter."""

    kind: str
    args: tuple["Term", ...]
    value: Any
    source: Source
    at: int

    def error(self, message: str) -> PlaytypeError:
        return self.source.error(message, self.at)


@lru_cache(maxsize=4096)
def parse(source: Source) -> Term:
    """Parses one expression, or raises an error that points at the fault."""
    if len(source.text) > MAX_LENGTH:
        raise source.error(
            f"the expression is longer than {MAX_LENGTH:,} characters. Split it with [fields]."
        )
    if not source.text.strip():
        raise source.error("the expression is empty.")
    try:
        return _Reader(source).read(sqlglot.parse_one(source.text, read="duckdb"), 0)
    except sqlglot.ParseError as error:
        fault = error.errors[0] if error.errors else {}
        lines_above = source.text.split("\n")[: (fault.get("line") or 1) - 1]
        column = (fault.get("col") or 1) - len(fault.get("highlight") or "x")
        at = sum(len(line) + 1 for line in lines_above) + column
        reason = str(fault.get("description", "")).split(" for <class")[0]
        message = f"cannot read this ({reason}). Check the brackets, commas and arguments."
        raise source.error(message, max(at, 0)) from None
    except sqlglot.TokenError:
        raise source.error("a quote or comment is never closed. Text goes in 'single quotes'.") from None
    except RecursionError:
        raise source.error("the brackets are nested too deeply. Name the parts under [fields].") from None


def columns_in(expression: str) -> set[str]:
    """Returns the columns that any SQL expression names; none if it is not one."""
    try:
        return {column.name for column in sqlglot.parse_one(expression, read="duckdb").find_all(exp.Column)}
    except sqlglot.errors.SqlglotError:
        return set()


def escape_pattern(text: str) -> str:
    """Makes a ``like`` pattern that matches exactly ``text``."""
    return text.replace("\\", "\\\\").replace("%", "\\%").replace("_", "\\_")


class _Reader:
    def __init__(self, source: Source) -> None:
        self.source = source

    def read(self, node: Any, depth: int) -> Term:
        node = node.unnest() if isinstance(node, exp.Paren) else node
        if depth > MAX_DEPTH:
            raise self._error(node, f"the expression is more than {MAX_DEPTH} operations deep.")
        kind, value, parts = self._shape(node)
        term = self._term(node, kind, value, *(self.read(part, depth + 1) for part in parts))
        negated = (node.this if isinstance(node, exp.Escape) else node).args.get("negate")
        return self._term(node, "not", None, term) if negated else term

    def _term(self, node: Any, kind: str, value: Any, *args: Term) -> Term:
        at = node.meta.get("start", args[0].at if args else _start(node))
        return Term(kind, args, value, self.source, at)

    def _error(self, node: Any, message: str) -> PlaytypeError:
        return self.source.error(message, _start(node))

    def _shape(self, node: Any) -> tuple[str, Any, list[Any]]:
        """Returns the kind of term that a node is, its value, and the nodes of its arguments."""
        if type(node) in _OPERATORS:
            return _OPERATORS[type(node)], None, [node.this, node.expression]
        match node:
            case exp.Literal() if node.is_string:
                return "text", normal_form(node.this.strip()), []  # As a log's text is read.
            case exp.Literal() if node.is_number:
                return "number", self._number(node), []
            case exp.Boolean():
                return "number", float(node.this), []
            case exp.Null():
                return "null", None, []
            case exp.Column() | exp.Dot():
                return "name", self._name(node), []
            case exp.And() | exp.Or():
                return node.key, None, list(node.flatten())
            case exp.Not() | exp.Neg():
                return node.key, None, [node.this]
            case exp.Between() if not node.args.get("symmetric"):
                return "between", None, [node.this, node.args["low"], node.args["high"]]
            case exp.In() if node.expressions:
                return "in", None, [node.this, *node.expressions]
            case exp.Is() if isinstance(node.expression, exp.Null):
                return "is_null", None, [node.this]
            case exp.Is() if isinstance(node.expression, exp.Boolean):
                return "is", node.expression.this, [node.this]
            case exp.Like():
                return "like", self._pattern(node.expression, None), [node.this]
            case exp.Escape() if isinstance(node.this, exp.Like):
                return "like", self._pattern(node.this.expression, node.expression.name), [node.this.this]
            case exp.Case():
                return "case", None, self._branches(node)
            case exp.Filter():
                kind, value, parts = self._shape(node.this)
                if kind not in AGGREGATES or isinstance(node.this, exp.Filter):
                    raise self._error(
                        node, "filter (where ...) can only follow an aggregate, such as avg(x)."
                    )
                return kind, value, [*parts[:-1], node.expression.this]
        return self._call(node)

    def _call(self, node: Any) -> tuple[str, Any, list[Any]]:
        if isinstance(node, exp.Anonymous):
            name, parts = node.name.lower(), list(node.expressions)
        elif isinstance(node, exp.Func):
            name, parts = node.sql_name().lower(), list(node.iter_expressions())
        else:
            name, parts = _SPELLINGS.get(type(node), node.key), []
        if name not in _FUNCTIONS:
            if isinstance(node, exp.Func) and "end" in node.meta:
                name = self.source.text[node.meta["start"] : node.meta["end"] + 1].lower()
            advice = f" {_ADVICE[name]}" if name in _ADVICE else did_you_mean(name, _FUNCTIONS)
            raise self._error(node, f"{name!r} is not part of the feature language.{advice}")
        value = None
        if name == "count" and len(parts) == 1 and isinstance(parts[0], exp.Star):
            parts = [exp.true()]
        elif parts and isinstance(parts[0], exp.Distinct):
            if name != "count":
                raise self._error(node, "distinct only works in count(distinct x).")
            value, parts = "distinct", parts[0].expressions
        fewest, most = _FUNCTIONS[name]
        if not fewest <= len(parts) <= most:
            wanted = f"{fewest} to {most} arguments" if most > fewest else counted(most, "argument")
            raise self._error(node, f"{name} takes {wanted}, not {len(parts)}.{_OF_TWO.get(name, '')}")
        if name == "lag":
            return name, self._distance(parts[1]) if parts[1:] else 1, parts[:1]
        return name, value, [*parts, exp.true()] if name in AGGREGATES else parts

    def _number(self, node: exp.Literal) -> float:
        with suppress(ValueError):
            if math.isfinite(float(node.this)):
                return float(node.this)
        raise self._error(node, f"{node.this} is not a number that a double can hold.")

    def _distance(self, node: Any) -> int:
        if not (isinstance(node, exp.Literal) and node.is_int and 1 <= int(node.this) <= MAX_LAG):
            raise self._error(
                node, f"lag's distance must be a whole number from 1 to {MAX_LAG}, as in lag(x, 2)."
            )
        return int(node.this)

    def _name(self, node: Any) -> str:
        if isinstance(node, exp.Identifier | exp.Literal):
            return str(node.this)
        if isinstance(node, exp.Column):
            return ".".join(map(self._name, node.parts))
        if isinstance(node, exp.Dot):
            return f"{self._name(node.this)}.{self._name(node.expression)}"
        raise self._error(node, 'only a name can follow a dot. Put an unusual name in "double quotes".')

    def _pattern(self, node: Any, escape: str | None) -> str:
        if not (isinstance(node, exp.Literal) and node.is_string):
            raise self._error(node, "like needs a pattern in single quotes, such as 'hint%'.")
        letters, pattern = iter(normal_form(node.this)), ""
        for letter in letters:
            if letter == escape:
                pattern += escape_pattern(next(letters, letter))
            else:
                pattern += letter if letter in "%_" else escape_pattern(letter)
        return pattern

    def _branches(self, node: exp.Case) -> list[Any]:
        """Lists each test and its value in turn, then the default."""
        parts = []
        for branch in node.args["ifs"]:
            test = exp.EQ(this=node.this.copy(), expression=branch.this) if node.this else branch.this
            parts += [test, branch.args["true"]]
        return [*parts, node.args.get("default") or exp.null()]


def _start(node: Any) -> int:
    return int(next((part.meta["start"] for part in node.dfs() if "start" in part.meta), 0))
