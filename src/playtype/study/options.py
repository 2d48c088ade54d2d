"""Keyword arguments and flags, as the keys of a study file."""

from collections.abc import Mapping
from typing import Any

from playtype.common.errors import PlaytypeError, did_you_mean
from playtype.study.loading import checked
from playtype.study.schema import AnalysisSettings, LogSettings, PlayersSettings, Section, StudySettings

_SECTIONS: dict[str, type[Section]] = {
    "players": PlayersSettings,
    "analysis": AnalysisSettings,
    "log": LogSettings,
}
# Later sections win a key that two have: ``id`` is the event's, and ``players_id`` the players table's.
_PLACES = {key: (section, key) for section, schema in _SECTIONS.items() for key in schema.model_fields}
_PLACES["players_id"] = "players", "id"


def with_options(settings: StudySettings, options: Mapping[str, Any]) -> StudySettings:
    """Returns the settings, with each option that is not None in place of its key. Tables are added to."""
    document = settings.model_dump(exclude_unset=True)
    for name, value in options.items():
        if name not in _PLACES and name not in StudySettings.model_fields:
            hint = did_you_mean(name, [*_PLACES, *StudySettings.model_fields])
            raise PlaytypeError(f"Unknown option {name!r}.{hint}")
        if value is None:
            continue
        section, key = _PLACES.get(name, (None, name))
        table = document.setdefault(section, {}) if section else document
        table[key] = {**(table.get(key) or {}), **value} if isinstance(value, Mapping) else value
    return checked(StudySettings, document, "The options")
