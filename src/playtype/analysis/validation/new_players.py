"""New players as a model sees them: what its rules test, their labels, and who among them is not new."""

from pathlib import Path

import pandas as pd

from playtype.analysis.drift.detection import detect_drift
from playtype.analysis.drift.training_folder import Training, read_training
from playtype.analysis.play import Play, features_of, player_values
from playtype.analysis.summary import Drift
from playtype.analysis.validation.class_matching import match_classes
from playtype.common.text import counted, listed, percent
from playtype.features.tables import FeatureTables
from playtype.model.classifier import Classifier
from playtype.players.people import People

_OTHER_RULES = "The training folder's rules are not this model's, so verdicts were not compared."
_OTHER_SEGMENTS = "required_segments is not as it was in training, which can itself look like drift."
_SAME_IDS = " They have the same ids but other play: if they are other people, give them other ids."
_NO_LABELS = "These players have no labels, so there is no accuracy. Give them with --players and --label."
_UNCHECKED = "The accuracy holds only if these players are new to the model. --training checks that."


class NewPlayers:
    """The players of a validation. Every frame and series has the players as its index."""

    def __init__(
        self, model: Classifier, tables: FeatureTables, given: pd.DataFrame | None, people: People | None
    ) -> None:
        self.model = model
        self.play = Play.of(tables, given)
        self.play.verdicts(model)  # This refuses a column that is absent, or of the wrong type.
        self.values = self._tested_values(tables)
        """What the rules test."""
        self._features = given if tables.segments is None and given is not None else self.values
        self.trained_on = self._labelled = self._tied = pd.Series(False, self.values.index)
        self.labels = pd.Series(None, self.values.index, dtype=object)
        self.warnings: list[str] = []
        if people and people.label is not None:
            self._labelled = people.label.notna()
            self.labels, self.warnings = match_classes(people.label, model.file.rule_set.classes)
        self._held_out: float | None = None
        self.scores = people.scores if people else None
        if self.scores is not None:
            highest = self.scores.eq(self.scores.max(axis=1, skipna=False), axis=0)
            self._tied = ~self._labelled & (highest.sum(axis=1) > 1)

    def _tested_values(self, tables: FeatureTables) -> pd.DataFrame:
        tested, types = self.model.file.rule_set.features, self.model.file.columns
        computed = [name for name in tested if name not in types]
        values = player_values(tables, computed, features_of(self.model))
        for name in types.keys() & tested:
            column = self.play.given[name].set_axis(values.index)
            values[name] = column.astype("str" if types[name] == "text" else float)
        return values[tested]

    def set_against(self, folder: Path, required_segments: list[str], *, named: bool, seed: int) -> Drift:
        """Finds who was trained on, and any drift from training. Numbered rows are not ``named``."""
        training = read_training(folder, self.model, self._features)
        self.trained_on, same = training.overlap(self._features, named=named)
        self._held_out = training.held_out
        if self.trained_on.any():
            self._resolve_overlap(training, same_play=bool(same.any()))
        if training.predictions is None:
            self.warnings.append(_OTHER_RULES)
        if set(training.required_segments) != set(required_segments):
            self.warnings.append(_OTHER_SEGMENTS)
        # Play that is already in the training folder would only water down any drift.
        fresh = (~same | same.all()).to_numpy()
        predictions = self.play.verdicts(self.model.with_setting(**training.setting))["prediction"]
        labels = self.labels.mask(self.trained_on & same)
        return detect_drift(self.model, training, self.values[fresh], predictions[fresh], labels[fresh], seed)

    def _resolve_overlap(self, training: Training, *, same_play: bool) -> None:
        """Warns of ids seen in training, and unmarks them if they were reused, as "p001" often is."""
        count = "all" if self.trained_on.all() else f"{self.trained_on.sum():,}"
        some = f"{count} of these {counted(len(self.trained_on), 'player')}"
        if not same_play and training.are_other_people(self.labels[self.trained_on].dropna()):
            self.trained_on = pd.Series(False, self.trained_on.index)
            self.warnings.append(
                f"Ids from training recur for {some}, but with other play and unrelated labels, so they are"
                " taken to be other people. If they are the same people, the accuracy may flatter."
            )
            return
        warning = f"The model was trained on {some}."
        warning += " They are left out of the accuracy, which they would flatter."
        if not same_play:
            warning += _SAME_IDS
        self.warnings.append(warning)

    @property
    def scored(self) -> pd.Series:
        """Whose label counts towards accuracy."""
        return self.labels.notna() & ~self.trained_on

    @property
    def not_scored(self) -> dict[str, int]:
        """How many players do not count towards accuracy, by reason."""
        unknown = ~self.trained_on & self.labels.isna()
        reasons = {
            "trained on": self.trained_on,
            "tied types": unknown & self._tied,
            "a class that the model lacks": unknown & self._labelled,
            "no label": unknown & ~self._tied & ~self._labelled,
        }
        return {reason: int(players.sum()) for reason, players in reasons.items() if players.any()}

    def findings(self, *, checked: bool) -> list[str]:
        """Says who counts. The players were ``checked`` if they were set against the training folder."""
        if not (self._labelled | self._tied | self.trained_on).any():
            return [_NO_LABELS]
        reasons = listed([f"{count:,} ({reason})" for reason, count in self.not_scored.items()])
        if not self.scored.any():
            return [f"There is no accuracy, as every player is left out of it: {reasons}."]
        findings = []
        if self._held_out is not None:
            held_out = percent(self._held_out)
            findings.append(f"In training, its balanced accuracy on held-out players was {held_out}.")
        if reasons:
            findings.append(f"Players left out of the accuracy: {reasons}.")
        if not checked:
            findings.append(_UNCHECKED)
        elif not self.trained_on.any():
            findings.append("None of these players was found to have been trained on.")
        return findings
