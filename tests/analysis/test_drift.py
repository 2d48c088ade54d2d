import json
import shutil

import numpy as np
import pandas as pd
import pytest
from analysis.made import model, rule
from commands import playtype
from scipy import stats

from playtype import PlaytypeError, Study, load_model, validate
from playtype.analysis.drift.detection import detect_drift
from playtype.analysis.drift.shifts import measure_shift
from playtype.analysis.drift.training_folder import Training
from playtype.features.table_votes import fires

THREE_RULES = model(
    rule("C", "a > 0.8"), rule("C", "b > 0.8"), rule("Not C", "a <= 0.8", "b <= 0.8", "c <= 1")
)


def batch(seed, players=300, reasons="ab"):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(players, 3)), columns=list("abc"))
    conqueror = (table[list(reasons)] > 0.8).any(axis=1) != (rng.random(players) < 0.1)
    return table, pd.Series(np.where(conqueror, "C", "Not C"))


def compare(before, after, judge=THREE_RULES, candidates=3):
    def verdicts(table):
        return fires(judge.file.rule_set.rules[0], table).astype(str)

    training = Training(*before, pd.Series(verdicts(before[0])), {}, candidates, [])
    table, labels = after
    found = detect_drift(
        judge.classifier, training, table[judge.file.rule_set.features], pd.Series(verdicts(table)), labels, 0
    )
    assert json.loads(json.dumps(found, allow_nan=False)) == found
    return found


def fallen(found):
    return [each["number"] for each in found["rules"] if each["fallen"]]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("still_matters", "broken"), [("b", 1), ("a", 2)])
def test_planted_drift_names_the_right_rule(seed, still_matters, broken):
    found = compare(batch(seed), batch(100 + seed, reasons=still_matters))
    assert fallen(found) == [broken]
    assert f"Rule {broken} no longer holds" in found["findings"][1]
    assert not any(feature["drifted"] for feature in found["features"])


def test_a_moved_feature_is_named_with_its_rules_and_needs_no_labels():
    table, labels = batch(1)
    found = compare(batch(0), (table.assign(a=table["a"] + 0.7), labels.where(labels == "none")))
    assert [(each["name"], each["rules"]) for each in found["features"] if each["drifted"]] == [("a", [1, 3])]
    assert found["verdicts"]["drifted"]
    assert found["labels"] is found["rules"][0]["p"] is None


@pytest.mark.parametrize(("every", "said"), [(2, "“missing” went from 0% to 50%"), (100, "its median went")])
def test_a_shift_is_told_by_its_median_unless_it_is_mostly_in_what_is_missing(every, said):
    table, labels = batch(1)
    moved = table.assign(a=(table["a"] + 0.7).mask(table.index % every == 0))
    findings = compare(batch(0), (moved, labels))["findings"]
    assert any(line.startswith(f"The feature a has drifted: {said}") for line in findings)


def test_a_condition_that_weakens_is_named_though_its_rule_still_holds():
    found = compare(batch(0, 600), batch(1, 600, "b"), model(rule("Not C", "a <= 0.8", "b <= 0.8")))
    assert (fallen(found), [each["feature"] for each in found["weakened"]]) == ([], ["a"])


def test_a_rarer_class_is_not_blamed_on_the_rules():
    table, labels = batch(1, 6000)
    kept = (labels != "C") | (labels.index % 6 == 0)
    found = compare(batch(0, 2000), (table[kept], labels[kept]))
    assert found["labels"]["drifted"]
    assert found["rules"][0]["confidence"][1] < 0.7
    assert not fallen(found)


def test_undrifted_batches_are_seldom_accused():
    assert sum(compare(batch(seed, 100), batch(1000 + seed, 100))["found"] for seed in range(100)) <= 5


def test_the_luckiest_rule_on_noise_is_not_said_to_have_fallen():
    rng, claims = np.random.default_rng(0), 0

    def noise(players):
        table = pd.DataFrame(rng.random((players, 40))).add_prefix("f")
        return table, pd.Series(rng.choice(["C", "Not C"], players))

    for _ in range(40):
        table, labels = noise(100)
        hits = table.to_numpy()[:, :, None] > np.arange(1, 10) / 10
        lead = np.tensordot(np.where(labels == "C", 1, -1), hits, 1) / np.sqrt(hits.sum(axis=0) + 1)
        feature, cut = np.unravel_index(lead.argmax(), lead.shape)
        found = compare((table, labels), noise(2000), model(rule("C", f"f{feature} > {(cut + 1) / 10}")), 40)
        assert found["rules"][0]["confidence"][0] > found["rules"][0]["confidence"][1]
        claims += found["found"]
    assert claims <= 2


@pytest.mark.parametrize(
    "change", [lambda x: 2 * x, lambda x: x.mask(x.index % 5 == 0), lambda x: x * np.nan, lambda x: 0 * x]
)
def test_changes_in_spread_and_in_what_is_missing(change):
    found = measure_shift("a", "a", batch(0, 500)[0]["a"], change(batch(1, 500)[0]["a"]), [], 0)
    assert found["p"] < 0.001
    assert sum(found["training"]) == pytest.approx(sum(found["new"])) == 1


def test_text_is_compared_by_chi_square_with_rare_values_pooled():
    before, after = pd.Series(["x"] * 60 + ["y"] * 40), pd.Series(["x"] * 30 + ["y"] * 70)
    found = measure_shift("t", "t", before, after, [], 0)
    assert found["p"] == pytest.approx(stats.chi2_contingency([[60, 40], [30, 70]], correction=False).pvalue)
    assert found["distance"] == pytest.approx(0.3)
    assert measure_shift("t", "t", before, after.replace({"x": "z"}).shift(-28), [], 0)["bins"] == [
        "missing",
        "x",
        "y",
        "(other)",
    ]


def players(seed, prefix, **changes):
    table, labels = batch(seed, **changes)
    return table.assign(player=[f"{prefix}{n}" for n in table.index], type=labels.replace("Not C", "Manager"))


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """Its ids look like formulas, so the folder has them with an apostrophe."""
    folder = tmp_path_factory.mktemp("trained")
    Study.from_table(players(0, "=old"), label="type", target="C").analyze(k=2).save(folder)
    return folder


def test_players_who_were_trained_on_are_left_out(trained):
    new = players(1, "new")
    both = validate(trained, Study.from_table(pd.concat([players(0, "=old")[:50], new])), training=trained)
    alone = validate(trained, Study.from_table(new), training=trained)
    assert both.summary["input"]["not_scored"] == {"trained on": 50}
    assert "trained on 50 of these 350 players" in both.findings[0]
    assert both.players["trained_on"].sum() == 50
    assert both.summary["performance"] == alone.summary["performance"]
    assert both.summary["drift"] == alone.summary["drift"]
    assert not alone.summary["drift"]["found"]


def test_ids_that_are_used_again_are_told_from_people_who_return(trained):
    others, returning = players(1, "=old"), players(1, "=old").assign(type=players(0, "")["type"])
    assert validate(trained, Study.from_table(others), training=trained).summary["input"]["scored"] == 300
    assert validate(trained, Study.from_table(returning), training=trained).summary["input"]["scored"] == 0


def test_numbered_rows_are_recognised_by_what_they_hold(trained):
    rows = pd.concat([players(1, ""), players(0, "")[::-10]]).drop(columns="player").reset_index(drop=True)
    assert validate(trained, Study.from_table(rows), training=trained).summary["input"]["trained_on"] == 30


def test_planted_drift_with_learned_rules(trained):
    found = validate(trained, Study.from_table(players(1, "new", reasons="a")), training=trained).summary[
        "drift"
    ]
    rules = load_model(trained).file.rule_set.rules
    named = fallen(found) + [number for each in found["weakened"] for number in each["rules"]]
    assert named
    assert all("b" in {test.feature for test in rules[number - 1].conditions} for number in named)


def test_tuning_a_model_is_not_drift(trained):
    tuned = load_model(trained).with_setting(votes=["inverse_first"])
    found = validate(tuned, Study.from_table(players(0, "=old")), training=trained).summary
    assert found["drift"]["verdicts"]["distance"] == 0
    assert found["performance"] is None


def test_mistakes_with_the_training_folder(trained, tmp_path):
    study = Study.from_table(players(1, "new"))
    with pytest.raises(PlaytypeError, match=r"results.json.*folder that analyze wrote"):
        validate(trained, study, training=tmp_path)
    copy = shutil.copytree(trained, tmp_path / "copy")
    (copy / "players.csv").write_text("something,else\n1,2\n")
    with pytest.raises(PlaytypeError, match="not as analyze wrote them"):
        validate(trained, study, training=copy)
    with pytest.raises(PlaytypeError, match="needs the column 'a'"):
        validate(trained, Study.from_table(players(1, "new").drop(columns="a")))


def test_saving_beside_the_analysis_leaves_it_alone(trained, tmp_path):
    folder = shutil.copytree(trained, tmp_path / "both")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    found = validate(folder, Study.from_table(players(1, "newcomer", reasons="a")), training=folder)
    found.save(folder)
    assert "newcomer" not in found.save(folder).read_text(encoding="utf-8")
    assert all(path.read_bytes() == content for path, content in before.items())
    assert json.loads((folder / "validation.json").read_text())["performance"] == found.summary["performance"]
    assert len(pd.read_csv(folder / "validation-players.csv")) == 300


def test_the_command(trained, tmp_path):
    players(1, "new", reasons="a").to_csv(table := tmp_path / "new.csv", index=False)
    arguments = "validate", trained / "model.json", "--table", table, "--training", trained
    summary = json.loads(playtype(*arguments, "--json", "-o", tmp_path / "out").out)
    assert summary["drift"]["found"]
    assert [result["name"] for result in summary["settings"]] == [
        "equal",
        "weighted",
        "first",
        "inverse_first",
    ]
    assert (tmp_path / "out" / "validation.html").is_file()
    printed = playtype(*arguments).out
    assert all(line in printed for line in summary["findings"])
    assert f"{summary['performance']['balanced_accuracy']:.1%}" in printed.partition("\n* weighted")[2][:60]
