"""``demo``: an example study with simulated players, analysed like any other."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from playtype.cli.analyze import run_analysis
from playtype.cli.sources import OutputFolder, Seed
from playtype.cli.terminal import say
from playtype.cli.validate import run_validation
from playtype.common.result_folder import check_free


def demo(
    name: Annotated[
        Literal["investigation", "arcade", "maze"], typer.Argument(help="Which game.")
    ] = "investigation",
    output: OutputFolder = Path("playtype-demo"),
    seed: Seed = 0,
) -> None:
    """Write an example study with simulated players, and analyse it."""
    from playtype.api.inputs import Inputs
    from playtype.api.results import FILES, INDEX
    from playtype.testbed.simulations import arcade, investigation
    from playtype.testbed.simulations import maze_study as maze

    check_free(output, INDEX, FILES)
    game = {"investigation": investigation, "arcade": arcade, "maze": maze}[name]
    run_analysis(Inputs.of(game.simulate(output, seed=seed)), output, seed=seed)
    if name == "maze":
        say("", "The model on 37 other simulated players:")
        others = Inputs.of(maze.simulate_validation(output / "validation", seed=seed))
        run_validation(output / "model.json", others, output, output, seed=seed)
