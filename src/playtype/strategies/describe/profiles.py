"""Each strategy in figures and in a sentence."""

import numpy as np

from playtype.common.arrays import Floats, Ints
from playtype.common.text import listed, number, percent
from playtype.features.tables import FeatureInfo
from playtype.strategies.summary import FeatureProfile, Mark, Spread, StrategyFeature

_BINS = 20
_WIDEST_WHOLE = 1e6  # the widest range of whole numbers whose bins are aligned to them


def _bin_edges(values: Floats) -> Floats:
    """Returns even bins that leave out the far tails: one for each whole number, where there are few."""
    low, high = np.quantile(values, [0.01, 0.99], method="nearest")
    if low == high:
        low, high = values.min(), values.max()
    if np.array_equal(values, values.round()) and high - low < _WIDEST_WHOLE:
        step = np.ceil((high - low + 1) / _BINS)
        return np.arange(low - 0.5, high + step, step)
    return np.linspace(low, high, _BINS + 1)


def _spread(values: Floats, edges: Floats) -> Spread:
    values = values[~np.isnan(values)]
    bins = np.searchsorted(edges[1:-1], values, side="right")
    histogram = np.bincount(bins, minlength=len(edges) - 1).tolist()
    if not len(values):
        return Spread(players=0, min=None, max=None, mean=None, sd=None, quantiles=[], histogram=histogram)
    return Spread(
        players=len(values),
        min=float(values.min()),
        max=float(values.max()),
        mean=float(values.mean()),
        sd=float(values.std(ddof=1)) if len(values) > 1 else None,
        quantiles=np.quantile(values, [0.05, 0.25, 0.5, 0.75, 0.95]).tolist(),
        histogram=histogram,
    )


def marks(means: list[float | None]) -> list[Mark]:
    """Marks the highest mean ``++``, those between ``+``, and the lowest with nothing."""
    known = [mean for mean in means if mean is not None]
    ends: dict[float | None, Mark] = {max(known, default=None): "++", min(known, default=None): "", None: ""}
    return [ends.get(mean, "+") for mean in means]


def profile(
    about: FeatureInfo, values: Floats, labels: Ints, defines: list[bool]
) -> tuple[FeatureProfile, list[StrategyFeature]]:
    """Sums up a feature over all players and in each strategy. ``defines`` says which ones it defines."""
    edges = _bin_edges(values[~np.isnan(values)])
    everyone = _spread(values, edges)
    parts = [_spread(values[labels == label], edges) for label in range(len(defines))]
    mean, sd = everyone["mean"] or 0.0, everyone["sd"] or 1.0
    name, text = about.name, about.text
    by_strategy = []
    for part, mark, defining in zip(parts, marks([part["mean"] for part in parts]), defines, strict=True):
        z = 0.0 if part["mean"] is None else (part["mean"] - mean) / sd
        feature = StrategyFeature(**part, name=name, text=text, mark=mark, difference=z, defining=defining)
        by_strategy.append(feature)
    is_share = about.kind in ("share", "transition") and np.nanmin(values) >= 0 and np.nanmax(values) <= 1
    overall = FeatureProfile(name=name, text=text, percent=bool(is_share), edges=edges.tolist(), all=everyone)
    return overall, by_strategy


def _mean_of_others(own: Spread, everyone: Spread) -> float:
    mean = own["mean"] or 0
    total = (everyone["mean"] or 0) * everyone["players"] - mean * own["players"]
    others = total / max(1, everyone["players"] - own["players"])
    return others if abs(others) > 1e-9 * abs(mean) else 0  # the subtraction leaves rounding error


def summarise(defining: list[str], features: list[StrategyFeature], profiles: list[FeatureProfile]) -> str:
    """Says on which of its defining features a strategy is high or low, against the other players."""
    if not features:
        return "No feature divides these players into kinds."
    if not defining:
        return "These players are close to the average on every feature that tells the others apart."
    by_name = {own["name"]: (own, overall) for own, overall in zip(features, profiles, strict=True)}
    sides: dict[str, list[str]] = {}
    for name in defining:
        own, overall = by_name[name]
        show = percent if overall["percent"] else number
        figures = f"{show(own['mean'] or 0)} against {show(_mean_of_others(own, overall['all']))}"
        if name == defining[0]:
            figures += " for the others"
        text = own["text"][0].lower() + own["text"][1:] if own["text"][1:2].islower() else own["text"]
        sides.setdefault("high" if own["difference"] > 0 else "low", []).append(f"{text} ({figures})")
    halves = (f"{side} on {listed(clauses)}" for side, clauses in sides.items())
    return f"These players are {', and '.join(halves)}."
