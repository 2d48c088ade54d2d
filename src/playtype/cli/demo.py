"""``demo``: an example study with simulated players, analysed like any other."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from playtype.cli.analyze import run_analysis
from playtype.cli.sources import Seed


def demo(
    name: Annotated[
        Literal["investigation", "arcade", "maze"], typer.Argument(help="Which game.")
    ] = "investigation",
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder to write to.")] = Path(
        "playtype-demo"
    ),
    seed: Seed = 0,
) -> None:
    """Write an example study with simulated players, and analyse it."""
    from playtype.api.study import Study
    from playtype.testbed import arcade, investigation

    simulate = {"investigation": investigation.simulate, "arcade": arcade.simulate}[name]
    run_analysis(Study.load(simulate(output, seed=seed)), output, seed=seed)
