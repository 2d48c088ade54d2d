"""New players as a model sees them: what its rules test, their labels, and who among them is not new."""

from pathlib import Path

import pandas as pd

from playtype.analysis.drift.detection import drift
from playtype.analysis.drift.training_folder import Training, read_training
from playtype.analysis.play import Play, features_of, player_values
from playtype.analysis.summary import Drift
from playtype.analysis.validation.class_matching import as_classes
from playtype.common.text import counted, listed, percent
from playtype.features.tables import FeatureTables
from playtype.learners.coding import as_texts
from playtype.model.classifier import Classifier
from playtype.players.people import People


class NewPlayers:
    """Every frame and series has the players as its index."""

    def __init__(
        self, model: Classifier, tables: FeatureTables, given: pd.DataFrame | None, people: People | None
    ) -> None:
        self.model, self.play = model, Play.of(tables, given)
        self.play.verdicts(model)  # This refuses a column that is absent, or of the wrong type.
        self.values = self._tested(tables)
        """What the rules test."""
        self._known = given if tables.segments is None and given is not None else self.values
        nobody = pd.Series(False, self.values.index)
        self.trained_on = self._labelled = self._tied = nobody
        self.labels, self.warnings = pd.Series(None, nobody.index, dtype=object), list[str]()
        if people and people.label is not None:
            self._labelled = people.label.notna()
            self.labels, self.warnings = as_classes(people.label, model.file.rule_set.classes)
        self._held_out: float | None = None
        self.scores = people.scores if people else None
        if self.scores is not None:
            highest = self.scores.eq(self.scores.max(axis=1, skipna=False), axis=0)
            self._tied = ~self._labelled & (highest.sum(axis=1) > 1)

    def _tested(self, tables: FeatureTables) -> pd.DataFrame:
        tested, types = self.model.file.rule_set.features, self.model.file.columns
        values = player_values(
            tables, [name for name in tested if name not in types], features_of(self.model)
        )
        for name in types.keys() & tested:
            column = self.play.given[name].set_axis(values.index)
            values[name] = as_texts(column) if types[name] == "text" else column.astype(float)
        return values[tested]

    def set_against(self, folder: Path, required_segments: list[str], *, named: bool, seed: int) -> Drift:
        """Find who was trained on, and any drift from training. Numbered rows are not ``named``."""
        past = read_training(folder, self.model, self._known)
        self.trained_on, same = past.overlap(self._known, named=named)
        self._held_out = past.held_out
        if self.trained_on.any():
            self._settle_overlap(past, same_play=bool(same.any()))
        if past.predictions is None:
            self.warnings.append(
                "The training folder's rules are not this model's, so verdicts were not compared."
            )
        if set(past.required_segments) != set(required_segments):
            self.warnings.append(
                "required_segments is not as it was in training, which can itself look like drift."
            )
        # Play that is already in the training folder would only water down any drift.
        fresh = (~same | same.all()).to_numpy()
        predictions = self.play.verdicts(self.model.with_setting(**past.setting))["prediction"]
        labels = self.labels.mask(self.trained_on & same)
        return drift(self.model, past, self.values[fresh], predictions[fresh], labels[fresh], seed)

    def _settle_overlap(self, past: Training, *, same_play: bool) -> None:
        """Ids such as "p001" are often used again for other people, who must not be left out."""
        count, players = int(self.trained_on.sum()), counted(len(self.trained_on), "player")
        some = f"{'all' if self.trained_on.all() else f'{count:,}'} of these {players}"
        if not same_play and past.are_strangers(self.labels[self.trained_on].dropna()):
            self.trained_on = pd.Series(False, self.trained_on.index)
            self.warnings.append(
                f"Ids from training recur for {some}, but with other play and unrelated labels, so they are"
                " taken to be other people. If they are the same people, the accuracy may flatter."
            )
            return
        self.warnings.append(
            f"The model was trained on {some}. They are left out of the accuracy, which they would flatter."
            + " They have the same ids but other play: if they are other people, give them other ids."
            * (not same_play)
        )

    @property
    def scored(self) -> pd.Series:
        """Whose label counts towards accuracy."""
        return self.labels.notna() & ~self.trained_on

    @property
    def not_scored(self) -> dict[str, int]:
        unknown = ~self.trained_on & self.labels.isna()
        reasons = {
            "trained on": self.trained_on,
            "tied types": unknown & self._tied,
            "a class that the model lacks": unknown & self._labelled,
            "no label": unknown & ~self._tied & ~self._labelled,
        }
        return {reason: int(players.sum()) for reason, players in reasons.items() if players.any()}

    def findings(self, *, checked: bool) -> list[str]:
        """Who counts. They were ``checked`` if they were set against the training folder."""
        reasons = listed([f"{count:,} ({reason})" for reason, count in self.not_scored.items()])
        if self.not_scored.keys() == {"no label"} and not self.scored.any():
            return [
                "These players have no labels, so there is no accuracy. Give them with --players and --label."
            ]
        if not self.scored.any():
            return [f"There is no accuracy, as every player is left out of it: {reasons}."]
        findings = []
        if self._held_out is not None:
            findings.append(
                f"In training, its balanced accuracy on held-out players was {percent(self._held_out)}."
            )
        if reasons:
            findings.append(f"Players left out of the accuracy: {reasons}.")
        if not checked:
            findings.append(
                "The accuracy holds only if these players are new to the model. --training checks that."
            )
        elif not self.trained_on.any():
            findings.append("None of these players was found to have been trained on.")
        return findings
