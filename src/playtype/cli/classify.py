"""``classify``, on logs or on a live stream."""

import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from playtype.cli.features import By, TableFile, check_output, write_table, written_by_spark
from playtype.cli.sources import ModelPath, Sources, takes_study
from playtype.common.errors import PlaytypeError
from playtype.common.progress import logger


@takes_study
def classify(
    model: ModelPath,
    sources: Sources,
    by: By = "player",
    output: TableFile = None,
    state: Annotated[
        Path | None, typer.Option(help="With -, a file in which players survive a restart.")
    ] = None,
) -> None:
    """Give a model's verdicts on logs; with - as the source, on live JSON lines."""
    from playtype.api.model import load_model

    loaded = load_model(model)
    if sources.paths != ["-"]:
        from playtype.api import classification

        if state:
            raise PlaytypeError("--state is for a live stream. Give - as the source.")
        inputs = sources.inputs()
        check_output(output, classification.inputs_for_model(inputs, loaded.classifier))
        distributed = written_by_spark(output, inputs)
        write_table(classification.classify(inputs, loaded.classifier, by, distributed=distributed), output)
        return
    if output or sources.flags_given:
        flag = "-o" if output else sources.flags_given[0]
        raise PlaytypeError(
            f"{flag} does not apply to a live stream, which takes mapped events and prints its answers."
        )
    from playtype.live.store import Store
    from playtype.live.stream import classify_stream

    with closing(Store(loaded, state)) as store:
        skipped = classify_stream(store, sys.stdin.buffer, sys.stdout)  # type: ignore[arg-type]
    if skipped:
        logger.warning(f"{skipped:,} bad lines were skipped.")
