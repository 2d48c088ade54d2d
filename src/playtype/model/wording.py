"""Rules in plain words."""

from collections.abc import Mapping

from playtype.model.rules import Condition, Rule

_TESTS = {
    "<=": "is at most",
    ">": "is over",
    "in": "is one of",
    "not in": "is none of",
    "is not missing": "is known",
}


def condition_words(condition: Condition, texts: Mapping[str, str]) -> str:
    subject = texts.get(condition.feature, condition.feature)
    return f"{subject} {_TESTS.get(condition.test, condition.test)} {condition.value_text}".rstrip()


def rule_words(rule: Rule, texts: Mapping[str, str]) -> str:
    tests = " and ".join(condition_words(condition, texts) for condition in rule.conditions)
    return f"{'not ' * rule.against}{rule.label} {f'if {tests}' if tests else 'always'}"
