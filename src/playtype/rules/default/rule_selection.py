"""Choosing a few rules: a local search on balanced logistic loss, with a price for each condition.

Rules are proposed as in boosting, from what the rules so far get wrong, by a beam search over conditions.
Every weight is refitted after each change, and each rule is later revised in the light of those after it.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from playtype.common.arrays import Flags, Floats, Ints
from playtype.learners.coding import balanced_weights
from playtype.rules.default.condition_search import BestTests, Bins, Gradients, Objective, Test, scan
from playtype.rules.default.weights import Fit, Regression

RIDGE = 3.0
KNEE = 3.0
"""A firm ridge spreads the evidence over several features, which small samples need. See ``Regression``."""
VALUE_PRICE = 0.25  # the share of a condition's price for each further value in a list of text
MAX_CONDITIONS = 120  # in all the rules
MAX_LENGTH = 4  # conditions in one rule
_FEW_CONDITIONS = 3  # so few that get every case right end the search, even with two classes
_BEAM_WIDTH = 3
_VARIANTS_TRIED = 2  # how many of a rule's variants are fitted in full
_MIN_IMPROVEMENT = 1e-3  # the fall in cost that a change must bring
_MIN_CURVATURE = 1e-6  # of a case, so that a bin that holds one never looks empty


def condition_price(cases: float, classes: int) -> float:
    """Returns how far a condition must lower the loss, in nats, to be worth reading.

    It rises with the classes, since the best of more searches fits more noise. It rises with the cases,
    since they make tiny effects certain, but levels off, so that more data can still buy more accuracy.
    """
    return 0.85 + 0.25 * math.log(classes - 1) + 0.001 * cases / (1 + cases / 12_000)


class Candidate(NamedTuple):
    """A rule under consideration."""

    label: int
    tests: tuple[Test, ...]
    covered: Flags
    net_gain: float = 0.0
    """An estimate, made when it was proposed, of the loss that it would save beyond its price."""

    @property
    def gain_per_condition(self) -> float:
        return self.net_gain / len(self.tests)


def _best(candidates: Iterable[Candidate], count: int) -> list[Candidate]:
    return sorted(candidates, key=lambda rule: -rule.net_gain)[:count]


@dataclass(frozen=True)
class Solution:
    """Some rules, their fitted weights, and their loss plus the price of their conditions."""

    rules: tuple[Candidate, ...]
    fit: Fit
    cost: float

    @property
    def weights(self) -> Floats:
        return self.fit.weights[len(self.fit.probabilities) :]

    @property
    def conditions(self) -> int:
        return sum(len(rule.tests) for rule in self.rules)


class Selector:
    """The search on one training set."""

    def __init__(self, values: Floats, levels: Ints, labels: Ints, classes: int, limit: int | None) -> None:
        weights = balanced_weights(labels)
        # Weighting up a rare class adds no evidence, so the weights sum to the effective sample size.
        weights *= weights.sum() / (weights @ weights)
        self.bins = Bins.of(values, levels, labels, weights)
        self._labels, self._classes = labels, classes
        self._limit = limit or MAX_CONDITIONS
        self._regression = Regression((np.arange(classes)[:, None] == labels) * weights, weights, RIDGE, KNEE)
        self._price = condition_price(float(weights.sum()), classes)
        self._best_tests = BestTests.blank(self.bins)
        self._everyone = np.ones(len(labels), bool)

    def select(self) -> Solution:
        """Adds rules, revises each of them, and adds rules again."""
        solution = self._add_rules(self._fit((), np.zeros(self._classes)))
        return self._add_rules(self._revise(solution))

    def _add_rules(self, solution: Solution) -> Solution:
        """Adds rules while one pays. A class is searched again only when its last gain still leads."""
        gains = np.full(self._classes, math.inf)
        while solution.conditions < self._limit and gains.max() > -math.inf and not self._is_exact(solution):
            proposed: dict[int, list[Candidate]] = {}
            label = int(gains.argmax())
            while label not in proposed:
                proposed[label] = self._beam_search(solution, label)
                gains[label] = max((rule.gain_per_condition for rule in proposed[label]), default=-math.inf)
                label = int(gains.argmax())
            tried = [self._with(solution, rule) for rule in proposed[label]]
            exact = [new for new in tried if self._is_exact(new)]
            if exact:
                return min(exact, key=lambda new: new.cost)
            savings = [(solution.cost - new.cost) / len(new.rules[-1].tests) for new in tried]
            best = self._prune(tried[int(np.argmax(savings))]) if tried else solution
            # One rule is kept even at a loss: with none, the vote would only ever give one class.
            if best.cost < solution.cost - _MIN_IMPROVEMENT or (tried and not solution.rules):
                solution = best
            else:
                gains[label] = -math.inf
        return solution

    def _is_exact(self, solution: Solution) -> bool:
        """Checks whether a condition or two for each class gets every case right. More would be clutter."""
        short = 0 < solution.conditions <= max(_FEW_CONDITIONS, 2 * (self._classes - 1))
        return short and bool((solution.fit.probabilities.argmax(axis=0) == self._labels).all())

    def _beam_search(self, solution: Solution, label: int) -> list[Candidate]:
        """Proposes up to two new rules for a class."""
        gradients = self._gradients(solution, label)
        beam, found = [Candidate(label, (), self._everyone)], {}
        # Only revision gives a rule its last condition.
        for _ in range(min(MAX_LENGTH - 1, self._limit - solution.conditions)):
            longer = (new for rule in beam for new in self._refinements(rule, gradients, _BEAM_WIDTH))
            level = {frozenset(rule.tests): rule for rule in longer}
            found.update(level)
            beam = _best(level.values(), _BEAM_WIDTH)
        fresh = [rule for rule in found.values() if self._is_new(rule, solution)]
        fresh.sort(key=lambda rule: -rule.gain_per_condition)
        # The best value for each condition, and the best in all: an interaction pays only as a whole.
        return fresh[:1] + _best(fresh[1:], 1)

    def _is_new(self, rule: Candidate, solution: Solution) -> bool:
        """Checks that no rule says the same. The ridge would favour a copy, as two small weights."""
        for old in solution.rules:
            differing = np.count_nonzero(old.covered != rule.covered)
            if old.label == rule.label and differing == 0:
                return False
            # With two classes, a rule's complement for the other class says the same.
            if old.label != rule.label and self._classes == 2 and differing == len(rule.covered):
                return False
        return True

    def _revise(self, solution: Solution) -> Solution:
        """Tries each rule with a condition added, dropped or replaced."""
        for rule in solution.rules:
            place = next(place for place, other in enumerate(solution.rules) if other is rule)
            rest = self._without(solution, place)
            variants = self._variants(rule, rest, self._limit - solution.conditions)
            fresh = [new for new in variants if set(new.tests) != set(rule.tests) and self._is_new(new, rest)]
            for variant in _best(fresh, _VARIANTS_TRIED):
                tried = self._with(rest, variant)
                if tried.cost < solution.cost - _MIN_IMPROVEMENT:
                    solution = tried
        return self._prune(solution)

    def _variants(self, rule: Candidate, rest: Solution, room: int) -> Iterator[Candidate]:
        gradients = self._gradients(rest, rule.label)
        if room and len(rule.tests) < MAX_LENGTH:
            yield from self._refinements(rule, gradients, 1)
        for dropped in rule.tests:
            tests = tuple(test for test in rule.tests if test != dropped)
            covered = np.logical_and.reduce([self._everyone, *map(self.bins.passing, tests)])
            shorter = Candidate(rule.label, tests, covered)
            yield from self._refinements(shorter, gradients, 1, itself=bool(tests))

    def _refinements(
        self, rule: Candidate, gradients: tuple[Gradients, Objective], count: int, itself: bool = False
    ) -> Iterator[Candidate]:
        """Yields the rule with the best further test of each of the ``count`` most promising features."""
        best = self._best_tests
        gain = scan(self.bins, rule.covered, *gradients, best)
        if itself:
            yield rule._replace(net_gain=gain - self._price_of(rule.tests))
        for feature in np.argsort(-best.gain, kind="stable")[:count].tolist():
            if best.gain[feature] == -math.inf:
                return
            test = best.test(self.bins, feature)
            # The new test replaces one of the same kind on its feature, keeping the codes that both pass.
            kept = []
            for old in rule.tests:
                if (old.feature, old.kind) != (test.feature, test.kind):
                    kept.append(old)
                else:
                    test = test._replace(codes=tuple(code for code in test.codes if code in old.codes))
            net_gain = best.gain[feature] - self._price_of(kept) - self._price
            yield Candidate(rule.label, (*kept, test), rule.covered & self.bins.passing(test), net_gain)

    def _prune(self, solution: Solution) -> Solution:
        """Drops the rules that no longer pay, and any whose weight has turned against its class."""
        while len(solution.rules) > 1:
            weights = solution.weights
            variances = np.linalg.inv(solution.fit.hessian).diagonal()[self._classes :]
            prices = [self._price_of(rule.tests) for rule in solution.rules]
            worth = np.where(weights > 0, weights**2 / (2 * variances) - prices, -math.inf)
            if worth.min() > 0:
                break
            smaller = self._without(solution, int(worth.argmin()))
            if smaller.cost > solution.cost and weights.min() > 0:
                break
            solution = smaller
        return solution

    def _gradients(self, solution: Solution, label: int) -> tuple[Gradients, Objective]:
        """Returns the negative gradient and the curvature of each case's loss in one class's score."""
        fitted, weights = solution.fit.probabilities[label], self._regression.case_weights
        curvature = np.maximum(weights * fitted * (1 - fitted), _MIN_CURVATURE)
        gradients = self._regression.targets[label] - weights * fitted + 1j * curvature
        return gradients, Objective(float(curvature.sum()), RIDGE, VALUE_PRICE * self._price)

    def _price_of(self, tests: Sequence[Test]) -> float:
        further_values = 0
        for test in tests:
            if test.codes:
                others = self.bins.missing_bin(test.feature) - len(test.codes)
                further_values += min(len(test.codes), others) - 1
        return self._price * (len(tests) + VALUE_PRICE * further_values)

    def _with(self, solution: Solution, rule: Candidate) -> Solution:
        return self._fit((*solution.rules, rule), np.append(solution.fit.weights, 0.0))

    def _without(self, solution: Solution, place: int) -> Solution:
        rules = solution.rules[:place] + solution.rules[place + 1 :]
        return self._fit(rules, np.delete(solution.fit.weights, self._classes + place))

    def _fit(self, rules: tuple[Candidate, ...], weights: Floats) -> Solution:
        covers = np.array([rule.covered for rule in rules], float).reshape(len(rules), len(self._labels))
        fit = self._regression.fit(covers, np.array([rule.label for rule in rules], np.int64), weights)
        return Solution(rules, fit, fit.loss + sum(self._price_of(rule.tests) for rule in rules))
