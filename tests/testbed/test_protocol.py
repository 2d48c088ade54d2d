"""The protocol and its folder, with whole games played as fast as the engine runs."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

import playtype
from playtype import PlaytypeError
from playtype.cli import testbed
from playtype.testbed.game.maze import LEFT, RIGHT, cell_at
from playtype.testbed.records import Background, Protocol
from playtype.testbed.server.judge import load_maze_model
from playtype.testbed.server.lab import Lab
from playtype.testbed.server.messages import Described, Keys, Step
from playtype.testbed.server.study_folder import StudyFolder
from playtype.testbed.simulations.maze_study import simulate

SAVED = Path(__file__).with_name("format1")


def lab_in(folder, model=None, **protocol):
    return Lab(StudyFolder(folder), Protocol(**protocol), model)


def enrol(lab):
    token, visit = lab.enrol("Agreed words")
    visit.receive(Step(type="answers_done"))
    visit.receive(Described(type="background", background=Background(age=40)))
    return token, visit


def hold(visit, *directions):
    visit.receive(Keys(type="keys", held=list(directions)))
    visit.advance(250)


def lose(visit):
    visit.receive(Step(type="play"))
    while visit.keyboard:
        hold(visit, LEFT)
        hold(visit)


def win_level(visit):
    visit.receive(Step(type="play"))
    visit.keyboard.level.dots, visit.keyboard.level.pills = {cell_at(11, 14)}, set()
    hold(visit, RIGHT)


def play_two_levels(visit):
    win_level(visit)
    lose(visit)


def test_two_practice_games_come_first_and_a_short_game_does_not_count(tmp_path):
    _, visit = enrol(lab_in(tmp_path))
    for play in (lose, play_two_levels, play_two_levels, lose, play_two_levels, play_two_levels):
        play(visit)
    assert visit.page()["counted"] == {"practice": 2, "test": 2}
    log = pd.concat(map(pd.read_csv, sorted(tmp_path.glob("logs/*.csv"))))
    ends = log.groupby("game").last()
    assert ends["phase"].tolist() == ["practice"] * 3 + ["test"] * 3
    assert ends["counted"].tolist() == [0, 1, 1, 0, 1, 1]
    assert set(ends["event"]) == {"death"} and set(ends["lives"]) == {0}
    used = playtype.Study.load(tmp_path / "study.toml").features(by="segment")
    assert used[["session", "segment"]].to_numpy().tolist() == [
        ["5", "1"],
        ["5", "2"],
        ["6", "1"],
        ["6", "2"],
    ]
    assert used["lives_lost"].tolist() == [0, 5, 0, 5]


def test_the_verdict_shown_is_the_batch_verdict_even_after_a_restart(tmp_path, bot_results):
    model = load_maze_model(bot_results / "model.json")
    token, visit = enrol(lab_in(tmp_path, model, practice_games=1))
    for play in (play_two_levels, play_two_levels, lose, win_level):
        play(visit)
    visit = lab_in(tmp_path, model).find(token)
    lose(visit)
    verdict = visit.page()["verdict"]
    (batch,) = playtype.Study.load(tmp_path / "study.toml").classify(model).to_dict("records")
    assert (verdict["label"], verdict["score"]) == (batch["prediction"], batch["score"])
    assert len(verdict["reasons"]) == len(batch["rules"].split())


def test_a_model_of_another_game_is_refused(tmp_path, bot_results):
    (tmp_path / "model.json").write_text((bot_results / "model.json").read_text().replace("counted", "jumps"))
    with pytest.raises(PlaytypeError, match=r"not a model of the maze game.*jumps"):
        load_maze_model(tmp_path / "model.json")


def test_a_stop_between_saving_a_lost_game_and_its_record_loses_nothing(tmp_path):
    token, visit = enrol(lab_in(tmp_path))
    (record,) = tmp_path.glob("records/*")
    before = record.read_bytes()
    play_two_levels(visit)
    record.write_bytes(before)
    assert lab_in(tmp_path).find(token).page() == visit.page()


def test_a_level_that_cannot_be_saved_is_kept_until_it_can(tmp_path):
    _, visit = enrol(lab_in(tmp_path))
    (tmp_path / "logs").rmdir()
    (tmp_path / "logs").touch()
    with pytest.raises(PlaytypeError, match="Cannot write"):
        win_level(visit)
    (tmp_path / "logs").unlink()
    visit.advance(0)
    assert (visit.stage, len(pd.read_csv(*tmp_path.glob("logs/*.csv")))) == ("interval", 2)


def test_a_researchers_edits_stay_and_a_lost_table_is_written_again(tmp_path):
    enrol(lab_in(tmp_path))
    table = tmp_path / "participants.csv"
    pd.read_csv(table).assign(room="Café").to_csv(table, index=False, encoding="utf-8-sig")
    (tmp_path / "study.toml").write_text("# mine")
    enrol(lab_in(tmp_path))
    assert pd.read_csv(table)["room"].fillna("").tolist() == ["Café", ""]
    assert (tmp_path / "study.toml").read_text() == "# mine"
    table.write_text("player;age\n")
    with pytest.raises(PlaytypeError, match="Move it away"):
        StudyFolder(tmp_path)
    table.unlink()
    StudyFolder(tmp_path)
    assert pd.read_csv(table)["age"].tolist() == [40, 40]


def test_people_and_bots_never_share_a_folder(tmp_path):
    StudyFolder(tmp_path / "people")
    with pytest.raises(PlaytypeError, match="will not be replaced"):
        simulate(tmp_path / "people", count=1)
    simulate(tmp_path / "bots", count=1)
    with pytest.raises(PlaytypeError, match="not from a test bed study with people"):
        StudyFolder(tmp_path / "bots")


def test_a_folder_in_format_1_still_opens_and_a_newer_one_is_refused(tmp_path):
    shutil.copytree(SAVED, tmp_path, dirs_exist_ok=True)
    visit = lab_in(tmp_path).find("token-of-a-test")
    assert (visit.stage, visit.page()["points"], visit.participant.answers) == ("interval", 10, {"q1": 3})
    lose(visit)
    assert visit.page()["counted"]["practice"] == 1
    (record,) = tmp_path.glob("records/*")
    record.write_text(record.read_text().replace('"format": 1', '"format": 99'))
    with pytest.raises(PlaytypeError, match="newer playtype"):
        lab_in(tmp_path).find("token-of-a-test")


def test_a_missing_extra_is_a_clear_message(monkeypatch):
    monkeypatch.setattr(testbed, "find_spec", lambda name: None)
    assert "testbed extra" in str(CliRunner().invoke(testbed.app, ["serve"]).exception)
