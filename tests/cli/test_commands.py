"""The commands, from the demo to a tuned and exported model."""

import io
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from commands import playtype

OUTPUTS = ["features.csv", "model.json", "players.csv", "report.html", "results.json", "rules.csv"]


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    assert str(folder / "report.html") in playtype("demo", "-o", folder).out
    return folder


@pytest.fixture
def earlier(demo, tmp_path):
    """A folder with an earlier run's output, and a check that it is as it was."""
    folder = tmp_path / "out"
    folder.mkdir()
    for name in OUTPUTS:
        shutil.copy(demo / name, folder)
    return folder, lambda: contents(folder) == {name: (demo / name).read_bytes() for name in OUTPUTS}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_the_demo_finds_its_three_strategies(demo):
    results = json.loads((demo / "results.json").read_text())
    assert (results["strategies"]["structure"], len(results["strategies"]["sizes"])) == ("groups", 3)
    assert (results["input"]["players"], results["rules"]["beats_chance"]) == (67, None)
    page = (demo / "report.html").read_text(encoding="utf-8")
    assert "simulated" in page
    ids = pd.read_csv(demo / "players.csv")["player"]
    assert not [name for name in ids if name in page + (demo / "model.json").read_text()]


def test_the_same_input_gives_the_same_output(demo, earlier):
    folder, untouched = earlier
    playtype("analyze", demo / "study.toml", "-o", folder)
    assert untouched()


def test_classify_gives_the_predictions_of_analyze(demo):
    verdicts = pd.read_csv(io.StringIO(playtype("classify", demo / "model.json", demo / "logs").out))
    assert list(verdicts) == ["player", "prediction", "score", "rules"]
    both = pd.read_csv(demo / "players.csv").merge(verdicts, on="player")
    assert len(both) == 67
    assert both["prediction_x"].equals(both["prediction_y"])
    assert both["score_x"].equals(both["score_y"])


def test_features_go_to_standard_output_or_a_file(demo, tmp_path):
    printed = playtype("features", demo / "study.toml", "--by", "segment").out
    playtype("features", demo / "study.toml", "--by", "segment", "-o", tmp_path / "f.parquet")
    table = pd.read_parquet(tmp_path / "f.parquet")
    assert list(table)[:3] == ["player", "session", "segment"]
    assert pd.read_csv(io.StringIO(printed)).iloc[:, 3:].astype(float).equals(table.iloc[:, 3:])


def test_strategies_and_rules_alone(demo):
    assert len(json.loads(playtype("strategies", demo / "study.toml", "--k", 2, "--json").out)["sizes"]) == 2
    assert "++" in playtype("strategies", demo / "study.toml", "--method", "paper").out
    assert "confidence" in playtype("rules", demo / "study.toml", "--max-conditions", 4).out


def test_a_tuned_model_keeps_its_rules(demo, tmp_path):
    playtype(
        "tune", demo / "model.json", "--scope", "single", "--vote", "equal", "-o", tmp_path / "tuned.json"
    )
    before, after = (json.loads(path.read_text()) for path in (demo / "model.json", tmp_path / "tuned.json"))
    assert (after["rule_set"], after["setting"]["scopes"]) == (before["rule_set"], ["single"])
    assert (
        "'single', 'last3' or 'all'"
        in playtype("tune", demo, "--scope", "most", "-o", tmp_path / "x.json", expect=2).err
    )


@pytest.mark.parametrize("language", ["csharp", "cpp", "javascript", "gdscript", "lua", "python"])
def test_export_replaces_only_its_own_files(demo, tmp_path, language):
    for _ in range(2):
        playtype("export", demo / "model.json", "--to", language, "-o", tmp_path)
    file = next(tmp_path.iterdir())
    file.write_text("import playtype  # my own code")
    playtype("export", demo / "model.json", "--to", language, "-o", tmp_path, expect=2)
    assert file.read_text() == "import playtype  # my own code"


@pytest.mark.parametrize(
    ("files", "arguments", "message"),
    [
        ({}, ["absent.csv"], "absent.csv"),
        ({"log.csv": "player,event\na,jump\nb,run\n"}, ["log.csv", "--player", "playr"], "'player'"),
        ({"log.csv": "player,event\n"}, ["log.csv"], "empty"),
        ({"log.csv": ""}, ["log.csv"], "log.csv"),
        ({"log.csv": "player,event\na,jump\na,run\n"}, ["log.csv"], "player"),
        ({"log.csv": "player,event\na,jump\nb,run\n"}, ["log.csv", "--label", "type"], "--players"),
        ({"s.toml": "[log\n"}, ["s.toml"], "line 1"),
        ({"s.toml": "[log]\nplayr = 'a'\n"}, ["s.toml"], "log.playr: unknown key. Did you mean 'player'?"),
        ({"s.toml": "[log]\nwide = true\n"}, ["s.toml"], "belongs under [analysis]"),
        ({"s.toml": "[features]\na = 'median(x)'\n"}, ["s.toml"], "s.toml: features.a, character 1"),
        ({"s.toml": ""}, ["s.toml"], "names no logs"),
    ],
)
def test_a_mistake_exits_2_and_leaves_earlier_output(
    earlier, tmp_path, monkeypatch, files, arguments, message
):
    folder, untouched = earlier
    monkeypatch.chdir(tmp_path)
    for name, text in files.items():
        Path(name).write_text(text)
    ran = playtype("analyze", *arguments, "-o", folder, expect=2)
    assert message in ran.err.partition("Error: ")[2]
    assert (ran.out, untouched()) == ("", True)


def test_a_file_that_is_not_ours_is_never_replaced(demo, earlier):
    folder, _ = earlier
    (folder / "players.csv").write_text("my own table")
    before = contents(folder)
    assert "players.csv" in playtype("analyze", demo / "study.toml", "-o", folder, expect=2).err
    assert contents(folder) == before
    assert "one of the inputs" in playtype("features", demo, "-o", demo / "participants.csv", expect=2).err


def test_without_rules_the_earlier_model_goes(demo, earlier):
    folder, _ = earlier
    assert "No rules were learned" in playtype("analyze", demo / "study.toml", "--k", 1, "-o", folder).err
    assert sorted(contents(folder)) == ["features.csv", "players.csv", "report.html", "results.json"]


def test_help_imports_no_numeric_library():
    command = [sys.executable, "-X", "importtime", "-m", "playtype", "--help"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    names = {line.split("|")[-1].strip() for line in imported.splitlines()}
    assert "typer" in names
    assert not names & {"numpy", "pandas", "duckdb", "pyarrow", "numba", "scipy", "sklearn"}
