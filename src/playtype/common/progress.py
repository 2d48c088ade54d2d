"""Notices and progress. The library only announces them; the command line shows them."""

import logging
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

Advance = Callable[[float], None]
Display = Callable[[str, float | None], AbstractContextManager[Advance]]

logger = logging.getLogger("playtype")
_display: ContextVar[Display | None] = ContextVar("display", default=None)


def working(description: str, total: float | None = None) -> AbstractContextManager[Advance]:
    """Marks long work: ``with working("Reading", total=9) as advance: advance(1)``."""
    display = _display.get()
    return display(description, total) if display else nullcontext(lambda amount: None)


@contextmanager
def shown_by(display: Display) -> Iterator[None]:
    """Sends the progress of all work inside the block to ``display``."""
    token = _display.set(display)
    try:
        yield
    finally:
        _display.reset(token)
