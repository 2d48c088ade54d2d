"""Showing notices, progress and results in a terminal."""

import json
import logging
import re
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any

from playtype.common.progress import Advance, logger, shown_by

if TYPE_CHECKING:
    from rich.progress import Progress

_LONG_SECONDS = 2.0  # Without a terminal, work is announced only once it has taken this long.


def printable(text: str) -> str:
    """Replaces control characters, since text from a log must not steer the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "?", text)


def say(*lines: str) -> None:
    print(printable("\n".join(lines)))


def say_findings(findings: list[str], simulated: bool) -> None:
    if simulated:
        say("The players are simulated.")
    say(*findings)


def say_json(data: Any) -> None:
    print(json.dumps(data, indent=1, allow_nan=False))


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        print(prefix + printable(record.getMessage()), file=sys.stderr)


@contextmanager
def reporting() -> Iterator[None]:
    """Sends notices and progress to standard error."""
    handler = _Notices()
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        with shown_by(_bar if sys.stderr.isatty() else _line_if_long):
            yield
    finally:
        logger.removeHandler(handler)


@cache
def _bars() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
    return Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)


@contextmanager
def _bar(description: str, total: float | None) -> Iterator[Advance]:
    bars = _bars()
    task = bars.add_task(printable(description), total=total)
    bars.start()
    try:
        yield lambda amount: bars.advance(task, amount)
    finally:
        bars.remove_task(task)
        if not bars.tasks:
            bars.stop()


@contextmanager
def _line_if_long(description: str, total: float | None) -> Iterator[Advance]:
    timer = threading.Timer(_LONG_SECONDS, logger.info, [f"{description}..."])
    timer.daemon = True
    timer.start()
    try:
        yield lambda amount: None
    finally:
        timer.cancel()
