"""The search for separated groups: grow clusters by splitting, prune by merging, join those that touch."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from playtype.common.arrays import Flags, Floats, Ints
from playtype.stats.variance import group_means
from playtype.strategies.cluster.bisection import best_cuts, halvings
from playtype.strategies.cluster.gaps import join_touching
from playtype.strategies.cluster.mixture import Clusters, Evidence, Mixture, assign, settle

_WIDEST = 40
_MOST_FEATURES = 12
_RIDGE = 0.003
"""Added to each variance, so that repeated features and piles of equal values cannot score without limit."""
_PATIENCE = 3
_ROUNDS = 12

# These were set on the simulated problems of benchmarks/quality_strategies.py. Gaps run from 1 to 2.5.
_LINK_COST = 3.0
_MARGIN = 5.0
_CLEAR = 1.4
"""Some gap must be this clear for there to be groups at all."""
_BEYOND_DOUBT = 2.0
_DOUBT_COST = 20.0
_FAINT = 1.7
_FAINT_COST = 10.0


@dataclass(frozen=True)
class Groups:
    """Clusters, and the group that each belongs to: a skewed group may take several."""

    columns: Ints
    mixture: Mixture
    homes: Ints

    @property
    def k(self) -> int:
        return int(self.homes.max()) + 1

    def place(self, scores: Floats) -> tuple[Ints, Floats]:
        """Each player's group and distance from its heart, given their standard scores in ``columns``."""
        labels, distances = assign(np.ascontiguousarray(scores.T), self.mixture)
        return self.homes[labels], distances


def _smallest(players: int) -> int:
    return max(4, round(0.015 * players))


def _promising(scores: Floats) -> Ints:
    """The columns to search among: of too many, the most two-humped and the most related."""
    if scores.shape[1] <= _WIDEST:
        return np.arange(scores.shape[1])
    lines = np.nan_to_num(scores.T)
    humps = best_cuts(lines, _smallest(len(scores)))[0]
    related = np.abs(lines @ lines.T)
    np.fill_diagonal(related, 0)
    ranks = [np.argsort(np.argsort(-merit.round(6), kind="stable")) for merit in (humps, related.max(axis=1))]
    return np.sort(np.argsort(np.minimum(ranks[0], ranks[1] + 0.5))[:_WIDEST])


class _Search:
    def __init__(self, scores: Floats, candidates: int, random: np.random.Generator) -> None:
        self.scores, self.missing = scores, np.isnan(scores)
        self.noise = random.normal(size=scores.shape)
        self.feature_cost = float(np.log(candidates))
        self.halves: dict[bytes, list[Flags]] = {}
        self.filled = np.where(self.missing, self.noise, scores)
        self.refills = 3 if self.missing.any() else 0
        # Few players make for many false summits, and for cheap tries.
        self.few = len(scores) < 200
        self.whole = np.zeros(len(scores), dtype=np.int64)
        self._weigh()
        for _ in range(self.refills):
            self._refill(self.whole, 1)
        # Values filled in from a cluster would vouch for it, so verdicts rest on those filled in without.
        self.neutral = self.evidence

    def _weigh(self) -> None:
        n, width = self.scores.shape
        self.centre = self.filled.mean(axis=0)
        filled = np.ascontiguousarray(self.filled - self.centre)
        self.evidence = Evidence(
            np.ascontiguousarray((self.scores - self.centre).T),
            filled,
            filled.T @ filled / n + _RIDGE * np.eye(width),
            feature_cost=self.feature_cost,
            link_cost=_LINK_COST * self.feature_cost,
            most_features=min(_MOST_FEATURES, width, max(2, n // 6)),
            smallest=_smallest(n),
        )

    def _refill(self, labels: Ints, k: int) -> None:
        """Draws each missing value given its cluster and the other features: a fixed one would pile up."""
        n, width = self.scores.shape
        known = ~self.missing
        seen = group_means(known.astype(float), labels, k)
        means = (group_means(np.nan_to_num(self.scores), labels, k) / seen.clip(min=1e-9))[labels]
        apart = self.filled - means
        covariance = apart.T @ apart / n + _RIDGE * np.eye(width)
        precision = np.linalg.inv(covariance + np.diag(covariance.diagonal()) * width / n)
        surprises = apart @ (precision / precision.diagonal())
        spreads = np.sqrt(np.square(surprises * known).sum(axis=0) / known.sum(axis=0).clip(min=1))
        for column in np.flatnonzero(self.missing.any(axis=0)):
            holes = np.flatnonzero(self.missing[:, column])
            surprise = apart[holes] @ precision[column] / precision[column, column]
            apart[holes, column] += spreads[column] * self.noise[holes, column] - surprise
        self.filled = (means + apart).clip(
            np.fmin.reduce(self.scores, initial=0), np.fmax.reduce(self.scores, initial=0)
        )
        self._weigh()

    def _refilled(self, clusters: Clusters) -> Clusters:
        for _ in range(self.refills):
            self._refill(clusters.labels, clusters.k)
            clusters = settle(self.evidence, clusters.labels, clusters.k, _ROUNDS)
        return clusters

    def _leading(self, proposals: Iterable[Ints], k: int, rounds: int, count: int) -> list[Clusters]:
        distinct = {labels.tobytes(): labels for labels in proposals}.values()
        tried = (settle(self.evidence, labels, k, rounds) for labels in distinct)
        return sorted((one for one in tried if one.score > -np.inf), key=lambda one: -one.score)[:count]

    def _best(self, proposals: Iterable[Ints], k: int) -> Clusters | None:
        finalists = 8 if self.few else 3
        starts = [clusters.labels for clusters in self._leading(proposals, k, 0, 4 * finalists)]
        starts = [clusters.labels for clusters in self._leading(starts, k, 1, finalists)]
        # The full model explains a poor cut away as correlation and stays there; the naive one moves on.
        starts += [settle(self.evidence, labels, k, _ROUNDS, naive=True).labels for labels in starts]
        return next(map(self._refilled, self._leading(starts, k, _ROUNDS, 1)), None)

    def _splits(self, clusters: Clusters) -> Iterator[Ints]:
        telling = clusters.mixture.features if clusters.k > 1 else clusters.mixture.features[:0]
        for cluster in range(clusters.k):
            members = np.flatnonzero(clusters.labels == cluster)
            if (key := members.tobytes()) not in self.halves:
                lines = np.ascontiguousarray(self.evidence.filled[members].T)
                self.halves[key] = halvings(lines, telling, self.evidence.smallest)
            for side in self.halves[key]:
                labels = clusters.labels.copy()
                labels[members[side]] = clusters.k
                yield labels

    def _merges(self, clusters: Clusters) -> Iterator[Ints]:
        means, numbers = clusters.mixture.means, np.arange(clusters.k)
        pairs = sorted(
            combinations(numbers, 2), key=lambda pair: np.square(means[pair[0]] - means[pair[1]]).sum()
        )
        for kept, gone in pairs[: 2 * clusters.k]:
            yield np.where(numbers == gone, kept, numbers - (numbers > gone))[clusters.labels]

    def path(self, most: int, least: int) -> dict[int, Clusters]:
        """The best clusters found for each number of them."""
        found = {1: settle(self.evidence, self.whole, 1, 0)}
        best, top = 1, 0.0
        for k in range(2, most + 1):
            if k > max(best + _PATIENCE + (best == 1), least, 8 * self.few) or not (
                grown := self._best(self._splits(found[k - 1]), k)
            ):
                break
            found[k] = grown
            if grown.score > top:
                best, top = k, grown.score
        # An early split may have cut through a group, which only merging can mend.
        mended = set()
        for k in range(len(found) - 1, 1, -1):
            merged = self._best(self._merges(found[k + 1]), k)
            if merged and merged.score > found[k].score + 1e-6:
                found[k] = merged
                mended.add(k)
        for k in range(3, len(found) + 1 if self.few else 0):
            grown = self._best(self._splits(found[k - 1]), k) if k - 1 in mended else None
            if grown and grown.score > found[k].score:
                found[k] = grown
                mended.add(k)
        return {k: clusters for k, clusters in found.items() if k > 1 and clusters.score > -np.inf}

    def joined(self, clusters: Clusters, piles: Floats) -> tuple[float, Clusters, Ints]:
        """Joins the clusters that touch. The score is that of the groups left, less for faint gaps."""
        clusters = self._refilled(clusters)
        features = clusters.mixture.features
        if clusters.score == -np.inf:
            return -np.inf, clusters, features
        homes, gaps, clearest = join_touching(
            self.evidence.filled, clusters.labels, features, piles - self.centre
        )
        labels, k = homes[clusters.labels], homes.max() + 1
        # That there are groups at all is the claim that matters most, so it gets the stricter test.
        strict = settle(self.neutral._replace(link_cost=self.feature_cost), labels, k, 0).score
        if clearest < _CLEAR or strict < _MARGIN + 2 * (k - 2) + _DOUBT_COST * max(
            0, _BEYOND_DOUBT - clearest
        ):
            return -np.inf, clusters, homes
        faintness = (_FAINT - gaps).clip(min=0).sum()
        return settle(self.neutral, labels, k, 0).score - _FAINT_COST * faintness, clusters, homes

    def groups(self, clusters: Clusters, homes: Ints, columns: Ints) -> Groups:
        features, means = clusters.mixture.features, clusters.mixture.means.copy()
        means[:, : len(features)] += self.centre[features]
        mixture = clusters.mixture._replace(features=np.arange(len(features)), means=means)
        return Groups(columns[features], mixture, homes)


def find_groups(
    scores: Floats, piles: Floats, most: int, random: np.random.Generator, k: int | None = None
) -> Groups | None:
    """The separated groups among standard scores, if there are any; in ``k`` parts if that can be done.

    ``piles`` gives, for each column, the score below which its pile of lowest values lies.
    """
    # Where most values would have to be filled in, the groups found would be of our own making.
    known = ~np.isnan(scores)
    scores = scores[known.mean(axis=1) >= 0.5 * known.mean()]
    columns = np.flatnonzero((~np.isnan(scores)).mean(axis=0) >= 0.5)
    if len(scores) < 2 * _smallest(len(scores)) or not len(columns):
        return None
    columns = columns[_promising(scores[:, columns])]
    search = _Search(scores[:, columns], scores.shape[1], random)
    path = search.path(max(most, k or 0), k or 0)
    best, top = None, 0.0
    for clusters in sorted(path.values(), key=lambda clusters: -clusters.score):
        if clusters.score <= top:
            break
        score, clusters, homes = search.joined(clusters, piles[columns])
        if score > top:
            best, top = search.groups(clusters, homes, columns), score
    if best and k in path and k != best.k:
        return search.groups(path[k], np.arange(k), columns)
    return best
