"""XML: an element for each event, whose attributes and children are its fields."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any

import pyarrow as pa
from lxml import etree

from playtype.common.errors import PlaytypeError
from playtype.logs import limits
from playtype.logs.formats.files import File
from playtype.logs.formats.source import BLOCK_RECORDS, CUT_OFF, FAULT, ROW, Pick, TextSource

_USUAL_TAGS = ("event", "logevent", "gameevent", "logentry", "entry", "record", "row")
_PROLOG = re.compile(rb"<\?xml\s[^>]*\?>|<!DOCTYPE[^>\[]*>|\xef\xbb\xbf")
_NO_ENTITIES = {"resolve_entities": False, "no_network": True, "load_dtd": False}
_OPTIONS = _NO_ENTITIES | {"remove_comments": True, "remove_pis": True}
_SAMPLE_EVENTS = 10  # events whose fields are given as the columns
_MAX_SIBLINGS = 50  # elements before an event that can give it fields
# The file is parsed inside a root of our own. So it may be several documents, or have no root,
# and it has no place in which to declare an entity.
_ROOT = b"<file>"


class Markup(TextSource):
    """An XML log. An event also has the attributes of the elements around it."""

    def __init__(self, file: File, head: str) -> None:
        super().__init__(file)
        if "<!ENTITY" in head:
            message = f"{file} declares XML entities, which are never expanded. Write their text out."
            raise PlaytypeError(message)
        self._tag, self._parent_tag = _find_event_tags(head)

    def columns(self) -> list[str]:
        names = {name: None for event in islice(self._events(1 << 12), _SAMPLE_EVENTS) for name in event}
        return [name for name in names if name not in (ROW, FAULT)]

    def tables(self, pick: Pick = list) -> Iterator[pa.Table]:
        events = self._events(1 << 16)
        while block := list(islice(events, BLOCK_RECORDS)):
            names = list({name: None for event in block for name in event if name != ROW})
            self.check_width(len(names))
            kept = [*pick(names), FAULT] if FAULT in names else pick(names)
            yield pa.Table.from_pylist(block, pa.schema(dict.fromkeys(kept, pa.string()) | {ROW: pa.int64()}))

    def _events(self, piece_bytes: int) -> Iterator[dict[str, Any]]:
        """Yields each event's fields. The file is parsed a piece at a time, and used events are freed."""
        if not self._tag and not self._parent_tag:
            return
        parser = etree.XMLPullParser(("start", "end"), tag=self._tag, **_OPTIONS)
        parent, shared = None, {}  # the last event's parent, and the fields that its events share
        depth = line = bytes_since_event = 0
        piece = b""
        try:
            for piece in self._pieces(piece_bytes):
                parser.feed(piece)
                bytes_since_event += len(piece)
                for action, element in parser.read_events():
                    outside = self._parent_tag and not depth
                    if outside and getattr(element.getparent(), "tag", "") != self._parent_tag:
                        continue
                    depth += 1 if action == "start" else -1
                    line = element.sourceline
                    if depth:
                        continue
                    if element.getparent() is not parent:
                        parent, shared = element.getparent(), self._surroundings(element)
                    event = {**shared, ROW: line}
                    if self._parent_tag:
                        event["tag"] = _name(element.tag)
                    self._add_fields(element, "", event)
                    yield event
                    bytes_since_event = 0
                    parent.remove(element)
                if bytes_since_event > limits.RECORD_BYTES:
                    raise self.file.too_long()
        except etree.XMLSyntaxError as error:
            raise PlaytypeError(f"{self} is not well-formed XML: {error.msg}. Mend that line.") from None
        if not _close(parser):
            self.notices.add("ends before its XML is closed; its whole events are used")
            if depth or re.search(rb"<\w[^>]*$", piece):
                yield {ROW: line if depth else line + 1, FAULT: CUT_OFF}

    def _pieces(self, piece_bytes: int) -> Iterator[bytes]:
        yield _ROOT
        with self.file.utf8() as stream:
            while piece := stream.read(piece_bytes):
                yield _PROLOG.sub(b"", piece + stream.readline(piece_bytes)).rstrip(b"\0")

    def _surroundings(self, event: Any) -> dict[str, str]:
        """Returns the attributes of the elements around an event, and the plain values before it."""
        fields: dict[str, str] = {}
        for inner in reversed([event, *event.iterancestors()][:-1]):
            outer = inner.getparent()
            for key, value in outer.items():
                vague = _name(key).lower() in ("id", "name", "number", "type")
                fields[f"{_name(outer.tag)}.{_name(key)}" if vague else _name(key)] = value
            for before in islice(outer, _MAX_SIBLINGS):
                if before is inner:
                    break
                if before.tag != inner.tag:
                    self._add_child(before, "", fields)
        return fields

    def _add_fields(self, element: Any, prefix: str, fields: dict[str, Any]) -> None:
        if prefix.count(".") > limits.NESTING:
            raise self.file.too_deep()
        for key, value in element.items():
            fields[prefix + _name(key)] = value
        if element.text and not element.text.isspace():
            fields[prefix[:-1] or "text"] = element.text
        for child in element:
            self._add_child(child, prefix, fields)

    def _add_child(self, child: Any, prefix: str, fields: dict[str, Any]) -> None:
        key, value = child.get("name") or child.get("key"), child.get("value", child.text)
        if key and value is not None and not len(child):
            fields[prefix + key] = value
        elif _name(child.tag).lower() in ("params", "parameters"):
            self._add_fields(child, prefix, fields)
        else:
            self._add_fields(child, f"{prefix}{_name(child.tag)}.", fields)


def _name(tag: str) -> str:
    return tag.rpartition("}")[2]


def _close(parser: Any) -> bool:
    """Ends the parse, and tells whether the file had closed all its elements."""
    try:
        parser.feed(b"</file>")
        parser.close()
    except etree.XMLSyntaxError:
        return False
    return True


def _find_event_tags(head: str) -> tuple[str | None, str | None]:
    """Returns the events' tag if it is a usual one, or else, second, the tag of the events' parent."""
    start = _ROOT + _PROLOG.sub(b"", head[: 1 << 16].encode())
    # An <event> that holds only text is an event's name, and not the event.
    event = re.search(rb"<(?:\w+:)?(event)(?:\s+[^\s>]|\s*>\s*<\w)", start, re.IGNORECASE)
    if event:
        return "{*}" + event[1].decode(), None
    root = etree.fromstring(start, etree.XMLParser(recover=True, **_OPTIONS))
    records = [element for element in root.iterdescendants(etree.Element) if len(element) or element.keys()]
    tags = {_name(element.tag).lower(): element.tag for element in records}
    for tag in _USUAL_TAGS:
        if tag in tags:
            return tags[tag], None
    parents = Counter(element.getparent() for element in records)
    return None, parents.most_common(1)[0][0].tag if parents else None
