"""Turning a stage's graph into straight-line code, ready for any printer."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from playtype.program import ops
from playtype.program.ops import Node
from playtype.program.stage import Stage, Update, unique

# Deeper expressions are hard to read, and pass some languages' nesting limits.
_MAX_DEPTH = 8


@dataclass(frozen=True)
class Code:
    """Work out ``lets`` (a ``local`` and its value) in order, then run each group or return the results."""

    lets: list[tuple[Node, Node]]
    groups: list[tuple[Node, list[Update]]]
    """A condition, tested once, and the updates to make in order if it holds."""
    results: dict[str, Node]


def step_code(stage: Stage) -> Code:
    """Schedules the step. Running its updates one after another equals making them all at once."""
    groups = [(when, list(run)) for when, run in groupby(_readers_first(stage.updates), lambda u: u.when)]
    roots = [root for when, run in groups for root in (when, *(n for u in run for n in u.reads[1:]))]
    lets = _Lets(roots, stage.names)
    scheduled = []
    for when, run in groups:
        test, made = lets.inline(when), []
        for update in run:
            index = update.index and lets.inline(update.index)
            made.append(replace(update, when=test, value=lets.inline(update.value), index=index))
            lets.written.add(update.slot.node)
        scheduled.append((test, made))
    return Code(lets.lets, scheduled, {})


def output_code(stage: Stage) -> Code:
    """Schedules the outputs, read from the state (and from the inputs, in a stage that has no state)."""
    lets = _Lets(list(stage.outputs.values()), stage.names)
    return Code(lets.lets, [], {name: lets.inline(node) for name, node in stage.outputs.items()})


def _readers_first(updates: Sequence[Update]) -> list[Update]:
    """Puts the slots that others read last, latest first, so that few old values need copying."""
    owners = {update.slot.node: update for update in updates}
    read = set()
    seen: set[Node] = set()
    for update in reversed(updates):
        for node in ops.walk(update.reads, seen):
            if node in owners and owners[node].when is not update.when:
                read.add(node)
    first = [update for update in updates if update.slot.node not in read]
    return first + [update for update in reversed(updates) if update.slot.node in read]


class _Lets:
    """Gives a local to each node that is shared, named by the study, or deep."""

    def __init__(self, roots: list[Node], names: Mapping[Node, str]) -> None:
        self.lets: list[tuple[Node, Node]] = []
        self.written: set[Node] = set()
        self._names = names
        self._taken: set[str] = set()
        self._forms: dict[Node, Node] = {}
        nodes = ops.walk(roots)
        uses = Counter(roots) + Counter(arg for node in nodes for arg in node.args)
        depths: dict[Node, int] = {}
        for node in nodes:
            form = ops.with_args(node, tuple(self._forms[arg] for arg in node.args))
            depth = 1 + max((depths[arg] for arg in node.args), default=0)
            if node.args and (uses[node] > 1 or node in names or depth > _MAX_DEPTH):
                form, depth = self._bind(form, names.get(node)), 1
            self._forms[node], depths[node] = form, depth

    def inline(self, root: Node) -> Node:
        """Returns the root in terms of locals, or as a local if it reads a slot that has been written."""
        form = self._forms[root]
        if self.written and not self.written.isdisjoint(ops.walk([form])):
            form = self._forms[root] = self._bind(form, self._names.get(root))
        return form

    def _bind(self, form: Node, name: str | None) -> Node:
        name = name or f"{'test' if form.type == 'bool' else 'value'}{len(self.lets) + 1}"
        local = ops.make("local", form.type, value=unique(name, self._taken), sure=form.sure)
        self.lets.append((local, form))
        return local
