"""Matching the ids in a players table to a log's."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

_MAX_IDS = 50  # unmatched ids for which a near miss is sought
_MAX_PLAYERS = 2_000  # unmatched players with which each is compared
_MIN_SIMILARITY = 0.8  # of a near miss, by difflib's ratio


def _loose(name: str) -> str:
    return "".join(name.casefold().split())


def _unpadded(name: str) -> str:
    """Returns an id as it is once a spreadsheet has taken it for a number."""
    return re.sub(r"^0+(?=\d+$)", "", _loose(name).removeprefix("'"))


def match_ids(ids: Iterable[str], players: Iterable[str]) -> dict[str, str]:
    """Returns the player of each id that has one.

    Case, spaces and leading zeros are overlooked only where that leaves a single player to choose.
    """
    ids, players = list(dict.fromkeys(ids)), list(players)
    known = set(players)
    matched = {name: name for name in ids if name in known}
    for normalize in (_loose, _unpadded):
        unmatched = {name: normalize(name) for name in ids if name not in matched}
        if not unmatched:
            break
        keys = list(map(normalize, players))
        counts, taken = Counter(keys), set(matched.values())
        free = {key: player for key, player in zip(keys, players, strict=True) if player not in taken}
        matched |= {name: free[key] for name, key in unmatched.items() if key in free and counts[key] == 1}
    return matched


def near_misses(ids: Sequence[str], players: Sequence[str], most: int = 5) -> list[str]:
    """Returns a phrase for each unmatched id that looks like an unmatched player."""
    loose = {_loose(player): player for player in players[:_MAX_PLAYERS]}
    found = []
    for name in ids[:_MAX_IDS]:
        for close in get_close_matches(_loose(name), loose, n=1, cutoff=_MIN_SIMILARITY):
            found.append(f"{name!r} and {loose[close]!r}")
        if len(found) == most:
            break
    return found
