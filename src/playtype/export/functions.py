"""Printing a stage's straight-line code as the body of a function."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

from playtype.export.language import Language, identifiers_in
from playtype.program import ops
from playtype.program.ops import Node
from playtype.program.schedule import Code, output_code, step_code
from playtype.program.stage import Stage


class Function:
    """Builds a function's body in order. Its template writes the signature, with ``takes``."""

    def __init__(self, language: Language, places: Mapping[Node, str]) -> None:
        self.lines: list[str] = []
        self.notes: defaultdict[Node, list[str]] = defaultdict(list)  # comments that wait for a node's local
        self._language = language
        language.places = dict(places)
        self._read: set[str] = set()
        self._locals = 0
        helpers = identifiers_in(" ".join(language.forms.values()))
        variables = ["e", "s", "clock", "totals", "winner", "score", *places.values()]
        self._names = language.local_names({*language.keywords, *helpers, *variables})

    @property
    def body(self) -> str:
        return "\n".join(self.lines).strip("\n")

    def takes(self, **parameters: str) -> str:
        """Joins those parameters, or arguments, that the body uses. Compilers warn of the others."""
        return ", ".join(text for name, text in parameters.items() if name in self._read)

    def let(self, local: Node, value: Node, description: str | None = None) -> None:
        name = self._names.of(self._locals, description or local.value)
        self.lines += self._language.let(local, name, self._printed(value), self._locals)
        self._locals += 1

    def comment(self, *texts: str) -> None:
        self.lines += [line for text in texts for line in self._language.comment(text)]

    def outputs(self, stage: Stage) -> dict[str, Node]:
        """Declares the locals that a stage's outputs need, and returns the outputs in terms of them."""
        code = output_code(stage)
        self._declare(code, stage)
        return code.results

    def step(self, stage: Stage) -> None:
        """Adds the statements that update a stage's state."""
        code = step_code(stage)
        self._declare(code, stage)
        if code.lets:
            self.lines.append("")
        for test, updates in code.groups:
            for update in updates:
                self._note_reads([update.slot.node, *update.reads])
            made = [line for update in updates for line in self._language.update(update)]
            self.lines += self._language.guarded(test, made)

    def statement(self, kind: str, *parts: str | Node) -> None:
        printed = [part if isinstance(part, str) else self._printed(part) for part in parts]
        self.lines += self._language.statement(kind, *printed)

    def _printed(self, node: Node) -> str:
        self._note_reads([node])
        return self._language.expression(node)

    def _declare(self, code: Code, stage: Stage) -> None:
        """Declares the code's locals. One that the study does not name is named for its value if possible."""
        originals: dict[Node, Node] = {}
        for local, value in code.lets:
            original = originals[local] = _expand(value, originals)
            self.comment(*self.notes.pop(original, []))
            self.let(local, value, None if original in stage.names else _describe(value))

    def _note_reads(self, roots: Iterable[Node]) -> None:
        places = self._language.places
        given = (node for node in ops.walk(roots) if node.op in ("input", "slot"))
        self._read.update(places[node].partition(".")[0] for node in given)


def effective(stage: Stage) -> Stage:
    """Returns the stage without the updates that can never happen, which compilers warn of."""
    return replace(stage, updates=tuple(update for update in stage.updates if update.when is not ops.FALSE))


def _expand(value: Node, originals: Mapping[Node, Node]) -> Node:
    """Returns the stage's own node for a value, by putting back the nodes that its locals stand for."""
    return originals.get(value) or ops.with_args(value, tuple(_expand(arg, originals) for arg in value.args))


def _describe(value: Node) -> str | None:
    """Returns a name for a simple value that the study does not name."""
    first, *others = value.args or [value]
    if first.op not in ("input", "slot", "local"):
        return None
    if value.op == "known":
        return f"{first.value} is known"
    if value.op == "eq" and others[0].op == "const":
        shown = others[0].value if first.type == "text" else f"{others[0].value:g}".replace("-", "minus ")
        return f"{first.value} is {shown}"
    is_increment = value.op == "add" and first.op == "slot" and others[0] is ops.ONE
    return f"next {first.value}" if is_increment else None
