"""Passes that make an event's cost independent of the number of names that a study tests."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from playtype.common.arrays import Floats
from playtype.features.engine.vectorised import evaluate
from playtype.features.engine.vocabulary import Vocabulary
from playtype.program import ops
from playtype.program.ops import ONE, ZERO, Node, call
from playtype.program.stage import Slot, Stage, Update

Table = Callable[[Vocabulary], Floats]
_FEWEST_TO_INDEX = 3


@dataclass(frozen=True)
class Counter:
    """One array that stands for many counts; its last entry takes the events that none of them wants."""

    update: Update
    counts: list[Node]


def lookup(table: Table, key: Node, type: ops.Type = "number") -> Node:
    """A table's entry at a code or an index; its last entry where the key is missing."""
    return ops.make("lookup", type, (key,), table)


def index_counts(updates: Sequence[Update]) -> tuple[list[Update], list[Counter]]:
    """Take out counts that differ only in the names they look for, such as events' and transitions'."""
    read_by_others = set(ops.walk(read for u in updates for read in u.reads[:: 2 if _is_count(u) else 1]))
    groups: dict[object, dict[tuple[str, ...], Update]] = defaultdict(dict)
    for update in updates:
        if _is_count(update) and update.slot.node not in read_by_others:
            tests = _conjuncts(update.when)
            named = [
                t for t in tests if t.op == "eq" and t.args[1].op == "const" and t.args[1].type == "text"
            ][:2]
            if named:
                key = tuple(test.args[0] for test in named), ops.all_(*(t for t in tests if t not in named))
                groups[key].setdefault(tuple(test.args[1].value for test in named), update)
    counters = [
        _counter(number, *key, members)  # type: ignore[misc, call-arg]
        for number, (key, members) in enumerate(groups.items())
        if len(members) >= _FEWEST_TO_INDEX
    ]
    taken = {count for counter in counters for count in counter.counts}
    return [update for update in updates if update.slot.node not in taken], counters


def _is_count(update: Update) -> bool:
    return update.slot.node.sure and update.value is call("add", update.slot.node, ONE)


def _conjuncts(test: Node) -> list[Node]:
    return [part for arg in test.args for part in _conjuncts(arg)] if test.op == "and" else [test]


def _counter(
    number: int, texts: tuple[Node, ...], when: Node, members: dict[tuple[str, ...], Update]
) -> Counter:
    sides = [
        {name: place for place, name in enumerate(dict.fromkeys(side))} for side in zip(*members, strict=True)
    ]
    index = lookup(partial(_places_of, sides[0]), texts[0])
    if len(texts) == 2:
        pairs = np.full([len(side) + 1 for side in sides], float(len(members)))
        for place, (first, second) in enumerate(members):
            pairs[sides[0][first], sides[1][second]] = place
        row = call("mul", index, lookup(lambda _: np.array([float(pairs.shape[1])]), ZERO))
        index = lookup(
            lambda _: pairs.ravel(), call("add", row, lookup(partial(_places_of, sides[1]), texts[1]))
        )
    slot = Slot(ops.make("slot", "number", value=("counter", number)), ZERO, "array", len(members) + 1)
    more = call("add", ops.make("cell", "number", (slot.node, index)), ONE)
    return Counter(Update(slot, more, when, index), [update.slot.node for update in members.values()])


def _places_of(names: dict[str, int], vocabulary: Vocabulary) -> Floats:
    return np.array([names.get(text, len(names)) for text in (*vocabulary.codes, "\0missing")], dtype=float)


def tabulate_text(stage: Stage) -> Stage:
    """Work out whatever depends on a single text once for each distinct value, not once for each event."""
    roots = [read for update in stage.updates for read in update.reads]
    nodes = ops.walk(roots)
    subject: dict[Node, Node | None] = {}
    for node in nodes:
        found = {subject[arg] for arg in node.args if arg.op != "const"}
        if node.op == "like" or (len(found) == 1 and None not in found and node.op not in _STATEFUL):
            subject[node] = found.pop() if found else node.args[0]
        else:
            subject[node] = node if node.type == "text" and node.op != "const" else None
    needed = {*roots, *(arg for node in nodes if subject[node] in (None, node) for arg in node.args)}
    swaps: dict[Node, Node] = {}
    for node in nodes:
        text = subject[node]
        plain = node.op in ("eq", "ne", "known") and text in node.args
        if node in needed and text is not None and text is not node and not plain:
            swaps[node] = lookup(partial(_values_of, node, text), ops.rewriter(swaps)(text), node.type)
    return stage.rewritten(swaps)


_STATEFUL = ("cell", "has", "lookup")


def _values_of(node: Node, text: Node, vocabulary: Vocabulary) -> Floats:
    codes = vocabulary.every_code()
    return np.array(evaluate([node], {text: codes}, vocabulary)[0], dtype=float)
