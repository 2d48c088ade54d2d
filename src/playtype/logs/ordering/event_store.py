"""Mapped events, regrouped into batches of whole players.

Players are numbered as they first appear, and each table that comes in is kept sorted by that number.
A batch is a range of numbers, and so one slice of each table, whether that is in memory or on disk.
A log that is already in order is never sorted.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import DTypeLike, NDArray

from playtype.common.arrays import Array
from playtype.common.parallel import ahead
from playtype.common.spill import Spill, Stored
from playtype.logs import casts
from playtype.logs.batch import Batch, Coded
from playtype.logs.ordering.sorting import Arrangement, arrange, stable_order

BATCH_EVENTS = 1 << 18
_NUMBERS = re.compile(r"number:.*|(session_)?order:\d+", re.DOTALL)
_NONE_VOIDED = np.empty(0, np.int64)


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
        codes = np.full(len(used), -1, np.int16 if len(self.codes) < 1 << 15 else np.int32)
        codes[:-1][used[:-1]] = found
        return np.asarray(codes.take(indices))

    def _look_up(self, names: pa.Array) -> Array:
        codes, known = np.full(len(names), -1, np.int32), len(self.codes)
        # Arrow is several times faster for each name, but must first go through all the known ones.
        if len(names) * 4 > known:
            codes[:] = pc.index_in(names, pa.chunked_array(self._names)).fill_null(-1)
        others = names.filter(unsure := codes < 0)
        codes[unsure] = np.fromiter(
            map(self.codes.__getitem__, others.to_numpy(zero_copy_only=False)), np.int32
        )
        if len(self.codes) > known:
            self._names.append(names.filter(codes >= known).unique())
        return codes


@dataclass(frozen=True)
class _Piece:
    columns: dict[str, Stored]
    """A column in which every value is missing is not kept."""
    size: int


class EventStore:
    def __init__(self) -> None:
        self.vocabularies: dict[str, Vocabulary] = defaultdict(Vocabulary)
        self.names: dict[str, list[str]] = {}
        self._shelf = Spill()
        self._pieces: list[_Piece] = []
        self._columns: list[str] = []
        self._events = np.zeros(0, np.int64)
        self._slices: list[list[tuple[_Piece, int, int]]] = []
        self._plans: list[tuple[Stored | None, NDArray[np.int64]]] = []

    def add(self, events: pa.Table) -> None:
        """Take the next table of mapped events."""
        self._columns = events.column_names
        columns = {}
        for name in events.column_names:
            column = casts.whole(events[name])
            if casts.is_text(column.type):
                vocabulary = self.vocabularies[name]
                if column.null_count < len(column):
                    columns[name] = vocabulary.encode(column)
            elif len(values := column.to_numpy(zero_copy_only=False)) and not _is_blank(values):
                columns[name] = values
        if not len(events):
            return
        counts = np.bincount(columns["player"], minlength=len(self._events))
        counts[: len(self._events)] += self._events
        self._events = counts
        order = stable_order([columns["player"]])
        kept = {
            name: self._shelf.put(values if order is None else values.take(order))
            for name, values in columns.items()
        }
        self._pieces.append(_Piece(kept, len(events)))

    def settle(self, clock: bool, voided: Array = _NONE_VOIDED) -> Iterator[Arrangement]:
        """Once every table is in, work out each batch's order, and say what was found."""
        self.names = {name: list(vocabulary.codes) for name, vocabulary in self.vocabularies.items()}
        self.vocabularies.clear()
        self._cut()
        present = {name for piece in self._pieces for name in piece.columns}
        keys = [
            name
            for name in present
            if name in ("time", "id") or name.startswith(("order:", "session_order:"))
        ]
        keys += [
            name.removesuffix(":text")
            for name in self._columns
            if name.startswith(("order:", "session_order:"))
        ]
        ranks = {name: _alphabetical(self.names[name]) for name in keys if name in self.names}

        def arranged(index: int) -> Arrangement:
            columns = {name: self._column(index, name) for name in {"player", "session", "position", *keys}}
            return arrange(
                columns | {name: rank[columns[name]] for name, rank in ranks.items()}, clock, voided
            )

        for plan in ahead(arranged, range(len(self._slices))):
            rows = None if plan.rows is None else self._shelf.put(plan.rows.astype(np.int32))
            self._plans.append((rows, plan.bounds))
            yield plan

    def batches(self) -> Iterator[Batch]:
        return (batch for batch in ahead(self._batch, range(len(self._plans))) if len(batch))

    def close(self) -> None:
        self._pieces, self._slices, self._plans = [], [], []
        self._shelf.close()

    def _cut(self) -> None:
        """Share the players among batches, and find each batch's slice of each table."""
        totals = np.cumsum(self._events)
        # Every batch has a slice of every table, so very large logs take larger batches.
        size = BATCH_EVENTS * min(4, 1 + len(self._pieces) // 50)
        firsts = np.flatnonzero(np.diff((totals - self._events) // size, prepend=-1))
        self._slices = [[] for _ in firsts]
        for piece in self._pieces:
            cuts = [*np.searchsorted(self._shelf.get(piece.columns["player"]), firsts).tolist(), piece.size]
            for index in np.flatnonzero(np.diff(cuts)):
                self._slices[index].append((piece, cuts[index], cuts[index + 1]))

    def _column(self, index: int, name: str, dtype: type | None = None) -> Array:
        blank = np.int16(-1) if name in self.names else np.float64("nan")
        parts = [
            self._shelf.get(piece.columns[name], start, stop)
            if name in piece.columns
            else np.full(stop - start, blank)
            for piece, start, stop in self._slices[index]
        ]
        out = _empty(sum(map(len, parts)), dtype or np.result_type(*parts))
        return np.concatenate(parts, out=out)

    def _batch(self, index: int) -> Batch:
        kept, bounds = self._plans[index]
        rows = None if kept is None else self._shelf.get(kept).astype(np.intp)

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


def narrowed(events: pa.Table) -> pa.Table:
    """The same events with each number field and order in the smallest type that holds it exactly.

    Game logs are mostly small whole numbers, and moving a quarter of the bytes is most of the speed.
    """
    names = events.column_names
    columns = [
        _narrow(events[name].to_numpy()) if _NUMBERS.fullmatch(name) else events[name] for name in names
    ]
    return pa.table(columns, names=names)


def _narrow(values: Array) -> Array:
    if values.dtype.kind != "f" and len(values):
        size = max(-int(values.min()), int(values.max()))
        kind = next(
            (kind for kind in (np.int8, np.int16, np.int32) if size <= np.iinfo(kind).max), np.float64
        )
        narrow = _empty(len(values), kind)
        narrow[:] = values
        return narrow
    with np.errstate(over="ignore"):
        for part in (values[:64], values):
            narrow = part.astype(np.float32)
            if ((narrow != part) & (part == part)).any():
                return values
    return narrow


def to_batches(
    events: pa.Table, clock: bool, voided: Array = _NONE_VOIDED
) -> tuple[list[Batch], Counter[str]]:
    """Batches from mapped events of whole players, in any order, and how many were left out as repeats.

    Text columns may be dictionaries or plain.
    """
    order = stable_order([events["position"].to_numpy()])
    store, left_out = EventStore(), Counter[str]()
    try:
        store.add(events if order is None else events.take(order))
        for plan in store.settle(clock, voided):
            left_out.update({reason: len(rows) for reason, rows in plan.left_out.items()})
        return list(store.batches()), left_out
    finally:
        store.close()


def _empty(count: int, dtype: DTypeLike) -> Array:
    """Arrow's allocator reuses freed memory, where NumPy's has the system clear new pages each time."""
    return np.frombuffer(pa.allocate_buffer(count * np.dtype(dtype).itemsize), dtype)


def _is_blank(values: Array) -> bool:
    return values.dtype.kind == "f" and bool(np.isnan(values[0]) and np.isnan(values).all())


def _alphabetical(names: list[str]) -> Array:
    """Each name's rank, with "game 9" before "game 10", and -1 at the end for a missing value."""
    padded = [re.sub(r"\d+", lambda digits: digits[0].zfill(24), name) for name in names]
    return np.append(np.unique(np.array(padded, object), return_inverse=True)[1], -1)
