"""What each format version stored still opens, and gives the verdict that it gave then."""

import io
import json
import shutil
from contextlib import closing
from pathlib import Path

import pytest
from export import engines

from playtype import PlaytypeError, Study, load_model, validate
from playtype.live.store import Store
from playtype.live.stream import classify_stream
from playtype.model.file import FORMAT

HERE = Path(__file__).parent
VERSIONS = [HERE / str(version) for version in range(1, FORMAT + 1)]


def read(path):
    return json.loads(path.read_text(encoding="utf-8"))


@pytest.mark.parametrize("folder", VERSIONS)
def test_a_saved_player_carries_on(folder):
    player = load_model(folder).player(read(folder / "player.json"))
    for line in (folder / "later.jsonl").read_text().splitlines():
        player.push(json.loads(line))
    verdict = player.verdict()
    assert [verdict.label, verdict.score, verdict.rules] == read(folder / "verdict.json")


@pytest.mark.parametrize("folder", VERSIONS)
def test_a_saved_stream_carries_on(folder, tmp_path):
    sink = io.StringIO()
    with closing(Store(load_model(folder), shutil.copy(folder / "stream.db", tmp_path))) as store:
        classify_stream(store, io.BytesIO((folder / "later.jsonl").read_bytes()), sink)
    last = json.loads(sink.getvalue().splitlines()[-1])
    assert [last["prediction"], last["score"], last["rules"]] == read(folder / "verdict.json")


@pytest.mark.parametrize("folder", VERSIONS)
@pytest.mark.parametrize("engine", engines.ENGINES)
def test_a_player_saved_by_an_export_carries_on(engine, folder, tmp_path, tool):
    """Each state was saved in a second session, after a revisit. The later events revisit its segments."""
    later, verdicts = (
        [json.loads(line) for line in (folder / "exports" / name).read_text().splitlines()]
        for name in ("later.jsonl", "verdicts.jsonl")
    )
    saved = (folder / "exports" / f"{engines.ENGINES[engine][0]}.txt").read_text()
    script = ["restore", "verdict", *later, "end"]
    (answers,) = engines.run(engine, [(load_model(folder), script)], tmp_path, tool, saved)
    assert answers == [engines.Seen(**verdict) for verdict in verdicts]


@pytest.mark.parametrize("folder", VERSIONS)
def test_a_study_file_opens(folder):
    assert len(Study.load(folder / "study.toml")._inputs.settings.categories) == 7


@pytest.mark.parametrize("folder", VERSIONS)
def test_an_output_folder_still_serves_for_validation(folder):
    """It was written from the simulated players in events.csv, and from their types."""
    study = Study.from_files(folder / "events.csv", players=folder / "output/players.csv", label="label")
    found = validate(folder / "output", study, training=folder / "output").summary
    assert found["input"]["trained_on"] == found["drift"]["training_players"] == 24
    assert found["drift"]["verdicts"]["distance"] == 0
    assert not found["drift"]["found"]


def test_a_newer_output_folder_is_refused(tmp_path):
    output = shutil.copytree(VERSIONS[-1] / "output", tmp_path / "output")
    (output / "results.json").write_text(json.dumps(read(output / "results.json") | {"format": 99}))
    with pytest.raises(PlaytypeError, match="newer playtype"):
        validate(output, Study.from_files(VERSIONS[-1] / "events.csv"), training=output)


def changed(path, value):
    def change(model):
        *parents, key = path
        for part in parents:
            model = model[part]
        model[key] = value

    return change


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (changed(["format"], FORMAT + 1), "newer release"),
        (changed(["format"], "1"), "not a playtype model"),
        (changed(["rule_set", "rules", 0, "label"], "z"), "not one of the classes"),
        (changed(["rule_set", "rules", 0, "weight"], float("nan")), "finite"),
        (changed(["rule_set", "rules", 0, "conditions", 0, "feature"], "gone"), "does not define"),
        (changed(["rule_set", "start"], []), "starting score"),
        (
            changed(["definitions", "features", "rises", "expr"], "__import__('os')"),
            "not part of the feature language",
        ),
        (changed(["setting", "votes"], []), "at least 1"),
    ],
)
def test_a_newer_or_damaged_model_is_refused(tmp_path, change, message):
    model = read(VERSIONS[-1] / "model.json")
    change(model)
    (tmp_path / "model.json").write_text(json.dumps(model))
    with pytest.raises(PlaytypeError, match=message):
        load_model(tmp_path)


def test_a_cut_off_model_and_a_damaged_state_are_refused(tmp_path):
    (tmp_path / "model.json").write_bytes((VERSIONS[-1] / "model.json").read_bytes()[:500])
    with pytest.raises(PlaytypeError, match="damaged"):
        load_model(tmp_path)
    model, state = load_model(VERSIONS[-1]), read(VERSIONS[-1] / "player.json")
    for change, message in (
        ({"clock": {}}, "damaged"),
        ({"format": 99}, "newer"),
        ({"model": "x"}, "another model"),
    ):
        with pytest.raises(PlaytypeError, match=message):
            model.player(state | change)
