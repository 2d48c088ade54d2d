"""The aggregates, each defined once. They combine a segment's events, and a player's segments."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from playtype.program import ops
from playtype.program.ops import ONE, ZERO, Node, call
from playtype.program.stage import Builder

MAX_DISTINCT = 1000
State = Sequence[Node]


@dataclass(frozen=True)
class Aggregate:
    """The names of the state's parts, how a present value changes them, and the result."""

    parts: tuple[str, ...]
    add: Callable[[State, Node], State]
    result: Callable[[State], Node]

    def start(self, x: Node) -> State:
        return [ops.missing(x.type) if part == "value" else ZERO for part in self.parts]


def _welford(state: State, x: Node) -> State:
    count, mean, squares = state
    more = call("add", count, ONE)
    step = call("sub", x, mean)
    moved = call("add", mean, call("div", step, more))
    return more, moved, call("add", squares, call("mul", step, call("sub", x, moved)))


def _standard_deviation(state: State) -> Node:
    count, _, squares = state
    variance = call("div", squares, call("sub", count, ONE))
    return ops.choose(ops.compare("gt", count, ONE), call("sqrt", variance), ops.missing())


def _one_value(pick: Callable[[Node, Node], Node]) -> Aggregate:
    return Aggregate(("value",), lambda state, x: [pick(state[0], x)], lambda state: state[0])


AGGREGATES: Mapping[str, Aggregate] = {
    "count": Aggregate(("count",), lambda s, x: [call("add", s[0], ONE)], lambda s: s[0]),
    "sum": Aggregate(("sum",), lambda s, x: [call("add", s[0], x)], lambda s: call("finite", s[0])),
    "avg": Aggregate(
        ("sum", "count"),
        lambda s, x: [call("add", s[0], x), call("add", s[1], ONE)],
        lambda s: call("div", s[0], s[1]),
    ),
    "stddev": Aggregate(("count", "mean", "squares"), _welford, _standard_deviation),
    "min": _one_value(lambda old, x: call("least", old, x)),
    "max": _one_value(lambda old, x: call("greatest", old, x)),
    "first": _one_value(lambda old, x: ops.choose(ops.known(old), old, x)),
    "last": _one_value(lambda old, x: x),
}


def aggregate(
    builder: Builder, name: str, kind: str, x: Node, when: Node = ops.TRUE, restart: Node = ops.FALSE
) -> Node:
    """Aggregates the present values of ``x`` at steps where ``when`` holds, afresh at each ``restart``."""
    definition = AGGREGATES[kind]
    start = definition.start(x)
    slots = []
    for part, initial in zip(definition.parts, start, strict=True):
        label = f"{name}_{part}" if len(start) > 1 else name
        slots.append(builder.counter(label) if part == "count" else builder.slot(label, initial))
    before = [ops.choose(restart, initial, slot.node) for slot, initial in zip(slots, start, strict=True)]
    counts = ops.all_(when, ops.known(x))
    for slot, old, new in zip(slots, before, definition.add(before, x), strict=True):
        if restart is ops.FALSE:
            builder.update(slot, new, counts)
        else:
            builder.update(slot, ops.choose(counts, new, old))
    return definition.result([slot.node for slot in slots])


def aggregate_of(kind: str, values: Sequence[Node]) -> Node:
    """Aggregates a few values that are all at hand."""
    definition = AGGREGATES[kind]
    state = definition.start(values[0])
    for x in values:
        added = definition.add(state, x)
        state = [ops.choose(ops.known(x), new, old) for new, old in zip(added, state, strict=True)]
    return definition.result(state)


def count_distinct(builder: Builder, name: str, x: Node, when: Node) -> Node:
    """Counts different values, up to ``MAX_DISTINCT``."""
    if x.type == "number":
        x = call("add", x, ZERO)  # Some languages' sets tell -0 from 0.
    count = builder.counter(name)
    seen = builder.slot(f"{name}_seen", ops.missing(x.type), shape="set", size=MAX_DISTINCT)
    room = ops.compare("lt", count.node, ops.const(MAX_DISTINCT))
    new = ops.all_(when, ops.known(x), room, ops.not_(ops.make("has", "bool", (seen.node, x))))
    builder.update(count, call("add", count.node, ONE), new)
    builder.update(seen, x, new)
    return count.node


def count_changes(builder: Builder, name: str, x: Node, when: Node) -> Node:
    """Counts the different values of something that never falls, such as a running count."""
    count, latest = builder.counter(name), builder.slot(f"{name}_latest", ops.missing())
    new = ops.all_(when, ops.not_(ops.compare("eq", x, latest.node)))
    builder.update(count, call("add", count.node, ONE), new)
    builder.update(latest, x, new)
    return count.node
