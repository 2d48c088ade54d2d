"""How often verdicts are right, at the end of play and after each number of segments."""

from collections.abc import Sequence

import numpy as np

from playtype.analysis.play import Play, class_codes
from playtype.analysis.summary import Accuracy, EarlyPoint, Performance
from playtype.common.arrays import Flags, Ints, group_bounds
from playtype.common.text import counted, percent
from playtype.model.classifier import Classifier
from playtype.stats.intervals import balanced_accuracy, wilson

_EACH_UP_TO, _SPACED = 20, 10


def accuracy(labels: Ints, predicted: Ints, classes: int) -> Accuracy | None:
    """Over the players who have a label; None if nobody has."""
    predicted, labels = predicted[labels >= 0], labels[labels >= 0]
    if not len(labels):
        return None
    sizes = np.bincount(labels, minlength=classes)
    right = np.bincount(labels[labels == predicted], minlength=classes)
    shares = right[sizes > 0] / sizes[sizes > 0]
    balanced = balanced_accuracy(right, sizes) if len(shares) > 1 else None
    return Accuracy(
        players=len(labels),
        right=right.tolist(),
        class_accuracy=[
            float(hits / size) if size else None for hits, size in zip(right, sizes, strict=True)
        ],
        balanced_accuracy=balanced["balanced_accuracy"] if balanced else None,
        interval=list(map(float, balanced["interval"])) if balanced else None,
        accuracy=float(right.sum() / len(labels)),
        accuracy_interval=list(wilson(int(right.sum()), len(labels))),
        bias=float(1 - np.ptp(shares)) if balanced else None,
        undecided=int((predicted < 0).sum()),
    )


def performance(labels: Ints, predicted: Ints, classes: int) -> Performance | None:
    if not (found := accuracy(labels, predicted, classes)):
        return None
    cells = (labels * (classes + 1) + predicted % (classes + 1))[labels >= 0]
    confusion = np.bincount(cells, minlength=classes * (classes + 1)).reshape(classes, -1)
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
    """How early the game can know. Every point has the same players: the labelled ones, if there are any."""
    classes, bounds = model.file.rule_set.classes, group_bounds(play.player)
    played = np.diff(bounds)
    counting: Flags = labels >= 0 if (labels >= 0).any() else np.ones(len(labels), dtype=bool)
    longest = int(played[counting].max())
    if longest < 2:
        return []
    verdicts = class_codes(play.verdicts(model, each_segment=True)["prediction"], classes)
    spaced = np.geomspace(min(longest, _EACH_UP_TO), longest, _SPACED + 1).round().astype(int)
    points = []
    for seen in np.union1d(np.arange(1, spaced[0]), spaced):
        then = verdicts[bounds[:-1] + np.minimum(seen, played) - 1]
        points.append(
            EarlyPoint(
                segments=int(seen),
                reached=int((played[counting] >= seen).sum()),
                agreement=float((then == verdicts[bounds[1:] - 1])[counting].mean()),
                accuracy=accuracy(labels, then, len(classes)),
            )
        )
    return points


def _with_interval(share: float, interval: list[float]) -> str:
    return f"{percent(share)} (95% interval {percent(interval[0])} to {percent(interval[1])})"


def performance_words(found: Performance, classes: Sequence[str]) -> list[str]:
    players = counted(found["players"], "labelled player")
    plain = _with_interval(found["accuracy"], found["accuracy_interval"])
    if found["balanced_accuracy"] is None or found["interval"] is None:
        only = classes[int(np.argmax(found["class_sizes"]))]
        return [
            f"The model is right for {plain} of {players}. All are “{only}”,"
            " so that cannot show that it beats chance."
        ]
    verdict = "better than" if found["beats_chance"] else "not clearly better than"
    each = [
        f"{percent(share)} of “{name}”"
        for name, share in zip(classes, found["class_accuracy"], strict=True)
        if share is not None
    ]
    ties = f" Ties left {found['undecided']:,} undecided, which counts as wrong." * bool(found["undecided"])
    return [
        f"On {players}, the model's balanced accuracy is"
        f" {_with_interval(found['balanced_accuracy'], found['interval'])}:"
        f" {verdict} chance ({percent(found['chance'])}).",
        f"It is right for {plain} of them: {', '.join(each[:6])}.{ties}",
    ]


def early_words(points: list[EarlyPoint], final: Performance | None) -> list[str]:
    if not points:
        return []
    settled = next(point for point in points if point["agreement"] >= 0.9)
    findings = [
        f"After {counted(settled['segments'], 'segment')}, {percent(settled['agreement'])} of players already"
        " have their final verdict."
    ]
    if final and final["beats_chance"]:
        # The point from which it stays above chance, since one lucky point among many proves nothing.
        earliest, balanced = points[-1], 0.0
        for point in reversed(points):
            if not (
                (found := point["accuracy"]) and found["interval"] and found["interval"][0] > final["chance"]
            ):
                break
            earliest, balanced = point, found["balanced_accuracy"] or 0.0
        findings.append(
            f"The verdict stays better than chance from {counted(earliest['segments'], 'segment')} on,"
            f" where its balanced accuracy is {percent(balanced)}."
        )
    return findings
