"""Fitting text into a chart. SVG does not wrap text, so its width is estimated, on the generous side."""

import re
import unicodedata
from functools import cache
from itertools import accumulate

FONT = "Arial, Helvetica, 'Liberation Sans', sans-serif"
_BOLD = 1.1  # how much wider bold text is
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_BREAKS = re.compile(r"(?<=[ _/])|(?<=\w-)")


@cache
def _ems(letter: str) -> float:
    if letter in "ijl'|":
        return 0.24
    if letter in " .,:;!/()[]ftrI-":
        return 0.32
    if letter in "mwMW@%…—" or unicodedata.east_asian_width(letter) in "WF":
        return 1.02 if letter <= "\uffff" else 1.3
    if letter.isascii():
        return 0.75 if letter.isupper() or letter == "&" else 0.57
    return 0.85 if letter.isupper() else 0.68


def xml_safe(text: str) -> str:
    return _NOT_IN_XML.sub("\ufffd", text)


def width(text: str, size: float, bold: bool = False) -> float:
    return sum(map(_ems, text)) * size * (_BOLD if bold else 1)


def _fitting_start(text: str, ems: float) -> str:
    """Returns as much of the text as fits, but at least a letter."""
    return text[: max(1, sum(used <= ems for used in accumulate(map(_ems, text[:400]))))]


def wrap(text: str, room: float, size: float, *, most: int = 3, bold: bool = False) -> list[str]:
    """Breaks text into lines. What is too long loses its middle, as names often differ only at the end."""
    ems = room / size / (_BOLD if bold else 1)
    lines: list[str] = []
    rest = " ".join(text.split())
    while (line := _fitting_start(rest, ems)) != rest:
        if len(lines) == most - 1:
            head = _fitting_start(rest, ems / 2 - 1) if most == 1 else ""
            tail = _fitting_start(rest[::-1], ems - width(head, 1) - 1.1)[::-1]
            return [*lines, f"{head}…{tail}"]
        breaks = [found.start() for found in _BREAKS.finditer(line) if found.start() > len(line) / 3]
        cut = breaks[-1] if breaks else len(line)
        lines.append(rest[:cut].rstrip())
        rest = rest[cut:].lstrip()
    return [*lines, rest]
