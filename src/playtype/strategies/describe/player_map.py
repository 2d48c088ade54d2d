"""The players in two dimensions."""

import numpy as np
import pandas as pd

from playtype.common.arrays import Floats, Ints
from playtype.common.text import listed
from playtype.stats.variance import group_means
from playtype.strategies.cluster.continuum import main_axes
from playtype.strategies.sampling import even_steps
from playtype.strategies.summary import PlayerMap

_POINTS = 1500


def _directions(centred: Floats, labels: Ints) -> Floats:
    """The directions in which the strategies' means differ most; then those in which the players do."""
    k = labels.max() + 1
    between = group_means(centred, labels, k)[labels]
    found = main_axes(between, min(2, k - 1))[1] if k > 1 else np.zeros((0, centred.shape[1]))
    rest = centred - centred @ found.T @ found
    return np.vstack([found, main_axes(rest, 2)[1], np.zeros(centred.shape[1])])[:2]


def _meaning(places: Floats, scores: Floats, texts: list[str]) -> str:
    links = (
        pd.DataFrame(scores).corrwith(pd.Series(places)).fillna(0).to_numpy() if places.std() > 1e-9 else None
    )
    if links is None:
        return "no further difference"
    strongest = [
        at
        for at in np.argsort(-np.abs(links), kind="stable")[:2]
        if abs(links[at]) >= 0.6 * np.abs(links).max()
    ]
    return listed([f"{'higher' if links[at] > 0 else 'lower'} {texts[at]}" for at in strongest])


def player_map(scores: Floats, labels: Ints, texts: list[str]) -> PlayerMap | None:
    """``scores`` is the clustered table with no missing values, and ``texts`` says what its columns are."""
    varying = np.ptp(scores, axis=0) > 0
    if not varying.any():
        return None
    centred = (scores - scores.mean(axis=0))[:, varying]
    texts = [text for text, kept in zip(texts, varying, strict=True) if kept]
    x, y = (centred @ _directions(centred, labels).T).T / np.sqrt(centred.var(axis=0).sum())
    # Sorted by place, so that a point's position in the lists says nothing of whose it is.
    shown = np.lexsort((y, x))[even_steps(len(x), _POINTS)]
    return PlayerMap(
        x=x[shown].round(3).tolist(),
        y=y[shown].round(3).tolist(),
        strategy=labels[shown].tolist(),
        x_text=_meaning(x, centred, texts),
        y_text=_meaning(y, centred, texts),
    )
