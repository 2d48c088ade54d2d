"""Each player's label: one spelling, the highest of several scores, or a target against the rest."""

from unicodedata import normalize

import pandas as pd

from playtype.common.errors import PlaytypeError, did_you_mean
from playtype.common.progress import logger
from playtype.events.field_paths import listing
from playtype.logs import casts


def merge_spellings(cells: pd.Series) -> pd.Series:
    """Gives answers that differ only in case or a full stop the spelling that most people used."""
    counts = cells.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    spellings: dict[str, str] = {}
    changed = {}
    for answer in counts.index:
        usual = spellings.setdefault(normalize("NFKC", answer).casefold().rstrip("."), answer)
        if answer != usual:
            changed[answer] = usual
    if changed:
        logger.info("In %s, read %s", cells.name, listing((f"{a!r} as {b!r}" for a, b in changed.items()), 5))
    return cells.replace(changed)


def highest_score(scores: pd.DataFrame) -> tuple[pd.Series, int]:
    """Returns the name of each player's highest score, and how many players have none because of a tie."""
    complete = scores.dropna()
    tied = complete.eq(complete.max(axis=1), axis=0).sum(axis=1) > 1
    if tied.any():
        logger.info("%d players have a tie for their highest score, and so no type", tied.sum())
    return complete[~tied].idxmax(axis=1).reindex(scores.index).astype("str").rename("type"), int(tied.sum())


def rest_of(target: str) -> str:
    """Names the class of everyone but the target. A model's file knows its target by this name alone."""
    return f"Not {target}"


def one_vs_rest(label: pd.Series, target: str) -> tuple[pd.Series, str]:
    """Returns the label with every class but the target merged, and the target as the label spells it."""
    classes = sorted(label.dropna().unique())
    wanted = casts.as_name(target) or target
    found = next((name for name in classes if name.casefold() == wanted.casefold()), None)
    if found is None:
        raise PlaytypeError(
            f"No player has the label {target!r}, which is the target.{did_you_mean(target, classes)} "
            f"The labels are: {listing(classes)}. Set target under [players] to one of them, or remove it."
        )
    return label.mask(label.notna() & (label != found), rest_of(found)), found
