"""The charts and tables of who plays which way, and of how they fare."""

from collections.abc import Iterator, Sequence

from playtype.report.charts.bars import TOO_FEW, Row, estimates, spreads
from playtype.report.charts.colours import Group, group_named
from playtype.report.charts.number_formats import amount, count, decimal, p_value
from playtype.report.exhibits import Exhibit
from playtype.report.table import CORRECTED_P, PLAYERS, Column, Shaded, Table
from playtype.strategies.summary import Comparison, Outcome, OutcomeFigures, StrategiesSummary


def difference_exhibits(summary: StrategiesSummary, groups: Sequence[Group]) -> Iterator[Exhibit]:
    named = {f"attribute-{place}": one for place, one in enumerate(summary["attributes"], 1)}
    if summary["label"]:
        named["label"] = summary["label"]
    for name, one in named.items():
        if any(mean is not None for mean in one["means"]):
            yield name, spreads(f"{one['name']}, by strategy", groups, one["means"], one["sds"])
        elif any(any(row) for row in one["counts"]):
            yield name, _counts(one, groups)
    if summary["attributes"]:
        yield "attribute-tests", _tests(summary["attributes"])
    if any(one["pairs"] for one in summary["attributes"]):
        yield "attribute-pairs", _pairs(summary["attributes"], groups)
    if summary["outcome"]:
        yield from _outcome(summary["outcome"], groups)


def _counts(attribute: Comparison, groups: Sequence[Group]) -> Table:
    rows = []
    for group, counts, total in zip(groups, attribute["counts"], attribute["players"], strict=True):
        cells = [Shaded(cell, cell / total, group.colour) if cell and total else cell for cell in counts]
        rows.append((group, *cells, total))
    figures = [Column(name, count, missing="·") for name in (*attribute["levels"], "Players")]
    return Table(f"{attribute['name']}, by strategy", [Column("Strategy"), *figures], rows)


def _tests(attributes: Sequence[Comparison]) -> Table:
    columns = {
        "name": Column("Attribute"),
        "kind": Column("Kind"),
        "test": Column("Test"),
        "statistic": Column("Statistic", amount),
        "p": Column("p", p_value),
        "p_corrected": CORRECTED_P,
        "effect": Column("Effect", decimal),
        "effect_name": Column("Measure of effect"),
    }
    return Table.of("Tests of the differences between strategies", columns, attributes)


def _pairs(attributes: Sequence[Comparison], groups: Sequence[Group]) -> Table:
    columns = [Column("Attribute"), Column("Strategy"), Column("Against")]
    columns += [Column("t", decimal), Column("df", amount), Column("p", p_value)]
    rows = []
    for attribute in attributes:
        for pair in attribute["pairs"]:
            first, second = group_named(pair["first"], groups), group_named(pair["second"], groups)
            rows.append((attribute["name"], first, second, pair["t"], pair["df"], pair["p"]))
    return Table("The paper's tests of each pair: Welch, one-tailed, uncorrected", columns, rows)


def _outcome(outcome: Outcome, groups: Sequence[Group]) -> Iterator[Exhibit]:
    name = outcome["name"]
    kinds: list[tuple[str, str, OutcomeFigures]] = [("outcome", "as measured", outcome["raw"])]
    if outcome["adjusted"]:
        kinds.append(("outcome-adjusted", f"allowing for {outcome['baseline']}", outcome["adjusted"]))
    cover = [end for *_, figures in kinds for interval in figures["intervals"] for end in interval or ()]
    columns = [Column("Strategy"), PLAYERS]
    cells: list[Sequence[object]] = [groups, outcome["players"]]
    for file, how, figures in kinds:
        rows = [
            Row(group, mean, TOO_FEW if mean is None else amount(mean), interval)
            for group, mean, interval in zip(groups, figures["means"], figures["intervals"], strict=True)
        ]
        if any(row.value is not None for row in rows):
            yield file, estimates(f"{name}, {how}", rows, "average, with its 95% interval", cover=cover)
        columns += [Column(f"Mean, {how}", amount), Column(f"95% interval, {how}", amount, "interval")]
        cells += [figures["means"], figures["intervals"]]
    if cover:
        yield "outcomes", Table(f"{name}, by strategy", columns, zip(*cells, strict=True))
