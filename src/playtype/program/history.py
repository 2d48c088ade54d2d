"""The history functions, each defined once. Each gives its value at the current event."""

from playtype.program import ops
from playtype.program.ops import ONE, ZERO, Node, call
from playtype.program.stage import Builder


def lag(builder: Builder, name: str, x: Node, distance: int) -> Node:
    if distance == 1:
        previous = builder.slot(name, ops.missing(x.type))
        builder.update(previous, x)
        return previous.node
    place = builder.counter(f"{name}_place")
    ring = builder.slot(name, ops.missing(x.type), shape="array", size=distance)
    at_end = ops.compare("eq", place.node, ops.const(distance - 1))
    builder.update(place, ops.choose(at_end, ZERO, call("add", place.node, ONE)))
    builder.update(ring, x, index=place.node)
    return ops.make("cell", x.type, (ring.node, place.node))


def running_count(builder: Builder, name: str, test: Node) -> Node:
    count = builder.counter(name)
    return builder.update(count, call("add", count.node, ONE), test)


def running_sum(builder: Builder, name: str, x: Node) -> Node:
    total = builder.slot(name, ZERO)
    return call("finite", builder.update(total, call("add", total.node, x), ops.known(x)))


def last_when(builder: Builder, name: str, x: Node, test: Node) -> Node:
    return builder.update(builder.slot(name, ops.missing(x.type)), x, ops.all_(test, ops.known(x)))


def events_since(builder: Builder, name: str, test: Node) -> Node:
    since = builder.slot(name, ops.missing())
    return builder.update(since, ops.choose(test, ZERO, call("add", since.node, ONE)))


def seconds_since(builder: Builder, name: str, test: Node) -> Node:
    time, then = ops.input_("time"), builder.slot(name, ops.missing())
    builder.update(then, time, test)
    return ops.choose(test, ZERO, ops.finite(call("sub", time, then.node)))
