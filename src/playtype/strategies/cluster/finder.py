"""The default strategy finder."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.random import Generator
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from playtype.common.arrays import Flags, Floats, Ints
from playtype.common.errors import PlaytypeError
from playtype.common.parallel import one_thread_each
from playtype.stats.variance import eta_squared
from playtype.strategies.cluster.continuum import Styles, find_styles, parallel_analysis
from playtype.strategies.cluster.groups import Groups, find_groups
from playtype.strategies.cluster.scaling import Scale
from playtype.strategies.cluster.stability import Stability, agreement, bootstraps, subsamples, typicality
from playtype.strategies.sampling import blocks, even_sample, size_ranks
from playtype.strategies.summary import Structure

_SAMPLE = 2000  # rows learnt from. The rest are only assigned, so time grows linearly
_ALL_AXES = 20  # principal axes that stand for the whole table
_OUTLIER_FEATURES = 0.05  # a row that is extreme in more than this share of the features is an outlier
_MOST_OUTLIERS = 0.1  # if a greater share of the rows would be outliers, all are kept
_MINOR_NOISE = 0.25  # scales the noise that is added to features of little weight
_SUBSTANTIAL = 0.75  # groups must explain this share of the variance that k-means does


@dataclass(kw_only=True, eq=False, repr=False)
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
    - ``typicality_``: for each row, the share of its group that is no nearer the group's centre;
    - ``stability_``: the mean adjusted Rand index against reruns on resampled rows, and
      ``cluster_stability_``: each group's mean Jaccard overlap in them. Both are NaN for a single group.

    >>> X = np.random.default_rng(0).normal(size=(90, 10))
    >>> StrategyFinder().fit(X).structure_
    'none'
    >>> X[:30, :2] += 6
    >>> np.bincount(StrategyFinder().fit_predict(X)).tolist()
    [60, 30]
    """

    n_clusters: int | None = None
    max_clusters: int = 12
    weights: Any = None
    standardize: bool = True
    min_stability: float = 0.0
    random_state: Any = 0

    def fit(self, X: Any, y: Any = None) -> Self:
        X = self._check_table(X, reset=True)
        weights = self._check_options(*X.shape)
        random = np.random.default_rng(check_random_state(self.random_state).randint(2**31))
        sample = X[even_sample(X, _SAMPLE)]
        self._scales = self._fit_scales(sample, weights)
        sample, extreme = self._drop_outliers(sample)
        all_columns = np.arange(len(self._scales))
        scores = self._scores(sample, all_columns)
        jittered = np.where(extreme, np.nan, self._scores(sample, all_columns, random.random(scores.shape)))
        weights = np.sqrt(weights[[column for column, _ in self._scales]])
        if not self.standardize:
            weights *= [scale.sd * scale.span for _, scale in self._scales]
            # A gap in a feature that hardly varies is no gap on the common scale.
            noise_sds = _MINOR_NOISE * np.sqrt(np.square(weights.max(initial=0) / weights) - 1)
            jittered += noise_sds * random.normal(size=scores.shape)
        # The tables are small, and threads would only wait for each other.
        with one_thread_each():
            self._label(X, *self._fit_model(scores, jittered, weights, random))
        return self

    def predict(self, X: Any) -> Ints:
        check_is_fitted(self)
        return self._assign(self._check_table(X, reset=False))[0]

    def score_samples(self, X: Any) -> Floats:
        """Returns how typical each row is of its group, from 0 to 1."""
        check_is_fitted(self)
        return typicality(*self._assign(self._check_table(X, reset=False)), self._distances)

    def _check_table(self, X: Any, reset: bool) -> Floats:
        X = validate_data(self, X, dtype=[np.float64, np.float32], ensure_all_finite="allow-nan", reset=reset)
        return np.asarray(X)

    def _check_options(self, rows: int, columns: int) -> Floats:
        """Refuses options that do not suit the table, and returns each column's weight."""
        k = self.n_clusters
        if k is not None and not (isinstance(k, Integral) and 1 <= k <= rows):
            raise PlaytypeError(f"n_clusters is {k!r}. Give a whole number from 1 to n_samples={rows}.")
        if self.max_clusters < 2:
            raise PlaytypeError(f"max_clusters is {self.max_clusters}. Give 2 or more.")
        weights = np.ones(columns) if self.weights is None else np.asarray(self.weights, dtype=float)
        if weights.shape != (columns,) or not (np.isfinite(weights) & (weights >= 0)).all():
            raise PlaytypeError(f"weights needs a number, 0 or more, for each of the {columns} columns.")
        return weights

    def _fit_scales(self, sample: Floats, weights: Floats) -> list[tuple[int, Scale]]:
        """Scales the columns that vary, less repeats, in an order that does not depend on the table's."""
        probe = np.sin(np.arange(len(sample)) ** 2.0 + 1)
        kept: dict[float, tuple[int, Scale]] = {}
        for column in np.argsort(-weights, kind="stable")[: np.count_nonzero(weights)]:
            scale = Scale.fit(sample[:, column], remove_skew=self.standardize)
            if scale:
                fingerprint = round(float(probe @ np.nan_to_num(scale(sample[:, column]))), 6)
                kept.setdefault(fingerprint, (column, scale))
        return [kept[fingerprint] for fingerprint in sorted(kept)]

    def _drop_outliers(self, sample: Floats) -> tuple[Floats, Flags]:
        """Returns the rows that are not outliers, and which of their values are extreme."""
        extreme = np.zeros((len(sample), len(self._scales)), dtype=bool)
        for position, (column, scale) in enumerate(self._scales):
            extreme[:, position] = scale.is_extreme(sample[:, column])
        outliers = extreme.sum(axis=1) > _OUTLIER_FEATURES * extreme.shape[1]
        if outliers.mean() > _MOST_OUTLIERS or len(sample) - outliers.sum() < (self.n_clusters or 0):
            return sample, extreme
        return sample[~outliers], extreme[~outliers]

    def _scores(self, X: Floats, columns: Ints, jitter: Floats | None = None) -> Floats:
        scores = np.empty((len(X), len(columns)), order="F")
        for position, (column, scale) in enumerate(self._scales[index] for index in columns):
            values = X[:, column]
            scores[:, position] = scale(values) if jitter is None else scale(values, jitter[:, position])
        return scores

    def _fit_model(self, scores: Floats, jittered: Floats, weights: Floats, random: Generator) -> Stability:
        """Sets the model and ``structure_``, to groups or failing that to styles. Returns their stability."""
        self._model: Groups | Styles
        self.structure_: Structure = "none"
        if not self._scales:
            self._model = Styles(np.arange(0), np.zeros((1, 0)), np.zeros((1, 1)))
            return np.nan, np.array([np.nan])
        piles = np.array([scale.pile for _, scale in self._scales])
        groups = find_groups(jittered, piles, self.max_clusters, random, self.n_clusters)
        if groups and (self.standardize or _is_substantial(groups, scores, weights, random)):
            most = min(self.max_clusters, len(groups.group_of) + 2)
            regroup = partial(find_groups, piles=piles, most=most, random=random, k=self.n_clusters)
            stability, overlaps = _stability(groups, scores, lambda rows: regroup(jittered[rows]), random)
            if stability >= self.min_stability:
                self.structure_ = "groups"
                if self.n_clusters in (None, groups.k):
                    self._model = groups
                    return stability, overlaps

        weighted = np.nan_to_num(scores) * weights
        axes = parallel_analysis(weighted - weighted.mean(axis=0), random)
        if axes and self.structure_ == "none":
            self.structure_ = "continuum"
        k = self.n_clusters or (None if axes else 1)
        self._model = styles = find_styles(scores, weights, axes or _ALL_AXES, random, k, self.max_clusters)
        recut = partial(find_styles, weights=weights, dimensions=len(styles.axes), random=random, k=styles.k)
        return _stability(styles, scores, lambda rows: recut(scores[rows]), random)

    def _assign(self, X: Floats) -> tuple[Ints, Floats]:
        parts = [self._model.assign(self._scores(block, self._model.columns)) for block in blocks(X)]
        labels, distances = map(np.concatenate, zip(*parts, strict=True))
        return self._order[labels], distances

    def _label(self, X: Floats, stability: float, overlaps: Floats) -> None:
        """Assigns every row, and numbers the groups by size."""
        self._order = np.arange(self._model.k)
        found, distances = self._assign(X)
        self.n_clusters_ = np.count_nonzero(np.bincount(found))
        order = size_ranks(found, self._model.k)
        self._order = order.clip(max=self.n_clusters_ - 1)
        self.labels_ = self._order[found]
        self._distances = [np.sort(distances[self.labels_ == label]) for label in range(self.n_clusters_)]
        self.typicality_ = typicality(self.labels_, distances, self._distances)
        self.stability_, self.cluster_stability_ = stability, overlaps[np.argsort(order)][: self.n_clusters_]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _is_substantial(groups: Groups, scores: Floats, weights: Floats, random: Generator) -> bool:
    """Tells whether the groups hold much of what varies, and not just a gap in some minor feature."""
    weighted = np.nan_to_num(scores) * weights
    k_means = find_styles(scores, weights, _ALL_AXES, random, groups.k).assign(scores)[0]
    labels = groups.assign(scores[:, groups.columns])[0]
    return eta_squared(weighted, labels) >= _SUBSTANTIAL * eta_squared(weighted, k_means)


def _stability(
    model: Groups | Styles, scores: Floats, refit: Callable[[Ints], Groups | Styles | None], random: Generator
) -> Stability:
    """Measures how well the model agrees with refits on resampled rows, overall and for each group."""
    if model.k == 1:
        return np.nan, np.array([np.nan])

    def labels(found: Groups | Styles | None) -> Ints:
        return found.assign(scores[:, found.columns])[0] if found else np.zeros(len(scores), dtype=int)

    draw = subsamples if isinstance(model, Groups) else bootstraps
    return agreement(labels(model), model.k, (labels(refit(rows)) for rows in draw(len(scores), random)))
