"""Figures as they are printed. Files keep full precision."""

from playtype.common.text import number, percent


def amount(value: float) -> str:
    """Prints a number in at most about ten characters, whatever its size."""
    is_ordinary = value == 0 or 1e-4 <= abs(value) < 1e9
    text = number(value + 0.0) if is_ordinary else f"{value:.3g}"  # Adding zero turns -0.0 into 0.0.
    return text.replace("-", "−", 1)


def count(value: float) -> str:
    return f"{value:,.0f}" if float(value).is_integer() else f"{value:,.1f}"


def share(value: float) -> str:
    """Prints a percentage, never rounded to all or nothing, which would claim too much."""
    if 0 < value < 1e-4:
        return "< 0.01%"
    return f"{min(value, 0.999):.1%}" if 0.995 <= value < 1 else percent(value)


def roughly(value: float) -> str:
    """Prints a share that is an estimate, whose decimals would mean nothing."""
    return "under 1%" if value < 0.01 else f"{value:.0%}"


def decimal(value: float) -> str:
    return f"{value:z.2f}".replace("-", "−")


def p_value(value: float) -> str:
    return "< 0.001" if value < 0.001 else f"{value:.3f}"


def capital(text: str) -> str:
    """Capitalises the first word, unless it is a column's name, such as ``lvl0_time``."""
    return text[0].upper() + text[1:] if text.partition(" ")[0].isalpha() else text
