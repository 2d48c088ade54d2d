"""Players whose type changes, told apart from players whose verdicts are merely noisy."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import stats

from playtype.analysis.play import Play, features_of, verdict_type
from playtype.analysis.summary import Move, TypeChanges
from playtype.common.arrays import changes, places_in_runs
from playtype.common.text import counted, number, p_words, percent
from playtype.model.classifier import Classifier
from playtype.model.votes import UNDECIDED
from playtype.stats.significance import ALPHA

_MOST_MOVES = 20


def judge_quarters(play: Play, model: Classifier) -> pd.DataFrame:
    """Returns the verdict on each quarter of play, alone, for the players who have four segments or more.

    A player's quarters are equally long, so the few segments that are left over in the middle are skipped.
    """
    played = np.bincount(play.player)[play.player]
    place = places_in_runs(play.player)
    size = played // 4
    in_first_half = place < 2 * size
    kept = in_first_half | (place >= played - 2 * size)
    if not kept.any():
        return pd.DataFrame()
    quarter = np.where(in_first_half, place, place - played % 4)[kept] // size[kept]
    # Each quarter is judged as a player of its own.
    quarter_id = 4 * play.player[kept] + quarter
    ids = quarter_id[changes(quarter_id)]
    table = play.table[["session", "segment", *features_of(model)]][kept].assign(player=quarter_id)
    split = replace(play, table=table, given=play.given.take(ids // 4).set_axis(ids))
    verdicts = split.verdicts(model.with_setting(scopes=["all"], restart=False, averaged=False))
    players = play.players[ids[::4] // 4]
    return pd.DataFrame(verdicts["prediction"].to_numpy().reshape(-1, 4), players).astype(verdict_type(model))


def _two_and_two(quarters: pd.DataFrame, partner: int) -> pd.Series:
    """Returns who has one type in quarter 0 and quarter ``partner``, and another type in the other two."""
    one, other = (quarters[place] for place in (1, 2, 3) if place != partner)
    decided = (quarters[0] != UNDECIDED) & (one != UNDECIDED)
    return decided & (quarters[0] == quarters[partner]) & (one == other) & (quarters[0] != one)


def changed_players(quarters: pd.DataFrame) -> pd.DataFrame:
    """Returns ``changed_from`` and ``changed_to``, for the players whose type changes."""
    return quarters.loc[_two_and_two(quarters, 1), [0, 3]].set_axis(["changed_from", "changed_to"], axis=1)


def count_type_changes(quarters: pd.DataFrame) -> TypeChanges | None:
    """Counts the players whose type changes, and tests whether they are more than noise would give."""
    if quarters.empty:
        return None
    changed = changed_players(quarters)
    count = len(changed)
    # If the order of play did not matter, A B A B and A B B A would each be as common as A A B B.
    reordered = int(_two_and_two(quarters, 2).sum() + _two_and_two(quarters, 3).sum())
    p = float(stats.binom.sf(count - 1, count + reordered, 1 / 3))
    steady = int((quarters.apply(quarters[0].eq).all(axis=1) & (quarters[0] != UNDECIDED)).sum())
    sizes = changed.groupby(list(changed)).size().sort_values(ascending=False, kind="stable")[:_MOST_MOVES]
    moves = [Move(early=early, late=late, players=int(size)) for (early, late), size in sizes.items()]
    finding = (
        f"Of {counted(len(quarters), 'player')} with four segments or more, {count:,} changed type between"
        " the first half of their play and the second."
    )
    chance = f"the {number(reordered / 2)} expected from noise ({p_words(p)})"
    if p < ALPHA:
        finding += (
            f" That is more than {chance}. The commonest move is from “{moves[0]['early']}” to"
            f" “{moves[0]['late']}”; the game's later parts may play a part in it."
        )
    elif count:
        finding += f" That is not clearly more than {chance}."
    steadiness = f"{percent(steady / len(quarters))} had the same type in all four quarters of their play."
    return TypeChanges(
        players=len(quarters),
        steady=steady,
        changed=count,
        expected=reordered / 2,
        p=p,
        moves=moves,
        findings=[finding, steadiness],
    )
