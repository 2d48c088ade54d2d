"""The default strategy finder."""

from collections.abc import Callable
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from playtype.common.arrays import Flags, Floats, Ints
from playtype.common.errors import PlaytypeError
from playtype.common.parallel import one_thread_each
from playtype.stats.variance import eta_squared
from playtype.strategies.cluster.continuum import Styles, find_styles, related_axes
from playtype.strategies.cluster.groups import Groups, find_groups
from playtype.strategies.cluster.scaling import Scale
from playtype.strategies.cluster.stability import agreement, bootstraps, resamples, typicality
from playtype.strategies.sampling import blocks, by_size, even_sample
from playtype.strategies.summary import Structure

_SAMPLE = 2000
_ALL_AXES = 20


class StrategyFinder(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Finds groups of players, decides how many there are, and says when there are none.

    It copes with skewed counts, irrelevant and repeated columns, outliers and missing values, and its result
    depends on neither the order of the rows nor the columns' units. It learns from at most 2,000 rows and
    then places the rest.

    ``n_clusters`` overrides its choice. ``weights`` gives each column's importance in cutting a continuum;
    a column of weight 0 is ignored altogether. With ``standardize=False`` the columns are taken to be on one
    scale already, so that those that vary more count for more. Groups whose stability is under
    ``min_stability`` are not believed.

    Fitted:

    - ``structure_``: ``"groups"`` (there are gaps between them), ``"continuum"`` (related features but no
      gaps: the labels are a few styles with arbitrary borders) or ``"none"`` (every label is 0);
    - ``labels_`` (0 is the largest group) and ``n_clusters_``;
    - ``typicality_``: for each row, the share of its group that is no nearer the group's heart;
    - ``stability_``: the mean adjusted Rand index against reruns on resampled rows, and
      ``cluster_stability_``: each group's mean Jaccard overlap in them. Both are NaN for a single group.

    >>> X = np.random.default_rng(0).normal(size=(90, 10))
    >>> StrategyFinder().fit(X).structure_
    'none'
    >>> X[:30, :2] += 6
    >>> np.bincount(StrategyFinder().fit_predict(X)).tolist()
    [60, 30]
    """

    def __init__(
        self,
        *,
        n_clusters: int | None = None,
        max_clusters: int = 12,
        weights: Any = None,
        standardize: bool = True,
        min_stability: float = 0.0,
        random_state: Any = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.max_clusters = max_clusters
        self.weights = weights
        self.standardize = standardize
        self.min_stability = min_stability
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        X = self._checked(X, reset=True)
        weights = self._checked_options(*X.shape)
        random = np.random.default_rng(check_random_state(self.random_state).randint(2**31))
        sample = X[even_sample(X, _SAMPLE)]
        self._scales = self._fit_scales(sample, weights)
        sample, wild = self._without_outliers(sample)
        everything = np.arange(len(self._scales))
        scores = self._scores(sample, everything)
        blurred = np.where(wild, np.nan, self._scores(sample, everything, random.random(scores.shape)))
        weights = np.sqrt(weights[[column for column, _ in self._scales]])
        if not self.standardize:
            weights *= [scale.spread * scale.span for _, scale in self._scales]
            # A gap in a feature that hardly varies is no gap on the common scale.
            blurred += (
                0.25
                * np.sqrt(np.square(weights.max(initial=0) / weights) - 1)
                * random.normal(size=scores.shape)
            )
        # The tables are small, and threads would only wait for each other.
        with one_thread_each():
            groups = self._groups(blurred, self.max_clusters, random) if self._scales else None
            if groups and not self.standardize and not _substantial(groups, scores, weights, random):
                groups = None
            if groups:
                most = min(self.max_clusters, len(groups.homes) + 2)
                held = _stability(
                    groups, scores, lambda rows: self._groups(blurred[rows], most, random), random
                )
                groups = groups if held[0] >= self.min_stability else None
            self._model: Groups | Styles
            self.structure_: Structure
            if groups and self.n_clusters in (None, groups.k):
                self._model, self.structure_ = groups, "groups"
            else:
                styles, related = self._styles(scores, weights, random)
                self._model = styles
                self.structure_ = "groups" if groups else "continuum" if related else "none"
                k, axes = styles.k, len(styles.axes)
                held = _stability(
                    styles,
                    scores,
                    lambda rows: find_styles(scores[rows], weights, axes, k, random, k),
                    random,
                )
            self._label(X, *held)
        return self

    def predict(self, X: Any) -> Ints:
        check_is_fitted(self)
        return self._place(self._checked(X, reset=False))[0]

    def score_samples(self, X: Any) -> Floats:
        """How typical each row is of its group, from 0 to 1."""
        check_is_fitted(self)
        return typicality(*self._place(self._checked(X, reset=False)), self._distances)

    def _checked(self, X: Any, reset: bool) -> Floats:
        return np.asarray(
            validate_data(self, X, dtype=[np.float64, np.float32], ensure_all_finite="allow-nan", reset=reset)
        )

    def _checked_options(self, rows: int, columns: int) -> Floats:
        if self.n_clusters is not None and not (
            isinstance(self.n_clusters, Integral) and 1 <= self.n_clusters <= rows
        ):
            raise PlaytypeError(
                f"n_clusters is {self.n_clusters!r}. Give a whole number from 1 to n_samples={rows}."
            )
        if self.max_clusters < 2:
            raise PlaytypeError(f"max_clusters is {self.max_clusters}. Give 2 or more.")
        weights = np.ones(columns) if self.weights is None else np.asarray(self.weights, dtype=float)
        if weights.shape != (columns,) or not (np.isfinite(weights) & (weights >= 0)).all():
            raise PlaytypeError(f"weights needs a number, 0 or more, for each of the {columns} columns.")
        return weights

    def _fit_scales(self, sample: Floats, weights: Floats) -> list[tuple[int, Scale]]:
        """The columns that vary, less repeats, in an order that does not depend on the one they came in."""
        probe = np.sin(np.arange(len(sample)) ** 2.0 + 1)
        kept: dict[float, tuple[int, Scale]] = {}
        for column in np.argsort(-weights, kind="stable")[: np.count_nonzero(weights)]:
            if scale := Scale.fit(sample[:, column], straighten=self.standardize):
                kept.setdefault(
                    round(float(probe @ np.nan_to_num(scale(sample[:, column]))), 6), (column, scale)
                )
        return [kept[key] for key in sorted(kept)]

    def _without_outliers(self, sample: Floats) -> tuple[Floats, Flags]:
        """The rows that are not wild all over, and which of their values are wild."""
        wild = np.zeros((len(sample), len(self._scales)), dtype=bool)
        for position, (column, scale) in enumerate(self._scales):
            wild[:, position] = scale.wild(sample[:, column])
        outliers = wild.sum(axis=1) > 0.05 * wild.shape[1]
        if outliers.mean() > 0.1 or len(sample) - outliers.sum() < (self.n_clusters or 0):
            return sample, wild
        return sample[~outliers], wild[~outliers]

    def _groups(self, blurred: Floats, most: int, random: np.random.Generator) -> Groups | None:
        piles = np.array([scale.pile for _, scale in self._scales])
        return find_groups(blurred, piles, most, random, self.n_clusters)

    def _scores(self, X: Floats, columns: Ints, blur: Floats | None = None) -> Floats:
        scores = np.empty((len(X), len(columns)), order="F")
        for position, (column, scale) in enumerate(self._scales[index] for index in columns):
            scores[:, position] = scale(X[:, column], None if blur is None else blur[:, position])
        return scores

    def _place(self, X: Floats) -> tuple[Ints, Floats]:
        parts = [self._model.place(self._scores(block, self._model.columns)) for block in blocks(X)]
        labels, distances = map(np.concatenate, zip(*parts, strict=True))
        return self._order[labels], distances

    def _styles(self, scores: Floats, weights: Floats, random: np.random.Generator) -> tuple[Styles, bool]:
        """A cut of players who have no gaps between them, and whether their features are related at all."""
        if not self._scales:
            return Styles(np.arange(0), np.zeros((1, 0)), np.zeros((1, 1))), False
        filled = np.nan_to_num(scores) * weights
        axes = related_axes(filled - filled.mean(axis=0), random)
        k = self.n_clusters or (None if axes else 1)
        return find_styles(scores, weights, axes or _ALL_AXES, self.max_clusters, random, k), axes > 0

    def _label(self, X: Floats, stability: float, overlaps: Floats) -> None:
        """Places every row, and numbers the groups by size."""
        self._order = np.arange(self._model.k)
        found, distances = self._place(X)
        self.n_clusters_ = np.count_nonzero(np.bincount(found))
        order = by_size(found, self._model.k)
        self._order = order.clip(max=self.n_clusters_ - 1)
        self.labels_ = self._order[found]
        self._distances = [np.sort(distances[self.labels_ == label]) for label in range(self.n_clusters_)]
        self.typicality_ = typicality(self.labels_, distances, self._distances)
        self.stability_, self.cluster_stability_ = stability, overlaps[np.argsort(order)][: self.n_clusters_]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _substantial(groups: Groups, scores: Floats, weights: Floats, random: np.random.Generator) -> bool:
    """Whether the groups hold much of what varies, and not just a gap in some minor feature."""
    weighted = np.nan_to_num(scores) * weights
    rival = find_styles(scores, weights, _ALL_AXES, groups.k, random, groups.k).place(scores)[0]
    labels = groups.place(scores[:, groups.columns])[0]
    return eta_squared(weighted, labels) >= 0.75 * eta_squared(weighted, rival)


def _stability(
    model: Groups | Styles,
    scores: Floats,
    refit: Callable[[Ints], Groups | Styles | None],
    random: np.random.Generator,
) -> tuple[float, Floats]:
    if model.k == 1:
        return np.nan, np.array([np.nan])

    def labels(found: Groups | Styles | None) -> Ints:
        return found.place(scores[:, found.columns])[0] if found else np.zeros(len(scores), dtype=int)

    draw = resamples if isinstance(model, Groups) else bootstraps
    return agreement(labels(model), model.k, (labels(refit(rows)) for rows in draw(len(scores), random)))
