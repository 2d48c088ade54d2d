"""Finding a batch's segments: who visits which, when, and in what order they were last played."""

from bisect import bisect_left
from dataclasses import dataclass, replace

import numpy as np

from playtype.common.arrays import Flags, Ints, changes
from playtype.features.engine.kernels import Runs
from playtype.logs.batch import Batch, Coded


@dataclass(frozen=True)
class Visits:
    """Unbroken stretches of one segment's events, in the order in which they happened."""

    starts: Ints
    ends: Ints
    session: Ints
    segment: Ints  # Each visit's segment, numbered in play order.
    first: Ints  # Each segment's first visit.
    last: Ints  # Each segment's last visit.

    def runs(self, row_for_each_visit: bool) -> Runs:
        """Puts each segment's visits one after another, so that its state carries over."""
        order = np.argsort(self.segment, kind="stable")
        fresh = changes(self.segment[order])
        targets, rows = (order, len(order)) if row_for_each_visit else (self.segment[order], len(self.last))
        return Runs(self.starts[order], self.ends[order], fresh, targets, rows)


def with_segments_filled(batch: Batch) -> Batch:
    """Gives each event that names no segment the one last named in its session."""
    segment = batch.texts["segment"]
    named = segment.codes >= 0
    if named.all() or not named.any():
        return batch
    named[batch.bounds[:-1]] = True
    source = np.maximum.accumulate(np.where(named, np.arange(len(batch)), 0))
    return replace(batch, texts={**batch.texts, "segment": Coded(segment.codes[source], segment.names)})


def subset(batch: Batch, keep: Flags) -> Batch:
    """Returns the events to keep, without the sessions that have none left."""
    if keep.all():
        return batch
    sizes = np.add.reduceat(keep, batch.bounds[:-1], dtype=np.int64)
    left = np.flatnonzero(sizes).tolist()
    return Batch(
        [batch.players[session] for session in left],
        [batch.sessions[session] for session in left],
        np.append(0, np.cumsum(sizes[left])),
        {name: Coded(column.codes[keep], column.names) for name, column in batch.texts.items()},
        {name: column[keep] for name, column in batch.numbers.items()},
    )


def find_visits(batch: Batch) -> Visits:
    """Cuts each session wherever its segment changes, and numbers the segments by their last visits."""
    codes = batch.texts["segment"].codes
    opens = changes(codes)
    opens[batch.bounds[:-1]] = True
    starts = np.flatnonzero(opens)
    session = np.searchsorted(batch.bounds, starts, side="right") - 1
    keys = session * (len(batch.texts["segment"].names) + 1) + codes[starts]
    _, first, by_key = np.unique(keys, return_index=True, return_inverse=True)
    last = np.zeros_like(first)
    np.maximum.at(last, by_key, np.arange(len(starts)))
    play_order = np.argsort(last)
    segment = np.argsort(play_order)[by_key]
    ends = np.append(starts[1:], len(batch))[: len(starts)]
    return Visits(starts, ends, session, segment, first[play_order], last[play_order])


def as_each_ended(visits: Visits, bounds: Ints) -> tuple[Ints, Ints]:
    """Returns what was known as each segment last ended: a tree of steps, and each segment's last step.

    A step is a row of three numbers: its visit, its parent (or -1) and its depth. A player's trunk is their
    segments in play order. But a segment that was begun and is still to be resumed would have been counted
    by the game as played so far, so a segment that ends meanwhile is on a branch.
    """
    count, total = len(visits.last), len(visits.starts)
    ends = np.arange(count)
    depths = ends - bounds[:-1].repeat(np.diff(bounds))
    trunk = np.column_stack([visits.last, np.where(depths > 0, ends - 1, -1), depths])
    order = np.argsort(visits.segment, kind="stable")
    resumed = np.flatnonzero(~changes(visits.segment[order]))
    previous, following = np.full((2, total), total)  # The neighbouring visits to the same segment, if any.
    previous[order[resumed]] = order[resumed - 1]
    following[order[resumed - 1]] = order[resumed]
    on_branch = np.searchsorted(np.sort(visits.first), visits.last, side="right") > ends + 1
    branches: list[tuple[int, int, int]] = []
    for segment in np.flatnonzero(on_branch).tolist():
        if not (segment and on_branch[segment - 1]):
            path = [(-1, int(trunk[segment, 1]))]  # Each visit that counts now, and its step.
            depth = int(depths[segment])
        start = visits.last[segment - 1] + 1 if segment else 0
        now = visits.last[segment]
        kept = bisect_left(path, (int(previous[start : now + 1].min()),))
        replayed = np.array([*(visit for visit, _ in path[kept:]), *range(start, now + 1)])
        del path[kept:]
        for visit in replayed[following[replayed] > now].tolist():
            branches.append((visit, path[-1][1], depth + len(path) - 1))
            path.append((visit, count + len(branches) - 1))
        ends[segment] = path[-1][1]
    return np.vstack([trunk, np.array(branches, dtype=np.int64).reshape(-1, 3)]), ends
