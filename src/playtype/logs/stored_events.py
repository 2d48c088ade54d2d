"""A log's events, read once, and the account of what was left out."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Literal, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from playtype.common.errors import PlaytypeError
from playtype.common.parallel import ahead
from playtype.events.field_paths import listing
from playtype.logs import limits
from playtype.logs.batch import Batch
from playtype.logs.formats.source import CUT_OFF, WRONG_WIDTH, Source
from playtype.logs.mapping.mapper import NO_PLAYER, Mapped, Mapper
from playtype.logs.mapping.positions import ROW_BITS, locate
from playtype.logs.ordering.event_store import EventStore, narrow_numbers
from playtype.logs.ordering.sorting import REPEATED, VOIDED

_HARMLESS = (REPEATED, VOIDED, "voids another event", CUT_OFF)
_FEW = 5
"""So few unusable events stop nothing, whatever their share of a small file."""
_EXAMPLE_LENGTH = 300  # characters of a row that a message shows


class Events:
    """The events of a log. Use it in a ``with`` block, which frees its memory and scratch file."""

    def __init__(self, sources: Sequence[Source], mapper: Mapper, clock: bool) -> None:
        self.count = 0
        """The events kept. With ``left_out``, it adds up to the events in the files."""
        self.left_out: dict[str, int] = {NO_PLAYER: 0}
        self.examples: dict[str, str] = {}
        """For each reason, the first such event's file, line and text. It may show a player's id."""
        self.places: dict[str, str] = {}
        """The same, with only the file's name and the line."""
        self.notices: list[str] = []
        self.unusable: list[str] = []
        """The optional fields that have a value which is no number."""
        self.seen: set[str] = set()
        self.timed = False
        self.session_order: Literal["given", "clock", "position"] = "position"
        self._sources, self._mapper, self._clock = sources, mapper, clock
        self._store = EventStore()
        self._first: dict[tuple[int, str], int] = {}
        self._unused: Counter[tuple[int, str]] = Counter()
        self._kept = np.zeros(len(sources), np.int64)
        self._anomalies: Counter[str] = Counter()
        self._voided: list[NDArray[np.int64]] = [np.empty(0, np.int64)]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._store.close()

    def batches(self) -> Iterator[Batch]:
        """Yields the events in order, in batches of whole players. It can be called again."""
        return self._store.batches()

    def load(self, tables: Iterable[pa.Table]) -> None:
        """Maps and stores the log's raw tables."""

        def prepare(table: pa.Table) -> Mapped:
            mapped = self._mapper.map(table)
            return replace(mapped, events=narrow_numbers(mapped.events))

        for mapped in ahead(prepare, tables):
            self._store.add(mapped.events)
            self._leave_out(mapped.left_out)
            if len(mapped.events):
                file_starts = np.arange(len(self._kept) + 1) << ROW_BITS
                self._kept += np.diff(np.searchsorted(mapped.events["position"].to_numpy(), file_starts))
            self.seen |= mapped.seen
            self.unusable = sorted({*self.unusable, *mapped.unusable})
            self._anomalies["broken"] += mapped.broken
            self._voided.append(mapped.voided)
            if len(self._store.vocabularies["event"].codes) > limits.EVENT_NAMES:
                raise PlaytypeError(
                    f"The log has more event names than the limit of {limits.EVENT_NAMES:,}. Is "
                    f"{self._mapper.mapping.event!r} the right column? If its names hold ids or numbers, cut "
                    "those off, as in event = \"split_part(name, ':', 1)\"."
                )

    def arrange(self) -> None:
        """Checks that enough of the log is usable, puts it in order, and writes the account."""
        self._check_share()
        for plan in self._store.arrange(self._clock, np.concatenate(self._voided)):
            self.count += int(plan.bounds[-1])
            self._leave_out(plan.left_out)
            self._anomalies += plan.anomalies
            self.timed |= plan.anomalies.get("untimed", plan.bounds[-1]) < plan.bounds[-1]
        if "session_order" in self._mapper.keys:
            self.session_order = "given"
        elif self._clock and self.timed:
            self.session_order = "clock"
        for (_, reason), position in sorted(self._first.items()):
            if reason not in self.examples:
                source, place, text = locate(self._sources, position)
                self.examples[reason] = _example(source, place, text)
                self.places[reason] = f"{self._public_name(source)}, {place}"
        if not self.count:
            reasons = "; ".join(f"{reason}, as in {example}" for reason, example in self.examples.items())
            raise PlaytypeError(f"No events are left in {listing(map(str, self._sources), 3)}: {reasons}")
        self.notices += [*self._file_notices(), *self._order_notices(), *self._spelling_notices()]

    def _public_name(self, source: Source) -> str:
        """Returns a file's name, unless it has a player's id in it."""
        if not source.file:
            return str(source)
        name = source.file.plain.name
        named_after = "file.stem" in self._mapper.inputs_of(self._mapper.keys["player"])
        is_private = named_after or any(player in name for player in self._store.names["player"])
        return "a player's file" if is_private else name

    def _leave_out(self, left_out: dict[str, NDArray[np.int64]]) -> None:
        for reason, positions in left_out.items():
            self.left_out[reason] = self.left_out.get(reason, 0) + len(positions)
            positions = np.sort(positions)
            files, firsts, counts = np.unique(positions >> ROW_BITS, return_index=True, return_counts=True)
            for file, first, count in np.column_stack([files, positions[firsts], counts]).tolist():
                self._unused[file, reason] += count
                self._first[file, reason] = min(first, self._first.get((file, reason), first))

    def _check_share(self) -> None:
        faults: dict[int, Counter[str]] = defaultdict(Counter)
        for (file, reason), count in self._unused.items():
            if reason not in _HARMLESS:
                faults[file][reason] = count
        lost, allowed = sum(reasons.total() for reasons in faults.values()), self._mapper.mapping.max_left_out
        for file, reasons in sorted(faults.items()):
            unusable, total = reasons.total(), reasons.total() + self._kept[file]
            many = (
                unusable > _FEW
                or lost >= self._kept.sum()
                or lost > max(_FEW, allowed * (lost + self._kept.sum()))
            )
            if many and (unusable > allowed * total or not self._kept.any()):
                reason = reasons.most_common(1)[0][0]
                example = _example(*locate(self._sources, self._first[file, reason]))
                raise PlaytypeError(
                    f"{unusable:,} of the {total:,} events in {self._sources[file]} cannot be used, "
                    f"most of them for "
                    f"this reason: {reason}. The first is {example}\n{self._advice(reason)} To go on without "
                    f"them, raise max_left_out under [log] in the study file (it is {allowed:g})."
                )

    def _advice(self, reason: str) -> str:
        key = next(
            (key for key in ("player", "event", "time") if reason.startswith((f"no {key}", f"{key} is"))),
            None,
        )
        if key:
            source = getattr(self._mapper.mapping, key)
            return f"The {key} is read from {source!r}; --{key} names another column or an expression."
        if reason.endswith("is not a number"):
            return "Mend the values, or clean them under [log.columns], as with \"replace(x, ',', '.')\"."
        if reason == WRONG_WIDTH:
            return "Put quotes around cells that hold the separator, such as numbers with decimal commas."
        return "Mend the file or the mapping."

    def _file_notices(self) -> Iterator[str]:
        files: Counter[str] = Counter()
        for source in self._sources:
            files.update(source.notices)
            if source.file and source.file.cut_off:
                files["is a compressed file that ends early; its whole events are used"] += 1
        for notice, count in sorted(files.items()):
            yield f"One file {notice}." if count == 1 else f"Each of {count:,} files {notice}."
        if CUT_OFF in self.left_out:
            events = _events(self.left_out[CUT_OFF])
            yield f"{events} cut off at the end of a file, as after a crash, and left out."

    def _order_notices(self) -> Iterator[str]:
        counts = {anomaly: _events(count) for anomaly, count in self._anomalies.items() if count}
        if "broken" in counts:
            yield f"{counts['broken']} logged with broken JSON, whose fields count as missing."
        if "time" in self._mapper.keys and not self.timed:
            yield "No event has a time, so events go in the order of the input."
        elif "untimed" in counts:
            yield f"{counts['untimed']} logged with no time; each stays after the event above it."
        if "against the clock" in counts:
            events = counts["against the clock"]
            yield f"{events} earlier by the clock than the event before; the order column decides."
        if "out of time order" in counts and not self._clock:
            yield (
                f"{counts['out of time order']} out of time order, and sorted. If the time starts again in "
                'each game or level, name the session, or set order = "file.position".'
            )

    def _spelling_notices(self) -> Iterator[str]:
        for key in ("segment", "event", "player"):
            names = pa.array(self._store.names[key], pa.string())
            alike = pc.replace_substring(pc.utf8_lower(names), " ", "").dictionary_encode().indices.to_numpy()
            counts = np.bincount(alike)
            if counts.max(initial=0) > 1:
                one, other = names.filter(alike == counts.argmax())[:2].to_pylist()
                example = "" if key == "player" else f", such as {one!r} and {other!r}"
                yield (
                    f"Some {key} names differ only in case or spaces{example}, and count as different. "
                    f"To join them, map the {key} with lower() or replace()."
                )


def _events(count: int) -> str:
    return "1 event was" if count == 1 else f"{count:,} events were"


def _example(source: Source, place: str, text: str) -> str:
    shown = "".join(letter if letter.isprintable() else " " for letter in text[:_EXAMPLE_LENGTH])
    return f"{source}, {place}: {shown}{'...' if len(text) > _EXAMPLE_LENGTH else ''}"
