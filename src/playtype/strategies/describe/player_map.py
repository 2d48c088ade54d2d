"""The players in two dimensions."""

import numpy as np
import pandas as pd

from playtype.common.arrays import Floats, Ints
from playtype.common.text import listed
from playtype.stats.variance import group_means
from playtype.strategies.cluster.continuum import principal_axes
from playtype.strategies.sampling import even_steps
from playtype.strategies.summary import PlayerMap

_POINTS = 1500
_SECOND_FEATURE = 0.6  # an axis names a second feature that has this share of the first's correlation


def _directions(centred: Floats, labels: Ints) -> Floats:
    """Returns two directions: those in which the strategies' means differ most, then the players."""
    k = labels.max() + 1
    between = group_means(centred, labels, k)[labels]
    found = principal_axes(between, min(2, k - 1))[1] if k > 1 else np.zeros((0, centred.shape[1]))
    rest = centred - centred @ found.T @ found
    return np.vstack([found, principal_axes(rest, 2)[1], np.zeros(centred.shape[1])])[:2]


def _axis_text(coordinates: Floats, scores: Floats, texts: list[str]) -> str:
    """Says what rises along an axis."""
    if coordinates.std() <= 1e-9:
        return "no further difference"
    correlations = pd.DataFrame(scores).corrwith(pd.Series(coordinates)).fillna(0).to_numpy()
    strengths = np.abs(correlations)
    top_two = np.argsort(-strengths, kind="stable")[:2]
    named = top_two[strengths[top_two] >= _SECOND_FEATURE * strengths.max()]
    return listed([f"{'higher' if correlations[at] > 0 else 'lower'} {texts[at]}" for at in named])


def player_map(scores: Floats, labels: Ints, texts: list[str]) -> PlayerMap | None:
    """Projects ``scores``, the clustered table with no missing values. ``texts`` describe its columns."""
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
        x_text=_axis_text(x, centred, texts),
        y_text=_axis_text(y, centred, texts),
    )
