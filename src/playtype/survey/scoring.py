"""One person's answers, scored into a type."""

import math
from collections.abc import Mapping
from fractions import Fraction

from playtype.survey.key import Key

Cell = str | float | None


def score(key: Key, answers: Mapping[str, float | None]) -> dict[str, Cell]:
    """Scores one person: their type, each scale's score and margin, and the profile's entropy.

    A scale's score is its sum, scaled up from the items answered. Where the scales differ in length it is
    their mean, or the longest would always win. There is no type after a tie, or with too few answers.

    >>> from playtype.survey.key import load_key
    >>> row = score(load_key("dgd"), {f"q{n + 1}": (4, 2, 1, 1)[n % 4] for n in range(16)})
    >>> row["type"], row["Conqueror"], row["Conqueror_margin"], row["entropy"]
    ('Conqueror', 16.0, 8.0, 1.75)
    """
    lengths = {len(items) for items in key.scales.values()}
    length = lengths.pop() if len(lengths) == 1 else 1
    every_mean = {name: _mean(key, name, answers) for name in key.scales}
    means = {name: mean for name, mean in every_mean.items() if mean is not None}
    ranked = means if means == every_mean else {}  # A scale that is missing might have been the highest.
    highest = [name for name, mean in ranked.items() if mean == max(ranked.values())]
    margins = {name: means[name] - max(means[other] for other in means if other != name) for name in ranked}
    return {
        "type": highest[0] if len(highest) == 1 else None,
        "tied": " / ".join(highest) if len(highest) > 1 else None,
        **{name: float(means[name] * length) if name in means else None for name in key.scales},
        **{f"{name}_margin": float(margins[name] * length) if ranked else None for name in key.scales},
        "entropy": _entropy([mean - key.range[0] for mean in ranked.values()]),
        "answered": sum(answers.get(item) is not None for item in key.items),
    }


def _mean(key: Key, scale: str, answers: Mapping[str, float | None]) -> Fraction | None:
    """Returns a scale's mean answer as a fraction, so that rounding neither makes a tie nor breaks one."""
    items = key.scales[scale]
    given = {item: Fraction(str(answers[item])) for item in items if answers.get(item) is not None}
    if len(given) / len(items) < key.min_answered:
        return None
    values = (sum(key.range) - value if item in key.reversed else value for item, value in given.items())
    return sum(values, Fraction()) / len(given)


def _entropy(amounts: list[Fraction]) -> float | None:
    total = sum(amounts)
    if not total:
        return None
    return math.fsum(amount / total * math.log2(total / amount) for amount in amounts if amount)
