"""What the exported files are called, and what they hold."""

import re

import pytest
from export import cases

from playtype.api.model import Model
from playtype.common.errors import PlaytypeError
from playtype.export.exporting import LANGUAGES, export

FEATURES = {"lives_lost": "count_if(lives < lag(lives))", "untested": "avg(gap * ammunition)"}
MODEL = cases.model_of(FEATURES, [[("lives_lost", ">", 2.0)]], texts={"lives_lost": "the number of deaths"})


def main_file(model, language):
    return next(iter(export(model.classifier, language).values()))


@pytest.mark.parametrize("language", LANGUAGES)
def test_rules_and_features_are_explained_in_comments(language):
    text = main_file(MODEL, language)
    comments = " ".join(re.findall(r"(?m)^\s*(?://|#|--) (.*)$", text))
    assert "Rule 1: no if the number of deaths is over 2." in comments
    assert "lives_lost (the number of deaths): count_if(lives < lag(lives))" in comments
    assert "simulated" not in comments
    assert "simulated" in main_file(Model(MODEL.file.model_copy(update={"simulated": True})), language)


@pytest.mark.parametrize("language", [name for name in LANGUAGES if name != "python"])
def test_what_the_rules_do_not_need_is_left_out(language):
    assert not re.search(r"(?i)ammunition|untested|clock|keep\(|like\(|least\(", main_file(MODEL, language))


@pytest.mark.parametrize("name", ["jumped", "test1", "value2"])
def test_a_field_keeps_its_name_even_if_that_looks_generated(name):
    features = {"jumps": f"count_if({name})"}
    model = cases.model_of(features, [[("jumps", ">", 2.0)]], fields={name: "event = 'jump'"})
    assert f'local {name} = e.event == "jump"' in main_file(model, "lua")


@pytest.mark.parametrize(
    ("given", "names"),
    [(None, ["player_classifier.mjs", "player_classifier.d.mts"]), ("types.js", ["types.js", "types.d.ts"])],
)
def test_type_declarations_are_named_as_typescript_expects(given, names):
    files = export(MODEL.classifier, "javascript", given)
    assert list(files) == names
    assert f'from "./{names[0]}"' in files[names[0]]
    assert '"undecided" | "no" | "yes"' in files[names[1]]


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_file_says_that_it_is_an_export(language):
    for text in export(MODEL.classifier, language).values():
        assert re.search(rf"Exported\W+by\W+playtype\W+from\W+model\W+{MODEL.file.fingerprint}", text)


def test_mistakes_are_named():
    with pytest.raises(PlaytypeError, match="Did you mean 'javascript'"):
        export(MODEL.classifier, "javascrip")
    table = Model(MODEL.file.model_copy(update={"definitions": None, "columns": {"lives_lost": "number"}}))
    with pytest.raises(PlaytypeError, match=r"a ready table.*cannot be exported"):
        export(table.classifier, "lua")
    with pytest.raises(PlaytypeError, match="null character"):
        export(cases.model_of({}, [], classes=("a\0b", "c")).classifier, "gdscript")
