"""An event's time in each exported language, on the maze features, and what C# and C++ allocate.

Each program loads the events, warms up, and then times passes over them by its own clock. The events are of
simulated players, and the time includes their changes of level and of session.
"""

import json
import math
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from harness import show

from playtype import Study
from playtype.api.measuring import measure
from playtype.api.model import Model
from playtype.export.exporting import export
from playtype.features.engine.runner import Runner, fields_read
from playtype.model.file import ModelFile
from playtype.model.rule_set import Condition, Rule, RuleSet
from playtype.testbed.simulations.maze_study import simulate

EVENTS = 5000
BUDGET = 1e9 / 60 / 10_000
"""A ten-thousandth of a 60 Hz frame, in nanoseconds."""

# Each prints its best seconds for a pass; C# and C++ add what steady passes allocated, and a control.
CPP = """
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <fstream>
#include "model.hpp"
static long allocated = 0;
void* operator new(std::size_t size) { allocated += long(size); return std::malloc(size); }
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }
std::ifstream file("events.tsv");
std::deque<std::string> cells;
const std::string& text() { std::getline(file, cells.emplace_back(), '\\t'); return cells.back(); }
double number() { return text().empty() ? playtype::missing : std::stod(cells.back()); }
int main() {
    std::vector<playtype::Event> events;
    while (file.peek() != EOF) { events.push_back({FIELDS}); file.ignore(); }
    playtype::PlayerClassifier player;
    double best = 1e9, scores = 0;
    for (int pass = 0; pass < 200; ++pass) {
        if (pass == 2) allocated = 0;
        using clock = std::chrono::steady_clock;
        const auto start = clock::now();
        for (const auto& event : events) if (const auto ended = player.push(event)) scores += ended->score;
        best = std::min(best, std::chrono::duration<double>(clock::now() - start).count());
    }
    const long steady = allocated;
    const std::string saved = player.state();
    std::printf("%g %ld %ld %g", best, steady, allocated - steady, scores);
}
"""
CSHARP = """
using System;
using System.Globalization;
using System.Linq;
using Playtype;
static class Bench {
    static PlayerEvent Parsed(string line) {
        object made = new PlayerEvent();
        var fields = typeof(PlayerEvent).GetFields();
        var cells = line.Split('\\t');
        for (int i = 0; i < cells.Length; i++)
            if (cells[i] != "")
                fields[i].SetValue(made, fields[i].FieldType == typeof(string)
                    ? (object)cells[i] : double.Parse(cells[i], CultureInfo.InvariantCulture));
        return (PlayerEvent)made;
    }
    static void Main() {
        var events = System.IO.File.ReadLines("events.tsv").Select(Parsed).ToArray();
        var player = new PlayerClassifier();
        var watch = new System.Diagnostics.Stopwatch();
        double best = 1e9;
        long before = 0;
        for (int pass = 0; pass < 200; pass++) {
            if (pass == 2) before = GC.GetAllocatedBytesForCurrentThread();
            watch.Restart();
            for (int i = 0; i < events.Length; i++) player.Push(events[i]);
            best = Math.Min(best, watch.Elapsed.TotalSeconds);
        }
        long after = GC.GetAllocatedBytesForCurrentThread();
        player.Verdict();
        long control = GC.GetAllocatedBytesForCurrentThread() - after;
        Console.WriteLine(FormattableString.Invariant($"{best} {after - before} {control}"));
    }
}
"""
JAVASCRIPT = """
import { readFileSync } from "node:fs";
import { PlayerClassifier } from "./model.mjs";
const events = JSON.parse(readFileSync("events.json")), player = new PlayerClassifier();
let best = Infinity;
for (let pass = 0; pass < 100; pass++) {
  const start = performance.now();
  for (const event of events) player.push(event);
  best = Math.min(best, (performance.now() - start) / 1000);
}
console.log(String(best));
"""
LUA = """
local events, player, best = {EVENTS}, dofile("model.lua").new(), math.huge
for _ = 1, 15 do
  local start = os.clock()
  for i = 1, #events do player:push(events[i]) end
  best = math.min(best, os.clock() - start)
end
print(best)
"""
GDSCRIPT = """
extends SceneTree
func _init():
    var file = File.new()
    file.open("res://events.json", File.READ)
    var events = parse_json(file.get_as_text())
    var player = load("res://model.gd").new()
    var best = INF
    for _pass in range(5):
        var start = OS.get_ticks_usec()
        for event in events:
            player.push(event)
        best = min(best, (OS.get_ticks_usec() - start) / 1e6)
    print(best)
    quit()
"""
PYTHON = """
import json, timeit
from model import PlayerClassifier
events, player = json.load(open("events.json")), PlayerClassifier()
print(min(timeit.repeat(lambda: list(map(player.push, events)), number=1, repeat=15)))
"""
FILES = {"cpp": "hpp", "csharp": "cs", "javascript": "mjs", "lua": "lua", "gdscript": "gd", "python": "py"}
RUNS = {
    "C++ (g++ -O2)": [["g++", "-std=c++17", "-O2", "bench.cpp", "-o", "bench"], ["./bench"]],
    "C# (Mono)": [["mcs", "-optimize", "bench.cs", "model.cs"], ["mono", "bench.exe"]],
    "JavaScript (Node)": [["node", "bench.mjs"]],
    "Lua 5.1": [["lua5.1", "bench.lua"]],
    "Lua 5.4": [["lua5.4", "bench.lua"]],
    "GDScript (Godot 3)": [["godot3-server", "--path", ".", "-s", "bench.gd"]],
    "Python": [[sys.executable, "bench.py"]],
}


def testing_every_feature(study):
    """A model with a rule for each feature, so that the export leaves none out."""
    program = measure(study._inputs).program
    rules = tuple(
        Rule(
            label="yes",
            conditions=(Condition(feature=name, test=">", value=1.0),),
            **{"weight": 1, "support": 1, "confidence": 1},
        )
        for name in program.terms
    )
    rule_set = RuleSet(classes=("no", "yes"), rules=rules, start=(len(rules) / 2, 0))
    return Model(ModelFile(label="type", definitions=program.cut_to(program.terms), rule_set=rule_set))


def mapped_events(study, model):
    """Events that the study uses, with their keys in the order of a typed event's fields."""
    declarations = list(export(model.classifier, "javascript").values())[1]
    keys = re.findall(r"(?m)^  (\w+)\?:", declarations)
    with study._inputs.log.read(*fields_read(model.classifier.program)) as log:
        batch = Runner(model.classifier.program, 0).accepted(next(log.batches()))
    sessions = np.arange(len(batch.sessions)).repeat(np.diff(batch.bounds))
    columns = {"session": [f"game{number}" for number in sessions]}
    columns |= {name: np.array([*c.names, None])[c.codes] for name, c in batch.texts.items()}
    columns |= {name: [None if math.isnan(x) else x for x in c.tolist()] for name, c in batch.numbers.items()}
    texts = {"session", *batch.texts}
    return [{key: columns[key][row] for key in keys} for row in range(min(EVENTS, len(batch)))], texts


def write_programs(folder, model, events, texts):
    present = [{key: value for key, value in event.items() if value is not None} for event in events]
    tables = ("{" + ", ".join(f"{key} = {json.dumps(x)}" for key, x in e.items()) + "}" for e in present)
    rows = ("".join("\t" if x is None else f"{x}\t" for x in event.values()) for event in events)
    files = {
        "bench.cpp": CPP.replace(
            "FIELDS", ", ".join("text()" if key in texts else "number()" for key in events[0])
        ),
        "bench.lua": LUA.replace("EVENTS", ",\n".join(tables)),
        **{"bench.cs": CSHARP, "bench.mjs": JAVASCRIPT, "bench.gd": GDSCRIPT, "bench.py": PYTHON},
        **{"events.tsv": "\n".join(rows), "events.json": json.dumps(present), "project.godot": ""},
    }
    for language, suffix in FILES.items():
        files |= export(model.classifier, language, f"model.{suffix}")
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")


def time_language(study, folder):
    model = testing_every_feature(study)
    events, texts = mapped_events(study, model)
    write_programs(folder, model, events, texts)
    nanoseconds, allocations = {}, {}
    for name, commands in RUNS.items():
        for command in commands:
            output = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout
        seconds, *allocated = output.strip().splitlines()[-1].split()
        nanoseconds[name] = 1e9 * float(seconds) / len(events)
        if allocated:
            allocations[name] = allocated[:2]
    title = f"An event, with {len(model.file.rule_set.features)} maze features of {len(events[0])} fields"
    microseconds = {name: taken / 1000 for name, taken in nanoseconds.items()}
    show(title, microseconds, ours="C++ (g++ -O2)", unit="Microseconds")
    print()
    for name, (steady, control) in allocations.items():
        print(
            f"{name}: {nanoseconds[name] / BUDGET:.0%} of a ten-thousandth of a 60 Hz frame."
            f" {198 * len(events):,} events allocated {steady} bytes; a control allocated {control}."
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        time_language(Study.load(simulate(Path(scratch) / "study", count=6)), Path(scratch))
