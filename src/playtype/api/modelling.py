"""From learned rules to a model that stands alone."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import product

import pandas as pd

from playtype.api.model import Model
from playtype.api.study import Study
from playtype.features.tables import FeatureInfo
from playtype.features.verdicts import judge_players, judge_table
from playtype.model.file import SCOPES, VOTES, ModelFile, Setting
from playtype.model.rule_set import RuleSet
from playtype.model.scopes import Scope, split_wide
from playtype.model.votes import Vote
from playtype.program.check import FieldType
from playtype.study.schema import LogMapping


@dataclass(frozen=True)
class Modeller:
    """Makes a study's models, and judges its players with them."""

    study: Study
    table: pd.DataFrame
    """What rules may test, by player."""
    info: Mapping[str, FeatureInfo]
    setting: Setting

    def model(self, label: str, rule_set: RuleSet, trained_on: pd.Index) -> Model:
        """A model that can be given any other setting later."""
        return self._scaled(self._unscaled(label, rule_set), trained_on, product(SCOPES, VOTES))

    def verdicts(self, model: Model) -> pd.DataFrame:
        segments = self.study.tables().segments
        if segments is None:
            return judge_players(model.classifier, self.table).set_index("player")
        return judge_table(model.classifier, segments, self.table).set_index("player")

    def predictions(self, rule_set: RuleSet, trained_on: pd.Index) -> pd.Series:
        """Every player's class under the setting, by rules and scales that come from some of them."""
        used = product(self.setting.scopes, self.setting.votes)
        return self.verdicts(self._scaled(self._unscaled("", rule_set), trained_on, used))["prediction"]

    def _scaled(self, model: Model, trained_on: pd.Index, settings: Iterable[tuple[Scope, Vote]]) -> Model:
        scales = {}
        for scope, vote in settings:
            alone = model.with_setting(scopes=[scope], votes=[vote], normalised=False)
            scores = self.verdicts(alone)["score"]
            scales[f"{scope} {vote}"] = float(scores[trained_on].abs().max()) or 1.0
        return Model(model.file.model_copy(update={"scales": scales}))

    def _unscaled(self, label: str, rule_set: RuleSet) -> Model:
        measured, inputs, tested = self.study.measured(), self.study.inputs, rule_set.features
        program, definitions = measured.program, None
        from_events = [name for name in tested if program and name in measured.tables.info]
        columns: dict[str, FieldType] = {
            name: "number" if self.table[name].dtype.kind in "biuf" else "text"
            for name in tested
            if name not in from_events
        }
        if program:
            features = dict.fromkeys(split_wide(name)[0] for name in from_events)
            needed = program.cut_to([name for name in features if name in program.terms])
            definitions = needed.model_copy(update={"where": inputs.general_where})
        file = ModelFile(
            label=label,
            simulated=self.study.settings.simulated,
            mapping=_pinned(inputs.log.mapping) if program else None,
            definitions=definitions,
            columns=columns,
            texts={name: self.info[name].text for name in tested},
            rule_set=rule_set,
            setting=self.setting,
        )
        return Model(file)


def _pinned(mapping: LogMapping) -> LogMapping:
    """A later log's new column must not divide play otherwise than in training."""
    return mapping.model_copy(update={key: getattr(mapping, key) or "" for key in ("session", "segment")})
