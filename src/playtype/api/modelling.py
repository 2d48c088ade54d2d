"""From learned rules to a model that stands alone."""

from collections.abc import Mapping
from itertools import product
from typing import TYPE_CHECKING, Any

import pandas as pd

from playtype.features.tables import FeatureInfo
from playtype.features.verdicts import judge_players, judge_table
from playtype.live.loading import Model
from playtype.model.file import PAPER_SETTING, SCOPES, VOTES, ModelFile, Setting
from playtype.model.scopes import split_wide
from playtype.program.check import FieldType
from playtype.rules.learn import Learned
from playtype.study.schema import LogMapping

if TYPE_CHECKING:
    from playtype.api.study import Study


def build_model(
    study: "Study",
    learned: Learned,
    table: pd.DataFrame,
    info: Mapping[str, FeatureInfo],
    method: str,
    setting: Mapping[str, Any],
) -> tuple[Model, pd.DataFrame]:
    """The model, and its verdict on each of the study's players."""
    measured, tested = study.measured(), learned.rule_set.features
    program, segments = measured.program, measured.tables.segments
    from_events = [name for name in tested if program and name in measured.tables.info]
    columns: dict[str, FieldType] = {
        name: "number" if table[name].dtype.kind in "biuf" else "text"
        for name in tested
        if name not in from_events
    }
    features = dict.fromkeys(split_wide(name)[0] for name in from_events)
    definitions = None
    if program:
        needed = program.cut_to([name for name in features if name in program.terms])
        definitions = needed.model_copy(update={"where": study.inputs.general_where})
    file = ModelFile(
        label=learned.summary["label"],
        simulated=study.settings.simulated,
        mapping=_pinned(study.inputs.log.mapping) if program else None,
        definitions=definitions,
        columns=columns,
        texts={name: info[name].text for name in tested},
        rule_set=learned.rule_set,
        setting=PAPER_SETTING if method == "paper" else Setting(),
    )

    def verdicts(model: Model) -> pd.DataFrame:
        if segments is None:
            return judge_players(model.classifier, table).set_index("player")
        return judge_table(model.classifier, segments, table).set_index("player")

    model, scales = Model(file).with_setting(**setting), {}
    for scope, vote in product(SCOPES, VOTES):
        scores = verdicts(model.with_setting(scopes=[scope], votes=[vote], normalised=False))["score"]
        scales[f"{scope} {vote}"] = float(scores[learned.held_out.index].abs().max()) or 1.0
    model = Model(model.file.model_copy(update={"scales": scales}))
    return model, verdicts(model)


def _pinned(mapping: LogMapping) -> LogMapping:
    """A later log's new column must not divide play otherwise than in training."""
    return mapping.model_copy(update={key: getattr(mapping, key) or "" for key in ("session", "segment")})
