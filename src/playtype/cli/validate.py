"""``validate``: a model against new players."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from playtype.cli.sources import Json, ModelPath, Seed, Sources, takes_study
from playtype.cli.terminal import say, say_json
from playtype.common.progress import logger

if TYPE_CHECKING:
    from playtype.analysis.summary import SettingResult, ValidationSummary
    from playtype.api.study import Study


@takes_study
def validate(
    model: ModelPath,
    sources: Sources,
    training: Annotated[
        Path | None,
        typer.Option(help="The folder that analyze wrote: finds drift, and players who were trained on."),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A folder to write a report to.")
    ] = None,
    json: Json = False,
    seed: Seed = 0,
) -> None:
    """Try a model on new players, under every setting; with --training, also look for drift."""
    run_validation(model, sources.study(), training, output, json=json, seed=seed)


def run_validation(
    model: Path, study: "Study", training: Path | None, output: Path | None, *, json: bool = False, seed: int
) -> None:
    from playtype.api import validation
    from playtype.common.result_folder import check_free

    if output:
        check_free(output, validation.INDEX, validation.FILES)
    found = validation.validate(model, study, training=training, seed=seed)
    for warning in found.summary["warnings"]:
        logger.warning(warning)
    report = [f"Report: {found.save(output)}"] if output else []
    if json:
        for line in report:
            logger.info(line)
        say_json(found.summary)
    else:
        say(*_lines(found.summary), *[""] * bool(report), *report)


def _lines(summary: "ValidationSummary") -> list[str]:
    lines = ["The players are simulated."] * summary["simulated"] + summary["findings"]
    if summary["choice"]:
        results = summary["settings"] + summary["combinations"]
        width = max(len(result["name"]) for result in results)
        marked = " (*)" * any(result["shipped"] for result in results)
        lines += ["", f"  {'Setting':<{width}}  Balanced  95% interval   Plain  Bias  Ties  Right, by class"]
        lines += [_row(result, width) for result in results]
        lines += [
            f"The classes are {', '.join(summary['classes'])}. A bias of 1 is even-handed.",
            f"The model ships with {summary['setting']}{marked}.",
        ]
        if command := summary["choice"]["command"]:
            lines.append(f"To choose the best here instead: {command}")
    return lines


def _row(result: "SettingResult", width: int) -> str:
    found = result["accuracy"]
    assert found and found["interval"]
    interval = "{:.0%} to {:.0%}".format(*found["interval"])
    return (
        f"{'*' if result['shipped'] else ' '} {result['name']:<{width}}  {found['balanced_accuracy']:>8.1%}"
        f"  {interval:>12}  {found['accuracy']:>6.1%}  {found['bias']:.2f}  {found['undecided']:>4}"
        f"  {', '.join(map(str, found['right']))}"
    )
