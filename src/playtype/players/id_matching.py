"""Matching the ids in a players table to a log's."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from difflib import get_close_matches

_MOST_COMPARED = 2_000


def _loose(name: str) -> str:
    return "".join(name.casefold().split())


def _unpadded(name: str) -> str:
    """An id as it is once a spreadsheet has taken it for a number."""
    return re.sub(r"^0+(?=\d+$)", "", _loose(name).removeprefix("'"))


def match_ids(ids: Iterable[str], players: Iterable[str]) -> dict[str, str]:
    """The player of each id that has one.

    Case, spaces and leading zeros are overlooked only where that leaves a single player to choose.
    """
    ids, players = list(dict.fromkeys(ids)), list(players)
    known = set(players)
    matched = {name: name for name in ids if name in known}
    spellings: tuple[Callable[[str], str], ...] = (_loose, _unpadded)
    for spelling in spellings:
        if left := [name for name in ids if name not in matched]:
            keys = list(map(spelling, players))
            counts, taken = Counter(keys), set(matched.values())
            free = {
                key: player
                for key, player in zip(keys, players, strict=True)
                if counts[key] == 1 and player not in taken
            }
            matched |= {name: free[spelling(name)] for name in left if spelling(name) in free}
    return matched


def near_misses(ids: Sequence[str], players: Sequence[str], most: int = 5) -> list[str]:
    """Unmatched ids that look like unmatched players, as phrases."""
    loose = {_loose(player): player for player in players[:_MOST_COMPARED]}
    found = []
    for name in ids[:50]:
        if close := get_close_matches(_loose(name), loose, n=1, cutoff=0.8):
            found.append(f"{name!r} and {loose[close[0]]!r}")
        if len(found) == most:
            break
    return found
