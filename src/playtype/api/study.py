"""The Python interface to a study: some logs, and what to find out from them."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from playtype.api.classification import classify
from playtype.api.inputs import Inputs
from playtype.api.measuring import By, feature_table
from playtype.api.model import Model, as_model
from playtype.common.writing import FilePath
from playtype.study.schema import Method

# The analyses are imported when they are called: computing features need not wait for scikit-learn.
if TYPE_CHECKING:
    from playtype.api.results import Results
    from playtype.api.validation import Validation


class Study:
    """Some logs and their settings, from which come features, strategies, rules and verdicts.

    Every constructor takes the study file's keys as options, without their sections. ``players`` is a file
    or a frame, and ``players_id`` its id column. ``engine="spark"``, with ``master``, reads on a cluster.

    >>> events = pd.DataFrame({"user": ["a", "a", "b"], "action": ["jump", "run", "jump"]})
    >>> study = Study.from_events(events, player="user", features={"jumps": "count_if(event = 'jump')"})
    >>> study.features()["jumps"].tolist()
    [1.0, 1.0]
    """

    def __init__(self, inputs: Inputs) -> None:
        self._inputs = inputs.checked()

    @classmethod
    def load(cls, path: FilePath, *, logs: Any = None, table: Any = None, **options: Any) -> Self:
        """Opens a study file. Its expressions are checked now; its logs are read when they are needed.

        ``logs`` (a list of paths, or a frame) or a ready ``table`` takes the place of the study's own files.
        """
        return cls(Inputs.of(Path(path), logs, table, options))

    @classmethod
    def from_files(cls, logs: FilePath | Iterable[FilePath], **options: Any) -> Self:
        """Makes a study of log files, folders or globs."""
        paths = [logs] if isinstance(logs, str | os.PathLike) else list(logs)
        return cls(Inputs.of(None, paths, None, options))

    @classmethod
    def from_events(cls, events: Any, **options: Any) -> Self:
        """Makes a study of a data frame with one row an event."""
        return cls(Inputs.of(None, events, None, options))

    @classmethod
    def from_table(cls, table: Any, **options: Any) -> Self:
        """Makes a study of a file or frame with one row a player, whose columns are the features."""
        return cls(Inputs.of(None, None, table, options))

    def with_options(self, **options: Any) -> Self:
        """Returns a new study with these keys changed. Tables such as ``features`` are added to."""
        return type(self)(self._inputs.with_options(**options))

    def features(self, by: By = "player", *, wide: bool = False, distributed: bool = False) -> pd.DataFrame:
        """Computes the feature table: ``player`` (with ``session`` and ``segment``), then the features.

        With ``distributed``, a study of a Spark frame gives a Spark frame, which stays on the cluster.
        """
        return feature_table(self._inputs, by, wide=wide, distributed=distributed)

    def classify(
        self, model: Model | FilePath, by: By = "player", *, distributed: bool = False
    ) -> pd.DataFrame:
        """Gives a model's ``prediction``, ``score`` and ``rules`` by player, or as each segment ended."""
        return classify(self._inputs, as_model(model).classifier, by, distributed=distributed)

    def analyze(
        self,
        *,
        method: Method = "default",
        k: int | None = None,
        max_conditions: int | None = None,
        names: Mapping[str, str] | None = None,
        setting: Mapping[str, Any] | None = None,
        seed: int = 0,
    ) -> "Results":
        """Finds strategies, and learns rules for the label or, without one, for the strategies.

        ``k`` fixes the number of strategies, and ``names`` renames them. ``setting`` changes the scopes and
        votes that the model ships with. The features are kept, so a second call does not read the logs again.
        """
        from playtype.api.pipeline import Choices, analyze

        choices = Choices(method, k, max_conditions, dict(names or {}), dict(setting or {}), seed)
        return analyze(self._inputs, choices)


def validate(
    model: Model | FilePath, study: Study, *, training: FilePath | None = None, seed: int = 0
) -> "Validation":
    """Tries a model on a study's players, with the model's own features (Cowley et al. 2012).

    ``training`` is the folder that ``analyze`` wrote. With it, players who were trained on are left out of
    the accuracy, and the new players are checked for drift.

    >>> old = pd.DataFrame({"hours": range(20), "type": ["casual"] * 10 + ["keen"] * 10})
    >>> new = pd.DataFrame({"hours": [1, 2, 15, 4], "type": ["casual", "casual", "keen", "keen"]})
    >>> model = Study.from_table(old, label="type").analyze().model
    >>> validate(model, Study.from_table(new)).summary["performance"]["balanced_accuracy"]
    0.75
    """
    from playtype.api.validation import validate_model

    return validate_model(as_model(model).classifier, study._inputs, training, seed)
