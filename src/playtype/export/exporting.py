"""Exporting a classifier, features included, as source code for a game."""

from pathlib import PurePath

from playtype.common.errors import PlaytypeError, did_you_mean
from playtype.export.generator import game_files
from playtype.export.languages.cpp.printer import Cpp
from playtype.export.languages.csharp.printer import CSharp
from playtype.export.languages.gdscript.printer import GDScript
from playtype.export.languages.javascript.printer import JavaScript
from playtype.export.languages.lua.printer import Lua
from playtype.export.languages.python.bundle import python_files
from playtype.model.classifier import Classifier

_PRINTERS = {"csharp": CSharp, "cpp": Cpp, "javascript": JavaScript, "gdscript": GDScript, "lua": Lua}
LANGUAGES = (*_PRINTERS, "python")


def export(classifier: Classifier, language: str, file_name: str | None = None) -> dict[str, str]:
    """Returns each file's name and text, the main file first. JavaScript also has type declarations."""
    if language not in LANGUAGES:
        raise PlaytypeError(
            f"Cannot export to {language!r}.{did_you_mean(language, LANGUAGES)}"
            f" The languages are {', '.join(LANGUAGES)}."
        )
    if language == "python":
        return python_files(classifier, PurePath(file_name or "player_classifier.py"))
    printer = _PRINTERS[language]()
    return game_files(classifier, printer, PurePath(file_name or printer.file_name))
