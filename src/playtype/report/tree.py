"""A decision tree, drawn as an outline so that long conditions fit."""

from collections.abc import Sequence

from playtype.report.chart import LEFT, RIGHT, Chart
from playtype.report.colours import GREY, MUTED, Group, group_named
from playtype.report.lettering import wrap
from playtype.report.numbers import count, counted
from playtype.rules.summary import TreeSummary

_BAR = 110


def tree_chart(tree: TreeSummary, classes: Sequence[Group]) -> Chart:
    chart = Chart(f"One decision tree ({tree['learner']})")
    chart.y -= 6
    chart.key(classes)
    chart.y += 8
    indent = min(20, 130 / max(1, *(node["depth"] for node in tree["nodes"])))
    stems: dict[int, tuple[float, float]] = {}
    for node in tree["nodes"]:
        x = LEFT + indent * node["depth"]
        if node["parent"] is not None:
            stem, top = stems[node["parent"]]
            elbow = f"M{stem:.1f} {top:.1f}V{chart.y + 9:.1f}H{x - 3:.1f}"
            chart.add("path", d=elbow, fill="none", stroke=GREY, stroke_width=1.5)
        chart.label(node["branch"] or "All players", counted(round(sum(node["counts"])), "player"), x)
        _mixture(chart, x, node["counts"], classes)
        chart.y += 14
        stems[node["id"]] = x + min(6, indent / 3), chart.y - 2
        if node["leaf"]:
            chart.y += 2
            chart.label(group_named(node["label"], classes), x=x, bold=True)
        chart.y += 6
    return chart


def _mixture(chart: Chart, x: float, counts: Sequence[float], classes: Sequence[Group]) -> None:
    """A bar split by class, and the counts in the key's order."""
    start = x + _BAR + 8
    [text] = wrap(" / ".join(count(round(players, 1)) for players in counts), RIGHT - start, 11, most=1)
    chart.text(text, start, chart.y + 9, font_size=11, fill=MUTED)
    for group, players in zip(classes, counts, strict=True):
        if players:
            end = x + _BAR * players / sum(counts)
            chart.box(x, end, chart.y, 10, group.colour)
            x = end
