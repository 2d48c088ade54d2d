"""Models, tables and studies that the analysis tests make for themselves."""

import numpy as np
import pandas as pd

from playtype.api.model import Model
from playtype.api.study import Study
from playtype.features.tables import FeatureInfo, FeatureTables
from playtype.model.file import ModelFile
from playtype.model.rule_set import Condition, Rule, RuleSet
from playtype.program.definitions import Definitions
from playtype.study.schema import FeatureSettings, LogMapping

MAPPING = {"player": "player", "session": "session", "segment": "segment", "event": "event"}


def rule(label, *tests, weight=1.0, against=False):
    conditions = [
        Condition(feature=f, test=test, value=float(value)) for f, test, value in map(str.split, tests)
    ]
    return Rule(
        label=label, conditions=conditions, weight=weight, support=10, confidence=0.9, against=against
    )


def model(*rules, classes=("Not C", "C"), features=None, **keys):
    rule_set = RuleSet(classes=classes, rules=rules, start=(0.0,) * len(classes))
    features = features or {name: f"avg({name})" for name in rule_set.features if name != "segments_played"}
    written = {n: FeatureSettings(**({"expr": f} if isinstance(f, str) else f)) for n, f in features.items()}
    definitions = Definitions(features=written, **keys)
    return Model(
        ModelFile(label="type", mapping=LogMapping(**MAPPING), definitions=definitions, rule_set=rule_set)
    )


def by_sign():
    """Scores a segment 1 if x is positive, and otherwise -1."""
    return model(rule("C", "x > 0"), rule("Not C", "x <= 0"))


def segments(**features):
    """A table by segment from arrays shaped (players, games, segments). Where x is missing, nobody played."""
    shape = features["x"].shape
    keys = dict(zip(("player", "session", "segment"), np.indices(shape).reshape(3, -1), strict=True))
    table = pd.DataFrame({key: [f"{key[0]}{n:04}" for n in numbers] for key, numbers in keys.items()})
    table = table.assign(**{name: np.broadcast_to(x, shape).ravel() * 1.0 for name, x in features.items()})
    return table.dropna(subset="x").reset_index(drop=True)


def tables(**features):
    table = segments(**features)
    each = table.groupby("player")
    activity = pd.DataFrame(
        {"events": each.size(), "segments": each.size(), "sessions": each["session"].nunique()}
    )
    info = {name: FeatureInfo(name, name) for name in features}
    return FeatureTables(each[list(features)].mean(), info, table, activity)


def study(people=None, options=None, **features):
    """A study with one event for each segment. ``people`` are the columns of its players table."""
    events = segments(**features).assign(event="move")
    players = people and pd.DataFrame({"player": events["player"].unique(), **people})
    return Study.from_events(events, players=players, **options or {})
