"""The program's operations: a graph of pure expressions over inputs and state slots.

A ``number`` is a double, and NaN when missing. ``text`` is a string, or missing. A ``bool`` is never
missing: SQL's third truth value is compiled away. Every back end gives each operation this meaning:

| Operation | Meaning |
|---|---|
| ``const``, ``input``, ``slot``, ``local`` | Leaves; ``value`` is the constant (None if missing) or name |
| ``add``, ``sub``, ``mul``, ``neg``, ``abs``, ``floor``, ``ceil`` | Plain IEEE arithmetic |
| ``div``, ``mod``, ``sqrt``, ``ln``, ``exp`` | Missing where not finite; ``mod`` is C's ``fmod`` |
| ``finite`` | Its argument, or missing if that is infinite |
| ``least``, ``greatest`` | Of two numbers, skipping a missing one |
| ``lt``, ``le``, ``gt``, ``ge``, ``eq``, ``ne`` | False if a side is missing; the last two also take text |
| ``known``, ``like`` | Not missing; matches the pattern ``value``, in which a backslash escapes |
| ``and``, ``or``, ``not``, ``choose`` | Logic, of any number of arguments; ``choose(if, then, else)`` |
| ``cell``, ``has`` | An array slot's entry at an index from 0; whether a set slot holds a value |
"""

import operator
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from threading import Lock
from typing import Any, Literal
from weakref import WeakValueDictionary

Type = Literal["number", "text", "bool"]
_CANNOT_OVERFLOW = 1e15  # However many constants below this are added up.


@dataclass(frozen=True, eq=False)
class Node:
    """An expression. Equal expressions are the same object, so each is computed once."""

    op: str
    type: Type
    args: tuple["Node", ...] = ()
    value: Any = None
    sure: bool = False  # Never missing, and far too small to overflow.


_nodes: WeakValueDictionary[tuple[Any, ...], Node] = WeakValueDictionary()
_making = Lock()


def make(op: str, type: Type, args: tuple[Node, ...] = (), value: Any = None, sure: bool = False) -> Node:
    key = (op, type, args, value, sure)
    node = _nodes.get(key)
    if node is None:
        with _making:  # Two threads must not each make their own.
            node = _nodes.setdefault(key, Node(*key))
    return node


def const(value: float | str) -> Node:
    if isinstance(value, str):
        return make("const", "text", value=value, sure=True)
    return make("const", "number", value=value + 0.0, sure=abs(value) < _CANNOT_OVERFLOW)


def missing(type: Type = "number") -> Node:
    return make("const", type)


def input_(name: str, type: Type = "number") -> Node:
    return make("input", type, value=name)


TRUE, FALSE = make("const", "bool", value=True), make("const", "bool", value=False)
ZERO, ONE = const(0), const(1)


def call(op: str, *args: Node) -> Node:
    """Makes an arithmetic operation. Sums and products may overflow: pass them through ``finite``."""
    if op == "neg" and args[0].op == "const" and args[0].value is not None:
        return const(-args[0].value)
    stays_sure = op in ("add", "sub", "neg", "abs", "least", "greatest") and all(arg.sure for arg in args)
    return make(op, "number", args, sure=stays_sure)


def finite(x: Node) -> Node:
    return make("finite", "number", (x,)) if _may_overflow(x) else x


def _may_overflow(x: Node) -> bool:
    if x.sure or x.op not in ("add", "sub", "mul", "neg", "abs"):
        return False
    unsure = [arg for arg in x.args if not arg.sure]
    return x.op == "mul" or len(unsure) > 1 or any(map(_may_overflow, unsure))


def compare(op: str, a: Node, b: Node) -> Node:
    if any(side.op == "const" and side.value is None for side in (a, b)):
        return FALSE
    if a is b:  # Compilers warn of a value that is compared with itself.
        return known(a) if op in ("eq", "le", "ge") else FALSE
    if a.op == b.op == "const":
        return TRUE if getattr(operator, op)(a.value, b.value) else FALSE
    return make(op, "bool", (b, a) if a.op == "const" and op in ("eq", "ne") else (a, b))


def known(x: Node) -> Node:
    if x.op == "const":
        return FALSE if x.value is None else TRUE
    return TRUE if x.sure else make("known", "bool", (x,))


def not_(x: Node) -> Node:
    if x.op == "const":
        return FALSE if x.value else TRUE
    return x.args[0] if x.op == "not" else make("not", "bool", (x,))


def all_(*tests: Node) -> Node:
    return _joined("and", tests, TRUE, FALSE)


def any_(*tests: Node) -> Node:
    return _joined("or", tests, FALSE, TRUE)


def _joined(op: str, tests: tuple[Node, ...], neutral: Node, decisive: Node) -> Node:
    rest = tuple(dict.fromkeys(test for test in tests if test is not neutral))
    if decisive in rest:
        return decisive
    if len(rest) > 1:
        return make(op, "bool", rest)
    return rest[0] if rest else neutral


def choose(test: Node, then: Node, otherwise: Node) -> Node:
    if test is TRUE or then is otherwise:
        return then
    if test is FALSE:
        return otherwise
    return make("choose", then.type, (test, then, otherwise), sure=then.sure and otherwise.sure)


def walk(roots: Iterable[Node], seen: set[Node] | None = None) -> list[Node]:
    """Lists every node under ``roots`` that is not yet in ``seen``, once, arguments first."""
    seen = set() if seen is None else seen
    order = []
    stack = [(root, False) for root in roots][::-1]
    while stack:
        node, ready = stack.pop()
        if ready:
            order.append(node)
        elif node not in seen:
            seen.add(node)
            stack.append((node, True))
            stack.extend((arg, False) for arg in reversed(node.args))
    return order


def rewriter(swaps: Mapping[Node, Node]) -> Callable[[Node], Node]:
    """Makes a function that copies an expression with ``swaps`` made in it."""
    done = dict(swaps)
    seen = set(done)

    def rewrite(root: Node) -> Node:
        for node in walk([root], seen):
            done[node] = with_args(node, tuple(done[arg] for arg in node.args))
        return done[root]

    return rewrite


def with_args(node: Node, args: tuple[Node, ...]) -> Node:
    return node if args == node.args else make(node.op, node.type, args, node.value, node.sure)
