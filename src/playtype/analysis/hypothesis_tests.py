"""Testing claims that a group is higher or lower on a feature (Cowley et al. 2012)."""

from collections.abc import Collection, Iterable

import numpy as np
import pandas as pd
from scipy import stats

from playtype.analysis.play import player_values
from playtype.analysis.summary import Hypotheses, HypothesisTest
from playtype.common.arrays import Floats
from playtype.common.errors import PlaytypeError, did_you_mean
from playtype.common.text import listed, number, p_words
from playtype.features.tables import FeatureTables
from playtype.model.rule_set import RuleSet
from playtype.model.rule_text import rules_words
from playtype.model.scopes import split_wide
from playtype.program.compiler import PLAYER_COUNTS
from playtype.stats.corrections import with_corrected_p
from playtype.stats.significance import ALPHA, constants_allowed
from playtype.stats.small_cells import SMALLEST_CELL
from playtype.stats.variance import varies
from playtype.study.schema import Hypothesis, StudySettings


def check_hypotheses(settings: StudySettings, feature_names: Iterable[str], *, logs: bool = True) -> None:
    """Refuses a hypothesis, or a ``difficulty``, that names no feature. A ready table has no ``logs``."""
    names = set(feature_names)
    features = {split_wide(name)[0] for name in names} - set(PLAYER_COUNTS)
    if logs:
        names |= {*features, *PLAYER_COUNTS}
    for place, hypothesis in enumerate(settings.hypotheses, 1):
        name = hypothesis.feature
        if name not in names and not (logs and split_wide(name)[0] in features):
            raise _unknown_feature(f"Hypothesis {place}", name, names)
    difficulty = settings.analysis.difficulty
    if logs and difficulty and difficulty not in features:
        raise _unknown_feature("analysis.difficulty", difficulty, features)


def _unknown_feature(place: str, name: str, names: Collection[str]) -> PlaytypeError:
    hint = did_you_mean(name, sorted(names)) or " Define it under [features], and do not exclude it."
    return PlaytypeError(f"{place}: there is no feature {name!r}.{hint}")


def judge_hypotheses(
    tables: FeatureTables, labels: pd.Series, rules: RuleSet | None, settings: StudySettings, discovered: bool
) -> Hypotheses:
    """Tests each hypothesis, its group against all other labelled players, and corrects for their number."""
    values = player_values(tables, {h.feature for h in settings.hypotheses}, settings.features)
    labels = labels.reindex(values.index).dropna().astype(str)
    groups = sorted(labels.unique())
    tests = []
    for place, hypothesis in enumerate(settings.hypotheses, 1):
        column = values[hypothesis.feature]
        if column.dtype.kind not in "biuf":
            raise PlaytypeError(f"Hypothesis {place}: {hypothesis.feature!r} holds text. Choose a number.")
        test = _untested(hypothesis, tables, rules)
        if hypothesis.group in groups:
            known = column.reindex(labels.index).astype(float).dropna()
            in_group = labels[known.index] == hypothesis.group
            _compare(test, known[in_group].to_numpy(), known[~in_group].to_numpy(), discovered)
        else:
            test["sentence"] = f"Not tested: {_why_absent(place, hypothesis.group, groups, settings)}."
        tests.append(test)
    for test, corrected in with_corrected_p(tests):
        _conclude(test, corrected)
    return Hypotheses(tests=tests, findings=_findings(tests))


def _why_absent(place: int, group: str, groups: list[str], settings: StudySettings) -> str:
    """Says why no player is in a group that the study could rightly name, and refuses any other name."""
    target, hint = settings.players.target, did_you_mean(group, groups)
    if not groups:
        return "the players have no labels or strategies"
    if target and group != target and (group in settings.players.scores or not hint):
        return (
            f"target merges every class but “{target}” into “Not {target}”, so there is no group “{group}”."
            " Remove target to test it"
        )
    if group in (target, *settings.players.scores):
        return f"no player is “{group}”"
    hint = hint or f" The groups are {listed([repr(name) for name in groups])}."
    raise PlaytypeError(f"Hypothesis {place}: there is no group {group!r}.{hint}")


def _untested(hypothesis: Hypothesis, tables: FeatureTables, rule_set: RuleSet | None) -> HypothesisTest:
    group, feature, expect = hypothesis.group, hypothesis.feature, hypothesis.expect
    words = tables.info[feature].text if feature in tables.info else feature.replace("_", " ")
    directions = _rule_directions(rule_set, group, feature) if rule_set else {}
    return HypothesisTest(
        text=hypothesis.text or f"“{group}” is {expect} on {words}",
        group=group,
        feature=feature,
        feature_text=words,
        expect=expect,
        outcome="not tested",
        players=[0, 0],
        means=None,
        sds=None,
        test=None,
        levene_p=None,
        t=None,
        df=None,
        p=None,
        p_corrected=None,
        effect=None,
        supporting_rules=[rule for rule, higher in directions.items() if higher == (expect == "higher")],
        contradicting_rules=[rule for rule, higher in directions.items() if higher != (expect == "higher")],
        sentence="",
    )


def _rule_directions(rule_set: RuleSet, group: str, feature: str) -> dict[int, bool]:
    """Returns, by number, whether each rule about the group says that the group is higher on the feature."""
    directions = {}
    for place, rule in enumerate(rule_set.rules, 1):
        # With two classes, a rule for the other is a rule against the group. With more, it says too little.
        relevant = rule.label == group or (len(rule_set.classes) == 2 and group in rule_set.classes)
        tests = {c.test for c in rule.conditions if feature in (c.feature, split_wide(c.feature)[0])}
        if relevant and len(tests & {">", "<="}) == 1:
            directions[place] = (">" in tests) == ((rule.label == group) != rule.against)
    return directions


def _compare(test: HypothesisTest, inside: Floats, others: Floats, discovered: bool) -> None:
    """Fills in the test's figures as far as the data allows and, if it stops short, the reason."""
    test["players"] = [len(inside), len(others)]
    if min(test["players"]) < SMALLEST_CELL:
        test["sentence"] = f"Not tested: it needs {SMALLEST_CELL} players with a value on each side."
        return
    test["means"] = [float(inside.mean()), float(others.mean())]
    test["sds"] = [float(inside.std(ddof=1)), float(others.std(ddof=1))]
    if not (varies(inside) or varies(others)):
        test["sentence"] = f"Not tested: the feature does not vary within either side ({_mean_words(test)})."
        return
    pooled = (inside.var() * len(inside) + others.var() * len(others)) / (len(inside) + len(others) - 2)
    test["effect"] = float((inside.mean() - others.mean()) / np.sqrt(pooled))
    if discovered:
        reason = "the strategies were found from the same play, so a p value would mislead"
        test["sentence"] = f"Not tested: {reason} ({_mean_words(test)})."
        return
    with constants_allowed():
        levene = float(stats.levene(inside, others).pvalue)
        tail = "greater" if test["expect"] == "higher" else "less"
        found = stats.ttest_ind(inside, others, equal_var=not levene < ALPHA, alternative=tail)
    test["test"] = "Welch" if levene < ALPHA else "Student"
    test["levene_p"] = levene if np.isfinite(levene) else None
    test["t"], test["df"], test["p"] = float(found.statistic), float(found.df), float(found.pvalue)


def _mean_words(test: HypothesisTest) -> str:
    return "mean " + " against ".join(map(number, test["means"] or []))


def _conclude(test: HypothesisTest, p: float) -> None:
    """Fills in the test's outcome and sentence, from its corrected ``p``."""
    test["p_corrected"] = p
    test["outcome"] = "supported" if p < ALPHA else "not supported"
    figures = f"{_mean_words(test)}, d = {test['effect']:.2f}, corrected {p_words(p)}"
    if p < ALPHA:
        result = f"Supported: “{test['group']}” is {test['expect']} than the others"
    elif test["p"] is not None and test["p"] > 0.5:  # The test is one-tailed.
        result = "Not supported: the difference runs the other way"
    else:
        result = "Not supported: any difference is small enough to be chance"
    sides = ("For", test["supporting_rules"]), ("Against", test["contradicting_rules"])
    rules = "".join(f" {side} it: {rules_words(numbers)}." for side, numbers in sides if numbers)
    test["sentence"] = f"{result} ({figures}).{rules}"


def _findings(tests: list[HypothesisTest]) -> list[str]:
    untested = [test for test in tests if test["outcome"] == "not tested"]
    reasons = [f"{test['text'].rstrip('.')}. {test['sentence']}" for test in untested]
    tested = len(tests) - len(untested)
    if not tested:
        return reasons
    supported = sum(test["outcome"] == "supported" for test in tests)
    return [f"Hypotheses supported, allowing for their number: {supported} of {tested}.", *reasons]
