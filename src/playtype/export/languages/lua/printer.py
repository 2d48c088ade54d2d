"""Lua 5.1 to 5.4. Every number is a float, and missing text is false, so that tables can hold it."""

from playtype.export.forms import COMMON_FORMS, call_forms
from playtype.export.language import Language, escaped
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
    marker = "--"
    indent = "  "
    forms = COMMON_FORMS | call_forms("math.{}".format)
    forms |= {
        "abs": "abs({})",
        "floor": "floor({})",
        "ceil": "ceil({})",
        "mod": "math.fmod({}, {})",
        "missing number": "MISSING",
        "missing text": "false",
        "known": "({0} == {0})",
        "known text": "({} ~= false)",
        "unknown": "({0} ~= {0})",
        "unknown text": "({} == false)",
        "choose": "either({}, {}, {})",
        "choose number": "({} and {} or {})",
        "cell": "{}[{} + 1]",
        "has": "({}[{}] == true)",
        "let": "local {} = {}",
        "if": "if {} then",
        "end": "end",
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
        lines = self.statement("spill") if earlier == _MAX_LOCALS else []
        return lines + self.statement("assign", self.places[local], value)

    def key(self, field: str) -> str:
        """Returns a field's name as the key of a table."""
        plain = field.isascii() and field.isidentifier() and field not in self.keywords
        return field if plain else f"[{self.text(field)}]"

    def lookup(self, field: str) -> str:
        """Returns the expression that reads a field from ``event``."""
        if "." in field:
            return self.use("nested(event, {})").format(self.text(field))
        return f"event.{field}" if self.key(field) == field else f"event{self.key(field)}"
