"""A stage of the program: state slots, a step that updates them, and outputs read from them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from playtype.program import ops
from playtype.program.ops import Node


@dataclass(frozen=True)
class Slot:
    """A piece of state. Its name is for readers, and may hold any text: printers must clean it."""

    node: Node
    initial: Node
    shape: Literal["value", "array", "set"] = "value"
    size: int = 1
    """An array's length, or the most values that a set will hold."""

    @property
    def name(self) -> str:
        return str(self.node.value)


@dataclass(frozen=True)
class Update:
    """If ``when`` holds, put ``value`` in the slot: at ``index`` of an array, or as a member of a set."""

    slot: Slot
    value: Node
    when: Node = ops.TRUE
    index: Node | None = None

    @property
    def reads(self) -> tuple[Node, ...]:
        return (self.when, self.value) if self.index is None else (self.when, self.value, self.index)


@dataclass(frozen=True)
class Stage:
    """A slot has one update. All updates read the state as it was before the step."""

    updates: tuple[Update, ...]
    outputs: Mapping[str, Node]
    names: Mapping[Node, str] = field(default_factory=dict)
    """What the study calls some of the nodes."""

    @property
    def slots(self) -> list[Slot]:
        return [update.slot for update in self.updates]

    @cached_property
    def inputs(self) -> list[Node]:
        roots = [*(node for update in self.updates for node in update.reads), *self.outputs.values()]
        return [node for node in ops.walk(roots) if node.op == "input"]

    def giving(self, outputs: Mapping[str, Node]) -> "Stage":
        """Returns the part of this stage that ``outputs`` need."""
        return Stage(needed_by(outputs.values(), self.updates), outputs, self.names)

    def rewritten(self, swaps: Mapping[Node, Node]) -> "Stage":
        rewrite = ops.rewriter(swaps)
        updates = tuple(
            replace(u, value=rewrite(u.value), when=rewrite(u.when), index=u.index and rewrite(u.index))
            for u in self.updates
        )
        outputs = {name: rewrite(node) for name, node in self.outputs.items()}
        return Stage(updates, outputs, self.names).giving(outputs)


def needed_by(roots: Iterable[Node], updates: Iterable[Update]) -> tuple[Update, ...]:
    """Returns the updates of every slot that ``roots`` read, directly or through other slots."""
    by_slot = {update.slot.node: update for update in updates}
    seen: set[Node] = set()
    while found := [node for node in ops.walk(roots, seen) if node in by_slot]:
        roots = [read for node in found for read in by_slot[node].reads]
    return tuple(update for node, update in by_slot.items() if node in seen)


class Builder:
    """Collects the slots and updates of a stage."""

    def __init__(self) -> None:
        self.updates: list[Update] = []
        self.names: dict[Node, str] = {}
        self._taken: set[str] = set()

    def slot(
        self, name: str, initial: Node, *, shape: Literal["value", "array", "set"] = "value", size: int = 1
    ) -> Slot:
        return Slot(ops.make("slot", initial.type, value=unique(name, self._taken)), initial, shape, size)

    def counter(self, name: str) -> Slot:
        """Makes a slot that starts at 0 and only ever counts."""
        return Slot(ops.make("slot", "number", value=unique(name, self._taken), sure=True), ops.ZERO)

    def update(self, slot: Slot, value: Node, when: Node = ops.TRUE, index: Node | None = None) -> Node:
        """Adds the slot's update, and returns the slot's value after it."""
        self.updates.append(Update(slot, value, when, index))
        return ops.choose(when, value, slot.node)

    def after(self, nodes: Iterable[Node]) -> list[Node]:
        """Returns what these expressions of the state will be once the step has run."""
        rewrite = ops.rewriter({u.slot.node: ops.choose(u.when, u.value, u.slot.node) for u in self.updates})
        return [rewrite(node) for node in nodes]

    def stage(self, outputs: Mapping[str, Node]) -> Stage:
        return Stage(needed_by(outputs.values(), self.updates), outputs, self.names)


def unique(name: str, taken: set[str]) -> str:
    """Returns ``name``, numbered if it is in ``taken``, to which it is added."""
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        candidate = f"{name}_{number}"
    taken.add(candidate)
    return candidate
