"""Splitting a stage into independent kernels, each small enough to compile quickly and to be reused."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from playtype.features.arrays import evaluate
from playtype.features.kernels import Kernel, Runs
from playtype.features.lookups import index_counts, tabulate_text
from playtype.features.vocabulary import Floats, Vocabulary
from playtype.program import ops
from playtype.program.ops import Node
from playtype.program.stage import Stage, Update


class Plan:
    """Runs a stage over a batch: the step in kernels, then the outputs on whole arrays."""

    def __init__(self, stage: Stage, compiled: bool) -> None:
        self._outputs = list(stage.outputs.values())
        self._literals = [
            node.value
            for node in ops.walk(read for update in stage.updates for read in update.reads)
            if node.op == "const" and isinstance(node.value, str)
        ]
        updates, self._counters = index_counts(stage.updates)
        updates += [counter.update for counter in self._counters]
        wanted = {*ops.walk(self._outputs), *(counter.update.slot.node for counter in self._counters)}
        every_slot = {str(n): update.slot.node for n, update in enumerate(updates)}
        self.kernels = [
            Kernel(
                Stage(part, {str(n): u.slot.node for n, u in enumerate(part) if u.slot.node in wanted}),
                compiled,
            )
            for part in _independent(tabulate_text(Stage(tuple(updates), every_slot)).updates)
        ]

    def __call__(self, runs: Runs, column: Callable[[Node], NDArray[Any]], vocabulary: Vocabulary) -> Floats:
        """A row for each output, and a column for each target."""
        # Tables have a row for each code, so every text must have its code before the first is made.
        columns = [[column(node) for node in kernel.inputs] for kernel in self.kernels]
        for text in self._literals:
            vocabulary.code(text)
        state: dict[Node, Floats] = {}
        for kernel, given in zip(self.kernels, columns, strict=True):
            state |= kernel(runs, given, vocabulary)
        for counter in self._counters:
            state |= zip(counter.counts, state[counter.update.slot.node], strict=False)
        values = np.empty((len(self._outputs), runs.rows))
        for row, output in zip(values, evaluate(self._outputs, state, vocabulary), strict=True):
            row[:] = output
        return values


def _independent(updates: Sequence[Update]) -> list[tuple[Update, ...]]:
    """Groups of updates that share no slot and no computed value."""
    leaders = list(range(len(updates)))

    def leader(number: int) -> int:
        while leaders[number] != number:
            leaders[number] = leaders[leaders[number]]
            number = leaders[number]
        return number

    first_user: dict[Node, int] = {}
    for number, update in enumerate(updates):
        for node in ops.walk([update.slot.node, *update.reads]):
            if node.op not in ("const", "input"):
                leaders[leader(first_user.setdefault(node, number))] = leader(number)
    groups: dict[int, list[Update]] = {}
    for number, update in enumerate(updates):
        groups.setdefault(leader(number), []).append(update)
    return [tuple(group) for group in groups.values()]
