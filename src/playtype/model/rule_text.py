"""Rules in plain words."""

from collections.abc import Mapping

from playtype.common.text import listed, plural
from playtype.model.rule_set import Condition, Rule, verdict_words


def condition_words(condition: Condition, subject: str) -> str:
    """Words the condition, with a description for its feature's name. The value is exactly the model's."""
    if isinstance(condition.value, tuple):
        values = [repr(value) for value in condition.value]
        if condition.test == "in":
            return f"{subject} is {listed(values, 'or', len(values))}"
        return f"{subject} is {'not' if len(values) == 1 else 'none of'} {listed(values, most=len(values))}"
    if condition.value is None:
        return f"{subject} is {'missing' if condition.test == 'is missing' else 'known'}"
    return f"{subject} is {'over' if condition.test == '>' else 'at most'} {condition.value_text}"


def rule_words(rule: Rule, texts: Mapping[str, str]) -> str:
    tests = " and ".join(condition_words(c, texts.get(c.feature, c.feature)) for c in rule.conditions)
    verdict = verdict_words(rule.label, rule.against)
    return f"{verdict} if {tests}" if tests else f"{verdict} always"


def rules_words(numbers: list[int]) -> str:
    return f"{plural('rule', len(numbers))} {listed([str(number) for number in numbers])}"
