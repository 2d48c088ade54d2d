"""Results are written all or none."""

import errno
import io
from pathlib import Path

import pandas as pd
import pytest

from playtype.common.errors import PlaytypeError
from playtype.common.result_folder import write_folder
from playtype.common.spreadsheets import write_csv

SUMMARY = {"playtype": "0"}


def writing(text):
    return {name: lambda path: path.write_text(text) for name in ("a.csv", "b.csv")}


@pytest.fixture
def folder(tmp_path):
    write_folder(tmp_path, "index.json", SUMMARY, writing("old"))
    before = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    yield tmp_path
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_full_disk_leaves_the_earlier_files(folder):
    def full(path):
        raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(PlaytypeError, match="No space left"):
        write_folder(folder, "index.json", SUMMARY, writing("new") | {"b.csv": full})


@pytest.mark.parametrize("moves", range(6))
def test_an_interrupt_at_any_move_leaves_the_earlier_files(folder, monkeypatch, moves):
    replace, countdown = Path.replace, iter(range(moves, -99, -1))

    def interrupted(source, target):
        if next(countdown) == 0:
            raise KeyboardInterrupt
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write_folder(folder, "index.json", SUMMARY, writing("new"))


def test_cells_that_a_spreadsheet_would_run_stay_text():
    stream = io.StringIO()
    write_csv(pd.DataFrame({"=name": ["=1+1", "@a", "-5", "-1_0", " +cmd", None, "a=b"], "x": -1.5}), stream)
    cells = [line.split(",")[0] for line in stream.getvalue().splitlines()]
    assert cells == ["'=name", "'=1+1", "'@a", "-5", "'-1_0", "' +cmd", "", "a=b"]
