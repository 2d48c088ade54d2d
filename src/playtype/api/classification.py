"""Reading a study's data as a model needs it, and giving the model's verdicts."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from playtype.api.inputs import Inputs
from playtype.api.measuring import By, check_by, match_people
from playtype.common.errors import PlaytypeError
from playtype.common.progress import logger
from playtype.features.collect import Rows
from playtype.features.engine.runner import Segments
from playtype.features.tabulate import SEGMENT_KEYS, Layout, compute_table
from playtype.features.verdicts import judge_players, judge_segments
from playtype.model.classifier import Classifier
from playtype.program.compiler import Program, compile_program
from playtype.study.schema import AnalysisSettings, StudySettings


def classify(inputs: Inputs, classifier: Classifier, by: By, *, distributed: bool) -> pd.DataFrame:
    """Gives the verdict on each player, or as each segment ended."""
    check_by(by)
    inputs = inputs_for_model(inputs, classifier)
    each_segment = by == "segment"
    if inputs.table is not None:
        if each_segment:
            raise PlaytypeError("A ready table has no segments, so its verdicts can only go by player.")
        return judge_players(classifier, given_columns(inputs))
    given = given_columns(inputs) if classifier.file.columns and inputs.players_source is not None else None

    def rows(segments: Segments) -> Rows:
        verdicts = judge_segments(classifier, segments, given, each_segment=each_segment)
        return verdicts, np.empty((0, len(verdicts["player"])))

    columns = dict.fromkeys(SEGMENT_KEYS if each_segment else ["player"], pa.string())
    columns |= {"prediction": pa.string(), "score": pa.float64(), "rules": pa.string()}
    with inputs.extracting() as extraction:
        return compute_table(extraction, Layout(columns, [], rows, each_segment), distributed=distributed)


def given_columns(inputs: Inputs) -> pd.DataFrame:
    """Returns what rules may test apart from events: a ready table's columns, and players' attributes."""
    tables = [inputs.whole_table.sort_index()] if inputs.table is not None else []
    people = match_people(inputs) if inputs.players_source is not None else None
    if people:
        tables.append(people.attributes.drop(columns=tables[0].columns if tables else [], errors="ignore"))
    return pd.concat(tables, axis=1)


def inputs_for_model(inputs: Inputs, classifier: Classifier) -> Inputs:
    """Returns the same data with the model's features. Its mapping fills in what the study leaves unsaid."""
    file, settings = classifier.file, inputs.settings
    if (file.definitions is None) != (inputs.table is not None):
        trained, give = ("logs", "logs") if file.definitions else ("a ready table", "one with --table")
        raise PlaytypeError(f"This model was trained on {trained}. Give it {give}.")
    stored = file.mapping.model_dump(exclude_defaults=True) if file.mapping else {}
    own = settings.log.model_dump(exclude_defaults=True)
    if own.get("format", stored.get("format")) != stored.get("format"):
        stored = {"columns": stored.get("columns", {})}
    if own.get("time", stored.get("time")) != stored.get("time"):
        stored.pop("time_unit", None)
    analysis = AnalysisSettings(auto=False, difficulty=settings.analysis.difficulty)
    with inputs.placing_errors():
        fitted = inputs.with_sections(analysis=analysis).with_options(**stored).with_options(**own)
        return replace(fitted, model_program=classifier.program and _narrow(classifier.program, settings))


def _narrow(program: Program, settings: StudySettings) -> Program:
    """Makes the model's program also drop the events that the study's own ``where`` does."""
    definitions, log = program.definitions, settings.log
    windows = {key: getattr(settings.analysis, key) for key in ("first_segments", "first_seconds")}
    for key, given in {"context": log.context, **windows}.items():
        if given not in (None, getattr(definitions, key)):
            logger.warning(f"The model keeps the {key} that it was trained with, so {given!r} is not used.")
    if log.where in (None, definitions.where):
        return program
    where = f"({definitions.where}\n) and ({log.where}\n)" if definitions.where else log.where
    return compile_program(definitions.replace(where=where, fields=settings.fields | definitions.fields))
