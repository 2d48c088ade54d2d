"""Putting the events of whole players in order, and dropping their repeats."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from playtype.common.arrays import Array, changes
from playtype.logs.reasons import REPEATED, VOIDED, Reason

Columns = Mapping[str, Array]

UNTIMED, AGAINST_CLOCK, OUT_OF_ORDER = "untimed", "against the clock", "out of time order"  # the anomalies
_PACKED_BITS = 62  # of an int64, for a row's sort keys and its number
_MAX_DIRECT_SPAN = 1 << 24  # whole numbers in a narrower range serve as their own ranks


@dataclass(frozen=True)
class Arrangement:
    """The play order of some players' events, which came player by player and otherwise as in the input."""

    rows: Array | None
    """The rows to keep, in order; None if that is all of them as they are."""
    bounds: NDArray[np.int64]
    """Where each session starts and ends among the kept rows."""
    left_out: dict[Reason, NDArray[np.int64]]
    anomalies: Counter[str]
    """How many events have no time, or one that is out of order."""


def stable_order(keys: list[Array]) -> Array | None:
    """Returns the stable order that sorts rows by each key in turn, or None if they are sorted already."""
    if _is_sorted(keys):
        return None
    # NumPy sorts plain integers several times faster than it finds an order, so each row's keys and
    # number are packed into one.
    count = len(keys[0])
    row_bits = count.bit_length()
    packed, span = np.zeros(count, np.int64), 1
    for key in keys:
        ranks, size = _ranks(key)
        if span * size >= 1 << _PACKED_BITS:
            packed, span = _ranks(packed)
        packed *= size
        packed += ranks
        span *= size
    if span >= 1 << (_PACKED_BITS - row_bits):
        packed, _ = _ranks(packed)
    packed <<= row_bits
    packed |= np.arange(count)
    packed.sort()
    packed &= (1 << row_bits) - 1
    return packed


def arrange(columns: Columns, clock: bool, voided: Array) -> Arrangement:
    """Orders sessions and events. The text parts of an order come as ranks, with -1 for none."""
    left_out, rows = _drop_repeats(columns, voided)
    columns = take_rows(columns, rows)
    if not len(columns["player"]):
        return Arrangement(rows, np.zeros(1, np.int64), left_out, Counter())
    starts = _session_starts(columns)
    if _sessions_interleave(columns, starts):
        by_session = stable_order([columns["player"], columns["session"]])
        columns, rows = take_rows(columns, by_session), _compose(rows, by_session)
        starts = _session_starts(columns)
    sizes = np.diff(starts, append=len(columns["player"]))
    time = [columns["time"]] if "time" in columns else []
    session_keys = [*_sort_keys(columns, "session_order"), *(time if clock else [])]
    minima = [_session_minima(key, starts) for key in session_keys]
    sessions = stable_order([columns["player"][starts], *minima, columns["position"][starts]])
    rank = np.arange(len(starts), dtype=np.int32) if sessions is None else np.argsort(sessions)
    keys = [_fill_forward(key, starts) for key in (*_sort_keys(columns, "order"), *time)]
    order = stable_order([np.repeat(rank, sizes), *keys])
    bounds = np.concatenate([[0], np.cumsum(sizes if sessions is None else sizes[sessions])])
    return Arrangement(_compose(rows, order), bounds, left_out, _count_anomalies(columns, order, bounds))


def _is_sorted(keys: list[Array]) -> bool:
    tied: Any = True
    for key in keys:
        if ((key[1:] < key[:-1]) & tied).any():
            return False
        tied = tied & (key[1:] == key[:-1])
    return True


def _ranks(key: Array) -> tuple[Array, int]:
    """Returns small whole numbers that are in the same order as a key's values, and a bound on them."""
    low, high = key.min().item(), key.max().item()
    if high - low < _MAX_DIRECT_SPAN and max(high, -low) < 1 << _PACKED_BITS:
        ranks = key.astype(np.int64) - int(low)
        if key.dtype.kind != "f" or (key == np.floor(key)).all():
            return ranks, int(high - low) + 1
    distinct, ranks = np.unique(key, return_inverse=True)
    return ranks, len(distinct)


def take_rows(columns: Columns, rows: Array | None) -> Columns:
    return columns if rows is None else {name: values.take(rows) for name, values in columns.items()}


def _compose(first: Array | None, second: Array | None) -> Array | None:
    if first is None:
        return second
    return first if second is None else first.take(second)


def _session_starts(columns: Columns) -> Array:
    return np.flatnonzero(changes(columns["player"]) | changes(columns["session"]))


def _sessions_interleave(columns: Columns, starts: Array) -> bool:
    player, session = (columns[key][starts].astype(np.int64) for key in ("player", "session"))
    return not changes(np.sort(player << 32 | (session + 1))).all()


def _drop_repeats(columns: Columns, voided: Array) -> tuple[dict[Reason, NDArray[np.int64]], Array | None]:
    """Returns the positions of repeated and voided events by reason, and the rows to keep (None for all)."""
    if "id" not in columns:
        return {}, None
    ids, player = columns["id"], columns["player"]
    order = stable_order([player, ids])
    order = np.arange(len(ids)) if order is None else order
    later, earlier = order[1:], order[:-1]
    repeated = np.zeros(len(ids), bool)
    repeated[later] = (ids[later] == ids[earlier]) & (player[later] == player[earlier]) & (ids[later] > 0)
    reasons = {REPEATED: repeated, VOIDED: np.isin(ids, voided) & ~repeated}
    left_out = {reason: columns["position"][rows] for reason, rows in reasons.items() if rows.any()}
    return left_out, np.flatnonzero(~(repeated | reasons[VOIDED])) if left_out else None


def _sort_keys(columns: Columns, key: str) -> Iterator[Array]:
    """Yields the sort keys of an order. In each part, numbers come first and then text."""
    index = 0
    while f"{key}:{index}" in columns:
        numbers, words = columns[f"{key}:{index}"], columns.get(f"{key}:{index}:text")
        if words is not None:
            yield np.where((words < 0) & np.isnan(numbers), np.nan, words)
            numbers = np.where(words < 0, numbers, 0)
        yield numbers
        index += 1


def _session_minima(key: Array, starts: Array) -> Array:
    """Returns each session's least value. A session that has none sorts last."""
    last = np.finfo(np.result_type(key, np.float32)).max
    return np.nan_to_num(np.fmin.reduceat(key, starts), nan=last)


def _fill_forward(key: Array, starts: Array) -> Array:
    """Fills each missing value with the one before it in its session, so that the event stays after that."""
    missing = np.isnan(key)
    if not missing.any():
        return key
    missing[starts] = False
    latest = np.maximum.accumulate(np.where(missing, 0, np.arange(len(key))))
    return np.nan_to_num(key[latest], nan=np.fmin.reduce(key, initial=0) - 1)


def _count_anomalies(columns: Columns, order: Array | None, bounds: Array) -> Counter[str]:
    if "time" not in columns:
        return Counter()
    time = columns["time"]
    found = Counter({UNTIMED: int(np.count_nonzero(np.isnan(time)))})
    if "order:0" in columns:
        time = time if order is None else time.take(order)
        back = time[1:] < time[:-1]
        back[bounds[1:-1] - 1] = False
        found[AGAINST_CLOCK] = int(np.count_nonzero(back))
    elif order is not None:
        back = time[1:] < time[:-1]
        back[_session_starts(columns)[1:] - 1] = False
        found[OUT_OF_ORDER] = int(np.count_nonzero(back))
    return found
