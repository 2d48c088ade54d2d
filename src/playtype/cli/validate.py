"""``validate``: a model against new players."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from playtype.cli.sources import Json, ModelPath, Seed, Sources, output_option, takes_study
from playtype.cli.terminal import say, say_findings, say_json
from playtype.common.progress import logger
from playtype.common.result_folder import check_free

if TYPE_CHECKING:
    from playtype.analysis.summary import SettingResult, ValidationSummary
    from playtype.api.inputs import Inputs


@takes_study
def validate(
    model: ModelPath,
    sources: Sources,
    training: Annotated[
        Path | None,
        typer.Option(help="The folder that analyze wrote: finds drift, and players who were trained on."),
    ] = None,
    output: Annotated[Path | None, output_option("A folder to write a report to.")] = None,
    json: Json = False,
    seed: Seed = 0,
) -> None:
    """Try a model on new players, under every setting; with --training, also look for drift."""
    run_validation(model, sources.inputs(), training, output, json=json, seed=seed)


def run_validation(
    model: Path,
    inputs: "Inputs",
    training: Path | None,
    output: Path | None,
    *,
    json: bool = False,
    seed: int,
) -> None:
    """Validates a model, prints what was found, and writes a report if there is an ``output`` folder."""
    from playtype.api import validation
    from playtype.api.model import load_model

    if output:
        check_free(output, validation.INDEX, validation.FILES)
    found = validation.validate_model(load_model(model).classifier, inputs, training, seed)
    for warning in found.summary["warnings"]:
        logger.warning(warning)
    report = found.save(output) if output else None
    if json:
        say_json(found.summary)
    else:
        say_findings(found.summary["findings"], found.summary["simulated"])
        _say_settings(found.summary)
    if report and json:
        logger.info(f"Report: {report}")
    elif report:
        say("", f"Report: {report}")


def _say_settings(summary: "ValidationSummary") -> None:
    if not summary["choice"]:
        return
    results = summary["settings"] + summary["combinations"]
    width = max(len(result["name"]) for result in results)
    marked = " (*)" if any(result["shipped"] for result in results) else ""
    say("", f"  {'Setting':<{width}}  Balanced  95% interval   Plain  Bias  Ties  Right, by class")
    say(*(_row(result, width) for result in results))
    say(f"The classes are {', '.join(summary['classes'])}. A bias of 1 is even-handed.")
    say(f"The model ships with {summary['setting']}{marked}.")
    if summary["choice"]["command"]:
        say(f"To choose the best here instead: {summary['choice']['command']}")


def _row(result: "SettingResult", width: int) -> str:
    found = result["accuracy"]
    assert found and found["interval"]
    interval = "{:.0%} to {:.0%}".format(*found["interval"])
    return (
        f"{'*' if result['shipped'] else ' '} {result['name']:<{width}}  {found['balanced_accuracy']:>8.1%}"
        f"  {interval:>12}  {found['accuracy']:>6.1%}  {found['bias']:.2f}  {found['undecided']:>4}"
        f"  {', '.join(map(str, found['right']))}"
    )
