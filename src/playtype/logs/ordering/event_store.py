"""Mapped events, regrouped into batches of whole players.

Players are numbered as they first appear, and each table that comes in is kept sorted by that number.
A batch is a range of numbers, and so one slice of each table, whether that is in memory or on disk.
A log that is already in order is never sorted.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import count

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import DTypeLike, NDArray

from playtype.common.arrays import Array, changes
from playtype.common.parallel import ahead
from playtype.common.spill import Spill, Stored
from playtype.common.text import natural_order
from playtype.logs import casts
from playtype.logs.batch import Batch, Coded
from playtype.logs.ordering.sorting import Arrangement, arrange, stable_order, take_rows

BATCH_EVENTS = 1 << 18
_NUMBERS = re.compile(r"number:|(session_)?order:\d+$")
_NO_IDS = np.empty(0, np.int64)
_TABLES_PER_STEP, _MAX_SCALE = 50, 4  # every batch has a slice of every table, so large logs take larger ones
_ARROW_SPEEDUP = 4  # Arrow looks a name up several times faster, but first goes through all the known ones


class Vocabulary:
    """Numbers for the values of a text column, in order of first appearance."""

    def __init__(self) -> None:
        self.codes: dict[str, int] = defaultdict(count().__next__)
        self._names = [pa.array([], pa.string())]

    def encode(self, column: pa.Array) -> Array:
        column = column if pa.types.is_dictionary(column.type) else column.dictionary_encode()
        indices = column.indices.cast(pa.int32()).fill_null(-1).to_numpy().astype(np.intp)
        used = np.zeros(len(column.dictionary) + 1, bool)
        used[indices] = True
        found = self._look_up(column.dictionary.filter(used[:-1]).cast(pa.string()))
        codes = np.full(len(used), -1, np.int16 if len(self.codes) <= np.iinfo(np.int16).max else np.int32)
        codes[:-1][used[:-1]] = found
        return np.asarray(codes.take(indices))

    def _look_up(self, names: pa.Array) -> Array:
        codes, known = np.full(len(names), -1, np.int32), len(self.codes)
        if len(names) * _ARROW_SPEEDUP > known:
            codes[:] = pc.index_in(names, pa.chunked_array(self._names)).fill_null(-1)
        not_found = codes < 0
        others = names.filter(not_found).to_numpy(zero_copy_only=False)
        codes[not_found] = np.fromiter(map(self.codes.__getitem__, others), np.int32)
        if len(self.codes) > known:
            self._names.append(names.filter(codes >= known).unique())
        return codes


@dataclass(frozen=True)
class _Piece:
    columns: dict[str, Stored]
    """A column in which every value is missing is not kept."""
    size: int


class EventStore:
    """Takes tables with ``add``, orders them once with ``arrange``, and then gives ``batches``."""

    def __init__(self) -> None:
        self.vocabularies: dict[str, Vocabulary] = defaultdict(Vocabulary)
        self.names: dict[str, list[str]] = {}
        self._spill = Spill()
        self._pieces: list[_Piece] = []
        self._columns: list[str] = []
        self._player_sizes = np.zeros(0, np.int64)
        self._slices: list[list[tuple[_Piece, int, int]]] = []
        self._plans: list[tuple[Stored | None, NDArray[np.int64]]] = []

    def add(self, events: pa.Table) -> None:
        """Stores the next table of mapped events, sorted by player."""
        self._columns = events.column_names
        columns = {}
        for name in events.column_names:
            column = casts.whole(events[name])
            if casts.is_text(column.type):
                vocabulary = self.vocabularies[name]
                if column.null_count < len(column):
                    columns[name] = vocabulary.encode(column)
            else:
                values = column.to_numpy(zero_copy_only=False)
                if len(values) and not _is_blank(values):
                    columns[name] = values
        if not len(events):
            return
        counts = np.bincount(columns["player"], minlength=len(self._player_sizes))
        counts[: len(self._player_sizes)] += self._player_sizes
        self._player_sizes = counts
        order = stable_order([columns["player"]])
        stored = {name: self._spill.put(values) for name, values in take_rows(columns, order).items()}
        self._pieces.append(_Piece(stored, len(events)))

    def arrange(self, clock: bool, voided: Array) -> Iterator[Arrangement]:
        """Works out each batch's order, once every table is in, and yields what was found."""
        self.names = {name: list(vocabulary.codes) for name, vocabulary in self.vocabularies.items()}
        self.vocabularies.clear()
        self._cut_batches()
        present = {name for piece in self._pieces for name in piece.columns}
        orders = {name for name in self._columns if name.startswith(("order:", "session_order:"))}
        keys = (present & {"time", "id", *orders}) | {name.removesuffix(":text") for name in orders}
        ranks = {name: _natural_ranks(self.names[name]) for name in keys if name in self.names}

        def arrange_batch(index: int) -> Arrangement:
            columns = {name: self._column(index, name) for name in {"player", "session", "position", *keys}}
            columns |= {name: rank[columns[name]] for name, rank in ranks.items()}
            return arrange(columns, clock, voided)

        for plan in ahead(arrange_batch, range(len(self._slices))):
            rows = None if plan.rows is None else self._spill.put(plan.rows.astype(np.int32))
            self._plans.append((rows, plan.bounds))
            yield plan

    def batches(self) -> Iterator[Batch]:
        return (batch for batch in ahead(self._batch, range(len(self._plans))) if len(batch))

    def close(self) -> None:
        self._pieces, self._slices, self._plans = [], [], []
        self._spill.close()

    def _cut_batches(self) -> None:
        """Shares the players among batches, and finds each batch's slice of each table."""
        events_before = np.cumsum(self._player_sizes) - self._player_sizes
        size = BATCH_EVENTS * min(_MAX_SCALE, 1 + len(self._pieces) // _TABLES_PER_STEP)
        firsts = np.flatnonzero(changes(events_before // size))
        self._slices = [[] for _ in firsts]
        for piece in self._pieces:
            cuts = [*np.searchsorted(self._spill.get(piece.columns["player"]), firsts).tolist(), piece.size]
            for index in np.flatnonzero(np.diff(cuts)):
                self._slices[index].append((piece, cuts[index], cuts[index + 1]))

    def _column(self, index: int, name: str, dtype: type | None = None) -> Array:
        blank = np.int16(-1) if name in self.names else np.float64("nan")
        parts = [
            self._spill.get(piece.columns[name], start, stop)
            if name in piece.columns
            else np.full(stop - start, blank)
            for piece, start, stop in self._slices[index]
        ]
        out = _empty(sum(map(len, parts)), dtype or np.result_type(*parts))
        return np.concatenate(parts, out=out)

    def _batch(self, index: int) -> Batch:
        kept, bounds = self._plans[index]
        rows = None if kept is None else self._spill.get(kept).astype(np.intp)

        def column(name: str) -> Array:
            dtype = np.int32 if name in self.names else np.float64
            if dtype is np.float64 and not any(name in piece.columns for piece, _, _ in self._slices[index]):
                return np.broadcast_to(np.nan, bounds[-1])
            if rows is None:
                return self._column(index, name, dtype)
            values = _empty(len(rows), dtype)
            values[:] = self._column(index, name).take(rows)
            return values

        def of_sessions(name: str) -> list[str]:
            codes = self._column(index, name)[bounds[:-1] if rows is None else rows[bounds[:-1]]]
            return [self.names[name][code] if code >= 0 else "" for code in codes.tolist()]

        texts = ["event", "segment", *(name for name in self._columns if name.startswith("text:"))]
        numbers = ["time", *(name for name in self._columns if name.startswith("number:"))]
        return Batch(
            players=of_sessions("player"),
            sessions=of_sessions("session"),
            bounds=bounds,
            texts={name.removeprefix("text:"): Coded(column(name), self.names[name]) for name in texts},
            numbers={name.removeprefix("number:"): column(name) for name in numbers},
        )


def narrow_numbers(events: pa.Table) -> pa.Table:
    """Returns the events with each number field and order in the smallest type that holds it exactly.

    Game logs are mostly small whole numbers, and moving a quarter of the bytes is most of the speed.
    """
    numbers = {name: _narrow(events[name].to_numpy()) for name in events.column_names if _NUMBERS.match(name)}
    return pa.table({name: numbers.get(name, events[name]) for name in events.column_names})


def _narrow(values: Array) -> Array:
    if values.dtype.kind != "f" and len(values):
        size = max(-int(values.min()), int(values.max()))
        fitting = (kind for kind in (np.int8, np.int16, np.int32) if size <= np.iinfo(kind).max)
        narrow = _empty(len(values), next(fitting, np.float64))
        narrow[:] = values
        return narrow
    with np.errstate(over="ignore"):
        for part in (values[:64], values):  # the first few usually show that a column needs doubles
            narrow = part.astype(np.float32)
            if ((narrow != part) & (part == part)).any():
                return values
    return narrow


def to_batches(events: pa.Table, clock: bool, voided: Array = _NO_IDS) -> tuple[list[Batch], Counter[str]]:
    """Orders the mapped events of whole players into batches, and counts those left out as repeats.

    The events may come in any order, and text columns may be dictionaries or plain.
    """
    order = stable_order([events["position"].to_numpy()])
    left_out: Counter[str] = Counter()
    with closing(EventStore()) as store:
        store.add(events if order is None else events.take(order))
        for plan in store.arrange(clock, voided):
            left_out.update({reason.text: len(rows) for reason, rows in plan.left_out.items()})
        return list(store.batches()), left_out


def _empty(count: int, dtype: DTypeLike) -> Array:
    """Allocates with Arrow, which reuses freed memory, where NumPy has the system clear new pages."""
    return np.frombuffer(pa.allocate_buffer(count * np.dtype(dtype).itemsize), dtype)


def _is_blank(values: Array) -> bool:
    return values.dtype.kind == "f" and bool(np.isnan(values[0]) and np.isnan(values).all())


def _natural_ranks(names: list[str]) -> Array:
    """Ranks names with "game 9" before "game 10", and adds -1 at the end for a missing value."""
    keys = np.array([natural_order(name) for name in names], object)
    return np.append(np.unique(keys, return_inverse=True)[1], -1)
