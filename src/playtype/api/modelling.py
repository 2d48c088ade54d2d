"""From learned rules to a model that stands alone."""

from collections.abc import Iterable
from itertools import product

import pandas as pd

from playtype.api.inputs import Inputs
from playtype.api.measuring import measure
from playtype.api.model import Model
from playtype.features.tables import FeatureInfo, FeatureTables
from playtype.features.verdicts import judge_players, judge_table
from playtype.model.classifier import Classifier, compile_model
from playtype.model.file import SCOPES, VOTES, ModelFile, Setting
from playtype.model.rule_set import RuleSet
from playtype.model.scopes import Scope, split_wide
from playtype.model.votes import Vote
from playtype.players.people import People


class Modeller:
    """Makes a study's models, and judges its players with them. Rules may test what ``table`` holds."""

    def __init__(
        self, inputs: Inputs, tables: FeatureTables, people: People | None, setting: Setting
    ) -> None:
        self._inputs, self._tables, self.setting = inputs, tables, setting
        self.table, self.info = tables.players, tables.info
        if people and inputs.settings.analysis.use_attributes:
            attributes = people.attributes.drop(columns=self.info, errors="ignore")
            texts = {name: object for name in attributes if people.kinds[name] != "numeric"}
            self.table = pd.concat([self.table, attributes.astype(texts)], axis=1)
            self.info = self.info | {name: FeatureInfo(name, name) for name in attributes}

    def model(self, label: str, rule_set: RuleSet, trained_on: pd.Index) -> Model:
        """Makes a model that has the scale of every setting, so that it can be given any other later."""
        return Model(self._add_scales(self._file(label, rule_set), trained_on, product(SCOPES, VOTES)))

    def verdicts(self, classifier: Classifier) -> pd.DataFrame:
        """Judges every player. The result is indexed by player."""
        if self._tables.segments is None:
            return judge_players(classifier, self.table).set_index("player")
        return judge_table(classifier, self._tables.segments, self.table).set_index("player")

    def predictions(self, rule_set: RuleSet, trained_on: pd.Index) -> pd.Series:
        """Classifies every player under the setting, by rules and scales that come from some of them."""
        used = product(self.setting.scopes, self.setting.votes)
        file = self._add_scales(self._file("", rule_set), trained_on, used)
        return self.verdicts(compile_model(file))["prediction"]

    def _add_scales(
        self, file: ModelFile, trained_on: pd.Index, of: Iterable[tuple[Scope, Vote]]
    ) -> ModelFile:
        scales = {}
        for scope, vote in of:
            alone = file.with_setting({"scopes": [scope], "votes": [vote], "normalised": False})
            scores = self.verdicts(compile_model(alone))["score"]
            scales[f"{scope} {vote}"] = float(scores[trained_on].abs().max()) or 1.0
        return file.replace(scales=scales)

    def _file(self, label: str, rule_set: RuleSet) -> ModelFile:
        program, tested = measure(self._inputs).program, rule_set.features
        from_events = [name for name in tested if program and name in self._tables.info]
        from_tables = [name for name in tested if name not in from_events]
        mapping = definitions = None
        if program:
            features = dict.fromkeys(split_wide(name)[0] for name in from_events)
            needed = program.cut_to([name for name in features if name in program.terms])
            definitions = needed.replace(where=self._inputs.general_where)
            # A later log's new column must not divide play otherwise than in training.
            mapping = self._inputs.log.mapping
            mapping = mapping.replace(session=mapping.session or "", segment=mapping.segment or "")
        return ModelFile(
            label=label,
            simulated=self._inputs.settings.simulated,
            mapping=mapping,
            definitions=definitions,
            columns={n: "number" if self.table[n].dtype.kind in "biuf" else "text" for n in from_tables},
            texts={name: self.info[name].text for name in tested},
            rule_set=rule_set,
            setting=self.setting,
        )
