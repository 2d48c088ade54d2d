"""Python: the live classifier's own code, joined into one file that needs only the standard library."""

import ast
import inspect
from collections.abc import Iterable
from pathlib import PurePath
from typing import NamedTuple

from playtype.common import errors
from playtype.events import values
from playtype.export.comments import about, comment, feature_note, rule_notes
from playtype.export.generator import render
from playtype.live import player
from playtype.live.codegen import python_source
from playtype.model.classifier import Classifier
from playtype.program import runtime

_MODULES = (errors, values, runtime, player)


class _Definition(NamedTuple):
    """A statement at the top level of a module."""

    names: set[str]
    reads: set[str]
    source: str


def python_files(classifier: Classifier, file: PurePath) -> dict[str, str]:
    """Returns the file's name and text: the model's code, and the definitions of ``_MODULES`` it needs."""
    program = classifier.on_events("be exported")
    model, printed = classifier.file, python_source(classifier)
    sources = [inspect.getsource(module) for module in _MODULES]
    own = _definitions(printed)
    library = [definition for source in sources for definition in _definitions(source)]
    wanted = {"Player", *(name for definition in own for name in definition.reads)}
    while more := {name for d in library if d.names & wanted for name in d.reads} - wanted:
        wanted |= more
    text = render(
        "python/template",
        file=file,
        comment=lambda text: "\n".join(comment("#", text)),
        about=about(model),
        fields=[node.value for node in program.inputs if node.value not in ("session", "segment")],
        notes=[*(feature_note(model, name) for name in program.segment.outputs), *rule_notes(model)],
        imports=_imports(sources, wanted),
        library=[definition.source for definition in library if definition.names & wanted],
        printed=printed,
        names=sorted(name for definition in own for name in definition.names),
    )
    return {str(file): text}


def _definitions(source: str) -> list[_Definition]:
    lines, found = source.split("\n"), []
    for statement in ast.parse(source).body:
        variables = [node for node in ast.walk(statement) if isinstance(node, ast.Name)]
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            names = {statement.name}
            first = min(node.lineno for node in (statement, *statement.decorator_list))
        else:
            names = {node.id for node in variables if isinstance(node.ctx, ast.Store)}
            first = statement.lineno
        text = "\n".join(lines[first - 1 : statement.end_lineno])
        found.append(_Definition(names, {node.id for node in variables}, text))
    return found


def _imports(sources: Iterable[str], wanted: set[str]) -> list[str]:
    """Returns the imports from the standard library that give any of the wanted names."""
    plain: set[str] = set()
    by_module: dict[str, set[str]] = {"types": {"SimpleNamespace"}}
    for statement in (statement for source in sources for statement in ast.parse(source).body):
        if isinstance(statement, ast.Import | ast.ImportFrom):
            names = {ast.unparse(name) for name in statement.names if (name.asname or name.name) in wanted}
            if isinstance(statement, ast.Import):
                plain |= names
            elif names and statement.module and not statement.module.startswith("playtype"):
                by_module.setdefault(statement.module, set()).update(names)
    lines = [f"from {module} import {', '.join(sorted(by_module[module]))}" for module in sorted(by_module)]
    return [f"import {name}" for name in sorted(plain)] + lines
