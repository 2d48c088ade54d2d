"""Opening a model for live use. Nothing heavier than sqlglot and pydantic is imported."""

import os
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any, Self

from playtype.common.errors import PlaytypeError
from playtype.common.writing import replacing
from playtype.events import values
from playtype.live.codegen import python_source
from playtype.live.player import Player, nested
from playtype.model.classifier import compile_model
from playtype.model.file import ModelFile, read_model
from playtype.program import runtime


class Model:
    """A trained classifier.

    >>> player = load_model("out/model.json").player()  # doctest: +SKIP
    >>> player.push({"event": "jump", "time": 1.5, "segment": "1"})  # doctest: +SKIP
    >>> player.end_segment().label  # doctest: +SKIP
    """

    def __init__(self, file: ModelFile) -> None:
        self.file = file
        self.classifier = compile_model(file)

    def player(self, state: Mapping[str, Any] | None = None) -> Player:
        """A new player, or the one whose ``state()`` is given."""
        return Player(self._code, state)

    def with_setting(self, **changes: Any) -> Self:
        """The same rules with other ``scopes``, ``votes``, or any key of the ``Setting``."""
        return type(self)(self.file.with_setting(changes))

    def save(self, path: str | os.PathLike[str]) -> None:
        with replacing(Path(path)) as draft:
            draft.write_text(self.file.model_dump_json(indent=1, exclude_none=True) + "\n", encoding="utf-8")

    @cached_property
    def _code(self) -> ModuleType:
        code = ModuleType("playtype classifier")
        vars(code).update(vars(runtime) | vars(values), nested=nested)
        exec(compile(python_source(self.classifier), "<playtype classifier>", "exec"), vars(code))
        return code


def load_model(path: str | os.PathLike[str]) -> Model:
    """Open and check a ``model.json``."""
    file = read_model(path)
    try:
        return Model(file)
    except PlaytypeError as error:
        raise PlaytypeError(f"{path} is damaged: {error}") from None


def as_model(model: Model | str | os.PathLike[str]) -> Model:
    return model if isinstance(model, Model) else load_model(model)
