import numpy as np
import pandas as pd
import pytest
from scipy import stats

from playtype.stats.corrections import holm
from playtype.stats.significance import nominal_test
from playtype.strategies.compare.attribute_differences import compare, compare_attributes
from playtype.strategies.compare.outcomes import compare_label, compare_outcome, guessing_accuracy
from playtype.strategies.describe.profiles import marks

SIZES, NAMES = [22, 21, 24], ["one", "two", "three"]
LABELS = np.repeat([0, 1, 2], SIZES)


def with_moments(name, *moments):
    """Values whose mean and standard deviation in each of the paper's groups are exactly those given."""
    parts = [
        mean + sd * stats.zscore(np.arange(n), ddof=1) for n, (mean, sd) in zip(SIZES, moments, strict=True)
    ]
    return pd.Series(np.concatenate(parts), name=name)


def paper_pairs(values):
    pairs = compare(values, "numeric", LABELS, NAMES, "paper", 0)["pairs"]
    return {(pair["first"], pair["second"]): pair for pair in pairs}


def test_the_papers_ages():
    pairs = paper_pairs(with_moments("age", (25, 8), (24, 4.5), (34.4, 15.8)))
    for first, t, df, p in [("one", -2.5765, 34.69, 0.00720), ("two", -3.0848, 27.19, 0.00232)]:
        pair = pairs[first, "three"]
        assert (round(pair["t"], 4), round(pair["df"], 2), round(pair["p"], 5)) == (t, df, p)


def test_the_papers_salaries():
    pairs = paper_pairs(with_moments("salary", (3.2, 2), (3.5, 2.3), (2.3, 1.6)))
    assert [
        (round(pairs[first, "three"]["p"], 5), pairs[first, "three"]["significant"])
        for first in ("two", "one")
    ] == [
        (0.02642, True),
        (0.05078, False),
    ]


@pytest.mark.filterwarnings("error")
def test_a_pair_is_tested_unless_both_are_constant():
    values = pd.Series(np.concatenate([np.full(22, 0.1), np.full(21, 0.1), np.arange(24)]), name="dose")
    pairs = paper_pairs(values)
    assert list(pairs) == [("one", "three"), ("two", "three")]
    assert pairs["one", "three"]["df"] == pytest.approx(23)


def test_the_papers_genders():
    gender = pd.Series(
        np.repeat(["m", "f", None, "m", "f", "m", "f"], [5, 14, 3, 13, 8, 11, 13]), name="gender"
    )
    found = compare(gender, "nominal", LABELS, NAMES, "default", 0)
    assert (round(found["statistic"], 4), round(found["p"], 5), round(found["effect"], 4)) == (
        5.1026,
        0.07798,
        0.2824,
    )
    assert (found["counts"], found["significant"], found["pairs"]) == (
        [[14, 5], [8, 13], [13, 11]],
        False,
        [],
    )


def test_the_papers_marks():
    assert marks([2.5, 10.6, 2.8]) == ["", "++", "+"]
    assert marks([28.7, 28, 20.3]) == ["++", "+", ""]
    assert marks([7.7, 12.6, 5.2]) == ["+", "++", ""]
    assert marks([4.5, 3, 1.3]) == ["++", "+", ""]


def test_small_tables_get_an_exact_test():
    table = np.array([[7, 1], [1, 7]])
    found = nominal_test(table)
    assert found.test.startswith("exact")
    assert found.p == pytest.approx(stats.fisher_exact(table).pvalue, abs=0.003)


def test_the_exact_test_follows_its_seed():
    table = np.array([[4, 2, 1], [2, 3, 5]])
    assert nominal_test(table, seed=1) == nominal_test(table, seed=1) != nominal_test(table, seed=2)


def test_small_cells_cannot_be_read_or_worked_out():
    values = pd.Series(np.repeat([*"abc", *"abc", *"abcz"], [2, 8, 12, 7, 7, 7, 8, 8, 7, 1]), name="town")
    found = compare(values, "nominal", LABELS, NAMES, "default", 0)
    assert found["levels"] == ["a", "b", "c", "(other)"]
    assert found["counts"][0] == [None, None, 12, None]
    assert found["counts"][1] == [7, 7, 7, None]
    assert found["counts"][2] == [8, 8, None, None]
    few = compare(
        pd.Series([31.0] * 4 + [np.nan] * 18 + list(range(45)), name="age"),
        "numeric",
        LABELS,
        NAMES,
        "paper",
        0,
    )
    assert (few["players"][0], few["means"][0], len(few["pairs"])) == (None, None, 1)


def test_attributes_get_the_test_of_their_kind_and_a_correction():
    random = np.random.default_rng(0)
    age, grade = random.normal(30 + 3 * LABELS, 5), random.integers(1, 5, 67)
    table = pd.DataFrame({"age": age, "grade": pd.Categorical(grade, ordered=True), "same": 1.0})
    found = compare_attributes(
        table, {"age": "numeric", "grade": "ordinal", "same": "numeric"}, LABELS, NAMES
    )
    welch = stats.f_oneway(*(age[label == LABELS] for label in range(3)), equal_var=False).pvalue
    ranks = stats.kruskal(*(grade[label == LABELS] for label in range(3))).pvalue
    assert [one["p_corrected"] for one in found] == pytest.approx([2 * welch, ranks, None])
    assert holm([0.04, 0.01, 0.03]) == pytest.approx([0.06, 0.03, 0.06])


def test_an_outcome_that_the_baseline_accounts_for_is_not_claimed():
    random = np.random.default_rng(1)
    before = pd.Series(2.0 * LABELS + random.normal(size=67), name="pre")
    after = pd.Series(before + random.normal(0, 0.5, 67), name="post")
    found = compare_outcome(after, before, LABELS, NAMES)
    small = np.column_stack([np.ones(67), before])
    errors = [
        np.linalg.lstsq(design, after)[1][0]
        for design in (small, np.column_stack([small, np.eye(3)[LABELS, 1:]]))
    ]
    assert found["adjusted"]["p"] == pytest.approx(stats.f.sf((errors[0] / errors[1] - 1) * 63 / 2, 2, 63))
    assert (found["raw"]["significant"], found["adjusted"]["significant"]) == (True, False)
    assert "no clear difference" in found["sentence"]
    passed = pd.Series(np.where(before + random.normal(size=67) > 2, "yes", "no"), name="passed")
    assert compare_label(passed, None, LABELS, NAMES, 0)["significant"]
    assert not compare_label(passed, before, LABELS, NAMES, 0)["significant"]


def test_guessing_a_label_leaves_each_player_out():
    assert guessing_accuracy(np.array([[40, 10], [10, 40]])) == pytest.approx(0.8)
    assert guessing_accuracy(np.array([[1, 0], [0, 1], [1, 0], [0, 1]])) == 0
