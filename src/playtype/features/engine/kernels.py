"""A stage's step as a loop over events, in plain Python or under Numba.

Names and constants are passed in, never printed. So a kernel's source holds nothing from a study, and one
compiled ``avg(x)`` serves every field of every study.
"""

import hashlib
import importlib.util
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any, ClassVar

import numpy as np
from platformdirs import user_cache_path

from playtype.common.arrays import Array, Flags, Floats, Ints
from playtype.common.errors import PlaytypeError
from playtype.common.writing import replacing
from playtype.features.engine.vocabulary import Vocabulary
from playtype.program import ops, runtime
from playtype.program.ops import Node
from playtype.program.python_printer import PythonPrinter, indented
from playtype.program.schedule import step_code
from playtype.program.stage import Slot, Stage, Update

# Held to load a kernel, not to run it. ``cache`` alone lets every thread that misses load its own copy.
_LOADING = Lock()


@dataclass(frozen=True)
class Runs:
    """Ranges of events for a kernel to take in turn. Each ends by writing the state to its target row."""

    starts: Ints
    ends: Ints
    fresh: Flags  # Whether the state starts anew, or carries on from the run before.
    targets: Ints
    rows: int


class _PlainPrinter(PythonPrinter):
    """Prints numbered variables in place of names, and collects the constants and tables to pass in."""

    forms: ClassVar[Mapping[str, str]] = {
        **{op: form for op, form in PythonPrinter.forms.items() if not op.endswith(" text")},
        "lookup": "{table}[int({0}) if {0} == {0} else -1]",
    }

    def __init__(self) -> None:
        super().__init__()
        self.constants: dict[Node, str] = {}
        self.tables: dict[Any, str] = {}
        self._variables: dict[Node, str] = {}

    def literal(self, node: Node) -> str:
        if node.value is None or node in (ops.ZERO, ops.ONE, ops.TRUE, ops.FALSE):
            return "MISSING" if node.value is None else repr(node.value)
        return self.constants.setdefault(node, f"constant{len(self.constants)}")

    def variable(self, node: Node) -> str:
        return self._variables.setdefault(node, f"{node.op}{len(self._variables)}")

    def form(self, node: Node) -> str:
        if node.op != "lookup":
            return super().form(node)
        table = self.tables.setdefault(node.value, f"table{len(self.tables)}")
        form = self.forms["lookup"].replace("{table}", table)
        return f"({form} > 0.0)" if node.type == "bool" else form

    def allocation(self, slot: Slot, size: str) -> list[str]:
        return []

    def reset(self, slot: Slot, size: str) -> str:
        start = f"[{self.expression(slot.initial)}] * {size}" if slot.shape == "array" else self.initial(slot)
        return f"{self.variable(slot.node)} = {start}"


class _NumbaPrinter(_PlainPrinter):
    forms: ClassVar[Mapping[str, str]] = {
        **_PlainPrinter.forms,
        "and": " & ",
        "or": " | ",
        "choose": "pick({}, {}, {})",
        "lookup": "entry({table}, {0})",
        "floor": "np.floor({})",
        "ceil": "np.ceil({})",
        "has": "({0}[probe({0}, stamp, {1}), 0] == stamp)",
    }

    def allocation(self, slot: Slot, size: str) -> list[str]:
        start = {"value": "0.0", "array": f"np.empty({size})", "set": "np.zeros(SET_SHAPE)"}[slot.shape]
        return [f"{self.variable(slot.node)} = {start}"]

    def reset(self, slot: Slot, size: str) -> str:
        name, initial = self.variable(slot.node), self.expression(slot.initial)
        return {"value": f"{name} = {initial}", "array": f"{name}.fill({initial})", "set": "pass"}[slot.shape]

    def group(self, test: Node, updates: list[Update]) -> list[str]:
        if test is ops.TRUE:
            return super().group(test, updates)
        lines = [f"when = {self.expression(test)}"]
        for update in updates:
            name = self.variable(update.slot.node)
            if update.slot.shape == "value":
                lines.append(f"{name} = pick(when, {self.expression(update.value)}, {name})")
            else:
                lines += ["if when:", *indented([self.assignment(update)])]
        return lines

    def assignment(self, update: Update) -> str:
        if update.slot.shape == "set":
            return f"insert({self.variable(update.slot.node)}, stamp, {self.expression(update.value)})"
        return super().assignment(update)


class Kernel:
    """Runs a stage's step over events, and returns the values of the slots that are its outputs."""

    def __init__(self, stage: Stage, compiled: bool) -> None:
        self.inputs = stage.inputs
        self._compiled = compiled
        self._printer = _NumbaPrinter() if compiled else _PlainPrinter()
        self._arrays = [slot for slot in stage.slots if slot.shape == "array"]
        self.saved = [slot for slot in stage.slots if slot.node in stage.outputs.values()]
        self.source = self._source(stage)

    def _source(self, stage: Stage) -> str:
        printer = self._printer
        step = printer.statements(step_code(stage))
        loads = [f"{printer.variable(node)} = column{n}[event]" for n, node in enumerate(self.inputs)]
        sizes = {slot.node: f"int(numbers[{n}])" for n, slot in enumerate(self._arrays)}
        setup = [line for slot in stage.slots for line in printer.allocation(slot, sizes.get(slot.node, ""))]
        resets = [printer.reset(slot, sizes.get(slot.node, "")) for slot in stage.slots]
        saves = []
        for n, slot in enumerate(self.saved):
            name = printer.variable(slot.node)
            if slot.shape == "array":
                saves += [f"for place in range(len({name})):", f"    out{n}[place, row] = {name}[place]"]
            else:
                saves.append(f"out{n}[row] = {name}")
        constants = enumerate(printer.constants.values(), len(sizes))  # They follow the sizes in ``numbers``.
        parameters = ["starts", "ends", "fresh", "targets", "numbers", *printer.tables.values()]
        parameters += [f"column{n}" for n in range(len(self.inputs))]
        parameters += [f"out{n}" for n in range(len(self.saved))]
        body = [
            *(f"{name} = numbers[{n}]" for n, name in constants),
            *setup,
            "stamp = 0.0",
            "for run in range(len(starts)):",
            "    if fresh[run]:",
            *indented(["stamp += 1.0", *resets], 2),
            "    for event in range(starts[run], ends[run]):",
            *indented(loads + step, 2),
            *indented(["row = targets[run]", *saves]),
        ]
        return "\n".join([f"def kernel({', '.join(parameters)}):", *indented(body), ""])

    def __call__(self, runs: Runs, columns: Sequence[Array], vocabulary: Vocabulary) -> dict[Node, Floats]:
        sizes = [slot.size for slot in self._arrays]
        constants = [vocabulary.as_number(node.value) for node in self._printer.constants]
        numbers = np.array(sizes + constants, dtype=float)
        tables = [table(vocabulary) for table in self._printer.tables]
        # Unsigned, so that Numba need not allow for an index from the end.
        starts, ends = runs.starts.view(np.uint64), runs.ends.view(np.uint64)
        arguments = [starts, ends, runs.fresh, runs.targets, numbers, *tables, *columns]
        outputs: dict[Node, Floats] = {
            s.node: np.empty((s.size, runs.rows) if s.shape == "array" else runs.rows) for s in self.saved
        }
        with _LOADING:
            kernel = _compiled(self.source) if self._compiled else _interpreted(self.source)
        converted = [_read_only(array) if self._compiled else array.tolist() for array in arguments]
        kernel(*converted, *outputs.values())
        return outputs


def _read_only(array: Array) -> Array:
    """Returns a read-only view, as Numba compiles again for each mix of writable and read-only arrays."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


@cache
def _interpreted(source: str) -> Callable[..., None]:
    namespace: dict[str, Any] = dict(vars(runtime))
    exec(compile(source, "<playtype kernel>", "exec"), namespace)
    return namespace["kernel"]  # type: ignore[no-any-return]


@cache
def _compiled(source: str) -> Callable[..., None]:
    """Loads a kernel under Numba, from a file that is named by a hash of the kernel and its helpers.

    Numba caches only what it finds in a file, and does not notice when a helper changes.
    """
    from playtype.features.engine import numba_runtime

    decorator = '@njit(cache=True, nogil=True, error_model="numpy")'
    text = f"from {numba_runtime.__name__} import *\n\n\n{decorator}\n{source}"
    helpers = b"".join(Path(str(module.__file__)).read_bytes() for module in (runtime, numba_runtime))
    name = f"playtype_kernel_{hashlib.sha256(helpers + text.encode()).hexdigest()[:24]}"
    path = Path(os.environ.get("PLAYTYPE_CACHE") or user_cache_path("playtype")) / f"{name}.py"
    try:
        if not path.exists():
            with replacing(path) as draft:
                draft.write_text(text, encoding="ascii")
    except PlaytypeError as error:
        advice = "Set PLAYTYPE_CACHE to a folder where compiled code can be kept."
        raise PlaytypeError(f"{error} {advice}") from None
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module.kernel  # type: ignore[no-any-return]
