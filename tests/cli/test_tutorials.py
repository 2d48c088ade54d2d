"""The tutorials' commands and code run as they are written."""

import json
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from commands import playtype

from playtype.study.loading import read_toml
from playtype.study.schema import StudySettings

DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture
def follow(tmp_path, monkeypatch, tool):
    """Runs a page's blocks in order. Gives the Python names that it made, and what it last printed."""
    monkeypatch.chdir(tmp_path)

    def run(page):
        names, printed = {}, None
        for language, code in re.findall(
            r"```(\w+)\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL
        ):
            if language == "python":
                exec(code, names)
            elif language == "csharp":
                Path("Game.cs").write_text(code)
            for program, *arguments in map(shlex.split, code.splitlines() if language == "sh" else []):
                if program == "playtype":
                    printed = playtype(*arguments).out
                else:
                    printed = subprocess.check_output([tool(program), *arguments], text=True)
        return names, printed

    return run


def test_a_study_for_a_paper(follow):
    follow("tutorial-research.md")
    assert {path.suffix for path in Path("strategies/figures").iterdir()} >= {".svg", ".csv"}
    strategies, early = (
        json.loads(Path(name, "results.json").read_text()) for name in ("strategies", "early")
    )
    assert strategies["strategies"]["outcome"]["adjusted"]
    assert strategies["run"]["versions"]["scikit-learn"]
    assert (early["input"]["segments"], early["rules"]["baseline"]["name"]) == (2 * 67, "pre_score")


def test_a_data_frame_in_a_notebook(follow):
    names, _ = follow("tutorial-notebook.md")
    assert len(names["joined"]) == 150
    assert names["joined"]["strategy"].mode()[0] == "The majority"
    assert "The majority" in names["results"].model.file.rule_set.classes
    assert "The majority" in names["results"]._repr_html_()


def test_from_logs_to_csharp(follow):
    _, printed = follow("tutorial-game.md")
    assert (
        printed.partition(", by rules")[0]
        in json.loads(Path("out/model.json").read_text())["rule_set"]["classes"]
    )


def test_the_study_files_example_is_valid(tmp_path):
    (tmp_path / "study.toml").write_text(
        re.search(r"```toml\n(.*?)```", (DOCS / "study.md").read_text(), re.DOTALL)[1]
    )
    assert read_toml(StudySettings, tmp_path / "study.toml").hypotheses[0].group == "Conqueror"


def test_the_manuals_links_lead_somewhere():
    for page in [DOCS.parent / "README.md", *DOCS.glob("*.md")]:
        for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / link).exists(), f"{page.name} links to {link}"
