"""Charts with a row for each thing compared: bars, estimates with intervals, and histograms."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from playtype.report.charts.axis_scale import Scale
from playtype.report.charts.chart import LEFT, MARGIN, RIGHT, SMALL, TINY, Chart
from playtype.report.charts.colours import ACCENT, GRID, INK, MUTED, PAPER, Group
from playtype.report.charts.number_formats import amount, share

TOO_FEW = "too few to show"
_BAR, _HISTOGRAM, _GAP = 11, 26, 8  # heights: of a bar, of the fullest bin, and between rows


@dataclass(frozen=True)
class Row:
    name: str | Group
    value: float | None
    text: str
    """Printed at the right of the name."""
    interval: Sequence[float] | None = None
    fill: str = ACCENT
    """For a row that is not named by a group."""
    bold: bool = False

    @property
    def colour(self) -> str:
        return self.name.colour if isinstance(self.name, Group) else self.fill


def bars(title: str, rows: Sequence[Row]) -> Chart:
    """Draws bars from zero. Each has its figure beside it, so there is no axis."""
    chart = Chart(title)
    scale = Scale([0, *(row.value or 0 for row in rows)], LEFT, RIGHT)
    for row in rows:
        chart.label(row.name, row.text, bold=row.bold)
        chart.box(scale(0), scale(row.value or 0), chart.y, _BAR, row.colour)
        chart.y += _BAR + _GAP
    return chart


def deviations(title: str, rows: Sequence[Row], reach: float, axis: str) -> Chart:
    """Draws bars to either side of a middle line, on a scale that ends at ``reach``."""
    chart = Chart(title)
    scale = Scale([-reach, reach], LEFT, RIGHT)
    for row in rows:
        chart.label(row.name, row.text, bold=row.bold)
        chart.add("rect", under=True, x=LEFT, y=chart.y, width=RIGHT - LEFT, height=_BAR, fill="#f1f2f5")
        chart.box(scale(0), scale(row.value or 0), chart.y, _BAR, row.colour)
        chart.line(scale(0), chart.y - 2, scale(0), chart.y + _BAR + 2, INK)
        chart.y += _BAR + _GAP
    chart.axis(scale, "", scale.ticks())
    for x, anchor, text in ((LEFT, "start", "← less"), (RIGHT, "end", "more →")):
        chart.text(text, x, chart.y + 12, text_anchor=anchor, font_size=SMALL, fill=MUTED)
    chart.note(axis, scale(0), "middle")
    return chart


def estimates(
    title: str, rows: Sequence[Row], axis: str, *, cover: Sequence[float] = (), chance: float | None = None
) -> Chart:
    """Draws a dot and an interval for each row. With ``chance``, they are percentages, and it is marked."""
    chart = Chart(title)
    values = [value for row in rows for value in (row.value, *(row.interval or ())) if value is not None]
    scale = Scale([*values, *cover], LEFT + 6, RIGHT - 6, margin=MARGIN if chance is None else 0)
    for row in rows:
        chart.label(row.name, row.text, bold=row.bold)
        y = chart.y + 7
        chart.line(scale.start, y, scale.end, y, GRID)
        if chance is not None:
            chart.line(scale(chance), y - 8, scale(chance), y + 8, INK, 1.5)
        if row.interval:
            chart.line(scale(row.interval[0]), y, scale(row.interval[1]), y, row.colour, 3)
        if row.value is not None:
            x = scale(row.value)
            chart.add("circle", cx=x, cy=y, r=6, fill=row.colour, stroke=PAPER, stroke_width=1.5)
        chart.y += 14 + _GAP
    chart.axis(scale, axis, scale.ticks(percent=chance is not None))
    return chart


def spreads(
    title: str, groups: Sequence[Group], means: Sequence[float | None], sds: Sequence[float | None]
) -> Chart:
    """Draws each group's mean and standard deviation."""
    rows = []
    for group, mean, sd in zip(groups, means, sds, strict=True):
        if mean is None or sd is None:
            rows.append(Row(group, None, TOO_FEW))
        else:
            rows.append(Row(group, mean, f"{amount(mean)} ± {amount(sd)}", (mean - sd, mean + sd)))
    return estimates(title, rows, "average, and one standard deviation each way")


def paired_bars(title: str, names: Sequence[str], shares: Sequence[tuple[Group, Sequence[float]]]) -> Chart:
    """Draws, for each name, a bar of each group's share."""
    chart = Chart(title)
    chart.y -= 6
    chart.key([group for group, _ in shares])
    chart.y += 4
    scale = Scale([0, *(part for _, parts in shares for part in parts)], LEFT, RIGHT - 44)
    for place, name in enumerate(names):
        chart.label(name)
        for group, parts in shares:
            end = scale(parts[place])
            chart.box(LEFT, end, chart.y, 10, group.colour)
            chart.text(share(parts[place]), end + 4, chart.y + 9, font_size=TINY, fill=MUTED)
            chart.y += 12
        chart.y += 4
    return chart


def histograms(
    title: str,
    rows: Sequence[tuple[Row, Sequence[float]]],
    edges: Sequence[float],
    axis: str = "",
    *,
    percent: bool = False,
    names: Sequence[str] = (),
) -> Chart:
    """Draws each row's counts between ``edges``, as tall as its own fullest bin, with a pointer at its value.

    ``names`` label the bins, in place of round numbers along the axis.
    """
    chart = Chart(title)
    scale = Scale(edges, LEFT + 4, RIGHT - 4)
    for row, counts in rows:
        chart.label(row.name, row.text)
        chart.y += _HISTOGRAM
        chart.line(scale.start, chart.y, scale.end, chart.y, GRID)
        for (low, high), players in zip(pairwise(edges), counts, strict=False):
            if players:
                height, x = max(1, _HISTOGRAM * players / max(counts)), scale(low)
                chart.box(x + 0.5, max(scale(high) - 0.5, x + 2), chart.y - height, height, row.colour)
        if row.value is not None:
            chart.add("path", d=f"M{scale(row.value):.1f} {chart.y + 1:.1f}l4 6h-8z", fill=INK)
        chart.y += 3 + _GAP
    middles = [scale((low + high) / 2) for low, high in pairwise(edges)]
    named = list(zip(middles, names, strict=False))
    whole = all(edge % 1 == 0.5 for edge in edges)  # The bins are centred on whole numbers.
    chart.axis(scale, axis, named or scale.ticks(percent=percent, whole=whole))
    return chart
