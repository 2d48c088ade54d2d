"""Studies as people really write them: ids in filters, answers in the logs, and awkward names."""

import json

import numpy as np
import pandas as pd
import pytest
from commands import playtype

from playtype import PlaytypeError, Study, validate
from playtype.common.spreadsheets import write_csv
from playtype.program.definitions import for_anyone

PEOPLE = pd.DataFrame({"user_id": [f"kid{n:02}" for n in range(30)], "type": ["walker", "jumper"] * 15})
LOG = pd.DataFrame(
    [
        (name, "jump" if step < (8 if type == "jumper" else 2) else "walk", step)
        for name, type in PEOPLE.to_numpy()
        for step in range(10)
    ],
    columns=["user_id", "event", "x"],
)


def study(**options):
    features = {"jumps": "count_if(event = 'jump')"}
    return Study.from_events(LOG, **{"players": PEOPLE, "label": "type", "features": features, **options})


@pytest.fixture(scope="module")
def results():
    return study(where="player <> 'kid00' and x >= 1 and user_id not in ('kid01')").analyze()


def test_players_named_in_where_stay_out_of_what_is_shared(results, tmp_path):
    results.save(tmp_path)
    assert len(results.players) == 28
    for name in ("report.html", "results.json", "model.json"):
        assert "kid0" not in (tmp_path / name).read_text(encoding="utf-8")
    assert json.loads((tmp_path / "model.json").read_text())["definitions"]["where"] == "x >= 1"


def test_such_a_model_takes_live_events_with_no_player(results):
    player = results.model.player()
    for step in range(1, 9):
        player.push({"event": "jump", "x": step})
    assert player.end_segment().label == "jumper"


@pytest.mark.parametrize(
    ("where", "general"),
    [
        ("actor = player", "actor = player"),
        ("player like 'test%'", None),
        ("(a = 1 or b = 2) and not (player = 'ann' and segment = '3') and c", "(a = 1 OR b = 2) AND c"),
    ],
)
def test_only_tests_of_particular_ids_are_dropped(where, general):
    assert for_anyone(where, ["player"]) == general


def test_validate_applies_the_studys_where(results):
    assert len(validate(results.model, study(where="player like 'kid1%'")).players) == 10


def test_a_window_that_the_model_ignores_is_named(results, caplog):
    study(first_segments=2).classify(results.model)
    assert "keeps the first_segments" in caplog.text


def test_a_field_that_the_label_comes_from_is_no_automatic_feature():
    people = PEOPLE.assign(post_score=range(30))
    log = LOG.assign(Post_Score=np.where(LOG["x"] == 9, LOG.index // 10, np.nan))
    assert "mean_Post_Score" in Study.from_events(log).features()
    assert "mean_Post_Score" not in Study.from_events(log, players=people, label="post_score > 5").features()


def test_a_class_cannot_have_the_name_of_a_tie():
    with pytest.raises(PlaytypeError, match="verdict for a tie"):
        study(players=PEOPLE.replace("walker", "undecided")).analyze()


def test_a_tables_column_can_be_called_segment():
    table = PEOPLE.assign(segment=["casual", "core"] * 15, noise=np.arange(30) // 2)
    players = Study.from_table(table, label="type").analyze().players
    assert players["prediction"].tolist() == players["label"].tolist()


def test_a_typo_in_exclude_is_named(caplog):
    study(exclude=["jmups", "*_played"]).features()
    assert caplog.text.count("matches no feature") == 1
    assert "Did you mean 'jumps'" in caplog.text


def test_a_studys_text_is_read_as_the_logs_is():
    names = ["cafe\u0301", "jump ", "a\xa0b"]
    log = pd.DataFrame({"player": "p", "segment": "1.0", "event": names})
    features = {f"f{n}": f"count_if(event = '{name}')" for n, name in enumerate(names)}
    categories = {"wild": ["cafe\u0301*"], "rest": ["*", "! jump"]}
    table = Study.from_events(
        log, features=features, categories=categories, required_segments=[1.0]
    ).features()
    assert table[[*features, *categories]].to_numpy().tolist() == [[1, 1, 1, 1, 2]]
    with pytest.raises(PlaytypeError, match="is null"):
        study(features={"blank": "count_if(screen = '')"})


@pytest.mark.parametrize(
    ("command", "output", "message"), [("features", "x" * 300 + ".csv", "xxx"), ("init", "s.txt", ".toml")]
)
def test_an_unusable_output_name_is_a_plain_mistake(tmp_path, command, output, message):
    LOG.to_csv(tmp_path / "log.csv", index=False)
    assert message in playtype(command, tmp_path / "log.csv", "-o", tmp_path / output, expect=2).err


def test_a_replaced_file_stays_private(tmp_path):
    file = tmp_path / "people.csv"
    file.touch(mode=0o600)
    before = file.stat().st_mode
    write_csv(PEOPLE, file)
    assert file.stat().st_mode == before


def test_classify_takes_a_models_path(results, tmp_path):
    results.save(tmp_path)
    assert study().classify(tmp_path / "model.json")["prediction"].tolist() == PEOPLE["type"].tolist()


def test_an_earlier_result_that_is_now_an_input_is_not_replaced(results, tmp_path):
    results.save(tmp_path)
    ran = playtype("analyze", "--table", tmp_path / "features.csv", "-o", tmp_path, expect=2)
    assert "one of the inputs" in ran.err


def test_the_accuracy_is_that_of_the_setting_that_ships():
    # Only the first of a player's two levels tells their type, so a model that sees the last alone is lost.
    kinds = {f"p{n}": "ab"[n % 2] for n in range(40)}
    rows = [(name, level, kind if level == 1 else "b") for name, kind in kinds.items() for level in (1, 2)]
    players = pd.DataFrame({"player": list(kinds), "type": list(kinds.values())})
    log = pd.DataFrame(rows, columns=["player", "level", "event"])
    study = Study.from_events(log, players=players, label="type", features={"a": "count_if(event = 'a')"})
    assert study.analyze().summary["rules"]["balanced_accuracy"] == 1
    assert study.analyze(setting={"scopes": ["single"]}).summary["rules"]["balanced_accuracy"] == 0.5
