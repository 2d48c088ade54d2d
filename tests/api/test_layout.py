"""Imports flow one way, in the order that the manual gives."""

import ast
import re
from pathlib import Path

import playtype

ORDER = re.findall(
    r"^\| `(\w+)` \|",
    (Path(__file__).parents[2] / "docs/design.md").read_text(encoding="utf-8"),
    re.MULTILINE,
)
SOURCE = Path(playtype.__file__).parent


def test_each_package_imports_only_from_those_above_it():
    assert sorted(ORDER) == sorted(path.parent.name for path in SOURCE.glob("*/__init__.py"))
    for file in SOURCE.glob("*/*.py"):
        later = ORDER[ORDER.index(file.parent.name) + 1 :]
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom):
                assert not any(f"{node.module}.".startswith(f"playtype.{name}.") for name in later), file
