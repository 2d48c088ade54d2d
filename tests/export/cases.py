"""Models and logs that exported code must get right, each with the batch runner's verdicts."""

import math
import random
import struct
from itertools import groupby, product
from pathlib import Path
from typing import NamedTuple

import generated

from playtype import Study
from playtype.api.measuring import measure
from playtype.api.model import Model
from playtype.features.engine.runner import fields_read
from playtype.model.file import PAPER_SETTING, ModelFile, Setting
from playtype.model.rule_set import Condition, Rule, RuleSet
from playtype.program.definitions import Definitions, field_reference, quoted
from playtype.study.schema import FeatureSettings

SEEDS = range(14)
MOST_REAL_EVENTS = 2500
THRESHOLDS = [
    0.0,
    2.71e-17,
    0.1,
    0.1 + 0.2,
    1 / 3,
    -0.000123456789012345,
    123456789.12345678,
    1e15,
    1e22,
    1e23,
]
THRESHOLDS += [2.0**53, 5e-324, 2.2250738585072014e-308, -1.5e300, -4.6938e-22, 9007199254740993e-16]
ODD_TEXT = [
    *('say "hi"', "it's", "back\\slash\\", "*/ ]] --[[ ]=]", '""" {0} {{ x }} {% %s', "why??/", "</script>"),
    *("line\nbreak", "carriage\rreturn", "tab\tand\x1f7", "line\u2028separator", "right\u202eleft", "\x7f1"),
    *("épée", "剣", "🙂", "\ufeffmark", "a;b=c d", "%41", "-", "'", "__proto__", "constructor", "undecided?"),
]
# Keywords, macros, built-in functions, and names that the exported code has uses for.
ODD_NAMES = """
class end function local nil self this new default int float double string var func signal tool pass near
far min max check errno unix NULL NaN abs floor range script name e s clock totals rules score winner
missing more finite divide Math math Reset Totals Inputs PlayerEvent toString __proto__ constructor
new_session rule_1 value1 a_b aB a.b 1st
"""


class Case(NamedTuple):
    model: Model
    events: list
    batch: dict


def model_of(
    features, rules, *, classes=("no", "yes"), setting=None, texts=None, label="type", **definitions
):
    """``rules`` are lists of (feature, test, value). Each has a weight of its own."""
    made = [
        Rule(
            label=classes[number % len(classes)],
            conditions=tuple(Condition(feature=name, test=test, value=value) for name, test, value in rule),
            **{"weight": 1 / (number + 3), "support": 1, "confidence": 1},
        )
        for number, rule in enumerate(rules)
    ]
    features = {name: FeatureSettings(expr=expr, over="last") for name, expr in features.items()}
    file = ModelFile(
        label=label,
        definitions=Definitions(features=features, **definitions),
        texts=texts or {},
        rule_set=RuleSet(classes=classes, rules=tuple(made), start=(0.0,) * len(classes)),
        setting=setting or Setting(scopes=("single",)),
    )
    return Model(file)


def case_of(model, events):
    events = [{"player": "p", "session": "s", "segment": "1", "event": "go", "time": 0.0} | e for e in events]
    return Case(model, events, generated.batch_verdicts(model, events))


def one_to_a_segment(events):
    return [event | {"segment": str(number)} for number, event in enumerate(events)]


def thresholds():
    """Two hundred rules, and values at each threshold and one step either side of it."""
    rng = random.Random(0)
    drawn = [struct.unpack("d", rng.randbytes(8))[0] for _ in range(30)]
    drawn += [
        float(f"{rng.uniform(-1, 1) * 10 ** rng.randint(-25, 25):.{rng.randint(1, 17)}g}") for _ in range(170)
    ]
    limits = [x for x in THRESHOLDS + drawn if math.isfinite(x)][:200]
    model = model_of({"x": "last(x)"}, [[("x", ["<=", ">"][n % 2], x)] for n, x in enumerate(limits)])
    values = [near for x in limits for near in (math.nextafter(x, -math.inf), x, math.nextafter(x, math.inf))]
    events = [{"x": x, "session": str(n // 20)} for n, x in enumerate([*values, None])]
    return case_of(model.with_setting(votes=["weighted", "first"]), one_to_a_segment(events))


def arithmetic():
    forms = [
        "x / y",
        "x % y",
        "x * x * x - y",
        "y * y - x",
        "floor(x) * ceil(x) * ceil(x)",
        "sqrt(x)",
        "ln(x)",
    ]
    forms += [
        "exp(x)",
        "x + y",
        "-x",
        "-(-x) - -2",
        "x - (y - 1)",
        "x * (y % 3)",
        "(x + y) % -2",
        "abs(x - y)",
    ]
    features = {f"f{n}": f"last({form})" for n, form in enumerate(forms)}
    features |= {"kinds": "count(distinct x * 0)", "overflow": "sum(abs(x))"}
    tests = [("is missing", None), (">", 0.0), ("<=", -1e-30), (">", 1e20)]
    # Where y * y is not rounded before x is taken away, the last pair leaves more than nothing.
    numbers = [0.0, -0.0, 3.0, -5.0, -0.5, 2.0**40, 1.5e308, -1.5e308, 710.0, None]
    pairs = [*product(numbers, repeat=2), (1 + 2**-29, 1 + 2**-30)]
    events = one_to_a_segment([{"x": x, "y": y} for x, y in pairs])
    events += [{"x": x, "segment": "both"} for x in (1.5e308, -1.5e308, 1.0) * 3]
    rules = [[(name, *test)] for name in features for test in tests] + [[("kinds", ">", 1.0)]]
    return case_of(model_of(features, rules), events)


def names():
    """Odd names for fields, features, classes, events and segments."""
    logged = [*ODD_NAMES.split(), *ODD_TEXT]
    features = {name: f"sum({field_reference(name)})" for name in logged}
    features |= {f"{n} {text}": f"count_if(lag(event) = {quoted(text)})" for n, text in enumerate(ODD_TEXT)}
    features["kinds"] = "count(distinct lag(event, 2))"
    rules = [[(name, ">", 0.0)] for name in features] + [[(f"kinds@{text}", ">", 1.0)] for text in ODD_TEXT]
    texts = {name: f"{name} \\" * 9 for name in features}
    model = model_of(features, rules, classes=tuple(ODD_TEXT), texts=texts, label=" ".join(ODD_TEXT))
    rng = random.Random(0)
    events = [
        {
            name: 1.0,
            "event": rng.choice(ODD_TEXT),
            "session": ODD_TEXT[n // 40],
            "segment": rng.choice(ODD_TEXT),
        }
        for n, name in enumerate(logged * 3)
    ]
    return case_of(model, events)


def patterns():
    likes = [
        "_",
        "__",
        "a_c",
        "%_c",
        "_%_",
        "%🙂_",
        "é%",
        "%a%b%",
        "%ab",
        "a\\%%",
        "%\\_",
        "%\\\\%",
        "%",
        "",
        "a.c",
        "%%c%%",
    ]
    features = {f"p{n}": f"count_if(event like {quoted(like)} escape '\\')" for n, like in enumerate(likes)}
    features |= {"empty": "count_if(coalesce(item, '') = '')", "unlike": "count_if(item not like 'a%')"}
    texts = [
        "é",
        "🙂",
        "剣é",
        "abc",
        "aéc",
        "a🙂c",
        "🙂🙂",
        "aab",
        "abab",
        "a%",
        "a_",
        "a\\b",
        "a\nc",
        "a.c",
        "ac",
        "Abc",
    ]
    events = one_to_a_segment([{"event": text, "item": text if len(text) > 1 else None} for text in texts])
    return case_of(model_of(features, [[(name, ">", 0.0)] for name in features]), events)


def whole_numbers():
    """Names with nothing after the point, as a log's reader takes them, and names that only look so."""
    read = {
        "3.0": "3",
        "-4.00": "-4",
        "10.0": "10",
        **{name: name for name in ("30", "3.10", "3.", ".0", "-.0", "a.0", "3.0.0")},
    }
    features = {
        f"f{n}": f"count_if(event = {quoted(name)} and segment = event)" for n, name in enumerate(read)
    }
    model = model_of(features, [[(name, ">", 0.0)] for name in features])
    logged, plain = (
        case_of(model, [{"event": name, "segment": name} for name in names])
        for names in (read, read.values())
    )
    assert [rules for _, _, rules in plain.batch.values()] == [[n + 1] for n in range(len(read))]
    return Case(model, logged.events, plain.batch)


def long_memory():
    """Distinct counts that reach their limit, a long lag, and text that passes from slot to slot."""
    features = {
        "numbers": "count(distinct x)",
        "texts": "count(distinct event)",
        "echo": "count_if(x - lag(x, 1000) = 250)",
        "passed": "count_if(lag(coalesce(lag(item), lag(lag(event), 2))) = last_when(lag(item), x > 3))",
    }
    rules = [[(name, ">", limit)] for name in ("numbers", "texts") for limit in (999.0, 1000.0)]
    rules += [[("echo", ">", 9.0)], *([("passed", ">", float(count))] for count in range(0, 1000, 50))]
    rng, items = random.Random(0), [None, "short", "too long for a string to hold without the heap"]
    events = [{"x": n / 4, "event": f"event {n}", "item": rng.choice(items)} for n in range(1010)]
    return case_of(model_of(features, rules), events)


def trivial():
    """Models with nothing, or next to nothing, to work out."""
    events = one_to_a_segment([{"x": 1.0}, {"x": 2.0}, {"x": 3.0, "session": "t"}])
    features = {
        "never": "count_if(1 > 2 and lag(x) > 0)",
        "constant": "2",
        "named": "count_if(session = 't')",
    }
    rules = [[], [], [("segments_played", "is missing", None)], *([(name, ">", 0.0)] for name in features)]
    return {
        "no rules": case_of(model_of({"unused": "avg(x)"}, []), events),
        "constant rules": case_of(model_of(features, rules, first_segments=2, where="x > 1"), events),
    }


def of_study(study, model):
    """The study's first players, as its log reader maps them, and the verdicts of ``playtype classify``."""
    events = []
    with study._inputs.log.read(*fields_read(model.classifier.program)) as log:
        batch = next(log.batches())
    for number, (player, session) in enumerate(zip(batch.players, batch.sessions, strict=True)):
        if len(events) > MOST_REAL_EVENTS and player != events[-1]["player"]:
            break
        for row in range(*batch.bounds[number : number + 2]):
            texts = {
                name: c.names[c.codes[row]] if c.codes[row] >= 0 else None for name, c in batch.texts.items()
            }
            numbers = {name: float(column[row]) for name, column in batch.numbers.items()}
            events.append({"player": player, "session": session} | texts | numbers)
    verdicts = study.classify(model, "segment")
    verdicts = verdicts[verdicts["player"].isin({event["player"] for event in events})].fillna("")
    batch = {
        (row.player, row.session, row.segment): (row.prediction, row.score, [*map(int, row.rules.split())])
        for row in verdicts.itertuples()
    }
    return Case(model, events, batch)


def at_medians(study, setting):
    """A rule for each of the study's first features, with a threshold that some segment meets exactly."""
    measured = measure(study._inputs)
    tested = list(measured.program.terms)[:30]
    middles = measured.tables.segments[tested].quantile(0.5, interpolation="lower").dropna()
    rules = [[(name, ">", float(middle))] for name, middle in middles.items()]
    file = model_of(dict.fromkeys(tested, "0"), rules, setting=setting).file
    return Model(file.model_copy(update={"definitions": measured.program.cut_to(tested)}))


def real(data):
    pyrates = Study.from_files(
        sorted(data.glob("pyrates/session_*.csv")),
        **{"player": "_student", "event": ["_type", "_object_id"], "time": "_date", "segment": "_level"},
        **{"id": "_id", "players": data / "pyrates/students.csv", "label": "post_score > 5"},
    )
    maze = Study.load(Path(__file__).parents[1] / "cowley.toml", logs=[data / "cowley/moves.csv"])
    hanabi = Study.from_files(
        data / "hanabi/moves.csv.gz", session="game", event="action", order="turn", context="actor = 'ai'"
    )
    return {
        "pyrates": of_study(pyrates, pyrates.analyze().model),
        "maze": of_study(maze, at_medians(maze, PAPER_SETTING)),
        "hanabi": of_study(hanabi, at_medians(hanabi, Setting(scopes=("last3", "all")))),
    }


def made_up():
    drawn = {f"seed {seed}": case_of(generated.model(seed), generated.log(seed)) for seed in SEEDS}
    return (
        drawn
        | trivial()
        | {f.__name__: f() for f in (thresholds, arithmetic, names, patterns, whole_numbers, long_memory)}
    )


def scripts(case):
    """For each player, their events, with a look at the verdict and a saving and restoring now and then."""
    for player, events in groupby(case.events, lambda event: event["player"]):
        script = ["new", "save", "restore", "verdict"]
        for number, event in enumerate(events):
            often = 1 if number < 30 else 29
            script += [
                event,
                *["verdict"] * (number % (3 * often) == 0),
                *["save", "restore"] * (number % (2 * often) == 0),
            ]
        yield player, [*script, "save", "restore", "end"]
