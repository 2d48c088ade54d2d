"""Compiling a study's definitions into its program."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from playtype.program import ops
from playtype.program.check import BUILT_IN, Checker, FieldType
from playtype.program.definitions import Definitions
from playtype.program.lower import Lowering
from playtype.program.ops import ONE, ZERO, Node, call
from playtype.program.stage import Builder, Stage
from playtype.program.syntax import ExpressionError, Source, Term, parse

MAX_FEATURES = 5000
PLAYER_COUNTS = ("segments_played", "sessions_played", "segments_per_session")
NEW_SESSION, NEW_SEGMENT = ops.input_("new_session", "bool"), ops.input_("new_segment", "bool")


@dataclass(frozen=True)
class Program:
    """What is done with each of a player's events, in this order.

    1. An event that names no segment takes the one last named in its session, if any.
    2. ``keep`` has no state. If its output is false, the event is dropped.
    3. ``clock`` has one state for the player. Its inputs say whether the event opens a session, and
       whether it opens a segment not yet visited in that session. After its step, ``gap`` is the input of
       that name, and if ``inside`` is false the start-of-play window has closed and the event is dropped.
    4. ``segment`` has a state for each segment of the session. Its outputs are the features.
    """

    definitions: Definitions
    keep: Stage
    clock: Stage
    segment: Stage
    counted: Node  # Part of each aggregate's condition: that the event is not mere context.
    types: Mapping[str, FieldType]  # The logged fields that are read.
    terms: Mapping[str, Term]  # Each feature, as parsed.
    first_use: Mapping[str, Term]  # Where each logged field is first named.
    checker: Checker  # Knows the study's fields, and the type of every term.

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickles a program as its definitions, since nodes are equal only within one process."""
        return compile_program, (self.definitions,)

    @property
    def inputs(self) -> list[Node]:
        """What is read from an event: ``event``, ``time``, ``segment`` and fields, where they are used."""
        nodes = [*self.keep.inputs, *self.clock.inputs, *self.segment.inputs]
        return list(dict.fromkeys(n for n in nodes if n.type != "bool" and n.value != "gap"))

    def cut_to(self, features: Collection[str]) -> Definitions:
        """Returns the definitions that these features need, and no others."""
        whole = self.definitions
        kept = whole.replace(features={name: whole.features[name] for name in features})
        checker, _, _ = _checked(kept, every_field=False)
        fields = {name: text for name, text in whole.fields.items() if checker.knows(checker.fields[name])}
        types = {name: self.types[name] for name in checker.first_use if name in self.types}
        return kept.replace(fields=fields, types=types)


def compile_program(definitions: Definitions) -> Program:
    """Parses, checks and lowers the definitions. Any fault is raised here, with its place."""
    checker, gates, terms = _checked(definitions, every_field=True)
    gate = Lowering(checker)
    keep = gate.builder.stage({"keep": gate.test(gates["where"]) if "where" in gates else ops.TRUE})
    lowering = Lowering(checker)
    if "context" in gates:
        lowering.counted = ops.not_(lowering.test(gates["context"]))
        lowering.builder.names[lowering.counted] = "counted"
    segment = lowering.builder.stage({name: lowering.value(term) for name, term in terms.items()})
    clock = _clock(definitions, timed=ops.input_("gap") in segment.inputs)
    # A field that is named only where it cannot matter is still read, so that a typo in it is caught.
    used = _checked(definitions, every_field=False)[0].first_use if definitions.fields else checker.first_use
    types = {name: type for name, type in checker.field_types().items() if name in used}
    return Program(definitions, keep, clock, segment, lowering.counted, types, terms, used, checker)


def _checked(definitions: Definitions, every_field: bool) -> tuple[Checker, dict[str, Term], dict[str, Term]]:
    _check_names(definitions)
    fields = {name: parse(Source(f"fields.{name}", text)) for name, text in definitions.fields.items()}
    checker = Checker(fields, definitions.types)
    if every_field:
        for term in fields.values():
            checker.field(term)
    gates = {}
    for key, text in (("where", definitions.where), ("context", definitions.context)):
        if text is not None:
            gates[key] = parse(Source(f"log.{key}", text))
            checker.condition(gates[key], history=key == "context")
    terms = {}
    for name, feature in definitions.features.items():
        terms[name] = parse(Source(f"features.{name}", feature.expr))
        checker.feature(terms[name])
    return checker, gates, terms


def _check_names(definitions: Definitions) -> None:
    if len(definitions.features) + len(definitions.fields) > MAX_FEATURES:
        raise ExpressionError(f"A study can have at most {MAX_FEATURES:,} features and fields.")
    for name in definitions.fields.keys() & BUILT_IN.keys():
        raise ExpressionError(f"fields.{name}: {name!r} is built in. Choose another name.")
    for name in definitions.features:
        if name in ("player", "session", "segment", *PLAYER_COUNTS):
            raise ExpressionError(
                f"features.{name}: the table already has a column {name!r}. Choose another name."
            )
        if "@" in name or not name.strip():
            raise ExpressionError(
                f"features.{name}: a name cannot be blank or hold '@', which marks wide columns."
            )


def _clock(definitions: Definitions, timed: bool) -> Stage:
    builder = Builder()
    time = ops.input_("time")
    previous, gap = builder.slot("previous_time", ops.missing()), builder.slot("gap", ops.missing())
    played, opened = builder.slot("seconds_played", ZERO), builder.counter("segments_opened")
    pause = call("sub", time, previous.node)
    limit = ops.const(definitions.idle_gap)
    playing = ops.all_(ops.not_(NEW_SESSION), ops.compare("ge", pause, ZERO), ops.compare("le", pause, limit))
    builder.names |= {pause: "pause", playing: "playing"}
    builder.update(gap, ops.choose(playing, pause, ops.missing()))
    builder.update(played, call("add", played.node, pause), playing)
    builder.update(opened, call("add", opened.node, ONE), NEW_SEGMENT)
    builder.update(previous, time)
    windows = ((opened, definitions.first_segments), (played, definitions.first_seconds))
    inside = ops.all_(*(ops.compare("le", slot.node, ops.const(most)) for slot, most in windows if most))
    return builder.stage({"gap": gap.node if timed else ops.missing(), "inside": inside})
