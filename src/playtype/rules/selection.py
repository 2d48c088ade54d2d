"""Choosing a few rules: a local search on penalised loss, with a price for each condition."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from playtype.learners.coding import Flags, Floats, Ints, balanced_weights
from playtype.rules.search import Best, Bins, Goal, Test, scan
from playtype.rules.weights import Fit, Regression

P = dict(
    ridge=1.0,
    base=2.0,
    per=0.001,
    logf=0.0,
    beam=3,
    length=3,
    value=0.25,
    tries=2,
    revise=1,
    ratio=0,
    most=120,
)


class Draft(NamedTuple):
    """A rule under consideration."""

    label: int
    tests: tuple[Test, ...]
    covered: Flags


@dataclass(frozen=True)
class Choice:
    """Some rules, their fitted weights, and their loss with the price of their conditions."""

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
    def __init__(
        self, values: Floats, levels: Ints, labels: Ints, classes: int, max_conditions: int | None
    ) -> None:
        weights = balanced_weights(labels)
        # Weighting up a rare class adds no evidence, so the weights sum to the effective sample size.
        weights *= weights.sum() / (weights @ weights)
        self.bins = Bins.of(values, levels, weights)
        self.regression = Regression((np.arange(classes)[:, None] == labels) * weights, weights, P["ridge"])
        self.price = P["base"] + P["per"] * weights.sum() + P["logf"] * math.log(len(levels))
        self.limit = max_conditions or P["most"]
        self.best = Best.blank(self.bins)
        self.everyone = np.ones(len(labels), bool)
        self.classes = classes

    def select(self) -> Choice:
        choice = self._fitted((), np.zeros(self.classes))
        for _ in range(P["revise"]):
            choice = self._revised(self._extended(choice))
        return self._thinned(self._extended(choice))

    def _size(self, tests):
        return len(tests) + P["value"] * sum(
            max(0, min(len(t.codes), self.bins.missing_bin(t.feature) - len(t.codes)) - 1) for t in tests
        )

    def _fitted(self, drafts: tuple[Draft, ...], weights: Floats) -> Choice:
        covers = np.array([draft.covered for draft in drafts], float).reshape(len(drafts), len(self.everyone))
        fit = self.regression.fit(covers, np.array([draft.label for draft in drafts], np.int64), weights)
        return Choice(drafts, fit, fit.loss + self.price * sum(self._size(draft.tests) for draft in drafts))

    def _with(self, choice: Choice, draft: Draft, weight: float = 0.0) -> Choice:
        return self._fitted((*choice.drafts, draft), np.append(choice.fit.weights, weight))

    def _without(self, choice: Choice, place: int) -> Choice:
        drafts = choice.drafts[:place] + choice.drafts[place + 1 :]
        return self._fitted(drafts, np.delete(choice.fit.weights, self.classes + place))

    def _pulls(self, choice: Choice, label: int):
        shares, weights = choice.fit.shares[label], self.regression.case_weights
        curvature = np.maximum(weights * shares * (1 - shares), 1e-8)
        pulls = self.regression.targets[label] - weights * shares + 1j * curvature
        return pulls, Goal(float(curvature.sum()), P["ridge"], P["value"] * self.price)

    def _narrowings(self, draft: Draft, pulls, goal, count: int) -> Iterator[tuple[float, Draft]]:
        scan(self.bins, draft.covered, pulls, goal, self.best)
        gains = self.best.gain
        for feature in np.argsort(-gains, kind="stable")[:count].tolist():
            if gains[feature] > -math.inf:
                test = self.best.test(self.bins, feature)
                kept = [old for old in draft.tests if old[:2] != test[:2]]
                covered = draft.covered & self.bins.passing(test)
                if len(kept) < len(draft.tests) and test.codes:
                    (old,) = (old for old in draft.tests if old[:2] == test[:2])
                    test = test._replace(codes=tuple(code for code in test.codes if code in old.codes))
                yield (
                    gains[feature] - self.price * (self._size(kept) + 1),
                    Draft(draft.label, (*kept, test), covered),
                )

    def _proposals(self, choice: Choice, label: int) -> list[tuple[float, Draft]]:
        pulls, goal = self._pulls(choice, label)
        beam, found = [Draft(label, (), self.everyone)], {}
        for _ in range(min(P["length"], self.limit - choice.conditions)):
            level = {
                frozenset(new.tests): (gain, new)
                for draft in beam
                for gain, new in self._narrowings(draft, pulls, goal, P["beam"])
            }
            found.update(level)
            beam = [draft for _, draft in sorted(level.values(), key=lambda pair: -pair[0])[: P["beam"]]]
        fresh = [pair for pair in found.values() if not self._repeats(choice, pair[1])]
        if P["ratio"]:
            fresh = [(gain / len(d.tests) ** P["ratio"], d) for gain, d in fresh]
        return sorted(fresh, key=lambda pair: -pair[0])[: P["tries"]]

    def _repeats(self, choice, draft):
        return False

    def _extended(self, choice: Choice) -> Choice:
        promise = np.full(self.classes, math.inf)
        while choice.conditions < self.limit and promise.max() > -math.inf:
            options = {}
            while (label := int(promise.argmax())) not in options and promise[label] > -math.inf:
                options[label] = self._proposals(choice, label)
                promise[label] = options[label][0][0] if options[label] else -math.inf
            tried = [self._with(choice, draft) for _, draft in options.get(label, [])]
            best = min(
                tried,
                key=lambda option: (option.cost - choice.cost) / len(option.drafts[-1].tests) ** P["ratio"],
                default=None,
            )
            if best and (best.cost < choice.cost or not choice.drafts):
                choice = self._thinned(best)
            else:
                promise[label] = -math.inf
        return choice

    def _thinned(self, choice: Choice) -> Choice:
        while len(choice.drafts) > 1:
            variances = np.linalg.inv(choice.fit.curvature).diagonal()[self.classes :]
            worth = np.maximum(choice.weights, 0) ** 2 / (2 * variances) - [
                self.price * self._size(d.tests) for d in choice.drafts
            ]
            place = int(worth.argmin() if choice.weights.min() > 0 else choice.weights.argmin())
            if worth[place] > 0:
                break
            thinner = self._without(choice, place)
            if thinner.cost > choice.cost and choice.weights[place] > 0:
                break
            choice = thinner
        return choice

    def _revised(self, choice: Choice) -> Choice:
        for draft in choice.drafts:
            place = next(place for place, other in enumerate(choice.drafts) if other is draft)
            weight = choice.weights[place]
            rest = self._without(choice, place)
            pulls, goal = self._pulls(rest, draft.label)
            options = []
            if len(draft.tests) < P["length"] + 1 and choice.conditions < self.limit:
                options += self._narrowings(draft, pulls, goal, 1)
            for dropped in draft.tests:
                tests = tuple(test for test in draft.tests if test != dropped)
                wider = Draft(
                    draft.label, tests, np.logical_and.reduce([self.everyone, *map(self.bins.passing, tests)])
                )
                options += self._narrowings(wider, pulls, goal, 1)
                if tests:
                    options.append(
                        (
                            scan(self.bins, wider.covered, pulls, goal, self.best)
                            - self.price * self._size(tests),
                            wider,
                        )
                    )
            options = [o for o in options if set(o[1].tests) != set(draft.tests)]
            for _, option in sorted(options, key=lambda pair: -pair[0])[: P["tries"]]:
                weights = (
                    np.append(np.delete(kept.fit.weights, self.classes + place), weight)
                    if False
                    else np.append(rest.fit.weights, 0)
                )
                tried = self._fitted((*rest.drafts, option), weights)
                if tried.cost < choice.cost - 1e-3:
                    choice = tried
        return self._thinned(choice)
