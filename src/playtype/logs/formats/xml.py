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
from playtype.logs.formats.source import BLOCK_ROWS, CUT_OFF, FAULT, ROW, Pick, TextSource

_USUAL_TAGS = ("event", "logevent", "gameevent", "logentry", "entry", "record", "row")
_PROLOG = re.compile(rb"<\?xml\s[^>]*\?>|<!DOCTYPE[^>\[]*>|\xef\xbb\xbf")
_SAFE = {
    "resolve_entities": False,
    "no_network": True,
    "load_dtd": False,
    "remove_comments": True,
    "remove_pis": True,
}
# The file is parsed inside a root of our own. So it may be several documents, or have no root,
# and it has no place in which to declare an entity.
_ROOT = b"<file>"


class Markup(TextSource):
    """An XML log. An event also has the attributes of the elements around it."""

    def __init__(self, file: File, head: str) -> None:
        super().__init__(file)
        if "<!ENTITY" in head:
            raise PlaytypeError(
                f"{file} declares XML entities, which are never expanded. Write their text out."
            )
        self._tag, self._holder = _find_events(head)

    def columns(self) -> list[str]:
        names = {name: None for event in islice(self._events(1 << 12), 10) for name in event}
        return [name for name in names if name not in (ROW, FAULT)]

    def tables(self, pick: Pick = list) -> Iterator[pa.Table]:
        events = self._events(1 << 16)
        while block := list(islice(events, BLOCK_ROWS // 4)):
            names = list({name: None for event in block for name in event if name != ROW})
            self.check_width(len(names))
            kept = dict.fromkeys([*pick(names), *({FAULT} & set(names))], pa.string())
            yield pa.Table.from_pylist(block, pa.schema({**kept, ROW: pa.int64()}))

    def _events(self, step: int) -> Iterator[dict[str, Any]]:
        if not self._tag and not self._holder:
            return
        parser = etree.XMLPullParser(("start", "end"), tag=None if self._holder else self._tag, **_SAFE)
        parent, shared = None, {}
        depth = line = waiting = 0
        piece = b""
        try:
            for piece in self._pieces(step):
                parser.feed(piece)
                waiting += len(piece)
                for action, element in parser.read_events():
                    if self._holder and not depth and getattr(element.getparent(), "tag", "") != self._holder:
                        continue
                    depth += 1 if action == "start" else -1
                    line = element.sourceline
                    if depth:
                        continue
                    if element.getparent() is not parent:
                        parent, shared = element.getparent(), self._surroundings(element)
                    event = {**shared, ROW: line}
                    if self._holder:
                        event["tag"] = _name(element.tag)
                    self._add_fields(element, "", event)
                    yield event
                    waiting = 0
                    parent.remove(element)
                if waiting > limits.RECORD_BYTES:
                    raise self.file.too_long()
        except etree.XMLSyntaxError as error:
            raise PlaytypeError(f"{self} is not well-formed XML: {error.msg}. Mend that line.") from None
        if not _closes(parser):
            self.notices.add("ends before its XML is closed; its whole events are used")
            if depth or re.search(rb"<\w[^>]*$", piece):
                yield {ROW: line + (not depth), FAULT: CUT_OFF}

    def _pieces(self, step: int) -> Iterator[bytes]:
        yield _ROOT
        with self.file.utf8() as stream:
            while piece := stream.read(step):
                yield _PROLOG.sub(b"", piece + stream.readline(step)).rstrip(b"\0")

    def _surroundings(self, event: Any) -> dict[str, str]:
        """The attributes of the elements around an event, and the plain values that come before it."""
        fields: dict[str, str] = {}
        for inner in reversed([event, *event.iterancestors()][:-1]):
            outer = inner.getparent()
            for key, value in outer.items():
                vague = _name(key).lower() in ("id", "name", "number", "type")
                fields[f"{_name(outer.tag)}.{_name(key)}" if vague else _name(key)] = value
            for before in islice(outer, 50):
                if before is inner:
                    break
                if before.tag != inner.tag:
                    self._add_child(before, "", fields)
        return fields

    def _add_fields(self, element: Any, prefix: str, fields: dict[str, Any]) -> None:
        if prefix.count(".") > limits.NESTING:
            raise PlaytypeError(f"{self} nests deeper than the limit of {limits.NESTING} levels.")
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


def _closes(parser: Any) -> bool:
    try:
        parser.feed(b"</file>")
        parser.close()
    except etree.XMLSyntaxError:
        return False
    return True


def _find_events(head: str) -> tuple[str | None, str | None]:
    """The events' tag if it is a usual one; or else the tag of the element whose children they are."""
    start = _ROOT + _PROLOG.sub(b"", head[: 1 << 16].encode())
    # An <event> that holds only text is an event's name, and not the event.
    if usual := re.search(rb"<(?:\w+:)?(event)(?:\s+[^\s>]|\s*>\s*<\w)", start, re.IGNORECASE):
        return "{*}" + usual[1].decode(), None
    root = etree.fromstring(start, etree.XMLParser(recover=True, **_SAFE))
    elements = [element for element in root.iter(etree.Element) if element is not root]
    tags = {_name(element.tag).lower(): element.tag for element in elements if len(element) or element.keys()}
    if usual_tags := [tags[tag] for tag in _USUAL_TAGS if tag in tags]:
        return usual_tags[0], None
    holders = Counter(element.getparent() for element in elements if len(element) or element.keys())
    return None, holders.most_common(1)[0][0].tag if holders else None
