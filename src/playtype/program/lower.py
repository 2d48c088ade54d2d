"""Lowering checked terms to operations."""

import re
from collections.abc import Callable
from functools import reduce
from typing import Any

from playtype.events.values import plain_name
from playtype.program import aggregates, history, ops
from playtype.program.check import Checker
from playtype.program.ops import Node
from playtype.program.stage import Builder
from playtype.program.syntax import AGGREGATES, HISTORY, Term

_OPPOSITE = {"lt": "ge", "le": "gt", "gt": "le", "ge": "lt", "eq": "ne", "ne": "eq"}
_TESTS = {*_OPPOSITE, "and", "or", "not", "between", "in", "is_null", "is", "like"}
# An overflow stays infinite or missing through these, so one check after them all is enough.
_KEEP_OVERFLOW = ("add", "sub", "mul", "neg", "abs")
_HISTORY_OF_A_TEST = {
    "running_count": history.running_count,
    "events_since": history.events_since,
    "seconds_since": history.seconds_since,
}


class Lowering:
    """Builds one stage. A test becomes two plain booleans: that it is true, and that it is false."""

    def __init__(self, checker: Checker) -> None:
        self.builder = Builder()
        self.counted = ops.TRUE
        self._checker = checker
        self._done: dict[Any, Node] = {}
        self._running_counts: set[Node] = set()

    def value(self, term: Term) -> Node:
        if term not in self._done:
            self._done[term] = self._value(term)
        return self._done[term]

    def test(self, term: Term, wanted: bool = True) -> Node:
        """Lowers the test that the term is ``wanted``. A missing value is neither true nor false."""
        if (term, wanted) not in self._done:
            self._done[term, wanted] = self._test(term, wanted)
        return self._done[term, wanted]

    def is_running_count(self, term: Term) -> bool:
        return self.value(term) in self._running_counts

    def _definition(self, term: Term) -> Term | None:
        return self._checker.fields.get(term.value) if term.kind == "name" else None

    def _named(self, node: Node, name: str) -> Node:
        self.builder.names.setdefault(node, name)
        return node

    def _value(self, term: Term) -> Node:
        kind, args = term.kind, term.args
        definition = self._definition(term)
        if definition:
            name = f"{term.value}_value" if definition.kind in _TESTS else term.value
            return self._named(self.value(definition), name)
        if kind in _TESTS:
            otherwise = ops.ZERO
            if kind not in ("is", "is_null"):
                otherwise = ops.choose(self.test(term, False), ops.ZERO, ops.missing())
            return ops.choose(self.test(term), ops.ONE, otherwise)
        if kind in AGGREGATES:
            return self._aggregate(term)
        if kind in HISTORY:
            return self._history(term)
        match kind:
            case "text" if self._checker.is_name(term):
                return ops.const(plain_name(term.value) or "")
            case "number" | "text":
                return ops.const(term.value)
            case "null":
                return ops.missing(self._checker.type_of(term))
            case "name":
                return ops.input_(term.value, self._checker.type_of(term))
            case "case":
                result = self.value(args[-1])
                for test, then in reversed(list(zip(args[:-1:2], args[1::2], strict=True))):
                    result = ops.choose(self.test(test), self.value(then), result)
                return result
        values = [self.value(arg) for arg in args]
        match kind:
            case "coalesce":
                return reduce(lambda rest, x: ops.choose(ops.known(x), x, rest), reversed(values))
            case "nullif":
                return ops.choose(ops.compare("eq", *values), ops.missing(values[0].type), values[0])
            case "least" | "greatest":
                return reduce(lambda a, b: ops.call(kind, a, b), values)
        if kind in _KEEP_OVERFLOW:
            values = [
                x.args[0] if x.op == "finite" and arg.kind in _KEEP_OVERFLOW else x
                for x, arg in zip(values, args, strict=True)
            ]
        return ops.finite(ops.call(kind, *values))

    def _test(self, term: Term, wanted: bool) -> Node:
        kind, args = term.kind, term.args
        every, some = (ops.all_, ops.any_) if wanted else (ops.any_, ops.all_)

        def compared(op: str, other: Term) -> Node:
            return ops.compare(op if wanted else _OPPOSITE[op], self.value(args[0]), self.value(other))

        def sure(test: Node) -> Node:
            return test if wanted else ops.not_(test)

        definition = self._definition(term)
        if definition and definition.kind in _TESTS:
            return self._named(self.test(definition, wanted), term.value if wanted else f"not_{term.value}")
        match kind:
            case "and" | "or":
                return (every if kind == "and" else some)(*(self.test(arg, wanted) for arg in args))
            case "not":
                return self.test(args[0], not wanted)
            case "between":
                return every(compared("ge", args[1]), compared("le", args[2]))
            case "in":
                return some(*(compared("eq", arg) for arg in args[1:]))
            case "is_null":
                return sure(ops.not_(ops.known(self.value(args[0]))))
            case "is":
                return sure(self.test(args[0], term.value))
            case "like":
                text = self.value(args[0])
                matches = ops.make("like", "bool", (text,), term.value)
                return matches if wanted else ops.all_(ops.known(text), ops.not_(matches))
        if kind in _OPPOSITE:
            return compared(kind, args[1])
        return ops.compare("ne" if wanted else "eq", self.value(term), ops.ZERO)

    def _once(self, define: Callable[..., Node], name: str, *args: Any) -> Node:
        """Defines the state for a function of these arguments, or shares it if it is defined already."""
        if (define, args) not in self._done:
            self._done[define, args] = define(self.builder, name, *args)
        return self._done[define, args]

    def _history(self, term: Term) -> Node:
        first = term.args[0]
        about = first.value if first.kind == "name" else _owner(term)
        name = f"{term.kind}_{about}"
        match term.kind:
            case "lag":
                name = f"previous_{about}" if term.value == 1 else f"recent_{about}"
                return self._once(history.lag, name, self.value(first), term.value)
            case "running_sum":
                return self._once(history.running_sum, name, self.value(first))
            case "last_when":
                return self._once(history.last_when, name, self.value(first), self.test(term.args[1]))
        node = self._once(_HISTORY_OF_A_TEST[term.kind], name, self.test(first))
        if term.kind == "running_count":
            self._running_counts.add(node)
        return node

    def _aggregate(self, term: Term) -> Node:
        name, (argument, only) = _owner(term), term.args
        when = ops.all_(self.counted, self.test(only))
        if term.kind == "count_if":
            return self._count(name, ops.all_(when, self.test(argument)))
        x = self.value(argument)
        if term.value == "distinct":
            count = aggregates.count_changes if self.is_running_count(argument) else aggregates.count_distinct
            return self._once(count, name, x, when)
        if term.kind == "count":
            return self._count(name, ops.all_(when, ops.known(x)))
        return self._once(aggregates.aggregate, name, term.kind, x, when)

    def _count(self, name: str, when: Node) -> Node:
        name = "events" if when is self.counted else name
        return self._once(aggregates.aggregate, name, "count", ops.ONE, when)


def _owner(term: Term) -> str:
    """Returns the name of the feature or field in whose definition the term stands."""
    return re.sub(r"^\w+\.", "", term.source.place)
