"""Walking a classifier's stages, for any game language.

The result is records (``Inputs``, ``Clock``, ``Segment``, ``Totals``) and functions over them. A language's
template adds the session driver, which keeps a session's segments in play order. ``Player`` in
``live/player.py`` describes it, and every template has the same steps under the same names: ``find``,
``visit``, ``start_session``, ``refold`` and ``totals_after``.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import PurePath
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from playtype.events.values import MISSING_NUMBERS, MISSING_WORDS
from playtype.export.comments import about, feature_note, rule_notes
from playtype.export.functions import Function, effective
from playtype.export.language import Language
from playtype.live.player import STATE_FORMAT
from playtype.model.classifier import Classifier
from playtype.model.scopes import SEGMENT
from playtype.model.votes import UNDECIDED
from playtype.program import ops
from playtype.program.compiler import NEW_SEGMENT, NEW_SESSION
from playtype.program.ops import Node
from playtype.program.stage import Slot

_GAP, _SESSION = ops.input_("gap"), ops.input_("session", "text")
_BUILT_IN = ("session", "segment", "event", "time")  # in the order in which a record lists them
_EXAMPLES: Mapping[str, str | float] = {"segment": "1", "event": "jump", "time": 1.5}
_EXAMPLE_FIELDS = 4  # how many fields the example at the top of a file shows


@dataclass(frozen=True)
class Member:
    """A member of a record. ``source`` is what the study calls it, and ``initial`` is printed already."""

    name: str
    source: str
    type: str
    shape: str
    size: int
    initial: str

    @property
    def kind(self) -> str:
        """How an event's field is cleaned: as a "number", as "text", or as a "name"."""
        return "name" if self.source in ("event", "segment") else self.type


def _record(language: Language, slots: Iterable[Slot]) -> dict[Node, Member]:
    names, members = language.member_names(), {}
    for slot in slots:
        name, initial = names.of(slot.node, slot.name), language.literal(slot.initial)
        members[slot.node] = Member(name, slot.name, slot.node.type, slot.shape, slot.size, initial)
    return members


def _places(record: Mapping[Node, Member], variable: str) -> dict[Node, str]:
    """Returns how to reach each member through a variable that holds the record."""
    return {node: f"{variable}.{member.name}" for node, member in record.items()}


def game_files(classifier: Classifier, language: Language, file: PurePath) -> dict[str, str]:
    """Returns the name and text of each file of a language's export."""
    parts = _Generator(classifier, language).parts()
    return {name: render(template, file=file, **parts) for name, template in language.files(file).items()}


def render(template: str, **parts: Any) -> str:
    return _templates().get_template(f"{template}.jinja").render(parts)


@cache
def _templates() -> Environment:
    # This is source code, not HTML: a user's text gets here only through a printer's literals and comments.
    return Environment(
        loader=PackageLoader("playtype.export", "languages"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )


class _Generator:
    """Cuts the stages down to what the rules need, and prints them as a template's records and functions."""

    def __init__(self, classifier: Classifier, language: Language) -> None:
        program = classifier.on_events("be exported")
        self._classifier, self._language, self._keep = classifier, language, program.keep
        self._where = program.definitions.where or ""
        self._verdict = classifier.verdict.giving(classifier.verdict.outputs)
        tested = effective(self._verdict).inputs
        features = {name: x for name, x in program.segment.outputs.items() if ops.input_(name) in tested}
        self._segment = program.segment.giving(features)
        clock = dict(program.clock.outputs)
        if _GAP not in self._segment.inputs:
            del clock["gap"]
        self._clock = program.clock.giving(clock)
        self._windowed = clock["inside"] is not ops.TRUE
        read = {_SESSION, SEGMENT, *self._keep.inputs, *self._clock.inputs, *self._segment.inputs}
        fields = sorted(read - {_GAP, NEW_SESSION, NEW_SEGMENT}, key=_field_order)
        name = ops.make("input", "text", value="name")
        self._records = {
            "inputs": _record(language, (Slot(node, ops.missing(node.type)) for node in fields)),
            "clock": _record(language, self._clock.slots),
            "segment": _record(language, [Slot(name, ops.missing("text")), *self._segment.slots]),
            "totals": _record(language, self._verdict.slots),
        }
        self._event = _places(self._records["inputs"], "e")
        self._segment_state = _places(self._records["segment"], "s")
        self._name = self._segment_state.pop(name)
        self._clock_state = _places(self._records["clock"], "clock")
        flags = language.local_names(())
        self._flags = {node: flags.of(node, node.value) for node in (NEW_SESSION, NEW_SEGMENT)}

    def parts(self) -> dict[str, Any]:
        """Returns all that a template may use."""
        language, model = self._language, self._classifier.file
        records = {name: list(record.values()) for name, record in self._records.items()}
        shown = [x for x in records["inputs"] if x.source != "session"][:_EXAMPLE_FIELDS]
        examples = [_EXAMPLES.get(x.source, 3.0 if x.type == "number" else "text") for x in shown]
        return records | {
            "keep": self._keep_function(),
            "tick": self._tick_function(),
            "step": self._step_function(),
            "fold": self._fold_function(),
            "judge": self._judge_function(),
            "windowed": self._windowed,
            "language": language,
            "text": language.text,
            "comment": lambda text: "\n".join(language.comment(text)),
            "uses": lambda *helpers: not language.helpers.isdisjoint(helpers),
            "about": about(model),
            "example": [(x, language.literal(ops.const(v))) for x, v in zip(shown, examples, strict=True)],
            "numbers": any(member.type == "number" for member in records["inputs"]),
            "labels": [language.text(label) for label in (UNDECIDED, *model.rule_set.classes)],
            "rule_count": len(model.rule_set.rules),
            "fingerprint": model.fingerprint,
            "state_format": STATE_FORMAT,
            "missing_words": [language.text(word) for word in sorted(MISSING_WORDS)],
            "missing_numbers": [language.text(word) for word in sorted(MISSING_NUMBERS)],
        }

    def _keep_function(self) -> Function | None:
        if self._keep.outputs["keep"] is ops.TRUE:
            return None
        function = Function(self._language, self._event)
        function.comment(f"The study's where: {' '.join(self._where.split())}")
        function.statement("return", function.outputs(self._keep)["keep"])
        return function

    def _tick_function(self) -> Function | None:
        if not self._clock.updates:
            return None
        function = Function(self._language, self._event | self._flags | self._clock_state)
        function.step(self._clock)
        if self._windowed:
            function.statement("return", self._clock.outputs["inside"])
        return function

    def _step_function(self) -> Function | None:
        stage, places = effective(self._segment), self._event | self._segment_state
        if not stage.updates:
            return None
        if "gap" in self._clock.outputs:
            places[_GAP] = self._clock_state[self._clock.outputs["gap"]]
        function = Function(self._language, places)
        function.step(stage)
        return function

    def _fold_function(self) -> Function:
        """Prints the function that finishes a segment's features, and adds them to the totals."""
        function = Function(self._language, self._segment_state | self._flags)
        for name, value in function.outputs(self._segment).items():
            function.comment(feature_note(self._classifier.file, name))
            function.let(ops.input_(name), value)
        function.lines.append("")
        # Not before now, since slots of the two stages may have the same name.
        self._language.places |= _places(self._records["totals"], "totals") | {SEGMENT: self._name}
        function.step(effective(self._verdict))
        return function

    def _judge_function(self) -> Function:
        """Prints the function that tests the rules, notes those that fire, and counts their votes."""
        function = Function(self._language, _places(self._records["totals"], "totals"))
        notes = rule_notes(self._classifier.file)
        tests = next(iter(self._classifier.fired.values()))
        for note, test in zip(notes, tests, strict=True):
            function.notes[test].append(note)
        # Asking for the rules first keeps them together, ahead of the votes.
        order = [*(f"rule {number}" for number in range(1, len(notes) + 1)), "label", "score"]
        ordered = self._verdict.giving({name: self._verdict.outputs[name] for name in order})
        *fired, label, score = function.outputs(ordered).values()
        function.statement("let", "winner", label)
        function.statement("let", "score", score)
        function.lines.append("")
        unplaced = {note for waiting in function.notes.values() for note in waiting}
        for number, (note, fires) in enumerate(zip(notes, fired, strict=True), 1):
            if note in unplaced:
                function.comment(note)
            if fires is not ops.FALSE:
                function.statement("fired", fires, str(number))
        return function


def _field_order(node: Node) -> tuple[int, str]:
    return _BUILT_IN.index(node.value) if node.value in _BUILT_IN else len(_BUILT_IN), node.value
