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
_HOMES = {key: (section, key) for section, schema in _SECTIONS.items() for key in schema.model_fields}
_HOMES["players_id"] = "players", "id"


def with_options(settings: StudySettings, options: Mapping[str, Any]) -> StudySettings:
    """The settings, with each option that is not None in the place of its key. Tables are added to."""
    document = settings.model_dump(exclude_unset=True)
    for name, value in options.items():
        if name not in _HOMES and name not in StudySettings.model_fields:
            raise PlaytypeError(
                f"Unknown option {name!r}.{did_you_mean(name, [*_HOMES, *StudySettings.model_fields])}"
            )
        if value is None:
            continue
        section, key = _HOMES.get(name, (None, name))
        home = document.setdefault(section, {}) if section else document
        home[key] = {**(home.get(key) or {}), **value} if isinstance(value, Mapping) else value
    return checked(StudySettings, document, "The options")
