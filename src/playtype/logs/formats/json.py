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
from playtype.logs.formats import source
from playtype.logs.formats.files import File
from playtype.logs.formats.json_documents import event_lists, events_in, reshape
from playtype.logs.formats.source import BLOCK_RECORDS, CUT_OFF, FAULT, RECORD, ROW, Pick, TextSource

NOT_JSON = "not a JSON object"
_SAMPLE_LINES = 20  # lines that show whether a file has one record on each
_SAMPLE_RECORDS = 5  # records of a document whose keys are given as its columns
_EXAMPLE_LENGTH = 200  # characters that are kept of a record that is cut off
_BETWEEN_VALUES = re.compile(r"(?:[\s,\[\0]|(?://|```)[^\n]*\n|```$)*")
_SCALAR = r'(?:"(?:[^"\\]|\\.)*+"|[\w.+-]+)'
_WRAPPER = re.compile(rf'(\{{(?:\s*{_SCALAR}\s*:\s*{_SCALAR}\s*,)*+\s*"\w+"\s*:)\s*\[(?=\s*\{{)')
_DECODER = json.JSONDecoder(strict=False)


def open_json(file: File, head: str) -> TextSource:
    """Returns the reader that suits a JSON file, going by its first lines."""
    lines = [line.strip() for line in islice(io.StringIO(head, newline=None), _SAMPLE_LINES)]
    records = []
    for line in lines:
        if line.startswith("{"):
            with suppress(ValueError, RecursionError):
                records.append(json.loads(line))
    in_document = any(line == "{" or line.endswith(("[", "},")) for line in lines)
    wraps_events = any(event_lists(record, alone=False) for record in records)
    if len(records) > 1 and "\n" in head and not in_document and not wraps_events:
        return JsonLines(file, list(dict.fromkeys(key for record in records for key in record)))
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
            while block := stream.read(source.BLOCK_BYTES):
                rest = stream.readline(limits.RECORD_BYTES)
                if len(rest) == limits.RECORD_BYTES:
                    raise self.file.too_long()
                table = self._split(block + rest, line)
                line += len(table)
                if not pc.all(pc.starts_with(table[RECORD], "{")).as_py():
                    table = _clean_lines(table)
                yield table

    def _split(self, block: bytes, line: int) -> pa.Table:
        """Returns a table with a row for each line of a block, without copying the text."""
        has_line_end = block.endswith(b"\n")
        ends = np.flatnonzero(np.frombuffer(block, np.uint8) == ord("\n")) + 1
        offsets = np.concatenate([[0], ends, [] if has_line_end else [len(block)]]).astype(np.int32)
        count = len(offsets) - 1
        cut_off = not has_line_end and _is_broken_object(block[offsets[-2] :])
        if cut_off:  # it may stop inside a character
            block = block[: offsets[-2]] + b"{"
            offsets[-1] = len(block)
        records = pa.StringArray.from_buffers(count, pa.py_buffer(offsets), pa.py_buffer(block))
        try:
            records.validate(full=True)
        except pa.ArrowInvalid:
            raise self.file.not_text() from None
        table = pa.table({RECORD: records, ROW: np.arange(line, line + count)})
        return table.append_column(FAULT, pa.array([None] * (count - 1) + [CUT_OFF])) if cut_off else table


def _is_broken_object(line: bytes) -> bool:
    try:
        return line.lstrip().startswith(b"{") and not isinstance(json.loads(line), dict)
    except (ValueError, RecursionError):
        return True


def _clean_lines(table: pa.Table) -> pa.Table:
    """Drops blank lines and comments, and marks as a fault every other line that is no object."""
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
        texts = [text for text, fault in islice(self._records(), _SAMPLE_RECORDS) if not fault]
        return list(dict.fromkeys(key for text in texts for key in json.loads(text, strict=False)))

    def tables(self, pick: Pick = list) -> Iterator[pa.Table]:
        records = self._records()
        done = 0
        while block := list(islice(records, BLOCK_RECORDS)):
            texts, faults = (pa.array(column, pa.string()) for column in zip(*block, strict=True))
            yield pa.table({RECORD: texts, ROW: np.arange(done, done + len(block)), FAULT: faults})
            done += len(block)

    def locate(self, row: int) -> tuple[str, str]:
        return f"record {row + 1:,}", " ".join(next(islice(self._records(), row, None))[0].split())

    def _records(self) -> Iterator[tuple[str, str | None]]:
        with self.file.utf8() as stream:
            try:
                yield from _Scanner(self.file, io.TextIOWrapper(stream, encoding="utf-8")).records()
            except RecursionError:
                raise self.file.too_deep() from None


class _Scanner:
    """Steps through JSON values, and into a wrapper that is too large to load or is cut off."""

    def __init__(self, file: File, stream: io.TextIOBase) -> None:
        self._file, self._stream = file, stream
        self._text = ""  # the part of the file that is in memory
        self._at = 0  # the position in that text
        self._line = 1  # the line on which that text starts
        self._shared: dict[str, Any] | None = None  # inside a wrapper, the values that it gives each event
        self._first = True  # whether no value has been read yet

    def records(self) -> Iterator[tuple[str, str | None]]:
        """Yields each record's text, and the reason that it is unusable, if it is."""
        while self._skip():
            if self._text[self._at] == "]":
                self._close_list()
                continue
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                if self._read_more() or self._enter_wrapper():
                    continue
                self._check_cut_off(error)
                yield self._text[self._at : self._at + _EXAMPLE_LENGTH], CUT_OFF
                return
            text = self._text[self._at : end]
            self._at = end
            alone = self._first and not self._skip()
            self._first = False
            if not isinstance(value, dict):
                yield text, NOT_JSON
            elif self._shared or event_lists(value, alone):
                for event in events_in(value, self._shared or {}, alone):
                    yield json.dumps(event), None
            else:
                events = reshape(value) if alone else []
                for event in events:
                    yield json.dumps(event), None
                if not events:
                    yield text, None

    def _skip(self) -> bool:
        """Moves to the next value. Returns false at the end of the file."""
        while True:
            self._at = _BETWEEN_VALUES.match(self._text, self._at).end()  # type: ignore[union-attr]
            if self._at < len(self._text):
                return True
            if not self._read_more():
                return False

    def _read_more(self) -> bool:
        """Doubles the text that is waiting. Returns false at the end of the file, or at the size limit."""
        waiting = len(self._text) - self._at
        more = self._stream.read(max(waiting, 1 << 16)) if waiting < limits.RECORD_BYTES else ""
        if more:
            self._line += self._text.count("\n", 0, self._at)
            self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)

    def _enter_wrapper(self) -> bool:
        """Moves to the first event of a wrapper that starts the file. Returns false if there is none."""
        match = _WRAPPER.match(self._text, self._at) if self._first else None
        if match:
            with suppress(ValueError):
                self._shared = dict(list(json.loads(match[1] + "0}").items())[:-1])
                self._at = match.end()
                self._first = False
                return True
        return False

    def _close_list(self) -> None:
        self._at += 1
        if self._shared is not None:  # what is left of the wrapper is no record
            self._read_more()
            rest = '{"":0' + self._text[self._at :]  # given a start, it parses as an object
            with suppress(ValueError):
                trailing, end = _DECODER.raw_decode(rest)
                if not event_lists(trailing, alone=True):
                    self._text, self._at = rest, end
                    self._shared = None

    def _check_cut_off(self, error: json.JSONDecodeError) -> None:
        """Raises unless the end of the file is what caused a syntax error."""
        before, after = self._text[self._at : error.pos].rstrip(), self._text[error.pos :]
        # Where a string may start, the decoder stops at its opening quote only if it is never closed.
        in_open_string = after.startswith('"') and before[-1:] in ("", "{", "[", ",", ":")
        if not in_open_string and re.search(r"[{}]", after):
            place = f"{self._file}, line {self._line + error.lineno - 1:,}"
            raise PlaytypeError(f"{place}: this is not JSON ({error.msg}). Mend that line.")
        if len(self._text) - self._at >= limits.RECORD_BYTES:
            raise self._file.too_long()
