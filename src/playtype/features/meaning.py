"""What features mean, read from their expressions, so that written and automatic ones are treated alike."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from playtype.features.tables import FeatureInfo, Kind
from playtype.model.scopes import split_wide
from playtype.program.compiler import Program
from playtype.program.syntax import Term

_COUNTS = {
    "segments_played": "{}s played",
    "sessions_played": "sessions played",
    "segments_per_session": "{}s in a session",
}
_IRI = re.compile(r"\w+://\S*?([^/#\s]+?)/?(?=-\w+://|$)")


def short_name(event: str) -> str:
    """An event's name with each web address cut to its last part."""
    return _IRI.sub(r"\1", event) if len(event) < 1000 else event[:100]


def segment_word(mapping: object) -> str:
    """What the game calls a segment, going by where the log keeps it."""
    found = re.search(
        "level|episode|stage|mission|chapter|round|wave|puzzle|quest(?!ion)", str(mapping).lower()
    )
    return found[0] if found else "segment"


def describe(program: Program, columns: Iterable[str], word: str = "segment") -> dict[str, FeatureInfo]:
    """The meaning of each feature, and of each of ``columns``, which may be wide or built in."""
    info = {name: _described(program, name, term) for name, term in program.terms.items()}
    for column in columns:
        feature, segment = split_wide(column)
        if segment is None:
            info[column] = info.get(column) or FeatureInfo(
                column,
                _COUNTS[column].format(word),
                "progress",
                subject=_COUNTS[column].format(word).split()[0],
            )
        else:
            place = f"{word} {segment}" if segment[:1].isdigit() else short_name(segment)
            info[column] = replace(
                info[feature], name=column, text=f"{info[feature].text} in {place}", segment=segment
            )
    return info


def describe_columns(columns: Iterable[str]) -> dict[str, FeatureInfo]:
    """All that is known of a ready table's columns."""
    return {name: FeatureInfo(name, name, subject=name) for name in columns}


def _described(program: Program, name: str, term: Term) -> FeatureInfo:
    feature, words, kind = program.definitions.features[name], name.replace("_", " "), _kind(term)
    events = [short_name(part.value) for part in _parts(term) if part.kind == "text"]
    if kind == "transition" and len(events) == 2 and "_then_" in name:
        words = " then ".join(events)
    elif kind in ("count", "share") and name.startswith(f"{kind}_"):
        words = name.removeprefix(f"{kind}_")
    else:
        words = re.sub("^(mean|spread) ", "", words)
    return FeatureInfo(name, feature.text or name.replace("_", " "), kind, feature.trait, words)


def _parts(term: Term) -> Iterator[Term]:
    yield term
    for arg in term.args:
        yield from _parts(arg)


def _kind(term: Term) -> Kind:
    args = term.args
    if term.kind in ("mul", "div") and args[1].kind == "number":
        return _kind(args[0])
    if term.kind == "sum" and args[0].kind == "name" and args[0].value == "gap":
        return "duration"
    if term.kind == "sub" and all(arg.args and arg.args[0].value == "time" for arg in args):
        return "duration"
    if term.kind == "count" and term.value == "distinct" and args[0].kind != "running_count":
        return "variety"
    if term.kind in ("count", "count_if", "sum") or (
        term.kind == "add" and set(map(_kind, args)) == {"count"}
    ):
        return "count"
    if any(part.kind == "name" and part.value == "gap" for part in _parts(term)):
        return "pace"
    if term.kind == "div" and _kind(args[0]) == "count" and _counts_all(args[1]):
        return "transition" if any(part.kind == "lag" for part in _parts(args[0])) else "share"
    return "measure"


def _counts_all(term: Term) -> bool:
    return term.kind == "count" and term.value is None and all(arg.kind == "number" for arg in term.args)
