"""The examples in the docstrings run, and every public class and function has one."""

import doctest
from importlib import import_module
from pathlib import Path

import pytest

import playtype

SOURCE = Path(playtype.__file__).parent
WITH_EXAMPLES = sorted(path for path in SOURCE.rglob("*.py") if ">>> " in path.read_text(encoding="utf-8"))


@pytest.mark.parametrize("path", WITH_EXAMPLES, ids=lambda path: path.stem)
def test_the_examples_run(path):
    name = ".".join(path.relative_to(SOURCE.parent).with_suffix("").parts).removesuffix(".__init__")
    result = doctest.testmod(import_module(name))
    assert result.attempted and not result.failed


@pytest.mark.parametrize("name", sorted(set(playtype.__all__) - {"PlaytypeError"}))
def test_a_public_name_has_an_example(name):
    assert ">>> " in getattr(playtype, name).__doc__
