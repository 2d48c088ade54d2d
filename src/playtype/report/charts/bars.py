"""Charts with a row for each thing compared: bars, estimates with intervals, and histograms."""

from collections.abc import Sequence
from dataclasses import dataclass

from playtype.report.charts.axis_scale import Scale
from playtype.report.charts.chart import LEFT, RIGHT, SMALL, Chart
from playtype.report.charts.colours import ACCENT, GRID, INK, MUTED, PAPER, Group
from playtype.report.charts.number_formats import amount, share

TOO_FEW = "too few to show"
_GAP = 8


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
    """Bars from zero. Each has its figure beside it, so there is no axis."""
    chart = Chart(title)
    scale = Scale.covering([0, *(row.value or 0 for row in rows)], LEFT, RIGHT)
    for row in rows:
        chart.label(row.name, row.text, bold=row.bold)
        chart.box(scale(0), scale(row.value or 0), chart.y, 11, row.colour)
        chart.y += 11 + _GAP
    return chart


def deviations(title: str, rows: Sequence[Row], reach: float, axis: str) -> Chart:
    """Bars to either side of a middle line, on a scale that ends at ``reach``."""
    chart = Chart(title)
    scale = Scale.covering([-reach, reach], LEFT, RIGHT)
    for row in rows:
        chart.label(row.name, row.text, bold=row.bold)
        chart.add("rect", under=True, x=LEFT, y=chart.y, width=RIGHT - LEFT, height=11, fill="#f1f2f5")
        chart.box(scale(0), scale(row.value or 0), chart.y, 11, row.colour)
        chart.line(scale(0), chart.y - 2, scale(0), chart.y + 13, INK)
        chart.y += 11 + _GAP
    chart.axis(scale, "")
    for x, anchor, text in ((LEFT, "start", "← less"), (RIGHT, "end", "more →")):
        chart.text(text, x, chart.y + 12, text_anchor=anchor, font_size=SMALL, fill=MUTED)
    chart.note(axis, scale(0), "middle")
    return chart


def estimates(
    title: str,
    rows: Sequence[Row],
    axis: str,
    *,
    cover: Sequence[float] = (),
    mark: float | None = None,
    percent: bool = False,
) -> Chart:
    """A dot and an interval for each row. ``mark`` is a value to compare them with, such as chance."""
    chart = Chart(title)
    values = [value for row in rows for value in (row.value, *(row.interval or ())) if value is not None]
    values += [*cover, *([] if mark is None else [mark])]
    scale = Scale.covering(values, LEFT + 6, RIGHT - 6, margin=0 if percent else 0.05, percent=percent)
    for row in rows:
        chart.label(row.name, row.text, bold=row.bold)
        y = chart.y + 7
        chart.line(scale.start, y, scale.end, y, GRID)
        if mark is not None:
            chart.line(scale(mark), y - 8, scale(mark), y + 8, INK, 1.5)
        if row.interval:
            chart.line(scale(row.interval[0]), y, scale(row.interval[1]), y, row.colour, 3)
        if row.value is not None:
            chart.add(
                "circle", cx=scale(row.value), cy=y, r=6, fill=row.colour, stroke=PAPER, stroke_width=1.5
            )
        chart.y += 14 + _GAP
    chart.axis(scale, axis)
    return chart


def spreads(
    title: str, groups: Sequence[Group], means: Sequence[float | None], sds: Sequence[float | None]
) -> Chart:
    rows = [
        Row(group, None, TOO_FEW)
        if mean is None or sd is None
        else Row(group, mean, f"{amount(mean)} ± {amount(sd)}", (mean - sd, mean + sd))
        for group, mean, sd in zip(groups, means, sds, strict=True)
    ]
    return estimates(title, rows, "average, and one standard deviation each way")


def paired_bars(title: str, names: Sequence[str], shares: Sequence[tuple[Group, Sequence[float]]]) -> Chart:
    """For each name, a bar of each group's share."""
    chart = Chart(title)
    chart.y -= 6
    chart.key([group for group, _ in shares])
    chart.y += 4
    scale = Scale.covering([0, *(part for _, parts in shares for part in parts)], LEFT, RIGHT - 44)
    for place, name in enumerate(names):
        chart.label(name)
        for group, parts in shares:
            end = scale(parts[place])
            chart.box(LEFT, end, chart.y, 10, group.colour)
            chart.text(share(parts[place]), end + 4, chart.y + 9, font_size=11, fill=MUTED)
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
    """Each row's counts between ``edges``, as tall as its own fullest bin, with a pointer at its value.

    ``names`` label the bins, in place of round numbers along the axis.
    """
    chart = Chart(title)
    whole = all(edge % 1 == 0.5 for edge in edges)
    scale = Scale.covering(edges, LEFT + 4, RIGHT - 4, percent=percent, whole=whole)
    for row, counts in rows:
        chart.label(row.name, row.text)
        chart.y += 26
        chart.line(scale.start, chart.y, scale.end, chart.y, GRID)
        for low, high, players in zip(edges, edges[1:], counts, strict=False):
            if players:
                height, x = max(1, 26 * players / max(counts)), scale(low)
                chart.box(x + 0.5, max(scale(high) - 0.5, x + 2), chart.y - height, height, row.colour)
        if row.value is not None:
            chart.add("path", d=f"M{scale(row.value):.1f} {chart.y + 1:.1f}l4 6h-8z", fill=INK)
        chart.y += 3 + _GAP
    middles = [
        (scale((low + high) / 2), name) for low, high, name in zip(edges, edges[1:], names, strict=False)
    ]
    chart.axis(scale, axis, middles)
    return chart
