"""Players whose type changes, told apart from players whose verdicts are merely noisy."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import stats

from playtype.analysis.play import Play, features_of
from playtype.analysis.summary import Move, TypeChanges
from playtype.common.arrays import changes, places_in_runs
from playtype.common.text import counted, number, p_words, percent
from playtype.model.classifier import Classifier
from playtype.model.votes import UNDECIDED
from playtype.stats.significance import ALPHA

_MOST_MOVES = 20


def judge_quarters(play: Play, model: Classifier) -> pd.DataFrame:
    """The verdict on each quarter of play, alone, for the players who have four segments or more.

    A player's quarters are equally long, so the few segments that are left over in the middle are skipped.
    """
    played = np.bincount(play.player)[play.player]
    place, size = places_in_runs(play.player), played // 4
    kept = (place < 2 * size) | (place >= played - 2 * size)
    quarter = np.where(place < 2 * size, place, place - played % 4)[kept] // size[kept]
    if not kept.any():
        return pd.DataFrame()
    parts = 4 * play.player[kept] + quarter
    each = parts[changes(parts)]
    given = play.given.take(each // 4).set_axis(each)
    split = replace(
        play,
        table=play.table[["session", "segment", *features_of(model)]][kept].assign(player=parts),
        given=given,
    )
    verdicts = split.verdicts(model.with_setting(scopes=["all"], restart=False, averaged=False))
    players = play.players[each[::4] // 4]
    return pd.DataFrame(verdicts["prediction"].to_numpy().reshape(-1, 4), players)


def _pairs_off(quarters: pd.DataFrame, partner: int) -> pd.Series:
    """Who has one type in the first quarter and its partner, and another type in the other two."""
    one, other = (quarters[place] for place in (1, 2, 3) if place != partner)
    decided = (quarters[0] != UNDECIDED) & (one != UNDECIDED)
    return decided & (quarters[0] == quarters[partner]) & (one == other) & (quarters[0] != one)


def changed_players(quarters: pd.DataFrame) -> pd.DataFrame:
    """``changed_from`` and ``changed_to``, for the players whose type changes."""
    return quarters.loc[_pairs_off(quarters, 1), [0, 3]].set_axis(["changed_from", "changed_to"], axis=1)


def type_changes(quarters: pd.DataFrame) -> TypeChanges | None:
    """If the order of play did not matter, A B A B and A B B A would each be as common as A A B B."""
    if quarters.empty:
        return None
    changed = changed_players(quarters)
    count, shuffled = len(changed), int(_pairs_off(quarters, 2).sum() + _pairs_off(quarters, 3).sum())
    p = float(stats.binom.sf(count - 1, count + shuffled, 1 / 3))
    steady = int((quarters.eq(quarters[0], axis=0).all(axis=1) & (quarters[0] != UNDECIDED)).sum())
    sizes = changed.groupby(list(changed)).size().sort_values(ascending=False, kind="stable")[:_MOST_MOVES]
    moves = [Move(early=early, late=late, players=int(size)) for (early, late), size in sizes.items()]
    finding = (
        f"Of {counted(len(quarters), 'player')} with four segments or more, {count:,} changed type between"
        " the first half of their play and the second."
    )
    chance = f"the {number(shuffled / 2)} expected from noise ({p_words(p)})"
    if p < ALPHA:
        finding += (
            f" That is more than {chance}. The commonest move is from “{moves[0]['early']}” to"
            f" “{moves[0]['late']}”; the game's later parts may play a part in it."
        )
    elif count:
        finding += f" That is not clearly more than {chance}."
    findings = [
        finding,
        f"{percent(steady / len(quarters))} had the same type in all four quarters of their play.",
    ]
    return TypeChanges(
        players=len(quarters),
        steady=steady,
        changed=count,
        expected=shuffled / 2,
        p=p,
        moves=moves,
        findings=findings,
    )
