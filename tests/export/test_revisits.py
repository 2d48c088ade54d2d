"""A revisit costs in proportion to the segments played since, in every language, and allocates nothing."""

import pytest
from export import cases, engines

from playtype.export.exporting import export
from playtype.model.file import Setting

# Its verdicts depend on the order of all the segments, and on where each session starts.
MODEL = cases.model_of(
    {"x": "sum(x)"},
    [[("x", ">", limit)] for limit in (1.0, 3.0, 5.0, 50.0)],
    setting=Setting(scopes=("single", "last3"), restart=True, averaged=True),
)
ROUTES = {
    "hub": lambda levels: [name for level in levels for name in ("hub", level)],
    "return": lambda levels: [*levels, levels[0], levels[1]],
    "one step back": lambda levels: [
        name for n in range(1, len(levels)) for name in (levels[n], levels[n - 1])
    ],
}
# One for the verdict as a segment ends, and the rest for the few segments whose place changes.
MOST_FOLDS_PER_VISIT = 4


def case_of(route, length):
    """The route, in each of two sessions."""
    names = ROUTES[route]([f"level {n}" for n in range(length)])
    events = [
        {"session": session, "segment": name, "x": float(n % 7)}
        for session in "st"
        for n, name in enumerate(names)
    ]
    return cases.case_of(MODEL, events)


@pytest.fixture(scope="module")
def routes():
    return {(route, length): case_of(route, length) for route in ROUTES for length in (30, 300)}


@pytest.mark.parametrize("engine", engines.ENGINES)
def test_verdicts_equal_the_batch_ones_and_folds_grow_linearly(engine, routes, tmp_path, tool):
    scripts = [(MODEL, ["new", *case.events, "end"]) for case in routes.values()]
    results = engines.run(engine, scripts, tmp_path, tool, trace_folds=True)
    for (name, case), answers in zip(routes.items(), results, strict=True):
        verdicts = [seen for seen in answers if seen != "fold"]
        assert {("p", v.session, v.segment): (v.label, v.score, v.rules) for v in verdicts} == case.batch, (
            name
        )
        assert len(case.events) <= answers.count("fold") <= MOST_FOLDS_PER_VISIT * len(case.events), name


# Each plays the same hub route in three sessions, and prints what each session allocated.
CPP = """
#include <cstdio>
#include <cstdlib>
#include "player_classifier.hpp"
static std::size_t allocated = 0;
void* operator new(std::size_t size) { allocated += size; return std::malloc(size); }
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }
int main() {
    playtype::PlayerClassifier player;
    for (const char* session : {"a", "b", "c"}) {
        allocated = 0;
        for (int n = 0; n < 200; ++n) player.push({session, n % 2 ? std::to_string(n) : "hub", 1.0});
        std::printf("%zu ", allocated);
    }
}
"""
CSHARP = """
using System;
using System.Linq;
static class Game {
    static void Main() {
        var player = new Playtype.PlayerClassifier();
        var route = Enumerable.Range(0, 200).Select(n => n % 2 == 1 ? "level " + n : "hub").ToArray();
        foreach (string session in new[] { "a", "b", "c" }) {
            long before = GC.GetAllocatedBytesForCurrentThread();
            foreach (string name in route)
                player.Push(new Playtype.PlayerEvent { Session = session, Segment = name, X = 1 });
            Console.WriteLine(GC.GetAllocatedBytesForCurrentThread() - before);
        }
    }
}
"""


@pytest.mark.parametrize("language", ["cpp", "csharp"])
def test_a_session_no_longer_than_an_earlier_one_allocates_nothing(language, tmp_path, tool):
    for name, text in (export(MODEL.classifier, language) | {"game.cpp": CPP, "Game.cs": CSHARP}).items():
        (tmp_path / name).write_text(text)
    if language == "cpp":
        engines.call(tmp_path, tool("g++"), "-std=c++17", "game.cpp", "-o", "game")
        output = engines.call(tmp_path, "./game")
    else:
        engines.call(tmp_path, tool("mcs"), "Game.cs", "PlayerClassifier.cs")
        output = engines.call(tmp_path, tool("mono"), "Game.exe")
    first, *later = map(int, output.split())
    assert first > 0 and later == [0, 0]
