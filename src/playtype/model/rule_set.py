"""Rules as data: what the learners produce and a model file holds."""

from typing import Literal, Self

from pydantic import model_validator

from playtype.study.schema import Section

Test = Literal["<=", ">", "in", "not in", "is missing", "is not missing"]


class Condition(Section):
    """One test of one feature. On a missing value it is false, unless it is ``is missing``."""

    feature: str
    test: Test
    value: float | tuple[str, ...] | None = None

    @model_validator(mode="after")
    def _value_suits_test(self) -> Self:
        wanted = {"<=": float, ">": float, "in": tuple, "not in": tuple}.get(self.test, type(None))
        if not isinstance(self.value, wanted):
            raise ValueError(f"the test {self.test!r} cannot take the value {self.value!r}")
        return self

    @property
    def value_text(self) -> str:
        """The value, written so that reading it back gives exactly the same test."""
        if isinstance(self.value, tuple):
            return "(" + ", ".join(map(repr, self.value)) + ")"
        return "" if self.value is None else repr(self.value).removesuffix(".0")

    def __str__(self) -> str:
        return f"{self.feature} {self.test} {self.value_text}".rstrip()


def verdict_words(label: str, against: bool) -> str:
    return f"not {label}" if against else label


class Rule(Section):
    """When all of its conditions hold, a rule adds its weight to its label's score."""

    label: str
    conditions: tuple[Condition, ...]
    weight: float
    support: float
    confidence: float
    against: bool = False  # The rule says "not label", and takes its weight from that score instead.

    def __str__(self) -> str:
        premise = " and ".join(map(str, self.conditions)) or "always"
        return f"if {premise} then {verdict_words(self.label, self.against)}"


class RuleSet(Section):
    """Rules, numbered from 1 in the order given. With two classes, the last is the target."""

    classes: tuple[str, ...]
    rules: tuple[Rule, ...]
    start: tuple[float, ...]  # Each class's score before any rule fires, under the weighted vote.

    @model_validator(mode="after")
    def _labels_are_classes(self) -> Self:
        if len(set(self.classes)) < max(2, len(self.classes)) or len(self.start) != len(self.classes):
            raise ValueError("there must be two or more different classes, and a starting score for each")
        for rule in self.rules:
            if rule.label not in self.classes:
                raise ValueError(f"a rule's label, {rule.label!r}, is not one of the classes")
        return self

    @property
    def features(self) -> list[str]:
        """The features that the rules test, in order of first use."""
        return list(dict.fromkeys(test.feature for rule in self.rules for test in rule.conditions))
