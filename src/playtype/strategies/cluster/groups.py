"""The search for separated groups: grow clusters by splitting, prune by merging, join those that touch."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from playtype.common.arrays import Flags, Floats, Ints
from playtype.stats.variance import group_means
from playtype.strategies.cluster.bisection import best_cuts, propose_bisections
from playtype.strategies.cluster.gaps import RIDGE, join_touching
from playtype.strategies.cluster.mixture import Clusters, Mixture, MixtureData, assign, fit_clusters

_MOST_COLUMNS = 40  # that are searched
_MOST_FEATURES = 12  # that a mixture selects
_PLAYERS_A_FEATURE = 6  # needed for each feature selected beyond two
_LEAST_PLAYERS, _LEAST_SHARE = 4, 0.015  # that make a cluster
_PATIENCE = 3  # further clusters that are tried beyond the best number so far
_ROUNDS = 12  # of reassigning and refitting
_IMPUTATIONS = 3  # rounds of drawing the missing values
_FEW_PLAYERS = 200  # below this, local optima are many and tries are cheap, so the search is wider
_FINALISTS, _FINALISTS_IF_FEW = 3, 8  # proposals that are fitted in full
_LEAST_TRIED_IF_FEW = 8  # clusters that are grown whatever the score

# These were set on the simulated problems of benchmarks/quality_strategies.py. Gaps run from 1 to 2.5.
_LINK_PENALTY = 3.0  # as a multiple of the penalty for a feature
_LEAST_SCORE = 5.0  # that two groups need; each further group needs 2 more
_CLEAR_GAP = 1.4  # some gap must be this clear for there to be groups at all
_CERTAIN_GAP, _DOUBT_PENALTY = 2.0, 20.0  # the score needed rises as the clearest gap falls short of this
_FAINT_GAP, _FAINT_PENALTY = 1.7, 10.0  # the score falls as any gap falls short of this


@dataclass(frozen=True)
class Groups:
    """Clusters, and the group that each belongs to: a skewed group may take several."""

    columns: Ints
    mixture: Mixture
    group_of: Ints

    @property
    def k(self) -> int:
        return int(self.group_of.max()) + 1

    def assign(self, scores: Floats) -> tuple[Ints, Floats]:
        """Returns each player's group and distance from its centre, from their scores in ``columns``."""
        labels, distances = assign(np.ascontiguousarray(scores.T), self.mixture)
        return self.group_of[labels], distances


def _min_size(players: int) -> int:
    return max(_LEAST_PLAYERS, round(_LEAST_SHARE * players))


def _screen_columns(scores: Floats) -> Ints:
    """Returns the columns to search among: of too many, the most bimodal and the most related."""
    if scores.shape[1] <= _MOST_COLUMNS:
        return np.arange(scores.shape[1])
    by_feature = np.nan_to_num(scores.T)
    related = np.abs(by_feature @ by_feature.T)
    np.fill_diagonal(related, 0)
    merits = best_cuts(by_feature, _min_size(len(scores)))[0], related.max(axis=1)
    by_modes, by_relation = (np.argsort(np.argsort(-merit.round(6), kind="stable")) for merit in merits)
    return np.sort(np.argsort(np.minimum(by_modes, by_relation + 0.5))[:_MOST_COLUMNS])


class _Search:
    def __init__(self, scores: Floats, candidates: int, random: np.random.Generator) -> None:
        self.scores, self.missing = scores, np.isnan(scores)
        self.noise = random.normal(size=scores.shape)
        self.feature_penalty = float(np.log(candidates))
        self.bisections: dict[bytes, list[Flags]] = {}  # by the cluster's members
        self.imputations = _IMPUTATIONS if self.missing.any() else 0
        self.few_players = len(scores) < _FEW_PLAYERS
        self.one_cluster = np.zeros(len(scores), dtype=np.int64)
        self._set_table(np.where(self.missing, self.noise, scores))
        for _ in range(self.imputations):
            self._impute(self.one_cluster, 1)
        # Values imputed from a cluster would vouch for it, so final scores rest on those imputed without.
        self.neutral_data = self.data

    def _set_table(self, imputed: Floats) -> None:
        n, width = imputed.shape
        self.imputed, self.centre = imputed, imputed.mean(axis=0)
        centred = np.ascontiguousarray(imputed - self.centre)
        self.data = MixtureData(
            by_feature=np.ascontiguousarray((self.scores - self.centre).T),
            imputed=centred,
            covariance=centred.T @ centred / n + RIDGE * np.eye(width),
            feature_penalty=self.feature_penalty,
            link_penalty=_LINK_PENALTY * self.feature_penalty,
            most_features=min(_MOST_FEATURES, width, max(2, n // _PLAYERS_A_FEATURE)),
            min_size=_min_size(n),
        )

    def _impute(self, labels: Ints, k: int) -> None:
        """Draws each missing value given its cluster and the other features: a fixed one would pile up."""
        n, width = self.scores.shape
        known = ~self.missing
        known_share = group_means(known.astype(float), labels, k)
        means = (group_means(np.nan_to_num(self.scores), labels, k) / known_share.clip(min=1e-9))[labels]
        deviations = self.imputed - means
        covariance = deviations.T @ deviations / n + RIDGE * np.eye(width)
        precision = np.linalg.inv(covariance + np.diag(covariance.diagonal()) * width / n)
        residuals = deviations @ (precision / precision.diagonal())
        sds = np.sqrt(np.square(residuals * known).sum(axis=0) / known.sum(axis=0).clip(min=1))
        for column in np.flatnonzero(self.missing.any(axis=0)):
            rows = np.flatnonzero(self.missing[:, column])
            residual = deviations[rows] @ precision[column] / precision[column, column]
            deviations[rows, column] += sds[column] * self.noise[rows, column] - residual
        low, high = np.fmin.reduce(self.scores, initial=0), np.fmax.reduce(self.scores, initial=0)
        self._set_table((means + deviations).clip(low, high))

    def _impute_and_refit(self, clusters: Clusters) -> Clusters:
        for _ in range(self.imputations):
            self._impute(clusters.labels, clusters.k)
            clusters = fit_clusters(self.data, clusters.labels, clusters.k, _ROUNDS)
        return clusters

    def _rank(self, proposals: Iterable[Ints], k: int, rounds: int) -> list[Clusters]:
        distinct = {labels.tobytes(): labels for labels in proposals}.values()
        fits = (fit_clusters(self.data, labels, k, rounds) for labels in distinct)
        return sorted((fit for fit in fits if fit.score > -np.inf), key=lambda fit: -fit.score)

    def _fit_best(self, proposals: Iterable[Ints], k: int) -> Clusters | None:
        """Narrows the proposed labellings down to one, fitting those that remain for longer at each stage."""
        finalists = _FINALISTS_IF_FEW if self.few_players else _FINALISTS
        starts = [fit.labels for fit in self._rank(proposals, k, rounds=0)[: 4 * finalists]]
        starts = [fit.labels for fit in self._rank(starts, k, rounds=1)[:finalists]]
        # The full model explains a poor cut away as correlation and stays there; the naive one moves on.
        starts += [fit_clusters(self.data, labels, k, _ROUNDS, naive=True).labels for labels in starts]
        fits = self._rank(starts, k, _ROUNDS)
        return self._impute_and_refit(fits[0]) if fits else None

    def _splits(self, clusters: Clusters) -> Iterator[Ints]:
        selected = clusters.mixture.features if clusters.k > 1 else np.arange(0)
        for cluster in range(clusters.k):
            members = np.flatnonzero(clusters.labels == cluster)
            key = members.tobytes()
            if key not in self.bisections:
                by_feature = np.ascontiguousarray(self.data.imputed[members].T)
                self.bisections[key] = propose_bisections(by_feature, selected, self.data.min_size)
            for side in self.bisections[key]:
                labels = clusters.labels.copy()
                labels[members[side]] = clusters.k
                yield labels

    def _merges(self, clusters: Clusters) -> Iterator[Ints]:
        means, numbers = clusters.mixture.means, np.arange(clusters.k)
        distances = {(a, b): np.square(means[a] - means[b]).sum() for a, b in combinations(numbers, 2)}
        for kept, gone in sorted(distances, key=lambda pair: distances[pair])[: 2 * clusters.k]:
            yield np.where(numbers == gone, kept, numbers - (numbers > gone))[clusters.labels]

    def best_by_k(self, most: int, least: int) -> dict[int, Clusters]:
        """Returns the best clusters found for each number of them, from two up."""
        if self.few_players:
            least = max(least, _LEAST_TRIED_IF_FEW)
        found = {1: fit_clusters(self.data, self.one_cluster, 1)}
        best_k, best_score = 2, 0.0  # patience is counted from two clusters, however poor they are
        for k in range(2, most + 1):
            if k > max(best_k + _PATIENCE, least):
                break
            grown = self._fit_best(self._splits(found[k - 1]), k)
            if not grown:
                break
            found[k] = grown
            if grown.score > best_score:
                best_k, best_score = k, grown.score
        # An early split may have cut through a group, which only merging can mend.
        improved = set()
        for k in range(len(found) - 1, 1, -1):
            merged = self._fit_best(self._merges(found[k + 1]), k)
            if merged and merged.score > found[k].score + 1e-6:
                found[k] = merged
                improved.add(k)
        for k in range(3, len(found) + 1):
            if self.few_players and k - 1 in improved:
                grown = self._fit_best(self._splits(found[k - 1]), k)
                if grown and grown.score > found[k].score:
                    found[k] = grown
                    improved.add(k)
        return {k: clusters for k, clusters in found.items() if k > 1 and clusters.score > -np.inf}

    def join(self, clusters: Clusters, piles: Floats, columns: Ints) -> tuple[float, Groups | None]:
        """Joins the clusters that touch. Returns the groups left, with their score less for faint gaps."""
        clusters = self._impute_and_refit(clusters)
        if clusters.score == -np.inf:
            return -np.inf, None
        group_of, gaps, clearest = join_touching(
            self.data.imputed, clusters.labels, clusters.mixture.features, piles - self.centre
        )
        labels, k = group_of[clusters.labels], group_of.max() + 1
        # That there are groups at all is the claim that matters most, so it gets the stricter test.
        strict_data = self.neutral_data._replace(link_penalty=self.feature_penalty)
        needed = _LEAST_SCORE + 2 * (k - 2) + _DOUBT_PENALTY * max(0, _CERTAIN_GAP - clearest)
        if clearest < _CLEAR_GAP or fit_clusters(strict_data, labels, k).score < needed:
            return -np.inf, None
        penalty = _FAINT_PENALTY * (_FAINT_GAP - gaps).clip(min=0).sum()
        score = fit_clusters(self.neutral_data, labels, k).score - penalty
        return score, self.to_groups(clusters, group_of, columns)

    def to_groups(self, clusters: Clusters, group_of: Ints, columns: Ints) -> Groups:
        """Restates the clusters on uncentred scores, in only the columns that they use."""
        features, means = clusters.mixture.features, clusters.mixture.means.copy()
        means[:, : len(features)] += self.centre[features]
        mixture = clusters.mixture._replace(features=np.arange(len(features)), means=means)
        return Groups(columns[features], mixture, group_of)


def find_groups(
    scores: Floats, piles: Floats, most: int, random: np.random.Generator, k: int | None = None
) -> Groups | None:
    """Finds the separated groups among standard scores, if there are any; in ``k`` parts if that can be done.

    ``piles`` gives, for each column, the score below which its pile of lowest values lies.
    """
    # Where most values would have to be imputed, the groups found would be of our own making.
    known = ~np.isnan(scores)
    scores = scores[known.mean(axis=1) >= 0.5 * known.mean()]
    columns = np.flatnonzero((~np.isnan(scores)).mean(axis=0) >= 0.5)
    if len(scores) < 2 * _min_size(len(scores)) or not len(columns):
        return None
    columns = columns[_screen_columns(scores[:, columns])]
    search = _Search(scores[:, columns], scores.shape[1], random)
    by_k = search.best_by_k(max(most, k or 0), k or 0)
    best, best_score = None, 0.0
    for clusters in sorted(by_k.values(), key=lambda clusters: -clusters.score):
        if clusters.score <= best_score:
            break
        score, groups = search.join(clusters, piles[columns], columns)
        if score > best_score:
            best, best_score = groups, score
    if best and k in by_k and k != best.k:
        return search.to_groups(by_k[k], np.arange(k), columns)
    return best
