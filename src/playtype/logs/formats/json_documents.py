"""Finding the events inside a JSON document that is not itself one."""

from collections.abc import Iterator
from typing import Any

from playtype.events.field_paths import folded

_EVENT_KEYS = {"event", "eventname", "eventtype", "verb", "action"}
_LOG_KEYS = {"statements", "events", "records", "rows", "entries", "actions", "logs", "log"}
_LIST_KEYS = _LOG_KEYS | {"sessions", "players"}  # keys whose lists hold events, or documents with events
_GROUP_KEYS = {"users", "players", "sessions", "levels"}  # keys of a tree whose own keys are ids


def event_lists(record: dict[str, Any], alone: bool) -> list[str]:
    """Returns the keys that hold a document's lists of events. One ``alone`` in its file may use any key."""
    lists = [key for key, value in record.items() if type(value) is list and value and type(value[0]) is dict]
    if not lists or any(folded(key) in _EVENT_KEYS and key not in lists for key in record):
        return []
    return [key for key in lists if folded(key) in _LIST_KEYS] or (lists if alone else [])


def events_in(record: Any, shared: dict[str, Any], alone: bool) -> Iterator[Any]:
    """Yields the events in a document, each with the other values of the documents around it."""
    fields = record if isinstance(record, dict) else {}
    keys = event_lists(fields, alone)
    if not keys:
        yield shared | fields
        return
    shared = shared | {key: value for key, value in fields.items() if key not in keys}
    for key in keys:
        for inner in fields[key]:
            yield from events_in(inner, shared | {"key": key} if len(keys) > 1 else shared, alone=False)


def reshape(document: dict[str, Any]) -> list[dict[str, Any]]:
    """Returns the events of a frame saved by rows or columns, or of a tree of keys. Others have none."""
    names, rows = document.get("columns"), document.get("data")
    values = list(document.values())
    if isinstance(names, list) and isinstance(rows, list) and all(isinstance(row, list) for row in rows):
        return [dict(zip(map(str, names), row, strict=False)) for row in rows]
    if values and all(isinstance(column, list) and len(column) == len(values[0]) for column in values):
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    if values and all(isinstance(column, dict) and column.keys() == values[0].keys() for column in values):
        by_column = _is_event(document) or all(map(str.isdigit, values[0]))
        if by_column and not any(map(_is_event, values)) and not any(map(_is_event, values[0].values())):
            return [{name: column[row] for name, column in document.items()} for row in values[0]]
    events = [] if _is_event(document) else list(_leaves(document, {}))
    return events if len(events) > 1 else []


def _is_event(value: Any) -> bool:
    return isinstance(value, dict) and any(key == "type" or folded(key) in _EVENT_KEYS for key in value)


def _leaves(tree: dict[str, Any], shared: dict[str, Any], name: str = "") -> Iterator[dict[str, Any]]:
    """Yields the events of a tree such as Firebase exports. The keys under "users" give the field "user"."""
    branches = {key: value for key, value in tree.items() if isinstance(value, dict)}
    shared = shared | {key: value for key, value in tree.items() if not isinstance(value, dict | list)}
    if any(map(_is_event, branches.values())):
        yield from (shared | event for event in branches.values())
        return
    field = name.removesuffix("s") if folded(name) in _GROUP_KEYS else "key"
    for key, branch in branches.items():
        is_heading = folded(key) in _LOG_KEYS or folded(key) in _GROUP_KEYS
        yield from _leaves(branch, shared if is_heading else shared | {field: key}, key)
