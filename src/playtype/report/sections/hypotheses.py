"""The charts and table of a study's hypotheses."""

from collections.abc import Iterator, Sequence

from playtype.analysis.summary import Hypotheses
from playtype.report.charts.bars import spreads
from playtype.report.charts.colours import GREY, Group, group_named
from playtype.report.charts.number_formats import amount, capital, decimal, p_value
from playtype.report.exhibits import Exhibit
from playtype.report.table import CORRECTED_P, Column, Table


def hypothesis_exhibits(hypotheses: Hypotheses | None, classes: Sequence[Group]) -> Iterator[Exhibit]:
    if not hypotheses:
        return
    for place, test in enumerate(hypotheses["tests"], 1):
        if test["means"] and test["sds"]:
            sides = [group_named(test["group"], classes), Group("Everyone else", GREY)]
            chart = spreads(capital(test["feature_text"]), sides, test["means"], test["sds"])
            yield f"hypothesis-{place}", chart
    columns = {
        "text": Column("Hypothesis"),
        "group": Column("Group", kind="file only"),
        "feature": Column("Feature", kind="file only"),
        "expect": Column("Expected", kind="file only"),
        "outcome": Column("Outcome"),
        "test": Column("Test"),
        "levene_p": Column("Levene's p", p_value),
        "t": Column("t", decimal),
        "df": Column("df", amount),
        "p": Column("p", p_value),
        "p_corrected": CORRECTED_P,
        "effect": Column("Cohen's d", decimal),
    }
    yield "hypotheses", Table.of("Tests of the hypotheses", columns, hypotheses["tests"])
