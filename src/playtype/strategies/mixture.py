"""Gaussian clusters on the few features that tell them apart.

Features join the model one at a time, each for what it adds to those before it and only if that pays for
its parameters. So irrelevant and repeated features stay out, and features that merely rise together earn
nothing. Tables here have a row for each feature and a column for each player.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from playtype.strategies.arrays import Floats, Ints

_VARIANCE_PRIOR = 4.0
"""A cluster's own variance is drawn toward the shared one as if by this many players."""
_LEAST_VARIANCE = 0.1
"""As a share of the shared variance."""


class Evidence(NamedTuple):
    values: Floats
    """Standard scores, some missing."""
    filled: Floats
    """The same with the missing ones filled in, and centred."""
    covariance: Floats
    feature_cost: float
    """The price of having picked a feature out of so many."""
    most_features: int
    smallest: int
    """The fewest players that make a cluster."""


class Mixture(NamedTuple):
    score: float
    """The log-likelihood of players and memberships over that of one Gaussian, less a BIC penalty."""
    features: Ints
    means: Floats
    """By cluster and feature."""
    slopes: Floats
    """How each feature follows, within a cluster, the surprises in those before it."""
    variances: Floats
    """Of the surprises, by cluster and feature."""
    sizes: Floats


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
def _own_variances(squares: Floats, sizes: Floats, shared: float, variances: Floats) -> float:
    """Gives each cluster its own variance on one feature if that pays, and returns what it gains."""
    gain = -0.5 * (len(sizes) - 1) * np.log(sizes.sum() / len(sizes))
    for cluster in range(len(sizes)):
        own = (squares[cluster] + _VARIANCE_PRIOR * shared) / (sizes[cluster] + _VARIANCE_PRIOR)
        own = max(own, _LEAST_VARIANCE * shared)
        gain += 0.5 * (sizes[cluster] * np.log(shared / own) + squares[cluster] * (1 / shared - 1 / own))
        variances[cluster] = own
    if gain <= 0:
        variances.fill(shared)
    return max(gain, 0.0)


@njit(cache=True)
def _fit(evidence: Evidence, labels: Ints, k: int) -> Mixture:
    filled, covariance, most = evidence.filled, evidence.covariance, evidence.most_features
    width, n = filled.shape
    sizes, means = np.zeros(k), np.zeros((k, width))
    for player in range(n):
        sizes[labels[player]] += 1
        for feature in range(width):
            means[labels[player], feature] += filled[feature, player]
    total, within, column = np.zeros(width), np.zeros(width), np.zeros(width)
    score = -0.5 * (k - 1) * np.log(n)
    for feature in range(width):
        total[feature] = within[feature] = covariance[feature, feature]
        for cluster in range(k):
            means[cluster, feature] /= max(sizes[cluster], 1.0)
            within[feature] -= sizes[cluster] * means[cluster, feature] ** 2 / n
    for cluster in range(k):
        score += sizes[cluster] * np.log(sizes[cluster] / n) if sizes[cluster] >= evidence.smallest else -np.inf

    features, count = np.zeros(most, np.int64), 0
    total_factors, within_factors = np.zeros((most, width)), np.zeros((most, width))
    centres, slopes, variances = np.zeros((k, most)), np.zeros((most, most)), np.zeros((k, most))
    surprises, squares, own = np.zeros((most, n)), np.zeros(k), np.zeros(k)
    cost = 0.5 * (k - 1) * np.log(n / k) + evidence.feature_cost
    while count < most and score > -np.inf:
        best, ratio = 0, 0.0
        for feature in range(width):
            if within[feature] > 1e-9 and total[feature] / within[feature] > ratio:
                best, ratio = feature, total[feature] / within[feature]
        gain = 0.5 * (n - count - 1 - k / 2) * np.log(ratio) - cost if ratio else -np.inf
        if count and gain <= 0:
            break
        for earlier in range(count):
            slopes[count, earlier] = within_factors[earlier, best] / within_factors[earlier, features[earlier]]
        squares.fill(0.0)
        for player in range(n):
            surprise = filled[best, player] - means[labels[player], best]
            for earlier in range(count):
                surprise -= slopes[count, earlier] * surprises[earlier, player]
            surprises[count, player] = surprise
            squares[labels[player]] += surprise * surprise
        score += gain + _own_variances(squares, sizes, within[best], own)
        for feature in range(width):
            column[feature] = covariance[best, feature]
            for cluster in range(k):
                column[feature] -= sizes[cluster] * means[cluster, best] * means[cluster, feature] / n
        _eliminate(covariance[best], total_factors, count, best, total)
        _eliminate(column, within_factors, count, best, within)
        for cluster in range(k):
            centres[cluster, count], variances[cluster, count] = means[cluster, best], own[cluster]
        features[count] = best
        count += 1
    return Mixture(score, features[:count], centres, slopes, variances, sizes)


@njit(cache=True)
def assign(values: Floats, mixture: Mixture) -> tuple[Ints, Floats]:
    """Each player's likeliest cluster, and their mean squared distance from it. Missing values are skipped."""
    n, count = values.shape[1], len(mixture.features)
    labels, distances, lowest = np.zeros(n, np.int64), np.zeros(n), np.zeros(n)
    surprises, costs, squares = np.zeros((count, n)), np.zeros(n), np.zeros(n)
    for cluster in range(len(mixture.sizes)):
        costs.fill(-2 * np.log(mixture.sizes[cluster]))
        squares.fill(0.0)
        for position in range(count):
            row, surprise = values[mixture.features[position]], surprises[position]
            mean, variance = mixture.means[cluster, position], mixture.variances[cluster, position]
            for player in range(n):
                surprise[player] = row[player] - mean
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
        for player in range(n):
            if cluster == 0 or costs[player] < lowest[player]:
                labels[player], lowest[player] = cluster, costs[player]
                distances[player] = squares[player] / count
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


def settle(evidence: Evidence, labels: Ints, k: int, rounds: int) -> Clusters:
    """Fits the labels, then reassigns and refits for as long as the score rises."""
    best = Clusters(_fit(evidence, labels, k), labels)
    for _ in range(rounds if best.score > -np.inf else 0):
        labels = assign(evidence.values, best.mixture)[0]
        mixture = _fit(evidence, labels, k)
        if mixture.score <= best.score + 1e-4 * len(labels):
            break
        best = Clusters(mixture, labels)
    return best
