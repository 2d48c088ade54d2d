"""JavaScript: an ES module, with type declarations beside it."""

import json
import re
from collections.abc import Mapping
from pathlib import PurePath
from typing import ClassVar

from playtype.export.language import BRACED_FORMS, CamelNames, Language, escaped
from playtype.program.printer import Names

_KEYWORDS = """
arguments async await break case catch class const continue debugger default delete do else enum eval export
extends false finally for function if implements import in instanceof interface let new null package private
protected public return static super switch this throw true try typeof undefined var void while with yield
"""
_INHERITED = re.compile(
    r"constructor|hasOwnProperty|isPrototypeOf|propertyIsEnumerable|to\w*String|valueOf|__.*"
)


class JavaScript(Language):
    template = "javascript/template"
    file_name = "player_classifier.mjs"
    keywords = frozenset(_KEYWORDS.split())
    missing: ClassVar[Mapping[str, str]] = {"number": "NaN", "text": "null"}
    indent = "  "
    local_names = CamelNames
    forms: ClassVar[Mapping[str, str]] = BRACED_FORMS | {
        **{"abs": "Math.abs({})", "floor": "Math.floor({})", "ceil": "Math.ceil({})", "finite": "finite({})"},
        **{"div": "divide({}, {})", "mod": "({} % {})", "sqrt": "Math.sqrt({})"},
        **{"ln": "finite(Math.log({}))", "exp": "finite(Math.exp({}))"},
        **{"least": "least({}, {})", "greatest": "greatest({}, {})"},
        **{"eq": "({} === {})", "eq text": "sameText({}, {})"},
        **{"ne": "differ({}, {})", "ne text": "differentText({}, {})"},
        **{"known": "!Number.isNaN({})", "known text": "({} !== null)"},
        **{"unknown": "Number.isNaN({})", "unknown text": "({} === null)"},
        **{"like": "like({}, {})", "starts": "startsWith({}, {})", "cell": "{}[{}]", "has": "{}.has({})"},
        **{"let": "const {} = {};", "store": "{}[{}] = {};", "insert": "{}.add({});"},
        **{"winner": "const winner = {};", "score": "const score = {};", "fired": "if ({}) rules.push({});"},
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
        """A field's name as the key of an object."""
        return field if field.isascii() and field.isidentifier() else self.text(field)

    def lookup(self, field: str) -> str:
        """An event's value for a field."""
        if "." in field or _INHERITED.fullmatch(field):
            return self.noted("nested(event, {})").format(self.text(field))
        return f"event.{field}" if self.key(field) == field else f"event[{self.text(field)}]"
