"""The main job, as plain functions: features, strategies, rules and a model, in that order."""

import platform
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from typing import Any, NamedTuple, cast, get_args

from playtype import __version__
from playtype.analysis.hypothesis_tests import check_hypotheses
from playtype.analysis.overview import changed_types, overview
from playtype.analysis.results_schema import AnalysisSummary, FeatureSummary, InputSummary, RunSummary
from playtype.analysis.summary import RESULTS_FORMAT
from playtype.api.inputs import Inputs, Measured
from playtype.api.measuring import match_people, measure
from playtype.api.modelling import Modeller
from playtype.api.results import Results
from playtype.common.errors import PlaytypeError
from playtype.common.progress import logger
from playtype.features.canonical_order import canonical_order
from playtype.features.tables import FeatureTables
from playtype.model.file import PAPER_SETTING, Setting
from playtype.model.votes import UNDECIDED
from playtype.players.people import People
from playtype.rules.eligibility import NoRules
from playtype.rules.learn import Learned, learn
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
        if self.method not in get_args(Method):
            raise PlaytypeError(f"The method is 'default' or 'paper', not {self.method!r}.")


class Cohort(NamedTuple):
    """A study's players: their features, and what else is known of them."""

    inputs: Inputs
    tables: FeatureTables
    people: People | None


def analyze(inputs: Inputs, choices: Choices) -> Results:
    """Runs every step, and gathers what they found."""
    cohort = load_cohort(inputs)
    settings, tables, measured = inputs.settings, cohort.tables, measure(inputs)
    check_hypotheses(settings, tables.info, logs=measured.program is not None)
    modeller = _modeller(cohort, choices)
    strategies = find_strategies(cohort, choices)
    label = cohort.people.label if cohort.people else None
    players = strategies.assignments.assign(label=label, prediction=None)
    learned = model = no_rules = None
    try:
        learned = learn_rules(cohort, strategies, choices, compare=True)
    except NoRules as reason:
        no_rules = str(reason)
        logger.warning(f"No rules were learned. {reason}")
    else:
        model = modeller.model(learned.summary["label"], learned.rule_set, learned.held_out.index)
        verdicts = modeller.verdicts(model.classifier)[["prediction", "score"]]
        players = players.assign(**verdicts, held_out_prediction=learned.held_out)
        players = players.join(changed_types(tables, model.classifier, modeller.table))
    groups = strategies.labels if label is None else label
    classifier = model.classifier if model else None
    summary: AnalysisSummary = {
        "format": RESULTS_FORMAT,
        "playtype": __version__,
        "title": settings.title,
        "simulated": settings.simulated,
        "input": _describe_input(cohort, measured),
        "features": _describe_features(measured),
        "strategies": strategies.summary,
        "rules": learned.summary if learned else None,
        "no_rules": no_rules,
        "setting": modeller.setting.model_dump(mode="json") if model else None,
        **overview(
            tables, groups, classifier, settings, measured.account, modeller.table, discovered=label is None
        ),
        "run": _describe_run(inputs, choices),
    }
    return Results(summary, measured.tables.players, players.reindex(measured.tables.players.index), model)


def load_cohort(inputs: Inputs) -> Cohort:
    """Computes the features and matches the players table, in an order that ids play no part in."""
    tables, people = measure(inputs).tables, match_people(inputs)
    order = canonical_order(tables, people.columns() if people else [])
    return Cohort(inputs, tables.in_order(order), people and people.in_order(order))


def find_strategies(cohort: Cohort, choices: Choices) -> Strategies:
    """Clusters the players. The paper's method takes the wide table, where there are segments to widen."""
    inputs, tables, people = cohort
    if choices.method == "paper" and tables.segments is not None and tables.segments["segment"].nunique() > 1:
        tables = measure(inputs, wide=True).tables.in_order(tables.players.index)
    weights = inputs.settings.analysis.weights
    names = inputs.settings.analysis.names | choices.names
    return discover(
        tables, people, method=choices.method, k=choices.k, weights=weights, names=names, seed=choices.seed
    )


def learn_rules(cohort: Cohort, strategies: Strategies | None, choices: Choices, *, compare: bool) -> Learned:
    """Learns rules for the study's label or, if it has none, for the strategies."""
    modeller, people = _modeller(cohort, choices), cohort.people
    if people and people.label is not None:
        labels, target, baseline, discovered = people.label, people.target, people.baseline, False
    else:
        strategies = strategies or find_strategies(cohort, choices)
        if len(strategies.summary["sizes"]) < 2:
            raise NoRules(
                "There is no label, and the players do not divide into strategies. Give --label or --k."
            )
        labels, target, baseline, discovered = strategies.labels, None, None, True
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
        target=target,
        baseline=baseline,
        discovered=discovered,
        compare=compare,
        judge=None if modeller.setting == Setting() else modeller.predictions,
        seed=choices.seed,
    )


def _modeller(cohort: Cohort, choices: Choices) -> Modeller:
    usual = PAPER_SETTING if choices.method == "paper" else Setting()
    return Modeller(*cohort, usual.changed(choices.setting))


def _describe_input(cohort: Cohort, measured: Measured) -> InputSummary:
    people = cohort.people.summary if cohort.people else None
    read = cast(InputSummary, {**measured.account, "source": "table", "people": people})
    if measured.program:
        log = cohort.inputs.log
        read["source"], read["files"] = "logs", len(log.files)
        read["mapping"] = log.mapping.model_dump(exclude_defaults=True)
    return read


def _describe_features(measured: Measured) -> list[FeatureSummary]:
    written = measured.program.definitions.features if measured.program else {}
    features = []
    for name, info in measured.tables.info.items():
        feature = FeatureSummary(name=name, text=info.text, kind=info.kind, trait=info.trait)
        if name in written:
            feature["expr"], feature["over"] = written[name].expr, written[name].over
        if info.segment is None:
            features.append(feature)
    return features


def _describe_run(inputs: Inputs, choices: Choices) -> RunSummary:
    """Records what is needed to repeat the run. Ids stay out, and paths: a file's name can be a player's."""
    paths = {"log": {"files"}, "players": {"file"}}
    study = inputs.settings.model_dump(mode="json", exclude_defaults=True, exclude=paths)
    if inputs.general_where != inputs.settings.log.where:
        study["log"]["where"] = f"{inputs.general_where or 'true'} /* and a test of player ids, not shown */"
    versions = {"playtype": __version__, "python": platform.python_version()}
    versions |= {library: version(library) for library in _LIBRARIES}
    return RunSummary(choices=asdict(choices), study=study, versions=versions)
