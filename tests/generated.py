"""Seeded studies, logs and models that cover the whole feature language.

Each expression comes with DuckDB SQL for the same thing, built by hand from window functions, so that the
two share no code.
"""

import random
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from playtype.api.model import Model
from playtype.features.engine.runner import Runner
from playtype.features.verdicts import judge_segments
from playtype.logs.batch import Batch, Coded
from playtype.model.file import SCOPES, VOTES, ModelFile, Setting
from playtype.model.rule_set import Condition, Rule, RuleSet
from playtype.program.compiler import compile_program
from playtype.program.definitions import Definitions
from playtype.study.schema import FeatureSettings

EVENTS = ["jump", "run", "hit_1", "hit_2", "it's 100%", "épée"]
ITEMS = ["jump", "key", "kéy", "a\\b"]
PATTERNS = ["hit%", "%u%", "k_y", "%1", "_p%e", "h%t%_"]
TYPES = {"x": "number", "y": "number", "stats.hp": "number", "won": "number", "item": "text"}
OVERS = ["mean", "sum", "min", "max", "first", "last"]
SO_FAR = "over (partition by player, session, segment order by place rows unbounded preceding)"


def quoted(text):
    return "'" + text.replace("'", "''") + "'"


def finite(sql):
    return f"fin({sql})"


@dataclass
class Writer:
    """Each method gives an expression and its SQL. History becomes a column, so that it can nest."""

    rng: random.Random
    history: bool = True
    columns: list = field(default_factory=list)
    fields: dict = field(default_factory=dict)
    named: list = field(default_factory=list)

    def column(self, sql):
        self.columns.append(sql)
        return f"h{len(self.columns)}"

    def both(self, form, *parts, sql=None):
        return form.format(*(p[0] for p in parts)), (sql or form).format(*(p[1] for p in parts))

    def scalar(self, number, test):
        """Any scalar function that gives a number."""
        a, pick = number(), self.rng.randrange(7)
        if pick < 2:
            form = f"({{}} {self.rng.choice('+-*/')} {{}})"
            return self.both(form, a, number(), sql=finite(form))
        if pick == 2:
            return self.both("({} % {})", a, number(), sql="fin(remainder({}, {}))")
        if pick == 3:
            return self.both(self.rng.choice(["abs({})", "floor({})", "ceil({})", "(- {})"]), a)
        if pick == 4:
            # Libraries differ in the last digit of these, so round before anything else can test them.
            name, sql = self.rng.choice([("sqrt", "root"), ("ln", "natural_log"), ("exp", "exp")])
            return self.both(
                f"floor({name}({{}} % 9) * 7.3)", a, sql=f"floor({sql}(remainder({{}}, 9)) * 7.3::double)"
            )
        if pick == 5:
            return self.both(
                self.rng.choice(["least", "greatest", "coalesce", "nullif"]) + "({}, {})", a, number()
            )
        return self.both(
            self.rng.choice(["case when {1} then {0} end", "case when {1} then {0} else 2 end"]), a, test()
        )

    def constant(self):
        value = self.rng.choice(["0", "1", "2", "3", "0.5", "(-2)", "1e308", "null"])
        return value, f"{value}::double"

    def number(self, depth):
        rng = self.rng
        if depth <= 0 or rng.random() < 0.2:
            name = rng.choice(["x", "x", "y", "stats.hp", "time", *["gap"] * self.history, None])
            if self.named and self.history and rng.random() < 0.3:
                return rng.choice(self.named)
            return (name, f'"{name}"') if name else self.constant()
        if not self.history or rng.random() < 0.5:
            return self.scalar(lambda: self.number(depth - 1), lambda: self.test(depth - 1))
        pick = rng.randrange(6)
        if pick < 2:
            return self.looking_back(self.number(depth - 1), depth)
        if pick == 2:
            ours, sql = self.number(depth - 1)
            return f"running_sum({ours} % 1000)", self.column(
                f"coalesce(sum(remainder({sql}, 1000)) {SO_FAR}, 0)"
            )
        ours, sql = self.test(depth - 1)
        if pick == 3:
            return f"running_count({ours})", self.column(f"(count(*) filter (where {sql}) {SO_FAR})::double")
        if pick == 4:
            return f"events_since({ours})", self.column(
                f"(step - max(step) filter (where {sql}) {SO_FAR})::double"
            )
        then = f"arg_max_null(time, step) filter (where {sql}) {SO_FAR}"
        return f"seconds_since({ours})", self.column(f"case when {sql} then 0 else time - {then} end")

    def looking_back(self, value, depth):
        if self.rng.random() < 0.6:
            distance = self.rng.choice([1, 1, 2, 3])
            written = f"lag({value[0]}" + f", {distance}" * (distance > 1) + ")"
            return written, self.column(f"lag({value[1]}, {distance}) {SO_FAR}")
        ours, sql = self.test(depth - 1)
        return f"last_when({value[0]}, {ours})", self.column(
            f"last_value(case when {sql} then {value[1]} end ignore nulls) {SO_FAR}"
        )

    def text(self, depth):
        pick = self.rng.random()
        if depth <= 0 or pick < 0.5:
            name = self.rng.choice(["event", "event", "item", "segment"])
            return name, name
        if pick < 0.8 and self.history:
            return self.looking_back(self.text(depth - 1), depth)
        if pick < 0.9:
            return self.both("coalesce({}, 'key')", self.text(depth - 1))
        return self.both("case when {} then {} else 'run' end", self.test(depth - 1), self.text(depth - 1))

    def test(self, depth):
        rng, pick = self.rng, self.rng.randrange(10 if depth > 0 else 8)
        no, word = rng.choice(["", "", "not "]), quoted(rng.choice([*EVENTS, *ITEMS, "2"]))
        if pick < 2:
            return self.both(
                f"({{}} {rng.choice(['<', '<=', '>', '>=', '=', '<>'])} {{}})",
                self.number(depth - 1),
                self.number(depth - 1),
            )
        if pick == 2:
            return self.both(
                rng.choice([f"({{}} {no}between 0 and 2)", f"({{}} {no}in (1, 3))", f"({{}} is {no}null)"]),
                self.number(depth - 1),
            )
        if pick == 3:
            return self.both(f"({{}} {rng.choice(['=', '=', '<>'])} {word})", self.text(depth - 1))
        if pick == 4:
            return self.both(
                f"({{}} {rng.choice(['=', '<>'])} {{}})", self.text(depth - 1), self.text(depth - 1)
            )
        if pick == 5:
            return self.both(
                rng.choice([f"({{}} {no}in ('run', {word}))", f"({{}} is {no}null)"]), self.text(depth - 1)
            )
        if pick == 6:
            return self.both(f"({{}} {no}like {quoted(rng.choice(PATTERNS))})", self.text(depth - 1))
        if pick == 7:
            return rng.choice([("won", "(won <> 0)"), ("(won is true)", "((won <> 0) is true)")])
        return self.both(
            f"({no}({{}} {rng.choice(['and', 'or'])} {{}}))", self.test(depth - 1), self.test(depth - 1)
        )

    def aggregate(self):
        rng = self.rng
        only = self.test(1) if rng.random() < 0.4 else None
        x = self.number(2)
        small = self.both("({} % 1000)", x, sql="remainder({}, 1000)")
        form, value, sql = rng.choice(
            [
                ("count(*)", x, "count(*) {1}"),
                ("count({})", rng.choice([x, self.text(1)]), "count({}) {}"),
                ("count(distinct {})", rng.choice([x, self.text(1)]), "count(distinct {}) {}"),
                (
                    "count(distinct running_count({}))",
                    (c := self.test(1), self.column(f"count(*) filter (where {c[1]}) {SO_FAR}")),
                    "count(distinct {}) {}",
                ),
                *[("count_if({})", self.test(2), "count(case when {} then 1 end) {}")] * 2,
                ("sum({})", small, "coalesce(sum({} order by place) {}, 0)"),
                ("avg({})", small, "sum({0} order by place) {1} / nullif(count({0}) {1}, 0)"),
                ("avg({})", self.test(1), "avg(({})::int) {}"),
                ("floor(stddev({}){} * 7.31)", small, "floor(stddev_samp({}) {} * 7.31::double)"),
                *[(f"{name}({{}})", x, f"{name}({{}}) {{}}") for name in ("min", "max")],
                ("first({})", x, "arg_min({}, place) {}"),
                ("last({})", x, "arg_max({}, place) {}"),
            ]
        )
        ours = value[0][0] if isinstance(value[0], tuple) else value[0]
        clause = f" filter (where {only[0]})" if only else ""
        written = form.format(ours, clause) if form.startswith("floor") else form.format(ours) + clause
        return written, "(" + sql.format(
            value[1], f"filter (where counted and {only[1] if only else 'true'})"
        ) + ")::double"

    def feature(self):
        pick = self.rng.random()
        if pick < 0.7:
            return self.aggregate()
        if pick < 0.75:
            return self.both(
                "(last({}) = 'run')",
                self.text(1),
                sql="(arg_max({}, place) filter (where counted) = 'run')::double",
            )
        return self.scalar(self.aggregate, lambda: self.both("({} > 1)", self.aggregate()))


@dataclass
class Generated:
    definitions: Definitions
    columns: list
    where: str
    context: str
    features: dict


def study(seed, features=8):
    rng = random.Random(seed)
    writer = Writer(rng)
    where = Writer(rng, history=False).test(1) if rng.random() < 0.3 else None
    where = where and (f"{where[0]} or event <> 'run'", f"{where[1]} or event <> 'run'")
    context = writer.test(rng.randrange(3)) if rng.random() < 0.4 else None
    for name in ("near", "speed"):
        writer.fields[name], sql = writer.number(2)
        writer.named.append((name, sql))
    made = {f"f{number}": writer.feature() for number in range(features)}
    if rng.random() < 0.5:
        for number, name in enumerate(EVENTS[:4]):
            test, before = f"event = {quoted(name)}", quoted(rng.choice(EVENTS))
            previous = writer.column(f"lag(event) {SO_FAR}")
            made[f"count{number}"] = f"count_if({test})", f"count(*) filter (where counted and {test})"
            made[f"pair{number}"] = (
                f"count_if({test} and lag(event) = {before})",
                f"count(*) filter (where counted and {test} and {previous} = {before})",
            )
    definitions = Definitions(
        where=where and where[0],
        context=context and context[0],
        idle_gap=20,
        first_segments=rng.choice([None, None, None, 3]),
        first_seconds=rng.choice([None, None, None, 40]),
        fields=writer.fields,
        features={
            name: FeatureSettings(expr=ours, over=rng.choice(OVERS)) for name, (ours, _) in made.items()
        },
        types=TYPES,
    )
    sql = {name: sql for name, (_, sql) in made.items()}
    return Generated(
        definitions, writer.columns, where[1] if where else "true", context[1] if context else "false", sql
    )


def log(seed, players=6):
    """Mapped events, in order, with missing values, ties, long pauses, revisits and one-event segments."""
    rng, events = random.Random(seed), []

    def sometimes(value):
        return value if rng.random() < 0.85 else None

    for player in range(players):
        for session in range(rng.randint(1, 3)):
            time, segment = rng.randrange(100), "1"
            for _ in range(rng.choice([1, 5, 25])):
                time += rng.choice([0, 0.5, 1, 3, 20, 25])
                segment = rng.choice("1234") if rng.random() < 0.25 else segment
                event = {"player": f"p{player}", "session": f"s{session}", "segment": sometimes(segment)}
                event |= {
                    "event": rng.choice(EVENTS),
                    "time": sometimes(float(time)),
                    "item": sometimes(rng.choice(ITEMS)),
                }
                event |= {"x": sometimes(float(rng.randint(-3, 3))), "y": sometimes(rng.randint(-20, 20) / 4)}
                events.append(
                    event
                    | {
                        "stats.hp": sometimes(float(rng.randrange(3))),
                        "won": sometimes(float(rng.random() < 0.5)),
                    }
                )
    return events


def batch_of(events):
    """Mapped events, each session's together and in order, as the runner takes them."""
    frame = pd.DataFrame(events)
    sessions = frame[["player", "session"]].fillna("").drop_duplicates()
    texts = [
        name for name in frame if name in ("event", "segment") or any(isinstance(x, str) for x in frame[name])
    ]
    coded = {name: pd.factorize(frame[name]) for name in {*texts, *{"item"} & set(frame)}}
    return Batch(
        sessions["player"].tolist(),
        sessions["session"].tolist(),
        np.append(sessions.index, len(frame)),
        {name: Coded(codes.astype(np.int32), list(names)) for name, (codes, names) in coded.items()},
        {name: frame[name].to_numpy(float) for name in frame if name not in coded},
    )


def model(seed, definitions=None, events=None, rules=8):
    """A model with a drawn setting, whose thresholds are values that its features take on ``events``."""
    rng = random.Random(seed)
    definitions, events = definitions or study(seed).definitions, events or log(seed)
    values = np.hstack(
        [s.values for s in Runner(compile_program(definitions), 0).segments([batch_of(events)])]
    )
    seen = {
        name: row[np.abs(row) < 1e9].tolist() or [0.0]
        for name, row in zip(definitions.features, values, strict=True)
    }
    seen |= {f"{name}@2": seen[name] for name in list(seen)[:2]}
    seen |= {"segments_played": [2.0, 4.0], "sessions_played": [1.0], "segments_per_session": [2.0]}
    classes = ("a", "b", "c")[: rng.choice([2, 2, 3])]

    def condition():
        name, test = rng.choice(list(seen)), rng.choice(["<=", ">"] * 5 + ["is missing", "is not missing"])
        return Condition(feature=name, test=test, value=rng.choice(seen[name]) if len(test) < 3 else None)

    def rule():
        conditions = tuple(condition() for _ in range(rng.randint(1, 2)))
        weight, against = rng.choice([0.25, 0.5, 0.7, 1.3]), rng.random() < 0.2
        return Rule(
            label=rng.choice(classes),
            conditions=conditions,
            weight=weight,
            support=5,
            confidence=0.9,
            against=against,
        )

    setting = Setting(
        scopes=tuple(rng.sample(SCOPES, rng.choice([1, 1, 2, 3]))),
        votes=tuple(rng.sample(VOTES, rng.choice([1, 1, 2, 4]))),
        window=rng.choice([2, 3]),
        **{key: rng.random() < 0.4 for key in ("normalised", "restart", "averaged")},
    )
    rule_set = RuleSet(
        classes=classes,
        rules=tuple(rule() for _ in range(rules)),
        start=tuple(rng.choice([0, 0.25]) for _ in classes),
    )
    scales = {f"{scope} {vote}": rng.choice([1, 2.5, 3]) for scope in SCOPES for vote in VOTES}
    return Model(
        ModelFile(label="type", definitions=definitions, rule_set=rule_set, setting=setting, scales=scales)
    )


def batch_verdicts(model, events):
    """(player, session, segment) -> (label, score, rules), as each segment last ended."""
    verdicts = {}
    for segments in Runner(model.classifier.program, 0).segments([batch_of(events)], each_visit=True):
        for row in pd.DataFrame(judge_segments(model.classifier, segments, each_segment=True)).itertuples():
            verdicts[row.player, row.session, row.segment] = (
                row.prediction,
                row.score,
                [*map(int, row.rules.split())],
            )
    return verdicts


def live_verdicts(new_player, events):
    """The same, from live players."""
    players, ended = {}, []
    for event in events:
        if event["player"] not in players:
            players[event["player"]] = new_player()
        ended.append((event["player"], players[event["player"]].push(event)))
    ended += [
        (name, player.end_segment()) for name, player in players.items() if player.verdict().provisional
    ]
    return {(name, v.session or "", v.segment or ""): (v.label, v.score, v.rules) for name, v in ended if v}
