"""JavaScript: an ES module, with type declarations beside it."""

import json
import re
from pathlib import PurePath

from pydantic.alias_generators import to_camel

from playtype.export.forms import BRACED_FORMS, call_forms
from playtype.export.language import CamelNames, Language, escaped
from playtype.program.printer import Names

_KEYWORDS = """
arguments async await break case catch class const continue debugger default delete do else enum eval export
extends false finally for function if implements import in instanceof interface let new null package private
protected public return static super switch this throw true try typeof undefined var void while with yield
"""
# What every object has, so that it cannot be read as an event's field in the usual way.
_INHERITED = r"constructor|hasOwnProperty|isPrototypeOf|propertyIsEnumerable|to\w*String|valueOf|__.*"


class JavaScript(Language):
    template = "javascript/template"
    file_name = "player_classifier.mjs"
    keywords = frozenset(_KEYWORDS.split())
    indent = "  "
    local_names = CamelNames
    forms = BRACED_FORMS | call_forms("Math.{}".format, to_camel)
    forms |= {
        "eq": "({} === {})",
        "missing number": "NaN",
        "known": "!Number.isNaN({})",
        "known text": "({} !== null)",
        "unknown": "Number.isNaN({})",
        "unknown text": "({} === null)",
        "cell": "{}[{}]",
        "insert": "{}.add({});",
        "let": "const {} = {};",
        "fired": "if ({}) rules.push({});",
    }

    def files(self, file: PurePath) -> dict[str, str]:
        declarations = file.with_suffix(".d.mts" if file.suffix == ".mjs" else ".d.ts")
        return super().files(file) | {str(declarations): "javascript/declarations"}

    def member_names(self) -> Names:
        return CamelNames(())

    def text(self, value: str) -> str:
        return escaped(value, {c: json.dumps(c)[1:-1] for c in value if not c.isprintable()})

    def number(self, value: float) -> str:
        return repr(value).removesuffix(".0")

    def key(self, field: str) -> str:
        """Returns a field's name as the key of an object."""
        return field if field.isascii() and field.isidentifier() else self.text(field)

    def lookup(self, field: str) -> str:
        """Returns the expression that reads a field from ``event``."""
        if "." in field or re.fullmatch(_INHERITED, field):
            return self.use("nested(event, {})").format(self.text(field))
        return f"event.{field}" if self.key(field) == field else f"event[{self.text(field)}]"
