"""Every real log and table, from ``init`` and ``analyze`` to the live classifier."""

import json
from itertools import product

import generated
import numpy as np
import pandas as pd
import pytest
from commands import playtype

from playtype import Study, load_model
from playtype.api.measuring import measure
from playtype.features.engine.runner import fields_read
from playtype.model.file import SCOPES, VOTES

LOGS = {
    "pyrates": (24_130, ["pyrates", "--players", "pyrates/students.csv", "--label", "post_score > 5"]),
    "pisa": (313_539, ["pisa/events.csv.gz"]),
    "hanabi": (None, ["hanabi", "--players", "hanabi/participants.csv", "--context", "actor = 'ai'"]),
    "waves": (10_000, ["opengamedata/waves_events.tsv.gz"]),
    "magnet": (5_000, ["opengamedata/magnet_events.tsv.gz"]),
    "xapi": (1_442, ["xapi/statements"]),
}


@pytest.fixture(scope="module", params=LOGS)
def analysed(request, data, tmp_path_factory):
    folder, (events, arguments) = tmp_path_factory.mktemp(request.param), LOGS[request.param]
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(data)
        playtype("init", *arguments, "-o", folder / "study.toml")
        direct = playtype("features", *arguments).out
    playtype("analyze", folder / "study.toml", "--k", 3, "-o", folder)
    return folder, events or len(pd.read_csv(data / "hanabi/moves.csv.gz")), direct


def test_the_study_that_init_writes_accounts_for_every_event(analysed):
    folder, events, direct = analysed
    read = json.loads((folder / "results.json").read_text())["input"]
    assert read["events"] + sum(read["left_out"].values()) == events
    assert (folder / "features.csv").read_text(encoding="utf-8") == direct


def mapped_events(study, model, most=2500):
    """The first players' events, as a game would give them."""
    with study._inputs.log.read(*fields_read(model.classifier.program)) as events:
        batch = next(events.batches())
    columns = {name: np.array([*c.names, None], dtype=object)[c.codes] for name, c in batch.texts.items()}
    sizes = np.diff(batch.bounds)
    frame = pd.DataFrame(
        {"player": np.repeat(batch.players, sizes), "session": np.repeat(batch.sessions, sizes)}
    )
    frame = pd.concat([frame, pd.DataFrame(columns, dtype=object), pd.DataFrame(batch.numbers)], axis=1)
    return frame[frame["player"].isin(frame["player"][:most])].to_dict("records")


def assert_live_equals_batch(study, model):
    events = mapped_events(study, model)
    batch = study.classify(model, "segment").set_index(["player", "session", "segment"])
    live = generated.live_verdicts(model.player, events)
    assert len(live) == len(batch.loc[list({event["player"] for event in events})])
    for key, row in zip(live, batch.loc[list(live)].itertuples(), strict=True):
        assert live[key] == (row.prediction, row.score, [*map(int, row.rules.split())])
    for scope, vote in product(SCOPES, VOTES):
        other = model.with_setting(scopes=[scope], votes=[vote])
        assert generated.live_verdicts(other.player, events) == generated.batch_verdicts(other, events)


def test_live_verdicts_equal_batch_ones(analysed):
    folder = analysed[0]
    assert_live_equals_batch(Study.load(folder / "study.toml"), load_model(folder))


def test_live_verdicts_equal_batch_ones_on_the_original_game(data, request):
    study = Study.load(request.config.rootpath / "tests/cowley.toml", logs=[data / "cowley/moves.csv"])
    moves = pd.read_csv(data / "cowley/moves.csv").assign(player="p", session="", event="move")
    events = moves.assign(segment=moves["level"].astype(str)).to_dict("records")
    assert_live_equals_batch(
        study, generated.model(0, measure(study._inputs).program.definitions, events, rules=20)
    )


@pytest.mark.parametrize(
    ("table", "options"), [("opengamedata/crystal_table.csv", []), ("tables/vote.csv", ["--label", "class"])]
)
def test_ready_tables(data, tmp_path, table, options):
    playtype("analyze", "--table", data / table, *options, "--k", 2, "-o", tmp_path)
    playtype("classify", tmp_path, "--table", data / table, "-o", tmp_path / "verdicts.csv")
    verdicts, players = pd.read_csv(tmp_path / "verdicts.csv"), pd.read_csv(tmp_path / "players.csv")
    assert verdicts[["player", "prediction"]].equals(players[["player", "prediction"]])
    assert "class" not in pd.read_csv(tmp_path / "features.csv")
    assert "cannot be exported" in playtype("export", tmp_path, "--to", "lua", expect=2).err
