"""A questionnaire's key: which items form which scale, and what each answer is worth."""

import unicodedata
from functools import cached_property
from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from playtype.common.errors import PlaytypeError
from playtype.study.loading import read_toml
from playtype.study.schema import Section, Texts


def normalise(text: str) -> str:
    """Returns the text without case, spacing or punctuation, which forms and spreadsheets all change."""
    text = unicodedata.normalize("NFKC", text).casefold()
    return "".join(char for char in text if unicodedata.category(char)[0] not in "PZC") or text


class Key(Section):
    """The contents of a key file."""

    name: str | None = None
    note: str | None = None
    id: str | None = None
    range: tuple[int, int]
    words: list[Texts] = Field(default_factory=list)  # Each answer's wordings, from the lowest up.
    missing: Texts = Field(default_factory=list)
    scales: dict[str, Texts] = Field(min_length=2)
    reversed: Texts = Field(default_factory=list)
    statements: dict[str, str] = Field(default_factory=dict)
    min_answered: float = Field(default=0.75, gt=0, le=1)  # The share of each scale to be answered.

    @cached_property
    def items(self) -> list[str]:
        return list(dict.fromkeys(item for items in self.scales.values() for item in items))

    @cached_property
    def word_values(self) -> dict[str, int]:
        """The number that each wording stands for."""
        return {normalise(word): n for n, words in enumerate(self.words, self.range[0]) for word in words}

    @model_validator(mode="after")
    def _check_consistency(self) -> Self:
        lowest, highest = self.range
        if lowest >= highest:
            raise ValueError("range is the lowest answer and then the highest, as in range = [1, 5]")
        if self.words and len(self.words) != highest - lowest + 1:
            raise ValueError(f"words needs one entry for each answer from {lowest} to {highest}")
        if len(self.word_values) < sum(len(set(map(normalise, words))) for words in self.words):
            raise ValueError("words gives two answers the same wording")
        for scale, items in self.scales.items():
            if not items or len(set(items)) < len(items):
                raise ValueError(f"scales.{scale} must list some items, each of them once")
            if scale in ("player", "type", "tied", "margin", "entropy", "answered"):
                raise ValueError(f"scales.{scale} has the name of another column of the result. Rename it")
        for section, listed in (("reversed", self.reversed), ("statements", self.statements)):
            for item in listed:
                if item not in self.items:
                    raise ValueError(f"{section} has {item!r}, which is in none of the scales")
        return self


def key_path(key: str | Path) -> Path:
    """Returns the file of a key that is given as ``"dgd"`` or as a path."""
    path = Path(__file__).with_name("dgd.toml") if str(key).lower() == "dgd" else Path(key)
    if not path.is_file():
        raise PlaytypeError(f"There is no key file {key}. Give dgd, or the path of a key file in TOML.")
    return path


def load_key(key: str | Path) -> Key:
    """Reads a key from a TOML file, or ``"dgd"``: our unvalidated one for Bateman and Boon's DGD typology.

    >>> load_key("dgd").scales["Conqueror"]
    ['q1', 'q5', 'q9', 'q13']
    """
    return read_toml(Key, key_path(key))
