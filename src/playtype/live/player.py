"""One player, classified while they play. Exported Python holds a copy, so this imports little."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from playtype.common.errors import PlaytypeError
from playtype.events.values import as_number, as_seconds, as_text, plain_name

STATE_FORMAT = 1
State = tuple[Any, ...]


class Reason(NamedTuple):
    """A rule that fired, and the values of the features that it tests (None where missing)."""

    number: int
    label: str
    text: str
    values: dict[str, float | None]


class Verdict:
    """What the rules make of a player so far. A tie, or no play yet, is "undecided"."""

    __slots__ = ("_code", "_totals", "label", "provisional", "score", "segment", "session")

    def __init__(
        self, code: Any, totals: State, provisional: bool, session: str | None, segment: str | None
    ) -> None:
        label, self.score = code.judge(totals)
        self.label: str = code.LABELS[label]
        self.provisional = provisional
        self.session, self.segment = session, segment
        self._code, self._totals = code, totals

    @property
    def rules(self) -> list[int]:
        """The numbers of the rules that fire."""
        return sorted(self._firing()[0])

    @property
    def reasons(self) -> list[Reason]:
        """Each rule that fires, with its features' values over the first scope in which it does."""
        scope_of, values = self._firing()
        tested, reasons = self._code.TESTED, []
        for number, scope in sorted(scope_of.items()):
            label, text, features = self._code.RULES[number - 1]
            found = [values[scope * len(tested) + tested.index(name)] for name in features]
            shown = {name: x if x == x else None for name, x in zip(features, found, strict=True)}
            reasons.append(Reason(number, label, text, shown))
        return reasons

    def _firing(self) -> tuple[dict[int, int], State]:
        """Returns the first scope in which each firing rule fires, and each scope's tested values in turn."""
        if self._totals is self._code.UNPLAYED:
            return {}, ()
        details, rule_count = self._code.explain(self._totals), len(self._code.RULES)
        flag_count = rule_count * len(self._code.SCOPES)
        scope_of: dict[int, int] = {}
        for place in range(flag_count):
            if details[place]:
                scope_of.setdefault(place % rule_count + 1, place // rule_count)
        return scope_of, details[flag_count:]

    def __repr__(self) -> str:
        shown = (f"{name}={getattr(self, name)!r}" for name in ("label", "score", "rules", "provisional"))
        return f"Verdict({', '.join(shown)})"


class Player:
    """Takes one player's events, in order and without repeats.

    A verdict folds the session's segments, in play order, into the totals of earlier sessions. A revisit
    moves its segment to the end of that order. The totals from before each segment are kept, so that a
    revisit refolds only the segments played since, and a verdict folds only the last.
    """

    def __init__(self, code: Any, state: Mapping[str, Any] | None = None) -> None:
        self._code = code
        self._session: str | None = None  # of the last event, even if that was dropped
        self._named: str | None = None  # the segment that the session's events last named
        self._session_is_new = True
        self._under_way = False
        self._clock: State = code.new_clock()
        self._past: State = code.UNPLAYED  # the totals of earlier sessions
        self._current_session: str | None = None
        self._segments: list[State] = []  # of the current session, in play order
        self._names: list[str | None] = []  # the name of each
        self._totals_before: list[State] = []  # the totals from before each
        self._places: dict[str | None, int] = {}  # the place of each, by name
        if state is not None:
            self._restore(state)

    def push(self, event: Mapping[str, Any]) -> Verdict | None:
        """Takes the next event. If it shows that a segment has ended unannounced, returns that one's verdict.

        An event with an unreadable value raises an error, and changes nothing.
        """
        code = self._code
        try:
            values = code.read(event)
        except (ValueError, OverflowError):
            raise _unreadable(code, event) from None
        session, segment = event.get("session"), event.get("segment")
        # Most events repeat the last one's names, which are clean already.
        if session != self._session:
            session = as_text(session)
            if session != self._session:
                self._session, self._named, self._session_is_new = session, None, True
        if segment != self._named:
            segment = self._named = plain_name(as_text(segment)) or self._named
        if code.keep and not code.keep(values, segment):
            return None
        place, gap, ended = self._find(segment), math.nan, None
        if code.tick:
            self._clock, gap, inside = code.tick(self._clock, values, self._session_is_new, place is None)
            if not inside:
                return self.end_segment() if self._under_way else None
        if place != len(self._segments) - 1:
            if self._under_way:
                ended = self.end_segment()
            self._visit(segment, place)
        self._segments[-1] = code.step(self._segments[-1], values, segment, gap)
        self._under_way = True
        return ended

    def end_segment(self) -> Verdict:
        """Ends the current segment, and returns the verdict. Later events of the same segment resume it."""
        self._under_way = False
        return self.verdict()

    def verdict(self) -> Verdict:
        """Returns the verdict now, which is provisional while a segment is under way and its counts low."""
        totals = self._totals_after(len(self._segments))
        segment = self._names[-1] if self._names else None
        return Verdict(self._code, totals, self._under_way, self._current_session, segment)

    def _find(self, name: str | None) -> int | None:
        """Returns a segment's place in play order, or None if this session has not visited it."""
        return None if self._session_is_new else self._places.get(name)

    def _visit(self, name: str | None, place: int | None) -> None:
        """Puts a segment last in play order."""
        if self._session_is_new:
            self._start_session()
        if place is None:
            place = len(self._segments)
            self._segments.append(self._code.new_segment())
        else:
            self._segments.append(self._segments.pop(place))
            del self._names[place]
        self._names.append(name)
        self._refold(place)

    def _start_session(self) -> None:
        self._past = self._totals_after(len(self._segments))
        self._current_session = self._session
        self._session_is_new = False
        self._segments, self._names, self._places = [], [], {}

    def _refold(self, first: int) -> None:
        """Notes the place of each segment from ``first`` on, and the totals from before it."""
        del self._totals_before[first:]
        for place in range(first, len(self._segments)):
            self._places[self._names[place]] = place
            self._totals_before.append(self._totals_after(place))

    def _totals_after(self, count: int) -> State:
        """Returns the totals of earlier sessions and the first ``count`` segments, in one fold."""
        if count == 0:
            return self._past
        last = count - 1
        before, segment = self._totals_before[last], self._segments[last]
        totals: State = self._code.fold(before, segment, self._names[last], last == 0)
        return totals

    def state(self) -> dict[str, Any]:
        """Returns everything that is known of the player, as data that ``json`` can write."""
        slots = self._code.SLOTS
        segments = zip(self._names, self._segments, strict=True)
        return {
            "format": STATE_FORMAT,
            "model": self._code.FINGERPRINT,
            "session": self._session,
            "named": self._named,
            "current_session": self._current_session,
            "session_is_new": self._session_is_new,
            "under_way": self._under_way,
            "clock": _saved(slots["clock"], self._clock),
            "past": _saved(slots["totals"], self._past),
            "segments": [[name, _saved(slots["segment"], state)] for name, state in segments],
        }

    def _restore(self, state: Mapping[str, Any]) -> None:
        code, slots = self._code, self._code.SLOTS
        try:
            if state["format"] > STATE_FORMAT:
                raise PlaytypeError("This player's state was saved by a newer playtype. Upgrade to open it.")
            if state["model"] != code.FINGERPRINT:
                raise PlaytypeError(
                    "This player's state was saved with another model. Use that one, or start anew."
                )
            self._session, self._named = state["session"], state["named"]
            self._current_session = state["current_session"]
            self._session_is_new, self._under_way = bool(state["session_is_new"]), bool(state["under_way"])
            self._clock = _restored(slots["clock"], state["clock"], self._clock)
            for name, saved in state["segments"]:
                self._names.append(name)
                self._segments.append(_restored(slots["segment"], saved, code.new_segment()))
            if self._segments:
                self._past = _restored(slots["totals"], state["past"], self._past)
            self._refold(0)
        except PlaytypeError:
            raise
        except (KeyError, TypeError, ValueError) as error:
            raise PlaytypeError(f"This player's saved state is damaged ({error!r}).") from None


def nested(event: Mapping[str, Any], path: str) -> Any:
    """Returns the value under a dotted name, whether the event holds it flat or nested."""
    if path in event:
        return event[path]
    head, _, rest = path.partition(".")
    inner = event.get(head)
    return nested(inner, rest) if rest and isinstance(inner, Mapping) else None


def _unreadable(code: Any, event: Mapping[str, Any]) -> PlaytypeError:
    """Returns an error that names the field which ``code.read`` could not read."""
    readers = {"number": as_number, "seconds": as_seconds, "text": as_text}
    for name, kind in code.FIELDS:
        value = nested(event, name)
        try:
            readers[kind](value)
        except ValueError:
            return PlaytypeError(f"The event's {name!r} is {value!r:.60}, which is not a number.")
    return PlaytypeError("The event holds a number that is too large.")


def _saved(names: tuple[str, ...], state: State) -> dict[str, Any]:
    def plain(value: Any) -> Any:
        if isinstance(value, set):
            value = sorted(value)
        if isinstance(value, list):
            return [plain(item) for item in value]
        return repr(value) if isinstance(value, float) and not math.isfinite(value) else value

    return dict(zip(names, map(plain, state), strict=True))


def _restored(names: tuple[str, ...], saved: Mapping[str, Any], fresh: State) -> State:
    def like_fresh(value: Any, initial: Any) -> Any:
        if isinstance(initial, list):
            return [like_fresh(item, start) for item, start in zip(value, initial, strict=True)]
        if isinstance(initial, set):
            return set(value)
        return float(value) if isinstance(initial, float) else value

    return tuple(like_fresh(saved[name], initial) for name, initial in zip(names, fresh, strict=True))
