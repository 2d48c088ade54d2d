"""What features mean, read from their expressions, so that written and automatic ones are treated alike.

A feature's name is used only to word things. Its kind and its topic, on which analyses act, never rest on it.
"""

import re
from collections.abc import Hashable, Iterable
from dataclasses import replace

from playtype.features.tables import FeatureInfo, Kind
from playtype.model.scopes import split_wide
from playtype.program import ops
from playtype.program.compiler import Program
from playtype.program.lower import Lowering
from playtype.program.ops import Node
from playtype.program.syntax import AGGREGATES, Term

_BUILT_IN_TEXTS = {
    "segments_played": "{}s played",
    "sessions_played": "sessions played",
    "segments_per_session": "{}s in a session",
}
_SEGMENT_WORDS = re.compile("level|episode|stage|mission|chapter|round|wave|puzzle|quest(?!ion)")
_IRI = re.compile(r"\w+://\S*?([^/#\s]+?)/?(?=-\w+://|$)")
_TOO_LONG_TO_SEARCH = 1000


def short_name(event: str) -> str:
    """Cuts each web address in an event's name to its last part."""
    return _IRI.sub(r"\1", event) if len(event) < _TOO_LONG_TO_SEARCH else event[:100]


def segment_word(mapping: object) -> str:
    """Finds what the game calls a segment, going by where the log keeps it."""
    found = _SEGMENT_WORDS.search(str(mapping).lower())
    return found[0] if found else "segment"


def describe(program: Program, columns: Iterable[str], word: str = "segment") -> dict[str, FeatureInfo]:
    """Gives the meaning of each feature, and of each of ``columns``, which may be wide or built in."""
    reader, info = _Reader(program), {}
    topics: dict[Hashable, int] = {ops.TRUE: FeatureInfo.ALL_EVENTS}
    for name, term in program.terms.items():
        feature, (kind, about) = program.definitions.features[name], reader.meaning(term)
        subject = _subject(name, kind, reader.parts(term))
        topic = topics.setdefault(about, len(topics))
        text = feature.text or name.replace("_", " ")
        info[name] = FeatureInfo(name, text, kind, feature.trait, subject, topic)
    for column in columns:
        name, segment = split_wide(column)
        if segment is not None:
            place = f"{word} {segment}" if segment[:1].isdigit() else short_name(segment)
            text = f"{info[name].text} in {place}"
            info[column] = replace(info[name], name=column, text=text, segment=segment, place=place)
        elif column not in info:
            info[column] = FeatureInfo(column, _BUILT_IN_TEXTS[column].format(word), "progress")
    return info


def _subject(name: str, kind: Kind, parts: list[Term]) -> str:
    """Words what a count or a share is of. An automatic feature's name has more in it than that."""
    events = [short_name(part.value) for part in parts if part.kind == "text"]
    if kind == "transition" and len(events) == 2 and "_then_" in name:
        return " then ".join(events)
    return name.removeprefix(f"{kind}_") if name.startswith(f"{kind}_") else name.replace("_", " ")


class _Reader:
    """Reads expressions as the compiler lowers them, so that two spellings of one test are the same."""

    def __init__(self, program: Program) -> None:
        self._fields, self._lowering = program.checker.fields, Lowering(program.checker)

    def parts(self, term: Term) -> list[Term]:
        """Lists the term and all within it, the definitions of its fields included."""
        found: dict[Term, None] = {}
        waiting = [term]
        while waiting:
            part = waiting.pop()
            if part not in found:
                found[part] = None
                is_field = part.kind == "name" and part.value in self._fields
                waiting += [self._fields[part.value]] if is_field else reversed(part.args)
        return list(found)

    def meaning(self, term: Term) -> tuple[Kind, Hashable]:
        """Returns a feature's kind, and what it is about: the events that it counts, or else a value."""
        shared = self._shared_events(term)
        while term.kind in ("mul", "div") and term.args[1].kind == "number":
            term = term.args[0]
        about: Hashable = self._lowering.value(term)
        if term.kind in AGGREGATES:
            about = self._counted_events(term) or (self._lowering.value(term.args[0]), self._filter(term))
        amount = self._amount(term)
        if amount:
            return amount, about
        parts = self.parts(term)
        if any(part.kind == "name" and part.value == "gap" for part in parts):
            return "pace", about
        if shared:
            return "transition" if any(part.kind == "lag" for part in parts) else "share", shared
        return "measure", about

    def _amount(self, term: Term) -> Kind | None:
        """Returns the kind of a term that grows with how much someone plays, and None for any other."""
        inner = [self._lowering.value(arg.args[0]) for arg in term.args if arg.kind in AGGREGATES]
        if term.kind == "sub" and inner == [ops.input_("time")] * 2:
            return "duration"
        if term.kind == "sum" and self._lowering.value(term.args[0]) is ops.input_("gap"):
            return "duration"
        if term.value == "distinct" and not self._lowering.is_running_count(term.args[0]):
            return "variety"
        adds_counts = term.kind == "add" and all(self.meaning(arg)[0] == "count" for arg in term.args)
        return "count" if adds_counts or term.kind in ("count", "count_if", "sum") else None

    def _shared_events(self, term: Term) -> Node | None:
        """Returns the test of the events whose share of all events the term is, if it is such a share."""
        if term.kind == "div" and self._counted_events(term.args[1]) is ops.TRUE:
            return self._counted_events(term.args[0])
        over_all_events = term.kind == "avg" and self._filter(term) is ops.TRUE
        return self._indicated(term.args[0]) if over_all_events else None

    def _counted_events(self, term: Term) -> Node | None:
        """Returns the test of the events that the term counts, if it is a count of events."""
        test = None
        if term.kind == "add":
            tests = [test for test in map(self._counted_events, term.args) if test]
            return ops.any_(*tests) if len(tests) == 2 else None
        if term.kind == "count_if":
            test = self._lowering.test(term.args[0])
        elif term.kind == "count" and term.value != "distinct":
            test = ops.known(self._lowering.value(term.args[0]))
        elif term.kind == "sum":
            test = self._indicated(term.args[0])
        return test and ops.all_(self._filter(term), test)

    def _indicated(self, term: Term) -> Node | None:
        """Returns the test for which a value is 1, if it is otherwise 0 or missing."""
        x = self._lowering.value(term)
        if x.op != "choose" or x.args[1] is not ops.ONE:
            return None
        others = x.args[2].args[1:] if x.args[2].op == "choose" else x.args[2:]
        return x.args[0] if set(others) <= {ops.ZERO, ops.missing()} else None

    def _filter(self, aggregate: Term) -> Node:
        return self._lowering.test(aggregate.args[1])
