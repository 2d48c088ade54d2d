"""The charts and tables of how new players differ from those that a model was trained on."""

from collections.abc import Iterator

from playtype.analysis.summary import Drift
from playtype.report.charts.bars import paired_bars
from playtype.report.charts.colours import ACCENT, GREY, Group
from playtype.report.charts.number_formats import amount, capital, count, share
from playtype.report.exhibits import Exhibit
from playtype.report.table import CORRECTED_P, Column, Table

_MOST_CHARTS = 6
_BATCHES = ("training", "now")


def drift_exhibits(drift: Drift | None) -> Iterator[Exhibit]:
    if not drift:
        return
    mixes = {"verdicts": drift["verdicts"], "labels": drift["labels"]}
    drifted = [shift for shift in drift["features"] if shift["drifted"]][:_MOST_CHARTS]
    for name, shift in (*mixes.items(), *enumerate(drifted, 1)):
        if shift:
            shares = [(Group("In training", GREY), shift["training"]), (Group("Now", ACCENT), shift["new"])]
            yield f"drift-{name}", paired_bars(capital(shift["text"]), shift["bins"], shares)
    if drift["features"]:
        yield "feature-drift", _features(drift)
    if drift["rules"]:
        yield "rule-drift", _rules(drift)


def _features(drift: Drift) -> Table:
    columns = [Column("Feature"), Column("Drifted")]
    columns += [Column(f"Median, {when}", amount) for when in _BATCHES]
    columns += [Column("Gap", share), CORRECTED_P, Column("In rules")]
    rows = []
    for shift in drift["features"]:
        medians = shift["medians"] or (None, None)
        rules = ", ".join(map(str, shift["rules"]))
        rows.append((shift["text"], shift["drifted"], *medians, shift["distance"], shift["p"], rules))
    return Table("The features that the rules test", columns, rows)


def _rules(drift: Drift) -> Table:
    columns = [Column("Rule", count), Column("In words"), Column("Fallen")]
    columns += [Column(f"{what}, {when}", share) for what in ("Fires", "Confidence") for when in _BATCHES]
    rows = []
    for rule in drift["rules"]:
        fallen = None if rule["p"] is None else rule["fallen"]
        rows.append((rule["number"], rule["text"], fallen, *rule["fires"], *rule["confidence"], rule["p"]))
    return Table("Do the rules still hold?", [*columns, CORRECTED_P], rows)
