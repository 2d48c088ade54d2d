"""Lua 5.1 to 5.4. Every number is a float, and missing text is false, so that tables can hold it."""

from collections.abc import Mapping
from typing import ClassVar

from playtype.export.language import COMMON_FORMS, Language, escaped
from playtype.program.ops import Node

_KEYWORDS = """
and break continue do else elseif end false for function global goto if in local nil not or repeat return
then true until while
"""
# A function may have 200 locals, and shares 250 registers between them and its expressions.
_MAX_LOCALS = 150


class Lua(Language):
    template = "lua/template"
    file_name = "player_classifier.lua"
    keywords = frozenset(_KEYWORDS.split())
    missing: ClassVar[Mapping[str, str]] = {"number": "MISSING", "text": "false"}
    marker = "--"
    indent = "  "
    forms: ClassVar[Mapping[str, str]] = COMMON_FORMS | {
        **{"abs": "abs({})", "floor": "floor({})", "ceil": "ceil({})", "finite": "finite({})"},
        **{"div": "divide({}, {})", "mod": "math.fmod({}, {})", "sqrt": "math.sqrt({})"},
        **{"ln": "finite(math.log({}))", "exp": "finite(math.exp({}))"},
        **{"least": "least({}, {})", "greatest": "greatest({}, {})"},
        **{"eq text": "same_text({}, {})", "ne": "differ({}, {})", "ne text": "different_text({}, {})"},
        **{"known": "({0} == {0})", "known text": "({} ~= false)"},
        **{"unknown": "({0} ~= {0})", "unknown text": "({} == false)"},
        **{"and": " and ", "or": " or ", "not": "(not {})"},
        **{"choose": "either({}, {}, {})", "choose number": "({} and {} or {})"},
        **{"like": "like({}, {})", "starts": "starts_with({}, {})"},
        **{
            "cell": "{}[{} + 1]",
            "has": "({}[{}] == true)",
            "store": "{}[{} + 1] = {}",
            "insert": "{}[{}] = true",
        },
        **{
            "let": "local {} = {}",
            "assign": "{} = {}",
            "if": "if {} then",
            "end": "end",
            "return": "return {}",
        },
        **{"winner": "local winner = {}", "score": "local score = {}"},
        "fired": "if {} then rules[#rules + 1] = {} end",
        "spill": "local more = {{}} -- Lua limits the number of locals.",
    }

    def text(self, value: str) -> str:
        spellings = {c: "".join(f"\\{byte:03}" for byte in c.encode()) for c in value if not c.isprintable()}
        return escaped(value, spellings)

    def let(self, local: Node, name: str, value: str, earlier: int) -> list[str]:
        if earlier < _MAX_LOCALS:
            return super().let(local, name, value, earlier)
        self.places[local] = f"more.{name}"
        return self.statement("spill") * (earlier == _MAX_LOCALS) + self.statement(
            "assign", f"more.{name}", value
        )

    def key(self, field: str) -> str:
        """A field's name as the key of a table."""
        plain = field.isascii() and field.isidentifier() and field not in self.keywords
        return field if plain else f"[{self.text(field)}]"

    def lookup(self, field: str) -> str:
        """An event's value for a field."""
        if "." in field:
            return self.noted("nested(event, {})").format(self.text(field))
        return f"event.{field}" if self.key(field) == field else f"event{self.key(field)}"
