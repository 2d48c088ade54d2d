"""Choosing a few rules: a local search on balanced logistic loss, with a price for each condition.

Rules are harvested as in boosting, from what the rules so far get wrong, by a beam search over conditions.
Every weight is refitted after each change, and each rule is later revised in the light of those after it.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from playtype.common.arrays import Flags, Floats, Ints
from playtype.learners.coding import balanced_weights
from playtype.rules.default.condition_search import Best, Bins, Goal, Gradients, Test, scan
from playtype.rules.default.weights import Fit, Regression

RIDGE = 3.0
KNEE = 3.0
"""A firm ridge spreads the evidence over several features, which small samples need. See ``Regression``."""
VALUE_PRICE = 0.25
"""The share of a condition's price for each further value in a list of text."""
MAX_CONDITIONS = 120
MAX_LENGTH = 4
_BEAM = 3
_TRIES = 2
_TRIFLE = 1e-3


def condition_price(cases: float, classes: int) -> float:
    """How far a condition must lower the loss, in nats, to be worth reading.

    It rises with the classes, since the best of more searches fits more noise. It rises with the cases,
    since they make trifles certain, but levels off, so that more data can still buy more accuracy.
    """
    return 0.85 + 0.25 * math.log(classes - 1) + 0.001 * cases / (1 + cases / 12_000)


class Draft(NamedTuple):
    """A rule under consideration."""

    label: int
    tests: tuple[Test, ...]
    covered: Flags


class Offer(NamedTuple):
    """A draft, and an estimate of the loss that it would save beyond its price."""

    profit: float
    draft: Draft


@dataclass(frozen=True)
class Choice:
    """Some rules, their fitted weights, and their loss plus the price of their conditions."""

    drafts: tuple[Draft, ...]
    fit: Fit
    cost: float

    @property
    def weights(self) -> Floats:
        return self.fit.weights[len(self.fit.shares) :]

    @property
    def conditions(self) -> int:
        return sum(len(draft.tests) for draft in self.drafts)


class Selector:
    """The search on one training set."""

    def __init__(self, values: Floats, levels: Ints, labels: Ints, classes: int, limit: int | None) -> None:
        weights = balanced_weights(labels)
        # Weighting up a rare class adds no evidence, so the weights sum to the effective sample size.
        weights *= weights.sum() / (weights @ weights)
        self.bins = Bins.of(values, levels, labels, weights)
        self._labels, self._classes, self._limit = labels, classes, limit or MAX_CONDITIONS
        self._regression = Regression((np.arange(classes)[:, None] == labels) * weights, weights, RIDGE, KNEE)
        self._price = condition_price(float(weights.sum()), classes)
        self._best = Best.blank(self.bins)
        self._everyone = np.ones(len(labels), bool)

    def select(self) -> Choice:
        choice = self._extended(self._fitted((), np.zeros(self._classes)))
        return self._extended(self._revised(choice))

    def _extended(self, choice: Choice) -> Choice:
        """Add rules while one pays. A class is searched again only when its last offer still leads."""
        promise = np.full(self._classes, math.inf)
        while choice.conditions < self._limit and promise.max() > -math.inf and not self._is_plain(choice):
            offers: dict[int, list[Offer]] = {}
            while (label := int(promise.argmax())) not in offers:
                offers[label] = self._harvest(choice, label)
                promise[label] = max(map(_for_each_condition, offers[label]), default=-math.inf)
            tried = [self._with(choice, offer.draft) for offer in offers[label]]
            profits = [_for_each_condition(Offer(choice.cost - new.cost, new.drafts[-1])) for new in tried]
            if plain := [new for new in tried if self._is_plain(new)]:
                return min(plain, key=lambda new: new.cost)
            best = self._thinned(tried[int(np.argmax(profits))]) if tried else choice
            # One rule is kept even at a loss: with none, the vote would only ever give one class.
            if best.cost < choice.cost - _TRIFLE or (tried and not choice.drafts):
                choice = best
            else:
                promise[label] = -math.inf
        return choice

    def _is_plain(self, choice: Choice) -> bool:
        """Whether a condition or two for each class already gets every case right. More would be clutter."""
        short = 0 < choice.conditions <= max(3, 2 * (self._classes - 1))
        return short and bool((choice.fit.shares.argmax(axis=0) == self._labels).all())

    def _harvest(self, choice: Choice, label: int) -> list[Offer]:
        pulls, goal = self._pulls(choice, label)
        beam, found = [Draft(label, (), self._everyone)], {}
        # Only revision gives a rule its last condition.
        for _ in range(min(MAX_LENGTH - 1, self._limit - choice.conditions)):
            offers = (offer for draft in beam for offer in self._narrowings(draft, pulls, goal, _BEAM))
            level = {frozenset(offer.draft.tests): offer for offer in offers}
            found.update(level)
            beam = [offer.draft for offer in sorted(level.values(), key=lambda offer: -offer.profit)[:_BEAM]]
        fresh = [offer for offer in found.values() if self._is_new(offer.draft, choice)]
        fresh.sort(key=_for_each_condition, reverse=True)
        # The best value for each condition, and the best in all: an interaction pays only as a whole.
        return fresh[:1] + sorted(fresh[1:], key=lambda offer: -offer.profit)[:1]

    def _is_new(self, draft: Draft, choice: Choice) -> bool:
        """The ridge makes two small weights cheaper than a large one, which must not buy a rule twice."""
        cases = len(draft.covered)
        for old in choice.drafts:
            differing = int(np.count_nonzero(old.covered != draft.covered))
            if old.label != draft.label:
                differing = cases - differing if self._classes == 2 else cases
            if differing == 0:
                return False
        return True

    def _revised(self, choice: Choice) -> Choice:
        """Try each rule with a condition added, dropped or replaced."""
        for draft in choice.drafts:
            place = next(place for place, other in enumerate(choice.drafts) if other is draft)
            rest = self._without(choice, place)
            offers = [
                offer
                for offer in self._variants(draft, rest, self._limit - choice.conditions)
                if set(offer.draft.tests) != set(draft.tests) and self._is_new(offer.draft, rest)
            ]
            for offer in sorted(offers, key=lambda offer: -offer.profit)[:_TRIES]:
                tried = self._with(rest, offer.draft)
                if tried.cost < choice.cost - _TRIFLE:
                    choice = tried
        return self._thinned(choice)

    def _variants(self, draft: Draft, rest: Choice, room: int) -> Iterator[Offer]:
        pulls, goal = self._pulls(rest, draft.label)
        if room and len(draft.tests) < MAX_LENGTH:
            yield from self._narrowings(draft, pulls, goal, 1)
        for dropped in draft.tests:
            tests = tuple(test for test in draft.tests if test != dropped)
            covered = np.logical_and.reduce([self._everyone, *map(self.bins.passing, tests)])
            yield from self._narrowings(
                Draft(draft.label, tests, covered), pulls, goal, 1, itself=bool(tests)
            )

    def _narrowings(
        self, draft: Draft, pulls: Gradients, goal: Goal, count: int, itself: bool = False
    ) -> Iterator[Offer]:
        """The draft with the best further test of each of the ``count`` most promising features."""
        gain = scan(self.bins, draft.covered, pulls, goal, self._best)
        if itself:
            yield Offer(gain - self._price_of(draft.tests), draft)
        for feature in np.argsort(-self._best.gain, kind="stable")[:count].tolist():
            if self._best.gain[feature] == -math.inf:
                return
            test, kept = self._best.test(self.bins, feature), []
            for old in draft.tests:
                if (old.feature, old.kind) != (test.feature, test.kind):
                    kept.append(old)
                else:
                    test = test._replace(codes=tuple(code for code in test.codes if code in old.codes))
            narrower = Draft(draft.label, (*kept, test), draft.covered & self.bins.passing(test))
            yield Offer(self._best.gain[feature] - self._price_of(tuple(kept)) - self._price, narrower)

    def _thinned(self, choice: Choice) -> Choice:
        """Drop the rules that no longer pay, and any whose weight has turned against its class."""
        while len(choice.drafts) > 1:
            variances = np.linalg.inv(choice.fit.curvature).diagonal()[self._classes :]
            prices = [self._price_of(draft.tests) for draft in choice.drafts]
            worth = np.where(choice.weights > 0, choice.weights**2 / (2 * variances) - prices, -math.inf)
            if worth.min() > 0:
                break
            thinner = self._without(choice, int(worth.argmin()))
            if thinner.cost > choice.cost and choice.weights.min() > 0:
                break
            choice = thinner
        return choice

    def _pulls(self, choice: Choice, label: int) -> tuple[Gradients, Goal]:
        """The slope and curvature of each case's loss in one class's score."""
        shares, weights = choice.fit.shares[label], self._regression.case_weights
        curvature = np.maximum(weights * shares * (1 - shares), 1e-6)
        pulls = self._regression.targets[label] - weights * shares + 1j * curvature
        return pulls, Goal(float(curvature.sum()), RIDGE, VALUE_PRICE * self._price)

    def _price_of(self, tests: tuple[Test, ...]) -> float:
        lists = (
            min(len(test.codes), self.bins.missing_bin(test.feature) - len(test.codes))
            for test in tests
            if test.codes
        )
        return self._price * (len(tests) + VALUE_PRICE * sum(length - 1 for length in lists))

    def _with(self, choice: Choice, draft: Draft) -> Choice:
        return self._fitted((*choice.drafts, draft), np.append(choice.fit.weights, 0.0))

    def _without(self, choice: Choice, place: int) -> Choice:
        drafts = choice.drafts[:place] + choice.drafts[place + 1 :]
        return self._fitted(drafts, np.delete(choice.fit.weights, self._classes + place))

    def _fitted(self, drafts: tuple[Draft, ...], weights: Floats) -> Choice:
        covers = np.array([draft.covered for draft in drafts], float).reshape(len(drafts), len(self._labels))
        fit = self._regression.fit(covers, np.array([draft.label for draft in drafts], np.int64), weights)
        return Choice(drafts, fit, fit.loss + sum(self._price_of(draft.tests) for draft in drafts))


def _for_each_condition(offer: Offer) -> float:
    return offer.profit / len(offer.draft.tests)
