"""The shape of the results of rule learning: plain JSON data, with no player id in it.

Accuracies are balanced (the mean of each class's share of right answers), run from 0 to 1, and come from
held-out players unless a field says otherwise. Lists by class follow ``RulesSummary["classes"]``.
"""

from typing import Literal, TypedDict

from playtype.stats.intervals import Score
from playtype.study.schema import Method

# Names of learners in the stored comparison.
OURS = "playtype rules"
FOREST = "Random forest"


class ConditionSummary(TypedDict):
    feature: str
    test: str
    value: float | list[str] | None
    exact: str
    """As the model runs it: ``jump_share > 0.25``."""
    text: str
    """In the game's words and real units: "share of 'jump' events is over 0.25"."""
    scaled: float | None
    """The threshold divided by the feature's largest absolute value, as the paper printed it."""


class RuleSummary(TypedDict):
    number: int
    """From 1, as in verdicts."""
    label: str
    against: bool
    """The rule says "not ``label``"."""
    text: str
    """The whole rule as a sentence."""
    exact: str
    """The conditions as the model runs them, joined by "and"."""
    conditions: list[ConditionSummary]
    support: float
    """How many training players it fires for (in the paper method, the cases at its tree's leaf)."""
    confidence: float
    """The share of those that it is right about. A training figure, so it flatters."""
    weight: float


class BaselineSummary(Score):
    """What the study's baseline achieves with no features, on the players who have one."""

    name: str
    players: int


class Giveaway(TypedDict):
    """A feature that tells the label almost perfectly by itself."""

    feature: str
    text: str
    balanced_accuracy: float
    """Of a few cuts in that feature alone, cross-validated."""


class FeatureUse(TypedDict):
    feature: str
    text: str
    trait: str | None
    rules: int
    """How many rules test it."""
    weight: float
    """Their summed weight."""


class TraitUse(TypedDict):
    trait: str
    features: int
    rules: int


class TreeNode(TypedDict):
    """The root comes first, and each node before its children, so the list reads as an outline."""

    id: int
    """Its place in the list."""
    parent: int | None
    depth: int
    branch: str
    """The condition that leads here from the parent, in plain words; empty at the root."""
    exact: str
    """The same with the feature's name."""
    counts: list[float]
    """Training players of each class; fractional where a player with a missing value goes both ways."""
    label: str
    leaf: bool


class TreeSummary(TypedDict):
    """One tree, of at most 16 leaves, to draw. It illustrates the data: it is not the model."""

    learner: str
    """Such as "CART, depth 3". Classes weigh equally, so a node's label may not be its largest count."""
    players: int
    """How many it was grown on: a sample, when there are very many."""
    nodes: list[TreeNode]


class LearnerScore(Score):
    learner: str
    """``OURS``, "C5.0", "Boosted C5.0", "CART", "RBF network", "k-means" or ``FOREST``."""
    conditions: float | None
    """Mean size over the folds; None for a learner that cannot be read."""


class SettingScore(TypedDict):
    """One setting of the paper's sweep: plain accuracy, averaged over its random 2:1 splits."""

    learner: str
    setting: str
    accuracy: float
    default: float
    """What always answering with the commonest class achieves."""
    best: bool
    """The best setting of its learner. Being the best of many, its accuracy flatters."""


class TrainingSummary(TypedDict):
    players: int
    """Labelled players in the classes that were learned."""
    training_players: int
    """Fewer than ``players`` only when a very large table was sampled."""
    features: int
    """How many features the learner could choose from."""
    training_features: int
    """Fewer than ``features`` only when a very wide table was screened."""
    classes: list[str]
    target: str | None
    """With two classes, the one that a positive score stands for."""
    class_sizes: list[int]
    left_out: dict[str, int]
    """Classes too small to learn, with their sizes."""


class AccuracySummary(Score):
    folds: int
    chance: float
    beats_chance: bool | None
    accuracy: float
    """Plain accuracy."""
    class_accuracy: list[float]
    confusion: list[list[int]]
    """A row for each true class, a column for each predicted one."""
    undecided: list[int]
    """Tied verdicts, by true class. They count as wrong."""


class RulesSummary(TrainingSummary, AccuracySummary):
    label: str
    method: Method
    measure: Literal["accuracy", "fidelity"]
    """Fidelity when the labels are discovered strategies: it says only that the rules reproduce them."""
    start: list[float]
    """Each class's score before any rule fires."""
    conditions: int
    rules: list[RuleSummary]
    baseline: BaselineSummary | None
    giveaways: list[Giveaway]
    feature_use: list[FeatureUse]
    """Most used first. Features in no rule are not listed."""
    trait_use: list[TraitUse]
    tree: TreeSummary | None
    """None if no split is worth making."""
    comparison: list[LearnerScore]
    """Every learner on the same players and folds, ours first. Empty when skipped."""
    comparison_players: int
    """How many players the comparison used: a sample, when there are very many."""
    sweep: list[SettingScore]
    """Empty in the default method."""
    findings: list[str]
    """A few plain sentences, the main one first."""
