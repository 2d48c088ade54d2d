"""Running a study's program over batches of events."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from playtype.common.arrays import Floats, Ints, changes, group_bounds
from playtype.features.engine.kernels import Runs
from playtype.features.engine.plan import Plan
from playtype.features.engine.vectorised import evaluate
from playtype.features.engine.visits import Visits, find_visits, subset, with_segments_filled
from playtype.features.engine.vocabulary import Vocabulary
from playtype.logs.batch import Batch, Coded
from playtype.program import ops
from playtype.program.compiler import NEW_SEGMENT, NEW_SESSION, Program
from playtype.program.ops import Node

# Below this, plain Python finishes before Numba would have compiled.
FEWEST_EVENTS_TO_COMPILE = 100_000
_MAX_CELLS = 4_000_000
_MAX_VOCABULARY = 1_000_000
FILTERED, AFTER_WINDOW = "excluded by where", "after the start-of-play window"
INCOMPLETE = "the player missed a required segment"


@dataclass(frozen=True)
class Segments:
    """Some players' segments, in play order, and their features."""

    players: NDArray[np.object_]
    bounds: Ints
    """Player ``i`` has the segments from ``bounds[i]`` up to ``bounds[i + 1]``."""
    sessions: NDArray[np.object_]
    opens_session: NDArray[np.bool_]
    names: Coded
    events: Ints
    values: Floats
    """A row for each feature, and a column for each segment, or for each visit if that was asked for."""
    visits: Visits

    def keys(self) -> dict[str, NDArray[np.object_]]:
        names = np.array([*self.names.names, ""], dtype=object)[self.names.codes]
        return {
            "player": self.players.repeat(np.diff(self.bounds)),
            "session": self.sessions,
            "segment": names,
        }


def fields_read(program: Program) -> tuple[list[str], list[str]]:
    """The number fields and the text fields to read from the log."""
    numbers = [name for name, type in program.types.items() if type == "number"]
    return numbers, [name for name, type in program.types.items() if type == "text"]


@dataclass
class Tally:
    """What became of some events."""

    taken: int = 0
    used: Counter[str] = field(default_factory=Counter)
    left_out: Counter[str] = field(default_factory=Counter)
    players_left_out: Counter[str] = field(default_factory=Counter)
    cut_short: int = 0
    """How many players went on playing after the start-of-play window."""

    def add(self, other: "Tally") -> None:
        for name, amount in vars(other).items():
            setattr(self, name, getattr(self, name) + amount)


class Runner:
    """Takes batches of whole players, and keeps a tally of their events."""

    def __init__(self, program: Program, events: int, required: Sequence[str] = ()) -> None:
        self._tally = Tally()
        self._required = required
        self._program = program
        self._vocabulary = Vocabulary()
        compiled = events >= FEWEST_EVENTS_TO_COMPILE
        self._clock = Plan(program.clock, compiled) if program.clock.updates else None
        segment, counted = program.segment, program.counted
        # Worked out beforehand, a test that all aggregates share does not tie them into one kernel.
        self._ahead = counted.args and not any(node.op == "slot" for node in ops.walk([counted]))
        self._plan = Plan(segment.rewritten({counted: _COUNTED}) if self._ahead else segment, compiled)

    def segments(self, batches: Iterable[Batch], *, each_visit: bool = False) -> Iterator[Segments]:
        for batch in batches:
            if len(self._vocabulary.codes) > _MAX_VOCABULARY:
                self._vocabulary = Vocabulary()
            for piece, visits in self._pieces(self.accepted(batch)):
                values = self._plan(
                    visits.runs(each_visit), cache(partial(self._column, piece)), self._vocabulary
                )
                found = _segments(piece, visits, values)
                self._tally.used.update(
                    events=len(piece),
                    players=len(found.players),
                    sessions=len(piece.sessions),
                    segments=len(visits.last),
                )
                yield found

    def take_tally(self) -> Tally:
        """The tally since it was last taken."""
        tally, self._tally = self._tally, Tally()
        return tally

    def accepted(self, batch: Batch) -> Batch:
        """The events that reach the features, each with its segment and its gap."""
        self._tally.taken += len(batch)
        batch = with_segments_filled(batch)
        keep = self._program.keep.outputs["keep"]
        if keep is not ops.TRUE:
            batch = self._without(batch, self._worked_out(batch, keep), FILTERED)
        if self._required and len(batch):
            batch = self._without(batch, self._complete(batch), INCOMPLETE)
        return self._clocked(batch, self._clock) if self._clock and len(batch) else batch

    def _complete(self, batch: Batch) -> NDArray[np.bool_]:
        """Which events are of players who played every required segment."""
        bounds, segment = _player_bounds(batch), batch.texts["segment"]
        codes = {name: code for code, name in enumerate(segment.names)}
        played = [
            np.logical_or.reduceat(segment.codes == codes.get(name, -2), bounds[:-1])
            for name in self._required
        ]
        return np.logical_and.reduce(played).repeat(np.diff(bounds))  # type: ignore[no-any-return]

    def _clocked(self, batch: Batch, clock: Plan) -> Batch:
        each, bounds = np.arange(len(batch) + 1), _player_bounds(batch)
        runs = Runs(each[:-1], each[1:], _flags(batch, bounds[:-1]), each[:-1], len(batch))
        gap, inside = clock(runs, partial(self._column, batch), self._vocabulary)
        self._tally.cut_short += int((inside[bounds[1:] - 1] == 0).sum())
        return self._without(replace(batch, numbers={**batch.numbers, "gap": gap}), inside > 0, AFTER_WINDOW)

    def counted(self, batch: Batch) -> NDArray[np.bool_]:
        """Which accepted events are not mere context, as far as that can be told without history."""
        return self._worked_out(batch, self._program.counted if self._ahead else ops.TRUE)

    def _without(self, batch: Batch, keep: NDArray[np.bool_], reason: str) -> Batch:
        kept = subset(batch, keep)
        if kept is not batch:
            self._tally.left_out[reason] += len(batch) - len(kept)
            self._tally.players_left_out[reason] += len(set(batch.players)) - len(set(kept.players))
        return kept

    def _pieces(self, batch: Batch) -> Iterator[tuple[Batch, Visits]]:
        """The batch, cut between players so that no piece's table is large."""
        if not len(batch):
            return
        visits = find_visits(batch)
        cells = len(visits.last) * len(self._program.segment.outputs)
        firsts = (
            group_bounds(np.array(batch.players, dtype=object)) if cells > _MAX_CELLS else np.zeros(2, int)
        )
        if len(firsts) == 2:
            yield batch, visits
            return
        cuts = np.unique(firsts[np.linspace(0, len(firsts) - 1, cells // _MAX_CELLS + 2).astype(int)])
        for first, end in pairwise(cuts):
            piece = _sessions(batch, first, end)
            yield piece, find_visits(piece)

    def _worked_out(self, batch: Batch, test: Node) -> NDArray[np.bool_]:
        given = {node: self._column(batch, node) for node in ops.walk([test]) if node.op == "input"}
        return np.broadcast_to(evaluate([test], given, self._vocabulary)[0], len(batch))

    def _column(self, batch: Batch, node: Node) -> NDArray[Any]:
        if node is _COUNTED:
            return self.counted(batch)
        if node is NEW_SESSION:
            return _flags(batch, batch.bounds[:-1])
        if node is NEW_SEGMENT:
            visits = find_visits(batch)
            return _flags(batch, visits.starts[visits.first])
        if node.type == "number":
            return batch.numbers[node.value]
        if node.value in ("player", "session"):
            names: Sequence[str] = batch.players if node.value == "player" else batch.sessions
            codes = np.array([self._vocabulary.code(name) if name else np.nan for name in names])
            return codes.repeat(np.diff(batch.bounds))
        return self._vocabulary.column(batch.texts[node.value])


_COUNTED = ops.input_("counted", "bool")


def _player_bounds(batch: Batch) -> Ints:
    return batch.bounds[group_bounds(np.array(batch.players, dtype=object))]


def _flags(batch: Batch, places: Ints) -> NDArray[np.bool_]:
    flags = np.zeros(len(batch), dtype=bool)
    flags[places] = True
    return flags


def _sessions(batch: Batch, first: int, end: int) -> Batch:
    events = slice(batch.bounds[first], batch.bounds[end])
    return Batch(
        batch.players[first:end],
        batch.sessions[first:end],
        batch.bounds[first : end + 1] - batch.bounds[first],
        {name: Coded(column.codes[events], column.names) for name, column in batch.texts.items()},
        {name: column[events] for name, column in batch.numbers.items()},
    )


def _segments(batch: Batch, visits: Visits, values: Floats) -> Segments:
    session = visits.session[visits.last]
    players = np.array(batch.players, dtype=object)
    firsts = group_bounds(players)
    segment = batch.texts["segment"]
    return Segments(
        players=players[firsts[:-1]],
        bounds=np.searchsorted(session, firsts),
        sessions=np.array(batch.sessions, dtype=object)[session],
        opens_session=changes(session),
        names=Coded(segment.codes[visits.starts[visits.last]], segment.names),
        events=np.bincount(visits.segment, visits.ends - visits.starts).astype(np.int64),
        values=values,
        visits=visits,
    )
