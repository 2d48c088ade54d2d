"""Running the program's operations on whole NumPy arrays, where steps do not depend on each other."""

import operator
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache, reduce
from typing import Any

import numpy as np

from playtype.common.arrays import Array, Ints
from playtype.features.engine.vocabulary import Vocabulary
from playtype.program import ops, runtime
from playtype.program.ops import Node
from playtype.program.stage import Stage

Values = Mapping[Node, Any]  # An array, or a scalar, for each node.


def _finite(x: Any) -> Any:
    infinite = np.isinf(x)
    return np.where(infinite, np.nan, x) if infinite.any() else x


_OPERATORS = ("add", "sub", "mul", "neg", "lt", "le", "gt", "ge", "eq")
_FUNCTIONS: dict[str, Callable[..., Any]] = {name: getattr(operator, name) for name in _OPERATORS}
_FUNCTIONS |= {"abs": np.abs, "floor": np.floor, "ceil": np.ceil, "mod": np.fmod, "sqrt": np.sqrt}
_FUNCTIONS |= {"least": np.fmin, "greatest": np.fmax, "not": np.logical_not, "choose": np.where}
_FUNCTIONS |= {
    "finite": _finite,
    "div": lambda a, b: _finite(a / b),
    # NumPy's own may differ from the C library's in the last digit.
    "ln": np.vectorize(runtime.logarithm, otypes=[float]),
    "exp": np.vectorize(runtime.exponential, otypes=[float]),
    "ne": lambda a, b: (a < b) | (a > b),
    "known": lambda x: x == x,
    "and": lambda *tests: reduce(operator.and_, tests),
    "or": lambda *tests: reduce(operator.or_, tests),
}


def evaluate(roots: Iterable[Node], given: Values, vocabulary: Vocabulary) -> list[Any]:
    """Returns the value of each root. One that depends on constants alone is a scalar."""
    roots, values = tuple(roots), dict(given)
    with np.errstate(all="ignore"):
        for node in _evaluation_order(roots, frozenset(values)):
            if node.op == "const":
                value = vocabulary.as_number(node.value)
                values[node] = np.bool_(value) if node.type == "bool" else np.float64(value)
            elif node.op == "like":
                matches = [runtime.like(text, node.value) for text in vocabulary.codes]
                indices = np.fmax(values[node.args[0]], -1).astype(np.intp)  # A missing text takes the last.
                values[node] = np.array([*matches, False])[indices]
            else:
                values[node] = _FUNCTIONS[node.op](*map(values.__getitem__, node.args))
    return [values[root] for root in roots]


@lru_cache(maxsize=32)
def _evaluation_order(roots: tuple[Node, ...], given: frozenset[Node]) -> list[Node]:
    """Lists the nodes to evaluate, arguments first. It is cached, as every step of every batch asks again."""
    return ops.walk(roots, set(given))


def fold(
    stage: Stage,
    inputs: Values,
    bounds: Ints,
    vocabulary: Vocabulary,
    *,
    rows: Ints | None = None,
    every_step: bool = False,
) -> dict[str, Array]:
    """Runs a stage over many short sequences in lockstep: all their first steps, then all their second.

    Sequence ``i`` is ``rows[bounds[i]:bounds[i + 1]]``, along the inputs' last axis. Returns the outputs at
    the end of each sequence, or after each step of each.
    """
    lengths = np.diff(bounds)
    longest_first = np.argsort(-lengths, kind="stable")
    starts = bounds[:-1][longest_first]
    active_at_step = len(lengths) - np.cumsum(np.bincount(lengths))[:-1]
    other_axes = next((array.shape[:-1] for array in inputs.values()), ())
    shape = (*other_axes, bounds[-1] if every_step else len(lengths))
    state = _initial_state(stage, (*other_axes, len(lengths)), vocabulary)
    roots = _next_values(stage)
    recorded = {node: np.empty(shape) for node in state} if every_step else {}
    for step, active in enumerate(active_at_step):
        at = starts[:active] + step
        given = {node: inputs[node].take(at if rows is None else rows[at], axis=-1) for node in stage.inputs}
        given |= {node: values[..., :active] for node, values in state.items()}
        results = evaluate(roots, given, vocabulary)
        # A slot that takes another's old value needs a copy, or it would see the new one.
        results = [np.array(x) if root in state else x for root, x in zip(roots, results, strict=True)]
        for node, values in zip(state, results, strict=True):
            state[node][..., :active] = values
            if every_step:
                recorded[node][..., at] = values
    if not every_step:
        original_order = np.argsort(longest_first)
        recorded = {node: values.take(original_order, axis=-1) for node, values in state.items()}
    return _outputs(stage, recorded, shape, vocabulary)


def fold_branches(
    stage: Stage, inputs: Values, parents: Ints, depths: Ints, ends: Ints, vocabulary: Vocabulary
) -> dict[str, Array]:
    """Runs a tree of steps, and returns the outputs at ``ends``. A step whose parent is -1 starts anew."""
    state = _initial_state(stage, (len(parents) + 1,), vocabulary)
    roots = _next_values(stage)
    for at in np.split(np.argsort(depths, kind="stable"), np.cumsum(np.bincount(depths))[:-1]):
        given = {node: inputs[node][at] for node in stage.inputs}
        given |= {node: values[parents[at]] for node, values in state.items()}
        for values, result in zip(state.values(), evaluate(roots, given, vocabulary), strict=True):
            values[at] = result
    return _outputs(stage, {node: values[ends] for node, values in state.items()}, ends.shape, vocabulary)


def _initial_state(stage: Stage, shape: tuple[int, ...], vocabulary: Vocabulary) -> dict[Node, Array]:
    initial = evaluate((slot.initial for slot in stage.slots), {}, vocabulary)
    return {slot.node: np.full(shape, x) for slot, x in zip(stage.slots, initial, strict=True)}


def _next_values(stage: Stage) -> list[Node]:
    """Returns an expression for each slot's value after a step."""
    return [ops.choose(update.when, update.value, update.slot.node) for update in stage.updates]


def _outputs(stage: Stage, state: Values, shape: tuple[int, ...], vocabulary: Vocabulary) -> dict[str, Array]:
    outputs = evaluate(stage.outputs.values(), state, vocabulary)
    return {name: np.broadcast_to(values, shape) for name, values in zip(stage.outputs, outputs, strict=True)}
