"""A player's value for a feature, over a scope of their segments, as operations of the program."""

from collections.abc import Mapping
from typing import Literal

from playtype.program import ops
from playtype.program.aggregates import aggregate, aggregate_of
from playtype.program.compiler import NEW_SESSION, PLAYER_COUNTS
from playtype.program.ops import Node
from playtype.program.stage import Builder
from playtype.study.schema import Over

Scope = Literal["single", "last3", "all"]
SEGMENT = ops.input_("segment", "text")


def over_segments(
    builder: Builder, name: str, over: Over, x: Node, when: Node = ops.TRUE, restart: Node = ops.FALSE
) -> Node:
    """Combines the values of a player's segments, in play order, as the feature's ``over`` says."""
    return aggregate(builder, name, _aggregate(over), x, when, restart)


def _aggregate(over: Over) -> str:
    return "avg" if over == "mean" else over


def player_count(builder: Builder, name: str) -> Node:
    """Keeps one of the built-in counts."""
    segments = aggregate(builder, "segments", "count", ops.ONE)
    sessions = aggregate(builder, "sessions", "count", ops.ONE, NEW_SESSION)
    return (segments, sessions, ops.call("div", segments, sessions))[PLAYER_COUNTS.index(name)]


def split_wide(column: str) -> tuple[str, str | None]:
    """Splits ``photo@3`` into its feature and its segment. An ordinary column has no segment."""
    feature, marked, segment = column.partition("@")
    return feature, segment if marked else None


class Scopes:
    """Adds to a stage, whose step takes one segment, the state that each scoped value needs."""

    def __init__(self, builder: Builder, overs: Mapping[str, Over], window: int, restart: bool) -> None:
        self._builder, self._overs, self._window = builder, overs, window
        self._restart = NEW_SESSION if restart else ops.FALSE
        self._made: dict[tuple[str, Scope | None], Node] = {}

    def value(self, column: str, scope: Scope) -> Node:
        """Returns a feature over the scope. Wide columns and the built-in counts ignore the scope."""
        key = column, scope if column in self._overs else None
        if key not in self._made:
            self._made[key] = self._value(*key)
            name = column if key[1] in (None, "all") else f"{column} {scope}"
            self._builder.names.setdefault(self._made[key], name)
        return self._made[key]

    def _value(self, column: str, scope: Scope | None) -> Node:
        if column in PLAYER_COUNTS:
            return player_count(self._builder, column)
        feature, segment = split_wide(column)
        x, over = ops.input_(feature), self._overs[feature]
        if segment is not None:
            there = ops.compare("eq", SEGMENT, ops.const(segment))
            visited = ops.ONE
            if over == "sum":  # A sum over no segments is 0, where the column must be missing.
                visited = aggregate(self._builder, f"{column} visits", "count", ops.ONE, there)
            value = over_segments(self._builder, column, over, x, there)
            return ops.choose(ops.compare("gt", visited, ops.ZERO), value, ops.missing())
        if scope == "all":
            return over_segments(self._builder, column, over, x, restart=self._restart)
        recent: list[Node] = []
        for age in range(1 if scope == "single" else self._window):
            slot = self._builder.slot(f"{column} {age} back" if age else f"{column} latest", ops.missing())
            self._builder.update(slot, ops.choose(self._restart, ops.missing(), recent[0]) if age else x)
            recent.insert(0, slot.node)
        return recent[0] if len(recent) == 1 and over != "sum" else aggregate_of(_aggregate(over), recent)
