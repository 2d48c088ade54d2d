"""Numbers and lists as they read in a sentence."""

from decimal import Decimal


def number(value: float) -> str:
    """To three figures, but never rounding whole units."""
    if abs(value) >= 100:
        return f"{value:,.0f}"
    return format(Decimal(f"{value:.{3 if abs(value) >= 1 else 2}g}"), "f")


def percent(share: float) -> str:
    return f"{share:.0%}" if abs(share) >= 0.095 else f"{round(100 * share, 2):.2g}%"


def listed(items: list[str], word: str = "and", most: int = 6) -> str:
    """As in "a, b and c", or "a, b and 3 more" when there are too many."""
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1:,} more"]
    return f" {word} ".join([", ".join(items[:-1]), items[-1]] if len(items) > 1 else items)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def p_words(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"
