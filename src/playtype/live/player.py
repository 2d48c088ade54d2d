"""One player, classified while they play. Exported Python holds a copy, so this imports little."""

import math
from collections.abc import Mapping, Sequence
from itertools import takewhile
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
        if self._totals is self._code.UNPLAYED:
            return {}, ()
        details, count = self._code.explain(self._totals), len(self._code.RULES)
        flags = count * len(self._code.SCOPES)
        return {n % count + 1: n // count for n in reversed(range(flags)) if details[n]}, details[flags:]

    def __repr__(self) -> str:
        shown = (f"{name}={getattr(self, name)!r}" for name in ("label", "score", "rules", "provisional"))
        return f"Verdict({', '.join(shown)})"


class Player:
    """Takes one player's events, in order and without repeats.

    It keeps a few numbers for each segment of the current session, and one set of totals for all before.
    """

    def __init__(self, code: Any, state: Mapping[str, Any] | None = None) -> None:
        self._code = code
        self._session: str | None = None
        self._named: str | None = None
        self._session_is_new = True
        self._under_way = False
        self._clock: State = code.new_clock()
        self._past: State = code.UNPLAYED
        self._segments: dict[str | None, State] = {}
        self._before: dict[str | None, State] = {}
        self._current: str | None = None
        self._current_session: str | None = None
        self._others: State = self._past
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
        if session != self._session and (session := as_text(session)) != self._session:
            self._session, self._named, self._session_is_new = session, None, True
        if segment != self._named:
            segment = self._named = plain_name(as_text(segment)) or self._named
        if code.keep and not code.keep(values, segment):
            return None
        segments, new_session = self._segments, self._session_is_new
        gap, inside, ended = math.nan, True, None
        if code.tick:
            new_segment = new_session or segment not in segments
            self._clock, gap, inside = code.tick(self._clock, values, new_session, new_segment)
        if not inside or new_session or segment != self._current:
            ended = self.end_segment() if self._under_way else None
            if not inside:
                return ended
            self._visit(segment)
        segments[segment] = code.step(segments[segment], values, segment, gap)
        self._under_way = True
        return ended

    def end_segment(self) -> Verdict:
        """Ends the current segment, and returns the verdict. Later events of the same segment resume it."""
        self._under_way = False
        return self.verdict()

    def verdict(self) -> Verdict:
        """Returns the verdict now, which is provisional while a segment is under way and its counts low."""
        code, totals, segments, current = self._code, self._others, self._segments, self._current
        if segments:
            totals = code.fold(totals, segments[current], current, len(segments) == 1)
        return Verdict(code, totals, self._under_way, self._current_session, current)

    def _visit(self, segment: str | None) -> None:
        if segment in self._segments and not self._session_is_new:
            since = [*takewhile(lambda name: name != segment, reversed(self._segments))]
            self._segments[segment] = self._segments.pop(segment)
            self._refold(self._before[segment], since[::-1], segment)
            return
        self._others = self.verdict()._totals
        if self._session_is_new:
            self._past, self._session_is_new = self._others, False
            self._current_session = self._session
            self._segments.clear()
            self._before.clear()
        self._before[segment] = self._others
        self._segments[segment], self._current = self._code.new_segment(), segment

    def _refold(self, totals: State, others: Sequence[str | None], current: str | None) -> None:
        """Adds the ``others`` to the totals from before them, since a revisit changes the play order."""
        for name in others:
            self._before[name] = totals
            totals = self._code.fold(totals, self._segments[name], name, totals is self._past)
        self._before[current] = self._others = totals
        self._current = current

    def state(self) -> dict[str, Any]:
        """Returns everything that is known of the player, as data that ``json`` can write."""
        slots = self._code.SLOTS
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
            "segments": [[name, _saved(slots["segment"], state)] for name, state in self._segments.items()],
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
                self._segments[name] = _restored(slots["segment"], saved, code.new_segment())
            if self._segments:
                self._past = _restored(slots["totals"], state["past"], self._past)
            *others, current = self._segments or [None]
            self._refold(self._past, others, current)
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
    for name, kind in code.FIELDS:
        try:
            {"number": as_number, "seconds": as_seconds, "text": as_text}[kind](nested(event, name))
        except ValueError:
            return PlaytypeError(
                f"The event's {name!r} is {nested(event, name)!r:.60}, which is not a number."
            )
    return PlaytypeError("The event holds a number that is too large.")


def _saved(names: tuple[str, ...], state: State) -> dict[str, Any]:
    def plain(value: Any) -> Any:
        if isinstance(value, list | set):
            return [plain(item) for item in (sorted(value) if isinstance(value, set) else value)]
        return repr(value) if isinstance(value, float) and not math.isfinite(value) else value

    return dict(zip(names, map(plain, state), strict=True))


def _restored(names: tuple[str, ...], saved: Mapping[str, Any], fresh: State) -> State:
    def like_fresh(value: Any, initial: Any) -> Any:
        if isinstance(initial, list):
            return [like_fresh(item, start) for item, start in zip(value, initial, strict=True)]
        return (
            set(value) if isinstance(initial, set) else float(value) if isinstance(initial, float) else value
        )

    return tuple(like_fresh(saved[name], initial) for name, initial in zip(names, fresh, strict=True))
