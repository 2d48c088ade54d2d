"""The charts and tables of a model's test on new players."""

from collections.abc import Iterator, Sequence

from playtype.analysis.summary import EarlyPoint, Performance, Scatter, SettingResult, ValidationSummary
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

_INTERVAL = Column("95% interval", share, "interval")


def validation_exhibits(summary: ValidationSummary, classes: Sequence[Group]) -> Iterator[Exhibit]:
    yield "verdicts", _verdicts(summary["verdicts"], classes)
    performance = summary["performance"]
    if performance:
        yield from _performance(performance, classes)
    chance = performance["chance"] if performance else None
    for name in ("settings", "combinations"):
        yield from _settings(name, summary[name], classes, chance)
    if len(summary["by_segments"]) > 1:
        yield from _early(summary["by_segments"], chance)
    for plot in summary["plots"]:
        if plot["x"]:
            yield plot["name"].replace("_", "-"), _scatter(plot, classes)


def _verdicts(verdicts: Sequence[int], classes: Sequence[Group]) -> Chart:
    groups = [*classes, *[group_named(UNDECIDED, ())] * bool(verdicts[-1])]
    rows = [
        Row(group, players, f"{share(players / (sum(verdicts) or 1))} · {counted(players, 'player')}")
        for group, players in zip(groups, verdicts, strict=False)
    ]
    return bars("What the model calls the new players", rows)


def _performance(performance: Performance, classes: Sequence[Group]) -> Iterator[Exhibit]:
    score, interval = performance["balanced_accuracy"], performance["interval"]
    if score is not None and interval:
        row = score_row("The model", {"balanced_accuracy": score, "interval": interval}, ours=True)
        yield "accuracy", against_chance("The model against chance", [row], performance["chance"])
    table = performance["confusion"]
    yield "confusion", confusion(classes, [row[:-1] for row in table], [row[-1] for row in table])


def _settings(
    name: str, settings: Sequence[SettingResult], classes: Sequence[Group], chance: float | None
) -> Iterator[Exhibit]:
    if not settings:
        return
    title = "Each setting" if name == "settings" else "Combinations of settings"
    names = [one["name"] + " (the model's own)" * one["shipped"] for one in settings]
    rows = [
        score_row(label, {"balanced_accuracy": score, "interval": found["interval"]}, ours=one["shipped"])
        for label, one in zip(names, settings, strict=True)
        if (found := one["accuracy"])
        and (score := found["balanced_accuracy"]) is not None
        and found["interval"]
    ]
    if rows and chance is not None:
        yield name, against_chance(title, rows, chance)
    yield f"{name}-table", _settings_table(title, names, settings, classes)
    if linked := [
        (label, one["margin"]) for label, one in zip(names, settings, strict=True) if one["margin"]
    ]:
        columns = {
            "name": Column("Setting"),
            "pearson": Column("Pearson's r", decimal),
            "pearson_p": Column("p of r", p_value),
            "spearman": Column("Spearman's ρ", decimal),
            "spearman_p": Column("p of ρ", p_value),
        }
        records = ({**margin, "name": label} for label, margin in linked)
        yield (
            f"{name}-margin",
            Table.of(f"{title}: score against the questionnaire's margin", columns, records),
        )


def _settings_table(
    title: str, names: Sequence[str], settings: Sequence[SettingResult], classes: Sequence[Group]
) -> Table:
    named = list(zip(names, settings, strict=True))
    scored = [(name, found) for name, one in named if (found := one["accuracy"])]
    if not scored:
        columns = [
            Column("Setting"),
            *(Column(group, count) for group in classes),
            Column("Undecided", count),
        ]
        return Table(
            f"{title}: players given each verdict", columns, ((n, *one["verdicts"]) for n, one in named)
        )
    columns = [
        Column("Setting"),
        *(Column(group, share) for group in classes),
        Column("Balanced", share),
        _INTERVAL,
    ]
    columns += [
        Column("Plain", share),
        Column("95% interval (plain)", share, "interval"),
        Column("Bias", decimal),
        Column("Ties", count),
    ]
    rows = (
        (
            *(name, *found["class_accuracy"], found["balanced_accuracy"], found["interval"]),
            *(found["accuracy"], found["accuracy_interval"], found["bias"], found["undecided"]),
        )
        for name, found in scored
    )
    return Table(f"{title}: accuracy", columns, rows)


def _early(points: Sequence[EarlyPoint], chance: float | None) -> Iterator[Exhibit]:
    axis = "Segments seen"
    scored = [
        (point["segments"], score, *found["interval"])
        for point in points
        if (found := point["accuracy"])
        and (score := found["balanced_accuracy"]) is not None
        and found["interval"]
    ]
    if scored:
        seen, scores, low, high = zip(*scored, strict=True)
        series = Series(Group("Right, with the 95% interval", ACCENT), seen, scores, low, high)
        title = "Accuracy as play goes on"
        yield (
            "early-accuracy",
            lines(title, [series], axis, "Balanced accuracy", cover=(0, 1), mark=chance, percent=True),
        )
    agreement = [point["agreement"] for point in points]
    series = Series(
        Group("Verdict already the final one", FAINT), [point["segments"] for point in points], agreement
    )
    yield (
        "early-agreement",
        lines("When the verdict settles", [series], axis, "Share of players", cover=(0, 1), percent=True),
    )
    columns = {
        "segments": Column(axis, count),
        "reached": Column("Players who got that far", count),
        "agreement": Column("Already final", share),
    }
    if scored:
        columns |= {"balanced_accuracy": Column("Balanced accuracy", share), "interval": _INTERVAL}
    records = ({**point, **(point["accuracy"] or {})} for point in points)
    yield "early-table", Table.of("The verdict after each segment", columns, records)


def _scatter(plot: Scatter, classes: Sequence[Group]) -> Chart:
    points: dict[str, list[tuple[float, float]]] = {group.name: [] for group in classes}
    for x, y, name in zip(plot["x"], plot["y"], plot["group"], strict=True):
        points.setdefault(name, []).append((x, y))
    clouds = [
        Series(group_named(name, classes), [x for x, _ in theirs], [y for _, y in theirs])
        for name, theirs in points.items()
    ]
    return scatter(
        plot["title"], clouds, plot["x_title"], plot["y_title"], diagonal=plot["name"] == "target_other"
    )
