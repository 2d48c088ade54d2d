"""Matching a name that a user wrote to the columns and keys that a file has."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

from playtype.common.errors import PlaytypeError, did_you_mean


class UnknownField(PlaytypeError):
    """A field that no event has."""

    def __init__(self, message: str, field: str = "") -> None:
        super().__init__(message)
        self.field = field


@lru_cache(maxsize=1 << 16)
def folded(name: str) -> str:
    """A name without its letter case, spaces and punctuation: "User ID" and "_userId" are the same."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def short(key: str) -> str:
    """The name of a key in a dotted path: an IRI goes by its last part."""
    return re.split(r"[/#]", key.rstrip("/#"))[-1] if "://" in key else key


def routes(name: str, keys: Iterable[str]) -> list[tuple[str, str]]:
    """The keys that a dotted name may start with, best first, each with the rest of the name."""
    return _routes(name, tuple(keys))


@lru_cache(maxsize=1 << 10)
def _routes(name: str, keys: tuple[str, ...]) -> list[tuple[str, str]]:
    close = [route for key in keys for route in _starts(name, key, str.casefold)]
    found = close or [route for key in keys for route in _starts(name, key, folded)]
    return sorted(found, key=lambda route: (len(route[1]), not name.startswith(route[0])))


def find(name: str, choices: Iterable[str]) -> str | None:
    """The choice that is this name, however it is spelled."""
    return next((key for key, rest in routes(name, choices) if not rest), None)


def quoted(name: str) -> str:
    """A field's name as an expression needs it."""
    return name if re.fullmatch(r"_\w+|[a-z]\w*[_.]\w+", name) else '"' + name.replace('"', '""') + '"'


def listing(names: Iterable[str], most: int = 30) -> str:
    """Names for a message, cut short if there are many."""
    names = list(names)
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return (
        ", ".join(name if len(name) <= 80 else f"{name[:30]}...{name[-47:]}" for name in names[:most]) + more
    )


def no_such(name: str, choices: Iterable[str]) -> str:
    """The end of a message about a name that is not there: a suggestion, and what is."""
    choices = list(choices)
    nested = [choice for choice in choices if folded(choice.rpartition(".")[2]) == folded(name)]
    hint = f" Did you mean {nested[0]!r}?" if nested else did_you_mean(name, choices)
    return f"{hint} The columns are: {listing(choices)}."


def _starts(name: str, key: str, same: Callable[[str], str]) -> Iterator[tuple[str, str]]:
    spellings = {same(key), same(short(key))} - {""}
    for head, rest in _splits(name):
        if same(head) in spellings:
            yield key, rest


@lru_cache(maxsize=1 << 12)
def _splits(name: str) -> list[tuple[str, str]]:
    return [(name, ""), *((name[: dot.start()], name[dot.end() :]) for dot in re.finditer(r"\.(?=.)", name))]
