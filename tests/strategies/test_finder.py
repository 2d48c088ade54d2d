import runpy
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import check_estimator

from playtype import CFS, PlaytypeError, StrategyFinder, XMeans
from playtype.strategies.cluster import finder

PROBLEMS = runpy.run_path(Path(__file__).parents[2] / "benchmarks/quality_strategies.py")


def simulated(family, n, setting, seed=0):
    return PROBLEMS[family](np.random.default_rng(seed), n, setting)


@pytest.fixture
def quick(monkeypatch):
    """Leaves out the reruns for stability, which take most of the time and change no label."""
    monkeypatch.setattr(finder, "_stability", lambda model, *_: (1.0, np.ones(model.k)))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("estimator", [StrategyFinder(), XMeans(), CFS()], ids=repr)
def test_scikit_learns_checks(estimator):
    results = check_estimator(estimator, on_fail=None)
    assert len(results) > 30
    assert [(one["check_name"], one["exception"]) for one in results if one["status"] == "failed"] == []


def test_the_planted_suite(shared, quick):
    rows = PROBLEMS["score"](runpy.run_path(shared / "planted.py")["suite"]())
    right, indices, _ = zip(*(row for family in rows.values() for row in family), strict=True)
    assert sum(right) >= 64
    assert np.mean(indices) >= 0.9


@pytest.mark.parametrize(
    "family", ["unequal", "rare", "correlated", "duplicated", "mostly_zero", "outliers", "missing"]
)
def test_harder_families(family, quick):
    X, y = simulated(family, 300, 3)
    found = StrategyFinder().fit(X)
    assert (found.structure_, found.n_clusters_) == ("groups", 3)
    assert adjusted_rand_score(y[y >= 0], found.labels_[y >= 0]) > 0.85


def test_groups_are_not_made_up_from_missing_values(quick):
    X = simulated("normal_noise", 60, 30)[0]
    X[9:] = np.nan
    assert StrategyFinder().fit(X).structure_ != "groups"


def test_more_features_than_players(quick):
    X, y = PROBLEMS["blobs"](np.random.default_rng(0), 67, 3, width=200)
    assert adjusted_rand_score(y, StrategyFinder().fit_predict(X)) > 0.9


def test_one_population_is_a_continuum_cut_into_styles(quick):
    found = [StrategyFinder().fit(simulated("scaled", 200, 10, seed)[0]) for seed in range(20)]
    assert sum(one.structure_ == "continuum" for one in found) >= 19
    assert all(2 <= one.n_clusters_ <= 5 for one in found)


def test_noise_is_one_group_unless_a_number_is_asked_for():
    X = simulated("count_noise", 200, 10)[0]
    found = StrategyFinder().fit(X)
    assert (found.structure_, found.n_clusters_, found.labels_.any()) == ("none", 1, False)
    assert np.isnan(found.stability_)
    forced = StrategyFinder(n_clusters=4).fit(X)
    assert (forced.structure_, forced.n_clusters_) == ("none", 4)
    assert forced.stability_ < 0.5


@pytest.mark.parametrize("k", [1, 2, 5])
def test_a_number_overrides_real_groups(k, quick):
    found = StrategyFinder(n_clusters=k).fit(simulated("blobs", 120, 3)[0])
    assert (found.structure_, found.n_clusters_) == ("groups", k)


@pytest.mark.parametrize(
    ("family", "n", "setting"),
    [("counts", 2500, 3), ("published_whole", 67, 3), ("scaled", 90, 8), ("missing", 90, 2)],
)
def test_order_and_units_change_nothing(family, n, setting):
    X, random = simulated(family, n, setting)[0], np.random.default_rng(1)
    rows, columns = random.permutation(n), random.permutation(X.shape[1])
    changed = X * 10 ** random.uniform(-4, 4, X.shape[1])
    changed[:, 0] = 1.8 * X[:, 0] + 32
    first, second = StrategyFinder().fit(X), StrategyFinder().fit(changed[rows][:, columns])
    assert np.array_equal(first.labels_[rows], second.labels_)
    assert first.typicality_[rows] == pytest.approx(second.typicality_, abs=0.02)
    assert first.stability_ == pytest.approx(second.stability_)


def test_stability_typicality_and_new_players():
    X, y = simulated("blobs", 400, 3)
    found = StrategyFinder().fit(X[:300])
    assert found.stability_ > 0.9
    assert found.cluster_stability_.min() > 0.9
    assert adjusted_rand_score(y[300:], found.predict(X[300:])) > 0.95
    centre = X[y == 0].mean(axis=0)
    assert found.score_samples([centre])[0] > 0.95
    assert found.score_samples([centre + 1000])[0] == 0


def test_a_weight_of_zero_hides_a_column(quick):
    X = simulated("blobs", 120, 3)[0]
    assert StrategyFinder(weights=[0] * 4 + [1] * 15).fit(X).structure_ == "none"
    with pytest.raises(PlaytypeError, match="19 columns"):
        StrategyFinder(weights=[1]).fit(X)


@settings(max_examples=60)
@given(
    arrays(
        float,
        st.tuples(st.integers(1, 30), st.integers(1, 4)),
        elements=st.sampled_from([0, 1, 2, 7.5, -3, 1e12, np.nan]),
    )
)
@pytest.mark.filterwarnings("error")
def test_any_small_table_gets_labels(X):
    before, found = X.copy(), StrategyFinder().fit(X)
    assert np.array_equal(np.unique(found.labels_), np.arange(found.n_clusters_))
    assert np.array_equal(found.predict(X), found.labels_)
    assert ((found.typicality_ > 0) & (found.typicality_ <= 1)).all()
    assert np.array_equal(X, before, equal_nan=True)
