"""Matching a name that a user wrote to the columns and keys that a file has."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import lru_cache

from playtype.common.errors import PlaytypeError, did_you_mean

_LONGEST_SHOWN = 80  # characters of a name in a message


class UnknownField(PlaytypeError):
    """A field that no event has."""

    def __init__(self, message: str, field: str = "") -> None:
        super().__init__(message)
        self.field = field


@lru_cache(maxsize=1 << 16)
def folded(name: str) -> str:
    """Strips a name of its letter case, spaces and punctuation, so that "User ID" and "_userId" are equal."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def short(key: str) -> str:
    """Returns the name that a key has in a dotted path, which for an IRI is its last part."""
    return re.split(r"[/#]", key.rstrip("/#"))[-1] if "://" in key else key


def routes(name: str, keys: Iterable[str]) -> list[tuple[str, str]]:
    """Returns the keys that a dotted name may start with, best first, each with the rest of the name."""
    return _routes(name, tuple(keys))


@lru_cache(maxsize=1 << 10)
def _routes(name: str, keys: tuple[str, ...]) -> list[tuple[str, str]]:
    found = _matches(name, keys, str.casefold) or _matches(name, keys, folded)
    return sorted(found, key=lambda route: (len(route[1]), not name.startswith(route[0])))


def find(name: str, choices: Iterable[str]) -> str | None:
    """Returns the choice that is this name, however it is spelled."""
    return next((key for key, rest in routes(name, choices) if not rest), None)


def quoted(name: str) -> str:
    """Puts a field's name in double quotes, unless an expression can safely have it bare."""
    return name if re.fullmatch(r"_\w+|[a-z]\w*[_.]\w+", name) else '"' + name.replace('"', '""') + '"'


def listing(names: Iterable[str], most: int = 30) -> str:
    """Joins names for a message, cutting the list short and dropping the middle of a long name."""
    shown = [name if len(name) <= _LONGEST_SHOWN else f"{name[:30]}...{name[-47:]}" for name in names]
    more = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + more


def no_such(name: str, choices: Iterable[str]) -> str:
    """Returns the end of a message about an unknown name: a suggestion, and the columns that there are."""
    choices = list(choices)
    nested = [choice for choice in choices if folded(choice.rpartition(".")[2]) == folded(name)]
    hint = f" Did you mean {nested[0]!r}?" if nested else did_you_mean(name, choices)
    return f"{hint} The columns are: {listing(choices)}."


def _matches(name: str, keys: Iterable[str], normalise: Callable[[str], str]) -> list[tuple[str, str]]:
    splits = [(name, "")]
    splits += [(name[: dot.start()], name[dot.end() :]) for dot in re.finditer(r"\.(?=.)", name)]
    heads = [(normalise(head), rest) for head, rest in splits]
    found = []
    for key in keys:
        spellings = {normalise(key), normalise(short(key))} - {""}
        found += [(key, rest) for head, rest in heads if head in spellings]
    return found
