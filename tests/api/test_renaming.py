"""Renaming features, events, players or files changes no finding and no rule, but for their wording."""

import json
import re
from string import ascii_lowercase

import numpy as np
import pandas as pd
import pytest

from playtype import Study
from playtype.features.automatic import census, counts

EVENTS = 7
# Names that sort in other orders, some of which look like those of automatic features.
FEATURE_NAMES = ["count_{}", "share_{}", "mean_{}", "{}_total", "{}_rate", "{}_then_more", "{}_id"]


def words(random, count):
    """Different made-up words, none of which a report uses."""
    letters = random.choice(list(ascii_lowercase), (count, 7))
    return [f"{''.join(word)}qx" for word in letters]


def game(seed):
    """A simulated log of numbered players and events. Short games make many exact ties."""
    random = np.random.default_rng(seed)
    players, length = random.choice([40, 90, 160]), random.choice([2, 6, 25])
    habits = random.dirichlet(np.full(EVENTS, random.choice([0.4, 2, 500])), 3)
    kind = random.integers(3, size=players)
    parts = []
    for player in range(players):
        levels = np.repeat(np.arange(6), 1 + random.poisson(length, 6))
        levels = levels[levels <= random.integers(6)]
        events = random.choice(EVENTS, len(levels), p=habits[kind[player]])
        parts.append(pd.DataFrame({"player": player, "level": levels, "event": events}))
    log = pd.concat(parts, ignore_index=True)
    if random.random() < 0.5:
        log["time"] = random.integers(1, 5, len(log)).cumsum()
        log["speed"] = random.integers(9, size=len(log)) + kind[log["player"]]
    people = pd.DataFrame({"player": range(players), "age": random.integers(20, 60, players) + 5 * kind})
    people["type"] = np.where((kind == 0) != (random.random(players) < 0.2), "keen", "casual")
    return log, people.assign(gain=random.normal(kind, 1))


def written_features(random, events):
    tests = [f"count_if(event = '{event}')" for event in events[:4]]
    expressions = ["count(*)", *tests, *(f"{test} / count(*)" for test in tests), "count(distinct event)"]
    forms = random.choice(FEATURE_NAMES, len(expressions))
    names = [form.format(word) for form, word in zip(forms, words(random, len(forms)), strict=True)]
    return dict(zip(names, expressions, strict=True))


def analysed(seed, naming, folder, written=False, method="default", **options):
    """Analyses a game under names drawn from ``naming``, and returns the results without those names."""
    (log, people), random = game(seed), np.random.default_rng([seed, naming])
    ids, events = np.array(words(random, len(people))), np.array(words(random, EVENTS))
    folder.mkdir()
    for name, (_, part) in zip(words(random, 4), log.groupby(log["player"] % 4), strict=True):
        named = part.assign(player=ids[part["player"]], event=events[part["event"]])
        named.to_csv(folder / f"{name}.csv", index=False)
    features = written_features(random, events) if written else None
    study = Study.from_files(folder, players=people.assign(player=ids), features=features, **options)
    results = study.analyze(method=method)
    summary = {key: value for key, value in results.summary.items() if key != "run"}
    strategies = [strategy["name"] for strategy in summary["strategies"]["strategies"]]
    texts = [name.replace("_", " ") for name in features or ()]
    neutral = {name: f"<{n}>" for n, name in enumerate([*strategies, *(features or ()), *texts, *events])}
    pattern = re.compile("|".join(map(re.escape, sorted(neutral, key=len, reverse=True))))
    # Players who are alike in everything may swap folds, so the held-out verdicts are compared as counts.
    players = (
        results.players.set_index("player").loc[ids].drop(columns="held_out_prediction", errors="ignore")
    )
    found = json.dumps([summary, json.loads(players.to_json(orient="values"))], ensure_ascii=False)
    return json.loads(pattern.sub(lambda name: neutral[name[0]], found))


def assert_same(one, other, place="results"):
    if isinstance(one, dict | list):
        assert len(one) == len(other), place
        for key in one if isinstance(one, dict) else range(len(one)):
            assert_same(one[key], other[key], f"{place}.{key}")
    else:
        assert one == (pytest.approx(other, rel=1e-6, abs=1e-9) if isinstance(one, float) else other), place


STUDIES = {
    "strategies": {"outcome": "gain"},
    "label": {"label": "type"},
    "written": {"written": True},
    "written, with a label": {"written": True, "label": "type", "use_attributes": True},
    "wide": {"wide": True, "first_segments": 2},
}


@pytest.mark.parametrize("study", STUDIES)
@pytest.mark.parametrize("seed", range(4))
def test_new_names_change_only_the_wording(tmp_path, seed, study):
    seed += 10 * list(STUDIES).index(study)
    assert_same(*(analysed(seed, n, tmp_path / str(n), **STUDIES[study]) for n in (0, 1)))


def test_nor_do_they_change_the_papers_method(tmp_path):
    assert_same(*(analysed(2, n, tmp_path / str(n), True, "paper", label="type") for n in (0, 1)))


@pytest.mark.parametrize("seed", range(3))
def test_nor_which_features_a_large_log_gets(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(census, "_ENOUGH_EVENTS", 150)
    monkeypatch.setattr(counts, "MAX_EVENT_NAMES", 5)
    assert_same(*(analysed(seed, n, tmp_path / str(n), label="type") for n in (0, 1)))


@pytest.mark.parametrize("names", [("count_{}", "share_{}"), ("{}_total", "{}_rate")])
def test_random_play_has_no_strategies_whatever_the_features_are_called(names):
    random, actions = np.random.default_rng(0), ["jump", "run", "duck", "fire"]
    player = np.repeat(np.arange(200), random.integers(40, 200, 200))
    log = pd.DataFrame({"player": player, "event": random.choice(actions, len(player))})
    features = {"events": "count(*)"}
    for action in actions:
        count = f"count_if(event = '{action}')"
        features |= {names[0].format(action): count, names[1].format(action): f"{count} / count(*)"}
    assert Study.from_events(log, features=features).analyze().findings[0].startswith("No strategies")


def test_renamed_players_get_the_same_rules(shared):
    folder = shared / "faults/analysis/rename-players"
    one, other = (Study.from_files(folder / name).analyze() for name in ("a.csv", "b.csv"))
    assert len(one.rules) > 1
    assert one.rules.equals(other.rules)
    assert one.findings == other.findings
