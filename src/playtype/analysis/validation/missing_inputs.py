"""What a model needs and new data lacks: events that never occur, and features that nobody has."""

from collections.abc import Mapping

import pandas as pd

from playtype.analysis.play import rules_testing
from playtype.analysis.summary import Absence
from playtype.common.text import listed
from playtype.model.classifier import Classifier
from playtype.model.rule_text import rules_words
from playtype.model.scopes import split_wide
from playtype.program import ops
from playtype.program.compiler import compile_program
from playtype.program.definitions import like_test, quoted
from playtype.program.stage import Stage
from playtype.study.schema import FeatureSettings

_ENOUGH_TO_VARY = 20  # from this many players, a feature that is the same for all is suspect


def events_named(model: Classifier) -> dict[str, list[str]]:
    """Returns the tests of an event's name that each feature rests on, such as ``event = 'jump'``."""
    program = model.program
    if program is None:
        return {}
    named = {}
    for feature in program.terms:
        # Context is left out: its events are ones that the feature does not count.
        stage = compile_program(program.cut_to([feature]).replace(context=None)).segment
        names = _event_name_nodes(stage)
        nodes = ops.walk(read for update in stage.updates for read in update.reads)
        tests = (_name_test(node) for node in nodes if names.intersection(node.args))
        named[feature] = list(dict.fromkeys(filter(None, tests)))
    return named


def _event_name_nodes(stage: Stage) -> set[ops.Node]:
    """Returns the event's name, and the slots that remember earlier ones, as for ``lag(event)``."""
    names = {ops.input_("event", "text")}
    while more := {update.slot.node for update in stage.updates if update.value in names} - names:
        names |= more
    return names


def _name_test(node: ops.Node) -> str | None:
    if node.op == "like":
        return like_test(node.value)
    return f"event = {quoted(node.args[1].value)}" if node.op == "eq" and node.args[1].op == "const" else None


def probes(model: Classifier, named: Mapping[str, list[str]]) -> dict[str, FeatureSettings]:
    """Returns features that count the ``named`` events, so that the same pass shows which never occur."""
    # Only history sees context events.
    context = model.file.definitions and model.file.definitions.context
    count = "max(running_count({}))" if context else "count_if({})"
    tests = dict.fromkeys(test for tests in named.values() for test in tests)
    return {_probe_name(test): FeatureSettings(expr=count.format(test), over="sum") for test in tests}


def _probe_name(test: str) -> str:
    """Returns a name that no feature has, and that is free of the ``@`` which marks wide columns."""
    return f"occurrences of {test.encode().hex()}"


def absences(
    model: Classifier, named: Mapping[str, list[str]], segments: pd.DataFrame | None, values: pd.DataFrame
) -> list[Absence]:
    """Finds what the data lacks. ``segments`` holds the probes, and ``values`` what the rules test."""
    found = []
    for name in values:
        feature, segment = split_wide(name) if name not in model.file.columns else ("", None)
        tests = named.get(feature, [])
        never = [test for test in tests if segments is not None and not segments[_probe_name(test)].any()]
        rules = rules_testing(model, name)
        needs = f"The model needs {name} ({rules_words(rules)})"
        if segment is not None and segments is not None and not (segments["segment"] == segment).any():
            sentence = f"{needs}, but nobody played the segment {segment!r}."
        elif never:
            sentence = (
                f"{needs}, but it rests on an event that is absent: no event here has {listed(never)}."
                " If the event was renamed or is no longer logged, the verdicts are wrong."
            )
        elif values[name].isna().all():
            sentence = f"{needs}, but it is absent: no player here has a value for it."
        elif len(values) >= _ENOUGH_TO_VARY and values[name].nunique(dropna=False) == 1:
            sentence = f"{needs}, but every player here has the same value. Check that it is still logged."
        else:
            continue
        found.append(Absence(feature=name, rules=rules, sentence=sentence))
    return found
