"""Gaussian clusters on the few features that tell them apart.

Features join the model one at a time, each for what it adds to those before it and only if that pays for
its parameters. So irrelevant and repeated features stay out, and features that merely rise together earn
nothing.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from playtype.common.arrays import Floats, Ints

_VARIANCE_PRIOR = 2.5
"""A cluster's own variance is drawn toward the shared one as if by this many players."""
_LEAST_VARIANCE = 0.1
"""As a share of the shared variance."""


class Evidence(NamedTuple):
    lines: Floats
    """Standard scores, some missing: a row for each feature."""
    filled: Floats
    """The same with the missing ones filled in: a row for each player. Each feature's mean is 0."""
    covariance: Floats
    feature_cost: float
    """The price of having picked a feature out of so many."""
    link_cost: float
    """The price of saying that a feature follows others."""
    most_features: int
    smallest: int
    """The fewest players that make a cluster."""


class Mixture(NamedTuple):
    score: float
    """The log-likelihood of players and memberships over that of one Gaussian, less the parameters' price."""
    features: Ints
    means: Floats
    """By cluster, and by position in ``features``."""
    slopes: Floats
    """How each feature follows, within a cluster, the surprises in those before it."""
    variances: Floats
    """Of the surprises, laid out like ``means``."""
    sizes: Floats


@njit(cache=True)
def _moments(evidence: Evidence, labels: Ints, k: int) -> tuple[Floats, Floats, Floats]:
    """The clusters' sizes and means, and each feature's variance within them."""
    n, width = evidence.filled.shape
    sizes, means, within = np.zeros(k), np.zeros((k, width)), np.zeros(width)
    for player in range(n):
        sizes[labels[player]] += 1
        sums, row = means[labels[player]], evidence.filled[player]
        for feature in range(width):
            sums[feature] += row[feature]
    for feature in range(width):
        within[feature] = evidence.covariance[feature, feature]
        for cluster in range(k):
            means[cluster, feature] /= max(sizes[cluster], 1.0)
            within[feature] -= sizes[cluster] * means[cluster, feature] * means[cluster, feature] / n
    return sizes, means, within


@njit(cache=True)
def _next_feature(
    evidence: Evidence, total: Floats, within: Floats, alone: Floats, freedom: float
) -> tuple[int, float]:
    """The feature that adds most, from its variances given those chosen, and ``alone``, within clusters."""
    best, gain = 0, -np.inf
    for feature in range(len(total)):
        if within[feature] > 1e-9:
            # Where clusters explain why features go together, one Gaussian has to pay to say the same.
            overall = evidence.covariance[feature, feature]
            link = min(freedom / 2 * np.log(overall / total[feature]), evidence.link_cost)
            link -= min(freedom / 2 * np.log(alone[feature] / within[feature]), evidence.link_cost)
            worth = freedom / 2 * np.log(total[feature] / within[feature]) + max(link, 0.0)
            if worth > gain:
                best, gain = feature, worth
    return best, gain


@njit(cache=True)
def _eliminate(column: Floats, factors: Floats, count: int, feature: int, left: Floats) -> None:
    """One step of a Cholesky factorisation: ``left`` becomes the variances given ``feature`` too."""
    root = np.sqrt(left[feature])
    for other in range(len(column)):
        value = column[other]
        for earlier in range(count):
            value -= factors[earlier, other] * factors[earlier, feature]
        factors[count, other] = value / root
        left[other] -= value * value / (root * root)


@njit(cache=True)
def _own_variances(surprises: Floats, labels: Ints, sizes: Floats, shared: float, out: Floats) -> float:
    """Gives each cluster its own variance on one feature if that pays, and returns what it gains."""
    squares = np.zeros(len(sizes))
    for player in range(len(labels)):
        squares[labels[player]] += surprises[player] * surprises[player]
    gain = -0.4 * (len(sizes) - 1) * np.log(len(labels) / len(sizes))
    for cluster in range(len(sizes)):
        own = (squares[cluster] + _VARIANCE_PRIOR * shared) / (sizes[cluster] + _VARIANCE_PRIOR)
        own = out[cluster] = max(own, _LEAST_VARIANCE * shared)
        gain += (sizes[cluster] * np.log(shared / own) + squares[cluster] * (1 / shared - 1 / own)) / 2
    for cluster in range(len(sizes) if gain <= 0 else 0):
        out[cluster] = shared
    return max(gain, 0.0)


@njit(cache=True)
def _fit(evidence: Evidence, labels: Ints, k: int, naive: bool) -> Mixture:
    """A ``naive`` fit takes the features to be independent within clusters."""
    (n, width), covariance, most = evidence.filled.shape, evidence.covariance, evidence.most_features
    sizes, means, alone = _moments(evidence, labels, k)
    total, within, column = np.zeros(width), np.zeros(width), np.zeros(width)
    for feature in range(width):
        total[feature], within[feature] = covariance[feature, feature], alone[feature]
    score = -0.25 * (k - 1) * np.log(n)
    for size in sizes:
        score += size * np.log(size / n) if size >= evidence.smallest else -np.inf

    features, count = np.empty(most, np.int64), 0
    total_factors, within_factors = np.zeros((most, width)), np.zeros((most, width))
    centres, slopes, variances = np.zeros((k, most)), np.zeros((most, most)), np.zeros((k, most))
    surprises, own = np.empty((most, n)), np.zeros(k)
    cost = (k - 1) / 2 * np.log(n / k) + (0.0 if naive else evidence.feature_cost)
    while count < most and score > -np.inf:
        best, gain = _next_feature(evidence, total, within, alone, n - count - 1 - k / 2)
        if count and gain <= cost:
            break
        surprise = surprises[count]
        for player in range(n):
            surprise[player] = evidence.filled[player, best] - means[labels[player], best]
        for earlier in range(0 if naive else count):
            slope = within_factors[earlier, best] / within_factors[earlier, features[earlier]]
            slopes[count, earlier], before = slope, surprises[earlier]
            for player in range(n):
                surprise[player] -= slope * before[player]
        score += gain - cost + _own_variances(surprise, labels, sizes, within[best], own)
        if not naive:
            for feature in range(width):
                column[feature] = covariance[best, feature]
                for cluster in range(k):
                    column[feature] -= sizes[cluster] * means[cluster, best] * means[cluster, feature] / n
            _eliminate(covariance[best], total_factors, count, best, total)
            _eliminate(column, within_factors, count, best, within)
        for cluster in range(k):
            centres[cluster, count], variances[cluster, count] = means[cluster, best], own[cluster]
        features[count], within[best] = best, 0.0
        count += 1
    return Mixture(score, features[:count], centres, slopes, variances, sizes)


@njit(cache=True)
def assign(lines: Floats, mixture: Mixture) -> tuple[Ints, Floats]:
    """Each player's likeliest cluster, and squared distance from its mean. Missing values are skipped."""
    n, count = lines.shape[1], len(mixture.features)
    labels, distances, lowest = np.empty(n, np.int64), np.zeros(n), np.zeros(n)
    surprises = np.empty((count, n))
    for cluster in range(len(mixture.sizes)):
        costs, squares = np.zeros(n), np.zeros(n)
        for position in range(count):
            line, surprise = lines[mixture.features[position]], surprises[position]
            mean, variance = mixture.means[cluster, position], mixture.variances[cluster, position]
            for player in range(n):
                surprise[player] = line[player] - mean
            for earlier in range(position):
                slope, before = mixture.slopes[position, earlier], surprises[earlier]
                for player in range(n):
                    surprise[player] -= slope * before[player]
            precision, spread = 1 / variance, np.log(variance)
            for player in range(n):
                known = surprise[player] == surprise[player]
                surprise[player] = surprise[player] if known else 0.0
                square = surprise[player] * surprise[player] * precision
                costs[player] += square + spread if known else 0.0
                squares[player] += square if known else 1.0
        rarity = -2 * np.log(mixture.sizes[cluster])
        for player in range(n):
            if cluster == 0 or costs[player] + rarity < lowest[player]:
                labels[player], lowest[player] = cluster, costs[player] + rarity
                distances[player] = squares[player]
    return labels, distances


class Clusters(NamedTuple):
    mixture: Mixture
    labels: Ints

    @property
    def score(self) -> float:
        return self.mixture.score

    @property
    def k(self) -> int:
        return len(self.mixture.sizes)


def settle(evidence: Evidence, labels: Ints, k: int, rounds: int, naive: bool = False) -> Clusters:
    """Fits the labels, then reassigns and refits for as long as the score rises."""
    best = Clusters(_fit(evidence, labels, k, naive), labels)
    for _ in range(rounds if best.score > -np.inf else 0):
        labels = assign(evidence.lines, best.mixture)[0]
        mixture = _fit(evidence, labels, k, naive)
        if mixture.score <= best.score + 1e-3 * len(labels):
            break
        best = Clusters(mixture, labels)
    return best
