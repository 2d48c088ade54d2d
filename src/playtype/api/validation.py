"""A model against new players: its accuracy under every setting, and drift from training."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import pandas as pd

from playtype import __version__
from playtype.analysis.overview import changed_types, overview
from playtype.analysis.summary import ValidationInput, ValidationSummary
from playtype.analysis.validation.missing_inputs import absences, events_named, probes
from playtype.analysis.validation.new_players import NewPlayers
from playtype.analysis.validation.trial import try_settings
from playtype.api.classification import given_columns
from playtype.api.model import Model, as_model
from playtype.api.model_inputs import fitted_to
from playtype.api.study import Measured, Study, with_player_column
from playtype.common.errors import PlaytypeError
from playtype.common.progress import logger
from playtype.common.result_folder import Writer, write_folder
from playtype.common.spreadsheets import write_csv
from playtype.common.writing import FilePath
from playtype.players.people import People
from playtype.program.compiler import compile_program
from playtype.study.schema import AnalysisSettings, FeatureSettings, PlayersSettings

INDEX = "validation.json"
FILES = REPORT, PLAYERS = "validation.html", "validation-players.csv"


@dataclass(frozen=True, repr=False)
class Validation:
    summary: ValidationSummary
    """Every figure in the report."""
    players: pd.DataFrame
    """Each player's label and verdict, and whether their label was ``scored``."""

    @property
    def findings(self) -> list[str]:
        """Any reasons for doubt, then the main results, in plain sentences."""
        return [*self.summary["warnings"], *self.summary["findings"]]

    def to_html(self) -> str:
        """The report, as one page that needs no network."""
        from playtype.report.page import validation_report

        return validation_report(self.summary)

    def save(self, folder: str | os.PathLike[str]) -> Path:
        """Write the report, its figures and the verdicts, all or none. Gives the report's path."""
        writers: dict[str, Writer] = {
            REPORT: lambda path: path.write_text(self.to_html(), encoding="utf-8"),
            PLAYERS: partial(write_csv, self.players),
        }
        write_folder(Path(folder), INDEX, self.summary, writers)
        return Path(folder) / REPORT

    def __repr__(self) -> str:
        return "\n".join(self.findings)


def validate(
    model: Model | FilePath, study: Study, *, training: FilePath | None = None, seed: int = 0
) -> Validation:
    """Try a model on a study's players, with the model's own features.

    ``training`` is the folder that ``analyze`` wrote. With it, players who were trained on are left out of
    the accuracy, and the new players are checked for drift.
    """
    model = as_model(model)
    named, classes = events_named(model.classifier), model.file.rule_set.classes
    study = _with_features(study, model, probes(model.classifier, named))
    tables, account = _measured(study).tables, study.measured().account
    is_table, checked = tables.segments is None, training is not None
    given = given_columns(study) if is_table or model.file.columns else None
    new, drift = NewPlayers(model.classifier, tables, given, _people(study, model)), None
    absent = absences(model.classifier, named, tables.segments, new.values)
    if training is not None:
        has_ids = not is_table or study.inputs.whole_table.index.name is not None
        drift = new.set_against(
            Path(training), study.settings.analysis.required_segments, named=has_ids, seed=seed
        )
    scores = None if new.scores is None else new.scores.mask(new.trained_on, axis=0)
    trial = try_settings(new.play, model.classifier, new.labels.where(new.scored), scores, seed)
    course = overview(
        tables,
        new.labels if new.labels.notna().any() else None,
        model.classifier,
        study.settings,
        account,
        given,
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
        playtype=__version__,
        title=study.settings.title,
        simulated=model.file.simulated or study.settings.simulated,
        label=model.file.label,
        classes=list(classes),
        target=classes[-1] if len(classes) == 2 else None,
        setting=trial.own["name"],
        input=read,
        absent=absent,
        verdicts=trial.own["verdicts"],
        performance=trial.performance,
        margin=trial.own["margin"],
        settings=trial.settings,
        combinations=trial.combinations,
        choice=trial.choice,
        by_segments=trial.by_segments,
        plots=trial.plots,
        game_length=course["game_length"],
        trends=course["trends"],
        type_changes=course["type_changes"],
        drift=drift,
        warnings=[*(absence["sentence"] for absence in absent), *new.warnings],
        findings=[
            *trial.findings,
            *new.findings(checked=checked),
            *(line for part in parts if part for line in part["findings"]),
        ],
    )
    flags = {"label": new.labels, "scored": new.scored} | ({"trained_on": new.trained_on} if checked else {})
    players = trial.players.assign(**flags).join(changed_types(tables, model.classifier, given))
    return Validation(summary, with_player_column(players))


def _with_features(study: Study, model: Model, extra: Mapping[str, FeatureSettings]) -> Study:
    """The study with the model's features, the ``extra`` ones, and any ``difficulty`` that it defines."""
    own, (inputs, program) = study.settings, fitted_to(study.inputs, model)
    analysis = AnalysisSettings(auto=False, required_segments=own.analysis.required_segments)
    if program:
        definitions, hard = program.definitions, own.analysis.difficulty
        features, fields = {**definitions.features, **extra}, definitions.fields
        if hard in own.features and hard not in features:
            features[hard], fields = own.features[hard], own.fields | fields
        analysis = analysis.model_copy(update={"difficulty": hard if hard in features else None})
        program = compile_program(definitions.model_copy(update={"features": features, "fields": fields}))
    settings = inputs.settings.model_copy(update={"analysis": analysis, "hypotheses": []})
    return Study(replace(inputs, settings=settings), program)


def _measured(study: Study) -> Measured:
    try:
        return study.measured()
    except PlaytypeError as error:
        raise PlaytypeError(f"The model's features cannot be computed from this data. {error}") from None


def _people(study: Study, model: Model) -> People | None:
    """The players table, with the study's label or else the model's. The model's target is applied later."""
    own, inputs = study.settings.players, study.inputs

    def read(label: str | None) -> People | None:
        # Attributes, outcomes and the like play no part here, so a table that lacks them is no mistake.
        wanted = PlayersSettings(
            file=own.file, id=own.id, label=label, scores=own.scores, missing=own.missing, attributes={}
        )
        settings = study.settings.model_copy(update={"players": wanted})
        return replace(inputs, settings=settings).people(study.tables().players.index)

    if own.label or own.scores or (inputs.players_source is None and inputs.table is None):
        return read(own.label)
    try:
        return read(model.file.label)
    except PlaytypeError as error:
        logger.warning(f"No labels were found under the model's label, {model.file.label!r}. {error}")
        return None
