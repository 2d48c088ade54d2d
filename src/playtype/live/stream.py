"""Classifying a live stream of JSON lines, from many players at once."""

import json
import sqlite3
from collections.abc import Iterator
from io import BufferedIOBase
from typing import TextIO

from playtype.common.errors import PlaytypeError
from playtype.common.progress import logger
from playtype.events.values import as_text
from playtype.live.player import Verdict
from playtype.live.store import Store

MAX_LINE_BYTES = 2**20
_CHUNK_BYTES = 2**18


def classify_stream(store: Store, source: BufferedIOBase, sink: TextIO) -> int:
    """Answers each segment's end with a verdict, and returns the number of bad lines that were skipped.

    State is committed before the verdicts that rest on it are sent, and before waiting for more input.
    """
    number = skipped = 0
    try:
        for lines in _line_batches(source):
            answers = []
            for line in lines:
                number += 1
                try:
                    answers += _answers(store, line)
                except PlaytypeError as error:
                    skipped += 1
                    logger.warning(f"Skipped line {number}: {error}")
            store.commit()
            sink.writelines(answers)
            sink.flush()
        for name, verdict in store.verdicts():
            if verdict.provisional:
                # With saved state the segment may go on in the next run, so it has not ended.
                verdict.provisional = store.durable
                sink.write(_line(name, verdict))
    except sqlite3.Error as error:
        raise PlaytypeError(f"Cannot save the players' state after line {number}: {error}.") from None
    sink.flush()
    if skipped and not any(store.verdicts()):
        raise PlaytypeError("No line could be used. The stream needs one JSON object on each line.")
    return skipped


def _line_batches(source: BufferedIOBase) -> Iterator[list[bytes]]:
    """Yields the whole lines that each read brings. An overlong one is cut just past the limit."""
    pending = b""
    while chunk := source.read1(_CHUNK_BYTES):
        *lines, pending = (pending + chunk).split(b"\n")
        pending = pending[: MAX_LINE_BYTES + 1]
        yield lines
    yield [pending]


def _answers(store: Store, line: bytes) -> list[str]:
    """Gives a line's event to its player, and returns a line of JSON for each segment that it ends."""
    if len(line) > MAX_LINE_BYTES:
        raise PlaytypeError(f"it is longer than {MAX_LINE_BYTES >> 20} MB.")
    if not line.strip():
        return []
    try:
        event = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise PlaytypeError(f"it is not JSON ({error}).") from None
    name = as_text(event.get("player")) if isinstance(event, dict) else None
    if name is None:
        raise PlaytypeError('it is not an object with a "player".')
    ends, is_event = event.get("end_segment") is True, as_text(event.get("event")) is not None
    if not (ends or is_event):
        raise PlaytypeError('it has neither an "event" nor "end_segment": true.')
    with store.hold(name) as player:
        verdicts = [player.push(event) if is_event else None]
        if ends and player.verdict().provisional:
            verdicts.append(player.end_segment())
    return [_line(name, verdict) for verdict in verdicts if verdict]


def _line(name: str, verdict: Verdict) -> str:
    answer = {
        "player": name,
        "session": verdict.session,
        "segment": verdict.segment,
        "prediction": verdict.label,
        "score": verdict.score,
        "rules": verdict.rules,
        "provisional": verdict.provisional,
    }
    return json.dumps(answer) + "\n"
