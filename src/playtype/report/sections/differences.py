"""The charts and tables of who plays which way, and of how they fare."""

from collections.abc import Iterator, Sequence

from playtype.report.charts.bars import TOO_FEW, Row, estimates, spreads
from playtype.report.charts.colours import Group, group_named
from playtype.report.charts.number_formats import amount, count, decimal, p_value
from playtype.report.exhibits import Exhibit
from playtype.report.table import Column, Shaded, Table
from playtype.strategies.summary import Comparison, Outcome, OutcomeFigures, StrategiesSummary


def difference_exhibits(found: StrategiesSummary, groups: Sequence[Group]) -> Iterator[Exhibit]:
    named = {f"attribute-{place}": one for place, one in enumerate(found["attributes"], 1)}
    for name, one in (named | ({"label": found["label"]} if found["label"] else {})).items():
        if any(mean is not None for mean in one["means"]):
            yield name, spreads(f"{one['name']}, by strategy", groups, one["means"], one["sds"])
        elif any(any(row) for row in one["counts"]):
            yield name, _counts(one, groups)
    if found["attributes"]:
        yield "attribute-tests", _tests(found["attributes"])
    if any(one["pairs"] for one in found["attributes"]):
        yield "attribute-pairs", _pairs(found["attributes"], groups)
    if found["outcome"]:
        yield from _outcome(found["outcome"], groups)


def _counts(attribute: Comparison, groups: Sequence[Group]) -> Table:
    columns = [Column(level, count, missing="·") for level in attribute["levels"]]
    rows = [
        (
            group,
            *(Shaded(cell, cell / total, group.colour) if cell and total else cell for cell in cells),
            total,
        )
        for group, cells, total in zip(groups, attribute["counts"], attribute["players"], strict=True)
    ]
    columns = [Column("Strategy"), *columns, Column("Players", count, missing="·")]
    return Table(f"{attribute['name']}, by strategy", columns, rows)


def _tests(attributes: Sequence[Comparison]) -> Table:
    columns = {
        "name": Column("Attribute"),
        "kind": Column("Kind"),
        "test": Column("Test"),
        "statistic": Column("Statistic", amount),
        "p": Column("p", p_value),
        "p_corrected": Column("Corrected p", p_value),
        "effect": Column("Effect", decimal),
        "effect_name": Column("Measure of effect"),
    }
    return Table.of("Tests of the differences between strategies", columns, attributes)


def _pairs(attributes: Sequence[Comparison], groups: Sequence[Group]) -> Table:
    columns = [Column("Attribute"), Column("Strategy"), Column("Against")]
    columns += [Column("t", decimal), Column("df", amount), Column("p", p_value)]
    rows = [
        (
            one["name"],
            *(group_named(n, groups) for n in (pair["first"], pair["second"])),
            pair["t"],
            pair["df"],
            pair["p"],
        )
        for one in attributes
        for pair in one["pairs"]
    ]
    return Table("The paper's tests of each pair: Welch, one-tailed, uncorrected", columns, rows)


def _outcome(outcome: Outcome, groups: Sequence[Group]) -> Iterator[Exhibit]:
    name = outcome["name"]
    kinds: list[tuple[str, str, OutcomeFigures]] = [("outcome", "as measured", outcome["raw"])]
    if outcome["adjusted"]:
        kinds.append(("outcome-adjusted", f"allowing for {outcome['baseline']}", outcome["adjusted"]))
    cover = [end for *_, figures in kinds for interval in figures["intervals"] for end in interval or ()]
    columns = [Column("Strategy"), Column("Players", count)]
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
