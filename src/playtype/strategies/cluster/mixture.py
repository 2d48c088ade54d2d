"""Gaussian clusters on the few features that tell them apart.

Features join the model one at a time, each for what it adds to those before it and only if that pays for
its parameters. So irrelevant and repeated features stay out, and features that merely rise together earn
nothing.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from playtype.common.arrays import Floats, Ints

_VARIANCE_PRIOR = 2.5  # a cluster's own variance is drawn toward the shared one as if by this many players
_LEAST_VARIANCE = 0.1  # as a share of the shared variance
_VARIANCE_PENALTY = 0.4  # for each further cluster's own variance, times the log of the mean cluster size
_SIZE_PENALTY = 0.25  # for each further cluster's size, times the log of the number of players
_TOLERANCE = 1e-3  # refitting stops when the score rises by no more than this for each player


class MixtureData(NamedTuple):
    """The table to fit, and the model's penalties and limits."""

    by_feature: Floats  # standard scores, some missing: a row for each feature
    imputed: Floats  # the same with none missing: a row for each player. Each feature's mean is 0
    covariance: Floats
    feature_penalty: float  # for having picked a feature out of so many
    link_penalty: float  # for saying that a feature depends on others
    most_features: int
    min_size: int  # the fewest players that make a cluster


class Mixture(NamedTuple):
    score: float  # the log-likelihood of players and memberships over that of one Gaussian, less penalties
    features: Ints
    means: Floats  # by cluster, and by position in ``features``
    slopes: Floats  # of each feature, within a cluster, on the residuals of those before it
    variances: Floats  # of the residuals, laid out like ``means``
    sizes: Floats


class Clusters(NamedTuple):
    mixture: Mixture
    labels: Ints
    k: int
    score: float


@njit(cache=True)
def _moments(data: MixtureData, labels: Ints, k: int) -> tuple[Floats, Floats, Floats]:
    """Returns the clusters' sizes and means, and each feature's variance within them."""
    n, width = data.imputed.shape
    sizes, means, within = np.zeros(k), np.zeros((k, width)), np.zeros(width)
    for player in range(n):
        sizes[labels[player]] += 1
        sums, row = means[labels[player]], data.imputed[player]
        for feature in range(width):
            sums[feature] += row[feature]
    for feature in range(width):
        within[feature] = data.covariance[feature, feature]
        for cluster in range(k):
            means[cluster, feature] /= max(sizes[cluster], 1.0)
            within[feature] -= sizes[cluster] * means[cluster, feature] * means[cluster, feature] / n
    return sizes, means, within


@njit(cache=True)
def _next_feature(
    data: MixtureData, total: Floats, within: Floats, marginal: Floats, freedom: float
) -> tuple[int, float]:
    """Returns the feature that adds most to the score, and how much.

    ``total`` and ``within`` are variances given the features chosen; ``marginal`` is ``within`` given none.
    """
    best, best_gain = 0, -np.inf
    for feature in range(len(total)):
        if within[feature] > 1e-9:
            # Where clusters explain why features go together, one Gaussian has to pay to say the same.
            overall = data.covariance[feature, feature]
            link = min(freedom / 2 * np.log(overall / total[feature]), data.link_penalty)
            link -= min(freedom / 2 * np.log(marginal[feature] / within[feature]), data.link_penalty)
            gain = freedom / 2 * np.log(total[feature] / within[feature]) + max(link, 0.0)
            if gain > best_gain:
                best, best_gain = feature, gain
    return best, best_gain


@njit(cache=True)
def _eliminate(column: Floats, factors: Floats, count: int, feature: int, variances: Floats) -> None:
    """Takes one step of a Cholesky factorisation, making ``variances`` conditional on ``feature`` too."""
    root = np.sqrt(variances[feature])
    for other in range(len(column)):
        value = column[other]
        for earlier in range(count):
            value -= factors[earlier, other] * factors[earlier, feature]
        factors[count, other] = value / root
        variances[other] -= value * value / (root * root)


@njit(cache=True)
def _fit_variances(residuals: Floats, labels: Ints, sizes: Floats, shared: float, out: Floats) -> float:
    """Gives each cluster its own variance on one feature if that pays, and returns what it gains."""
    squares = np.zeros(len(sizes))
    for player in range(len(labels)):
        squares[labels[player]] += residuals[player] * residuals[player]
    gain = -_VARIANCE_PENALTY * (len(sizes) - 1) * np.log(len(labels) / len(sizes))
    for cluster in range(len(sizes)):
        own = (squares[cluster] + _VARIANCE_PRIOR * shared) / (sizes[cluster] + _VARIANCE_PRIOR)
        own = out[cluster] = max(own, _LEAST_VARIANCE * shared)
        gain += (sizes[cluster] * np.log(shared / own) + squares[cluster] * (1 / shared - 1 / own)) / 2
    if gain <= 0:
        out.fill(shared)
    return max(gain, 0.0)


@njit(cache=True)
def _fit(data: MixtureData, labels: Ints, k: int, naive: bool) -> Mixture:
    """Selects features and fits the clusters. A ``naive`` fit takes features to be independent in each."""
    n, width = data.imputed.shape
    covariance, most = data.covariance, data.most_features
    sizes, means, marginal = _moments(data, labels, k)
    total, within, column = np.zeros(width), marginal.copy(), np.zeros(width)
    for feature in range(width):
        total[feature] = covariance[feature, feature]
    score = -_SIZE_PENALTY * (k - 1) * np.log(n)
    for size in sizes:
        score += size * np.log(size / n) if size >= data.min_size else -np.inf

    features, count = np.empty(most, np.int64), 0
    total_factors, within_factors = np.zeros((most, width)), np.zeros((most, width))
    centres, slopes, variances = np.zeros((k, most)), np.zeros((most, most)), np.zeros((k, most))
    residuals = np.empty((most, n))
    penalty = (k - 1) / 2 * np.log(n / k) + (0.0 if naive else data.feature_penalty)
    while count < most and score > -np.inf:
        best, gain = _next_feature(data, total, within, marginal, n - count - 1 - k / 2)
        if count and gain <= penalty:
            break
        residual, shared_variance = residuals[count], within[best]
        for player in range(n):
            residual[player] = data.imputed[player, best] - means[labels[player], best]
        if not naive:
            for earlier in range(count):
                slope = within_factors[earlier, best] / within_factors[earlier, features[earlier]]
                slopes[count, earlier], before = slope, residuals[earlier]
                for player in range(n):
                    residual[player] -= slope * before[player]
            for feature in range(width):
                column[feature] = covariance[best, feature]
                for cluster in range(k):
                    column[feature] -= sizes[cluster] * means[cluster, best] * means[cluster, feature] / n
            _eliminate(covariance[best], total_factors, count, best, total)
            _eliminate(column, within_factors, count, best, within)
        variance_gain = _fit_variances(residual, labels, sizes, shared_variance, variances[:, count])
        score += gain - penalty + variance_gain
        for cluster in range(k):
            centres[cluster, count] = means[cluster, best]
        features[count] = best
        within[best] = 0.0  # so that it is not picked again
        count += 1
    return Mixture(score, features[:count], centres, slopes, variances, sizes)


@njit(cache=True)
def assign(by_feature: Floats, mixture: Mixture) -> tuple[Ints, Floats]:
    """Returns each player's likeliest cluster and squared distance from its mean, skipping missing values."""
    n, count = by_feature.shape[1], len(mixture.features)
    labels, distances, lowest = np.empty(n, np.int64), np.zeros(n), np.zeros(n)
    residuals = np.empty((count, n))
    for cluster in range(len(mixture.sizes)):
        deviances, squares = np.zeros(n), np.zeros(n)
        for position in range(count):
            values, residual = by_feature[mixture.features[position]], residuals[position]
            mean, variance = mixture.means[cluster, position], mixture.variances[cluster, position]
            for player in range(n):
                residual[player] = values[player] - mean
            for earlier in range(position):
                slope, before = mixture.slopes[position, earlier], residuals[earlier]
                for player in range(n):
                    residual[player] -= slope * before[player]
            precision, log_variance = 1 / variance, np.log(variance)
            for player in range(n):
                known = not np.isnan(residual[player])
                residual[player] = residual[player] if known else 0.0
                square = residual[player] * residual[player] * precision
                deviances[player] += square + log_variance if known else 0.0
                squares[player] += square if known else 1.0
        prior = -2 * np.log(mixture.sizes[cluster])
        for player in range(n):
            if cluster == 0 or deviances[player] + prior < lowest[player]:
                labels[player], lowest[player] = cluster, deviances[player] + prior
                distances[player] = squares[player]
    return labels, distances


def fit_clusters(data: MixtureData, labels: Ints, k: int, rounds: int = 0, naive: bool = False) -> Clusters:
    """Fits the labels, then reassigns and refits up to ``rounds`` times while the score rises (hard EM)."""
    mixture = _fit(data, labels, k, naive)
    if mixture.score > -np.inf:
        for _ in range(rounds):
            reassigned = assign(data.by_feature, mixture)[0]
            refitted = _fit(data, reassigned, k, naive)
            if refitted.score <= mixture.score + _TOLERANCE * len(labels):
                break
            mixture, labels = refitted, reassigned
    return Clusters(mixture, labels, k, mixture.score)
