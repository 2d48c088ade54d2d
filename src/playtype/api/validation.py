"""A model against new players: its accuracy under every setting, and drift from training."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import pandas as pd

from playtype import __version__
from playtype.analysis.overview import changed_types, overview
from playtype.analysis.summary import RESULTS_FORMAT, ValidationInput, ValidationSummary
from playtype.analysis.validation.missing_inputs import absences, events_named, probes
from playtype.analysis.validation.new_players import NewPlayers
from playtype.analysis.validation.trial import try_settings
from playtype.api.classification import given_columns, inputs_for_model
from playtype.api.inputs import Inputs
from playtype.api.measuring import measure
from playtype.common.errors import PlaytypeError
from playtype.common.progress import logger
from playtype.common.result_folder import Writer, write_folder
from playtype.common.spreadsheets import write_csv
from playtype.common.writing import FilePath
from playtype.features.tables import with_player_column
from playtype.model.classifier import Classifier
from playtype.players.people import People
from playtype.program.compiler import compile_program
from playtype.report.page import validation_report
from playtype.study.schema import AnalysisSettings, FeatureSettings, PlayersSettings

INDEX = "validation.json"
FILES = REPORT, PLAYERS = "validation.html", "validation-players.csv"


@dataclass(frozen=True, repr=False)
class Validation:
    """What ``validate`` found."""

    summary: ValidationSummary  # Every figure in the report.
    players: pd.DataFrame  # Each player's label and verdict, and whether their label was scored.

    @property
    def findings(self) -> list[str]:
        """Any reasons for doubt, then the main results, in plain sentences."""
        return [*self.summary["warnings"], *self.summary["findings"]]

    def to_html(self) -> str:
        """Returns the report, as one page that needs no network."""
        return validation_report(self.summary)

    def save(self, folder: FilePath) -> Path:
        """Writes the report, its figures and the verdicts, all or none. Returns the report's path."""
        writers: dict[str, Writer] = {
            REPORT: lambda path: path.write_text(self.to_html(), encoding="utf-8"),
            PLAYERS: partial(write_csv, self.players),
        }
        write_folder(Path(folder), INDEX, self.summary, writers)
        return Path(folder) / REPORT

    def __repr__(self) -> str:
        return "\n".join(self.findings)


def validate_model(model: Classifier, inputs: Inputs, training: FilePath | None, seed: int) -> Validation:
    """Judges a study's players under every setting and, given the ``training`` folder, looks for drift."""
    named, classes = events_named(model), model.file.rule_set.classes
    inputs = _with_features(inputs, model, probes(model, named))
    try:
        tables, _, account = measure(inputs)
    except PlaytypeError as error:
        raise PlaytypeError(f"The model's features cannot be computed from this data. {error}") from None
    settings, is_table, checked = inputs.settings, tables.segments is None, training is not None
    given = given_columns(inputs) if is_table or model.file.columns else None
    new = NewPlayers(model, tables, given, _read_labels(inputs, model, tables.players.index))
    absent = absences(model, named, tables.segments, new.values)
    drift = None
    if training is not None:
        has_ids = not is_table or inputs.whole_table.index.name is not None
        drift = new.set_against(Path(training), settings.analysis.required_segments, named=has_ids, seed=seed)
    scores = None if new.scores is None else new.scores.mask(new.trained_on, axis=0)
    trial, verdicts = try_settings(new.play, model, new.labels.where(new.scored), scores, seed)
    course = overview(
        tables, new.labels if new.labels.notna().any() else None, model, settings, account, given
    )
    parts = drift, course["game_length"], course["trends"], course["type_changes"]
    read = ValidationInput(
        source="table" if is_table else "logs",
        events=account["events"],
        players=len(tables.players),
        segments=account["segments"],
        left_out=account["left_out"],
        scored=int(new.scored.sum()),
        not_scored=new.not_scored,
        trained_on=int(new.trained_on.sum()) if checked else None,
    )
    summary = ValidationSummary(
        format=RESULTS_FORMAT,
        playtype=__version__,
        title=settings.title,
        simulated=model.file.simulated or settings.simulated,
        label=model.file.label,
        classes=list(classes),
        target=classes[-1] if len(classes) == 2 else None,
        input=read,
        absent=absent,
        **trial,
        game_length=course["game_length"],
        trends=course["trends"],
        type_changes=course["type_changes"],
        drift=drift,
        warnings=[*(absence["sentence"] for absence in absent), *new.warnings],
    )
    summary["findings"] += new.findings(checked=checked)
    summary["findings"] += [line for part in parts if part for line in part["findings"]]
    players = verdicts.assign(label=new.labels, scored=new.scored)
    if checked:
        players["trained_on"] = new.trained_on
    return Validation(summary, with_player_column(players.join(changed_types(tables, model, given))))


def _with_features(inputs: Inputs, model: Classifier, extra: Mapping[str, FeatureSettings]) -> Inputs:
    """Gives the inputs the model's features, the ``extra`` ones, and any ``difficulty`` that they define."""
    own, inputs = inputs.settings, inputs_for_model(inputs, model)
    analysis = AnalysisSettings(auto=False, required_segments=own.analysis.required_segments)
    if inputs.model_program:
        definitions, difficulty = inputs.model_program.definitions, own.analysis.difficulty
        features, fields = {**definitions.features, **extra}, definitions.fields
        if difficulty in own.features and difficulty not in features:
            features[difficulty], fields = own.features[difficulty], own.fields | fields
        analysis = analysis.replace(difficulty=difficulty if difficulty in features else None)
        program = compile_program(definitions.replace(features=features, fields=fields))
        inputs = replace(inputs, model_program=program)
    return inputs.with_sections(analysis=analysis, hypotheses=[])


def _read_labels(inputs: Inputs, model: Classifier, players: pd.Index) -> People | None:
    """Reads the players table for the study's label, or else the model's. Its target is applied later."""
    own = inputs.settings.players
    # Attributes, outcomes and the like play no part here, so a table that lacks them is no mistake.
    wanted = PlayersSettings(file=own.file, id=own.id, scores=own.scores, missing=own.missing, attributes={})
    if own.label or own.scores or (inputs.players_source is None and inputs.table is None):
        return inputs.with_sections(players=wanted.replace(label=own.label)).people(players)
    try:
        return inputs.with_sections(players=wanted.replace(label=model.file.label)).people(players)
    except PlaytypeError as error:
        logger.warning(f"No labels were found under the model's label, {model.file.label!r}. {error}")
        return None
