"""A model's verdicts on a study's players."""

import numpy as np
import pandas as pd
import pyarrow as pa

from playtype.api.model import Model
from playtype.api.study import Study
from playtype.common.arrays import Floats
from playtype.common.errors import PlaytypeError
from playtype.features.collect import Keys
from playtype.features.engine.runner import Segments
from playtype.features.tabulate import SEGMENT_KEYS, Layout
from playtype.features.verdicts import judge_players, judge_segments


def classify_table(study: Study, model: Model, by: str) -> pd.DataFrame:
    if by != "player":
        raise PlaytypeError("A ready table has no segments, so its verdicts can only go by player.")
    return judge_players(model.classifier, given_columns(study))


def verdict_layout(study: Study, model: Model, by: str) -> Layout:
    """``study`` must already have the model's features."""
    given = given_columns(study) if model.file.columns and study.inputs.players_source is not None else None
    classifier, each_segment = model.classifier, by == "segment"

    def rows(segments: Segments) -> tuple[Keys, Floats]:
        verdicts = judge_segments(classifier, segments, given, each_segment=each_segment)
        return verdicts, np.empty((0, len(verdicts["player"])))

    keys = dict.fromkeys(SEGMENT_KEYS if each_segment else ["player"], pa.string())
    return Layout(
        keys | {"prediction": pa.string(), "score": pa.float64(), "rules": pa.string()},
        [],
        rows,
        each_segment,
    )


def given_columns(study: Study) -> pd.DataFrame:
    """What a model's rules may test apart from events: a ready table's columns, and players' attributes."""
    tables = [study.inputs.whole_table.sort_index()] if study.inputs.table is not None else []
    if study.inputs.players_source is not None and (people := study.people()):
        tables.append(people.attributes.drop(columns=tables[0].columns if tables else [], errors="ignore"))
    return pd.concat(tables, axis=1)
