"""The Python interface is what the manual says, and its results have the types that the source declares."""

import json
import re
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints, is_typeddict

import pytest
from commands import playtype as run

import playtype
from playtype import PlaytypeError, Study, validate
from playtype.analysis.results_schema import AnalysisSummary
from playtype.analysis.summary import ValidationSummary
from playtype.testbed.simulations import arcade, investigation

DOCS = Path(__file__).parents[2] / "docs"
MANUAL = "\n".join(page.read_text(encoding="utf-8") for page in DOCS.glob("*.md"))


def faults(value, kind, place):
    """Where a JSON value departs from a type."""
    origin, arguments = get_origin(kind), get_args(kind)
    if is_typeddict(kind) and isinstance(value, dict):
        hints = get_type_hints(kind)
        yield from (f"{place} lacks {key}" for key in kind.__required_keys__ - value.keys())
        for key, item in value.items():
            yield from faults(item, hints[key], f"{place}.{key}") if key in hints else [f"{place} has {key}"]
    elif origin in (Union, UnionType):
        yield from min((list(faults(value, option, place)) for option in arguments), key=len)
    elif origin in (list, dict) and isinstance(value, origin):
        for key, item in value.items() if origin is dict else enumerate(value):
            yield from faults(item, arguments[-1], f"{place}.{key}")
    elif origin is Literal and value in arguments:
        return
    elif kind is not Any and type(value) not in {float: (float, int), None: (NoneType,)}.get(kind, (kind,)):
        yield f"{place} is {value!r:.40}, not {kind}"


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return Study.load(arcade.simulate(tmp_path_factory.mktemp("arcade")))


@pytest.fixture(scope="module")
def results(study):
    return study.analyze()


def test_every_kind_of_result_has_its_declared_type(study, results, tmp_path):
    table = results.features.assign(type=results.players["strategy"])
    claim = {"group": results.strategies["name"][0], "feature": "events", "expect": "higher"}
    paper = Study.load(investigation.simulate(tmp_path / "paper")).analyze(method="paper")
    labelled = Study.from_table(table, label="type", hypotheses=[claim]).analyze()
    for found in (results, paper, labelled, study.analyze(k=1)):
        summary = json.loads(json.dumps(found.summary))
        assert summary["format"] == 1
        assert not list(faults(summary, AnalysisSummary, "results"))
    results.save(tmp_path / "out")
    checked = validate(results.model, study, training=tmp_path / "out").summary
    assert not list(faults(json.loads(json.dumps(checked)), ValidationSummary, "validation"))


def test_a_wrong_result_is_seen(results):
    summary = results.summary | {"simulated": "no", "extra": 1, "input": {"source": "logs"}}
    found = " ".join(faults(summary, AnalysisSummary, "results"))
    assert all(part in found for part in ("simulated is 'no'", "has extra", "input lacks events"))


def test_rules_for_strategies_keep_the_strategies_order(results):
    names = results.strategies["name"].tolist()
    assert names != sorted(names)
    assert results.summary["rules"]["classes"][: len(names)] == names


def test_a_study_shows_only_what_the_manual_does(study):
    shown = {name for name in dir(study) if not name.startswith("_")}
    row = re.findall(r"^\| (`[Ss]tudy\..*?) \|", (DOCS / "commands.md").read_text("utf-8"), re.MULTILINE)
    assert shown == set(re.findall(r"\.(\w+)\(", " ".join(row)))


def test_every_name_in_the_manual_works(study, results):
    owners = {
        "playtype": playtype,
        "study": study,
        "Study": Study,
        "results": results,
        "model": results.model,
    }
    member = r"\.(?!json|toml|md\b|[a-z]+\.\w)(\w*[^\W_])\b"
    named = set(re.findall(rf"(?<![\w./-])({'|'.join(owners)}){member}", MANUAL))
    assert len(named) > 15
    assert [pair for pair in named if not hasattr(owners[pair[0]], pair[1])] == []
    for statement in re.findall(r"^from playtype.* import .*", MANUAL, re.MULTILINE):
        exec(statement)
    for module, name in re.findall(r"`(playtype(?:\.[a-z]+){2,})\.(\w+)`", MANUAL):
        exec(f"from {module} import {name}")


@pytest.mark.parametrize("language", ["csharp", "cpp", "javascript", "gdscript", "lua", "python"])
def test_a_model_exports_what_the_command_does(results, tmp_path, language):
    results.model.save(tmp_path / "model.json")
    assert results.model.export(language) == run("export", tmp_path / "model.json", "--to", language).out


def test_an_unknown_language_is_refused(results):
    with pytest.raises(PlaytypeError, match="Did you mean 'csharp'"):
        results.model.export("c-sharp")
