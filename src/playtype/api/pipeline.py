"""The main job: features, strategies, rules and a model, in that order."""

import platform
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from typing import Any

import pandas as pd

from playtype import __version__
from playtype.analysis.hypothesis_tests import check_hypotheses
from playtype.analysis.overview import changed_types, overview
from playtype.api.modelling import Modeller
from playtype.api.results import Results
from playtype.api.study import Measured, Study
from playtype.common.errors import PlaytypeError
from playtype.common.progress import logger
from playtype.features.tables import FeatureInfo
from playtype.model.file import PAPER_SETTING, Setting
from playtype.model.votes import UNDECIDED
from playtype.players.people import People
from playtype.rules.learn import Learned, NoRules, learn
from playtype.strategies.discover import Strategies, discover
from playtype.study.schema import Method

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
    modeller = _modeller(study, people, choices)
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
        modeller.table,
        labels,
        modeller.info,
        method=choices.method,
        max_conditions=choices.max_conditions,
        target=people.target if people and not discovered else None,
        baseline=people.baseline if people and not discovered else None,
        discovered=discovered,
        compare=compare,
        judge=None if modeller.setting == Setting() else modeller.predictions,
        seed=choices.seed,
    )


def _modeller(study: Study, people: People | None, choices: Choices) -> Modeller:
    table, info = study.tables().players, study.tables().info
    if people and study.settings.analysis.use_attributes:
        attributes = people.attributes.drop(columns=info, errors="ignore")
        texts = {name: object for name in attributes if people.kinds[name] != "numeric"}
        table = pd.concat([table, attributes.astype(texts)], axis=1)
        info = info | {name: FeatureInfo(name, name) for name in attributes}
    usual = PAPER_SETTING if choices.method == "paper" else Setting()
    return Modeller(study, table, info, usual.changed(choices.setting))


def analyze(study: Study, choices: Choices) -> Results:
    measured, people = study.measured(), study.people()
    check_hypotheses(study.settings, measured.tables.info, logs=measured.program is not None)
    modeller = _modeller(study, people, choices)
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
        model = modeller.model(learned.summary["label"], learned.rule_set, learned.held_out.index)
        verdicts = modeller.verdicts(model)
        summary |= {"rules": learned.summary, "setting": model.file.setting.model_dump(mode="json")}
        players = players.assign(
            prediction=verdicts["prediction"], score=verdicts["score"], held_out_prediction=learned.held_out
        )
    label = people.label if people else None
    groups = strategies.assignments["strategy"] if label is None else label
    tables, account, table = measured.tables, measured.account, modeller.table
    summary |= overview(
        tables,
        groups,
        model.classifier if model else None,
        study.settings,
        account,
        table,
        discovered=label is None,
    )
    if model:
        players = players.join(changed_types(tables, model.classifier, table))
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
