"""JSON: a record on each line, an array of records, or documents that wrap lists of them."""

import io
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from playtype.common.errors import PlaytypeError
from playtype.logs import limits
from playtype.logs.formats.files import File
from playtype.logs.formats.json_documents import events_in, reshaped, wrapped
from playtype.logs.formats.source import (
    BLOCK_BYTES,
    BLOCK_ROWS,
    CUT_OFF,
    FAULT,
    RECORD,
    ROW,
    Pick,
    TextSource,
)

NOT_JSON = "not a JSON object"
_BETWEEN = re.compile(r"(?:[\s,\[\0]|(?://|```)[^\n]*\n|```$)*")
_SCALAR = r'(?:"(?:[^"\\]|\\.)*+"|[\w.+-]+)'
_WRAPPER = re.compile(rf'(\{{(?:\s*{_SCALAR}\s*:\s*{_SCALAR}\s*,)*+\s*"\w+"\s*:)\s*\[(?=\s*\{{)')
_DECODER = json.JSONDecoder(strict=False)


def open_json(file: File, head: str) -> TextSource:
    """The reader that suits a JSON file, going by its first lines."""
    lines = [line.strip() for line in islice(io.StringIO(head, newline=None), 20)]
    records = []
    for line in lines:
        with suppress(ValueError, RecursionError):
            records.append(json.loads(line) if line.startswith("{") else None)
    objects = [record for record in records if isinstance(record, dict)]
    several = len(objects) > 1 and not any(line in ("[", "{") or line.endswith(("[", "},")) for line in lines)
    if several and "\n" in head and not any(wrapped(record, alone=False) for record in objects):
        return JsonLines(file, list(dict.fromkeys(key for record in objects for key in record)))
    return JsonDocuments(file)


class JsonLines(TextSource):
    """One record on each line. The lines are only split here; their fields are taken out later."""

    def __init__(self, file: File, keys: list[str]) -> None:
        super().__init__(file)
        self._keys = keys

    def columns(self) -> list[str]:
        return self._keys

    def tables(self, pick: Pick = list) -> Iterator[pa.Table]:
        line = 1
        with self.file.utf8() as stream:
            while block := stream.read(BLOCK_BYTES):
                rest = stream.readline(limits.RECORD_BYTES)
                if len(rest) == limits.RECORD_BYTES:
                    raise self.file.too_long()
                table = self._split(block + rest, line)
                line += len(table)
                if not pc.all(pc.starts_with(table[RECORD], "{")).as_py():
                    table = _with_odd_lines(table)
                yield table

    def _split(self, block: bytes, line: int) -> pa.Table:
        whole = block.endswith(b"\n")
        ends = np.flatnonzero(np.frombuffer(block, np.uint8) == ord("\n")) + 1
        offsets = np.concatenate([[0], ends, [] if whole else [len(block)]]).astype(np.int32)
        count = len(offsets) - 1
        cut = not whole and not _is_json(block[offsets[-2] :])
        if cut:  # it may stop inside a character
            block = block[: offsets[-2]] + b"{"
            offsets[-1] = len(block)
        records = pa.StringArray.from_buffers(count, pa.py_buffer(offsets), pa.py_buffer(block))
        try:
            records.validate(full=True)
        except pa.ArrowInvalid:
            raise self.file.not_text() from None
        table = pa.table({RECORD: records, ROW: np.arange(line, line + count)})
        return table.append_column(FAULT, pa.array([None] * (count - 1) + [CUT_OFF])) if cut else table


def _is_json(line: bytes) -> bool:
    try:
        return not line.lstrip().startswith(b"{") or json.loads(line) is not None
    except (ValueError, RecursionError):
        return False


def _with_odd_lines(table: pa.Table) -> pa.Table:
    """Drop blank lines and comments, and mark what else is no object."""
    table = table.filter(pc.not_equal(table[RECORD], "\n"))
    records = pc.utf8_trim(table[RECORD], " \t\r\n\ufeff\0\x1a\x1e")
    faults = pc.if_else(pc.starts_with(records, "{"), pa.scalar(None, pa.string()), NOT_JSON)
    if FAULT in table.column_names:
        faults = pc.coalesce(table[FAULT], faults)
    table = pa.table({RECORD: records, ROW: table[ROW], FAULT: faults})
    return table.filter(pc.invert(pc.match_substring_regex(records, "^($|#|//|```)")))


class JsonDocuments(TextSource):
    """Records anywhere in a file, which is read a piece at a time. Its rows are numbered from 0."""

    def columns(self) -> list[str]:
        records = [json.loads(text, strict=False) for text, fault in islice(self._records(), 5) if not fault]
        return list(dict.fromkeys(key for record in records for key in record))

    def tables(self, pick: Pick = list) -> Iterator[pa.Table]:
        records, done = self._records(), 0
        while block := list(islice(records, BLOCK_ROWS // 4)):
            texts, faults = (pa.array(column, pa.string()) for column in zip(*block, strict=True))
            yield pa.table({RECORD: texts, ROW: np.arange(done, done + len(block)), FAULT: faults})
            done += len(block)

    def locate(self, row: int) -> tuple[str, str]:
        return f"record {row + 1:,}", " ".join(next(islice(self._records(), row, None))[0].split())

    def _records(self) -> Iterator[tuple[str, str | None]]:
        with self.file.utf8() as stream:
            try:
                yield from _Scanner(self, io.TextIOWrapper(stream, encoding="utf-8")).records()
            except RecursionError:
                raise PlaytypeError(
                    f"{self} nests deeper than the limit of {limits.NESTING} levels."
                ) from None


class _Scanner:
    """Steps through JSON values, and into a wrapper that is too large to load or is cut off."""

    def __init__(self, source: TextSource, stream: io.TextIOBase) -> None:
        self._source, self._stream = source, stream
        self._text, self._at, self._line = "", 0, 1
        self._shared: dict[str, Any] | None = None
        self._first = True

    def records(self) -> Iterator[tuple[str, str | None]]:
        while self._skip():
            if self._text[self._at] == "]":
                self._close_list()
                continue
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                if self._more() or self._enter_wrapper():
                    continue
                self._check_cut_off(error)
                yield self._text[self._at :][:200], CUT_OFF
                return
            text, self._at = self._text[self._at : end], end
            alone, self._first = self._first and not self._skip(), False
            if not isinstance(value, dict):
                yield text, NOT_JSON
            elif self._shared or wrapped(value, alone):
                yield from (
                    (json.dumps(event), None) for event in events_in(value, self._shared or {}, alone)
                )
            elif alone and (events := reshaped(value)):
                yield from ((json.dumps(event), None) for event in events)
            else:
                yield text, None

    def _skip(self) -> bool:
        """Move to the next value; false at the end of the file."""
        while True:
            self._at = _BETWEEN.match(self._text, self._at).end()  # type: ignore[union-attr]
            if self._at < len(self._text):
                return True
            if not self._more():
                return False

    def _more(self) -> bool:
        waiting = len(self._text) - self._at
        more = self._stream.read(max(waiting, 1 << 16)) if waiting < limits.RECORD_BYTES else ""
        if more:
            self._line += self._text.count("\n", 0, self._at)
            self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)

    def _enter_wrapper(self) -> bool:
        match = _WRAPPER.match(self._text, self._at) if self._first else None
        if match:
            with suppress(ValueError):
                self._shared = dict(list(json.loads(match[1] + "0}").items())[:-1])
                self._at, self._first = match.end(), False
                return True
        return False

    def _close_list(self) -> None:
        self._at += 1
        if self._shared is not None:  # what is left of the wrapper is no record
            self._more()
            rest = '{"":0' + self._text[self._at :]
            with suppress(ValueError):
                trailing, end = _DECODER.raw_decode(rest)
                if not wrapped(trailing, alone=True):
                    self._text, self._at, self._shared = rest, end, None

    def _check_cut_off(self, error: json.JSONDecodeError) -> None:
        at_end = error.msg.startswith("Unterminated") or not re.search(r"[{}]", self._text[error.pos :])
        if at_end and len(self._text) - self._at >= limits.RECORD_BYTES:
            raise self._source.file.too_long()
        if not at_end:
            line = self._line + error.lineno - 1
            raise PlaytypeError(
                f"{self._source}, line {line:,}: this is not JSON ({error.msg}). Mend that line."
            )
