"""The search for separated groups: grow clusters by splitting, prune by merging, join those that touch."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from playtype.strategies.arrays import Flags, Floats, Ints, group_means
from playtype.strategies.gaps import join_touching
from playtype.strategies.mixture import Clusters, Evidence, Mixture, assign, settle
from playtype.strategies.splits import best_cuts, halvings

_WIDEST = 40
_MOST_FEATURES = 16
_RIDGE = 0.003
"""Added to each variance, so that repeated features and piles of equal values cannot score without limit."""
_PATIENCE = 4
_FINALISTS = 4
_ROUNDS = 12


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
    related = np.abs(lines @ lines.T) / len(scores)
    np.fill_diagonal(related, 0)
    ranks = [np.argsort(np.argsort(-merit)) for merit in (humps, related.max(axis=1))]
    return np.sort(np.argsort(np.minimum(ranks[0], ranks[1] + 0.5))[:_WIDEST])


class _Search:
    def __init__(self, scores: Floats, candidates: int, random: np.random.Generator) -> None:
        self.values = np.ascontiguousarray(scores.T)
        self.missing = np.isnan(self.values)
        self.noise = random.normal(size=len(scores))
        self.candidates = candidates
        self.halves: dict[bytes, list[Flags]] = {}
        self.evidence = self._weighed(np.zeros(len(scores), dtype=np.int64), 1)

    def _weighed(self, labels: Ints, k: int) -> Evidence:
        """Missing values are drawn around their cluster's mean: one fixed value would look like a group."""
        filled, (width, n) = np.nan_to_num(self.values), self.values.shape
        for row in np.flatnonzero(self.missing.any(axis=1)):
            holes = self.missing[row]
            means = group_means(filled[row, ~holes, None], labels[~holes], k)[:, 0]
            spread = (filled[row] - means[labels])[~holes].std() if not holes.all() else 1.0
            filled[row, holes] = means[labels[holes]] + spread * np.roll(self.noise, holes.argmax() * 7 + holes.sum())[holes]
        centre = filled.mean(axis=1, keepdims=True)
        filled -= centre
        self.centre = centre[:, 0]
        covariance = filled @ filled.T / n + _RIDGE * np.eye(width)
        most = min(_MOST_FEATURES, width, max(2, n // 6))
        return Evidence(self.values - centre, filled, covariance, float(np.log(self.candidates)), most, _smallest(n))

    def _best(self, proposals: Iterable[Ints], k: int) -> Clusters | None:
        tried = sorted((settle(self.evidence, labels, k, 1) for labels in proposals), key=lambda c: -c.score)
        finalists = [settle(self.evidence, clusters.labels, k, _ROUNDS) for clusters in tried[:_FINALISTS]]
        best = max(finalists, key=lambda clusters: clusters.score, default=None)
        return self.refilled(best) if best and best.score > -np.inf else None

    def refilled(self, clusters: Clusters) -> Clusters:
        for _ in range(2 if self.missing.any() else 0):
            self.evidence = self._weighed(clusters.labels, clusters.k)
            clusters = settle(self.evidence, clusters.labels, clusters.k, _ROUNDS)
        return clusters

    def _splits(self, clusters: Clusters) -> Iterator[Ints]:
        telling = clusters.mixture.features if clusters.k > 1 else clusters.mixture.features[:0]
        for cluster in range(clusters.k):
            members = np.flatnonzero(clusters.labels == cluster)
            if (key := members.tobytes()) not in self.halves:
                self.halves[key] = halvings(self.evidence.filled[:, members], telling, self.evidence.smallest)
            for side in self.halves[key]:
                labels = clusters.labels.copy()
                labels[members[side]] = clusters.k
                yield labels

    def _merges(self, clusters: Clusters) -> Iterator[Ints]:
        means = clusters.mixture.means
        pairs = sorted(
            combinations(range(clusters.k), 2), key=lambda pair: np.square(means[pair[0]] - means[pair[1]]).sum()
        )
        for kept, gone in pairs[: 2 * clusters.k]:
            renamed = np.arange(clusters.k) - (np.arange(clusters.k) > gone)
            renamed[gone] = kept
            yield renamed[clusters.labels]

    def path(self, most: int, least: int) -> dict[int, Clusters]:
        """The best clusters found for each number of them."""
        found = {1: settle(self.evidence, np.zeros(len(self.noise), dtype=np.int64), 1, 0)}
        best, top = 1, 0.0
        for k in range(2, most + 1):
            if k > max(best + _PATIENCE, least) or not (grown := self._best(self._splits(found[k - 1]), k)):
                break
            found[k] = grown
            if grown.score > top:
                best, top = k, grown.score
        # An early split may have cut through a group, which only merging can mend.
        for k in range(len(found) - 1, 1, -1):
            merged = self._best(self._merges(found[k + 1]), k)
            if merged and merged.score > found[k].score:
                found[k] = merged
        del found[1]
        return found

    def grouped(self, clusters: Clusters, columns: Ints, join: bool) -> Groups:
        clusters = self.refilled(clusters)
        features, homes = clusters.mixture.features, np.arange(clusters.k)
        if join:
            values = self.evidence.filled[features]
            apart = values - clusters.mixture.means[clusters.labels, : len(features)].T
            shared = apart @ apart.T / apart.shape[1] + _RIDGE * np.eye(len(features))
            homes = join_touching(values, clusters.labels, shared)
        means = clusters.mixture.means.copy()
        means[:, : len(features)] += self.centre[features]
        mixture = clusters.mixture._replace(features=np.arange(len(features)), means=means)
        return Groups(columns[features], mixture, homes)


def find_groups(scores: Floats, most: int, random: np.random.Generator, k: int | None = None) -> Groups | None:
    """The separated groups among standard scores, if there are any; in ``k`` parts if that is given."""
    if len(scores) < 2 * _smallest(len(scores)):
        return None
    columns = _promising(scores)
    search = _Search(scores[:, columns], scores.shape[1], random)
    path = search.path(max(most, k or 0), k or 0)
    best = max(path.values(), key=lambda clusters: clusters.score, default=None)
    if best is None or best.score <= 0:
        return None
    groups = search.grouped(best, columns, join=True)
    if groups.k == 1:
        return None
    return search.grouped(path[k], columns, join=False) if k in path and k != groups.k else groups
