"""A log's events, read once and stored on this machine."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from playtype.common.errors import PlaytypeError
from playtype.common.parallel import ahead
from playtype.logs import limits
from playtype.logs.batch import Batch
from playtype.logs.formats.source import Source
from playtype.logs.left_out import EventAccount, TableSummary, as_runs, events_were
from playtype.logs.mapping.mapper import Mapper
from playtype.logs.mapping.positions import locate
from playtype.logs.ordering.event_store import EventStore, narrow_numbers
from playtype.logs.ordering.sorting import AGAINST_CLOCK, OUT_OF_ORDER, UNTIMED

_EXAMPLE_LENGTH = 300  # characters of a row that a message shows


class Events(EventAccount):
    """The events of a log. Use it in a ``with`` block, which frees its memory and scratch file."""

    def __init__(self, sources: Sequence[Source], mapper: Mapper, clock: bool) -> None:
        super().__init__([str(source) for source in sources], mapper, clock)
        self._sources = sources
        self._store = EventStore()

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

        def prepare(table: pa.Table) -> tuple[pa.Table, TableSummary]:
            mapped = self._mapper.map(table)
            return narrow_numbers(mapped.events), TableSummary.of(mapped)

        for events, summary in ahead(prepare, tables):
            self._store.add(events)
            self._add(summary)
            if len(self._store.vocabularies["event"].codes) > limits.EVENT_NAMES:
                raise PlaytypeError(
                    f"The log has more event names than the limit of {limits.EVENT_NAMES:,}. Is "
                    f"{self._mapper.mapping.event!r} the right column? If its names hold ids or numbers, cut "
                    "those off, as in event = \"split_part(name, ':', 1)\"."
                )

    def arrange(self) -> None:
        """Checks that enough of the log is usable, puts it in order, and completes the account."""
        self._check_share()
        anomalies: Counter[str] = Counter()
        for plan in self._store.arrange(self._clock, np.concatenate(self._voided)):
            self.count -= sum(map(len, plan.left_out.values()))
            self._leave_out(as_runs(plan.left_out))
            anomalies += plan.anomalies
        for (_, reason), position in sorted(self._first.items()):
            if reason not in self.examples:
                source, place, text = locate(self._sources, position)
                self.examples[reason] = _describe_row(source, place, text)
                self.places[reason] = f"{self._public_name(source)}, {place}"
        self._check_any_kept()
        self.notices += [*self._file_notices(), *self._mapping_notices()]
        self.notices += [*self._order_notices(anomalies), *self._spelling_notices()]

    def _example(self, position: int) -> str:
        return _describe_row(*locate(self._sources, position))

    def _public_name(self, source: Source) -> str:
        """Returns a file's name, unless it has a player's id in it."""
        if not source.file:
            return str(source)
        name = source.file.plain.name
        named_after = "file.stem" in self._mapper.inputs_of(self._mapper.keys["player"])
        is_private = named_after or any(player in name for player in self._store.names["player"])
        return "a player's file" if is_private else name

    def _file_notices(self) -> Iterator[str]:
        files: Counter[str] = Counter()
        for source in self._sources:
            files.update(source.notices)
            if source.file and source.file.cut_off:
                files["is a compressed file that ends early; its whole events are used"] += 1
        for notice, count in sorted(files.items()):
            yield f"One file {notice}." if count == 1 else f"Each of {count:,} files {notice}."

    def _order_notices(self, anomalies: Counter[str]) -> Iterator[str]:
        counts = {anomaly: events_were(count) for anomaly, count in anomalies.items()}
        if UNTIMED in counts:
            yield f"{counts[UNTIMED]} logged with no time; each stays after the event above it."
        if AGAINST_CLOCK in counts:
            events = counts[AGAINST_CLOCK]
            yield f"{events} earlier by the clock than the event before; the order column decides."
        if OUT_OF_ORDER in counts and not self._clock:
            yield (
                f"{counts[OUT_OF_ORDER]} out of time order, and sorted. If the time starts again in "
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


def _describe_row(source: Source, place: str, text: str) -> str:
    shown = "".join(letter if letter.isprintable() else " " for letter in text[:_EXAMPLE_LENGTH])
    return f"{source}, {place}: {shown}{'...' if len(text) > _EXAMPLE_LENGTH else ''}"
