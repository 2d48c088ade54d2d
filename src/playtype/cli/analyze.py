"""``analyze``, and its two halves: ``strategies`` and ``rules``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from playtype.cli.sources import Json, Seed, Sources, takes_study
from playtype.cli.terminal import say, say_json

if TYPE_CHECKING:
    from playtype.api.study import Study

Method = Annotated[Literal["default", "paper"], typer.Option(help="'paper' follows the published procedure.")]
K = Annotated[int | None, typer.Option("--k", min=1, help="The number of strategies, instead of finding it.")]
MaxConditions = Annotated[
    int | None, typer.Option(min=1, help="The most conditions in all the rules together.")
]
SIMULATED = "The players are simulated."


@takes_study
def analyze(
    sources: Sources,
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder to write to.")] = Path(
        "playtype-out"
    ),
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
        sources.study(), output, figures, method=method, k=k, max_conditions=max_conditions, seed=seed
    )


def run_analysis(study: "Study", output: Path, figures: bool = False, **choices: Any) -> None:
    from playtype.api.results import FILES, INDEX
    from playtype.common.result_folder import check_free

    check_free(output, INDEX, FILES)
    for name in FILES:
        study.inputs.protect(output / name)
    results = study.analyze(**choices)
    report = results.save(output)
    if figures:
        results.save_figures(output / "figures")
    say(*[SIMULATED] * study.settings.simulated, *results.findings, "", f"Report: {report}")


@takes_study
def strategies(
    sources: Sources, k: K = None, method: Method = "default", json: Json = False, seed: Seed = 0
) -> None:
    """Find the strategies that players follow."""
    from playtype.api.pipeline import Choices, find_strategies

    study = sources.study()
    summary = find_strategies(study, study.people(), Choices(method, k=k, seed=seed)).summary
    if json:
        return say_json(summary)
    say(*[SIMULATED] * study.settings.simulated, *summary["findings"])
    for strategy in summary["strategies"]:
        say("", f"{strategy['name']} ({strategy['size']:,} players)", f"  {strategy['sentence']}")
        for feature in strategy["features"]:
            if feature["mean"] is not None:
                spread = "{mean:.3g} ({0:.2g}) [{min:.3g}, {max:.3g}]".format(feature["sd"] or 0, **feature)
                say(f"  {feature['mark']:>2} {feature['text']}: {spread}")
    return say(
        "", "Figures are mean (standard deviation) [range]; ++ marks the highest mean, + those between."
    )


@takes_study
def rules(
    sources: Sources,
    method: Method = "default",
    max_conditions: MaxConditions = None,
    json: Json = False,
    seed: Seed = 0,
) -> None:
    """Learn readable rules for the label or, without one, for the strategies."""
    from playtype.api.pipeline import Choices, learn_rules

    study, choices = sources.study(), Choices(method, max_conditions=max_conditions, seed=seed)
    summary = learn_rules(study, study.people(), None, choices, compare=json).summary
    if json:
        return say_json(summary)
    say(*[SIMULATED] * study.settings.simulated, *summary["findings"], "")
    for rule in summary["rules"]:
        say(
            f"{rule['number']:>3}. {'not ' * rule['against']}{rule['label']} if {rule['exact']}",
            "     weight {weight:.3g}, support {support:,.0f}, confidence {confidence:.0%}".format(**rule),
        )
    return None
