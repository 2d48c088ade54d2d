"""``survey``: a questionnaire's answers, scored into a players table."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from playtype.cli.sources import output_option
from playtype.common.errors import PlaytypeError
from playtype.common.progress import logger
from playtype.common.spreadsheets import write_csv
from playtype.common.writing import check_new


def survey(
    key: Annotated[str, typer.Option(metavar="dgd|FILE", help="dgd, or a key file for any other typology.")],
    answers: Annotated[
        Path | None, typer.Argument(metavar="ANSWERS", help="A CSV or xlsx file with one row a person.")
    ] = None,
    id: Annotated[str | None, typer.Option(help="The column of player ids.")] = None,
    lowest: Annotated[
        int | None, typer.Option(help="The file's number for the lowest answer, if it is not the key's.")
    ] = None,
    output: Annotated[Path | None, output_option("A new .csv file, instead of standard output.")] = None,
    show_key: Annotated[
        bool, typer.Option("--show-key", help="Print the key file, and score nothing.")
    ] = False,
) -> None:
    """Score a questionnaire into a players table."""
    from playtype.survey.answers import score_file
    from playtype.survey.key import key_path, load_key

    scheme = load_key(key)
    if show_key:
        sys.stdout.buffer.write(key_path(key).read_bytes())
        return
    if answers is None:
        raise PlaytypeError("Name the file of answers, as in: playtype survey answers.csv --key dgd")
    if output and output.suffix.lower() != ".csv":
        raise PlaytypeError(f"The players table is CSV, so end the name {output} with .csv.")
    if output:
        check_new(output)
    if scheme.note:
        logger.info("%s", scheme.note)
    write_csv(score_file(answers, scheme, id=id, lowest=lowest), output or sys.stdout)
