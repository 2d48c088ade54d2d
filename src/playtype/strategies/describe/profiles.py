"""Each strategy in figures, in a sentence and in a short name."""

import numpy as np

from playtype.common.arrays import Floats, Ints
from playtype.common.text import listed, number, percent
from playtype.features.tables import FeatureInfo
from playtype.strategies.summary import FeatureProfile, Mark, Spread, StrategyFeature

_BINS = 20


def _edges(values: Floats) -> Floats:
    """A bin for each whole number where there are few; otherwise even bins, with the far tails folded in."""
    low, high = np.quantile(values, [0.01, 0.99], method="nearest")
    if low == high:
        low, high = values.min(), values.max()
    if np.array_equal(values, values.round()) and high - low < 1e6:
        step = np.ceil((high - low + 1) / _BINS)
        return np.arange(low - 0.5, high + step, step)
    return np.linspace(low, high, _BINS + 1)


def spread(values: Floats, edges: Floats) -> Spread:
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
    """``++`` for the highest mean, nothing for the lowest, and ``+`` for those between."""
    known = [mean for mean in means if mean is not None]
    return [
        "" if mean is None or mean == min(known) else "++" if mean == max(known) else "+" for mean in means
    ]


def profile(
    about: FeatureInfo, values: Floats, labels: Ints, defines: list[bool]
) -> tuple[FeatureProfile, list[StrategyFeature]]:
    """One feature over all players, and within each strategy. ``defines`` has an entry for each strategy."""
    edges = _edges(values[~np.isnan(values)])
    everyone = spread(values, edges)
    parts = [spread(values[labels == label], edges) for label in range(len(defines))]
    overall, sd = everyone["mean"] or 0.0, everyone["sd"] or 1.0
    is_share = about.kind in ("share", "transition") and np.nanmin(values) >= 0 and np.nanmax(values) <= 1
    return FeatureProfile(
        name=about.name, text=about.text, percent=bool(is_share), edges=edges.tolist(), all=everyone
    ), [
        StrategyFeature(
            **part,
            name=about.name,
            text=about.text,
            mark=mark,
            difference=0.0 if part["mean"] is None else (part["mean"] - overall) / sd,
            defining=defining,
        )
        for part, mark, defining in zip(parts, marks([part["mean"] for part in parts]), defines, strict=True)
    ]


def sentence(defining: list[str], features: list[StrategyFeature], profiles: list[FeatureProfile]) -> str:
    if not features:
        return "No feature divides these players into kinds."
    if not defining:
        return "These players are close to the average on every feature that tells the others apart."
    found = {own["name"]: (own, overall) for own, overall in zip(features, profiles, strict=True)}
    sides: dict[str, list[str]] = {}
    for position, (own, overall) in enumerate(found[name] for name in defining):
        shown = percent if overall["percent"] else number
        mean, everyone = own["mean"] or 0, overall["all"]
        others = ((everyone["mean"] or 0) * everyone["players"] - mean * own["players"]) / max(
            1, everyone["players"] - own["players"]
        )
        against = f"{shown(mean)} against {shown(others if abs(others) > 1e-9 * abs(mean) else 0)}"
        text = own["text"][0].lower() + own["text"][1:] if own["text"][1:2].islower() else own["text"]
        clause = f"{text} ({against}{'' if position else ' for the others'})"
        sides.setdefault("high" if own["difference"] > 0 else "low", []).append(clause)
    halves = (f"{side} on {listed(clauses)}" for side, clauses in sides.items())
    return f"These players are {', and '.join(halves)}."
