"""Writing a study file from what the logs hold."""

import os
from pathlib import Path
from typing import Any

import tomlkit

from playtype.api.study import Study
from playtype.study.schema import FeatureSettings

_LOG_HINTS = {
    "session": ('"game_id"', "one game or sitting"),
    "segment": ('"level"', "a level or episode"),
    "time": ('"timestamp"', "dates, or numbers"),
    "order": ('"index"', "a sequence number, if times are tied or untrustworthy"),
    "id": ('"event_id"', "events with the same id are counted once"),
    "where": ('"app_version >= 3"', "other events are dropped"),
    "context": ("\"actor = 'ai'\"", "history sees these events, but aggregates skip them"),
    "idle_gap": ("1800", "a longer pause, in seconds, is not play time"),
}
_PLAYERS_HINTS = {
    "file": ('"survey.xlsx"', "one row a player"),
    "label": (
        '"type"',
        "what the rules learn: a column, or a test such as score > 5; by default, the strategy",
    ),
    "outcome": ('"post_score"', "reported for each strategy"),
    "baseline": ('"pre_score"', "the outcome is also reported adjusted for this"),
}
_ANALYSIS_HINTS = {
    "exclude": ('["*help*"]', "features to leave out"),
    "wide": ("true", "a column for each feature and segment"),
    "first_segments": ("3", "use only the start of play"),
    "required_segments": ('["1", "2"]', "leave out players who did not play these"),
    "names": ('{ "Found name" = "Your name" }', "rename strategies"),
}


def study_text(study: Study, logs: list[str], folder: Path) -> str:
    """A commented study file, to be kept in ``folder``, that gives the same results as ``study``."""
    program, settings = study.measured().program, study.settings
    assert program
    log = {"files": [_relative(name, folder) for name in logs]}
    log |= settings.log.model_dump(exclude_defaults=True) | study.inputs.log.mapping.model_dump(
        exclude_defaults=True
    )
    players = settings.players.model_dump(exclude_defaults=True)
    if people := study.people():
        players = {
            "file": _relative(study.inputs.players_source, folder),
            **players,
            "attributes": people.kinds,
        }
    features = {name: _entry(feature) for name, feature in program.definitions.features.items()}
    document = tomlkit.document()
    document.add(tomlkit.comment("A playtype study. Run it with: playtype analyze <this file>"))
    document["log"] = _table(
        "Where the logs are, relative to this file, and which column is which.", log, _LOG_HINTS
    )
    document["players"] = _table("What else is known of each player.", players, _PLAYERS_HINTS)
    document["analysis"] = _table(
        "What to analyse.", settings.analysis.model_dump(exclude_defaults=True), _ANALYSIS_HINTS
    )
    document["categories"] = _table(
        "Events grouped into one feature; * is a wildcard.", {}, {"help": ('["hint*", "open_manual"]', "")}
    )
    document["fields"] = _table(
        "One value for each event, for features to use.", program.definitions.fields, {}
    )
    document["features"] = _table("One number for each segment. Edit, delete and add freely.", features, {})
    return tomlkit.dumps(document)


def _relative(name: str | Path, folder: Path) -> str:
    path = Path(name).absolute()
    shared = (
        path.anchor == folder.absolute().anchor
        and os.path.commonpath([path, folder.absolute()]) != path.anchor
    )
    return Path(os.path.relpath(path, folder.resolve()) if shared else path).as_posix()


def _entry(feature: FeatureSettings) -> dict[str, Any]:
    return feature.model_dump(exclude_defaults=True)


def _table(about: str, entries: dict[str, Any], hints: dict[str, tuple[str, str]]) -> Any:
    table = tomlkit.table()
    table.add(tomlkit.comment(about))
    for key, value in entries.items():
        if isinstance(value, dict):
            value, content = tomlkit.inline_table(), value
            value.update(content)
        table[key] = value
    for key, (example, meaning) in hints.items():
        if key not in entries:
            table.add(tomlkit.comment(f"{key} = {example}" + f"  # {meaning}" * bool(meaning)))
    return table
