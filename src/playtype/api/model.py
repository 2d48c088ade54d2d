"""A trained model, for live use and export. Nothing heavier than sqlglot and pydantic is imported."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any, Self

from playtype.common.errors import PlaytypeError
from playtype.common.writing import FilePath, replacing
from playtype.events import values
from playtype.live.codegen import python_source
from playtype.live.player import Player, nested
from playtype.model.classifier import compile_model
from playtype.model.file import ModelFile, read_model
from playtype.program import runtime


class Model:
    """A trained classifier, as ``load_model`` and ``Results.model`` give it.

    >>> import pandas as pd, playtype
    >>> events = pd.DataFrame({"player": range(20), "event": ["jump", "duck"] * 10})
    >>> people = events.rename(columns={"event": "type"})
    >>> jumps = {"jumps": "count_if(event = 'jump')"}
    >>> study = playtype.Study.from_events(events, features=jumps, players=people, label="type")
    >>> model = study.analyze().model
    >>> player = model.player()
    >>> player.push({"event": "jump"})
    >>> player.end_segment().label
    'jump'
    >>> "class PlayerClassifier" in model.export("csharp")
    True
    """

    def __init__(self, file: ModelFile) -> None:
        self.file = file
        self.classifier = compile_model(file)

    def player(self, state: Mapping[str, Any] | None = None) -> Player:
        """Makes a new player, or the one whose ``state()`` is given."""
        return Player(self._code, state)

    def with_setting(self, **changes: Any) -> Self:
        """Returns the same rules with other ``scopes``, ``votes``, or any key of the ``Setting``."""
        return type(self)(self.file.with_setting(changes))

    def save(self, path: FilePath) -> None:
        with replacing(Path(path)) as draft:
            draft.write_text(self.file.model_dump_json(indent=1, exclude_none=True) + "\n", encoding="utf-8")

    def export(self, language: str) -> str:
        """Returns the whole classifier, features included, as source code for a game engine.

        The languages are ``csharp``, ``cpp``, ``javascript``, ``gdscript``, ``lua`` and ``python``.
        """
        from playtype.export.exporting import export  # A live player need not wait for Jinja.

        return next(iter(export(self.classifier, language).values()))

    @cached_property
    def _code(self) -> ModuleType:
        code = ModuleType("playtype classifier")
        vars(code).update(vars(runtime) | vars(values), nested=nested)
        exec(compile(python_source(self.classifier), "<playtype classifier>", "exec"), vars(code))
        return code


def load_model(path: FilePath) -> Model:
    """Opens and checks a ``model.json``, or the one in a folder that ``analyze`` wrote.

    >>> import playtype, tempfile
    >>> table = [{"hours": hours, "type": "keen" if hours > 9 else "casual"} for hours in range(20)]
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     report = playtype.Study.from_table(table, label="type").analyze().save(folder)
    ...     print(*load_model(folder).file.rule_set.rules)
    if hours <= 9 then casual
    """
    file = read_model(path)
    try:
        return Model(file)
    except PlaytypeError as error:
        raise PlaytypeError(f"{path} is damaged: {error}") from None


def as_model(model: Model | FilePath) -> Model:
    return model if isinstance(model, Model) else load_model(model)
