import io
import logging

import pandas as pd
import pytest
import typer
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import entropy
from typer.testing import CliRunner

from playtype import PlaytypeError
from playtype.cli.survey import survey
from playtype.survey.answers import score_file
from playtype.survey.key import load_key
from playtype.survey.scoring import score

DGD = load_key("dgd")
TYPES = ["Conqueror", "Manager", "Wanderer", "Participant"]
ITEMS = [f"q{number}" for number in range(1, 17)]
WORDS = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
PEOPLE = {"007": [4, 2, 1, 1] * 4, "b": [0, 1, 3, 2] * 4, "c": [3, 3, 0, 1] * 4}
KEY = """
id = "who"
range = [1, 3]
words = ["Jamais", ["Parfois", "Des fois"], "Très souvent"]
missing = [9]
reversed = ["b2"]
min_answered = 0.5
[scales]
A = ["a1", "a2", "a3"]
B = ["b1", "b2"]
"""


def scored(answers):
    return score(DGD, dict(zip(ITEMS, answers, strict=True)))


def sheet(spell=str, columns=ITEMS):
    return pd.DataFrame([[id, *map(spell, row)] for id, row in PEOPLE.items()], columns=["player", *columns])


@pytest.fixture
def saved(tmp_path):
    def save(content, name="answers.csv"):
        text = content if isinstance(content, str) else content.to_csv(index=False)
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return save


def check(table):
    assert table["player"].tolist() == ["007", "b", "c"]
    assert table[TYPES].to_numpy().tolist() == [[16, 8, 4, 4], [0, 4, 12, 8], [12, 12, 0, 4]]
    assert table["type"].fillna(table["tied"]).tolist() == ["Conqueror", "Wanderer", "Conqueror / Manager"]


@pytest.mark.parametrize(
    ("answers", "bits"), [([2] * 16, 2), ([4, 2, 1, 1] * 4, 1.75), ([3, 3, 2, 2, 3, 2, 2, 1] * 2, 1.954686)]
)
def test_entropy_has_the_worked_values(answers, bits):
    assert scored(answers)["entropy"] == pytest.approx(bits, abs=1e-6)


@given(st.lists(st.integers(0, 4), min_size=16, max_size=16))
def test_scores_equal_plain_sums_in_rotation(answers):
    row, sums = scored(answers), [sum(answers[start::4]) for start in range(4)]
    assert [row[name] for name in TYPES] == sums
    assert [row[f"{name}_margin"] for name in TYPES] == [
        sums[n] - max(sums[:n] + sums[n + 1 :]) for n in range(4)
    ]
    assert row["type"] == (TYPES[sums.index(max(sums))] if sums.count(max(sums)) == 1 else None)
    assert row["entropy"] == (pytest.approx(entropy(sums, base=2)) if any(sums) else None)


def test_a_skipped_item_is_scaled_up_and_too_many_leave_no_type():
    answers = [None, 3, 1, 1] + [4, 3, 1, 1] * 3
    assert [scored(answers)[key] for key in ("type", "Conqueror", "answered")] == ["Conqueror", 16, 15]
    answers[4] = None
    assert [scored(answers)[key] for key in ("type", "tied", "Conqueror", "Manager")] == [
        None,
        None,
        None,
        12,
    ]


@pytest.mark.parametrize(
    "spell",
    [
        str,
        "{}.0".format,
        "{}E+00".format,
        WORDS.__getitem__,
        lambda n: f" {WORDS[n].upper()}",
        lambda n: f"{n + 1} - {WORDS[n]}",
    ],
)
def test_numbers_and_words_give_the_same_scores(saved, spell):
    check(score_file(saved(sheet(spell)), DGD))


def test_xlsx_with_statements_as_headings_in_another_order(tmp_path):
    frame = sheet(int, [f"How far do you agree? [{DGD.statements[item]}]" for item in ITEMS])
    frame.iloc[:, ::-1].to_excel(tmp_path / "form.xlsx", index=False)
    check(score_file(tmp_path / "form.xlsx", DGD))


def test_qualtrics_headers_are_matched_by_statement_not_by_number(saved):
    frame = sheet(WORDS.__getitem__, [f"Q{n}" for n in range(2, 18)]).assign(Q1="Yes")
    headers = [["Your code", *DGD.statements.values(), "Do you consent?"], ['{"ImportId":"x"}'] * 18]
    table = score_file(saved(pd.concat([pd.DataFrame(headers, columns=frame.columns), frame])), DGD)
    check(table)
    assert table["Q1"].tolist() == ["Yes"] * 3


def test_answers_from_one_to_five_are_refused_until_lowest_says_so(saved):
    path = saved(sheet(lambda n: n + 1))
    with pytest.raises(PlaytypeError, match=r"'007' has '5' in the column 'q1'.*--lowest 1"):
        score_file(path, DGD)
    check(score_file(path, DGD, lowest=1))


def test_a_form_that_words_only_its_ends_is_not_misread(saved):
    path = saved(sheet(["1 (Strongly disagree)", "2", "3", "4", "5 (Strongly agree)"].__getitem__))
    with pytest.raises(PlaytypeError, match="--lowest 1"):
        score_file(path, DGD)
    check(score_file(path, DGD, lowest=1))


def test_a_second_submission_and_a_missing_id_are_reported(saved, caplog):
    extra = pd.DataFrame(
        [["b", 4, *[None] * 15], ["c", *[1] * 16], [None, *[1] * 16]], columns=sheet().columns
    )
    with caplog.at_level(logging.WARNING, "playtype"):
        check(score_file(saved(pd.concat([sheet()[:1], extra[:1], sheet()[1:], extra[1:]])), DGD))
    assert "2 id(s) answered more than once" in caplog.text and "left out 1 row" in caplog.text


def test_a_key_file_with_reversed_items_words_and_scales_of_unequal_length(saved):
    answers = "who,a1,a2,a3,b1,b2,Type\nx,2,des fois,2,TRÈS SOUVENT,Jamais,pilot\ny,3,9,3,,3,main\n"
    table = score_file(saved(answers), load_key(saved(KEY, "key.toml")))
    assert table[["type", "A", "B", "Type_given"]].to_numpy().tolist() == [
        ["B", 2, 3, "pilot"],
        ["A", 3, 1, "main"],
    ]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda frame: frame.drop(columns="q7"), "no column named 'q7'"),
        (lambda frame: frame.assign(q2="Agre"), "'Agre' in the column 'q2'.*Did you mean 'Agree'"),
        (lambda frame: frame.assign(q2="99"), "answers run from 0 to 4.*missing"),
        (lambda frame: frame.rename(columns={"player": "nick"}), "--id, one of 'nick'"),
        (lambda frame: frame[:0], "no rows"),
    ],
)
def test_a_faulty_answers_file_gets_a_message(saved, change, message):
    with pytest.raises(PlaytypeError, match=message):
        score_file(saved(change(sheet())), DGD)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[1, 3]", "[3, 1]", "lowest answer and then the highest"),
        ("[1, 3]", "[1, 5]", "one entry for each answer from 1 to 5"),
        ('["b2"]', '["b3"]', "reversed has 'b3'"),
        ("reversed", "reverse", "Did you mean 'reversed'"),
        ('"Des fois"', '"jamais"', "the same wording"),
        ('"a3"', '"a1"', "each of them once"),
        ("[scales]", "[scales", "not valid TOML"),
    ],
)
def test_a_faulty_key_gets_a_message(saved, old, new, message):
    with pytest.raises(PlaytypeError, match=message):
        load_key(saved(KEY.replace(old, new), "key.toml"))


def test_the_command_prints_inert_csv_and_replaces_no_file(saved):
    app = typer.Typer()
    app.command()(survey)
    path = saved(sheet().assign(comment="=1+1"))
    printed = pd.read_csv(
        io.StringIO(CliRunner().invoke(app, [str(path), "--key", "dgd"]).stdout), dtype={"player": str}
    )
    check(printed)
    assert printed["comment"][0] == "'=1+1"
    before = path.read_bytes()
    assert "already exists" in str(
        CliRunner().invoke(app, [str(path), "--key", "dgd", "-o", str(path)]).exception
    )
    assert path.read_bytes() == before
    assert "NOT VALIDATED" in CliRunner().invoke(app, ["--key", "dgd", "--show-key"]).stdout
