"""Splitting a stage into independent kernels, each small enough to compile quickly and to be reused."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from playtype.common.arrays import Array, Floats
from playtype.common.parallel import ahead
from playtype.features.engine.kernels import Kernel, Runs
from playtype.features.engine.lookups import index_counts, tabulate_text
from playtype.features.engine.vectorised import evaluate
from playtype.features.engine.vocabulary import Vocabulary
from playtype.program import ops
from playtype.program.ops import Node
from playtype.program.stage import Stage, Update, needed_by

# Compiling takes more than twice as long for a kernel twice the size.
_MOST_SLOTS_TOGETHER = 64
_SLOTS_IN_A_PART = 12


class Plan:
    """Runs a stage over a batch: the step in kernels, then the outputs on whole arrays."""

    def __init__(self, stage: Stage, compiled: bool) -> None:
        self._map: Callable[..., Iterator[dict[Node, Floats]]] = ahead if compiled else map
        self._outputs = list(stage.outputs.values())
        nodes = ops.walk(read for update in stage.updates for read in update.reads)
        self._literals = [node.value for node in nodes if node.op == "const" and isinstance(node.value, str)]
        updates, self._counters = index_counts(stage.updates)
        updates += [counter.update for counter in self._counters]
        wanted = {*ops.walk(self._outputs), *(counter.update.slot.node for counter in self._counters)}
        every_slot = {str(n): update.slot.node for n, update in enumerate(updates)}
        groups = _independent_groups(tabulate_text(Stage(tuple(updates), every_slot)).updates)
        self.kernels = [Kernel(part, compiled) for group in groups for part in _small_stages(group, wanted)]

    def __call__(self, runs: Runs, column: Callable[[Node], Array], vocabulary: Vocabulary) -> Floats:
        """Returns a row for each output, and a column for each target."""
        # Every text gets its code first: tables have a row for each, and the kernels' threads may only read.
        columns = [[column(node) for node in kernel.inputs] for kernel in self.kernels]
        for text in self._literals:
            vocabulary.code(text)
        state: dict[Node, Floats] = {}
        work = zip(self.kernels, columns, strict=True)
        for slots in self._map(lambda job: job[0](runs, job[1], vocabulary), work):
            state |= slots
        for counter in self._counters:
            state |= zip(counter.counts, state[counter.update.slot.node], strict=False)
        values = np.empty((len(self._outputs), runs.rows))
        for row, output in zip(values, evaluate(self._outputs, state, vocabulary), strict=True):
            row[:] = output
        return values


def _small_stages(group: tuple[Update, ...], wanted: set[Node]) -> Iterator[Stage]:
    """Yields the group whole or, if it is large, in parts that each repeat the work that they share."""
    slots = [update.slot.node for update in group if update.slot.node in wanted]
    size = _SLOTS_IN_A_PART if len(group) > _MOST_SLOTS_TOGETHER else len(group)
    for start in range(0, len(slots), size):
        part = slots[start : start + size]
        yield Stage(needed_by(part, group), {str(n): slot for n, slot in enumerate(part)})


def _independent_groups(updates: Sequence[Update]) -> list[tuple[Update, ...]]:
    """Splits the updates into groups that share no slot and no computed value, by union-find."""
    parents = list(range(len(updates)))

    def root(number: int) -> int:
        while parents[number] != number:
            parents[number] = parents[parents[number]]
            number = parents[number]
        return number

    first_user: dict[Node, int] = {}
    for number, update in enumerate(updates):
        for node in ops.walk([update.slot.node, *update.reads]):
            if node.op not in ("const", "input"):
                parents[root(first_user.setdefault(node, number))] = root(number)
    groups: dict[int, list[Update]] = {}
    for number, update in enumerate(updates):
        groups.setdefault(root(number), []).append(update)
    return [tuple(group) for group in groups.values()]
