"""Printing a classifier's stages as the Python functions that a live player calls."""

from collections.abc import Sequence

from playtype.model.classifier import Classifier
from playtype.model.rule_text import rule_words
from playtype.model.scopes import SEGMENT
from playtype.model.votes import UNDECIDED
from playtype.program import ops
from playtype.program.compiler import NEW_SEGMENT, NEW_SESSION
from playtype.program.ops import Node
from playtype.program.python_printer import PythonPrinter, indented
from playtype.program.schedule import output_code, step_code
from playtype.program.stage import Stage

_GAP = ops.input_("gap")
_WIDTH = 100  # a tuple this long is printed with one item on each line


class _InlinePrinter(PythonPrinter):
    """Writes out the commonest operations, which cost Python less than a call does."""

    def form(self, node: Node) -> str:
        if node.op == "finite":
            return "(_x if (_x := {}) - _x == 0.0 else MISSING)"
        if node.op == "div" and node.args[1].op == "slot":
            return "(_x if {1} and (_x := {0} / {1}) - _x == 0.0 else MISSING)"
        if node.op == "div" and node.args[1].op == "const" and abs(node.args[1].value or 0) >= 1:
            return "({} / {})" if node.args[0].op != "slot" else super().form(node)
        return super().form(node)


def python_source(classifier: Classifier) -> str:
    """Returns a model's constants and functions, which need ``program.runtime`` and ``events.values``."""
    program = classifier.on_events("classify live")
    verdict = classifier.verdict
    fields = [node for node in program.inputs if node is not SEGMENT]
    details = {f"{scope} {n}": x for scope, fired in classifier.fired.items() for n, x in enumerate(fired)}
    details |= {f"{scope} value {name}": node for (scope, name), node in classifier.values.items()}
    decision = verdict.giving({name: verdict.outputs[name] for name in ("label", "score")})
    blocks = [
        _constants(classifier, {"clock": program.clock, "segment": program.segment, "totals": verdict}),
        _reader(fields),
        _keep(program.keep, fields),
        _initial_state("new_clock", program.clock),
        _tick(program.clock, fields),
        _initial_state("new_segment", program.segment),
        _step(program.segment, fields),
        _initial_state("new_totals", verdict),
        ["UNPLAYED = new_totals()"],
        _fold(program.segment, verdict),
        _of_totals("judge", verdict, decision),
        _of_totals("explain", verdict, Stage((), details, verdict.names)),
    ]
    return "\n\n\n".join("\n".join(block) for block in blocks) + "\n"


def _tuple(parts: Sequence[str]) -> str:
    line = f"({parts[0]},)" if len(parts) == 1 else f"({', '.join(parts)})"
    return line if len(line) < _WIDTH else "\n".join(["(", *indented([f"{part}," for part in parts]), ")"])


def _body(header: str, lines: Sequence[str]) -> list[str]:
    return [header, *indented([line for text in lines for line in text.split("\n")])]


def _constants(classifier: Classifier, stages: dict[str, Stage]) -> list[str]:
    model = classifier.file
    rules = []
    for rule in model.rule_set.rules:
        features = tuple(dict.fromkeys(condition.feature for condition in rule.conditions))
        rules.append(ascii((rule.label, rule_words(rule, model.texts), features)))
    slots = [ascii((name, tuple(slot.name for slot in stage.slots))) for name, stage in stages.items()]
    return [
        f"FINGERPRINT = {model.fingerprint!a}",
        f"LABELS = {dict(enumerate((UNDECIDED, *model.rule_set.classes), -1))!a}",
        f"RULES = {_tuple(rules)}",
        f"TESTED = {_tuple([ascii(name) for name in model.rule_set.features])}",
        f"SCOPES = {tuple(classifier.fired)!a}",
        f"SLOTS = dict({_tuple(slots)})",
    ]


def _reader(fields: Sequence[Node]) -> list[str]:
    """Prints ``read``, which returns an event's cleaned values. A plain finite number costs it no call."""
    kinds = [(node.value, "seconds" if node is ops.input_("time") else node.type) for node in fields]
    values = []
    for name, kind in kinds:
        given = f"nested(event, {name!a})" if "." in name else f"get({name!a})"
        number = f"x if type(x := {given}) in NUMBERS and (x := x + 0.0) - x == 0.0 else as_{kind}(x)"
        text = f"plain_name(as_text({given}))" if name == "event" else f"as_text({given})"
        values.append(text if kind == "text" else number)
    constants = ["NUMBERS = frozenset((int, float))", f"FIELDS = {_tuple([ascii(x) for x in kinds])}", "", ""]
    return constants + _body("def read(event):", ["get = event.get", f"return {_tuple(values)}"])


def _initial_state(name: str, stage: Stage) -> list[str]:
    return _Function(name).returning(_tuple([PythonPrinter().initial(slot) for slot in stage.slots]))


class _Function:
    """Builds a function in order. A state is a tuple, which is unpacked into locals and packed again."""

    def __init__(self, name: str, *parameters: str | Node) -> None:
        self._printer = _InlinePrinter()
        given = (part if isinstance(part, str) else self._printer.variable(part) for part in parameters)
        self._header = f"def {name}({', '.join(given)}):"
        self._lines: list[str] = []

    def unpack(self, name: str, nodes: Sequence[Node]) -> None:
        if nodes:
            self._lines.append(f"{_tuple([self._printer.variable(node) for node in nodes])} = {name}")

    def step(self, stage: Stage) -> str:
        """Adds the statements that update the state's locals, and returns the new state's expression."""
        self._lines += self._printer.statements(step_code(stage))
        return _tuple([self._printer.variable(node) for node in _state(stage)])

    def outputs(self, stage: Stage) -> list[str]:
        code = output_code(stage)
        self._lines += self._printer.statements(code)
        return [self._printer.expression(node) for node in code.results.values()]

    def bind(self, nodes: Sequence[Node], values: Sequence[str]) -> None:
        for node, value in zip(nodes, values, strict=True):
            self._lines.append(f"{self._printer.variable(node)} = {value}")

    def returning(self, *results: str) -> list[str]:
        return _body(self._header, [*self._lines, f"return {', '.join(results)}"])


def _state(stage: Stage) -> list[Node]:
    return [slot.node for slot in stage.slots]


def _keep(stage: Stage, fields: Sequence[Node]) -> list[str]:
    if stage.outputs["keep"] is ops.TRUE:
        return ["keep = None"]
    function = _Function("keep", "values", SEGMENT)
    function.unpack("values", fields)
    return function.returning(*function.outputs(stage))


def _tick(stage: Stage, fields: Sequence[Node]) -> list[str]:
    if not stage.slots:
        return ["tick = None"]
    function = _Function("tick", "state", "values", NEW_SESSION, NEW_SEGMENT)
    function.unpack("values", fields)
    function.unpack("state", _state(stage))
    return function.returning(function.step(stage), *function.outputs(stage))


def _step(stage: Stage, fields: Sequence[Node]) -> list[str]:
    function = _Function("step", "state", "values", SEGMENT, _GAP)
    function.unpack("values", fields)
    function.unpack("state", _state(stage))
    return function.returning(function.step(stage))


def _fold(segment: Stage, verdict: Stage) -> list[str]:
    """Prints ``fold``, which works out a segment's features, and adds them to the totals."""
    function = _Function("fold", "totals", "state", SEGMENT, NEW_SESSION)
    function.unpack("state", _state(segment))
    function.bind([ops.input_(name) for name in segment.outputs], function.outputs(segment))
    function.unpack("totals", _state(verdict))
    return function.returning(function.step(verdict))


def _of_totals(name: str, verdict: Stage, outputs: Stage) -> list[str]:
    """Prints a function that returns some outputs of a player's totals."""
    function = _Function(name, "totals")
    function.unpack("totals", _state(verdict))
    return function.returning(_tuple(function.outputs(outputs)))
