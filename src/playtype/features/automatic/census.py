"""One look over a log, to choose its automatic features."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from playtype.common.arrays import Flags, Floats, Ints, changes, places_in_runs
from playtype.features.engine.visits import find_visits, subset
from playtype.logs.batch import Batch, Coded

_ENOUGH_EVENTS = 500_000  # Event names are counted in full; the rest needs only about this many events.
_BLOCK_EVENTS = 1000  # A large log is sampled in blocks of one player's events, of at most this many.
_MOSTLY_ALIKE = 0.1  # With under this share of different blocks, a sample by content could miss them all.


@dataclass
class FieldCensus:
    """A numeric field's values, and how they move from one of a player's events to the next."""

    values: list[Floats] = field(default_factory=list)
    steps: Counter[str] = field(default_factory=Counter)

    def take(self, column: Floats, player: Ints, visit: Ints) -> None:
        present = np.flatnonzero(column == column)
        values = column[present]
        same = ~changes(player[present])[1:]
        steps = np.diff(values)[same]
        within = (steps != 0) & ~changes(visit[present])[1:][same]
        kinds = {"still": steps == 0, "rising": steps > 0, "by one": steps == 1, "within a segment": within}
        self.values.append(values)
        self.steps.update({kind: int(which.sum()) for kind, which in kinds.items()}, all=len(steps))


class Census:
    """Counts a log's events, and studies all of them or, in a large log, a sample."""

    def __init__(self, fields: Iterable[str], events: int) -> None:
        self.players = 0
        self.events: Counter[str] = Counter()
        self.places: Counter[str] = Counter()  # The sum of each event's places in its players' play.
        self.by_segment: Counter[tuple[str, str]] = Counter()
        self.transitions: Counter[tuple[str, str]] = Counter()
        self.gaps: list[Floats] = []
        self.fields = {name: FieldCensus() for name in fields}
        self._one_in = 1 + events // _ENOUGH_EVENTS
        self._room = 4 * _ENOUGH_EVENTS

    def take(self, batch: Batch, counted: Flags) -> None:
        """Takes in events that the program accepts; ``counted`` is false for mere context."""
        player, event = _players_of_events(batch), batch.texts["event"]
        place = places_in_runs(player)
        self.players += int(player[-1]) + 1
        codes = event.codes[counted] + 1
        counts, places = np.bincount(codes)[1:], np.bincount(codes, place[counted])[1:]
        for code in np.flatnonzero(counts).tolist():
            self.events[event.names[code]] += int(counts[code])
            self.places[event.names[code]] += int(places[code])
        chosen = _sample(batch, place, self._one_in)
        chosen[np.flatnonzero(chosen)[self._room :]] = False
        self._room -= int(chosen.sum())
        if chosen.any():
            self._study(subset(batch, chosen), counted[chosen])

    def _study(self, batch: Batch, counted: Flags) -> None:
        event, visits = batch.texts["event"], find_visits(batch)
        visit = np.arange(len(visits.starts)).repeat(visits.ends - visits.starts)
        player = _players_of_events(batch)
        before = Coded(np.where(changes(visit), -1, np.roll(event.codes, 1)), event.names)
        self.transitions.update(_pairs(before, event, counted))
        self.by_segment.update(_pairs(event, batch.texts["segment"], counted))
        gaps = batch.numbers["gap"]
        self.gaps.append(gaps[counted & (gaps > 0)])
        for name, census in self.fields.items():
            census.take(np.where(counted, batch.numbers[name], np.nan), player, visit)

    def add(self, other: "Census") -> None:
        """Takes in the census of other players."""
        self.players += other.players
        self.events += other.events
        self.places += other.places
        self.by_segment += other.by_segment
        self.transitions += other.transitions
        self.gaps += other.gaps
        for name, census in self.fields.items():
            census.values += other.fields[name].values
            census.steps += other.fields[name].steps


def _players_of_events(batch: Batch) -> Ints:
    """Numbers each event's player, from 0."""
    return (np.cumsum(changes(np.array(batch.players, dtype=object))) - 1).repeat(np.diff(batch.bounds))


def _sample(batch: Batch, place: Ints, one_in: int) -> Flags:
    """Picks blocks of events by a hash of their times and repeats, so that no name or order can matter."""
    if one_in == 1:
        return np.ones(len(batch), bool)
    starts = np.flatnonzero(place % _BLOCK_EVENTS == 0)
    sizes = np.diff(starts, append=len(batch))
    pattern = np.add.reduceat(place * changes(batch.texts["event"].codes), starts)
    latest = np.fmax.reduceat(batch.numbers["time"], starts)
    content = pd.DataFrame({"size": sizes, "pattern": pattern, "latest": latest})
    digests = pd.util.hash_pandas_object(content, index=False)
    alike = digests.nunique() < _MOSTLY_ALIKE * len(digests)
    return np.repeat(alike | (digests.to_numpy() % one_in == 0), sizes)


def _pairs(first: Coded, second: Coded, counted: Flags) -> dict[tuple[str, str], int]:
    both, width = counted & (first.codes >= 0) & (second.codes >= 0), max(1, len(second.names))
    pairs = first.codes[both].astype(np.int64) * width + second.codes[both]
    keys, counts = np.unique(pairs, return_counts=True)
    return {
        (first.names[key // width], second.names[key % width]): count
        for key, count in zip(keys.tolist(), counts.tolist(), strict=True)
    }
