"""The forms that the game languages have in common. A language's own table lists only what differs.

Beside the program's operations, a table has ``missing`` (the missing value), ``unknown`` (not ``known``),
``starts`` (a ``like`` that only tests a prefix), and these statements: ``let``, ``assign``, ``increase``,
``insert`` (in a set), ``if``, ``end``, ``return`` and ``fired`` (if a test holds, add a number to ``rules``).
"""

from collections.abc import Callable

Spelling = Callable[[str], str]

COMMON_FORMS = {
    "add": "({} + {})",
    "sub": "({} - {})",
    "mul": "({} * {})",
    "mod": "({} % {})",
    "neg": "(-{})",
    "lt": "({} < {})",
    "le": "({} <= {})",
    "gt": "({} > {})",
    "ge": "({} >= {})",
    "eq": "({} == {})",
    "missing text": "null",
    "known text": "({} != null)",
    "unknown text": "({} == null)",
    "and": " and ",
    "or": " or ",
    "not": "(not {})",
    "has": "{}.has({})",
    "insert": "{}[{}] = true",
    "assign": "{} = {}",
    "return": "return {}",
}
BRACED_FORMS = COMMON_FORMS | {
    "and": " && ",
    "or": " || ",
    "not": "(!{})",
    "choose": "({} ? {} : {})",
    "assign": "{} = {};",
    "increase": "{} += {};",
    "if": "if ({}) {{",
    "end": "}}",
    "return": "return {};",
}
# The functions of two arguments that every template defines, by the operation that calls them.
_HELPERS = {
    "div": "divide",
    "least": "least",
    "greatest": "greatest",
    "ne": "differ",
    "eq text": "same_text",
    "ne text": "different_text",
    "like": "like",
    "starts": "starts_with",
}


def call_forms(library: Spelling = str, helper: Spelling = str, finite: str = "finite") -> dict[str, str]:
    """Returns the forms that call the maths library or a template's helper, given how each spells a name."""
    forms = {op: helper(name) + "({}, {})" for op, name in _HELPERS.items()}
    forms |= {op: library(op) + "({})" for op in ("abs", "floor", "ceil", "sqrt")}
    forms["finite"] = helper(finite) + "({})"
    forms["ln"] = forms["finite"].format(library("log") + "({})")
    forms["exp"] = forms["finite"].format(library("exp") + "({})")
    return forms
