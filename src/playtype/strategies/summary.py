"""The shape of ``Strategies.summary``: plain JSON data, with no player ids, of bounded size.

Every list "by strategy" follows the order of ``StrategiesSummary["strategies"]``: largest first, without
early quitters. ``None`` stands for a figure that does not exist or that rests on too few players to show.
"""

from typing import Literal, TypedDict

from playtype.study.schema import Method

Structure = Literal["groups", "continuum", "none"]
Mark = Literal["++", "+", ""]


class Spread(TypedDict):
    """One feature's values among some players, in the feature's own units."""

    players: int
    """How many have a value. With none, the figures are None and ``quantiles`` is empty."""
    min: float | None
    max: float | None
    mean: float | None
    sd: float | None
    quantiles: list[float]
    """At 5%, 25%, 50%, 75% and 95%."""
    histogram: list[int]
    """Players in each bin of the feature's ``edges``. The end bins also hold the values beyond them."""


class FeatureProfile(TypedDict):
    """A describing feature, over all the players who were given a strategy."""

    name: str
    text: str
    percent: bool
    """Whether the values are shares from 0 to 1, best shown as percentages."""
    edges: list[float]
    all: Spread


class StrategyFeature(Spread):
    """A describing feature within one strategy."""

    name: str
    text: str
    mark: Mark
    """The rank of its mean among the strategies: ``++`` highest, ``+`` between, empty for lowest."""
    difference: float
    """Its mean less that of all players, in standard deviations of all players."""
    defining: bool
    """Whether the strategy's sentence rests on it."""


class Strategy(TypedDict):
    name: str
    found_name: str
    """The name before any renaming by the user."""
    sentence: str
    size: int
    share: float
    """Of all players, early quitters included."""
    stability: float | None
    """Mean overlap (Jaccard, 0 to 1) with its best match when the analysis is rerun on resampled players."""
    features: list[StrategyFeature]
    """In the order of ``StrategiesSummary["features"]``."""


class Quitters(TypedDict):
    """Players who left too soon to show a way of playing."""

    name: str
    size: int
    share: float
    sentence: str


class PlayerMap(TypedDict):
    """A sample of the players in two dimensions. ``x``, ``y`` and ``strategy`` are parallel lists."""

    x: list[float]
    y: list[float]
    strategy: list[int]
    """Positions in ``StrategiesSummary["strategies"]``."""
    x_text: str
    y_text: str
    """What rises along the axis."""


class Explained(TypedDict):
    """The share (0 to 1) of the variance in each that lies between strategies. None where it is unknown."""

    progress: float | None
    amount: float | None


class PairTest(TypedDict):
    """The paper's test: Welch, one-tailed in the observed direction, on numeric codes, uncorrected."""

    first: str
    second: str
    t: float
    df: float
    p: float
    significant: bool


class Comparison(TypedDict):
    """How something known of the players differs between strategies."""

    name: str
    kind: Literal["nominal", "ordinal", "numeric"]
    players: list[int | None]
    """By strategy, how many have a value; None if under five."""
    levels: list[str]
    """The values of a nominal or ordinal attribute, the rarest pooled as "(other)". Empty if numeric."""
    counts: list[list[int | None]]
    """By strategy, then by level. None for a cell under five, or one that would give such a cell away."""
    means: list[float | None]
    sds: list[float | None]
    """By strategy, for a numeric attribute; otherwise empty."""
    test: str | None
    """The test's name; None, like its figures, where there are too few players for one."""
    statistic: float | None
    p: float | None
    p_corrected: float | None
    """Holm's correction over all the attributes."""
    effect: float | None
    effect_name: str
    significant: bool
    """By the corrected p, at 0.05."""
    sentence: str
    pairs: list[PairTest]
    """Only for attributes under the paper method."""


class OutcomeFigures(TypedDict):
    means: list[float | None]
    intervals: list[list[float] | None]
    """By strategy: the mean and its 95% interval."""
    p: float | None
    effect: float | None
    """The share of the outcome's variance (when adjusted, of what the baseline leaves) between strategies."""
    significant: bool


class Outcome(TypedDict):
    name: str
    baseline: str | None
    players: list[int | None]
    raw: OutcomeFigures
    adjusted: OutcomeFigures | None
    """At the mean baseline, among the players who have one. None without a baseline."""
    sentence: str


class LabelComparison(Comparison):
    balanced_accuracy: float | None
    """Of guessing the label from the strategy alone (early quitters as one more), cross-validated."""
    chance: float
    p_adjusted: float | None
    """The link's p value once the study's baseline is allowed for. None without a baseline."""


class StrategiesSummary(TypedDict):
    method: Method
    structure: Structure
    """``groups``: gaps between them; ``continuum``: styles with arbitrary borders; ``none``: one group."""
    structure_text: str
    """What ``structure`` means for this study, in a sentence or two."""
    players: int
    """All players: the sum of ``sizes`` and the early quitters."""
    sizes: list[int]
    stability: float | None
    """Mean adjusted Rand index against reruns on resampled players. None for a single group."""
    features: list[str]
    """The names of the describing features. Empty for a single group."""
    profiles: list[FeatureProfile]
    strategies: list[Strategy]
    early_quitters: Quitters | None
    map: PlayerMap | None
    explained: Explained
    restated: list[str]
    """Attributes that the strategies do little more than repeat."""
    attributes: list[Comparison]
    outcome: Outcome | None
    label: LabelComparison | None
    findings: list[str]
    """A few plain sentences, most important first."""
    notes: list[str]
    """How the features were prepared, and what was left out."""
