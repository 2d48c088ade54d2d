import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

from playtype import PlaytypeError, XMeans
from playtype.strategies.cluster.xmeans import bic, range_scaled

SQUARE = np.array([[0, 0], [0, 1], [1, 0], [1, 1.0]])
SQUARES = np.vstack([SQUARE, SQUARE + 10])


@pytest.mark.parametrize(
    ("X", "labels", "expected"),
    [
        (SQUARES, [0] * 8, -51.721039),
        (SQUARES, [0] * 4 + [1] * 4, -23.697620),
        (SQUARE, [0] * 4, -8.036501),
        (SQUARE, [0, 0, 1, 1], -10.737803),
    ],
)
def test_bic_by_hand(X, labels, expected):
    assert bic(X, np.array(labels)) == pytest.approx(expected, abs=1e-6)
    assert bic(np.column_stack([X, np.ones(len(X))]), np.array(labels)) == pytest.approx(expected, abs=1e-6)


def test_splits_two_squares_but_not_one():
    assert XMeans().fit(SQUARES).bic_ == pytest.approx(-23.697620)
    assert XMeans().fit(SQUARE).n_clusters_ == 1


@pytest.mark.parametrize("metric", ["euclidean", "cityblock"])
def test_finds_blobs_and_never_passes_the_largest_k(metric):
    X, y = make_blobs(300, centers=[[0, 0], [10, 0], [40, 0], [40, 12], [120, 50]], random_state=0)
    assert adjusted_rand_score(y, XMeans(metric=metric).fit_predict(X)) == 1
    assert XMeans(metric=metric, max_clusters=3).fit(X).n_clusters_ == 3


def test_identical_rows_are_one_cluster():
    assert XMeans().fit(np.ones((30, 3))).n_clusters_ == 1
    with pytest.raises(PlaytypeError, match="min_clusters"):
        XMeans(min_clusters=5).fit(SQUARE)


@given(arrays(float, (6, 3), elements=st.integers(0, 9)), arrays(float, 3, elements=st.integers(0, 4)))
def test_city_block_distance_is_the_papers_similarity_turned_round(X, weights):
    spans = np.ptp(X, axis=0)
    terms = [1 - abs(x - y) / span if span else 1 for x, y, span in zip(X[0], X[1], spans, strict=True)]
    scaled = np.column_stack([range_scaled(column) for column in X.T]) * weights
    assert weights.sum() - np.abs(scaled[0] - scaled[1]).sum() == pytest.approx(weights @ terms)
