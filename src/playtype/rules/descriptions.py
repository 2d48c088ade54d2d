"""Rules in plain words, and which features and traits they use."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from playtype.common.arrays import as_numbers
from playtype.features.tables import FeatureInfo
from playtype.model.rule_set import Condition, Rule, RuleSet, verdict_words
from playtype.model.rule_text import condition_words
from playtype.rules.summary import ConditionSummary, FeatureUse, RuleSummary, TraitUse

Info = Mapping[str, FeatureInfo]


def feature_text(feature: str, info: Info) -> str:
    return info[feature].text if feature in info else feature


def _trait(feature: str, info: Info) -> str | None:
    return info[feature].trait if feature in info else None


def in_words(condition: Condition, info: Info) -> str:
    return condition_words(condition, feature_text(condition.feature, info))


def _describe_condition(condition: Condition, table: pd.DataFrame, info: Info) -> ConditionSummary:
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
    """Words a rule's class, with the label's name if the class, such as 1 or true, means nothing alone."""
    verdict = verdict_words(rule.label, rule.against)
    bare = rule.label.casefold() in ("true", "false", "yes", "no") or not any(map(str.isalpha, rule.label))
    return f"{label_name} is {verdict}" if bare else verdict


def describe_rule(number: int, rule: Rule, label_name: str, table: pd.DataFrame, info: Info) -> RuleSummary:
    conditions = [_describe_condition(condition, table, info) for condition in rule.conditions]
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


def _rules_using(rule_set: RuleSet, features: set[str]) -> list[Rule]:
    return [rule for rule in rule_set.rules if any(test.feature in features for test in rule.conditions)]


def feature_use(rule_set: RuleSet, info: Info) -> list[FeatureUse]:
    """Counts the rules that test each feature, and lists the most used first."""
    uses = []
    for feature in rule_set.features:
        rules = _rules_using(rule_set, {feature})
        text, trait = feature_text(feature, info), _trait(feature, info)
        weight = round(sum(rule.weight for rule in rules), 6)
        uses.append(FeatureUse(feature=feature, text=text, trait=trait, rules=len(rules), weight=weight))
    return sorted(uses, key=lambda use: (-use["rules"], -use["weight"]))


def trait_use(rule_set: RuleSet, info: Info) -> list[TraitUse]:
    """Counts the features and rules of each trait, and lists the most used first."""
    traits = {feature: _trait(feature, info) for feature in rule_set.features}
    uses = []
    for trait in dict.fromkeys(filter(None, traits.values())):
        own = {feature for feature in traits if traits[feature] == trait}
        uses.append(TraitUse(trait=trait, features=len(own), rules=len(_rules_using(rule_set, own))))
    return sorted(uses, key=lambda use: -use["rules"])
