"""The main job: features, strategies, rules and a model, in that order."""

import platform
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from typing import Any

import pandas as pd

from playtype import __version__
from playtype.analysis.hypotheses import check_hypotheses
from playtype.analysis.overview import changed_types, overview
from playtype.api.modelling import build_model
from playtype.api.results import Results
from playtype.api.study import Measured, Method, Study
from playtype.errors import PlaytypeError, did_you_mean
from playtype.features.tables import FeatureInfo
from playtype.logs.people import People
from playtype.model.votes import UNDECIDED
from playtype.progress import logger
from playtype.rules.learn import Learned, NoRules, learn
from playtype.strategies.discover import Strategies, discover

_LIBRARIES = ("duckdb", "numba", "numpy", "pandas", "pyarrow", "scikit-learn", "scipy", "sqlglot")


@dataclass(frozen=True)
class Choices:
    """What is chosen for one run, beside the study's own settings."""

    method: Method = "default"
    k: int | None = None
    max_conditions: int | None = None
    names: dict[str, str] = field(default_factory=dict)
    setting: dict[str, Any] = field(default_factory=dict)
    seed: int = 0

    def __post_init__(self) -> None:
        if self.method not in ("default", "paper"):
            raise PlaytypeError(f"The method is 'default' or 'paper', not {self.method!r}.")


def find_strategies(study: Study, people: People | None, choices: Choices) -> Strategies:
    measured = study.measured()
    segments = measured.tables.segments
    if choices.method == "paper" and segments is not None and segments["segment"].nunique() > 1:
        measured = study.measured(wide=True)
    weights = study.settings.analysis.weights
    for name in sorted(weights.keys() - measured.tables.info.keys()):
        raise PlaytypeError(
            f"analysis.weights: there is no feature {name!r}.{did_you_mean(name, measured.tables.info)}"
        )
    names = study.settings.analysis.names | choices.names
    return discover(
        measured.tables,
        people,
        method=choices.method,
        k=choices.k,
        weights=weights,
        names=names,
        seed=choices.seed,
    )


def learn_rules(
    study: Study, people: People | None, strategies: Strategies | None, choices: Choices, *, compare: bool
) -> Learned:
    """Rules for the study's label or, if it has none, for the strategies."""
    table, info = _candidates(study, people)
    labels = people.label if people else None
    discovered = labels is None
    if labels is None:
        strategies = strategies or find_strategies(study, people, choices)
        if len(strategies.summary["sizes"]) < 2:
            raise NoRules(
                "There is no label, and the players do not divide into strategies. Give --label or --k."
            )
        labels = strategies.assignments["strategy"].astype(object)
    if (labels == UNDECIDED).any():
        raise PlaytypeError(
            f"A class cannot be called {UNDECIDED!r}, which is the verdict for a tie. Rename it, or leave its"
            f' players unlabelled with missing = {{ COLUMN = ["{UNDECIDED}"] }} under [players].'
        )
    return learn(
        table,
        labels,
        info,
        method=choices.method,
        max_conditions=choices.max_conditions,
        target=people.target if people and not discovered else None,
        baseline=people.baseline if people and not discovered else None,
        discovered=discovered,
        compare=compare,
        seed=choices.seed,
    )


def _candidates(study: Study, people: People | None) -> tuple[pd.DataFrame, dict[str, FeatureInfo]]:
    """What rules may test."""
    tables = study.tables()
    if not (people and study.settings.analysis.use_attributes):
        return tables.players, tables.info
    attributes = people.attributes.drop(columns=tables.info, errors="ignore")
    attributes = attributes.astype({name: object for name in attributes if people.kinds[name] != "numeric"})
    return pd.concat([tables.players, attributes], axis=1), tables.info | {
        name: FeatureInfo(name, name) for name in attributes
    }


def analyze(study: Study, choices: Choices) -> Results:
    measured, people = study.measured(), study.people()
    check_hypotheses(study.settings, measured.tables.info, logs=measured.program is not None)
    table, info = _candidates(study, people)
    strategies = find_strategies(study, people, choices)
    players = strategies.assignments.assign(label=people.label if people else None, prediction=None)
    summary: dict[str, Any] = {
        "playtype": __version__,
        "title": study.settings.title,
        "simulated": study.settings.simulated,
        "input": _input(study, measured, people),
        "features": _features(measured),
        "strategies": strategies.summary,
        "rules": None,
        "no_rules": None,
    }
    model = None
    try:
        learned = learn_rules(study, people, strategies, choices, compare=True)
    except NoRules as reason:
        logger.warning(f"No rules were learned. {reason}")
        summary["no_rules"] = str(reason)
    else:
        model, verdicts = build_model(study, learned, table, info, choices.method, choices.setting)
        summary |= {"rules": learned.summary, "setting": model.file.setting.model_dump(mode="json")}
        players = players.assign(
            prediction=verdicts["prediction"], score=verdicts["score"], held_out_prediction=learned.held_out
        )
    label = people.label if people else None
    groups = strategies.assignments["strategy"] if label is None else label
    tables, account = measured.tables, measured.account
    summary |= overview(tables, groups, model, study.settings, account, table, discovered=label is None)
    if model:
        players = players.join(changed_types(tables, model, table))
    summary["run"] = _run(study, choices)
    return Results(summary, measured.tables.players, players, model)


def _input(study: Study, measured: Measured, people: People | None) -> dict[str, Any]:
    read = measured.account | {"source": "table", "people": people.summary if people else None}
    if measured.program:
        log = study.inputs.log
        read |= {
            "source": "logs",
            "files": len(log.files),
            "mapping": log.mapping.model_dump(exclude_defaults=True),
        }
    return read


def _features(measured: Measured) -> list[dict[str, Any]]:
    written = measured.program.definitions.features if measured.program else {}
    return [
        {"name": name, "text": info.text, "kind": info.kind, "trait": info.trait}
        | ({"expr": written[name].expr, "over": written[name].over} if name in written else {})
        for name, info in measured.tables.info.items()
        if info.segment is None
    ]


def _run(study: Study, choices: Choices) -> dict[str, Any]:
    """What is needed to repeat the run. Ids stay out, and so do paths: a file's name can be a player's."""
    settings = study.settings.model_dump(
        mode="json", exclude_defaults=True, exclude={"log": {"files"}, "players": {"file"}}
    )
    if (where := study.inputs.general_where) != study.settings.log.where:
        settings["log"]["where"] = f"{where or 'true'} /* and a test of player ids, not shown */"
    versions = {
        "playtype": __version__,
        "python": platform.python_version(),
        **{n: version(n) for n in _LIBRARIES},
    }
    return {"choices": asdict(choices), "study": settings, "versions": versions}
