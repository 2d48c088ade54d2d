"""Writing a study file from what the logs hold."""

import os
from pathlib import Path
from typing import Any

import tomlkit

from playtype.api.inputs import Inputs
from playtype.api.measuring import match_people, measure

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
_SECTIONS = {
    "log": ("Where the logs are, relative to this file, and which column is which.", _LOG_HINTS),
    "players": ("What else is known of each player.", _PLAYERS_HINTS),
    "analysis": ("What to analyse.", _ANALYSIS_HINTS),
    "categories": (
        "Events grouped into one feature; * is a wildcard.",
        {"help": ('["hint*", "open_manual"]', "")},
    ),
    "fields": ("One value for each event, for features to use.", {}),
    "features": ("One number for each segment. Edit, delete and add freely.", {}),
}


def study_text(inputs: Inputs, logs: list[str], folder: Path) -> str:
    """Writes a commented study file, to be kept in ``folder``, that gives the same results as ``inputs``."""
    program, settings = measure(inputs).program, inputs.settings
    assert program
    log = {"files": [_relative(name, folder) for name in logs]}
    for section in (settings.log, inputs.log.mapping):
        log |= section.model_dump(exclude_defaults=True)
    players = settings.players.model_dump(exclude_defaults=True)
    people = match_people(inputs)
    if people:
        players = {"file": _relative(inputs.players_source, folder), **players, "attributes": people.kinds}
    written = program.definitions.model_dump(exclude_defaults=True)
    entries = {
        "log": log,
        "players": players,
        "analysis": settings.analysis.model_dump(exclude_defaults=True),
    }
    entries |= {name: written.get(name, {}) for name in ("fields", "features")}
    document = tomlkit.document()
    document.add(tomlkit.comment("A playtype study. Run it with: playtype analyze <this file>"))
    for name, (about, hints) in _SECTIONS.items():
        document[name] = _table(about, entries.get(name, {}), hints)
    return tomlkit.dumps(document)


def _relative(name: str | Path, folder: Path) -> str:
    """Returns the path relative to ``folder``, unless the two have no more than their root in common."""
    path, base = Path(name).absolute(), folder.absolute()
    related = path.anchor == base.anchor and os.path.commonpath([path, base]) != path.anchor
    return Path(os.path.relpath(path, folder.resolve()) if related else path).as_posix()


def _table(about: str, entries: dict[str, Any], hints: dict[str, tuple[str, str]]) -> Any:
    """Makes a section of the file, with a commented example of each key that it does not set."""
    table = tomlkit.table()
    table.add(tomlkit.comment(about))
    for key, value in entries.items():
        if isinstance(value, dict):
            table[key] = tomlkit.inline_table()
            table[key].update(value)
        else:
            table[key] = value
    for key, (example, meaning) in hints.items():
        if key not in entries:
            table.add(tomlkit.comment(f"{key} = {example}  # {meaning}" if meaning else f"{key} = {example}"))
    return table
