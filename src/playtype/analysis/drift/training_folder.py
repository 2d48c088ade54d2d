"""What a model was trained on, as ``analyze`` left it in its output folder."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from playtype.common.errors import PlaytypeError
from playtype.common.spreadsheets import inert
from playtype.model.classifier import Classifier


@dataclass(frozen=True)
class Training:
    """Every frame and series has the training study's players as its index."""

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
        """Which of these players were trained on, and which have the very same play in the training folder.

        Rows of a table that are numbered and not ``named`` can be recognised only by what they hold.
        """
        columns = values.columns.intersection(self.features.columns)
        ours, theirs = _fingerprints(values[columns]), _fingerprints(self.features[columns])
        if not named and theirs.nunique() >= 0.99 * len(theirs):
            return ours.isin(theirs[self.labels.notna()]), ours.isin(theirs)
        known = pd.Series(theirs.index.get_indexer(values.index) >= 0, values.index)
        same = known & (ours == theirs.reindex(values.index, fill_value=0))
        # Coarse features agree by chance now and then. Dropping those players would pass for drift.
        same &= same.sum() >= 0.9 * known.sum()
        return (known if named else same) & self.labels.reindex(values.index).notna(), same

    def are_strangers(self, labels: pd.Series) -> bool:
        """Whether the labels that these ids have now agree with their old ones only as strangers' would."""
        before = self.labels.reindex(labels.index)
        agree, shares = int((before == labels).sum()), before.value_counts(normalize=True)
        if len(labels) < 20 or agree > 0.75 * len(labels):
            return False
        chance = (shares * labels.value_counts(normalize=True)).sum()
        return bool(stats.binom.sf(agree - 1, len(labels), chance) > 0.01)


def _fingerprints(table: pd.DataFrame) -> pd.Series:
    if table.columns.empty:
        return pd.Series(0, table.index)
    numbers = table.select_dtypes(["number", "bool"]).astype(float)
    plain = pd.concat(
        [numbers.fillna(np.inf) + 0.0, table.drop(columns=numbers.columns).astype("str")], axis=1
    )
    return pd.util.hash_pandas_object(plain[table.columns], index=False)


def read_training(folder: Path, model: Classifier, new: pd.DataFrame) -> Training:
    """Of the features, only those that the ``new`` players have are read."""
    types = {name: None if new[name].dtype.kind in "biuf" else "str" for name in new}
    types |= {
        n: "str" if model.file.columns.get(n) == "text" else "float" for n in model.file.rule_set.features
    }
    try:
        results = json.loads((folder / "results.json").read_bytes())
        features = _read(folder / "features.csv", types)
        players = _read(
            folder / "players.csv", dict.fromkeys(("label", "strategy", "prediction"), "str")
        ).reindex(features.index)
        rules, rule_set = results["rules"], model.file.rule_set
        if not rules:
            raise PlaytypeError(f"No rules were learned in {folder}. Give --training the model's own folder.")
        labels = players["strategy" if rules["measure"] == "fidelity" else "label"]
        theirs = [(r["label"], [c["exact"] for c in r["conditions"]], r["weight"]) for r in rules["rules"]]
        own = theirs == [(r.label, list(map(str, r.conditions)), r.weight) for r in rule_set.rules]
        required = results.get("run", {}).get("study", {}).get("analysis", {}).get("required_segments", [])
        training = Training(
            features,
            labels.where(labels.isin(rule_set.classes)),
            players["prediction"] if own else None,
            dict(results["setting"]),
            int(rules["features"]),
            list(required),
            float(rules["balanced_accuracy"]) if own and rules["measure"] == "accuracy" else None,
        )
    except PlaytypeError:
        raise
    except OSError as error:
        raise PlaytypeError(
            f"Cannot read {error.filename}: {error.strerror}. Give --training the folder that analyze wrote."
        ) from None
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise PlaytypeError(
            f"The files in {folder} are not as analyze wrote them ({error!r}). Run analyze again."
        ) from None
    for name in rule_set.features:
        if name not in features and name not in model.file.columns:
            raise PlaytypeError(
                f"{folder / 'features.csv'} has no column {name!r}, which the model tests."
                " Give --training the folder that this model came from."
            )
    return training


def _read(path: Path, columns: Mapping[str, str | None]) -> pd.DataFrame:
    """These columns, where present, each of the type given or else as it looks."""
    types = {inert(name): type for name, type in columns.items()} | {"player": "str"}
    table = pd.read_csv(
        path,
        usecols=types.__contains__,
        dtype={name: type for name, type in types.items() if type},
        low_memory=False,
        keep_default_na=False,
        na_values=[""],
    ).rename(columns=_as_written)
    for name in table.select_dtypes("str"):
        marked = table[name].str.startswith("'")
        table.loc[marked, name] = table.loc[marked, name].map(_as_written).astype("str")
    return table.drop_duplicates("player").set_index("player")


def _as_written(cell: str) -> str:
    """A cell without the apostrophe that kept a spreadsheet from running it."""
    return cell[1:] if cell.startswith("'") and inert(cell[1:]) == cell else cell
