"""The ``playtype`` command."""

import signal
import sys
from typing import Annotated

import typer

from playtype import __version__
from playtype.cli import analyze, classify, demo, features, models, survey, testbed, validate
from playtype.cli.terminal import printable, reporting
from playtype.common.errors import PlaytypeError

app = typer.Typer(
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)
app.command()(demo.demo)
app.command()(analyze.analyze)
app.command()(features.init)
app.command()(features.features)
app.command()(analyze.strategies)
app.command()(analyze.rules)
app.command()(classify.classify)
app.command()(validate.validate)
app.command()(models.tune)
app.command()(models.export)
app.command()(survey.survey)
app.add_typer(testbed.app, name="testbed")


def _show_version(asked: bool) -> None:
    if asked:
        print(f"playtype {__version__}")
        raise typer.Exit


@app.callback()
def _playtype(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Find the strategies in a game's logs, learn readable rules for player types, and run them live."""


def main() -> None:
    # Leaving by an exception lets scratch files be removed.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    try:
        with reporting():
            app(prog_name="playtype")
    except (PlaytypeError, OSError) as error:
        print(f"Error: {printable(str(error))}", file=sys.stderr)
        sys.exit(2)
