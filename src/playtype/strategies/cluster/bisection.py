"""Ways to cut one cluster in two that are worth a try."""

import numpy as np

from playtype.common.arrays import Flags, Floats, Ints

_AXES = 4
_TRIES = 3


def best_cuts(lines: Floats, smallest: int) -> tuple[Floats, Floats]:
    """For each row of values, how two-humped it is and where best to cut it."""
    n = lines.shape[1]
    ordered = np.sort(lines, axis=1)
    centre = ordered.mean(axis=1, keepdims=True)
    left = np.arange(smallest, n - smallest + 1)
    sums = (ordered - centre).cumsum(axis=1)[:, left - 1]
    between = np.square(sums) / (left * (n - left)) / (ordered.var(axis=1, keepdims=True) + 1e-9)
    share = left / n
    # Less than the whole cost of the memberships, or the best cut of one hump would be its tail.
    gains = 0.6 * (share * np.log(share) + (1 - share) * np.log1p(-share)) - 0.5 * np.log1p(-between)
    best, rows = gains.argmax(axis=1), np.arange(len(lines))
    return gains[rows, best], (ordered[rows, left[best] - 1] + ordered[rows, left[best]]) / 2


def _axes(centred: Floats, count: int) -> Floats:
    """The players' scores on the main axes."""
    vectors = np.linalg.eigh(centred @ centred.T)[1][:, ::-1][:, :count]
    scores = vectors.T @ centred
    return np.asarray(scores * np.sign((scores * np.abs(scores)).sum(axis=1, keepdims=True)))


def _sharpened(centred: Floats, side: Flags) -> Flags:
    """Two-means in which only the features that clearly differ between the sides count."""
    n, variances = len(side), np.square(centred).mean(axis=1) + 1e-9
    for _ in range(4):
        if not 0 < (size := np.count_nonzero(side)) < n:
            break
        gaps = centred @ side * (n / (size * (n - size)))
        between = np.square(gaps) * (size * (n - size) / n**2) / variances
        weights = (between - min(4 / n, between.max() / 2)).clip(min=0) / (between + 1e-9)
        direction = weights * gaps / (variances * (1 - between).clip(min=0.3))
        previous, side = side, direction @ centred > direction @ gaps * (0.5 - size / n)
        if np.array_equal(previous, side):
            break
    return side


def halvings(members: Floats, telling: Ints, smallest: int) -> list[Flags]:
    """Cuts along the most two-humped features and axes. ``telling`` are the features that matter so far."""
    if members.shape[1] < 2 * smallest:
        return []
    centred = members - members.mean(axis=1, keepdims=True)
    axes = _axes(centred / (centred.std(axis=1, keepdims=True) + 1e-9), _AXES)
    families = [centred, axes]
    if len(centred) > 2:
        # What all features share, such as how much people play, can hide the humps in each.
        main = axes[0] / (np.linalg.norm(axes[0]) + 1e-9)
        rest = centred - np.outer(centred @ main, main)
        families.append(rest)
    if len(telling) > 1:
        families.append(_axes(centred[telling], 2))
    sides = []
    for lines in families:
        gains, cuts = best_cuts(lines, smallest)
        for line in np.argsort(-gains.round(9))[:_TRIES]:
            side = lines[line] > cuts[line]
            sides += [side, _sharpened(lines if len(lines) == len(centred) else centred, side)]
    return list({(side ^ side[0]).tobytes(): side ^ side[0] for side in sides}.values())
