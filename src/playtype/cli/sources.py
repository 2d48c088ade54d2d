"""The arguments that say which data a command works on."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from playtype.common.errors import PlaytypeError
from playtype.common.progress import logger

if TYPE_CHECKING:
    from playtype.api.inputs import Inputs

Seed = Annotated[
    int, typer.Option(min=0, max=2**31 - 1, help="The seed for everything that is drawn at random.")
]
Json = Annotated[bool, typer.Option("--json", help="Print every figure as JSON.")]
OutputFolder = Annotated[Path, typer.Option("--output", "-o", help="The folder to write to.")]
ModelPath = Annotated[Path, typer.Argument(metavar="MODEL", help="A model.json, as analyze writes it.")]

_FLAGS = {
    "player": "The column of player ids.",
    "session": "The column that tells one game or sitting from another.",
    "segment": "The column of levels or episodes.",
    "event": "The column of event names.",
    "time": "The column of times.",
    "time_unit": "What a numeric time counts: s, ms, us, ns or days.",
    "order": "The column that orders a session's events.",
    "format": "A preset, such as xapi, that fills in the columns.",
    "where": "Drop the events for which this is not true.",
    "context": "Events that history sees but aggregates skip, such as \"actor = 'ai'\".",
    "first_segments": "Use only each player's first so many segments.",
    "first_seconds": "Use only each player's first so many seconds of play.",
    "players": "A table with one row a player (CSV or xlsx).",
    "label": "The column of that table, or a test on it, that the rules learn.",
    "target": "Learn this class against the rest.",
    "outcome": "A column of that table to report for each strategy.",
    "baseline": "A column to adjust the outcome for.",
    "table": "A ready table of features, one row a player, instead of logs.",
    "engine": "local, or spark to read the logs on a cluster.",
    "master": "With --engine spark, the cluster's address.",
}


def output_option(about: str) -> Any:
    return typer.Option("--output", "-o", help=about)


def _parameter(name: str, annotation: Any) -> inspect.Parameter:
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


class Sources:
    """A command's SOURCE arguments and the flags that override the study file."""

    def __init__(self, paths: list[str], flags: dict[str, str | None]) -> None:
        self.paths, self._flags = paths, flags
        self.flags_given = ["--" + name.replace("_", "-") for name in flags if flags[name] is not None]

    def inputs(self) -> "Inputs":
        """Opens the study file, the logs or the ready table that the arguments name."""
        from playtype.api.inputs import Inputs

        options = dict(self._flags)
        table = options.pop("table")
        files = [Path(path) for path in self.paths if path.lower().endswith(".toml")]
        logs = [path for path in self.paths if not path.lower().endswith(".toml")]
        if not files and len(logs) == 1 and Path(logs[0], "study.toml").is_file():
            files, logs = [Path(logs[0], "study.toml")], []
            logger.info(f"Using the study file {files[0]}.")
        if len(files) > 1 or (table and logs):
            raise PlaytypeError("Give one study file at most, and either logs or --table.")
        if not (files or table or logs):
            raise PlaytypeError("Give a study file, some logs (files, folders or globs), or --table FILE.")
        return Inputs.of(files[0] if files else None, logs or None, table or None, options).checked()


def takes_study(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command SOURCE... and the shared flags, in place of its parameter ``sources: Sources``."""

    @wraps(command)
    def wrapper(**arguments: Any) -> None:
        flags = {name: arguments.pop(name) for name in _FLAGS}
        command(**arguments | {"sources": Sources(arguments["sources"] or [], flags)})

    argument = typer.Argument(metavar="SOURCE...", help="A study file, or logs: files, folders or globs.")
    paths = Annotated[list[str] | None, argument]
    own = [
        _parameter(name, paths) if name == "sources" else parameter.replace(kind=parameter.KEYWORD_ONLY)
        for name, parameter in inspect.signature(command).parameters.items()
    ]
    shared = [
        _parameter(name, Annotated[str | None, typer.Option(help=about)]) for name, about in _FLAGS.items()
    ]
    wrapper.__signature__ = inspect.Signature(own + shared)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in own + shared}
    return wrapper
