"""A model, compiled: the features that its rules use, and the stage that gives the verdict."""

from dataclasses import dataclass
from typing import Any

from playtype.common.errors import PlaytypeError
from playtype.model.file import ModelFile
from playtype.model.scopes import Scope, Scopes, over_segments, player_count
from playtype.model.votes import class_scores, decide, holds, mean_scores
from playtype.program import ops
from playtype.program.compiler import Program, compile_program
from playtype.program.ops import Node
from playtype.program.stage import Builder, Stage, needed_by


@dataclass(frozen=True)
class Classifier:
    """``verdict`` has one state for a player, and its step takes their segments in play order.

    Its inputs are the segment's features by name, ``segment`` and ``new_session``. Its outputs are ``label``
    (an index into the classes, or -1 if undecided), ``score``, and ``rule N`` for each rule from 1: whether
    it fires now, under any of the setting's scopes.
    """

    file: ModelFile
    program: Program | None
    verdict: Stage
    values: dict[tuple[Scope, str], Node]
    """What the rules test, under each scope, as expressions of the verdict's state."""
    fired: dict[Scope, list[Node]]

    def __reduce__(self) -> tuple[Any, ...]:
        return compile_model, (self.file,)

    def with_setting(self, **changes: Any) -> "Classifier":
        """The same rules with other ``scopes``, ``votes``, or any key of the ``Setting``."""
        return compile_model(self.file.with_setting(changes))

    def on_events(self, purpose: str) -> Program:
        """The program, provided that events alone are enough for a verdict."""
        if self.program is None or self.file.columns:
            source = "a ready table" if self.program is None else "players' attributes"
            raise PlaytypeError(
                f"This model's rules test {source}, which events do not carry, so it cannot {purpose}."
                " Train on logs, without use_attributes."
            )
        return self.program


def column_input(name: str, type: ops.Type) -> Node:
    """A table's column, kept apart from the stage's other inputs: it may well be called "segment"."""
    return ops.input_(f"@{name}", type)


def compile_model(model: ModelFile) -> Classifier:
    setting, rule_set, builder = model.setting, model.rule_set, Builder()
    features = model.definitions.features if model.definitions else {}
    scopes = Scopes(builder, {name: f.over for name, f in features.items()}, setting.window, setting.restart)
    given = {
        name: over_segments(builder, name, "last", column_input(name, type))
        for name, type in model.columns.items()
    }
    values = {
        (s, name): given.get(name) or scopes.value(name, s)
        for s in setting.scopes
        for name in rule_set.features
    }
    fired, each = {}, []
    for scope in setting.scopes:
        fired[scope] = [
            ops.all_(*(holds(c, values[scope, c.feature]) for c in r.conditions)) for r in rule_set.rules
        ]
        for number, fires in enumerate(fired[scope], 1):
            builder.names.setdefault(fires, f"rule {number}" + f" {scope}" * (len(setting.scopes) > 1))
        for vote in setting.votes:
            scores = class_scores(rule_set, vote, fired[scope])
            if setting.normalised:
                scores = [
                    ops.call("div", s, ops.const(model.scales.get(f"{scope} {vote}", 1.0))) for s in scores
                ]
            each.append(scores)
    scores = mean_scores(each)
    if setting.averaged:
        now = zip(rule_set.classes, builder.after(scores), strict=True)
        scores = [over_segments(builder, f"{label} score", "mean", score) for label, score in now]
    builder.names |= {score: f"{label} score" for label, score in zip(rule_set.classes, scores, strict=True)}
    label, score = decide(scores)
    played = ops.compare("gt", player_count(builder, "segments_played"), ops.ZERO)
    builder.names[played] = "has played"
    outputs = {
        "label": ops.choose(played, label, ops.const(-1)),
        "score": ops.choose(played, score, ops.ZERO),
    }
    for number, under_each in enumerate(zip(*fired.values(), strict=True), 1):
        outputs[f"rule {number}"] = ops.all_(played, ops.any_(*under_each))
    program = compile_program(model.definitions) if model.definitions else None
    updates = needed_by([*outputs.values(), *values.values()], builder.updates)
    return Classifier(model, program, Stage(updates, outputs, builder.names), values, fired)
