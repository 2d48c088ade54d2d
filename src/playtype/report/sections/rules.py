"""The charts and tables of the rules."""

from collections.abc import Iterator, Sequence

from playtype.common.text import counted
from playtype.report.charts.bars import Row, bars, estimates
from playtype.report.charts.chart import Chart
from playtype.report.charts.colours import ACCENT, FAINT, Group
from playtype.report.charts.number_formats import amount, capital, count, decimal, share
from playtype.report.charts.tree_outline import tree_chart
from playtype.report.exhibits import Exhibit
from playtype.report.table import Column, Shaded, Table
from playtype.rules.summary import RulesSummary
from playtype.stats.intervals import Score

_MOST_FEATURES = 12
_BALANCED = "balanced accuracy"


def rule_exhibits(rules: RulesSummary, classes: Sequence[Group]) -> Iterator[Exhibit]:
    rows = [score_row("The rules", rules, ours=True)]
    if rules["baseline"]:
        rows.append(score_row(f"{rules['baseline']['name']} alone", rules["baseline"], ours=False))
    title = "How often the rules are right about unseen players"
    yield "accuracy", against_chance(title, rows, rules["chance"], _measure(rules))
    yield "confusion", confusion(classes, rules["confusion"], rules["undecided"])
    if rules["rules"]:
        yield "rules", _rules(rules)
    if rules["feature_use"]:
        yield from _feature_use(rules)
    if rules["tree"]:
        yield "tree", tree_chart(rules["tree"], classes)
    if rules["comparison"]:
        yield from _learners(rules)
    if rules["sweep"]:
        columns = {
            "learner": Column("Learner"),
            "setting": Column("Setting"),
            "accuracy": Column("Plain accuracy", share),
            "default": Column("Commonest class", share),
            "best": Column("Its learner's best"),
        }
        yield "sweep", Table.of("The paper's sweep of settings", columns, rules["sweep"])


def score_row(name: str, score: Score, *, ours: bool, after: str = "") -> Row:
    low, high = score["interval"]
    text = f"{share(score['balanced_accuracy'])} ({share(low)} to {share(high)}){after}"
    return Row(name, score["balanced_accuracy"], text, (low, high), ACCENT if ours else FAINT, bold=ours)


def against_chance(title: str, rows: Sequence[Row], chance: float, measure: str = _BALANCED) -> Chart:
    axis = f"{measure} and its 95% interval; | is chance ({share(chance)})"
    return estimates(title, rows, axis, cover=(0, 1), chance=chance)


def _measure(rules: RulesSummary) -> str:
    return "fidelity" if rules["measure"] == "fidelity" else _BALANCED


def confusion(classes: Sequence[Group], counts: Sequence[Sequence[int]], undecided: Sequence[int]) -> Table:
    """Returns the confusion matrix, with a column for the undecided only if there are any."""
    called: Sequence[Group | str] = [*classes, "Undecided"] if any(undecided) else classes
    rows = []
    for place, (group, row, ties) in enumerate(zip(classes, counts, undecided, strict=True)):
        total = sum(row) + ties
        cells = [*(Shaded(cell, cell / (total or 1), group.colour) for cell in row), ties]
        rows.append((group, *cells[: len(called)], row[place] / total if total else None))
    columns = [Column("Really"), *(Column(name, count) for name in called), Column("Right", share)]
    return Table("What players really are (rows), and what the rules call them (columns)", columns, rows)


def _rules(rules: RulesSummary) -> Table:
    columns = {
        "number": Column("Rule", count),
        "label": Column("Label"),
        "against": Column("Against"),
        "exact": Column("Conditions"),
        "support": Column("Support", count),
        "confidence": Column("Confidence", share),
        "weight": Column("Weight", amount),
        "text": Column("In words"),
    }
    return Table.of("The rules", columns, rules["rules"])


def _feature_use(rules: RulesSummary) -> Iterator[Exhibit]:
    used = rules["feature_use"]
    rows = [
        Row(use["text"], use["weight"], f"{counted(use['rules'], 'rule')}, weight {amount(use['weight'])}")
        for use in sorted(used, key=lambda use: -use["weight"])[:_MOST_FEATURES]
    ]
    title = "What the rules look at, by weight"
    if len(used) > len(rows):
        title += f": the first {len(rows)} of {len(used)} features"
    yield "feature-use", bars(title, rows)
    columns = {
        "feature": Column("Feature", kind="code"),
        "text": Column("Meaning"),
        "rules": Column("Rules", count),
        "weight": Column("Their weight", amount),
    }
    yield "features-used", Table.of("Features in the rules", columns, used)
    if rules["trait_use"]:
        rows = []
        for trait in rules["trait_use"]:
            text = f"{counted(trait['rules'], 'rule')}, {counted(trait['features'], 'feature')}"
            rows.append(Row(trait["trait"], trait["rules"], text))
        yield "trait-use", bars("The traits behind those features", rows)


def _learners(rules: RulesSummary) -> Iterator[Exhibit]:
    rows = []
    for place, one in enumerate(rules["comparison"]):
        size = "not readable" if one["conditions"] is None else counted(round(one["conditions"]), "condition")
        rows.append(score_row(one["learner"], one, ours=place == 0, after=f" · {size}"))
    title = "Other ways to learn the same thing"
    yield "learners", against_chance(title, rows, rules["chance"], _measure(rules))
    columns = {
        "learner": Column("Learner"),
        "balanced_accuracy": Column(capital(_measure(rules)), decimal),
        "interval": Column("95% interval", decimal, "interval"),
        "conditions": Column("Conditions", amount),
    }
    yield "learner-scores", Table.of("The learners compared", columns, rules["comparison"])
