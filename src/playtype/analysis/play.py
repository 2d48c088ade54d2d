"""Players' segments, numbered for counting, and a model's verdicts on them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from playtype.common.arrays import Ints, changes, group_bounds
from playtype.features.collect import combined
from playtype.features.tables import FeatureTables, opens_session, player_counts
from playtype.features.verdicts import judge_table
from playtype.model.classifier import Classifier
from playtype.model.scopes import split_wide
from playtype.model.votes import UNDECIDED
from playtype.program.compiler import PLAYER_COUNTS
from playtype.study.schema import FeatureSettings


@dataclass(frozen=True)
class Play:
    """The table by segment with a number for each player and game, since it is judged many times over.

    A ready table counts as one segment for each player.
    """

    players: pd.Index
    table: pd.DataFrame
    given: pd.DataFrame
    """What rules test that does not come from the segments, by player number."""

    @classmethod
    def of(cls, tables: FeatureTables, given: pd.DataFrame | None = None) -> Self:
        table = tables.segments
        if table is None:
            table = pd.DataFrame({"player": tables.players.index, "session": "", "segment": ""})
        player, players = pd.factorize(table["player"])
        game = np.cumsum(opens_session(player, table["session"])) - 1
        given = (pd.DataFrame() if given is None else given).reindex(players).reset_index(drop=True)
        return cls(players, table.assign(player=player, session=game), given)

    @cached_property
    def player(self) -> Ints:
        """The number of each segment's player."""
        return np.asarray(self.table["player"])

    @cached_property
    def game(self) -> Ints:
        """The number of each segment's game."""
        return np.asarray(self.table["session"])

    @cached_property
    def game_player(self) -> Ints:
        """The number of each game's player."""
        return self.player[changes(self.game)]

    def verdicts(self, model: Classifier, *, each_segment: bool = False) -> pd.DataFrame:
        """Returns the model's prediction and score for each player, or after each segment."""
        return judge_table(model, self.table, self.given, each_row=each_segment)


def verdict_type(model: Classifier) -> pd.CategoricalDtype:
    """Makes the type by which verdicts sort in the order of the classes, whatever they are called."""
    return pd.CategoricalDtype([*model.file.rule_set.classes, UNDECIDED])


def features_of(model: Classifier) -> dict[str, FeatureSettings]:
    return model.file.definitions.features if model.file.definitions else {}


def rules_testing(model: Classifier, feature: str) -> list[int]:
    """Returns the numbers, from 1, of the rules that test a feature."""
    rules = enumerate(model.file.rule_set.rules, 1)
    return [number for number, rule in rules if any(test.feature == feature for test in rule.conditions)]


def player_values(
    tables: FeatureTables, names: Iterable[str], features: Mapping[str, FeatureSettings]
) -> pd.DataFrame:
    """Returns features by player, whether or not the study's table is wide or keeps the built-in counts."""
    columns = {name: _player_value(tables, name, features) for name in names}
    return pd.DataFrame(columns, index=tables.players.index)


def _player_value(tables: FeatureTables, name: str, features: Mapping[str, FeatureSettings]) -> pd.Series:
    if name in tables.players:
        return tables.players[name]
    assert tables.segments is not None and tables.activity is not None
    if name in PLAYER_COUNTS:
        return player_counts(tables.activity["segments"], tables.activity["sessions"])[name].astype(float)
    feature, segment = split_wide(name)
    rows = tables.segments[["player", feature]]
    if segment is not None:
        rows = rows[tables.segments["segment"] == segment]
    if rows.empty:
        return pd.Series(np.nan, tables.players.index)
    player, players = pd.factorize(rows["player"])
    over = features[feature].over if feature in features else "mean"
    return pd.Series(combined(rows[feature].to_numpy(float)[None], [over], group_bounds(player))[0], players)


def class_codes(names: pd.Series, classes: Sequence[str]) -> Ints:
    """Returns each name's place among the classes: -1 for a missing label or an undecided verdict."""
    return np.asarray(pd.Index(classes).get_indexer(names))
