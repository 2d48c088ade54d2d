"""Players tables, sheets and ready tables."""

import json

import openpyxl
import pandas as pd
import pytest
from logfiles import write

from playtype.common.errors import PlaytypeError
from playtype.players.reading import read_people
from playtype.players.ready_table import read_table
from playtype.players.sheets import read_sheet
from playtype.study.schema import PlayersSettings

TABLE = "id,type,score\na,x,1\nb,y,2.5\nc,x,\n"


def listed(series):
    return [None if pd.isna(value) else value for value in series]


@pytest.fixture
def people(tmp_path):
    def read(content, players="abcd", **settings):
        return read_people(
            write(tmp_path / "people.csv", content), PlayersSettings(**settings), pd.Index(list(players))
        )

    return read


@pytest.mark.parametrize(
    "content",
    [
        TABLE,
        "Survey\n\n" + TABLE + "\nTotal,,3.5\nMean,,1.75\n",
        "Exported by,Ann\nOn,Monday\n\n" + TABLE,
        "# note\n" + TABLE.replace(",", ", "),
        TABLE.replace(",", ";").replace(".", ",").encode("utf-16"),
        TABLE.replace("score\n", "score\n,,(points)\n"),
        json.dumps(
            [
                {"id": "a", "type": "x", "score": 1},
                {"id": "b", "type": "y", "score": 2.5},
                {"id": "c", "type": "x"},
            ]
        ),
    ],
)
def test_sheets_as_people_save_them(tmp_path, content):
    sheet = read_sheet(write(tmp_path / "sheet.csv", content))
    assert {name: listed(cells) for name, cells in sheet.items()} == {
        "id": ["a", "b", "c"], "type": ["x", "y", "x"], "score": ["1", "2.5", None],
    }  # fmt: skip


def test_qualtrics_headers_in_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in (
        ["Q1", "Q2"],
        ["Your code", "Your age"],
        ['{"ImportId":"QID1"}', '{"ImportId":"QID2"}'],
        [7, 31.0],
    ):
        book.active.append(row)
    book.save(tmp_path / "survey.xlsx")
    sheet = read_sheet(tmp_path / "survey.xlsx")
    assert sheet.to_dict("records") == [{"Q1": "7", "Q2": "31"}]
    assert sheet.attrs["questions"] == {"Q1": "Your code", "Q2": "Your age"}
    assert listed(
        read_people(tmp_path / "survey.xlsx", PlayersSettings(label="Q2"), pd.Index(["007"])).label
    ) == ["31"]


def test_ids_match_despite_case_spaces_and_zeros(people, caplog):
    content = "user,type\nANN ,a\nb ob,b\n7,c\ncaroline1,d\nstranger,e\n"
    result = people(content, ["ann", "bob", "007", "caroline2"], label="type")
    assert listed(result.label) == ["a", "b", "c", None]
    assert [result.summary[key] for key in ("matched", "matched_loosely", "without_log", "without_row")] == [
        3,
        3,
        2,
        1,
    ]
    assert "'caroline1' and 'caroline2'" in caplog.text
    assert "caroline" not in json.dumps(result.summary)


def test_an_id_that_could_be_two_players_is_neither(people):
    assert listed(people("id,type\nab,x\nc,y\n", ["Ab", "aB", "c"], label="type").label) == [None, None, "y"]


def test_of_two_submissions_the_fuller_is_used(people):
    result = people("id,type,score\na,x,\na,y,2\nb,x,1\nb,y,1\n", "ab", label="type")
    assert (listed(result.label), result.summary["repeated"]) == (["y", "x"], 2)


@pytest.mark.parametrize(
    ("settings", "labels"),
    [
        ({"label": "score"}, ["1", "2.5", None, None]),
        ({"label": "score > 2"}, ["false", "true", None, None]),
        ({"label": "case when score > 2 then 'high' else 'low' end"}, ["low", "high", "low", None]),
        ({"label": "Type", "target": "X"}, ["x", "Not x", "x", None]),
        ({"label": "score", "missing": {"score": [1]}}, [None, "2.5", None, None]),
    ],
)
def test_labels(people, settings, labels):
    assert listed(people(TABLE, **settings).label) == labels


def test_the_type_is_the_highest_score(people):
    result = people(
        "id,Red,Blue,pre,post\na,3,1,1,2\nb,2,2,3,4\nc,9,10,5,\n",
        scores=["Red", "Blue"],
        outcome="post",
        baseline="pre",
    )
    assert (listed(result.label), result.summary["tied"], result.kinds) == (
        ["Red", None, "Blue", None],
        1,
        {},
    )
    assert (listed(result.outcome), listed(result.baseline)) == ([2, 4, None, None], [1, 3, 5, None])


def test_attribute_kinds_are_guessed():
    frame = pd.DataFrame(
        {
            "id": list("abcdefgh"),
            "gender": ["F", "F", "M", "M", "f", "Prefer not to say", "M", "F"],
            "age": [18, 25, 31, 44, 52, 19, 60, "NA"],
            "skill": [1, 2, 3, 4, 5, 1, 2, 3],
            "plays": ["Often", "Never", "Sometimes", "Often"] * 2,
            "income": ["$10,000-$20,000", "under $10,000", "over $20,000", "under $10,000"] * 2,
            "email": [f"{letter}@example.org" for letter in "abcdabcd"],
            "comment": [f"It was {number}" for number in range(8)],
        }
    )
    result = read_people(frame, PlayersSettings(), pd.Index(frame.id))
    assert result.kinds == {
        "gender": "nominal",
        "age": "numeric",
        "skill": "ordinal",
        "plays": "ordinal",
        "income": "ordinal",
    }
    assert listed(result.attributes.gender) == ["F", "F", "M", "M", "F", None, "M", "F"]
    assert list(result.attributes.plays.cat.categories) == ["Never", "Sometimes", "Often"]
    assert list(result.attributes.income.cat.categories) == [
        "under $10,000",
        "$10,000-$20,000",
        "over $20,000",
    ]
    assert list(result.summary["left_out"]) == ["email", "comment"]


@pytest.mark.parametrize(
    ("content", "settings", "message"),
    [
        (TABLE, {"label": "tipe"}, "Did you mean 'type'"),
        (TABLE, {"label": "type", "target": "z"}, "The labels are: x, y"),
        (TABLE, {"label": "type > 2"}, "where type is 'x'"),
        (TABLE, {"label": "read_text('a')"}, "not a function"),
        (TABLE, {"outcome": "type"}, "must hold numbers, but has 'x', 'y'"),
        (TABLE, {"attributes": {"type": "ordinal"}}, "in what order"),
        ("id,type\nq,x\nr,y\n", {}, "The table has 'q', 'r'; the log has 'a'"),
        ("id,type\na,\nq,x\n", {"label": "type"}, "none of the 1 players"),
        (TABLE + "d,x,1,2\n", {}, "line 5: wrong number of cells"),
        ("id,type\n", {}, "no rows"),
    ],
)
def test_mistakes_are_named(people, content, settings, message):
    with pytest.raises(PlaytypeError, match=message):
        people(content, **settings)


def test_a_ready_table_can_be_its_own_players_table(tmp_path):
    table = read_table(
        write(tmp_path / "table.csv", ",user_id,jumps,won,class\n0,007,3,True,1\n1,8,NA,False,0\n")
    )
    assert (list(table.index), listed(table.jumps), listed(table.won)) == (
        ["007", "8"],
        [3, None],
        ["true", "false"],
    )
    assert list(table) == ["jumps", "won", "class"]
    assert listed(read_people(table, PlayersSettings(label="class"), table.index[::-1]).label) == ["0", "1"]


def test_a_frame_keeps_the_ids_in_its_index():
    assert list(read_table(pd.DataFrame({"x": [1, 2]}, ["ann", "bob"])).index) == ["ann", "bob"]
    assert list(read_table(pd.DataFrame({"x": [1, 2]})).index) == ["1", "2"]


def test_mistakes_in_a_ready_table():
    with pytest.raises(PlaytypeError, match="'x' holds numbers, but also 'oops', first in data row 21"):
        read_table(pd.DataFrame({"x": [*range(20), "oops"]}))
    with pytest.raises(PlaytypeError, match="row 2 repeats the id 'a'"):
        read_table(pd.DataFrame({"who": ["a", "a"], "x": [1, 2]}), "who")
