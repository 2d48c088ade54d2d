import json
from collections import Counter
from random import Random

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import playtype
from playtype.testbed.game.move_log import Move
from playtype.testbed.simulations import arcade, investigation, maze_study
from playtype.testbed.simulations.bots import TYPICAL, Bot

SOME_MOVE = Move(*[2] * len(Move._fields))


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "write", [investigation.simulate, arcade.simulate, lambda *a, **k: maze_study.simulate(*a, count=2, **k)]
)
def test_a_seed_fixes_the_files_and_an_earlier_simulation_is_replaced(tmp_path, write):
    study = write(tmp_path, seed=0)
    assert playtype.Study.load(study)._inputs.settings.simulated
    first = contents(tmp_path)
    write(tmp_path, seed=1)
    assert contents(tmp_path) != first
    write(tmp_path, seed=0)
    assert contents(tmp_path) == first


def test_a_users_own_log_or_edited_study_is_never_replaced(tmp_path):
    study = maze_study.simulate(tmp_path, count=1)
    for own in (tmp_path / "logs" / "mine.csv", study):
        own.write_text("mine")
        before = contents(tmp_path)
        with pytest.raises(playtype.PlaytypeError, match=own.name):
            maze_study.simulate(tmp_path, count=1, seed=2)
        assert contents(tmp_path) == before
        own.unlink()


def test_the_investigation_has_the_papers_shape_and_its_strategies_can_be_found(tmp_path):
    study = playtype.Study.load(investigation.simulate(tmp_path))
    table = study.features(wide=True).set_index("player")
    truth = pd.Series({player: name for player, (name, _) in investigation.true_strategies().items()})[
        table.index
    ]
    assert len(list(tmp_path.glob("logs/*.xml"))) == 80
    assert Counter(truth) == {"thorough": 22, "photographer": 21, "hurried": 24}
    assert sum("@" in name and table[name].std() > 0 for name in table) == 19
    means = table.groupby(truth)[["photo@3", "inspection@1", "inspection@3", "pester@1"]].mean()
    paper = [[2.8, 20.3, 5.2, 1.3], [10.6, 28, 12.6, 3], [2.5, 28.7, 7.7, 4.5]]
    assert means.to_numpy() == pytest.approx(np.array(paper), rel=0.2, abs=0.9)
    found = study.analyze().players.set_index("player")["strategy"]
    assert adjusted_rand_score(truth, found[truth.index]) > 0.9


def test_the_arcade_logs_need_no_study_file(tmp_path):
    arcade.simulate(tmp_path)
    found = playtype.Study.from_files(tmp_path / "logs").analyze().players.set_index("player")["strategy"]
    assert len(found) == 150
    assert adjusted_rand_score(found.index.map(arcade.true_styles()), found) > 0.7


def test_bots_come_in_the_papers_proportions_with_skill_apart_from_style():
    assert Counter(maze_study.true_types(100).values()) == {
        "Conqueror": 45,
        "Manager": 24,
        "Wanderer": 19,
        "Participant": 12,
    }
    random = Random(0)
    bots = {name: [Bot.of_type(name, random) for _ in range(500)] for name in TYPICAL}
    assert [np.mean([bot.skill for bot in group]) for group in bots.values()] == pytest.approx(
        [0.5] * 4, abs=0.03
    )
    conquerors, managers = (
        np.array([bot.style.aggression for bot in bots[name]]) for name in list(TYPICAL)[:2]
    )
    assert 0.6 < np.mean(conquerors > managers) < 0.9


def test_validation_bots_are_new_and_play_three_test_games(tmp_path):
    maze_study.simulate_validation(tmp_path, count=2)
    log = pd.concat(map(pd.read_csv, tmp_path.glob("logs/*.csv"))).query("counted == 1")
    assert (log.groupby("player")["game"].nunique() >= 3).tolist() == [True, True]
    assert not set(log["player"]) & set(maze_study.true_types(100))


def test_the_bots_answers_mostly_give_their_type(tmp_path, monkeypatch):
    monkeypatch.setattr(Bot, "play", lambda bot, random: [SOME_MOVE])
    people = pd.read_csv(maze_study.simulate(tmp_path).with_name("participants.csv"))
    assert people["type"].count() == 100
    assert 0.8 < (people["type"] == people["player"].map(maze_study.true_types(100))).mean() < 1


def test_the_bots_study_says_so_and_tests_twelve_hypotheses(bot_results):
    results = json.loads((bot_results / "results.json").read_text())
    assert results["simulated"]
    assert len(results["hypotheses"]["tests"]) == 12


def test_groups_with_different_seeds_share_no_id():
    assert len({player for seed in (0, 1, 11) for player in maze_study.true_types(1200, seed)}) == 3600
