"""Ways to cut one cluster in two that are worth a try."""

import numpy as np

from playtype.common.arrays import Flags, Floats, Ints

_AXES = 4  # principal components along which cuts are tried
_TRIES = 3  # cuts taken from each family of projections
_TWO_MEANS_ROUNDS = 4
_ENTROPY_WEIGHT = 0.6  # under 1, or the best cut of a single mode would be its tail
_LEAST_WITHIN_SHARE = 0.3  # floor on the share of a feature's variance that lies within the two sides


def best_cuts(projections: Floats, min_size: int) -> tuple[Floats, Floats]:
    """Returns, for each row of values, how bimodal it is and where best to cut it."""
    n = projections.shape[1]
    ordered = np.sort(projections, axis=1)
    left = np.arange(min_size, n - min_size + 1)
    sums = (ordered - ordered.mean(axis=1, keepdims=True)).cumsum(axis=1)[:, left - 1]
    between = np.square(sums) / (left * (n - left)) / (ordered.var(axis=1, keepdims=True) + 1e-9)
    share = left / n
    entropy = -(share * np.log(share) + (1 - share) * np.log1p(-share))
    gains = -_ENTROPY_WEIGHT * entropy - 0.5 * np.log1p(-between)
    best, rows = gains.argmax(axis=1), np.arange(len(projections))
    return gains[rows, best], (ordered[rows, left[best] - 1] + ordered[rows, left[best]]) / 2


def _principal_scores(centred: Floats, count: int) -> Floats:
    scores = np.linalg.eigh(centred @ centred.T)[1][:, ::-1][:, :count].T @ centred
    return np.asarray(scores * np.sign((scores * np.abs(scores)).sum(axis=1, keepdims=True)))


def _refine(centred: Floats, side: Flags) -> Flags:
    """Improves a cut by two-means, counting only the features that clearly differ between its sides."""
    n = len(side)
    variances = np.square(centred).mean(axis=1) + 1e-9
    for _ in range(_TWO_MEANS_ROUNDS):
        size = np.count_nonzero(side)
        if size in (0, n):
            break
        differences = centred @ side * (n / (size * (n - size)))
        between = np.square(differences) * (size * (n - size) / n**2) / variances
        weights = (between - min(4 / n, between.max() / 2)).clip(min=0) / (between + 1e-9)
        direction = weights * differences / (variances * (1 - between).clip(min=_LEAST_WITHIN_SHARE))
        previous, side = side, direction @ centred > direction @ differences * (0.5 - size / n)
        if np.array_equal(previous, side):
            break
    return side


def propose_bisections(members: Floats, selected: Ints, min_size: int) -> list[Flags]:
    """Returns distinct cuts of a cluster along its most bimodal features and principal components.

    ``members`` has a row for each feature. ``selected`` are the features that the model uses so far.
    """
    if members.shape[1] < 2 * min_size:
        return []
    centred = members - members.mean(axis=1, keepdims=True)
    components = _principal_scores(centred / (centred.std(axis=1, keepdims=True) + 1e-9), _AXES)
    families = [centred, components]
    if len(centred) > 2:
        # What all features share, such as how much people play, can hide the modes in each.
        first = components[0] / (np.linalg.norm(components[0]) + 1e-9)
        families.append(centred - np.outer(centred @ first, first))
    if len(selected) > 1:
        families.append(_principal_scores(centred[selected], 2))
    sides = []
    for projections in families:
        gains, cuts = best_cuts(projections, min_size)
        for row in np.argsort(-gains.round(9))[:_TRIES]:
            side = projections[row] > cuts[row]
            sides += [side, _refine(projections if len(projections) == len(centred) else centred, side)]
    sides = [side ^ side[0] for side in sides]  # a cut and its mirror image are the same cut
    return list({side.tobytes(): side for side in sides}.values())
