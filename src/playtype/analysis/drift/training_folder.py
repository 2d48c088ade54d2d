"""What a model was trained on, as ``analyze`` left it in its output folder."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from playtype.analysis.summary import RESULTS_FORMAT
from playtype.common.errors import PlaytypeError
from playtype.common.spreadsheets import inert
from playtype.model.classifier import Classifier

_DISTINCT_SHARE = 0.99  # rows are recognised by their values if this share of the training rows differ
_SAME_PLAY_SHARE = 0.9  # play counts as repeated only if it matches for this share of the recurring ids
# Ids were reused for other people if enough recur, and their labels agree neither often nor beyond chance.
_FEWEST_RECURRING = 20
_MOST_AGREEMENT = 0.75
_AGREEMENT_P = 0.01


@dataclass(frozen=True)
class Training:
    """The players that a model was trained on, who are the index of every frame and series."""

    features: pd.DataFrame
    labels: pd.Series
    """What the rules learned. Missing for the players who had no part in that."""
    predictions: pd.Series | None
    """None if they came from other rules than the model's."""
    setting: dict[str, Any]
    """The setting that gave the predictions, which the model may since have been tuned away from."""
    candidates: int
    """How many features the learner chose from."""
    required_segments: list[str]
    held_out: float | None = None
    """The rules' balanced accuracy on held-out players, if they are the model's and learned a real label."""

    def overlap(self, values: pd.DataFrame, *, named: bool) -> tuple[pd.Series, pd.Series]:
        """Returns which of these players were trained on, and which have the very same play in the folder.

        Rows of a table that are numbered and not ``named`` can be recognised only by what they hold.
        """
        columns = values.columns.intersection(self.features.columns)
        new, old = _row_hashes(values[columns]), _row_hashes(self.features[columns])
        if not named and old.nunique() >= _DISTINCT_SHARE * len(old):
            return new.isin(old[self.labels.notna()]), new.isin(old)
        known = pd.Series(old.index.get_indexer(values.index) >= 0, values.index)
        same = known & (new == old.reindex(values.index, fill_value=0))
        # Coarse features agree by chance now and then. Dropping those players would pass for drift.
        same &= same.sum() >= _SAME_PLAY_SHARE * known.sum()
        return (known if named else same) & self.labels.reindex(values.index).notna(), same

    def are_other_people(self, labels: pd.Series) -> bool:
        """Returns whether the labels that these ids have now agree with their old ones only by chance."""
        before = self.labels.reindex(labels.index)
        agree = int((before == labels).sum())
        if len(labels) < _FEWEST_RECURRING or agree > _MOST_AGREEMENT * len(labels):
            return False
        chance = (before.value_counts(normalize=True) * labels.value_counts(normalize=True)).sum()
        return bool(stats.binom.sf(agree - 1, len(labels), chance) > _AGREEMENT_P)


def _row_hashes(table: pd.DataFrame) -> pd.Series:
    if table.columns.empty:
        return pd.Series(0, table.index)
    numbers = table.select_dtypes(["number", "bool"]).astype(float)
    texts = table.drop(columns=numbers.columns).astype("str")
    plain = pd.concat([numbers.fillna(np.inf) + 0.0, texts], axis=1)  # Adding zero turns -0.0 into 0.0.
    return pd.util.hash_pandas_object(plain[table.columns], index=False)


def read_training(folder: Path, model: Classifier, new: pd.DataFrame) -> Training:
    """Reads a training folder: of its features, only those that the ``new`` players have."""
    rule_set = model.file.rule_set
    types = {name: None if new[name].dtype.kind in "biuf" else "str" for name in new}
    for name in rule_set.features:
        types[name] = "str" if model.file.columns.get(name) == "text" else "float"
    try:
        results = json.loads((folder / "results.json").read_bytes())
        if results.get("format", 1) > RESULTS_FORMAT:  # The first release wrote no number.
            raise PlaytypeError(f"{folder} was written by a newer playtype. Upgrade to open it.")
        features = _read_columns(folder / "features.csv", types)
        verdict_types = dict.fromkeys(("label", "strategy", "prediction"), "str")
        players = _read_columns(folder / "players.csv", verdict_types).reindex(features.index)
        rules = results["rules"]
        if not rules:
            raise PlaytypeError(f"No rules were learned in {folder}. Give --training the model's own folder.")
        labels = players["strategy" if rules["measure"] == "fidelity" else "label"]
        saved = [(r["label"], [c["exact"] for c in r["conditions"]], r["weight"]) for r in rules["rules"]]
        same_rules = saved == [(r.label, list(map(str, r.conditions)), r.weight) for r in rule_set.rules]
        required = results.get("run", {}).get("study", {}).get("analysis", {}).get("required_segments", [])
        has_accuracy = same_rules and rules["measure"] == "accuracy"
        training = Training(
            features=features,
            labels=labels.where(labels.isin(rule_set.classes)),
            predictions=players["prediction"] if same_rules else None,
            setting=dict(results["setting"]),
            candidates=int(rules["features"]),
            required_segments=list(required),
            held_out=float(rules["balanced_accuracy"]) if has_accuracy else None,
        )
    except PlaytypeError:
        raise
    except OSError as error:
        problem = f"Cannot read {error.filename}: {error.strerror}."
        raise PlaytypeError(f"{problem} Give --training the folder that analyze wrote.") from None
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        problem = f"The files in {folder} are not as analyze wrote them ({error!r})."
        raise PlaytypeError(f"{problem} Run analyze again.") from None
    for name in rule_set.features:
        if name not in features and name not in model.file.columns:
            problem = f"{folder / 'features.csv'} has no column {name!r}, which the model tests."
            raise PlaytypeError(f"{problem} Give --training the folder that this model came from.")
    return training


def _read_columns(path: Path, columns: Mapping[str, str | None]) -> pd.DataFrame:
    """Reads these columns, where present, each of the type given or else as it looks."""
    types = {inert(name): type for name, type in columns.items()} | {"player": "str"}
    table = pd.read_csv(
        path,
        usecols=types.__contains__,
        dtype={name: type for name, type in types.items() if type},
        low_memory=False,
        keep_default_na=False,
        na_values=[""],
    ).rename(columns=_unescape)
    for name in table.select_dtypes("str"):
        marked = table[name].str.startswith("'")
        table.loc[marked, name] = table.loc[marked, name].map(_unescape).astype("str")
    return table.drop_duplicates("player").set_index("player")


def _unescape(cell: str) -> str:
    """Returns a cell without the apostrophe that kept a spreadsheet from running it."""
    return cell[1:] if cell.startswith("'") and inert(cell[1:]) == cell else cell
