"""The source has the shape that the manual gives it, and its imports flow one way."""

import ast
import re
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

import playtype

SOURCE = Path(playtype.__file__).parent
DESIGN = (Path(__file__).parents[2] / "docs/design.md").read_text(encoding="utf-8")
# Each of these names has the same job wherever it stands.
ROLES = {"__init__.py", "summary.py", "findings.py", "printer.py"}


def documented_packages():
    packages = [()]
    for indent, name in re.findall(r"^( *)(\w+)/(?: |$)", DESIGN, re.MULTILINE):
        packages.append((*packages[-1][: len(indent) // 2], name))
    return packages[1:]


def imports(root):
    """Pairs of modules, as paths below the root. Imports inside functions and for type checkers count."""
    for file in root.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom | ast.Import):
                assert not getattr(node, "level", 0), f"{file} has a relative import"
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                for top, *target in ((prefix + alias.name).split(".") for alias in node.names):
                    if top == "playtype":
                        yield file.relative_to(root).with_suffix("").parts, tuple(target)


def check_no_cycles(root):
    """An import joins the two files or folders at which the paths of its modules part."""
    needs = defaultdict(set)
    for module, target in imports(root):
        depth = next(n for n, (own, other) in enumerate(zip(module, target, strict=False), 1) if own != other)
        needs[module[:depth]].add(target[:depth])
    TopologicalSorter(needs).prepare()


def test_the_manual_shows_every_package():
    found = {path.parent.relative_to(SOURCE).parts for path in SOURCE.glob("*/**/*.py")}
    assert sorted(documented_packages()) == sorted(found)


def test_each_package_imports_only_from_those_above_it():
    order = [package[0] for package in documented_packages() if len(package) == 1]
    for module, target in imports(SOURCE):
        if module[0] in order and target[0] in order:
            assert order.index(target[0]) <= order.index(module[0]), (module, target)


def test_no_files_or_folders_import_each_other():
    check_no_cycles(SOURCE)


def test_a_cycle_between_nested_packages_is_seen(tmp_path):
    for name, text in {
        "a/b/one.py": "from playtype.a.c import two",
        "a/c/three.py": "def late():\n    from playtype.a.b.four import x",
    }.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(text)
    with pytest.raises(CycleError):
        check_no_cycles(tmp_path)


def test_a_file_name_stands_for_one_job():
    names = [path.name for path in SOURCE.rglob("*.py") if path.name not in ROLES]
    assert {name for name in names if names.count(name) > 1} == set()
