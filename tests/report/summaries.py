"""Made-up results of any size, with every part present. ``word`` turns a short name into the user's text."""

import numpy as np


def plain(name):
    return name


def long(name):
    return (
        f"https://example.org/xapi/ActivityDefinitions/WORKSHOP_MAP_WINDOW_opened_from_the_menu_again/{name}"
    )


def awkward(name):
    return f'=1+1 </script><img src=x> {{{{7*7}}}} datum.x & "{name}" \\ \x1b 図書館で本を読む'


def _spread(values, edges):
    return {
        "players": len(values),
        "min": float(values.min()),
        "max": float(values.max()),
        "mean": float(values.mean()),
        "sd": float(values.std()),
        "quantiles": np.quantile(values, [0.05, 0.25, 0.5, 0.75, 0.95]).tolist(),
        "histogram": np.histogram(values, edges)[0].tolist(),
    }


def _comparison(name, k, levels, names):
    return {
        "name": name,
        "kind": "nominal" if levels else "numeric",
        "players": [30] * k,
        "levels": levels,
        "counts": [[None, *[30 // len(levels)] * (len(levels) - 1)] for _ in range(k)] if levels else [],
        "means": [] if levels else [None, *(20.0 + n for n in range(1, k))],
        "sds": [] if levels else [None, *[4.0] * (k - 1)],
        "test": "Welch",
        "statistic": 5.1,
        "p": 0.0004,
        "p_corrected": 0.0012,
        "effect": 0.28,
        "effect_name": "eta squared",
        "significant": not levels,
        "sentence": f"The strategies differ in {name}.",
        "pairs": [
            {"first": names[0], "second": names[1], "t": -2.5, "df": 34.7, "p": 0.007, "significant": True}
        ],
    }


def strategies(k, word, each, unit):
    random = np.random.default_rng(k)
    names = [word(f"Way {n}") for n in range(k)]
    features = [word(f"feature_{n}") for n in range(4 * (k > 1))]
    values = unit * (random.normal(size=(k, each, 4)) + random.uniform(3, 9, size=(k, 1, 4)))
    edges = np.linspace(values.min(), values.max(), 21)
    players = k * each + 7
    means = [5.0 + n / 3 for n in range(k)]
    figures = {"means": means, "intervals": [[m - 1, m + 1] for m in means], "p": 0.01, "effect": 0.1}
    found = {
        "method": "default",
        "structure": "groups" if k > 1 else "none",
        "structure_text": f"The players fall into {k} groups.",
        "players": players,
        "sizes": [each] * k,
        "stability": 0.9 if k > 1 else None,
        "features": features,
        "profiles": [
            {"name": name, "text": name, "percent": False, "edges": edges.tolist()}
            | {"all": _spread(values[..., f].ravel(), edges)}
            for f, name in enumerate(features)
        ],
        "strategies": [
            {
                "name": name,
                "found_name": name,
                "sentence": f"They play as {name} do.",
                "size": each,
                "share": each / players,
                "stability": 0.95 - n / 15 if k > 1 else None,
                "features": [
                    {"name": feature, "text": feature, "mark": "+", "defining": not f}
                    | {
                        "difference": float(
                            (values[n, :, f].mean() - values[..., f].mean()) / values[..., f].std()
                        )
                    }
                    | _spread(values[n, :, f], edges)
                    for f, feature in enumerate(features)
                ],
            }
            for n, name in enumerate(names)
        ],
        "early_quitters": {
            "name": "Left early",
            "size": 7,
            "share": 7 / players,
            "sentence": "7 left at once.",
        },
        "map": None,
        "explained": {"progress": 0.17, "amount": None},
        "restated": [],
        "attributes": [],
        "outcome": None,
        "label": None,
        "findings": [f"The players fall into {k} groups.", f"The largest is {names[0]}."],
        "notes": [f"{word('lives')} never varies."],
    }
    if k == 1:
        return found
    return found | {
        "map": {
            "x": values[..., 0].ravel().tolist(),
            "y": values[..., 1].ravel().tolist(),
            "strategy": np.repeat(range(k), each).tolist(),
            "x_text": features[0],
            "y_text": features[1],
        },
        "attributes": [
            _comparison(word("gender"), k, [word("f"), word("m")], names),
            _comparison(word("age"), k, [], names),
            _comparison(word("school"), k, [word(f"school {n}") for n in range(6)], names),
        ],
        "outcome": {
            "name": word("post"),
            "baseline": word("pre"),
            "players": [each] * k,
            "raw": figures | {"significant": True},
            "adjusted": figures | {"p": 0.31, "significant": False},
            "sentence": "Once the baseline is allowed for, nothing remains.",
        },
    }


def _tree(classes, word):
    """Each split has one leaf, which makes the deepest tree of 16 leaves."""
    nodes = [{"id": 0, "parent": None, "depth": 0, "branch": "", "leaf": False}]
    for depth in range(1, 16):
        parent = len(nodes) - 1
        for test, leaf in (("is at most", True), ("is over", depth == 15)):
            branch = f"{word('jumps')} {test} {depth}"
            nodes.append({"id": len(nodes), "parent": parent, "depth": depth, "branch": branch, "leaf": leaf})
    counts = [12.5, *[3] * (len(classes) - 1)]
    return {"learner": "C5.0", "nodes": [node | {"counts": counts, "label": classes[0]} for node in nodes]}


def _confusion(k):
    return [[20 if row == column else 1 for column in range(k)] for row in range(k)]


def rules(classes, word, measure):
    k, score = len(classes), {"balanced_accuracy": 0.7, "interval": [0.6, 0.79]}
    condition = {"exact": f"{word('feature_0')} > 1e-06", "text": f"{word('feature_0')} is over 1e-06"}
    return score | {
        "label": word("type"),
        "method": "default",
        "measure": measure,
        "players": 93,
        "training_players": 93,
        "features": 40,
        "classes": classes,
        "class_sizes": [30] * k,
        "left_out": {word("rare"): 2},
        "start": [0.0, *[-0.4] * (k - 1)],
        "conditions": 60,
        "rules": [
            {"number": n + 1, "label": classes[n % k], "against": n == 1, "conditions": [condition] * 2}
            | condition
            | {"support": 21, "confidence": 0.952, "weight": 0.327737705}
            for n in range(30)
        ],
        "folds": 5,
        "chance": 1 / k,
        "beats_chance": None if measure == "fidelity" else True,
        "confusion": _confusion(k),
        "undecided": [1] * k,
        "baseline": score | {"name": word("pre"), "players": 90},
        "giveaways": [{"feature": "won", "text": word("won"), "balanced_accuracy": 0.99}],
        "feature_use": [
            {"feature": word("feature_0"), "text": word("feature_0"), "rules": 30, "weight": 9.8}
        ],
        "trait_use": [{"trait": word("Aggression"), "features": 1, "rules": 30}],
        "tree": _tree(classes, word),
        "comparison": [
            score | {"learner": "playtype rules", "conditions": 9.2},
            score | {"learner": "Random forest", "conditions": None},
        ],
        "comparison_players": 93,
        "sweep": [{"learner": "CART", "setting": "depth 3", "accuracy": 0.59, "default": 0.55, "best": True}],
        "findings": ["The rules are right 70% of the time."],
    }


def over_time(classes, word):
    bins = [f"{n}-{n + 9}" for n in range(1, 200, 10)]
    length = {"players": 30, "games": 60, "mean": 4.2, "sd": 1.0, "between": 0.5, "within": None}
    groups = [length | {"name": name, "shares": [0.05] * 20} for name in classes]
    trends = [
        {"label": name, "players": 12, "slope": 0.1, "intercept": n, "p": 0.04, "difficulty_correlation": 0.5}
        | {"points": [{"number": x, "mean": n + x / 10, "error": 0.2} for x in range(1, 11)]}
        for n, name in enumerate(classes)
    ]
    panel = {"over": "games", "title": "Mean score", "axis": "Game", "left_out": 3, "trends": trends}
    return {
        "game_length": {
            "bins": bins,
            "everyone": groups[0],
            "by_label": {"groups": groups},
            "by_prediction": None,
            "findings": ["Games last 4.2 segments."],
        },
        "trends": {
            "score": word("score"),
            "difficulty": word("speed"),
            "panels": [panel],
            "findings": ["It rises."],
        },
        "type_changes": {
            "players": 50,
            "steady": 30,
            "changed": 8,
            "expected": 3.2,
            "moves": [{"early": classes[0], "late": classes[1], "players": 8}],
            "findings": ["8 players change type."],
        },
    }


def _hypotheses(group, word):
    figures = {
        "means": [3.0, 2.0],
        "sds": [1.0, 1.5],
        "test": "Welch",
        "levene_p": 0.01,
        "t": 2.5,
        "df": 34.7,
    }
    figures |= {"p": 0.007, "p_corrected": 0.014, "effect": 0.7}
    claim = {
        "text": word("They chase"),
        "group": group,
        "feature": word("hunts"),
        "feature_text": word("hunts"),
    }
    claim |= {"expect": "higher", "sentence": "They do."}
    tests = [
        claim | figures | {"outcome": "supported"},
        claim | dict.fromkeys(figures) | {"outcome": "not tested"},
    ]
    return {"tests": tests, "findings": ["1 of 2 hypotheses is supported."]}


def _read(word):
    return {
        "source": "logs",
        "events": 24027,
        "players": 163,
        "segments": 516,
        "left_out": {word("repeat"): 103},
    }


def analysis(k=3, word=plain, *, labelled=True, simulated=False, each=30, unit=1.0):
    """With ``k`` 1 there is no result at all."""
    found = strategies(k, word, each, unit)
    classes = [word("Calm"), word("Bold")] if labelled else [s["name"] for s in found["strategies"]]
    summary = {
        "playtype": "0.1.0",
        "title": word("A study"),
        "simulated": simulated,
        "input": _read(word) | {"sessions": 170, "files": 1, "mapping": {"player": word("id")}},
        "features": [
            {
                "name": word(f"feature_{n}"),
                "text": word("jumps"),
                "trait": None,
                "expr": "count(*)",
                "over": "mean",
            }
            for n in range(6)
        ],
        "strategies": found,
        "rules": None,
        "no_rules": "There is no label.",
        **dict.fromkeys(("hypotheses", "game_length", "trends", "type_changes")),
        "run": {
            "choices": {"method": "default", "k": None, "seed": 0},
            "study": {"categories": {word("photo"): [word("Photo*")]}},
            "versions": {"playtype": "0.1.0"},
        },
    }
    if k == 1:
        return summary
    learned = rules(classes, word, "accuracy" if labelled else "fidelity")
    return (
        summary | {"rules": learned, "hypotheses": _hypotheses(classes[0], word)} | over_time(classes, word)
    )


def validation(k=2, word=plain, *, labelled=True):
    classes = [word(f"Type {n}") for n in range(k)]
    accuracy = {
        "players": 36,
        "class_accuracy": [0.75] * k,
        "balanced_accuracy": 0.72,
        "interval": [0.55, 0.85],
    }
    accuracy |= {"accuracy": 25 / 36, "accuracy_interval": [0.5314, 0.82], "bias": 0.9, "undecided": 0}
    margin = {"players": 36, "pearson": 0.4, "pearson_p": 0.01, "spearman": 0.35, "spearman_p": None}
    settings = [
        {
            "name": f"{scope}, {vote}",
            "shipped": (scope, vote) == ("all", "weighted"),
            "verdicts": [18] * k + [0],
        }
        | {"accuracy": accuracy if labelled else None, "margin": margin if labelled else None}
        for scope in ("single", "last3", "all")
        for vote in ("equal", "weighted", "first", "inverse_first")
    ]
    x, y = np.random.default_rng(0).normal(size=(2, 18 * k)).tolist()
    plot = {
        "title": word("Scores"),
        "x_title": word("x"),
        "y_title": word("y"),
        "x": x,
        "y": y,
        "players": 2000,
    }
    plot |= {"group": classes * 18, "group_title": "Label", "correlation": margin}
    shift = {
        "name": "jumps",
        "text": word("jumps"),
        "bins": [word("low"), word("high")],
        "training": [0.5, 0.5],
    }
    shift |= {
        "new": [0.0, 1.0],
        "medians": [1.0, 2.0],
        "distance": 0.5,
        "p": 1e-5,
        "drifted": True,
        "rules": [1, 2],
    }
    fallen = {"number": 1, "text": word("rule"), "fires": [0.3, 0.4], "confidence": [0.9, 0.4], "p": 0.001}
    performance = accuracy | {"confusion": [[*row, 0] for row in _confusion(k)], "chance": 1 / k}
    return over_time(classes, word) | {
        "playtype": "0.1.0",
        "title": None,
        "simulated": False,
        "label": word("type"),
        "classes": classes,
        "target": classes[-1] if k == 2 else None,
        "setting": "all, weighted",
        "input": _read(word) | {"scored": 36 * labelled, "not_scored": {"tied types": 1}},
        "verdicts": [18] * k + [1],
        "performance": performance if labelled else None,
        "settings": settings,
        "combinations": settings[:3],
        "choice": {"sentence": "That is a choice, not a result.", "command": word("--vote")}
        if labelled
        else None,
        "by_segments": [
            {"segments": n, "reached": 37 - n, "agreement": n / 5, "accuracy": accuracy if labelled else None}
            for n in range(1, 6)
        ],
        "plots": [plot | {"name": "score_margin"}, plot | {"name": "target_other"}],
        "drift": {
            "training_players": 100,
            "players": 37,
            "found": True,
            "features": [shift],
            "verdicts": shift,
            "labels": None,
            "rules": [fallen | {"fallen": True}],
            "findings": ["Rule 1 no longer holds."],
        },
        "warnings": ["3 players were trained on."],
        "findings": ["The model is right 72% of the time.", "Rule 1 no longer holds."],
    }
