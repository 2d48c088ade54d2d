"""The automatic features so far, under names that clash with nothing."""

import re
from collections.abc import Iterable

from playtype.program.definitions import Definitions
from playtype.program.stage import unique
from playtype.study.schema import FeatureSettings


class Proposal:
    """Features and fields to stand beside a study's ``own``, and beside the fields that are ``logged``."""

    def __init__(self, own: Definitions, logged: Iterable[str]) -> None:
        self.fields: dict[str, str] = {}
        self.features: dict[str, FeatureSettings] = {}
        self.notices: list[str] = []
        self._feature_names, self._field_names = set(own.features), {*own.fields, *logged}

    def add(self, name: str, expr: str, text: str) -> None:
        name = unique(re.sub(r"\s+", "_", name.replace("@", "_at_")), self._feature_names)
        self.features[name] = FeatureSettings(expr=expr, text=text)

    def add_field(self, name: str, expr: str) -> str:
        """Adds a field, and returns the name that it was given."""
        name = unique(name, self._field_names)
        self.fields[name] = expr
        return name
