"""Checking parsed expressions: what may stand where, cycles among fields, and types."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from playtype.events.values import MISSING_WORDS
from playtype.program.syntax import AGGREGATES, HISTORY, MAX_DEPTH, Term

FieldType = Literal["number", "text"]
BUILT_IN: dict[str, FieldType] = dict.fromkeys(("event", "segment", "session", "player"), "text")
BUILT_IN |= dict.fromkeys(("time", "gap"), "number")


@dataclass(eq=False)
class _Type:
    """Terms that must have the same type share one of these, by way of ``same_as``."""

    name: FieldType | None = None
    because: Term | None = None
    same_as: "_Type | None" = None

    def root(self) -> "_Type":
        found = self
        while found.same_as:
            found = found.same_as
        return found


class Checker:
    """Takes each of a study's expressions in turn; then knows the type of every term and field."""

    def __init__(self, fields: Mapping[str, Term], types: Mapping[str, FieldType]) -> None:
        self.fields = fields
        self.first_use: dict[str, Term] = {}
        self._logged = {name: _Type(type) for name, type in {**types, **BUILT_IN}.items()}
        self._types: dict[Term, _Type] = {}
        self._depths: dict[Term, int] = {}
        self._history: dict[Term, Term | None] = {}
        self._open: list[str] = []

    def feature(self, term: Term) -> None:
        self._over_segment(term)
        why = "a feature must be a number. To count different values, use count(distinct x)."
        self._need(term, "number", why)

    def field(self, term: Term) -> None:
        self._for_event(term, "a field has a value for each event. Move it to [features].")
        self._infer(term)

    def condition(self, term: Term, *, history: bool) -> None:
        self._for_event(term, "this is tested on each event.")
        self._need(term, "number", "this must be a test, such as event = 'jump'.")
        culprit = self._history[term]
        if culprit and not history:
            raise culprit.error("where cannot look at earlier events. Use context, or a feature's filter.")

    def knows(self, term: Term) -> bool:
        """Says whether the term is part of an expression that has been checked."""
        return term in self._types

    def type_of(self, term: Term) -> FieldType:
        return self._types[term].root().name or "text"

    def is_name(self, term: Term) -> bool:
        """Says whether the term is compared with, or stands for, an event's or a segment's name."""
        return any(self._types[term].root() is self._logged[name].root() for name in ("event", "segment"))

    def field_types(self) -> dict[str, FieldType]:
        """Returns the type of each logged field that is used."""
        return {name: self.type_of(term) for name, term in self.first_use.items() if name not in BUILT_IN}

    def _over_segment(self, term: Term) -> None:
        if term.kind == "name" or term.kind in HISTORY:
            shown = term.value if term.kind == "name" else f"{term.kind}(...)"
            raise term.error(
                f"{shown} has a value for each event, but a feature is one number for a segment."
                f" Put it in an aggregate, such as avg({shown}) or count_if(...)."
            )
        for arg in term.args:
            if term.kind in AGGREGATES:
                self._for_event(arg, "it is inside another one. Try running_count or running_sum.")
            else:
                self._over_segment(arg)

    def _for_event(self, term: Term, why: str) -> None:
        if term.kind in AGGREGATES:
            raise term.error(f"the aggregate {term.kind} cannot go here: {why}")
        for arg in term.args:
            self._for_event(arg, why)

    def _infer(self, term: Term, depth: int = 0) -> _Type:
        if term not in self._types and depth <= MAX_DEPTH:
            parts = self._parts(term, depth)
            self._depths[term] = 1 + max((self._depths[part] for part in parts), default=0)
            looks_back = term.kind in HISTORY or (term.kind == "name" and term.value == "gap")
            in_parts = next(filter(None, map(self._history.get, parts)), None)
            self._history[term] = term if looks_back else in_parts
            self._types[term] = self._rule(term)
        if depth + self._depths.get(term, 1) > MAX_DEPTH + 1:
            raise term.error(f"with its fields, the expression is more than {MAX_DEPTH} operations deep.")
        return self._types[term]

    def _parts(self, term: Term, depth: int) -> tuple[Term, ...]:
        """Checks the term's arguments, or the definition that it names."""
        if term.kind != "name" or term.value not in self.fields:
            for arg in term.args:
                self._infer(arg, depth + 1)
            return term.args
        if term.value in self._open:
            circle = " -> ".join([*self._open[self._open.index(term.value) :], term.value])
            raise term.error(
                f"these fields form a cycle: {circle}. A field cannot use itself:"
                " rename it, or carry a value forward with running_sum or last_when."
            )
        self._open.append(term.value)
        self._infer(self.fields[term.value], depth + 1)
        self._open.pop()
        return (self.fields[term.value],)

    def _rule(self, term: Term) -> _Type:
        """Works out the term's type, once its arguments' are known."""
        args = term.args
        match term.kind:
            case "text":
                return _Type("text", term)
            case "null":
                return _Type()
            case "name" if term.value in self.fields:
                return self._types[self.fields[term.value]]
            case "name":
                self.first_use.setdefault(term.value, term)
                return self._logged.setdefault(term.value, _Type())
            case "lag" | "coalesce" | "nullif":
                return self._same(args)
            case "last_when" | "first" | "last":
                self._numbers(term, args[1:])
                return self._types[args[0]]
            case "case":
                self._numbers(term, args[:-1:2])
                return self._same((*args[1::2], args[-1]))
            case "eq" if self._is_logged(args[0]) and _stands_for_missing(args[1]):
                raise args[1].error(f"a log's {args[1].value!r} is a missing value. Test it with is null.")
            case "eq" | "ne" | "in" | "is_null":
                self._same(args)
            case "like":
                self._need(args[0], "text", "like needs text.")
            case "count":
                self._numbers(term, args[1:])
            case _:
                self._numbers(term, args)
        return _Type("number", term)

    def _is_logged(self, term: Term) -> bool:
        return term.kind == "name" and term.value not in self.fields

    def _numbers(self, term: Term, args: tuple[Term, ...]) -> None:
        ordering = term.kind in ("lt", "le", "gt", "ge", "between")
        why = "text has no order." if ordering else "a number or a test is needed here."
        for arg in args:
            self._need(arg, "number", f"{why} Text works with =, in and like.")

    def _need(self, term: Term, name: FieldType, why: str) -> None:
        found = self._infer(term).root()
        if found.name not in (None, name):
            raise term.error(f"{_described(term, found)}, but {why}")
        found.name, found.because = name, found.because or term

    def _same(self, terms: tuple[Term, ...]) -> _Type:
        first = self._types[terms[0]].root()
        for term in terms[1:]:
            other = self._types[term].root()
            if first.name and other.name and first.name != other.name:
                fix = f" Write '{term.value:g}' for the text." if term.kind == "number" else ""
                fix = " A number takes no quotes." if term.kind == "text" else fix
                raise term.error(f"{_described(terms[0], first)}, but {_described(term, other)}.{fix}")
            if other is not first:
                first.name, first.because = first.name or other.name, first.because or other.because
                other.same_as = first
        return first


def _stands_for_missing(term: Term) -> bool:
    return term.kind == "text" and term.value in MISSING_WORDS


def _described(term: Term, type: _Type) -> str:
    shown = {"name": term.value, "text": repr(term.value)}.get(term.kind, "this value")
    said = f"{shown} is {'text' if type.name == 'text' else 'a number'}"
    if type.because and term.kind == "name" and term.value not in BUILT_IN:
        said += f" (by its use in {type.because.source.place})"
    return said
