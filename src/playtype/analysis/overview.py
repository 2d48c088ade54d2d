"""The analyses that go with a model: hypotheses, game length, trends and changes of type."""

from dataclasses import replace

import pandas as pd

from playtype.analysis.hypothesis_tests import check_hypotheses, judge_hypotheses
from playtype.analysis.over_time.game_length import measure_game_length
from playtype.analysis.over_time.trends import find_trends
from playtype.analysis.over_time.type_changes import changed_players, count_type_changes, judge_quarters
from playtype.analysis.play import Play, features_of, player_values, verdict_type
from playtype.analysis.summary import Overview
from playtype.common.text import listed
from playtype.features.account import Account
from playtype.features.tables import FeatureTables
from playtype.model.classifier import Classifier, compile_model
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
    account: Account,
    given: pd.DataFrame | None = None,
    *,
    discovered: bool = False,
) -> Overview:
    """Runs each of the analyses that the data allows.

    ``labels`` are the study's or, if ``discovered``, its strategies. ``given`` holds what the model's rules
    test apart from events, by player.
    """
    check_hypotheses(settings, tables.info, logs=tables.segments is not None)
    found = Overview(hypotheses=None, game_length=None, trends=None, type_changes=None)
    if settings.hypotheses:
        rules = model.file.rule_set if model else None
        known = pd.Series() if labels is None else labels
        found["hypotheses"] = judge_hypotheses(tables, known, rules, settings, discovered)
    if tables.segments is None:
        return found
    play = _play(tables, model, given)
    labels = None if labels is None else labels.reindex(play.players)
    predictions = play.verdicts(model)["prediction"] if model else None
    if model and predictions is not None and discovered:
        predictions = predictions.astype(verdict_type(model))  # In the strategies' order, as the labels are.
    windowed = account.get("window_covers_all_play") is not None
    found["game_length"] = measure_game_length(play, labels, predictions, discovered, windowed)
    if model is None or not _can_change(model):
        return found
    held = _cumulative_features(model)
    play, model = _hold_cumulative(tables, play, model)
    by_position = account.get("session_order") == "position" and len(play.game_player) > len(play.players)
    groups = predictions if labels is None else labels
    found["trends"] = find_trends(play, model, groups, settings.analysis.difficulty, by_position)
    found["type_changes"] = count_type_changes(judge_quarters(play, model))
    if found["trends"] and labels is None:
        found["trends"]["findings"].append("With no labels, the trends group players by their final verdict.")
    # These caveats hold for both analyses, and are said once, after the first.
    first = found["trends"] or found["type_changes"]
    if first and by_position:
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
    """Returns ``changed_from`` and ``changed_to`` by player: missing for all but those whose type changes.

    It has no columns where nobody played enough to tell.
    """
    quarters = pd.DataFrame()
    if tables.segments is not None and _can_change(model):
        quarters = judge_quarters(*_hold_cumulative(tables, _play(tables, model, given), model))
    changed = quarters if quarters.empty else changed_players(quarters).astype("str")
    return changed.reindex(tables.players.index)


def _play(tables: FeatureTables, model: Classifier | None, given: pd.DataFrame | None) -> Play:
    return Play.of(tables, given.filter(list(model.file.columns)) if model and given is not None else None)


def _cumulative_features(model: Classifier) -> list[str]:
    """Returns the tested features that grow with play: totals, counts of segments and the like."""
    means = {name for name, feature in features_of(model).items() if feature.over == "mean"}
    return [name for name in model.file.rule_set.features if name not in {*means, *model.file.columns}]


def _can_change(model: Classifier) -> bool:
    """Returns whether the rules test anything that is neither cumulative nor given once for each player."""
    return not set(model.file.rule_set.features) <= {*_cumulative_features(model), *model.file.columns}


def _hold_cumulative(tables: FeatureTables, play: Play, model: Classifier) -> tuple[Play, Classifier]:
    """Holds cumulative features at their final values: their growth would pass for a change in the player."""
    held = player_values(tables, _cumulative_features(model), features_of(model))
    held = held.reindex(play.players).reset_index(drop=True)
    given = pd.concat([play.given.drop(columns=held.columns, errors="ignore"), held], axis=1)
    columns = model.file.columns | dict.fromkeys(held, "number")
    return replace(play, given=given), compile_model(model.file.replace(columns=columns))
