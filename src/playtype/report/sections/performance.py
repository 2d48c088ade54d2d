"""The charts and tables of a model's test on new players."""

from collections.abc import Iterator, Sequence

from playtype.analysis.summary import Accuracy, EarlyPoint, Scatter, SettingResult, ValidationSummary
from playtype.common.text import counted
from playtype.model.votes import UNDECIDED
from playtype.report.charts.bars import Row, bars
from playtype.report.charts.chart import Chart
from playtype.report.charts.colours import ACCENT, FAINT, Group, group_named
from playtype.report.charts.number_formats import count, decimal, p_value, share
from playtype.report.charts.xy import Series, lines, scatter
from playtype.report.exhibits import Exhibit
from playtype.report.sections.rules import against_chance, confusion, score_row
from playtype.report.table import Column, Table
from playtype.stats.intervals import Score

_INTERVAL = Column("95% interval", share, "interval")


def validation_exhibits(summary: ValidationSummary, classes: Sequence[Group]) -> Iterator[Exhibit]:
    yield "verdicts", _verdicts(summary["verdicts"], classes)
    performance = summary["performance"]
    chance = performance["chance"] if performance else None
    if performance:
        score = _balanced(performance)
        if score:
            rows = [score_row("The model", score, ours=True)]
            yield "accuracy", against_chance("The model against chance", rows, performance["chance"])
        table = performance["confusion"]
        yield "confusion", confusion(classes, [row[:-1] for row in table], [row[-1] for row in table])
    yield from _settings("settings", "Each setting", summary["settings"], classes, chance)
    yield from _settings("combinations", "Combinations of settings", summary["combinations"], classes, chance)
    if len(summary["by_segments"]) > 1:
        yield from _early(summary["by_segments"], chance)
    for plot in summary["plots"]:
        if plot["x"]:
            yield plot["name"].replace("_", "-"), _scatter(plot, classes)


def _verdicts(verdicts: Sequence[int], classes: Sequence[Group]) -> Chart:
    groups = [*classes, group_named(UNDECIDED, ())] if verdicts[-1] else classes
    rows = [
        Row(group, players, f"{share(players / (sum(verdicts) or 1))} · {counted(players, 'player')}")
        for group, players in zip(groups, verdicts, strict=False)
    ]
    return bars("What the model calls the new players", rows)


def _balanced(accuracy: Accuracy | None) -> Score | None:
    """Returns the balanced accuracy with its interval, if there is one."""
    if not accuracy or accuracy["balanced_accuracy"] is None or not accuracy["interval"]:
        return None
    return Score(balanced_accuracy=accuracy["balanced_accuracy"], interval=accuracy["interval"])


def _settings(
    file: str, title: str, settings: Sequence[SettingResult], classes: Sequence[Group], chance: float | None
) -> Iterator[Exhibit]:
    if not settings:
        return
    scores = [(one, _balanced(one["accuracy"])) for one in settings]
    rows = [score_row(_name(one), score, ours=one["shipped"]) for one, score in scores if score]
    if rows and chance is not None:
        yield file, against_chance(title, rows, chance)
    yield f"{file}-table", _settings_table(title, settings, classes)
    margins = [{**one["margin"], "name": _name(one)} for one in settings if one["margin"]]
    if margins:
        columns = {
            "name": Column("Setting"),
            "pearson": Column("Pearson's r", decimal),
            "pearson_p": Column("p of r", p_value),
            "spearman": Column("Spearman's ρ", decimal),
            "spearman_p": Column("p of ρ", p_value),
        }
        heading = f"{title}: score against the questionnaire's margin"
        yield f"{file}-margin", Table.of(heading, columns, margins)


def _name(setting: SettingResult) -> str:
    return f"{setting['name']} (the model's own)" if setting["shipped"] else setting["name"]


def _settings_table(title: str, settings: Sequence[SettingResult], classes: Sequence[Group]) -> Table:
    """Returns each setting's accuracy or, where there are no labels, its counts of verdicts."""
    scored = [(_name(one), one["accuracy"]) for one in settings if one["accuracy"]]
    if not scored:
        columns = [Column("Setting"), *(Column(one, count) for one in classes), Column("Undecided", count)]
        verdicts = [(_name(one), *one["verdicts"]) for one in settings]
        return Table(f"{title}: players given each verdict", columns, verdicts)
    columns = [Column("Setting"), *(Column(group, share) for group in classes)]
    columns += [Column("Balanced", share), _INTERVAL]
    columns += [Column("Plain", share), Column("95% interval (plain)", share, "interval")]
    rows = []
    for name, found in scored:
        balanced = found["balanced_accuracy"], found["interval"]
        plain = found["accuracy"], found["accuracy_interval"]
        rows.append((name, *found["class_accuracy"], *balanced, *plain, found["bias"], found["undecided"]))
    return Table(f"{title}: accuracy", [*columns, Column("Bias", decimal), Column("Ties", count)], rows)


def _early(points: Sequence[EarlyPoint], chance: float | None) -> Iterator[Exhibit]:
    axis = "Segments seen"
    columns = {
        "segments": Column(axis, count),
        "reached": Column("Players who got that far", count),
        "agreement": Column("Already final", share),
    }
    scores = [(point["segments"], _balanced(point["accuracy"])) for point in points]
    scored = [(seen, score["balanced_accuracy"], *score["interval"]) for seen, score in scores if score]
    if scored:
        segments, balanced, low, high = zip(*scored, strict=True)
        right = Series(Group("Right, with the 95% interval", ACCENT), segments, balanced, low, high)
        title = "Accuracy as play goes on"
        yield "early-accuracy", lines(title, [right], axis, "Balanced accuracy", mark=chance, percent=True)
        columns |= {"balanced_accuracy": Column("Balanced accuracy", share), "interval": _INTERVAL}
    segments, agreement = zip(*((point["segments"], point["agreement"]) for point in points), strict=True)
    final = Series(Group("Verdict already the final one", FAINT), segments, agreement)
    title = "When the verdict settles"
    yield "early-agreement", lines(title, [final], axis, "Share of players", mark=None, percent=True)
    records = ({**point, **(point["accuracy"] or {})} for point in points)
    yield "early-table", Table.of("The verdict after each segment", columns, records)


def _scatter(plot: Scatter, classes: Sequence[Group]) -> Chart:
    points: dict[str, list[tuple[float, float]]] = {group.name: [] for group in classes}
    for x, y, name in zip(plot["x"], plot["y"], plot["group"], strict=True):
        points.setdefault(name, []).append((x, y))
    clouds = [
        Series(group_named(name, classes), [x for x, _ in members], [y for _, y in members])
        for name, members in points.items()
    ]
    diagonal = plot["name"] == "target_other"
    return scatter(plot["title"], clouds, plot["x_title"], plot["y_title"], diagonal=diagonal)
