"""Every language, compiled and run with warnings as errors, against batch and live verdicts."""

import math
import platform
import sys
from itertools import chain
from pathlib import Path

import pytest
from export import cases, engines

from playtype.export.exporting import export
from playtype.program import ops
from playtype.program.syntax import AGGREGATES, HISTORY

DYNAMIC = ["node", "godot3", "lua5.1", "lua5.4", "python"]


@pytest.fixture(scope="module")
def made_up():
    return cases.made_up()


@pytest.fixture(scope="module")
def real(data):
    return cases.real(data)


def check(engine, named, folder, tool):
    scripts = {name: dict(cases.scripts(case)) for name, case in named.items()}
    whole = [(named[name].model, list(chain(*parts.values()))) for name, parts in scripts.items()]
    for (name, case), answers in zip(named.items(), engines.run(engine, whole, folder, tool), strict=True):
        live = [
            (p, seen)
            for p, script in scripts[name].items()
            for seen in engines.played(case.model.player, script, [])
        ]
        assert answers == [seen for _, seen in live], name
        ended = {
            (player, seen.session or "", seen.segment or ""): (
                seen.label,
                pytest.approx(seen.score, abs=1e-9),
                seen.rules,
            )
            for (player, _), seen in zip(live, answers, strict=True)
            if not seen.provisional
        }
        assert case.batch and {key: ended[key] for key in case.batch} == case.batch, name


@pytest.mark.parametrize("engine", engines.ENGINES)
def test_generated_studies_and_edge_cases(engine, made_up, tmp_path, tool):
    check(engine, made_up, tmp_path, tool)


@pytest.mark.parametrize("engine", engines.ENGINES)
def test_real_logs(engine, real, tmp_path, tool):
    check(engine, real, tmp_path, tool)


def test_the_cases_cover_every_operation_and_function(made_up):
    operations, functions = set(), set()
    for name, (model, _, _) in made_up.items():
        program = model.classifier.program
        tested = {feature.partition("@")[0] for feature in model.file.rule_set.features}
        stage = program.segment.giving({f: x for f, x in program.segment.outputs.items() if f in tested})
        nodes = ops.walk(
            [*(node for update in stage.updates for node in update.reads), *stage.outputs.values()]
        )
        operations |= {(node.op, node.args[-1].type) for node in nodes if node.args}
        terms = [term for f, term in program.terms.items() if f in tested and name.startswith("seed")]
        for term in terms:
            terms += term.args
        functions |= {term.kind for term in terms}
    numeric = [
        "add",
        "sub",
        "mul",
        "neg",
        "abs",
        "floor",
        "ceil",
        "div",
        "mod",
        "sqrt",
        "ln",
        "exp",
        "finite",
    ]
    numeric += ["least", "greatest", "lt", "le", "gt", "ge", "cell"]
    assert operations >= {(op, "number") for op in numeric} | {("like", "text"), ("not", "bool")}
    assert operations >= {
        (op, type) for op in ("eq", "ne", "known", "choose", "has") for type in ("number", "text")
    }
    assert functions >= {
        *AGGREGATES,
        *HISTORY,
        "case",
        "coalesce",
        "nullif",
        "between",
        "in",
        "like",
        "is_null",
    }


def test_the_expected_verdicts_at_thresholds_are_plain_comparisons(made_up):
    model, events, batch = made_up["thresholds"]
    tests = [rule.conditions[0] for rule in model.file.rule_set.rules]
    assert len(tests) == 200
    for event in events:
        x = math.nan if event["x"] is None else event["x"]
        fired = [n for n, c in enumerate(tests, 1) if (x <= c.value if c.test == "<=" else x > c.value)]
        assert batch["p", event["session"], event["segment"]][2] == fired


@pytest.mark.parametrize("engine", engines.ENGINES)
def test_a_state_that_is_damaged_or_from_another_model_is_refused(engine, tmp_path, tool):
    first, second = (cases.model_of({"x": "sum(x)"}, [[("x", ">", limit)]]) for limit in (1.0, 2.0))
    saving = ["new", {"x": 3.0}, "save", "damage", "restore", "save", "new", "restore", "end"]
    ours, theirs = engines.run(engine, [(first, saving), (second, ["new", "restore", "end"])], tmp_path, tool)
    assert (ours[0], ours[1].rules) == ("refused", [1])
    assert (theirs[0], theirs[1].label) == ("refused", "undecided")


@pytest.mark.parametrize("engine", DYNAMIC)
def test_values_of_the_wrong_type_are_read_as_the_live_classifier_reads_them(engine, tmp_path, tool):
    features = {"x": "last(x)", "hp": "last(stats.hp)", "events": "count(*)"}
    rules = [[("x", "is missing", None)], [("hp", ">", 1.0)], [("events", ">", 1.0)]]
    model = cases.model_of(
        features, rules + [[("x", ">", limit)] for limit in (-2.0, 0.0, 0.1, 1.0, 1.5, 99.0, 2.0**40)]
    )
    numbers = [
        True,
        False,
        3,
        2**40 + 1,
        "1099511627777",
        "0.1",
        "-25e-1",
        ".5",
        "1.5",
        " -2 ",
        "1e2",
        "TRUE",
        "false",
        "",
        "n/a",
        "NaN",
        "inf",
        math.inf,
        math.nan,
    ]
    numbers += ["twelve", "0x10", "1_0", "1.2.3"] + ["PT1M40S", "-PT1.5S", "P"] * (
        engine in ("node", "python")
    )
    texts = [3, "3", 3.0, -0.0, 2.5, 0.1, 2.0**40, -7, True, False, " padded\t", "NULL", "None", "", math.nan]
    texts += [1e-7, 1 / 3, 1e22] * (engine != "godot3") + ["e\u0301\u00a01"] * (engine in ("node", "python"))
    events = cases.one_to_a_segment([{"x": x} for x in numbers] + [{"stats": {"hp": 2}}, {"stats": 2}])
    script = ["new", *(step for event in events + [{"segment": t} for t in texts] for step in (event, "end"))]
    expected = engines.played(model.player, script, [])
    assert expected.count("unreadable") >= 4
    assert engines.run(engine, [(model, script)], tmp_path, tool) == [expected]


def test_cpp_does_not_fuse_a_multiply_and_an_add(made_up, tmp_path, tool, monkeypatch):
    if platform.machine() == "x86_64" and " fma " not in Path("/proc/cpuinfo").read_text():
        pytest.skip("this processor cannot fuse them")
    fusing = ["-O2", "-ffp-contract=fast", *["-mfma"] * (platform.machine() == "x86_64")]
    monkeypatch.setattr(engines, "CPP_FLAGS", engines.CPP_FLAGS + fusing)
    check("cpp", {"arithmetic": made_up["arithmetic"]}, tmp_path, tool)


def test_cpp_refuses_fast_math(made_up, tmp_path, tool):
    (tmp_path / "game.cpp").write_text(
        export(made_up["no rules"].model.classifier, "cpp")["player_classifier.hpp"]
    )
    with pytest.raises(AssertionError, match="Fast math would change the verdicts"):
        engines.call(tmp_path, tool("g++"), "-E", "-ffast-math", "game.cpp")


def test_godot_4_can_parse_it(made_up, real, installed):
    parser = installed("gdtoolkit.parser").parser
    for model, _, _ in (made_up | real).values():
        tree = parser.parse(export(model.classifier, "gdscript")["player_classifier.gd"])
        assert {"push", "_judge"} <= {str(header.children[0]) for header in tree.find_data("func_header")}


def test_python_needs_only_the_standard_library(made_up, tmp_path):
    (tmp_path / "kinds.py").write_text(
        export(made_up["patterns"].model.classifier, "python", "kinds.py")["kinds.py"], "utf-8"
    )
    game = "import kinds; p = kinds.PlayerClassifier(); p.push({'event': 'x'}); print(p.end_segment().rules)"
    assert engines.call(tmp_path, sys.executable, "-S", "-W", "error", "-c", game) == "[1, 13, 17]\n"
