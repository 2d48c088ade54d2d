"""Scalar SQL expressions over text columns, checked against an allow-list before DuckDB sees them."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa
import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

from playtype.common.arrays import Flags
from playtype.common.errors import PlaytypeError, did_you_mean
from playtype.logs import casts, limits, sql_engine

_TEXT_FUNCTIONS = (
    "concat concat_ws contains ends_with instr last_part lcase left len length lower ltrim md5 position "
    "regexp_extract regexp_full_match regexp_matches regexp_replace replace reverse right rtrim split_part "
    "starts_with string_split strip_accents strpos substr substring translate trim ucase upper "
    "json_array_length json_extract json_extract_string"
)
_NUMBER_FUNCTIONS = (
    "abs ceil ceiling exp floor greatest least ln log log10 log2 mod pow power round sign sqrt trunc"
)
_TIME_FUNCTIONS = (
    "date_diff date_part date_trunc day day_first epoch epoch_ms epoch_us extract hour minute month "
    "month_first strftime strptime to_timestamp try_strptime week year"
)
FUNCTIONS = frozenset(
    f"cast coalesce if ifnull nullif try_cast {_TEXT_FUNCTIONS} {_NUMBER_FUNCTIONS} {_TIME_FUNCTIONS}".split()
)
_KEYWORDS = "and between case else from ilike in is like not or then when"
_BEFORE_BRACKET = FUNCTIONS.union(_KEYWORDS.split())
_OPERATORS = exp.Add | exp.Sub | exp.Mul | exp.Div | exp.IntDiv | exp.Mod | exp.Neg | exp.Pow
_ROUNDING = exp.Abs | exp.Sign | exp.Ceil | exp.Floor | exp.Trunc | exp.Round | exp.Greatest | exp.Least
_NUMERIC = _OPERATORS | _ROUNDING | exp.Sqrt | exp.Ln | exp.Log | exp.Exp | exp.UnixToTime
_INEQUALITIES = exp.GT | exp.GTE | exp.LT | exp.LTE
_COMPARISONS = _INEQUALITIES | exp.EQ | exp.NEQ | exp.Between | exp.In
_VALUES = exp.Column | exp.Identifier | exp.Literal | exp.Null | exp.Boolean | exp.Interval | exp.Var
_OPERATIONS = exp.Paren | exp.Not | exp.Neg | exp.Binary | exp.Between | exp.In | exp.Func
_SUBSCRIPTS = exp.Bracket | exp.Slice | exp.JSONPath | exp.JSONPathPart
_ALLOWED = _VALUES | _OPERATIONS | _SUBSCRIPTS | exp.DataType | exp.DataTypeParam
_TYPES = exp.DataType.NUMERIC_TYPES | exp.DataType.TEXT_TYPES | exp.DataType.TEMPORAL_TYPES
_TYPES = (_TYPES | {exp.DType.BOOLEAN}) - {exp.DType.BIT}
_NOW = exp.CurrentDate | exp.CurrentTime | exp.CurrentTimestamp
_REFUSED = _NOW | exp.AggFunc | exp.Dot | exp.Array | exp.Struct
_NOMINAL_LENGTH = 100  # a literal's growth is its length over that of a field, taken to be this


class NotAnExpression(PlaytypeError):
    """Text that does not parse as SQL, and so may be a column's name that is misspelled."""


@dataclass(frozen=True)
class Expression:
    """A checked expression. Its SQL knows the fields that it reads as ``c0``, ``c1``..."""

    text: str
    sql: str
    fields: tuple[str, ...]
    growth: float
    """The most that it could multiply the length of its input by."""

    def evaluate(self, columns: Mapping[str, pa.Array], count: int) -> tuple[pa.Array, Flags | None]:
        """Returns its value in each of ``count`` rows, and the rows in which it fails, if any."""
        given = {f"c{index}": casts.texts(columns[name]) for index, name in enumerate(self.fields)}
        # A list is null only if its item raised an error, which tells a failure from a missing value.
        sql = f"select item[1], item is null from (select try([{self.sql}]) as item from given)"
        try:
            values, failed = sql_engine.select(sql, given or {"c": np.zeros(1, bool)})
        except sql_engine.QueryError as error:
            raise PlaytypeError(
                f"Cannot work out {self.text!r}: {error} Columns arrive as text; "
                "write cast(x as double) or cast(x as timestamp) for another type."
            ) from None
        if not given:  # a constant is worked out once
            rows = np.zeros(count, np.int32)
            is_text = casts.is_text(values.type)
            values = pa.DictionaryArray.from_arrays(rows, values) if is_text else values.take(rows)
            failed = failed.take(rows) if failed.true_count else failed
        return values, np.asarray(failed) if failed.true_count else None


def parse(text: str, growth_of: Callable[[str], float] = lambda field: 1) -> Expression:
    """Parses and checks an expression. An error says what is wrong, but not where it was written."""
    if len(text) > limits.EXPRESSION_LENGTH:
        raise PlaytypeError(f"It is longer than the limit of {limits.EXPRESSION_LENGTH:,} characters.")
    try:
        _check_calls(text)
        tree = sqlglot.parse_one(text, dialect="duckdb")
        _check_syntax(tree)
        growth = _growth(tree, growth_of)
        if growth > limits.EXPRESSION_GROWTH:
            raise PlaytypeError(f"It could lengthen a text over {limits.EXPRESSION_GROWTH} times, the limit.")
        fields = tuple(dict.fromkeys(_field(column) for column in tree.find_all(exp.Column, bfs=False)))
        numeric = {id(column) for column in tree.find_all(exp.Column) if _is_used_as_number(column)}
        holder = exp.Paren(this=tree)
        for column in list(tree.find_all(exp.Column)):
            plain = exp.column(f"c{fields.index(_field(column))}")
            column.replace(exp.cast(plain, "double") if id(column) in numeric else plain)
        return Expression(text, holder.sql(dialect="duckdb", comments=False), fields, growth)
    except (SqlglotError, RecursionError):
        raise NotAnExpression(
            "It is neither a column nor a SQL expression. "
            "In an expression, write text in 'single quotes' and an odd column name in \"double quotes\"."
        ) from None


def _field(column: exp.Column) -> str:
    return ".".join(part.name for part in column.parts)


def _check_calls(text: str) -> None:
    tokens = sqlglot.tokenize(text, dialect="duckdb")
    for token, following in pairwise(tokens):
        name = token.text.lower()
        is_call = following.token_type == sqlglot.TokenType.L_PAREN and any(map(str.isalnum, name))
        if is_call and name not in _BEFORE_BRACKET:
            hint = did_you_mean(name, FUNCTIONS)
            raise PlaytypeError(f"{token.text}() is not a function that can be used here.{hint}")


def _check_syntax(tree: exp.Expr) -> None:
    for node in tree.walk():
        # sqlglot makes nodes of some words on their own, such as current_user.
        bare = isinstance(node, exp.Func) and not any(True for _ in node.iter_expressions())
        reads_table = isinstance(node, exp.In) and node.args.get("field")
        if isinstance(node, exp.Alias):
            raise SqlglotError
        odd_type = isinstance(node, exp.DataType) and node.this not in _TYPES
        if bare or reads_table or odd_type or isinstance(node, _REFUSED) or not isinstance(node, _ALLOWED):
            raise PlaytypeError(
                f"{node.sql(dialect='duckdb')[:60]!r} cannot be used here: only columns, values, operators, "
                "case and plain functions can."
            )


def _growth(node: exp.Expr, growth_of: Callable[[str], float]) -> float:
    """Returns the most that a node could multiply the length of its input by."""
    if isinstance(node, exp.Column):
        return growth_of(_field(node))
    if isinstance(node, exp.Literal):
        return len(node.name) / _NOMINAL_LENGTH
    parts = [_growth(part, growth_of) for part in node.iter_expressions()]
    if isinstance(node, exp.Replace | exp.RegexpReplace):
        old, new = node.expression, node.args.get("replacement")
        if not isinstance(new, exp.Literal):
            return math.inf
        shortest = len(old.name) if isinstance(node, exp.Replace) and isinstance(old, exp.Literal) else 1
        everywhere = isinstance(node, exp.Replace) or node.args.get("modifiers")
        factor = len(new.name) / max(shortest, 1) if everywhere else new.name.count("\\")
        return max(parts[0], 1) * max(factor, 1)
    if isinstance(node, exp.Split):  # as text again, each letter could gain quotes and a comma
        return max(parts[0], 1) * 6
    if isinstance(node, exp.ConcatWs) and parts[0] >= 1:  # the separator is repeated between the parts
        return sum(parts) * len(parts)
    return sum(parts) if isinstance(node, exp.DPipe | exp.Concat | exp.ConcatWs) else max(parts, default=0)


def _is_used_as_number(node: exp.Expr) -> bool:
    parent = node.parent
    if isinstance(parent, _NUMERIC):
        return True
    if not isinstance(parent, _COMPARISONS | exp.Paren | exp.Coalesce | exp.Nullif):
        return False
    others = [other for other in parent.iter_expressions() if other is not node]
    if any(other.is_number or isinstance(other, _NUMERIC) for other in others):
        return True
    if isinstance(parent, _INEQUALITIES):  # as text, 10 would be less than 9
        return all(isinstance(other, exp.Column) for other in others)
    return not isinstance(parent, _COMPARISONS) and _is_used_as_number(parent)
