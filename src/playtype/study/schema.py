"""The keys of a study file."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field


def _as_texts(value: Any) -> Any:
    items = value if isinstance(value, list | tuple) else [value]
    return [str(item) if isinstance(item, int | float) else item for item in items]


Over = Literal["mean", "sum", "min", "max", "first", "last"]
AttributeKind = Literal["nominal", "ordinal", "numeric"]
Texts = Annotated[list[str], BeforeValidator(_as_texts)]
ColumnSpec = str | list[str] | None


class Section(BaseModel):
    """A table of a study or model file. An unknown key is an error, since it is usually a typo."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    def replace(self, **changes: Any) -> Self:
        """Returns a copy with these keys changed. They are not checked."""
        return self.model_copy(update=changes)


class LogMapping(Section):
    """How a file's columns become events. It applies only when files or frames are read."""

    format: str | None = None
    player: ColumnSpec = None
    session: ColumnSpec = None
    segment: ColumnSpec = None
    event: ColumnSpec = None
    time: ColumnSpec = None
    time_unit: Literal["s", "ms", "us", "ns", "days"] | None = None
    order: ColumnSpec = None
    session_order: ColumnSpec = None
    id: ColumnSpec = None
    columns: dict[str, str | list[str]] = {}
    max_left_out: float = Field(default=0.2, ge=0, le=1)


class LogSettings(LogMapping):
    """``[log]``: the files, their mapping, and which events count."""

    files: Texts = []
    where: str | None = None
    context: str | None = None
    idle_gap: float = Field(default=1800, gt=0)


class PlayersSettings(Section):
    """``[players]``: what is known of each player apart from their play."""

    file: str | None = None
    id: str | None = None
    label: str | None = None
    target: Annotated[str, BeforeValidator(lambda value: _as_texts(value)[0])] | None = None
    scores: Texts = []
    attributes: dict[str, AttributeKind] | None = None
    missing: dict[str, Texts] = {}
    outcome: str | None = None
    baseline: str | None = None


class FeatureSettings(Section):
    """One entry of ``[features]``."""

    expr: str
    over: Over = "mean"
    text: str | None = None
    trait: str | None = None


class AnalysisSettings(Section):
    """``[analysis]``: which features and players the analysis uses."""

    auto: bool | None = None
    exclude: Texts = []
    wide: bool = False
    first_segments: int | None = Field(default=None, gt=0)
    first_seconds: float | None = Field(default=None, gt=0)
    required_segments: Texts = []
    weights: dict[str, Annotated[float, Field(ge=0)]] = {}
    difficulty: str | None = None
    use_attributes: bool = False
    names: dict[str, str] = {}


class Hypothesis(Section):
    """A claim that a group is higher or lower on a feature than everyone else."""

    text: str | None = None
    group: str
    feature: str
    expect: Literal["higher", "lower"]


Feature = Annotated[
    FeatureSettings, BeforeValidator(lambda value: {"expr": value} if isinstance(value, str) else value)
]


class StudySettings(Section):
    """A whole study file."""

    title: str | None = None
    simulated: bool = False
    log: LogSettings = LogSettings()
    players: PlayersSettings = PlayersSettings()
    categories: dict[str, Texts] = {}
    fields: dict[str, str] = {}
    features: dict[str, Feature] = {}
    analysis: AnalysisSettings = AnalysisSettings()
    hypotheses: list[Hypothesis] = []


Method = Literal["default", "paper"]
