"""The shape of the analyses of a model: plain JSON data of bounded size, with no player id in it.

``Overview`` is part of the results of ``analyze``, and ``ValidationSummary`` is the whole of ``validate``'s.
Shares and accuracies run from 0 to 1, intervals are 95% (low, high), and lists by class follow the model's
classes. A figure is None where it cannot be worked out or should not be shown. Groups of under five players
get no mean. ``findings`` are plain sentences, the main one first; they include every caveat on the figures.
"""

from typing import Literal, TypedDict

from playtype.stats.correlation import Correlation

RESULTS_FORMAT = 1  # Of results.json and validation.json. It rises when a key goes or changes its meaning.


class HypothesisTest(TypedDict):
    """A group against all other labelled players. Pairs of figures are the group's, then the others'."""

    text: str
    group: str
    feature: str
    feature_text: str
    expect: Literal["higher", "lower"]
    outcome: Literal["supported", "not supported", "not tested"]
    """Supported if the corrected p is under 0.05."""
    players: list[int]
    means: list[float] | None
    sds: list[float] | None
    test: Literal["Student", "Welch"] | None
    """Welch where Levene's test rejects equal variances."""
    levene_p: float | None
    t: float | None
    df: float | None
    p: float | None
    """One-tailed, in the expected direction."""
    p_corrected: float | None
    """By Holm's method, over the hypotheses that were tested."""
    effect: float | None
    """Cohen's d: positive when the group is higher."""
    supporting_rules: list[int]
    contradicting_rules: list[int]
    sentence: str
    """The result, or why there was no test."""


class Hypotheses(TypedDict):
    tests: list[HypothesisTest]
    findings: list[str]


class LengthGroup(TypedDict):
    """Segments in a game, for one group of players."""

    name: str
    players: int
    games: int
    mean: float
    """The mean of the players' own means, so that each counts once."""
    sd: float
    between: float | None
    """The variance between players. None, like ``within``, unless some played several games."""
    within: float | None
    """The variance between one player's games."""
    shares: list[float]
    """The share of the group's games in each of ``GameLength["bins"]``."""


class LengthComparison(TypedDict):
    groups: list[LengthGroup]
    correlation: float | None
    """Of a player's mean game length with being in the last group; with over two groups, the ratio eta."""
    p: float | None


class GameLength(TypedDict):
    bins: list[str]
    """Game lengths, in order, such as "3" or "11-15". At most 20."""
    everyone: LengthGroup
    by_label: LengthComparison | None
    by_prediction: LengthComparison | None
    findings: list[str]


class TrendPoint(TypedDict):
    number: int
    """The segment's place in its game, or the game's among the player's games, from 1."""
    mean: float
    error: float
    """The standard error of the mean."""
    difficulty: float | None


class Trend(TypedDict):
    """One label's mean score. Every point has the same players: those who reached the last."""

    label: str
    players: int
    points: list[TrendPoint]
    slope: float
    intercept: float
    """The trend line is ``intercept + slope * number``."""
    p: float | None
    """Two-tailed, from each player's own slope, and corrected over all the trends."""
    difficulty_correlation: float | None
    """Pearson's, between the points' mean scores and mean difficulties."""


class TrendPanel(TypedDict):
    """One chart, with a line for each label."""

    over: Literal["first game", "last game", "games"]
    title: str
    axis: str
    """What ``number`` counts: "Segment" or "Game"."""
    left_out: int
    """Players who did not reach the last point."""
    trends: list[Trend]


class Trends(TypedDict):
    score: str
    """What the score is, for the axis."""
    difficulty: str | None
    by_position: bool
    """The order of games rests on their position in the files alone."""
    panels: list[TrendPanel]
    findings: list[str]


class Move(TypedDict):
    early: str
    late: str
    players: int


class TypeChanges(TypedDict):
    """Each quarter of a player's play is judged alone. A change is one type twice, then another twice."""

    players: int
    """Those with four segments or more."""
    steady: int
    """One type in all four quarters."""
    changed: int
    expected: float
    """How many would seem to change by chance, if the order of play did not matter."""
    p: float
    moves: list[Move]
    """Commonest first."""
    findings: list[str]


class Overview(TypedDict):
    hypotheses: Hypotheses | None
    game_length: GameLength | None
    trends: Trends | None
    type_changes: TypeChanges | None


class Accuracy(TypedDict):
    """An undecided verdict counts as wrong."""

    players: int
    right: list[int]
    class_accuracy: list[float | None]
    """None for a class that no player has."""
    balanced_accuracy: float | None
    """None, like its interval and the bias, unless two or more classes have players."""
    interval: list[float] | None
    accuracy: float
    accuracy_interval: list[float]
    """Wilson's."""
    bias: float | None
    """1 less the gap between the best and worst class accuracies, so 1 is even-handed."""
    undecided: int


class Performance(Accuracy):
    """The accuracy of the model as it ships: the one result of a validation."""

    class_sizes: list[int]
    confusion: list[list[int]]
    """A row for each true class; a column for each predicted one, then one for undecided."""
    chance: float
    beats_chance: bool | None


class SettingResult(TypedDict):
    name: str
    """Such as "last3, weighted" or "all 12, normalised"."""
    scopes: list[str]
    votes: list[str]
    normalised: bool
    shipped: bool
    """It is the model's own setting."""
    verdicts: list[int]
    """How many players are given each class, then how many are undecided."""
    accuracy: Accuracy | None
    margin: Correlation | None
    """Of the score with the questionnaire's margin."""


class Choice(TypedDict):
    """The setting that did best on these players. That is a choice, not a result: its accuracy flatters."""

    name: str
    balanced_accuracy: float
    command: str | None
    """How to ship it. None if the model already does."""
    sentence: str


class EarlyPoint(TypedDict):
    """The verdict after ``segments`` segments. Those who stopped sooner keep their last, so none drop out."""

    segments: int
    reached: int
    """How many of the players counted played that many."""
    agreement: float
    """The share whose verdict is already their final one."""
    accuracy: Accuracy | None


class Scatter(TypedDict):
    """Up to 1,500 players, sorted by their place on the plot. ``x``, ``y`` and ``group`` are parallel."""

    name: Literal["score_margin", "voting_first", "all_single", "target_other", "margin_entropy"]
    title: str
    x_title: str
    y_title: str
    x: list[float]
    y: list[float]
    group: list[str]
    group_title: str
    """"Label", or "Prediction" where there are no labels."""
    players: int
    """Before sampling."""
    correlation: Correlation | None


class Absence(TypedDict):
    """Something that the model needs and the new data lacks."""

    feature: str
    rules: list[int]
    sentence: str


class Shift(TypedDict):
    """One distribution, in training and now. ``training`` and ``new`` are shares of players in each bin."""

    name: str
    text: str
    bins: list[str]
    training: list[float]
    new: list[float]
    medians: list[float] | None
    """In training, then now; None for text."""
    distance: float
    """The largest gap between the two, as a share of players: 0 is the same, 1 is no overlap."""
    p: float
    """Corrected over every test of drift."""
    drifted: bool
    rules: list[int]
    """The rules that test this feature."""


class RuleDrift(TypedDict):
    """Pairs of figures are from training, then from the new players."""

    number: int
    text: str
    fires: list[float]
    """The share of players that it fires for."""
    support: list[int]
    """How many labelled players it fires for."""
    confidence: list[float | None]
    p: float | None
    """Corrected for the rule's having been picked on the training players, and for the mix of labels."""
    fallen: bool


class Weakening(TypedDict):
    """A condition that points to its class less than it did, though no rule on its feature has fallen."""

    feature: str
    text: str
    rules: list[int]
    p: float


class Drift(TypedDict):
    training_players: int
    players: int
    found: bool
    features: list[Shift]
    """The features that the rules test, clearest drift first."""
    verdicts: Shift | None
    labels: Shift | None
    rules: list[RuleDrift]
    """Fallen rules first, the clearest at the top; then by number."""
    weakened: list[Weakening]
    findings: list[str]


class ValidationInput(TypedDict):
    source: Literal["logs", "table"]
    events: int
    players: int
    segments: int
    left_out: dict[str, int]
    """Events, by reason."""
    scored: int
    """Players whose label counts towards accuracy."""
    not_scored: dict[str, int]
    """The other players, by reason: trained on, tied types, no label, or a class that the model lacks."""
    trained_on: int | None
    """None if the training folder was not given."""


class Trial(TypedDict):
    """The parts of a validation that come from verdicts, under the model's own setting and every other."""

    setting: str
    """The name of the setting that the model ships with."""
    verdicts: list[int]
    """How many players are given each class, then how many are undecided."""
    performance: Performance | None
    margin: Correlation | None
    """Of the model's score with the questionnaire's margin."""
    settings: list[SettingResult]
    """Each scope under each vote. A table has no scopes, so its model has only the four votes."""
    combinations: list[SettingResult]
    choice: Choice | None
    by_segments: list[EarlyPoint]
    plots: list[Scatter]
    findings: list[str]
    """The main sentences of every part, without the warnings."""


class ValidationSummary(Trial):
    format: int
    playtype: str
    title: str | None
    simulated: bool
    label: str
    classes: list[str]
    target: str | None
    """With two classes, the one that a positive score stands for."""
    input: ValidationInput
    absent: list[Absence]
    game_length: GameLength | None
    trends: Trends | None
    type_changes: TypeChanges | None
    drift: Drift | None
    warnings: list[str]
    """Reasons to doubt the figures. Show them first."""
