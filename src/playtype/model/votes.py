"""Rules and their votes (Cowley et al. 2012), as operations of the program."""

from collections.abc import Mapping, Sequence
from functools import partial, reduce
from typing import Literal

from playtype.model.rule_set import Condition, Rule, RuleSet
from playtype.program import ops
from playtype.program.ops import ZERO, Node, call

Vote = Literal["equal", "weighted", "first", "inverse_first"]
UNDECIDED = "undecided"
TIE = -1  # In place of the index of a class.


def fires(rule: Rule, values: Mapping[str, Node]) -> Node:
    """Tests that all of a rule's conditions hold, given the value of each feature."""
    return ops.all_(*(_holds(condition, values[condition.feature]) for condition in rule.conditions))


def _holds(condition: Condition, x: Node) -> Node:
    if isinstance(condition.value, float):
        return ops.compare("le" if condition.test == "<=" else "gt", x, ops.const(condition.value))
    if condition.value is None:
        return ops.not_(ops.known(x)) if condition.test == "is missing" else ops.known(x)
    among = ops.any_(*(ops.compare("eq", x, ops.const(value)) for value in condition.value))
    return among if condition.test == "in" else ops.all_(ops.known(x), ops.not_(among))


def class_scores(rule_set: RuleSet, vote: Vote, fired: Sequence[Node]) -> list[Node]:
    """Counts the vote: each class's score, given whether each rule fires."""
    start = rule_set.start if vote == "weighted" else [0.0] * len(rule_set.classes)
    scores = dict(zip(rule_set.classes, map(ops.const, start), strict=True))
    pairs = list(zip(rule_set.rules, fired, strict=True))
    if vote in ("equal", "weighted"):
        for rule, test in pairs:
            weight = (rule.weight if vote == "weighted" else 1.0) * (-1 if rule.against else 1)
            scores[rule.label] = call("add", scores[rule.label], ops.choose(test, ops.const(weight), ZERO))
    else:
        # Whichever comes later here overrides the rest. The sort is stable, so ties go by rule number.
        ranked = sorted(pairs, key=lambda pair: -pair[0].weight)
        for rule, test in ranked[::-1] if vote == "first" else ranked:
            signed = ops.const(-rule.weight if rule.against else rule.weight)
            scores = {c: ops.choose(test, signed if c == rule.label else ZERO, s) for c, s in scores.items()}
    return list(scores.values())


def mean_scores(each: Sequence[Sequence[Node]]) -> list[Node]:
    """Averages each class's score over several settings."""
    totals = [reduce(partial(call, "add"), scores) for scores in zip(*each, strict=True)]
    return [call("div", total, ops.const(len(each))) for total in totals] if len(each) > 1 else totals


def decide(scores: Sequence[Node]) -> tuple[Node, Node]:
    """Finds the index of the class that wins, or ``TIE``; and the verdict's score."""
    best, second = call("greatest", *scores[:2]), call("least", *scores[:2])
    for score in scores[2:]:
        best, second = call("greatest", best, score), call("greatest", second, call("least", best, score))
    rivals = scores[::-1] if len(scores) == 2 else [second] * len(scores)
    label = ops.const(TIE)
    for index in reversed(range(len(scores))):
        label = ops.choose(ops.compare("gt", scores[index], rivals[index]), ops.const(index), label)
    return label, call("sub", scores[1], scores[0]) if len(scores) == 2 else call("sub", best, second)
