"""Printing a classifier's stages as the Python functions that a live player calls."""

from collections.abc import Sequence

from playtype.model.classifier import Classifier
from playtype.model.scopes import SEGMENT
from playtype.model.wording import rule_words
from playtype.program import ops
from playtype.program.compiler import NEW_SEGMENT, NEW_SESSION
from playtype.program.ops import Node
from playtype.program.python import PythonPrinter, indented
from playtype.program.schedule import output_code, step_code
from playtype.program.stage import Stage

_GAP = ops.input_("gap")


def python_source(classifier: Classifier) -> str:
    """Constants and functions. They need the names in ``program.runtime`` and ``study.values``."""
    program = classifier.on_events("classify live")
    verdict = classifier.verdict
    fields = [node for node in program.inputs if node is not SEGMENT]
    features = [ops.input_(name) for name in program.segment.outputs]
    details = {
        f"{scope} {number}": node
        for scope, fired in classifier.fired.items()
        for number, node in enumerate(fired)
    }
    details |= {f"{scope} value {name}": node for (scope, name), node in classifier.values.items()}
    decision = verdict.giving({name: verdict.outputs[name] for name in ("label", "score")})
    blocks = [
        _constants(classifier, {"clock": program.clock, "segment": program.segment, "totals": verdict}),
        _reader(fields),
        _function("keep", program.keep, values=fields, given=[SEGMENT], outputs=program.keep),
        _start("new_clock", program.clock),
        _function(
            "tick",
            program.clock,
            values=fields,
            given=[NEW_SESSION, NEW_SEGMENT],
            step=True,
            outputs=program.clock,
        ),
        _start("new_segment", program.segment),
        _function("step", program.segment, values=fields, given=[SEGMENT, _GAP], step=True),
        _function("finish", program.segment, outputs=program.segment),
        _start("new_totals", verdict),
        ["UNPLAYED = new_totals()"],
        _function("fold", verdict, values=features, given=[SEGMENT, NEW_SESSION], step=True),
        _function("judge", verdict, outputs=decision),
        _function("explain", verdict, outputs=Stage((), details, verdict.names)),
    ]
    return "\n\n\n".join("\n".join(block) for block in blocks) + "\n"


def _tuple(parts: Sequence[str]) -> str:
    line = f"({', '.join(parts)}{',' * (len(parts) == 1)})"
    return line if len(line) < 100 else "\n".join(["(", *indented([f"{part}," for part in parts]), ")"])


def _body(header: str, lines: Sequence[str]) -> list[str]:
    return [header, *indented([line for text in lines for line in text.split("\n")])]


def _constants(classifier: Classifier, stages: dict[str, Stage]) -> list[str]:
    model = classifier.model
    rules = [
        ascii(
            (
                rule.label,
                rule_words(rule, model.texts),
                tuple(dict.fromkeys(c.feature for c in rule.conditions)),
            )
        )
        for rule in model.rule_set.rules
    ]
    slots = [ascii((name, tuple(slot.name for slot in stage.slots))) for name, stage in stages.items()]
    return [
        f"FINGERPRINT = {model.fingerprint!a}",
        f"CLASSES = {model.rule_set.classes!a}",
        f"RULES = {_tuple(rules)}",
        f"TESTED = {_tuple([ascii(name) for name in model.rule_set.features])}",
        f"SCOPES = {tuple(classifier.fired)!a}",
        f"SLOTS = dict({_tuple(slots)})",
    ]


def _reader(fields: Sequence[Node]) -> list[str]:
    values = []
    for node in fields:
        convert = "as_seconds" if node is ops.input_("time") else f"as_{node.type}"
        values.append(
            f"{convert}(nested(event, {node.value!a}))"
            if "." in node.value
            else f"{convert}(get({node.value!a}))"
        )
    kinds = [ascii((node.value, "seconds" if node is ops.input_("time") else node.type)) for node in fields]
    return [
        f"FIELDS = {_tuple(kinds)}",
        "",
        "",
        *_body("def read(event):", ["get = event.get", f"return {_tuple(values)}"]),
    ]


def _start(name: str, stage: Stage) -> list[str]:
    return _body(
        f"def {name}():", [f"return {_tuple([PythonPrinter().initial(slot) for slot in stage.slots])}"]
    )


def _function(
    name: str,
    stage: Stage,
    *,
    values: Sequence[Node] | None = None,
    given: Sequence[Node] = (),
    step: bool = False,
    outputs: Stage | None = None,
) -> list[str]:
    """Takes the state, a tuple of inputs and further inputs; gives the new state, the outputs, or both."""
    printer = PythonPrinter()
    parameters = ["state", *["values"] * (values is not None), *map(printer.variable, given)]
    lines = []
    if values and not set(values).isdisjoint(stage.inputs):
        lines.append(f"{_tuple([printer.variable(node) for node in values])} = values")
    state = _tuple([printer.variable(slot.node) for slot in stage.slots])
    lines += [f"{state} = state"] * bool(stage.slots)
    results = []
    if step:
        lines += printer.statements(step_code(stage))
        results.append(state)
    if outputs:
        code = output_code(outputs)
        lines += printer.statements(code)
        results.append(_tuple([printer.expression(node) for node in code.results.values()]))
    return _body(f"def {name}({', '.join(parameters)}):", [*lines, f"return {', '.join(results)}"])
