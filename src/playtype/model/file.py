"""The model file: expressions, rules and numbers. It holds no code and no player data."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self, get_args

from pydantic import Field, model_validator

from playtype.common.errors import PlaytypeError
from playtype.common.writing import FilePath
from playtype.model.rule_set import RuleSet
from playtype.model.scopes import Scope, split_wide
from playtype.model.votes import Vote
from playtype.program.check import FieldType
from playtype.program.compiler import PLAYER_COUNTS
from playtype.program.definitions import Definitions
from playtype.study.loading import checked
from playtype.study.schema import LogMapping, Section

FORMAT = 1
MAX_MODEL_BYTES = 16 * 2**20
SCOPES: tuple[Scope, ...] = get_args(Scope)
VOTES: tuple[Vote, ...] = get_args(Vote)


class Setting(Section):
    """How rules become a verdict: the mean of the scores of each scope under each vote."""

    scopes: tuple[Scope, ...] = Field(default=("all",), min_length=1, max_length=len(SCOPES))
    votes: tuple[Vote, ...] = Field(default=("weighted",), min_length=1, max_length=len(VOTES))
    normalised: bool = False  # Each score is first divided by its largest absolute value in training.
    window: int = Field(default=3, ge=1, le=20)  # How many segments last3 covers.
    restart: bool = False  # Scopes start afresh with each session.
    averaged: bool = False  # The verdict is the mean of the scores after every segment so far.

    def changed(self, changes: Mapping[str, Any]) -> "Setting":
        return checked(Setting, {**self.model_dump(), **changes}, "The setting")


PAPER_SETTING = Setting(
    scopes=("single", "all"), votes=("equal", "weighted"), normalised=True, restart=True, averaged=True
)


class ModelFile(Section):
    format: int = FORMAT
    label: str  # What the classes are classes of.
    simulated: bool = False
    mapping: LogMapping | None = None
    definitions: Definitions | None = None  # None for a model that was trained on a ready table.
    columns: dict[str, FieldType] = {}  # What the rules test that comes from a table, not from events.
    texts: dict[str, str] = {}  # What the rules test, in plain words.
    rule_set: RuleSet
    setting: Setting = Setting()
    scales: dict[str, Annotated[float, Field(gt=0)]] = {}
    """The largest absolute training score of each ``scope vote``."""

    @model_validator(mode="after")
    def _rules_have_their_features(self) -> Self:
        features = self.definitions.features if self.definitions else {}
        for rule in self.rule_set.rules:
            for test in rule.conditions:
                name = test.feature
                if not (name in self.columns or name in PLAYER_COUNTS or split_wide(name)[0] in features):
                    raise ValueError(f"a rule tests {name!r}, which the model does not define")
                is_text = self.columns.get(name) == "text"
                if test.value is not None and isinstance(test.value, tuple) != is_text:
                    raise ValueError(f"the test '{test}' does not suit the type of {name!r}")
        return self

    def with_setting(self, changes: Mapping[str, Any]) -> Self:
        return self.replace(setting=self.setting.changed(changes))

    @property
    def fingerprint(self) -> str:
        """A digest that is equal for models that give the same verdicts from the same state."""
        decisive = {"definitions", "rule_set", "setting", "scales"}
        content = self.model_dump(mode="json", include=decisive, exclude_defaults=True)
        return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]


def read_model(path: FilePath) -> ModelFile:
    """Reads a model file, or the one in a folder that ``analyze`` wrote."""
    file = Path(path) / "model.json" if Path(path).is_dir() else Path(path)
    try:
        if file.stat().st_size > MAX_MODEL_BYTES:
            raise PlaytypeError(f"{file} is over {MAX_MODEL_BYTES >> 20} MB, too large for a model file.")
        content = file.read_bytes()
    except OSError as error:
        raise PlaytypeError(f"Cannot read the model {file}: {error.strerror}.") from None
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise PlaytypeError(
            f"{file} is damaged, or is not a model: {error}. Use analyze's model.json."
        ) from None
    if not isinstance(document, dict) or type(document.get("format")) is not int or document["format"] < 1:
        raise PlaytypeError(
            f"{file} is not a playtype model: it has no format version. Use analyze's model.json."
        )
    if document["format"] > FORMAT:
        raise PlaytypeError(
            f"{file} has format {document['format']}, but this playtype reads up to format {FORMAT}."
            " It comes from a newer release: upgrade playtype."
        )
    return checked(ModelFile, document, f"{file} is damaged")
