"""New players' labels, as a model's classes."""

from collections.abc import Sequence

import pandas as pd

from playtype.common.errors import PlaytypeError
from playtype.common.text import listed
from playtype.players.labels import rest_of


def match_classes(labels: pd.Series, classes: Sequence[str]) -> tuple[pd.Series, list[str]]:
    """Returns each label as the model spells it, missing if it has no such class; and any warnings."""
    names = [str(name) for name in labels.dropna().unique()]
    spelled = {name.casefold(): name for name in classes}
    mapped = {name: name if name in classes else spelled.get(name.casefold()) for name in names}
    unmatched = sorted(name for name, found in mapped.items() if found is None)
    if len(classes) == 2 and classes[0] == rest_of(classes[1]):
        rest, target = classes
        unseen = f"No player has the label “{target}”, so all count as “{rest}”."
        advice = f"Check that {labels.name!r} is the right label."
        warnings = [] if target in mapped.values() else [f"{unseen} {advice}"]
        return labels.map({name: found or rest for name, found in mapped.items()}), warnings
    if len(unmatched) == len(names):
        shown = listed([repr(name) for name in unmatched])
        raise PlaytypeError(
            f"None of the values of {labels.name!r} ({shown}) is one of the model's classes"
            f" ({listed([repr(name) for name in classes])}). Name the right column with --label."
        )
    # The values are not quoted, since a stray cell can hold anything, such as a player's name.
    left_out = int(labels.isin(unmatched).sum())
    warning = f"The model has no class for the labels of {left_out:,} of the players, so they are not scored."
    return labels.map(mapped), [warning] if unmatched else []
