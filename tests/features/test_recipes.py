"""The manual's recipes give the values that it shows."""

import re
import tomllib
from pathlib import Path

import pytest

from playtype import Study

DOCS = Path(__file__).parents[2] / "docs"
PAGE = (DOCS / "recipes.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "recipe", re.findall(r"```toml\n(.*?)```", PAGE, re.DOTALL), ids=re.findall(r"\n## (.*)", PAGE)
)
def test_recipe(recipe, tmp_path):
    (tmp_path / "log.csv").write_text(re.search(r"```csv\n(.*?)```", PAGE, re.DOTALL)[1])
    (tmp_path / "study.toml").write_text(f'[log]\nfiles = ["log.csv"]\n{recipe}')
    table = Study.load(tmp_path / "study.toml").features()
    shown = [float(value) for value in re.findall(r"  # ([\d.]+)\n", recipe)]
    assert table[list(tomllib.loads(recipe)["features"])].iloc[0].tolist() == pytest.approx(shown)


def test_the_references_example(tmp_path):
    example = re.search(r"```toml\n(.*?)```", (DOCS / "features.md").read_text(encoding="utf-8"), re.DOTALL)[
        1
    ]
    (tmp_path / "study.toml").write_text(f'[log]\nfiles = ["log.csv"]\n{example}')
    (tmp_path / "log.csv").write_text(
        "player,level,event,x,ghost1_x,ghost2_x,lives,hunting\n"
        "a,1,PhotoAdded,1,4,9,3,1\na,1,Screen-PhotoHelp,2,4,3,2,1\na,1,Screen-PhotoAlbum,2,4,9,2,0\n"
        "a,1,won,2,4,9,2,0\na,2,won,2,4,9,1,0\n"
    )
    row = Study.load(tmp_path / "study.toml").features().iloc[0]
    assert row[["photo", "lives_lost", "levels_won", "hunting_distance"]].tolist() == [0.5, 0.5, 2, 2]
