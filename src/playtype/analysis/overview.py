"""The analyses that go with a model: hypotheses, game length, trends and changes of type."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from playtype.analysis.hypothesis_tests import check_hypotheses, hypotheses
from playtype.analysis.over_time.game_length import game_length
from playtype.analysis.over_time.trends import trends
from playtype.analysis.over_time.type_changes import changed_players, judge_quarters, type_changes
from playtype.analysis.play import Play, features_of, player_values
from playtype.analysis.summary import Overview
from playtype.common.text import listed
from playtype.features.tables import FeatureTables
from playtype.model.classifier import Classifier
from playtype.study.schema import StudySettings

_BY_POSITION = (
    "The order of each player's games rests on their position in the files alone. If that is not the order"
    " of play, trends over games mean nothing: set session_order under [log]."
)


def overview(
    tables: FeatureTables,
    labels: pd.Series | None,
    model: Classifier | None,
    settings: StudySettings,
    account: Mapping[str, Any],
    given: pd.DataFrame | None = None,
    *,
    discovered: bool = False,
) -> Overview:
    """``labels`` are the study's or, if ``discovered``, its strategies.

    ``given`` holds what the model's rules test apart from events, by player.
    """
    check_hypotheses(settings, tables.info, logs=tables.segments is not None)
    tested = hypotheses(tables, labels, model.file.rule_set if model else None, settings, discovered)
    found = Overview(hypotheses=tested, game_length=None, trends=None, type_changes=None)
    if tables.segments is None:
        return found
    play = _play(tables, model, given)
    labels = None if labels is None else labels.reindex(play.players).astype(object)
    predictions = play.verdicts(model)["prediction"] if model else None
    windowed = account.get("window_covers_all_play") is not None
    found["game_length"] = game_length(play, labels, predictions, discovered=discovered, windowed=windowed)
    if not (model and (steadied := _steadied(tables, play, model))):
        return found
    model, play, held = steadied
    by_position = account.get("session_order") == "position" and len(play.game_player) > len(play.players)
    groups = predictions if labels is None else labels
    moving = found["trends"] = trends(play, model, groups, settings.analysis.difficulty, by_position)
    found["type_changes"] = type_changes(judge_quarters(play, model))
    if moving and labels is None:
        moving["findings"].append("With no labels, the trends group players by their final verdict.")
    # These caveats hold for both analyses, and are said once, after the first.
    if (first := moving or found["type_changes"]) and by_position:
        first["findings"].append(_BY_POSITION)
    if first and held:
        first["findings"].append(
            "In trends and changes of type, features that describe a player's whole play keep their final"
            f" value throughout: {listed(held)}."
        )
    return found


def changed_types(
    tables: FeatureTables, model: Classifier, given: pd.DataFrame | None = None
) -> pd.DataFrame:
    """``changed_from`` and ``changed_to`` by player: missing for all but those whose type changes.

    It has no columns where nobody played enough to tell.
    """
    steadied = tables.segments is not None and _steadied(tables, _play(tables, model, given), model)
    quarters = judge_quarters(steadied[1], steadied[0]) if steadied else pd.DataFrame()
    return (quarters if quarters.empty else changed_players(quarters)).reindex(tables.players.index)


def _play(tables: FeatureTables, model: Classifier | None, given: pd.DataFrame | None) -> Play:
    return Play.of(tables, given.filter(list(model.file.columns)) if model and given is not None else None)


def _steadied(
    tables: FeatureTables, play: Play, model: Classifier
) -> tuple[Classifier, Play, list[str]] | None:
    """Totals, counts of segments and the like grow with play, which would pass for a change in the player.

    So they are held at their final values. None if that leaves nothing to change.
    """
    features = features_of(model)
    tested = [name for name in model.file.rule_set.features if name not in model.file.columns]
    held = [name for name in tested if name not in features or features[name].over != "mean"]
    return None if held == tested else (*play.holding(model, player_values(tables, held, features)), held)
