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
_CountsByName = dict[tuple[str, ...], Update]
_FEWEST_TO_INDEX = 3  # Fewer counts than this keep a slot each.
_NOT_TABULATED = ("cell", "has", "lookup")  # Operations that read an array, a set or a table.


@dataclass(frozen=True)
class Counter:
    """One array that stands for many counts; its last entry takes the events that none of them wants."""

    update: Update
    counts: list[Node]


def lookup(table: Table, key: Node, type: ops.Type = "number") -> Node:
    """Reads a table's entry at a code or an index, or its last entry where the key is missing."""
    return ops.make("lookup", type, (key,), table)


def index_counts(updates: Sequence[Update]) -> tuple[list[Update], list[Counter]]:
    """Merges counts that differ only in the names they look for, such as events' and transitions'.

    Returns the other updates, and the counters that replace the merged ones.
    """
    # A count's own value, which is the slot plus one, is not a read by another.
    read_by_others = set(ops.walk(node for u in updates for node in ([u.when] if _is_count(u) else u.reads)))
    groups: dict[tuple[tuple[Node, ...], Node], _CountsByName] = defaultdict(dict)
    for update in updates:
        if _is_count(update) and update.slot.node not in read_by_others:
            tests = _conjuncts(update.when)
            equalities = [test for test in tests if test.op == "eq" and test.args[1].op == "const"]
            name_tests = [test for test in equalities if test.args[1].type == "text"][:2]
            if name_tests:
                texts = tuple(test.args[0] for test in name_tests)
                names = tuple(test.args[1].value for test in name_tests)
                when = ops.all_(*(test for test in tests if test not in name_tests))
                groups[texts, when].setdefault(names, update)
    counters = [
        _counter(number, texts, when, members)
        for number, ((texts, when), members) in enumerate(groups.items())
        if len(members) >= _FEWEST_TO_INDEX
    ]
    taken = {count for counter in counters for count in counter.counts}
    return [update for update in updates if update.slot.node not in taken], counters


def _is_count(update: Update) -> bool:
    return update.slot.node.sure and update.value is call("add", update.slot.node, ONE)


def _conjuncts(test: Node) -> list[Node]:
    return [part for arg in test.args for part in _conjuncts(arg)] if test.op == "and" else [test]


def _counter(number: int, texts: Sequence[Node], when: Node, members: _CountsByName) -> Counter:
    """Builds the counter for ``members``, whose keys are the names that one text, or two, must equal."""
    sides = [list(dict.fromkeys(names)) for names in zip(*members, strict=True)]
    places = [{name: place for place, name in enumerate(side)} for side in sides]
    index = lookup(partial(_places_of, places[0]), texts[0])
    if len(texts) == 2:
        pairs = np.full([len(side) + 1 for side in sides], float(len(members)))
        for place, (first, second) in enumerate(members):
            pairs[places[0][first], places[1][second]] = place
        width = lookup(lambda _: np.array([float(pairs.shape[1])]), ZERO)
        column = lookup(partial(_places_of, places[1]), texts[1])
        index = lookup(lambda _: pairs.ravel(), call("add", call("mul", index, width), column))
    slot = Slot(ops.make("slot", "number", value=("counter", number)), ZERO, "array", len(members) + 1)
    incremented = call("add", ops.make("cell", "number", (slot.node, index)), ONE)
    return Counter(Update(slot, incremented, when, index), [update.slot.node for update in members.values()])


def _places_of(names: dict[str, int], vocabulary: Vocabulary) -> Floats:
    return np.array([names.get(text, len(names)) for text in (*vocabulary.codes, "\0missing")], dtype=float)


def tabulate_text(stage: Stage) -> Stage:
    """Computes whatever depends on a single text once for each distinct value, not once for each event."""
    roots = [read for update in stage.updates for read in update.reads]
    nodes = ops.walk(roots)
    sole_text: dict[Node, Node | None] = {}  # The one text that a node depends on, if that is all it needs.
    for node in nodes:
        found = {sole_text[arg] for arg in node.args if arg.op != "const"}
        if node.op == "like" or (len(found) == 1 and None not in found and node.op not in _NOT_TABULATED):
            sole_text[node] = found.pop() if found else node.args[0]
        else:
            sole_text[node] = node if node.type == "text" and node.op != "const" else None
    needed = {*roots, *(arg for node in nodes if sole_text[node] in (None, node) for arg in node.args)}
    swaps: dict[Node, Node] = {}
    for node in nodes:
        text = sole_text[node]
        already_cheap = node.op in ("eq", "ne", "known") and text in node.args
        if node in needed and text is not None and text is not node and not already_cheap:
            swaps[node] = lookup(partial(_values_of, node, text), ops.rewriter(swaps)(text), node.type)
    return stage.rewritten(swaps)


def _values_of(node: Node, text: Node, vocabulary: Vocabulary) -> Floats:
    codes = np.append(np.arange(len(vocabulary.codes), dtype=float), np.nan)  # The missing text comes last.
    return np.array(evaluate([node], {text: codes}, vocabulary)[0], dtype=float)
