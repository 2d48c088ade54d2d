"""``analyze``, and its two halves: ``strategies`` and ``rules``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from playtype.cli.sources import Json, OutputFolder, Seed, Sources, takes_study
from playtype.cli.terminal import say, say_findings, say_json
from playtype.common.result_folder import check_free

if TYPE_CHECKING:
    from playtype.api.inputs import Inputs

Method = Annotated[Literal["default", "paper"], typer.Option(help="'paper' follows the published procedure.")]
K = Annotated[int | None, typer.Option("--k", min=1, help="The number of strategies, instead of finding it.")]
MaxConditions = Annotated[
    int | None, typer.Option(min=1, help="The most conditions in all the rules together.")
]


@takes_study
def analyze(
    sources: Sources,
    output: OutputFolder = Path("playtype-out"),
    method: Method = "default",
    k: K = None,
    max_conditions: MaxConditions = None,
    figures: Annotated[
        bool, typer.Option("--figures", help="Also write each chart as SVG and each table as CSV.")
    ] = False,
    seed: Seed = 0,
) -> None:
    """Find strategies, learn rules, and write a report and a model."""
    run_analysis(
        sources.inputs(), output, figures, method=method, k=k, max_conditions=max_conditions, seed=seed
    )


def run_analysis(inputs: "Inputs", output: Path, figures: bool = False, **choices: Any) -> None:
    """Analyses a study into a folder. What would stop the writing is checked before the work begins."""
    from playtype.api import pipeline
    from playtype.api.results import FILES, INDEX

    check_free(output, INDEX, FILES)
    for name in FILES:
        inputs.protect(output / name)
    results = pipeline.analyze(inputs, pipeline.Choices(**choices))
    report = results.save(output)
    if figures:
        results.save_figures(output / "figures")
    say_findings(results.findings, inputs.settings.simulated)
    say("", f"Report: {report}")


@takes_study
def strategies(
    sources: Sources, k: K = None, method: Method = "default", json: Json = False, seed: Seed = 0
) -> None:
    """Find the strategies that players follow."""
    from playtype.api.pipeline import Choices, find_strategies, load_cohort

    inputs = sources.inputs()
    summary = find_strategies(load_cohort(inputs), Choices(method, k=k, seed=seed)).summary
    if json:
        say_json(summary)
        return
    say_findings(summary["findings"], inputs.settings.simulated)
    for strategy in summary["strategies"]:
        say("", f"{strategy['name']} ({strategy['size']:,} players)", f"  {strategy['sentence']}")
        for feature in strategy["features"]:
            if feature["mean"] is not None:
                spread = "{mean:.3g} ({0:.2g}) [{min:.3g}, {max:.3g}]".format(feature["sd"] or 0, **feature)
                say(f"  {feature['mark']:>2} {feature['text']}: {spread}")
    say("", "Figures are mean (standard deviation) [range]; ++ marks the highest mean, + those between.")


@takes_study
def rules(
    sources: Sources,
    method: Method = "default",
    max_conditions: MaxConditions = None,
    json: Json = False,
    seed: Seed = 0,
) -> None:
    """Learn readable rules for the label or, without one, for the strategies."""
    from playtype.api.pipeline import Choices, learn_rules, load_cohort
    from playtype.model.rule_set import verdict_words

    inputs, choices = sources.inputs(), Choices(method, max_conditions=max_conditions, seed=seed)
    summary = learn_rules(load_cohort(inputs), None, choices, compare=json).summary
    if json:
        say_json(summary)
        return
    say_findings([*summary["findings"], ""], inputs.settings.simulated)
    for rule in summary["rules"]:
        say(f"{rule['number']:>3}. {verdict_words(rule['label'], rule['against'])} if {rule['exact']}")
        say("     weight {weight:.3g}, support {support:,.0f}, confidence {confidence:.0%}".format(**rule))
