"""The kinds of a players table's columns: nominal, ordinal or numeric, or no attribute at all."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa

from playtype.events.field_paths import folded
from playtype.events.identifiers import LARGEST_MEASUREMENT, is_date, is_id, is_personal
from playtype.logs import casts
from playtype.logs.formats.header import is_unnamed
from playtype.study.schema import AttributeKind

_CODES = re.compile(
    r".*(gender|sex|group|condition|cohort|class|school|country|ethnicity|race|region|team|arm)(code)?"
)
_SCALES = (  # usual answers, from least to most
    "strongly disagree, disagree, somewhat disagree, slightly disagree, neutral, neither agree nor disagree, "
    "slightly agree, somewhat agree, agree, strongly agree",
    "never, very rarely, rarely, seldom, occasionally, sometimes, often, usually, very often, always",
    "never, yearly, monthly, weekly, daily",
    "none, very low, low, medium, moderate, high, very high",
    "none, novice, beginner, intermediate, advanced, expert",
    "very poor, poor, fair, average, good, very good, excellent",
    "not at all, slightly, a little, somewhat, moderately, very, a lot, extremely",
)
STRAY_WORD_SHARE = 0.1  # a column with no more words than this among its numbers is meant to be numeric
_MAX_CATEGORIES = 30
_FEW_CATEGORIES = 5  # so few different answers are never free text, however small the table
_FREE_TEXT_SHARE = 0.6  # different answers for each player, above which a column is free text
_MAX_STEPS = 7  # from the lowest rating on a scale to the highest
_MAX_RATING = 10


def numbers_of(cells: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Returns a text column as numbers, and the cells that are not numbers."""
    values, bad = casts.numbers(casts.whole(pa.array(cells, pa.string())))
    return pd.Series(values, cells.index, name=cells.name), cells[:0] if bad is None else cells[bad]


def guess_kind(cells: pd.Series) -> tuple[AttributeKind | None, str]:
    """Returns a column's kind; or None, and the reason that it is no attribute."""
    given, name = cells.dropna(), str(cells.name)
    distinct = given.nunique()
    if distinct < 2:
        return None, "the same for everyone" if distinct else "empty"
    if is_personal(name) or is_unnamed(name):
        return None, "an id or personal detail"
    if is_date(name) or given.str.match(r"\d+[-/.]\d+[-/.]\d+").mean() > 0.5:
        return None, "a date"
    numbers, words = numbers_of(given)
    if len(words) <= STRAY_WORD_SHARE * len(given) and (words.empty or numbers.nunique() > _MAX_STEPS):
        if numbers.nunique() < 2:
            return None, "the same for everyone"
        return _number_kind(name, numbers.dropna())
    if distinct > _MAX_CATEGORIES or distinct > max(_FREE_TEXT_SHARE * len(given), _FEW_CATEGORIES):
        return None, "an id or free text"
    return "ordinal" if distinct > 2 and levels(given) else "nominal", ""


def _number_kind(name: str, numbers: pd.Series) -> tuple[AttributeKind | None, str]:
    whole, distinct = bool((numbers % 1 == 0).all()), numbers.nunique()
    if whole and numbers.is_unique and (numbers.min() > LARGEST_MEASUREMENT or is_id(name)):
        return None, "an id or personal detail"
    if whole and (distinct == 2 or (_CODES.fullmatch(folded(name)) and distinct <= _MAX_CATEGORIES)):
        return "nominal", ""
    is_rating = whole and np.ptp(numbers) <= _MAX_STEPS and numbers.max() <= _MAX_RATING
    return "ordinal" if is_rating else "numeric", ""


def levels(cells: pd.Series) -> list[str] | None:
    """Returns a column's answers from least to most, if numbers, ranges or a usual scale order them."""
    answers = sorted(cells.dropna().unique())
    for scale in _SCALES:
        steps = scale.split(", ")
        if all(answer.casefold() in steps for answer in answers):
            return sorted(answers, key=lambda answer: steps.index(answer.casefold()))
    amounts = {answer: _amount(answer) for answer in answers}
    return sorted(answers, key=lambda answer: amounts[answer] or ()) if all(amounts.values()) else None


def _amount(answer: str) -> tuple[float, int] | None:
    """Returns the first number in an answer such as "30s" or "under 18", and -1 for under or 1 for over."""
    below, above = r"<|under|less than|fewer than|below|up to", r">|over|more than|above"
    match = re.match(rf"(?i)(?:({below})|({above}))?\s*[$€£]?(-?\d[\d,]*(?:\.\d+)?)(k\b)?", answer)
    if not match:
        return (-np.inf, 0) if answer.casefold() in ("none", "never") else None
    under, over, digits, thousands = match.groups()
    return float(digits.replace(",", "")) * (1000 if thousands else 1), bool(over) - bool(under)
