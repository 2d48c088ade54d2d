"""The charts and tables of play over time: game length, trends, and changes of type."""

from collections.abc import Iterator, Sequence

from playtype.analysis.summary import (
    GameLength,
    LengthGroup,
    Overview,
    Trend,
    Trends,
    TypeChanges,
    ValidationSummary,
)
from playtype.common.text import counted
from playtype.report.charts.bars import Row, bars, histograms
from playtype.report.charts.chart import Chart
from playtype.report.charts.colours import EVERYONE, FAINT, Group, group_named
from playtype.report.charts.number_formats import amount, count, decimal
from playtype.report.charts.xy import Series, lines
from playtype.report.exhibits import Exhibit
from playtype.report.table import CORRECTED_P, PLAYERS, Column, Table


def play_exhibits(summary: Overview | ValidationSummary, classes: Sequence[Group]) -> Iterator[Exhibit]:
    if summary["game_length"]:
        yield from _game_length(summary["game_length"], classes)
    if summary["trends"]:
        yield from _trends(summary["trends"], classes)
    if summary["type_changes"]:
        yield from _changes(summary["type_changes"], classes)


def _game_length(length: GameLength, classes: Sequence[Group]) -> Iterator[Exhibit]:
    everyone = EVERYONE, length["everyone"]
    records = [{**length["everyone"], "by": None, "name": EVERYONE}]
    compared = {"label": length["by_label"], "prediction": length["by_prediction"]}
    for by, comparison in compared.items():
        if comparison:
            groups = [(group_named(one["name"], classes), one) for one in comparison["groups"]]
            records += [{**one, "by": by, "name": group} for group, one in groups]
            chart = _lengths(f"Game length, by {by}", [*groups, everyone], length["bins"])
            yield f"game-length-by-{by}", chart
    if not any(compared.values()):
        yield "game-length", _lengths("Game length", [everyone], length["bins"])
    columns = {
        "name": Column("Group"),
        "by": Column("By"),
        "players": PLAYERS,
        "games": Column("Games", count),
        "mean": Column("Mean", amount),
        "sd": Column("SD", amount),
        "between": Column("Variance between players", amount),
        "within": Column("Variance within players", amount),
    }
    yield "game-lengths", Table.of("Segments in a game", columns, records)


def _lengths(title: str, groups: Sequence[tuple[Group, LengthGroup]], bins: Sequence[str]) -> Chart:
    rows = [(Row(group, None, f"{amount(one['mean'])} on average"), one["shares"]) for group, one in groups]
    return histograms(title, rows, range(len(bins) + 1), "segments in a game", names=bins)


def _series(trend: Trend, classes: Sequence[Group]) -> Series:
    points = trend["points"]
    first, last = (trend["intercept"] + trend["slope"] * points[end]["number"] for end in (0, -1))
    numbers = [point["number"] for point in points]
    means = [point["mean"] for point in points]
    low = [point["mean"] - point["error"] for point in points]
    high = [point["mean"] + point["error"] for point in points]
    return Series(group_named(trend["label"], classes), numbers, means, low, high, (first, last))


def _trends(trends: Trends, classes: Sequence[Group]) -> Iterator[Exhibit]:
    records = []
    for place, panel in enumerate(trends["panels"], 1):
        series = [_series(trend, classes) for trend in panel["trends"]]
        chart = lines(panel["title"], series, panel["axis"], trends["score"], mark=0, percent=False)
        yield f"trend-{place}", chart
        for trend in panel["trends"]:
            records.append({**trend, "over": panel["over"], "label": group_named(trend["label"], classes)})
    columns = {
        "over": Column("Over"),
        "label": Column("Group"),
        "players": PLAYERS,
        "slope": Column("Slope", amount),
        "p": CORRECTED_P,
    }
    if trends["difficulty"]:
        columns["difficulty_correlation"] = Column(f"Correlation with {trends['difficulty']}", decimal)
    yield "trends", Table.of("The trend lines", columns, records)


def _changes(changes: TypeChanges, classes: Sequence[Group]) -> Iterator[Exhibit]:
    mixed = changes["players"] - changes["steady"] - changes["changed"]
    counts = {"One type throughout": changes["steady"], "Mixed": mixed, "Changed type": changes["changed"]}
    rows = [Row(name, players, counted(players, "player")) for name, players in counts.items()]
    by_chance = changes["expected"]
    rows.append(Row("Would seem to change by chance", by_chance, f"about {round(by_chance):,}", fill=FAINT))
    yield "type-changes", bars("Do players keep their type?", rows)
    if changes["moves"]:
        moves = [
            (group_named(move["early"], classes), group_named(move["late"], classes), move["players"])
            for move in changes["moves"]
        ]
        yield "moves", Table("Changes of type", [Column("From"), Column("To"), PLAYERS], moves)
