"""The operations that printed Python calls. Exported Python holds a copy, so this imports little."""

import math
import re
from functools import lru_cache

MISSING = math.nan


def finite(x: float) -> float:
    return x if x - x == 0.0 else MISSING


def divide(a: float, b: float) -> float:
    x = a / b if b != 0.0 else MISSING
    return x if x - x == 0.0 else MISSING


def remainder(a: float, b: float) -> float:
    return math.fmod(a, b) if b != 0.0 else MISSING


def square_root(x: float) -> float:
    return math.sqrt(x) if x >= 0.0 else MISSING


def logarithm(x: float) -> float:
    return math.log(x) if x > 0.0 else MISSING


def exponential(x: float) -> float:
    return math.exp(x) if x <= 709.782712893384 else MISSING  # The largest that does not overflow.


def least(a: float, b: float) -> float:
    return b if b < a or a != a else a


def greatest(a: float, b: float) -> float:
    return b if b > a or a != a else a


@lru_cache(maxsize=1024)
def _matcher(pattern: str) -> re.Pattern[str]:
    pieces = [""]
    for token in re.findall(r"\\?.", pattern, re.DOTALL):
        if token == "%":
            pieces.append("")
        else:
            pieces[-1] += "." if token == "_" else re.escape(token[-1])
    # The earliest match of each middle piece is always good enough, and atomic groups never go back on it.
    middle = "".join(f"(?>.*?{piece})" for piece in pieces[1:-1])
    return re.compile(pieces[0] + middle + (f".*{pieces[-1]}" if pieces[1:] else ""), re.DOTALL)


def like(text: str | None, pattern: str) -> bool:
    return text is not None and _matcher(pattern).fullmatch(text) is not None
