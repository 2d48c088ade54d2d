"""A decision tree, drawn as an outline so that long conditions fit."""

from collections.abc import Sequence

from playtype.common.text import counted
from playtype.report.charts.chart import LEFT, RIGHT, SMALL, TINY, Chart
from playtype.report.charts.colours import FAINT, MUTED, Group, group_named
from playtype.report.charts.lettering import width, wrap
from playtype.report.charts.number_formats import count
from playtype.rules.summary import TreeNode, TreeSummary

_BAR, _MOST_INDENT = 84, 130  # widths: of a node's bar, and of the deepest node's indent
_NAME_ROOM = 60  # a verdict's name is written only in more room than this


def tree_chart(tree: TreeSummary, classes: Sequence[Group]) -> Chart:
    chart = Chart(f"One decision tree ({tree['learner']})")
    chart.y -= 6
    chart.key(classes)
    chart.y += 8
    indent = min(22, _MOST_INDENT / max(1, *(node["depth"] for node in tree["nodes"])))
    stems: dict[int, tuple[float, float]] = {}
    for node in tree["nodes"]:
        x = LEFT + indent * node["depth"]
        if node["parent"] is not None:
            stem, top = stems[node["parent"]]
            elbow = f"M{stem:.1f} {top:.1f}V{chart.y + 9:.1f}H{x - 3:.1f}"
            chart.add("path", d=elbow, fill="none", stroke=FAINT)
        chart.label(node["branch"] or "All players", counted(round(sum(node["counts"])), "player"), x)
        _draw_counts(chart, x, node, classes)
        stems[node["id"]] = x + indent / 4, chart.y + 12
        chart.y += 20
    return chart


def _draw_counts(chart: Chart, x: float, node: TreeNode, classes: Sequence[Group]) -> None:
    """Draws a bar split by class, the counts in the key's order, and a leaf's verdict."""
    start = x + _BAR + 8
    text = " / ".join(count(round(players, 1)) for players in node["counts"])
    # A marked badge is enough for a verdict, so its name gives way to the counts.
    verdict = group_named(node["label"], classes)
    reserved = 24 if verdict.mark or not node["leaf"] else 90
    [counts] = wrap(text, RIGHT - start - reserved, TINY, most=1)
    chart.text(counts, start, chart.y + 9, font_size=TINY, fill=MUTED)
    if node["leaf"]:
        chart.badge(verdict, RIGHT - 8, chart.y + 5)
        room = RIGHT - start - width(counts, TINY) - 28
        if room > _NAME_ROOM:
            [name] = wrap(verdict.name, room, SMALL, most=1, bold=True)
            chart.text(name, RIGHT - 20, chart.y + 9, text_anchor="end", font_size=SMALL, font_weight="bold")
    for group, players in zip(classes, node["counts"], strict=True):
        if players:
            length = _BAR * players / sum(node["counts"])
            chart.box(x, x + length, chart.y, 10, group.colour)
            x += length
