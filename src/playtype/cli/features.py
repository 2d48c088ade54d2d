"""``init`` and ``features``."""

import re
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from playtype.cli.sources import Sources, output_option, takes_study
from playtype.cli.terminal import say
from playtype.common.errors import PlaytypeError
from playtype.common.spreadsheets import write_csv
from playtype.common.writing import check_new, replacing

if TYPE_CHECKING:
    import pandas as pd

    from playtype.api.inputs import Inputs

By = Annotated[Literal["player", "segment"], typer.Option(help="A row for each player, or for each segment.")]
TableFile = Annotated[Path | None, output_option("A .csv or .parquet file, instead of standard output.")]


@takes_study
def init(
    sources: Sources,
    output: Annotated[Path, output_option("The study file to write.")] = Path("study.toml"),
) -> None:
    """Write a commented study file from what the logs hold."""
    from playtype.api.study_template import study_text

    if output.suffix.lower() != ".toml":
        raise PlaytypeError(f"A study file is known by its ending, so end the name {output} with .toml.")
    check_new(output)
    inputs = sources.inputs()
    if inputs.file or inputs.table is not None:
        raise PlaytypeError(
            "init starts from logs, not from a study file or a ready table. Name the log files."
        )
    text = study_text(inputs, sources.paths, output.parent)
    with replacing(output) as draft:
        draft.write_text(text, encoding="utf-8")
    say(f"Wrote {output}. Edit it, then run: playtype analyze {shlex.quote(str(output))}")


@takes_study
def features(
    sources: Sources,
    by: By = "player",
    wide: Annotated[bool, typer.Option("--wide", help="A column for each feature and segment.")] = False,
    output: TableFile = None,
) -> None:
    """Print or save the feature table."""
    from playtype.api.measuring import feature_table

    inputs = sources.inputs()
    check_output(output, inputs)
    distributed = not wide and written_by_spark(output, inputs)
    write_table(feature_table(inputs, by, wide=wide, distributed=distributed), output)


def written_by_spark(output: Path | None, inputs: "Inputs") -> bool:
    return inputs.engine == "spark" and output is not None and output.suffix.lower() == ".parquet"


def check_output(output: Path | None, inputs: "Inputs") -> None:
    if output is None:
        return
    if output.suffix.lower() not in (".csv", ".parquet"):
        raise PlaytypeError(f"Cannot tell what to write to {output}. End its name with .csv or .parquet.")
    if written_by_spark(output, inputs):
        check_new(output)
    inputs.protect(output)


def write_table(table: "pd.DataFrame", output: Path | None) -> None:
    if hasattr(type(table), "sparkSession"):
        # A Path drops a URL's second slash.
        table.write.parquet(re.sub(r"^(\w\w+):/", r"\1://", str(output)))
    elif output and output.suffix.lower() == ".parquet":
        with replacing(output) as draft:
            table.to_parquet(draft, index=False)
    else:
        write_csv(table, output or sys.stdout)
