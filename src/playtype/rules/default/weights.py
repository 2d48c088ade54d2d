"""Fitting rules' weights: a penalised multinomial regression in which each rule speaks for one class."""

from dataclasses import dataclass

import numpy as np

from playtype.common.arrays import Floats, Ints

_STEPS = 30
_CLOSE_ENOUGH = 0.2
"""Newton's method converges so fast that next to nothing is left after a step that promised this little."""


@dataclass(frozen=True)
class Fit:
    weights: Floats
    """Each class's starting score, then each rule's weight."""
    loss: float
    shares: Floats
    """By class and case: the fitted probability."""
    curvature: Floats


@dataclass(frozen=True)
class Regression:
    targets: Floats
    """By class and case: the case's weight if it is of that class, else 0."""
    case_weights: Floats
    ridge: float
    knee: float
    """Past this weight the ridge turns linear, or two near-copies of a strong rule would beat the rule."""

    def fit(self, covers: Floats, labels: Ints, weights: Floats) -> Fit:
        """Newton's method from ``weights``. ``covers`` has a row of 0s and 1s for each rule."""
        classes = len(self.targets)
        # The starting scores are rules that always fire. A slight ridge fixes their common level.
        ridge = np.append(np.full(classes, 1e-3), np.full(len(labels), self.ridge))
        members = np.arange(classes)[:, None] == labels
        observed = np.append(self.targets.sum(axis=1), np.einsum("rn,rn->r", covers, self.targets[labels]))

        def evaluate(weights: Floats) -> tuple[float, Floats]:
            scores = (members * weights[classes:]) @ covers + weights[:classes, None]
            highest = scores.max(axis=0)
            shares = np.exp(scores - highest)
            totals = shares.sum(axis=0)
            penalty = ridge @ (np.hypot(1, weights / self.knee) - 1) * self.knee**2
            loss = self.case_weights @ (np.log(totals) + highest) - observed @ weights + penalty
            return float(loss), shares / totals

        loss, shares = evaluate(weights)
        root = np.sqrt(self.case_weights)
        for _ in range(_STEPS):
            fired = np.vstack([shares, covers * shares[labels]]) * root
            expected = fired @ root
            stiffness = ridge / np.hypot(1, weights / self.knee)
            curvature = np.diag(stiffness) - fired @ fired.T
            for label, own in enumerate(members):
                places = np.append(label, classes + np.flatnonzero(own))
                block = fired[places] * root
                curvature[places[:, None], places] += np.column_stack(
                    [expected[places], block @ covers[own].T]
                )
            slope = observed - expected - stiffness * weights
            step = np.linalg.solve(curvature, slope)
            promise = slope @ step / 2
            while (tried := evaluate(weights + step))[0] > loss + 1e-9:
                step /= 2
            weights, (loss, shares) = weights + step, tried
            if promise < _CLOSE_ENOUGH:
                break
        return Fit(weights, loss, shares, curvature)
