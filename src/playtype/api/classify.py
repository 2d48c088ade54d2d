"""A model's verdicts on a study's players."""

import numpy as np
import pandas as pd

from playtype.api.study import Study
from playtype.errors import PlaytypeError
from playtype.features.collect import Pieces
from playtype.features.verdicts import judge_players, judge_segments
from playtype.live.loading import Model


def classify(study: Study, model: Model, by: str) -> pd.DataFrame:
    """``study`` must already have the model's features."""
    if by not in ("player", "segment") or (by == "segment" and study.inputs.table is not None):
        raise PlaytypeError("Verdicts go by 'player' or, from logs, by 'segment'.")
    if study.inputs.table is not None:
        return judge_players(model.classifier, given_columns(study))
    given = given_columns(study) if model.file.columns and study.inputs.players_source is not None else None
    pieces = Pieces([])
    with study.extracting() as extraction:
        for segments in extraction.segments(each_visit=by == "segment"):
            verdicts = judge_segments(model.classifier, segments, given, each_segment=by == "segment")
            pieces.add(verdicts, np.empty((0, len(verdicts["player"]))))
    return pieces.table()


def given_columns(study: Study) -> pd.DataFrame:
    """What a model's rules may test apart from events: a ready table's columns, and players' attributes."""
    table = study.inputs.whole_table.sort_index() if study.inputs.table is not None else None
    people = study.people() if study.inputs.players_source is not None else None
    attributes = (
        people.attributes.drop(columns=[] if table is None else table.columns, errors="ignore")
        if people
        else None
    )
    return pd.concat([table, attributes], axis=1)
