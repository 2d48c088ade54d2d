"""From a study's inputs to its feature tables."""

from typing import Literal

import pandas as pd

from playtype.api.inputs import Inputs, Measured
from playtype.common.errors import PlaytypeError
from playtype.features.account import Account
from playtype.features.extraction import Extraction, is_excluded
from playtype.features.meaning import segment_word
from playtype.features.tables import FeatureTables, with_player_column
from playtype.features.tabulate import by_player, by_segment, compute_table, tabulate
from playtype.players.people import People
from playtype.program.compiler import PLAYER_COUNTS

By = Literal["player", "segment"]


def measure(inputs: Inputs, wide: bool | None = None) -> Measured:
    """Computes the tables that an analysis starts from, once for each study. By default it says if wide."""
    if wide is None:
        wide = inputs.settings.analysis.wide
    if wide in inputs.measured:
        return inputs.measured[wide]
    if inputs.table is not None:
        tables = inputs.table_features()
        account = Account(events=0, players=len(tables.players), segments=0, left_out={})
        return inputs.measured.setdefault(wide, Measured(tables, None, account))
    with inputs.extracting() as extraction:
        tables = _tabulate(inputs, extraction, wide=wide, with_segments=True)
        return inputs.measured.setdefault(wide, Measured(tables, extraction.program, extraction.account))


def match_people(inputs: Inputs) -> People | None:
    """Reads the players table, matched to the players in the logs."""
    return inputs.people(measure(inputs).tables.players.index)


def feature_table(inputs: Inputs, by: By, *, wide: bool, distributed: bool) -> pd.DataFrame:
    """Computes the one table that a user asks for, and keeps nothing."""
    check_by(by)
    if wide and (by == "segment" or distributed):
        raise PlaytypeError("The wide table has a row for each player, and is gathered in one place.")
    if inputs.table is not None:
        if wide or by == "segment":
            raise PlaytypeError("A ready table has no segments, so its features can only go by player.")
        return with_player_column(measure(inputs).tables.players)
    with inputs.extracting() as extraction:
        if wide:
            return with_player_column(_tabulate(inputs, extraction, wide=True, with_segments=False).players)
        program = extraction.program
        layout = by_segment(program) if by == "segment" else by_player(program, _built_in_counts(inputs))
        return compute_table(extraction, layout, distributed=distributed)


def check_by(by: str) -> None:
    if by not in ("player", "segment"):
        raise PlaytypeError(f"Tables go by 'player' or by 'segment', not by {by!r}.")


def _built_in_counts(inputs: Inputs) -> list[str]:
    names = PLAYER_COUNTS if inputs.log.mapping.session else PLAYER_COUNTS[:2]
    return [name for name in names if not is_excluded(name, inputs.settings.analysis.exclude)]


def _tabulate(inputs: Inputs, extraction: Extraction, *, wide: bool, with_segments: bool) -> FeatureTables:
    counts, exclude = _built_in_counts(inputs), inputs.settings.analysis.exclude
    word = segment_word(inputs.log.mapping.segment)
    return tabulate(extraction, counts, wide=wide, with_segments=with_segments, exclude=exclude, word=word)
