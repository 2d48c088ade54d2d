"""The ten classic tables, with their fixed folds and other programs' results on them."""

import json

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.metrics import balanced_accuracy_score


def classic_tables(data):
    """Each table's name, features, labels, folds and peers' results."""
    for name, expected in json.loads((data / "tables/expected.json").read_text()).items():
        texts = dict.fromkeys(expected["categorical"], "str")
        table = pd.read_csv(data / f"tables/{name}.csv", dtype=texts, keep_default_na=False, na_values=[""])
        yield (
            name,
            table.iloc[:, 1:-1],
            table["class"].to_numpy(),
            table["fold"].to_numpy(),
            expected["peers"],
        )


def cross_validated(estimator, features, labels, folds):
    """The balanced accuracy over the folds, and the model of each."""
    predicted, models = labels.copy(), []
    for fold in np.unique(folds):
        models.append(clone(estimator).fit(features[folds != fold], labels[folds != fold]))
        predicted[folds == fold] = models[-1].predict(features[folds == fold])
    return balanced_accuracy_score(labels, predicted), models
