"""Results as one offline HTML file, made from the plain data of ``results.json`` and nothing else."""

import base64
import hashlib
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from itertools import chain
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from playtype.analysis.results_schema import AnalysisSummary
from playtype.analysis.summary import ValidationSummary
from playtype.common.text import counted, listed, p_words
from playtype.report.charts.chart import Chart
from playtype.report.charts.colours import Group, class_groups, group_named, strategy_groups
from playtype.report.charts.number_formats import amount, capital, count, decimal, roughly, share
from playtype.report.exhibits import Exhibit
from playtype.report.sections.differences import difference_exhibits
from playtype.report.sections.drift import drift_exhibits
from playtype.report.sections.hypotheses import hypothesis_exhibits
from playtype.report.sections.over_time import play_exhibits
from playtype.report.sections.performance import validation_exhibits
from playtype.report.sections.provenance import event_exhibits, record_exhibits
from playtype.report.sections.rules import rule_exhibits
from playtype.report.sections.strategies import strategy_exhibits

_CSV_LINK = "data:text/csv;charset=utf-8,"


def analysis_report(summary: AnalysisSummary) -> str:
    """Returns the page for the results of an analysis."""
    strategies, classes = _groups(summary)
    return _render("analysis.html", summary, _analysis_exhibits(summary), groups=strategies, classes=classes)


def analysis_figures(summary: AnalysisSummary) -> dict[str, str]:
    """Returns the charts of that page as SVG and its tables as CSV, by file name."""
    figures = {}
    for name, exhibit in _analysis_exhibits(summary):
        if isinstance(exhibit, Chart):
            figures[f"{name}.svg"] = exhibit.svg(summary["simulated"])
        else:
            figures[f"{name}.csv"] = exhibit.csv()
    return figures


def validation_report(summary: ValidationSummary) -> str:
    """Returns the page for the results of a validation."""
    classes = class_groups(summary["classes"])
    exhibits = chain(
        validation_exhibits(summary, classes),
        drift_exhibits(summary["drift"]),
        play_exhibits(summary, classes),
        event_exhibits(summary["input"]),
    )
    return _render("validation.html", summary, exhibits)


def _groups(summary: AnalysisSummary) -> tuple[list[Group], list[Group]]:
    """Returns the strategies and the classes, which are the strategies again if the study has no label."""
    strategies = strategy_groups([strategy["name"] for strategy in summary["strategies"]["strategies"]])
    rules, label = summary["rules"], summary["strategies"]["label"]
    if not rules:
        return strategies, class_groups(label["levels"]) if label else strategies
    if rules["measure"] == "fidelity":
        return strategies, [group_named(name, strategies) for name in rules["classes"]]
    return strategies, class_groups(rules["classes"])


def _analysis_exhibits(summary: AnalysisSummary) -> Iterable[Exhibit]:
    strategies, classes = _groups(summary)
    return chain(
        strategy_exhibits(summary["strategies"], strategies),
        difference_exhibits(summary["strategies"], strategies),
        rule_exhibits(summary["rules"], classes) if summary["rules"] else (),
        hypothesis_exhibits(summary["hypotheses"], classes),
        play_exhibits(summary, classes),
        record_exhibits(summary),
    )


def _render(template: str, summary: object, exhibits: Iterable[Exhibit], **context: object) -> str:
    script = (files(__package__) / "templates" / "save.js").read_text(encoding="utf-8")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    page = _templates().get_template(template)
    return page.render(summary=summary, exhibits=dict(exhibits), script=script, digest=digest, **context)


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(amount=amount, decimal=decimal, roughly=roughly, share=share, whole=count)
    templates.filters.update(capital=capital, counted=counted, listed=listed, p_words=p_words)
    templates.filters["as_link"] = lambda csv: _CSV_LINK + quote(f"\ufeff{csv}", safe=",()/:=*")
    templates.tests["chart"] = lambda exhibit: isinstance(exhibit, Chart)
    return templates
