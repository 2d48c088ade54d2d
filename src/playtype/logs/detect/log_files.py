"""Telling the logs in a folder from what else is there, such as a players table or a licence."""

from collections import defaultdict
from collections.abc import Sequence

from playtype.common.errors import PlaytypeError
from playtype.events.column_names import candidates
from playtype.events.field_paths import find, folded, listing, no_such, routes
from playtype.logs.formats.csv import Delimited
from playtype.logs.formats.file_types import DATA_SUFFIXES, may_be_data, open_source
from playtype.logs.formats.files import File
from playtype.logs.formats.header import is_unnamed
from playtype.logs.formats.source import Source
from playtype.logs.mapping.mapper import POSITION, Mapper, as_list
from playtype.logs.mapping.positions import file_fields
from playtype.study.schema import LogMapping

Skipped = dict[str, list[File]]
"""The files that are not read, by reason."""
_EMPTY, _NOT_LOGS = "empty", "not logs"
_LOG_WEIGHT = 10  # names can mislead, or all be unusual, so looking like a log only weights a file's size
_MIN_DISTINCT_PLAYERS = 0.9  # of the rows, in a table that has a row for each player


def select_logs(files: Sequence[File], given: LogMapping) -> tuple[list[Source], Skipped]:
    """Selects the files that are like the likeliest log, and any other that looks like a log."""
    skipped: Skipped = defaultdict(list)
    shapes: dict[tuple[str, ...], list[Source]] = defaultdict(list)
    for file in files:
        source = _open_if_data(file, only=len(files) == 1 and file.named)
        if source is None:
            skipped[_NOT_LOGS].append(file)
            continue
        columns = tuple(source.columns())
        if columns:
            shapes[columns].append(source)
        else:
            skipped[_EMPTY].append(file)
    if not shapes:
        if skipped[_EMPTY]:
            empty = listing(map(str, skipped[_EMPTY]), 5)
            raise PlaytypeError(f"There are no events in {empty}: the log is empty.")
        others = f" among {listing(map(str, files), 5)}" if files else ""
        raise PlaytypeError(f"Found no logs{others}. A log is a CSV, TSV, JSON, Parquet, XML or xlsx file.")
    sizes = {shape: sum(_file(source).size for source in sources) for shape, sources in shapes.items()}
    main = max(shapes, key=lambda shape: sizes[shape] * (_LOG_WEIGHT if _looks_like_log(shape, given) else 1))
    logs: list[Source] = []
    for shape, sources in shapes.items():
        if shape == main or _belongs(sources[0], shapes[main][0], given):
            logs += sources
        else:
            skipped[_NOT_LOGS] += map(_file, sources)
    return sorted(logs, key=str), skipped


def check_columns(sources: Sequence[Source], mapper: Mapper) -> None:
    """Refuses a table that lacks a mapped column which others have: its events would be misread."""
    tables = {tuple(source.columns()): source for source in sources if source.has_header}
    for columns, source in tables.items():
        available = [*columns, *file_fields(source), POSITION]
        for key in ("player", "event", "time"):
            needed = mapper.inputs_of(mapper.keys.get(key, []))
            if needed and not any(routes(name, available) for name in needed):
                raise PlaytypeError(
                    f"{source} has no column {needed[0]!r} for the {key}, as the other logs "
                    f"do.{no_such(needed[0], columns)} "
                    f'Rename the column, map it with {key} = "coalesce(one, other)", or leave the file out.'
                )


def _file(source: Source) -> File:
    assert source.file
    return source.file


def _open_if_data(file: File, only: bool) -> Source | None:
    if only or file.plain.suffix.lower() in DATA_SUFFIXES:
        return open_source(file)
    if not (file.named or may_be_data(file)):
        return None
    try:
        source = open_source(file)
        columns = source.columns()
    except PlaytypeError:
        return None
    has_usual_names = any(candidates(key, columns) for key in ("player", "event", "time"))
    is_prose = isinstance(source, Delimited) and not has_usual_names and not file.plain.suffix
    return None if is_prose else source


def _has(key: str, columns: Sequence[str], given: LogMapping) -> bool:
    is_named = any(routes(name, columns) for name in as_list(getattr(given, key)))
    return is_named or bool(candidates(key, columns))


def _looks_like_log(columns: Sequence[str], given: LogMapping) -> bool:
    """Tells whether a file could be a log. So could a players table with a "type", but it is smaller."""
    who = _has("player", columns, given) or _has("session", columns, given)
    when = _has("time", columns, given) or _has("order", columns, given)
    return who + when + _has("event", columns, given) >= 2


def _belongs(source: Source, main: Source, given: LogMapping) -> bool:
    columns, wanted = source.columns(), main.columns()
    own, theirs = ({folded(name) for name in names if not is_unnamed(name)} for names in (columns, wanted))
    events = candidates("event", columns)
    names_events = any(folded(name).startswith(("event", "action", "verb")) for name in events)
    if own >= theirs or (names_events and _looks_like_log(columns, given)):
        return True
    if _lacks_the_events(columns, wanted, given) or _has_a_row_each(source, given):
        return False
    # A table that shares a single column shares only the player's id.
    alike = len(own & theirs) > max(source.has_header, min(len(own), len(theirs)) / 2)
    return alike or (_looks_like_log(columns, given) and any(folded(name) in theirs for name in events))


def _has_a_row_each(source: Source, given: LogMapping) -> bool:
    named = isinstance(given.player, str) and find(given.player, source.columns())
    names = [named] if named else candidates("player", source.columns())
    table = next(source.preview(), None) if names and source.has_header else None
    if table is None or len(table) <= 2:
        return False
    return len(table[names[0]].unique()) >= _MIN_DISTINCT_PLAYERS * len(table)


def _lacks_the_events(columns: Sequence[str], main: Sequence[str], given: LogMapping) -> bool:
    """Tells whether a table has none of the log's event, time or order, like one of players or sessions."""
    keys = [key for key in ("event", "time", "order") if _has(key, main, given)]
    return bool(keys) and not any(_has(key, columns, given) for key in keys)
