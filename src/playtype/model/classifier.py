"""A model, compiled: the features that its rules use, and the stage that gives the verdict."""

from dataclasses import dataclass
from itertools import product
from typing import Any

from playtype.common.errors import PlaytypeError
from playtype.model.file import ModelFile
from playtype.model.scopes import Scope, Scopes, over_segments, player_count
from playtype.model.votes import TIE, class_scores, decide, fires, mean_scores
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
    values: dict[tuple[Scope, str], Node]  # What the rules test, as expressions of the verdict's state.
    fired: dict[Scope, list[Node]]

    def __reduce__(self) -> tuple[Any, ...]:
        return compile_model, (self.file,)

    def with_setting(self, **changes: Any) -> "Classifier":
        """Returns the same rules with other ``scopes``, ``votes``, or any key of the ``Setting``."""
        return compile_model(self.file.with_setting(changes))

    def on_events(self, purpose: str) -> Program:
        """Returns the program, provided that events alone are enough for a verdict."""
        if self.program is None or self.file.columns:
            source = "a ready table" if self.program is None else "players' attributes"
            raise PlaytypeError(
                f"This model's rules test {source}, which events do not carry, so it cannot {purpose}."
                " Train on logs, without use_attributes."
            )
        return self.program


def column_input(name: str, type: ops.Type) -> Node:
    """Makes the input for a table's column, apart from the others: it may well be called "segment"."""
    return ops.input_(f"@{name}", type)


def compile_model(model: ModelFile) -> Classifier:
    """Compiles the features, and the scopes, rules and votes that turn them into a verdict."""
    setting, rule_set, builder = model.setting, model.rule_set, Builder()
    values = _tested_values(builder, model)
    fired = {}
    for scope in setting.scopes:
        in_scope = {name: values[scope, name] for name in rule_set.features}
        fired[scope] = [fires(rule, in_scope) for rule in rule_set.rules]
        suffix = f" {scope}" if len(setting.scopes) > 1 else ""
        for number, test in enumerate(fired[scope], 1):
            builder.names.setdefault(test, f"rule {number}{suffix}")
    label, score = decide(_scores(builder, model, fired))
    played = ops.compare("gt", player_count(builder, "segments_played"), ops.ZERO)
    builder.names[played] = "has played"
    outputs = {
        "label": ops.choose(played, label, ops.const(TIE)),
        "score": ops.choose(played, score, ops.ZERO),
    }
    for number, under_each in enumerate(zip(*fired.values(), strict=True), 1):
        outputs[f"rule {number}"] = ops.all_(played, ops.any_(*under_each))
    program = compile_program(model.definitions) if model.definitions else None
    updates = needed_by([*outputs.values(), *values.values()], builder.updates)
    return Classifier(model, program, Stage(updates, outputs, builder.names), values, fired)


def _tested_values(builder: Builder, model: ModelFile) -> dict[tuple[Scope, str], Node]:
    setting, features = model.setting, model.definitions.features if model.definitions else {}
    scopes = Scopes(builder, {name: f.over for name, f in features.items()}, setting.window, setting.restart)
    given = {n: over_segments(builder, n, "last", column_input(n, type)) for n, type in model.columns.items()}
    tested = product(setting.scopes, model.rule_set.features)
    return {(scope, name): given.get(name) or scopes.value(name, scope) for scope, name in tested}


def _scores(builder: Builder, model: ModelFile, fired: dict[Scope, list[Node]]) -> list[Node]:
    """Works out each class's score: the mean over each scope under each vote."""
    setting, each = model.setting, []
    for scope, vote in product(setting.scopes, setting.votes):
        scores = class_scores(model.rule_set, vote, fired[scope])
        scale = ops.const(model.scales.get(f"{scope} {vote}", 1.0))
        each.append([ops.call("div", score, scale) for score in scores] if setting.normalised else scores)
    scores, names = mean_scores(each), [f"{label} score" for label in model.rule_set.classes]
    if setting.averaged:
        now = zip(names, builder.after(scores), strict=True)
        scores = [over_segments(builder, name, "mean", score) for name, score in now]
    builder.names.update(zip(scores, names, strict=True))
    return scores
