"""``tune`` and ``export``: from a model file to another, or to source code."""

import re
from pathlib import Path
from typing import Annotated, Literal

import typer

from playtype.cli.sources import ModelPath, output_option
from playtype.cli.terminal import say
from playtype.common.errors import PlaytypeError
from playtype.common.writing import check_new, replacing

Language = Literal["csharp", "cpp", "javascript", "gdscript", "lua", "python"]


def tune(
    model: ModelPath,
    output: Annotated[Path, output_option("The new model file.")],
    scope: Annotated[
        list[str] | None, typer.Option(help="single, last3 or all. Repeat it to combine them.")
    ] = None,
    vote: Annotated[
        list[str] | None,
        typer.Option(help="equal, weighted, first or inverse_first. Repeat it to combine them."),
    ] = None,
    normalised: Annotated[
        bool | None, typer.Option("--normalised/--raw", help="Scale each score by its largest in training.")
    ] = None,
    window: Annotated[int | None, typer.Option(help="How many segments last3 covers.")] = None,
    restart: Annotated[bool | None, typer.Option(help="Start the scopes afresh with each session.")] = None,
    averaged: Annotated[
        bool | None, typer.Option(help="Average the scores after every segment so far.")
    ] = None,
) -> None:
    """Choose the scopes and votes that a model ships with."""
    from playtype.api.model import load_model

    check_new(output)
    given: dict[str, object] = {"scopes": scope or None, "votes": vote or None, "window": window}
    given |= {"normalised": normalised, "restart": restart, "averaged": averaged}
    changes = {key: value for key, value in given.items() if value is not None}
    load_model(model).with_setting(**changes).save(output)
    say(f"Wrote {output}.")


def export(
    model: ModelPath,
    to: Annotated[Language, typer.Option(help="The language to write.")],
    output: Annotated[Path | None, output_option("A file or folder, instead of standard output.")] = None,
) -> None:
    """Write the whole classifier, features included, as one source file for a game engine."""
    from playtype.api.model import load_model
    from playtype.export import exporting

    loaded = load_model(model)
    if output is None:
        print(loaded.export(to), end="")
        return
    folder, file_name = (output, None) if output.is_dir() else (output.parent, output.name)
    paths = {folder / name: text for name, text in exporting.export(loaded.classifier, to, file_name).items()}
    for path in paths:
        if path.exists() and not re.search(rb"Exported\W+by\W+playtype\W+from\W+model", path.read_bytes()):
            raise PlaytypeError(
                f"{path} is not an earlier export, so it will not be replaced. Choose another name."
            )
    for path, text in paths.items():
        with replacing(path) as draft:
            draft.write_text(text, encoding="utf-8", newline="\n")
        say(f"Wrote {path}.")
