"""How often verdicts are right, at the end of play and after each number of segments."""

from collections.abc import Sequence

import numpy as np

from playtype.analysis.play import Play, class_codes
from playtype.analysis.summary import Accuracy, EarlyPoint, Performance
from playtype.common.arrays import Flags, Ints, group_bounds
from playtype.common.text import counted, percent
from playtype.model.classifier import Classifier
from playtype.stats.intervals import balanced_accuracy, confusion_matrix, wilson

_EACH_UP_TO = 20  # every number of segments up to this gets a point
_SPACED_POINTS = 10  # the points beyond it, spaced geometrically
_SETTLED_SHARE = 0.9  # the share of players with their final verdict that the findings wait for
_MOST_CLASSES_NAMED = 6


def measure_accuracy(labels: Ints, predicted: Ints, classes: int) -> Accuracy | None:
    """Scores the verdicts of the players who have a label, if any do. Both are given as ``class_codes``."""
    predicted, labels = predicted[labels >= 0], labels[labels >= 0]
    if not len(labels):
        return None
    sizes = np.bincount(labels, minlength=classes)
    right = np.bincount(labels[labels == predicted], minlength=classes)
    by_class = [float(hits / size) if size else None for hits, size in zip(right, sizes, strict=True)]
    shares = [share for share in by_class if share is not None]
    balanced = balanced_accuracy(right, sizes) if len(shares) > 1 else None
    return Accuracy(
        players=len(labels),
        right=right.tolist(),
        class_accuracy=by_class,
        balanced_accuracy=balanced["balanced_accuracy"] if balanced else None,
        interval=list(map(float, balanced["interval"])) if balanced else None,
        accuracy=float(right.sum() / len(labels)),
        accuracy_interval=list(wilson(int(right.sum()), len(labels))),
        bias=float(1 - np.ptp(shares)) if balanced else None,
        undecided=int((predicted < 0).sum()),
    )


def measure_performance(labels: Ints, predicted: Ints, classes: int) -> Performance | None:
    """Returns the accuracy with its confusion matrix, and whether it beats chance."""
    found = measure_accuracy(labels, predicted, classes)
    if not found:
        return None
    confusion = confusion_matrix(labels[labels >= 0], predicted[labels >= 0], classes)
    # With a class absent, a model that always gave one of the others would do better than 1 in all classes.
    chance = 1 / max(2, int(confusion.any(axis=1).sum()))
    return Performance(
        **found,
        class_sizes=confusion.sum(axis=1).tolist(),
        confusion=confusion.tolist(),
        chance=chance,
        beats_chance=found["interval"][0] > chance if found["interval"] else None,
    )


def by_segments(play: Play, model: Classifier, labels: Ints) -> list[EarlyPoint]:
    """Scores the verdicts after 1, 2, 3... segments, always of the same players: the labelled, if any."""
    classes = model.file.rule_set.classes
    bounds = group_bounds(play.player)
    played = np.diff(bounds)
    included: Flags = labels >= 0 if (labels >= 0).any() else np.ones(len(labels), dtype=bool)
    longest = int(played[included].max())
    if longest < 2:
        return []
    verdicts = class_codes(play.verdicts(model, each_segment=True)["prediction"], classes)
    spaced = np.geomspace(min(longest, _EACH_UP_TO), longest, _SPACED_POINTS + 1).round().astype(int)
    points = []
    for seen in np.union1d(np.arange(1, spaced[0]), spaced):
        so_far = verdicts[bounds[:-1] + np.minimum(seen, played) - 1]
        reached = int((played[included] >= seen).sum())
        agreement = float((so_far == verdicts[bounds[1:] - 1])[included].mean())
        scored = measure_accuracy(labels, so_far, len(classes))
        points.append(EarlyPoint(segments=int(seen), reached=reached, agreement=agreement, accuracy=scored))
    return points


def _with_interval(share: float, interval: list[float]) -> str:
    return f"{percent(share)} (95% interval {percent(interval[0])} to {percent(interval[1])})"


def performance_words(found: Performance, classes: Sequence[str]) -> list[str]:
    players = counted(found["players"], "labelled player")
    plain = _with_interval(found["accuracy"], found["accuracy_interval"])
    if found["balanced_accuracy"] is None or found["interval"] is None:
        only = classes[int(np.argmax(found["class_sizes"]))]
        caveat = f"All are “{only}”, so that cannot show that it beats chance."
        return [f"The model is right for {plain} of {players}. {caveat}"]
    verdict = "better than" if found["beats_chance"] else "not clearly better than"
    by_class = [
        f"{percent(share)} of “{name}”"
        for name, share in zip(classes, found["class_accuracy"], strict=True)
        if share is not None
    ]
    details = f"It is right for {plain} of them: {', '.join(by_class[:_MOST_CLASSES_NAMED])}."
    if found["undecided"]:
        details += f" Ties left {found['undecided']:,} undecided, which counts as wrong."
    balanced = _with_interval(found["balanced_accuracy"], found["interval"])
    chance = f"{verdict} chance ({percent(found['chance'])})"
    return [f"On {players}, the model's balanced accuracy is {balanced}: {chance}.", details]


def early_words(points: list[EarlyPoint], final: Performance | None) -> list[str]:
    """Says when most verdicts are final, and from when they stay better than chance."""
    if not points:
        return []
    settled = next(point for point in points if point["agreement"] >= _SETTLED_SHARE)
    findings = [
        f"After {counted(settled['segments'], 'segment')}, {percent(settled['agreement'])} of players already"
        " have their final verdict."
    ]
    if final and final["beats_chance"]:
        # The point from which it stays above chance, since one lucky point among many proves nothing.
        earliest, balanced = points[-1], 0.0
        for point in reversed(points):
            found = point["accuracy"]
            if not (found and found["interval"] and found["interval"][0] > final["chance"]):
                break
            earliest, balanced = point, found["balanced_accuracy"] or 0.0
        findings.append(
            f"The verdict stays better than chance from {counted(earliest['segments'], 'segment')} on,"
            f" where its balanced accuracy is {percent(balanced)}."
        )
    return findings
