"""A chart: SVG that is drawn from the top down, and stands alone when it is saved.

All charts have one width, which a phone can show without scrolling, and grow downwards to fit their labels.
"""

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, tostring

from playtype.report.charts.axis_scale import Scale
from playtype.report.charts.colours import GRID, INK, MUTED, PAPER, Group
from playtype.report.charts.lettering import FONT, width, wrap, xml_safe

WIDTH, LEFT, RIGHT = 440, 8, 432
SIZE, SMALL, TINY = 13, 12, 11  # font sizes
MARGIN = 0.05  # the room at each end of an axis, as a share of its range
_BADGE_ROOM = 21  # from a badge's left edge to its name

Style = str | float


def _attributes(given: dict[str, Style]) -> dict[str, str]:
    return {
        name.replace("_", "-"): value if isinstance(value, str) else f"{round(value, 2):g}"
        for name, value in given.items()
    }


class Chart:
    """A drawing with a title. ``y`` is how far down it has been drawn."""

    def __init__(self, title: str) -> None:
        self.title = title
        self._under, self._over = Element("g"), Element("g")
        self.y = 4.0
        self._paragraph(title, LEFT, RIGHT, 14.5, bold=True)
        self.y += 10

    def add(self, tag: str, *, under: bool = False, **attributes: Style) -> Element:
        return SubElement(self._under if under else self._over, tag, _attributes(attributes))

    def text(self, text: str, x: float, y: float, **style: Style) -> None:
        self.add("text", under=False, x=x, y=y, **style).text = xml_safe(text)

    def line(self, x: float, y: float, x2: float, y2: float, colour: str, thick: float = 1) -> Element:
        under = colour == GRID
        return self.add("line", under=under, x1=x, y1=y, x2=x2, y2=y2, stroke=colour, stroke_width=thick)

    def box(self, x: float, x2: float, y: float, height: float, colour: str) -> None:
        self.add("rect", x=min(x, x2), y=y, width=abs(x2 - x), height=height, fill=colour)

    def badge(self, group: Group, x: float, y: float, radius: float = 8) -> None:
        """Draws the group's colour and mark, centred on a point."""
        self.add("circle", cx=x, cy=y, r=radius if group.mark else 6, fill=group.colour, stroke=PAPER)
        if group.mark:
            size = radius * 1.3
            style: dict[str, Style] = {"font_size": size, "font_weight": "bold", "fill": group.ink}
            self.text(group.mark, x, y + 0.36 * size, text_anchor="middle", **style)

    def _paragraph(self, text: str, x: float, end: float, size: float, *, bold: bool) -> None:
        for line in wrap(text, end - x, size, bold=bold):
            self.y += size + 3
            self.text(line, x, self.y - 3, font_size=size, font_weight="bold" if bold else "normal")

    def label(self, name: str | Group, value: str = "", x: float = LEFT, *, bold: bool = False) -> None:
        """Writes the heading of a row. It goes above the marks, where a long name has room."""
        if value:
            self.text(value, RIGHT, self.y + SIZE, text_anchor="end", font_size=SMALL, fill=MUTED)
        if isinstance(name, Group):
            self.badge(name, x + 8, self.y + 8.5)
            name, x = name.name, x + _BADGE_ROOM
        end = RIGHT - width(value, SMALL) - 10 if value else RIGHT
        self._paragraph(name, x, end, SIZE, bold=bold)
        self.y += 3

    def note(self, text: str, x: float = LEFT, anchor: str = "start") -> None:
        inset = 40 if anchor == "middle" else 0
        for line in wrap(text, RIGHT - LEFT - inset, SMALL):
            self.y += SMALL + 3
            self.text(line, x, self.y - 3, text_anchor=anchor, font_size=SMALL, fill=MUTED)

    def axis(self, scale: Scale, title: str, ticks: Sequence[tuple[float, str]]) -> None:
        """Draws a horizontal axis, below all else. A label that would run into the last is skipped."""
        self.line(scale.start, self.y, scale.end, self.y, MUTED)
        free = 0.0
        for x, text in ticks:
            self.line(x, self.y, x, self.y + 4, MUTED)
            half = width(text, SMALL) / 2
            centre = min(max(x, half + 1), WIDTH - half - 1)
            if centre - half >= free:
                self.text(text, centre, self.y + 17, text_anchor="middle", font_size=SMALL, fill=MUTED)
                free = centre + half + 6
        self.y += 22
        if title:
            self.note(title, WIDTH / 2, "middle")

    def key(self, groups: Sequence[Group]) -> None:
        """Names the colours, several to a line where they fit."""
        x: float = LEFT
        self.y += 6
        for group in groups:
            [name] = wrap(group.name, RIGHT - LEFT - _BADGE_ROOM, SMALL, most=1)
            if x > LEFT and x + _BADGE_ROOM + width(name, SMALL) > RIGHT:
                x, self.y = LEFT, self.y + 20
            self.badge(group, x + 8, self.y + 9)
            self.text(name, x + _BADGE_ROOM, self.y + 13, font_size=SMALL)
            x += _BADGE_ROOM + 14 + width(name, SMALL)
        self.y += 20

    def svg(self, simulated: bool) -> str:
        height = round(self.y) + (22 if simulated else 6)
        size = _attributes({"width": WIDTH, "height": height})
        style = _attributes({"font_family": FONT, "font_size": SIZE, "fill": INK, "role": "img"})
        frame = {"xmlns": "http://www.w3.org/2000/svg", "viewBox": f"0 0 {WIDTH} {height}"}
        root = Element("svg", size | style | frame)
        root.set("aria-label", xml_safe(self.title))
        SubElement(root, "rect", size, fill=PAPER)
        root.extend([self._under, self._over])
        if simulated:
            place = _attributes({"x": LEFT, "y": height - 5, "font_size": TINY, "font_style": "italic"})
            SubElement(root, "text", place, fill=MUTED).text = "Simulated players"
        return tostring(root, encoding="unicode")
