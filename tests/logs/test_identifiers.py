"""Columns that identify something are passed over alike in logs, ready tables and players tables."""

import numpy as np
import pandas as pd
import pytest

from playtype import Study

RANDOM = np.random.default_rng(0)
PLAYERS = [f"p{n}" for n in range(60)]


@pytest.mark.parametrize(
    ("name", "measures"),
    [("client_ip", False), ("homeZip", False), ("signup date", False), ("damage_per_second", True)],
)
def test_a_name_means_the_same_in_every_kind_of_table(name, measures):
    log = pd.DataFrame({"player": PLAYERS * 5, "event": "e", name: RANDOM.random(300)})
    assert any(column.startswith("mean_") for column in Study.from_events(log).features()) == measures
    split = np.arange(60) % 2 * 50 + RANDOM.random(60)
    table = pd.DataFrame({"player": PLAYERS, "noise": RANDOM.random(60), name: split})
    assert (name in Study.from_table(table).analyze(k=2).summary["strategies"]["features"]) == measures
    people = Study.from_events(log, players=table).analyze(k=1).summary["input"]["people"]
    assert (name not in people["left_out"]) == measures


def test_a_guessed_id_column_with_a_repeat_gives_numbered_rows():
    table = pd.DataFrame({"case_id": [*"abcdefghi", "a"], "hours": range(10)})
    assert Study.from_table(table).features().columns.tolist() == ["player", "hours"]
