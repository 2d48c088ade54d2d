"""``testbed``: the maze study, with people or with bots."""

import shlex
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from playtype.cli.sources import Seed, output_option
from playtype.cli.terminal import say
from playtype.common.errors import PlaytypeError

app = typer.Typer(
    no_args_is_help=True, rich_markup_mode=None, help="Run the maze study, with people or with bots."
)
Folder = Annotated[Path, output_option("The study's folder.")]
TestGames = Annotated[int, typer.Option(min=1, max=20, help="Test games for each player: 3 for validation.")]


@app.command()
def serve(
    output: Folder = Path("playtype-testbed"),
    host: Annotated[
        str, typer.Option(help="The address to listen on. 0.0.0.0 lets other computers in.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free port.")] = 8000,
    model: Annotated[
        Path | None, typer.Option(help="A model.json whose verdict is shown after each level.")
    ] = None,
    free_play: Annotated[
        bool, typer.Option("--free-play", help="Only the game: no questions, nothing saved.")
    ] = False,
    practice_games: Annotated[int, typer.Option(min=0, max=20, help="Practice games for each player.")] = 2,
    test_games: TestGames = 1,
    min_levels: Annotated[
        int, typer.Option(min=1, max=20, help="A game counts once it reaches this level.")
    ] = 2,
    seed: Seed = 0,
) -> None:
    """Serve the study to people, in a browser. Run it again on the same folder to carry on."""
    if not all(map(find_spec, ("fastapi", "uvicorn", "websockets"))):
        raise PlaytypeError(
            "The test bed's server needs playtype's testbed extra. In playtype's folder, run:"
            " pip install '.[testbed]'"
        )
    from playtype.testbed.records import Protocol
    from playtype.testbed.server import app as server
    from playtype.testbed.server.judge import load_maze_model
    from playtype.testbed.server.lab import Lab
    from playtype.testbed.server.study_folder import StudyFolder

    protocol = Protocol(practice_games=practice_games, test_games=test_games, min_levels=min_levels)
    judged_by = load_maze_model(model) if model else None
    with server.listen(host, port) as listener:
        folder = None if free_play else StudyFolder(output)
        say(f"The test bed is at {server.address(listener)} (Ctrl+C stops it).")
        if folder is not None:
            say(f"Participants first read {folder.briefing_path}: put your own study's details in it.")
            say(f"At any time, run: playtype analyze {shlex.quote(str(folder.study_path))}")
        sys.stdout.flush()
        server.run(Lab(folder, protocol, judged_by, seed), listener)


@app.command()
def simulate(
    output: Folder = Path("playtype-bots"),
    count: Annotated[int, typer.Option(min=1, max=10_000, help="How many bots.")] = 100,
    test_games: TestGames = 1,
    seed: Seed = 0,
) -> None:
    """Run the same study with simulated players."""
    from playtype.testbed.simulations.maze_study import simulate

    study = simulate(output, count=count, seed=seed, test_games=test_games)
    say(f"Simulated {count} players. Next, run: playtype analyze {shlex.quote(str(study))}")
