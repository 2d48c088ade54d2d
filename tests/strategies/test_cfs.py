import json

import numpy as np
import pandas as pd
import pytest

from playtype import CFS
from playtype.strategies.describe.cfs import cut_points, symmetric_uncertainty

TABLES = ["churn", "credit_g", "glass", "hpc", "iris", "pima", "soybean", "vote", "wdbc", "wine"]
WEATHER = pd.DataFrame(
    {
        "outlook": list("ssorrrossrsoor"),
        "temperature": list("hhhmcccmcmmmhm"),
        "humidity": list("hhhhnnnhnnnhnh"),
        "wind": list("ftfffttfffttft"),
    }
)
PLAY = list("nnyyynynyyyyyn")


@pytest.mark.parametrize("name", TABLES)
def test_selects_what_weka_selects(data, name):
    expected = json.loads((data / "tables/expected.json").read_text())[name]
    table = pd.read_csv(
        data / f"tables/{name}.csv",
        dtype=dict.fromkeys(expected["categorical"], "str"),
        keep_default_na=False,
        na_values=[""],
    )
    X, y = table.iloc[:, 1:-1], table.iloc[:, -1]
    for variant in ("best_first", "locally_predictive"):
        found = CFS(locally_predictive=variant == "locally_predictive").fit(X, y)
        assert list(found.get_feature_names_out()) == expected["cfs"][variant]["selected"]
        assert found.merit_ == pytest.approx(expected["cfs"][variant]["merit"], abs=1e-6)
    for column, cuts in expected["cfs"]["cut_points"].items():
        assert cut_points(X[column].to_numpy(dtype=float), pd.factorize(y)[0]) == pytest.approx(cuts)


def test_weather_by_hand():
    plain = CFS(locally_predictive=False).fit(WEATHER, PLAY)
    assert plain.relevance_ == pytest.approx([0.1960, 0.0234, 0.1565, 0.0500], abs=5e-5)
    assert list(plain.get_feature_names_out()) == ["outlook", "humidity"]
    assert plain.merit_ == pytest.approx(0.2473, abs=5e-5)


def test_a_feature_unrelated_to_a_selected_one_counts_as_redundant():
    codes = WEATHER.apply(lambda column: pd.factorize(column)[0])
    assert symmetric_uncertainty(codes.wind.values, codes.outlook.values) == pytest.approx(0.0047, abs=5e-5)
    assert symmetric_uncertainty(codes.wind.values, codes.humidity.values) == 0
    assert list(CFS().fit(WEATHER, PLAY).get_feature_names_out()) == ["outlook", "humidity"]


def test_selects_nothing_from_constant_or_empty_columns():
    X = np.column_stack([np.ones(10), np.full(10, np.nan)])
    found = CFS().fit(X, [0, 1] * 5)
    assert not found.get_support().any()
    assert found.merit_ == 0
