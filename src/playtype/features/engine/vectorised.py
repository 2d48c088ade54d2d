"""Running the program's operations on whole NumPy arrays, where steps do not depend on each other."""

import operator
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from playtype.common.arrays import Ints
from playtype.features.engine.vocabulary import Vocabulary, places
from playtype.program import ops, runtime
from playtype.program.ops import Node
from playtype.program.stage import Stage


def _finite(x: Any) -> Any:
    infinite = np.isinf(x)
    return np.where(infinite, np.nan, x) if infinite.any() else x


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(operator, name) for name in ("add", "sub", "mul", "neg", "lt", "le", "gt", "ge", "eq")},
    **{"abs": np.abs, "floor": np.floor, "ceil": np.ceil, "mod": np.fmod, "sqrt": np.sqrt},
    **{"least": np.fmin, "greatest": np.fmax, "not": np.logical_not, "choose": np.where, "finite": _finite},
    "div": lambda a, b: _finite(a / b),
    # NumPy's own may differ from the C library's in the last digit.
    "ln": np.vectorize(runtime.logarithm, otypes=[float]),
    "exp": np.vectorize(runtime.exponential, otypes=[float]),
    "ne": lambda a, b: (a < b) | (a > b),
    "known": lambda x: x == x,
    "and": lambda *tests: reduce(operator.and_, tests),
    "or": lambda *tests: reduce(operator.or_, tests),
}


def evaluate(roots: Iterable[Node], given: Mapping[Node, Any], vocabulary: Vocabulary) -> list[Any]:
    """The value of each root. One that rests on constants alone is a scalar."""
    roots, values = tuple(roots), dict(given)
    with np.errstate(all="ignore"):
        for node in _order(roots, frozenset(values)):
            if node.op == "const":
                value = vocabulary.code(node.value) if isinstance(node.value, str) else node.value
                values[node] = np.bool_(value) if node.type == "bool" else np.float64(value)
            elif node.op == "like":
                matches = [runtime.like(text, node.value) for text in vocabulary.codes]
                values[node] = np.array([*matches, False])[places(values[node.args[0]])]
            else:
                values[node] = _FUNCTIONS[node.op](*map(values.__getitem__, node.args))
    return [values[root] for root in roots]


@lru_cache(maxsize=32)
def _order(roots: tuple[Node, ...], given: frozenset[Node]) -> list[Node]:
    """The same expressions are worked out for every step of every batch."""
    return ops.walk(roots, set(given))


def fold(
    stage: Stage,
    inputs: Mapping[Node, NDArray[Any]],
    bounds: Ints,
    vocabulary: Vocabulary,
    *,
    rows: Ints | None = None,
    every_step: bool = False,
) -> dict[str, NDArray[Any]]:
    """Run a stage over many short sequences in lockstep: all their first steps, then all their second.

    Sequence ``i`` is ``rows[bounds[i]:bounds[i + 1]]``, along the inputs' last axis. Gives the outputs at the
    end of each sequence, or after each step of each.
    """
    lengths = np.diff(bounds)
    longest_first = np.argsort(-lengths, kind="stable")
    starts = bounds[:-1][longest_first]
    still_going = len(lengths) - np.cumsum(np.bincount(lengths))[:-1]
    lead = next((array.shape[:-1] for array in inputs.values()), ())
    state, moves = _started(stage, (*lead, len(lengths)), vocabulary), _moves(stage)
    after_each = {node: np.empty((*lead, bounds[-1])) for node in state} if every_step else {}
    for step, active in enumerate(still_going):
        at = starts[:active] + step
        now = {node: inputs[node].take(at if rows is None else rows[at], axis=-1) for node in stage.inputs}
        now |= {node: values[..., :active] for node, values in state.items()}
        # A slot that takes another's old value must not see the new one.
        moved = [
            np.array(x) if move in state else x
            for move, x in zip(moves, evaluate(moves, now, vocabulary), strict=True)
        ]
        for node, values in zip(state, moved, strict=True):
            state[node][..., :active] = values
            if every_step:
                after_each[node][..., at] = values
    if not every_step:
        back = np.argsort(longest_first)
        after_each = {node: values.take(back, axis=-1) for node, values in state.items()}
    shape = (*lead, bounds[-1] if every_step else len(lengths))
    return _outputs(stage, after_each, shape, vocabulary)


def fold_branches(
    stage: Stage,
    inputs: Mapping[Node, NDArray[Any]],
    parents: Ints,
    depths: Ints,
    ends: Ints,
    vocabulary: Vocabulary,
) -> dict[str, NDArray[Any]]:
    """Run steps that each carry on from their parent, or start anew at -1. Gives the outputs at ``ends``."""
    state, moves = _started(stage, (len(parents) + 1,), vocabulary), _moves(stage)
    for at in np.split(np.argsort(depths, kind="stable"), np.cumsum(np.bincount(depths))[:-1]):
        now = {node: inputs[node][at] for node in stage.inputs}
        now |= {node: values[parents[at]] for node, values in state.items()}
        for values, moved in zip(state.values(), evaluate(moves, now, vocabulary), strict=True):
            values[at] = moved
    return _outputs(stage, {node: values[ends] for node, values in state.items()}, ends.shape, vocabulary)


def _started(stage: Stage, shape: tuple[int, ...], vocabulary: Vocabulary) -> dict[Node, NDArray[Any]]:
    initial = evaluate((slot.initial for slot in stage.slots), {}, vocabulary)
    return {slot.node: np.full(shape, x) for slot, x in zip(stage.slots, initial, strict=True)}


def _moves(stage: Stage) -> list[Node]:
    """Each slot's value after a step."""
    return [ops.choose(update.when, update.value, update.slot.node) for update in stage.updates]


def _outputs(
    stage: Stage, state: Mapping[Node, Any], shape: tuple[int, ...], vocabulary: Vocabulary
) -> dict[str, NDArray[Any]]:
    outputs = evaluate(stage.outputs.values(), state, vocabulary)
    return {name: np.broadcast_to(values, shape) for name, values in zip(stage.outputs, outputs, strict=True)}
