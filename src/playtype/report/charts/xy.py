"""Charts with two axes: clouds of players, and lines."""

import cmath
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, cycle
from statistics import median
from xml.etree.ElementTree import SubElement

from playtype.report.charts.axis_scale import Scale
from playtype.report.charts.chart import LEFT, MARGIN, RIGHT, SMALL, Chart
from playtype.report.charts.colours import GRID, INK, MUTED, PAPER, Group
from playtype.report.charts.lettering import width

# Circle, square, triangle, diamond and inverted triangle, of about one area, around the pen's position.
_SHAPES = (
    "m-3.3 0a3.3 3.3 0 1 0 6.6 0a3.3 3.3 0 1 0-6.6 0",
    "m-3-3h6v6h-6z",
    "m0-4.4 4.2 7.4h-8.4z",
    "m0-4.2 4.2 4.2-4.2 4.2-4.2-4.2z",
    "m0 4.4 4.2-7.4h-8.4z",
)
_GOLDEN_ANGLE = 2.39996
_WIDEST_FAN = 12  # the radius within which players on one spot are spread
_CROWDED = 400  # more points than this are drawn fainter
_BADGE_GAP = 24  # the least distance between the centres of two badges


@dataclass(frozen=True)
class Series:
    group: Group
    x: Sequence[float]
    y: Sequence[float]
    low: Sequence[float] = ()
    high: Sequence[float] = ()
    """A band around ``y``."""
    trend: tuple[float, float] | None = None
    """A straight line's heights at the first and last ``x``."""


def _y_axis(chart: Chart, ys: Sequence[float], title: str, height: int, percent: bool) -> tuple[Scale, float]:
    """Draws the vertical axis, and returns its scale and where the horizontal one can start."""
    chart.note(f"↑ {title}")
    top = chart.y + 10
    chart.y = top + height
    up = Scale(ys, chart.y, top, margin=0 if percent else MARGIN)
    ticks = up.ticks(percent=percent)
    start = LEFT + 6 + max((width(text, SMALL) for _, text in ticks), default=0)
    for y, text in ticks:
        chart.line(start, y, RIGHT, y, GRID)
        chart.text(text, start - 6, y + 4, text_anchor="end", font_size=SMALL, fill=MUTED)
    return up, start


def _dashed(chart: Chart, x: float, y: float, x2: float, y2: float, colour: str = MUTED) -> None:
    chart.line(x, y, x2, y2, colour, 1.2).set("stroke-dasharray", "5 4")


def _draw_points(chart: Chart, clouds: Sequence[Series], across: Scale, up: Scale) -> None:
    """Draws each player. Rules give few different scores, so those on one spot are fanned out in a spiral."""
    spots = [[complex(round(across(x)), round(up(y))) for x, y in zip(c.x, c.y, strict=True)] for c in clouds]
    crowds = Counter(chain.from_iterable(spots))
    opacity = 0.5 if crowds.total() > _CROWDED else 0.8
    drawn: Counter[complex] = Counter()
    for cloud, cloud_spots, shape in zip(clouds, spots, cycle(_SHAPES)):
        marks = chart.add("g", fill=cloud.group.colour, fill_opacity=opacity)
        for spot in cloud_spots:
            spacing = min(3.6, _WIDEST_FAN / crowds[spot] ** 0.5)
            point = spot + cmath.rect(spacing * drawn[spot] ** 0.5, _GOLDEN_ANGLE * drawn[spot])
            drawn[spot] += 1
            SubElement(marks, "path", d=f"M{point.real:.1f} {point.imag:.1f}{shape}")


def _draw_badges(chart: Chart, clouds: Sequence[Series], across: Scale, up: Scale) -> None:
    """Draws each cloud's badge at its median. One that would cover another moves towards the far edge."""
    taken: list[complex] = []
    for cloud in (cloud for cloud in clouds if cloud.x):
        spot = complex(across(median(cloud.x)), up(median(cloud.y)))
        step = 2 if spot.real < RIGHT / 2 else -2
        while any(abs(spot - other) < _BADGE_GAP for other in taken):
            spot += step
        taken.append(spot)
        chart.add("circle", cx=spot.real, cy=spot.imag, r=11.5, fill=INK)
        chart.badge(cloud.group, spot.real, spot.imag, 10)


def player_map(title: str, clouds: Sequence[Series], x_title: str, y_title: str) -> Chart:
    """Draws players on axes without units, with each group's number at its middle."""
    chart = Chart(title)
    chart.note(f"↑ {y_title}")
    top, chart.y = chart.y + 4, chart.y + 364
    chart.add("rect", x=LEFT, y=top, width=RIGHT - LEFT, height=chart.y - top, fill="none", stroke=GRID)
    across = Scale((x for cloud in clouds for x in cloud.x), LEFT + 14, RIGHT - 14)
    up = Scale((y for cloud in clouds for y in cloud.y), chart.y - 14, top + 14)
    _draw_points(chart, clouds, across, up)
    if len(clouds) > 1:
        _draw_badges(chart, clouds, across, up)
    chart.y += 4
    chart.note(f"{x_title} →", RIGHT, "end")
    chart.key([cloud.group for cloud in clouds])
    return chart


def scatter(title: str, clouds: Sequence[Series], x_title: str, y_title: str, *, diagonal: bool) -> Chart:
    """Draws a scatter plot. Dashed lines mark zero or, with ``diagonal``, where the two values are equal."""
    chart = Chart(title)
    xs, ys = [x for cloud in clouds for x in cloud.x], [y for cloud in clouds for y in cloud.y]
    if diagonal:
        xs = ys = xs + ys
    up, start = _y_axis(chart, ys, y_title, 260, percent=False)
    across = Scale(xs, start, RIGHT, margin=MARGIN)
    if diagonal:
        _dashed(chart, across.start, up.start, across.end, up.end)
    if not diagonal and across.low < 0 < across.high:
        _dashed(chart, across(0), up.start, across(0), up.end)
    if not diagonal and up.low < 0 < up.high:
        _dashed(chart, across.start, up(0), across.end, up(0))
    _draw_points(chart, clouds, across, up)
    chart.axis(across, x_title, across.ticks())
    chart.key([cloud.group for cloud in clouds])
    return chart


def lines(
    title: str, series: Sequence[Series], x_title: str, y_title: str, *, mark: float | None, percent: bool
) -> Chart:
    """Draws values over 1, 2, 3... ``mark`` is a level to compare them with. Percentages span 0 to 100."""
    chart = Chart(title)
    heights = [y for one in series for y in (*one.y, *one.low, *one.high, *(one.trend or ()))]
    if percent:
        heights += [0, 1]
    up, start = _y_axis(chart, heights if mark is None else [*heights, mark], y_title, 200, percent)
    across = Scale((x for one in series for x in one.x), start, RIGHT, margin=0.04)
    if mark is not None:
        _dashed(chart, across.start, up(mark), across.end, up(mark), INK)
    for one in series:
        _draw_curve(chart, one, across, up)
    chart.axis(across, x_title, across.ticks(whole=True))
    chart.key([one.group for one in series])
    return chart


def _draw_curve(chart: Chart, series: Series, across: Scale, up: Scale) -> None:
    def path(heights: Sequence[float]) -> list[str]:
        return [f"{across(x):.1f},{up(y):.1f}" for x, y in zip(series.x, heights, strict=True)]

    colour = series.group.colour
    if series.low:
        outline = " ".join(path(series.low) + path(series.high)[::-1])
        chart.add("polygon", under=True, points=outline, fill=colour, fill_opacity=0.16)
    if series.trend:
        first, last = series.trend
        line = chart.line(across(series.x[0]), up(first), across(series.x[-1]), up(last), colour, 1.5)
        line.set("stroke-dasharray", "2 3")
    chart.add("polyline", points=" ".join(path(series.y)), fill="none", stroke=colour, stroke_width=2)
    for x, y in zip(series.x, series.y, strict=True):
        chart.add("circle", cx=across(x), cy=up(y), r=3.5, fill=colour, stroke=PAPER)
