"""Running a study's program over batches of events."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import pairwise

import numpy as np

from playtype.common.arrays import Array, Flags, Floats, Ints, changes, group_bounds
from playtype.features.engine.kernels import Runs
from playtype.features.engine.plan import Plan
from playtype.features.engine.vectorised import evaluate
from playtype.features.engine.visits import Visits, find_visits, subset, with_segments_filled
from playtype.features.engine.vocabulary import Vocabulary
from playtype.logs.batch import Batch, Coded
from playtype.program import ops
from playtype.program.compiler import NEW_SEGMENT, NEW_SESSION, Program
from playtype.program.ops import Node

FEWEST_EVENTS_TO_COMPILE = 100_000  # Below this, plain Python finishes before Numba would have compiled.
_MAX_CELLS = 4_000_000  # A batch whose table of features would be larger is cut into pieces.
_MAX_VOCABULARY = 1_000_000  # With more texts than this, the next batch starts a new vocabulary.
_COUNTED = ops.input_("counted", "bool")


@dataclass(frozen=True)
class Segments:
    """Some players' segments, in play order, and their features."""

    players: Array
    bounds: Ints  # Player i has the segments from bounds[i] up to bounds[i + 1].
    sessions: Array
    opens_session: Flags
    names: Coded
    events: Ints
    values: Floats  # A row for each feature; a column for each segment, or each visit if that was asked for.
    visits: Visits

    def keys(self) -> dict[str, Array]:
        """Returns each segment's player, session and name."""
        players = self.players.repeat(np.diff(self.bounds))
        names = np.array([*self.names.names, ""], dtype=object)[self.names.codes]
        return {"player": players, "session": self.sessions, "segment": names}


def fields_read(program: Program) -> tuple[list[str], list[str]]:
    """Returns the number fields and the text fields to read from the log."""
    numbers = [name for name, type in program.types.items() if type == "number"]
    return numbers, [name for name, type in program.types.items() if type == "text"]


@dataclass
class Tally:
    """What became of some events."""

    taken: int = 0
    used: Counter[str] = field(default_factory=Counter)
    left_out: Counter[str] = field(default_factory=Counter)
    players_left_out: Counter[str] = field(default_factory=Counter)
    cut_short: int = 0  # How many players went on playing after the start-of-play window.

    def add(self, other: "Tally") -> None:
        for name, amount in vars(other).items():
            setattr(self, name, getattr(self, name) + amount)


class Runner:
    """Computes features for batches of whole players, out of ``events`` in all, and tallies their events."""

    def __init__(self, program: Program, events: int, required: Sequence[str] = ()) -> None:
        self._tally = Tally()
        self._required = required
        self._program = program
        self._vocabulary = Vocabulary()
        compiled = events >= FEWEST_EVENTS_TO_COMPILE
        self._clock = Plan(program.clock, compiled) if program.clock.updates else None
        # Computed beforehand, a test that all aggregates share does not tie them into one kernel.
        counted = program.counted
        precompute = counted.args and not any(node.op == "slot" for node in ops.walk([counted]))
        self._counted = counted if precompute else ops.TRUE
        stage = program.segment.rewritten({counted: _COUNTED}) if precompute else program.segment
        self._plan = Plan(stage, compiled)

    def segments(self, batches: Iterable[Batch], *, each_visit: bool = False) -> Iterator[Segments]:
        """Yields the features of each segment, or as they stood after each visit, some players at a time."""
        for batch in batches:
            if len(self._vocabulary.codes) > _MAX_VOCABULARY:
                self._vocabulary = Vocabulary()
            for piece, visits in self._pieces(self.accepted(batch)):
                column = cache(partial(self._column, piece))
                values = self._plan(visits.runs(each_visit), column, self._vocabulary)
                found = _segments(piece, visits, values)
                self._tally.used.update(events=len(piece), players=len(found.players))
                self._tally.used.update(sessions=len(piece.sessions), segments=len(visits.last))
                yield found

    def take_tally(self) -> Tally:
        """Returns the tally so far, and starts a new one."""
        tally, self._tally = self._tally, Tally()
        return tally

    def accepted(self, batch: Batch) -> Batch:
        """Returns the events that reach the features, each with its segment and its gap."""
        self._tally.taken += len(batch)
        batch = with_segments_filled(batch)
        keep = self._program.keep.outputs["keep"]
        if keep is not ops.TRUE:
            batch = self._filter(batch, self._evaluate(batch, keep), "excluded by where")
        if self._required and len(batch):
            batch = self._filter(batch, self._complete(batch), "the player missed a required segment")
        return self._apply_clock(batch, self._clock) if self._clock and len(batch) else batch

    def _complete(self, batch: Batch) -> Flags:
        """Marks the events of the players who played every required segment."""
        bounds, segment = _player_bounds(batch), batch.texts["segment"]
        codes = {name: code for code, name in enumerate(segment.names)}
        masks = (segment.codes == codes.get(name, -2) for name in self._required)  # No event has the code -2.
        played = [np.logical_or.reduceat(mask, bounds[:-1]) for mask in masks]
        return np.logical_and.reduce(played).repeat(np.diff(bounds))  # type: ignore[no-any-return]

    def _apply_clock(self, batch: Batch, clock: Plan) -> Batch:
        """Adds each event's gap, and drops the events after the start-of-play window."""
        bounds = _player_bounds(batch)
        edges = np.arange(len(batch) + 1)  # Each event is a run, so that the state after each is saved.
        runs = Runs(edges[:-1], edges[1:], _flags(batch, bounds[:-1]), edges[:-1], len(batch))
        gap, inside = clock(runs, partial(self._column, batch), self._vocabulary)
        self._tally.cut_short += int((inside[bounds[1:] - 1] == 0).sum())
        batch = replace(batch, numbers={**batch.numbers, "gap": gap})
        return self._filter(batch, inside > 0, "after the start-of-play window")

    def counted(self, batch: Batch) -> Flags:
        """Marks the accepted events that are not mere context, as far as that can be told without history."""
        return self._evaluate(batch, self._counted)

    def _filter(self, batch: Batch, keep: Flags, reason: str) -> Batch:
        kept = subset(batch, keep)
        if kept is not batch:
            self._tally.left_out[reason] += len(batch) - len(kept)
            self._tally.players_left_out[reason] += len(set(batch.players)) - len(set(kept.players))
        return kept

    def _pieces(self, batch: Batch) -> Iterator[tuple[Batch, Visits]]:
        """Cuts the batch between players, so that no piece's table of features is large."""
        if not len(batch):
            return
        visits = find_visits(batch)
        cells = len(visits.last) * len(self._program.segment.outputs)
        if cells <= _MAX_CELLS or batch.players[0] == batch.players[-1]:
            yield batch, visits
            return
        firsts = group_bounds(np.array(batch.players, dtype=object))
        cuts = np.unique(firsts[np.linspace(0, len(firsts) - 1, cells // _MAX_CELLS + 2).astype(int)])
        for first, end in pairwise(cuts):
            piece = _slice_sessions(batch, first, end)
            yield piece, find_visits(piece)

    def _evaluate(self, batch: Batch, test: Node) -> Flags:
        given = {node: self._column(batch, node) for node in ops.walk([test]) if node.op == "input"}
        return np.broadcast_to(evaluate([test], given, self._vocabulary)[0], len(batch))

    def _column(self, batch: Batch, node: Node) -> Array:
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


def _player_bounds(batch: Batch) -> Ints:
    return batch.bounds[group_bounds(np.array(batch.players, dtype=object))]


def _flags(batch: Batch, places: Ints) -> Flags:
    flags = np.zeros(len(batch), dtype=bool)
    flags[places] = True
    return flags


def _slice_sessions(batch: Batch, first: int, end: int) -> Batch:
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
