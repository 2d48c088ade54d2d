"""Rules in plain words, and which features and traits they use."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from playtype.features.tables import FeatureInfo
from playtype.learners.coding import as_numbers
from playtype.model.rule_set import Condition, Rule, RuleSet
from playtype.model.rule_text import condition_words
from playtype.rules.summary import ConditionSummary, FeatureUse, RuleSummary, TraitUse

Info = Mapping[str, FeatureInfo]


def feature_text(feature: str, info: Info) -> str:
    return info[feature].text if feature in info else feature


def in_words(condition: Condition, info: Info) -> str:
    return condition_words(condition, feature_text(condition.feature, info))


def _condition(condition: Condition, table: pd.DataFrame, info: Info) -> ConditionSummary:
    value, scaled = condition.value, None
    if isinstance(value, float):
        scaled = value / float(np.nanmax(np.abs(as_numbers(table[condition.feature]))))
    return {
        "feature": condition.feature,
        "test": condition.test,
        "value": list(value) if isinstance(value, tuple) else value,
        "exact": str(condition),
        "text": in_words(condition, info),
        "scaled": scaled,
    }


def _verdict(rule: Rule, label_name: str) -> str:
    """A class such as 1 or true means nothing without the label's name."""
    bare = rule.label.casefold() in ("true", "false", "yes", "no") or not any(map(str.isalpha, rule.label))
    return f"{label_name} is " * bare + "not " * rule.against + rule.label


def describe_rule(number: int, rule: Rule, label_name: str, table: pd.DataFrame, info: Info) -> RuleSummary:
    conditions = [_condition(condition, table, info) for condition in rule.conditions]
    premise = " and ".join(condition["text"] for condition in conditions)
    return {
        "number": number,
        "label": rule.label,
        "against": rule.against,
        "text": f"If {premise}, then {_verdict(rule, label_name)}.",
        "exact": " and ".join(condition["exact"] for condition in conditions),
        "conditions": conditions,
        "support": rule.support,
        "confidence": rule.confidence,
        "weight": rule.weight,
    }


def _testing(rule_set: RuleSet, features: set[str]) -> list[Rule]:
    return [rule for rule in rule_set.rules if any(test.feature in features for test in rule.conditions)]


def feature_use(rule_set: RuleSet, info: Info) -> list[FeatureUse]:
    uses: list[FeatureUse] = []
    for feature in rule_set.features:
        rules = _testing(rule_set, {feature})
        uses.append(
            {
                "feature": feature,
                "text": feature_text(feature, info),
                "trait": info[feature].trait if feature in info else None,
                "rules": len(rules),
                "weight": round(sum(rule.weight for rule in rules), 6),
            }
        )
    return sorted(uses, key=lambda use: (-use["rules"], -use["weight"]))


def trait_use(rule_set: RuleSet, info: Info) -> list[TraitUse]:
    features: dict[str, set[str]] = {}
    for feature in rule_set.features:
        if feature in info and (trait := info[feature].trait):
            features.setdefault(trait, set()).add(feature)
    uses: list[TraitUse] = [
        {"trait": trait, "features": len(own), "rules": len(_testing(rule_set, own))}
        for trait, own in features.items()
    ]
    return sorted(uses, key=lambda use: -use["rules"])
