"""The charts and tables of how new players differ from those that a model was trained on."""

from collections.abc import Iterator

from playtype.analysis.summary import Drift, Shift
from playtype.report.charts.bars import paired_bars
from playtype.report.charts.chart import Chart
from playtype.report.charts.colours import ACCENT, GREY, Group
from playtype.report.charts.number_formats import amount, capital, count, p_value, share
from playtype.report.exhibits import Exhibit
from playtype.report.table import Column, Table

MOST_CHARTS = 6


def drift_exhibits(drift: Drift | None) -> Iterator[Exhibit]:
    if not drift:
        return
    whole = {"verdicts": drift["verdicts"], "labels": drift["labels"]}
    drifted = [shift for shift in drift["features"] if shift["drifted"]][:MOST_CHARTS]
    for name, shift in (*whole.items(), *enumerate(drifted, 1)):
        if shift:
            yield f"drift-{name}", _shift(shift)
    if drift["features"]:
        yield "feature-drift", _features(drift)
    if drift["rules"]:
        yield "rule-drift", _rules(drift)


def _shift(shift: Shift) -> Chart:
    shares = [(Group("In training", GREY), shift["training"]), (Group("Now", ACCENT), shift["new"])]
    return paired_bars(capital(shift["text"]), shift["bins"], shares)


def _features(drift: Drift) -> Table:
    columns = [
        Column("Feature"),
        Column("Drifted"),
        Column("Median, training", amount),
        Column("Median, now", amount),
    ]
    columns += [Column("Gap", share), Column("Corrected p", p_value), Column("In rules")]
    rows = (
        (
            *(shift["text"], shift["drifted"], *(shift["medians"] or (None, None))),
            *(shift["distance"], shift["p"], ", ".join(map(str, shift["rules"]))),
        )
        for shift in drift["features"]
    )
    return Table("The features that the rules test", columns, rows)


def _rules(drift: Drift) -> Table:
    columns = [Column("Rule", count), Column("In words"), Column("Fallen")]
    columns += [
        Column(f"{what}, {when}", share) for what in ("Fires", "Confidence") for when in ("training", "now")
    ]
    rows = (
        (
            rule["number"],
            rule["text"],
            rule["fallen"] if rule["p"] is not None else None,
            *rule["fires"],
            *rule["confidence"],
            rule["p"],
        )
        for rule in drift["rules"]
    )
    return Table("Do the rules still hold?", [*columns, Column("Corrected p", p_value)], rows)
