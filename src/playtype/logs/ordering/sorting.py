"""Putting the events of whole players in order, and dropping their repeats."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from playtype.common.arrays import Array

Columns = Mapping[str, Array]

REPEATED = "repeated id"
VOIDED = "voided by another event"


@dataclass(frozen=True)
class Arrangement:
    """How some players' events, given player by player and otherwise as in the input, are to go."""

    rows: Array | None
    """The rows to keep, in order; None if that is all of them as they are."""
    bounds: NDArray[np.int64]
    """Where each session starts and ends among the kept rows."""
    left_out: dict[str, NDArray[np.int64]]
    oddities: Counter[str]


def stable_order(keys: list[Array]) -> Array | None:
    """The order that sorts rows by each key in turn, with ties as they were; None if they are in it."""
    if _is_sorted(keys):
        return None
    # NumPy sorts plain integers several times faster than it finds an order, so each row's keys and
    # number are packed into one.
    count = len(keys[0])
    row_bits = count.bit_length()
    packed, span = np.zeros(count, np.int64), 1
    for key in keys:
        ranks, size = _ranks(key)
        if span * size >= 1 << 62:
            packed, span = _ranks(packed)
        packed *= size
        packed += ranks
        span *= size
    if span >= 1 << (62 - row_bits):
        packed, _ = _ranks(packed)
    packed <<= row_bits
    packed |= np.arange(count)
    packed.sort()
    packed &= (1 << row_bits) - 1
    return packed


def arrange(columns: Columns, clock: bool, voided: Array) -> Arrangement:
    """Order sessions and events. The text parts of an order come as ranks, with -1 for none."""
    left_out, kept = _without_repeats(columns, voided)
    columns, rows = _taken(columns, kept), kept
    if not len(columns["player"]):
        return Arrangement(rows, np.zeros(1, np.int64), left_out, Counter())
    starts = _starts(columns["player"], columns["session"])
    if (together := _gathered(columns, starts)) is not None:
        columns, rows = _taken(columns, together), _then(rows, together)
        starts = _starts(columns["player"], columns["session"])
    sizes = np.diff(starts, append=len(columns["player"]))
    sessions = stable_order([columns["player"][starts], *_session_keys(columns, starts, clock)])
    rank = np.arange(len(starts), dtype=np.int32) if sessions is None else np.argsort(sessions)
    keys = [
        _filled(key, starts) for key in (*_parts(columns, "order"), columns.get("time")) if key is not None
    ]
    order = stable_order([np.repeat(rank, sizes), *keys])
    bounds = np.concatenate([[0], np.cumsum(sizes if sessions is None else sizes[sessions])])
    return Arrangement(_then(rows, order), bounds, left_out, _oddities(columns, order, bounds))


def _is_sorted(keys: list[Array]) -> bool:
    tied: Any = True
    for key in keys:
        if ((key[1:] < key[:-1]) & tied).any():
            return False
        tied = tied & (key[1:] == key[:-1])
    return True


def _ranks(key: Array) -> tuple[Array, int]:
    """Small whole numbers that are in the same order as a key's values, and a bound on them."""
    low, high = key.min().item(), key.max().item()
    if high - low < 1 << 24 and max(high, -low) < 1 << 62:
        ranks = key.astype(np.int64) - int(low)
        if key.dtype.kind != "f" or (key == np.floor(key)).all():
            return ranks, int(high - low) + 1
    distinct, ranks = np.unique(key, return_inverse=True)
    return ranks, len(distinct)


def _taken(columns: Columns, rows: Array | None) -> Columns:
    return columns if rows is None else {name: values.take(rows) for name, values in columns.items()}


def _then(first: Array | None, second: Array | None) -> Array | None:
    return second if first is None else first if second is None else first.take(second)


def _starts(player: Array, session: Array) -> Array:
    return np.concatenate(
        [[0], np.flatnonzero((player[1:] != player[:-1]) | (session[1:] != session[:-1])) + 1]
    )


def _gathered(columns: Columns, starts: Array) -> Array | None:
    """The order that brings each session's events together; None if they are."""
    runs = columns["player"][starts].astype(np.int64) << 32 | (
        columns["session"][starts].astype(np.int64) + 1
    )
    runs.sort()
    return stable_order([columns["player"], columns["session"]]) if (runs[1:] == runs[:-1]).any() else None


def _without_repeats(columns: Columns, voided: Array) -> tuple[dict[str, NDArray[np.int64]], Array | None]:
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


def _parts(columns: Columns, key: str) -> Iterator[Array]:
    """The sort keys of an order: for each part, numbers come first and then text."""
    index = 0
    while (numbers := columns.get(f"{key}:{index}")) is not None:
        if (words := columns.get(f"{key}:{index}:text")) is not None:
            yield np.where((words < 0) & np.isnan(numbers), np.nan, words)
            numbers = np.where(words < 0, numbers, 0)
        yield numbers
        index += 1


def _session_keys(columns: Columns, starts: Array, clock: bool) -> Iterator[Array]:
    for key in (
        *_parts(columns, "session_order"),
        *([columns["time"]] if clock and "time" in columns else []),
    ):
        last = np.finfo(np.result_type(key, np.float32)).max
        yield np.nan_to_num(np.fmin.reduceat(key, starts), nan=last)
    yield columns["position"][starts]


def _filled(key: Array, starts: Array) -> Array:
    """An event with no value stays after the one that came before it in the input."""
    missing = np.isnan(key)
    if not missing.any():
        return key
    missing[starts] = False
    latest = np.maximum.accumulate(np.where(missing, 0, np.arange(len(key))))
    return np.nan_to_num(key[latest], nan=np.fmin.reduce(key, initial=0) - 1)


def _oddities(columns: Columns, order: Array | None, bounds: Array) -> Counter[str]:
    if "time" not in columns:
        return Counter()
    time = columns["time"]
    found = Counter(untimed=int(np.count_nonzero(np.isnan(time))))
    if "order:0" in columns:
        time = time if order is None else time.take(order)
        back = time[1:] < time[:-1]
        back[bounds[1:-1] - 1] = False
        found["against the clock"] = int(np.count_nonzero(back))
    elif order is not None:
        back = time[1:] < time[:-1]
        back[_starts(columns["player"], columns["session"])[1:] - 1] = False
        found["out of time order"] = int(np.count_nonzero(back))
    return found
