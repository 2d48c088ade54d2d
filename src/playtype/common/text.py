"""Numbers and lists as they read in a sentence."""

import re
from decimal import Decimal

SMALLEST_P = 0.001  # A smaller p value is printed as a bound.
_ROUNDS_TO_TEN_PERCENT = 0.095


def number(value: float) -> str:
    """Rounds to three figures (two below 1), but never rounds whole units."""
    if abs(value) >= 100:
        return f"{value:,.0f}"
    figures = 3 if abs(value) >= 1 else 2
    return format(Decimal(f"{value:.{figures}g}"), "f")


def percent(share: float) -> str:
    """Words a share as whole per cent, or with two figures where that would leave only one."""
    return f"{share:.0%}" if abs(share) >= _ROUNDS_TO_TEN_PERCENT else f"{round(100 * share, 2):.2g}%"


def listed(items: list[str], word: str = "and", most: int = 6) -> str:
    """Joins items as in "a, b and c", or as in "a, b and 3 more" when there are too many."""
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1:,} more"]
    return f"{', '.join(items[:-1])} {word} {items[-1]}" if len(items) > 1 else "".join(items)


def natural_order(name: str) -> str:
    """Makes a sort key that puts "level 2" before "level 10"."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(24), name)


def plural(noun: str, count: int) -> str:
    return noun if count == 1 else f"{noun}s"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {plural(noun, count)}"


def p_words(p: float) -> str:
    return f"p < {SMALLEST_P}" if p < SMALLEST_P else f"p = {p:.3f}"
