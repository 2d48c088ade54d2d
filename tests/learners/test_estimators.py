import pickle

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.base import clone
from sklearn.datasets import load_wine
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import check_estimator

from playtype import C50Classifier, CARTClassifier, PlaytypeError, RBFNetworkClassifier, RuleSetClassifier
from playtype.learners.kmeans import KMeansClassifier

ESTIMATORS = [
    C50Classifier(),
    C50Classifier(trials=4, winnow=True),
    CARTClassifier(),
    RBFNetworkClassifier(),
    KMeansClassifier(),
    RuleSetClassifier(),
]
each = pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)


def messy(count=120):
    random = np.random.default_rng(0)
    keen = random.random(count) < 0.5
    table = pd.DataFrame(
        {
            "hours": np.where(random.random(count) < 0.1, np.nan, keen * 5 + random.random(count)),
            "mode": np.where(keen, "ranked", random.choice(["story", "sandbox"], count)),
            "wins": pd.array(keen * 3 + random.integers(2, size=count), "Int64"),
            "paid": keen,
            "empty": np.nan,
        }
    )
    table.loc[:5, ["mode", "wins"]] = None
    return table, keen


@each
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_passes_scikit_learns_checks(estimator):
    results = check_estimator(estimator, on_fail=None)
    assert len(results) > 40
    assert [
        (result["check_name"], result["exception"]) for result in results if result["status"] == "failed"
    ] == []


@each
@pytest.mark.parametrize("names", [("casual", "keen"), (10, 2), (False, True), ("01", "1")], ids=str)
def test_takes_text_and_gaps_and_returns_labels_as_given(estimator, names):
    table, keen = messy()
    labels, before = np.array(names)[keen.astype(int)], table.copy()
    predicted = clone(estimator).fit(table, labels).predict(table)
    assert predicted.dtype == labels.dtype
    assert np.mean(predicted == labels) > 0.9
    pd.testing.assert_frame_equal(table, before)


@each
def test_arrow_tables_lists_and_pickles_agree_with_frames(estimator):
    table, keen = messy()
    table = table[["hours", "mode"]]
    fitted = clone(estimator).fit(table, keen)
    expected = fitted.predict_proba(table)
    np.testing.assert_allclose(pickle.loads(pickle.dumps(fitted)).predict_proba(table), expected)
    for same in (pa.table(table), table.to_numpy().tolist(), table.astype({"mode": "category"})):
        np.testing.assert_allclose(clone(estimator).fit(same, keen).predict_proba(same), expected)


@each
def test_answers_for_unseen_text_and_rows_with_nothing_known(estimator):
    table, keen = messy()
    fitted = clone(estimator).fit(table[["hours", "mode"]], keen)
    shares = fitted.predict_proba(
        pd.DataFrame({"hours": [np.nan, np.inf, 1.0], "mode": [None, "new", "new"]})
    )
    np.testing.assert_allclose(shares.sum(axis=1), 1)


@each
def test_learns_the_wine_cultivars(estimator):
    assert cross_val_score(estimator, *load_wine(return_X_y=True), cv=3).mean() > 0.8


@pytest.mark.parametrize(
    "estimator",
    [
        C50Classifier(trials=0),
        C50Classifier(confidence=25),
        CARTClassifier(max_depth=0),
        RBFNetworkClassifier(centres=0),
        RuleSetClassifier(max_conditions=0),
    ],
    ids=repr,
)
def test_a_bad_option_is_named(estimator):
    with pytest.raises(PlaytypeError, match=r"(trials|confidence|max_depth|centres|max_conditions) must be"):
        estimator.fit([[0], [1]], [0, 1])
