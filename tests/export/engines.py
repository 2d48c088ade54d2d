"""Compiling and running exported classifiers, many cases to a process, with warnings as errors.

A case is a model and a script. A script's steps are events, or the words ``new`` (player), ``end`` (segment),
``verdict``, ``save``, ``damage`` (what was saved) and ``restore``. The programs in ``hosts`` read scripts as
lines of words, with text in hexadecimal and numbers in binary, so as to share no escaping with the printers.
"""

import json
import math
import os
import re
import shutil
import struct
import subprocess
from pathlib import Path
from typing import NamedTuple

from playtype.export.exporting import export

HOSTS = Path(__file__).with_name("hosts")
CPP_FLAGS = ["-std=c++17", "-fno-exceptions", "-fno-rtti", "-Werror", "-Wall", "-Wextra", "-Wpedantic"]
CPP_FLAGS += ["-Wshadow", "-Wconversion", "-Wundef", "-D_GLIBCXX_ASSERTIONS"]
GODOT_PROJECT = "config_version=4\n[debug]\ngdscript/warnings/treat_warnings_as_errors=true\n"
# The header of each language's fold, and a statement that reports a call of it.
FOLD_TRACES = {
    "csharp": (r"static void Fold\(.*\s+\{", 'Console.WriteLine("fold");'),
    "cpp": (r"inline void fold\(.*", 'std::puts("fold");'),
    "javascript": (r"function fold\(.*", 'console.log("fold");'),
    "gdscript": (r"func _fold\(.*", '\tprint("fold")'),
    "lua": (r"local function fold\(.*", 'print("fold")'),
    "python": (r"def fold\(.*", '    print("fold")'),
}


class Seen(NamedTuple):
    label: str
    score: float
    provisional: bool
    session: str | None
    segment: str | None
    rules: list


def played(new_player, script, held):
    """What a Python classifier answers. ``held`` is a list that carries the saved state between cases."""
    answers, player = [], None

    def show(v):
        if v:
            answers.append(Seen(v.label, v.score, v.provisional, v.session, v.segment, v.rules))

    for step in script:
        try:
            match step:
                case "new":
                    player = new_player()
                case "end":
                    show(player.end_segment())
                case "verdict":
                    show(player.verdict())
                case "save":
                    held[:] = [json.dumps(player.state(), allow_nan=False)]
                case "damage":
                    held[0] = held[0].replace('"segments": [', '"lost": [')
                case "restore":
                    player = new_player(json.loads(held[0]))
                case _:
                    show(player.push(step))
        except ValueError:
            answers.append("refused" if step == "restore" else "unreadable")
    return answers


def run(engine, cases, folder, tool, saved="", trace_folds=False):
    """Each case's answers from the engine. Until a script saves, ``saved`` is the state that it restores.

    With ``trace_folds``, the answers also have the word ``fold`` for each time that a segment is folded.
    """
    language, suffix, start = ENGINES[engine]
    sources = [
        next(iter(export(model.classifier, language, f"case{number}{suffix}").values()))
        for number, (model, _) in enumerate(cases)
    ]
    if trace_folds:
        header, statement = FOLD_TRACES[language]
        sources = [re.sub(header, rf"\g<0>\n{statement}", source) for source in sources]
    if language == "python":
        return _python(sources, cases, saved)
    lines = []
    for number, (source, (model, script)) in enumerate(zip(sources, cases, strict=True)):
        source = re.sub(r"(?m)^namespace [Pp]laytype\b", f"namespace case{number}", source)
        (folder / f"case{number}{suffix}").write_text(source, encoding="utf-8")
        members = typed_members(model, source) if language in ("csharp", "cpp") else None
        lines += [f"case {number}", *(_line(step, members) for step in script)]
    (folder / "script.txt").write_text("\n".join(lines) + "\n")
    (folder / "saved.txt").write_text(saved)
    shutil.copytree(HOSTS, folder, dirs_exist_ok=True)
    output = start(folder, tool, len(cases))
    return [[_answer(line.split()) for line in case.splitlines()] for case in output.split("case\n")[1:]]


def call(folder, *command, expected=None):
    """A program's output. It must succeed, and complain of nothing but what is expected."""
    locale = {
        "LC_ALL": "",
        "LANG": "en_US.UTF-8",
        "XDG_DATA_HOME": str(folder),
        "XDG_CONFIG_HOME": str(folder),
    }
    done = subprocess.run(
        command,
        cwd=folder,
        capture_output=True,
        text=True,
        timeout=300,
        env=os.environ | locale,
        errors="replace",
    )
    complaints = re.sub(expected, "", done.stderr) if expected else done.stderr
    assert not done.returncode and not complaints, complaints[:3000] + done.stdout[-1000:]
    return done.stdout


def typed_members(model, source):
    """Each field, and its member of a C# or C++ event. The type declarations list them in the same order."""
    declarations = list(export(model.classifier, "javascript").values())[1]
    fields = [
        json.loads(key) if key[0] == '"' else key
        for key in re.findall(r"(?m)^  (.*)\?: .*null;$", declarations)
    ]
    return dict(zip(fields, _members(source), strict=True))


def _members(source):
    body = re.search(r"(?ms)^ *(?:public )?struct (?:Player)?Event\s+\{$(.*?)^ *\}", source)[1]
    return re.findall(r"(?m)^ +(?:public )?(?:double\??|string|std::string_view) (\w+)", body)


def _line(step, members):
    if isinstance(step, str):
        return step
    words = ["push"]
    for name, value in step.items():
        if value is None or (members and name not in members):
            continue
        if members:
            words += [
                members[name],
                _word(value) if isinstance(value, str) else "n" + struct.pack(">d", value).hex(),
            ]
        elif isinstance(value, dict):
            ((inner, value),) = value.items()
            words += [f"{name.encode().hex()}/{inner.encode().hex()}", _word(value)]
        else:
            words += [name.encode().hex(), _word(value)]
    return " ".join(words)


def _word(value):
    if isinstance(value, str):
        return "s" + value.encode().hex()
    if isinstance(value, bool):
        return f"b{int(value)}"
    if not math.isfinite(value):
        return "n0p5000" if math.isnan(value) else f"n{int(math.copysign(1, value))}p5000"
    if value == int(value) and abs(value) < 2**53:
        return f"n{int(value)}p0"
    fraction, power = math.frexp(value)
    return f"n{int(fraction * 2**53)}p{power - 53}"


def _answer(words):
    if words[0] != "verdict":
        return words[0]
    label, session, segment = (
        None if w == "-" else bytes.fromhex(w[1:]).decode() for w in (words[1], *words[4:6])
    )
    score = struct.unpack("<d", bytes.fromhex(words[2][1:]))[0] if words[2][0] == "#" else float(words[2])
    return Seen(label, score, words[3] == "1", session, segment, [int(word) for word in words[6:]])


def _python(sources, cases, saved):
    answers, held = [], [saved]
    for source, (_, script) in zip(sources, cases, strict=True):
        printed = []
        module = {"__name__": "exported", "print": printed.append}
        exec(compile(source, "exported", "exec"), module)
        answers.append(played(module["PlayerClassifier"], script, held) + printed)
    return answers


def _csharp(folder, tool, count):
    files = [f"case{number}.cs" for number in range(count)]
    call(folder, tool("mcs"), "-langversion:6", "-warn:4", "-warnaserror", "-checked", "Host.cs", *files)
    return call(folder, tool("mono"), "Host.exe")


def _cpp(folder, tool, count):
    lines = [*(f'#include "case{number}.hpp"' for number in range(count)), "static void play_cases() {"]
    for number in range(count):
        members = _members((folder / f"case{number}.hpp").read_text(encoding="utf-8"))
        lines += [
            f"play<case{number}::PlayerClassifier, case{number}::Event>(",
            "[](auto& event, auto& name, auto& word) {",
            *(f'    if (name == "{member}") set(event.{member}, word);' for member in members),
            "});",
        ]
    (folder / "cases.hpp").write_text("\n".join([*lines, "}\n"]))
    call(folder, tool("g++"), *CPP_FLAGS, "host.cpp", "-o", "host")
    return call(folder, "./host")


def _godot(folder, tool, count):
    (folder / "project.godot").write_text(GODOT_PROJECT)
    return call(
        folder, tool("godot3-server"), "-s", "host.gd", expected=r"ERROR: .*which is not a number.\n.*\n"
    )


ENGINES = {
    "csharp": ("csharp", ".cs", _csharp),
    "cpp": ("cpp", ".hpp", _cpp),
    "node": ("javascript", ".mjs", lambda folder, tool, _: call(folder, tool("node"), "host.mjs")),
    "godot3": ("gdscript", ".gd", _godot),
    "lua5.1": ("lua", ".lua", lambda folder, tool, _: call(folder, tool("lua5.1"), "host.lua")),
    "lua5.4": ("lua", ".lua", lambda folder, tool, _: call(folder, tool("lua5.4"), "host.lua")),
    "python": ("python", ".py", None),
}
