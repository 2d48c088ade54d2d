"""The errors that a user's mistake raises."""

from collections.abc import Iterable
from difflib import get_close_matches


class PlaytypeError(ValueError):
    """A mistake that the user can mend. The message names the file, the place and the fix."""


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """Suggests the closest choice, in a sentence with a leading space. It is empty if none is close."""
    folded = {choice.casefold(): choice for choice in choices}
    close = get_close_matches(word.casefold(), folded, n=1)
    return f" Did you mean {folded[close[0]]!r}?" if close else ""
