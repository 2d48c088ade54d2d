"""Fitting rules' weights: a penalised multinomial regression in which each rule speaks for one class."""

from dataclasses import dataclass

import numpy as np

from playtype.common.arrays import Floats, Ints

_MAX_STEPS = 30
_START_RIDGE = 1e-3  # a slight ridge on the starting scores fixes their common level
_ROUNDING = 1e-9  # a step that raises the loss by more is halved
_TOLERANCE = 0.2
"""Newton's method converges so fast that next to nothing is left after a step that was to save so little."""


@dataclass(frozen=True)
class Fit:
    weights: Floats
    """Each class's starting score, then each rule's weight."""
    loss: float
    probabilities: Floats
    """By class and case."""
    hessian: Floats


@dataclass(frozen=True)
class Regression:
    targets: Floats
    """By class and case: the case's weight if it is of that class, else 0."""
    case_weights: Floats
    ridge: float
    knee: float
    """Past this weight the ridge turns linear, or two near-copies of a strong rule would beat the rule."""

    def fit(self, covers: Floats, labels: Ints, weights: Floats) -> Fit:
        """Runs Newton's method from ``weights``. ``covers`` has a row of 0s and 1s for each rule."""
        classes = len(self.targets)
        # The starting scores are rules that always fire.
        ridge = np.append(np.full(classes, _START_RIDGE), np.full(len(labels), self.ridge))
        members = np.arange(classes)[:, None] == labels
        observed = np.append(self.targets.sum(axis=1), np.einsum("rn,rn->r", covers, self.targets[labels]))

        def evaluate(weights: Floats) -> tuple[float, Floats]:
            scores = (members * weights[classes:]) @ covers + weights[:classes, None]
            highest = scores.max(axis=0)
            odds = np.exp(scores - highest)
            totals = odds.sum(axis=0)
            penalty = ridge @ (np.hypot(1, weights / self.knee) - 1) * self.knee**2
            loss = self.case_weights @ (np.log(totals) + highest) - observed @ weights + penalty
            return float(loss), odds / totals

        loss, probabilities = evaluate(weights)
        root = np.sqrt(self.case_weights)
        for _ in range(_MAX_STEPS):
            fired = np.vstack([probabilities, covers * probabilities[labels]]) * root
            expected = fired @ root
            shrinkage = ridge / np.hypot(1, weights / self.knee)
            hessian = np.diag(shrinkage) - fired @ fired.T
            for label, own in enumerate(members):
                places = np.append(label, classes + np.flatnonzero(own))
                block = fired[places] * root
                hessian[places[:, None], places] += np.column_stack([expected[places], block @ covers[own].T])
            gradient = observed - expected - shrinkage * weights
            step = np.linalg.solve(hessian, gradient)
            decrease = gradient @ step / 2
            max_loss = loss + _ROUNDING
            loss, probabilities = evaluate(weights + step)
            while loss > max_loss:
                step /= 2
                loss, probabilities = evaluate(weights + step)
            weights = weights + step
            if decrease < _TOLERANCE:
                break
        return Fit(weights, loss, probabilities, hessian)
