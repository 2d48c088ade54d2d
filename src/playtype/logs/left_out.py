"""The account of a log's events that both engines keep: what is left out, and when that is too much."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from playtype.common.arrays import Ints, group_bounds
from playtype.common.errors import PlaytypeError
from playtype.events.field_paths import listing
from playtype.logs.mapping.mapper import Mapped, Mapper
from playtype.logs.mapping.positions import ROW_BITS
from playtype.logs.reasons import CUT_OFF, NO_PLAYER_TEXT, Reason

_FEW = 5  # so few unusable events stop nothing, whatever their share of a small file

Runs = list[tuple[int, int]]
"""Events in runs that each lie in one file: the position of a run's first event, and how many it has."""


@dataclass(frozen=True)
class TableSummary:
    """What the account needs of a mapped table. It is small enough to send from an executor."""

    kept: Runs
    left_out: dict[Reason, Runs]
    timed: bool
    seen: set[str]
    unusable: set[str]
    broken: int
    voided: Ints

    @classmethod
    def of(cls, mapped: Mapped) -> "TableSummary":
        kept = _runs(mapped.events["position"].to_numpy())
        timed = not np.isnan(mapped.events["time"].to_numpy()).all()
        left_out = as_runs(mapped.left_out)
        return cls(kept, left_out, timed, mapped.seen, mapped.unusable, mapped.broken, mapped.voided)


class EventAccount:
    """What is known of a log's events once they are mapped. Each engine's events extend it."""

    def __init__(self, file_names: Sequence[str], mapper: Mapper, clock: bool) -> None:
        self.count = 0
        """The events kept. With ``left_out``, it adds up to the events in the files."""
        self.left_out: dict[str, int] = {NO_PLAYER_TEXT: 0}
        self.examples: dict[str, str] = {}
        """For each reason, the first such event's file, line and text. It may show a player's id."""
        self.places: dict[str, str] = {}
        """The same, with only the file's name and the line."""
        self.notices: list[str] = []
        self.unusable: list[str] = []
        """The optional fields that have a value which is no number."""
        self.seen: set[str] = set()
        """The fields that some event has."""
        self.timed = False
        self._file_names, self._mapper, self._clock = file_names, mapper, clock
        self._kept: Counter[int] = Counter()  # by file, before repeats are dropped
        self._faults: dict[int, Counter[Reason]] = defaultdict(Counter)  # by file, without the harmless
        self._first: dict[tuple[int, str], int] = {}  # a position, by file and reason
        self._broken = 0
        self._voided: list[Ints] = [np.empty(0, np.int64)]

    @property
    def session_order(self) -> Literal["given", "clock", "position"]:
        if "session_order" in self._mapper.keys:
            return "given"
        return "clock" if self._clock and self.timed else "position"

    def _add(self, table: TableSummary) -> None:
        for first, count in table.kept:
            self.count += count
            self._kept[self._file_of(first)] += count
        self._leave_out(table.left_out)
        self.timed |= table.timed
        self.seen |= table.seen
        self.unusable = sorted({*self.unusable, *table.unusable})
        self._broken += table.broken
        self._voided.append(table.voided)

    def _leave_out(self, left_out: Mapping[Reason, Runs]) -> None:
        for reason, runs in left_out.items():
            for first, count in runs:
                file = self._file_of(first)
                self.left_out[reason.text] = self.left_out.get(reason.text, 0) + count
                self._first[file, reason.text] = min(first, self._first.get((file, reason.text), first))
                if not reason.harmless:
                    self._faults[file][reason] += count

    def _file_of(self, position: int) -> int:
        # A Spark frame is one source, but the numbers of its rows can overflow into the bits for the file.
        return min(position >> ROW_BITS, len(self._file_names) - 1)

    def _example(self, position: int) -> str | None:
        """Returns the file, line and text of an event, if the engine can find it again."""
        return None

    def _check_share(self) -> None:
        """Refuses a log in which more than ``max_left_out`` of a file is unusable.

        A few events in a small file pass, unless the whole log loses too much.
        """
        allowed = self._mapper.mapping.max_left_out
        kept, lost = self._kept.total(), sum(faults.total() for faults in self._faults.values())
        log_loses_much = lost >= kept or lost > max(_FEW, allowed * (lost + kept))
        for file, faults in sorted(self._faults.items()):
            unusable = faults.total()
            total = unusable + self._kept[file]
            if (unusable > _FEW or log_loses_much) and (unusable > allowed * total or not kept):
                reason = faults.most_common(1)[0][0]
                example = self._example(self._first[file, reason.text])
                first = f" The first is {example}" if example else ""
                raise PlaytypeError(
                    f"{unusable:,} of the {total:,} events in {self._file_names[file]} cannot be used, most "
                    f"of them for this reason: {reason.text}.{first}\n{reason.advice} To go on without them, "
                    f"raise max_left_out under [log] in the study file (it is {allowed:g})."
                )

    def _check_any_kept(self) -> None:
        if not self.count:
            examples = [f"{reason}, as in {example}" for reason, example in self.examples.items()]
            reasons = "; ".join(examples or [reason for reason, count in self.left_out.items() if count])
            raise PlaytypeError(f"No events are left in {listing(self._file_names, 3)}: {reasons}")

    def _mapping_notices(self) -> Iterable[str]:
        cut_off = self.left_out.get(CUT_OFF.text)
        if cut_off:
            yield f"{events_were(cut_off)} cut off at the end of a file, as after a crash, and left out."
        if self._broken:
            yield f"{events_were(self._broken)} logged with broken JSON, whose fields count as missing."
        if "time" in self._mapper.keys and not self.timed:
            yield "No event has a time, so events go in the order of the input."


def events_were(count: int) -> str:
    return "1 event was" if count == 1 else f"{count:,} events were"


def as_runs(left_out: Mapping[Reason, Ints]) -> dict[Reason, Runs]:
    """Summarises the positions of the events that are left out for each reason."""
    return {reason: _runs(np.sort(positions)) for reason, positions in left_out.items()}


def _runs(positions: Ints) -> Runs:
    bounds = group_bounds(positions >> ROW_BITS)
    return list(zip(positions[bounds[:-1]].tolist(), np.diff(bounds).tolist(), strict=True))
