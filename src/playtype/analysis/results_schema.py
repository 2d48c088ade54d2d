"""The shape of ``results.json``: plain data of bounded size, with no player id in it."""

from typing import Any, Literal, NotRequired, TypedDict

from playtype.analysis.summary import Overview
from playtype.features.account import Account
from playtype.features.tables import Kind
from playtype.players.people import MatchSummary
from playtype.rules.summary import RulesSummary
from playtype.strategies.summary import StrategiesSummary
from playtype.study.schema import Over


class InputSummary(Account):
    source: Literal["logs", "table"]
    people: MatchSummary | None
    files: NotRequired[int]
    mapping: NotRequired[dict[str, Any]]  # The keys of [log] that the logs were read with.


class FeatureSummary(TypedDict):
    name: str
    text: str
    kind: Kind
    trait: str | None
    expr: NotRequired[str]  # Absent, like ``over``, for built-in counts and a ready table's columns.
    over: NotRequired[Over]


class RunSummary(TypedDict):
    """What is needed to repeat the run: the arguments of ``analyze``, and the study's keys but for paths."""

    choices: dict[str, Any]
    study: dict[str, Any]
    versions: dict[str, str]


class AnalysisSummary(Overview):
    format: int  # See RESULTS_FORMAT.
    playtype: str
    title: str | None
    simulated: bool
    input: InputSummary
    features: list[FeatureSummary]
    strategies: StrategiesSummary
    rules: RulesSummary | None
    no_rules: str | None  # Why there are none.
    setting: dict[str, Any] | None  # The model's scopes and votes, if there is a model.
    run: RunSummary
