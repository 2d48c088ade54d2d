"""C#, at language version 6, which every Unity since 2018 and Godot .NET accept."""

import json
import math
import struct
from fractions import Fraction

from pydantic.alias_generators import to_pascal

from playtype.export.forms import BRACED_FORMS, call_forms
from playtype.export.language import CamelNames, Language, escaped
from playtype.program.printer import Names

_KEYWORDS = """
abstract as async await base bool break byte case catch char checked class const continue decimal default
delegate do double else enum event explicit extern false finally fixed float for foreach goto if implicit in
int interface internal is lock long nameof namespace new null object operator out override params private
protected public readonly ref return sbyte sealed short sizeof stackalloc static string struct switch this
throw true try typeof uint ulong unchecked unsafe ushort using var virtual void volatile while
"""
# A member may not have the name of its record, or of a method that the record has.
_MEMBERS = """
PlayerEvent Inputs Clock SegmentState Totals Reset Transfer Equals Finalize GetHashCode GetType
MemberwiseClone ReferenceEquals ToString
"""
_SMALLEST_DECIMAL, _LARGEST_DECIMAL = 1e-50, 1e50  # a number beyond these is written as its bits
_NEARLY_HALFWAY = Fraction(48, 100)  # of the gap between two doubles


class _PascalNames(Names):
    def styled(self, words: list[str]) -> str:
        return "".join(word.capitalize() for word in words)


class CSharp(Language):
    template = "csharp/template"
    file_name = "PlayerClassifier.cs"
    keywords = frozenset(_KEYWORDS.split())
    local_names = CamelNames
    forms = BRACED_FORMS | call_forms(lambda name: f"Math.{name.capitalize()}", to_pascal)
    forms |= {
        "ceil": "Math.Ceiling({})",
        "missing number": "double.NaN",
        "known": "!double.IsNaN({})",
        "unknown": "double.IsNaN({})",
        "cell": "{}[(int){}]",
        "has": "{}.Contains({})",
        "insert": "{}.Add({});",
        "let": "double {} = {};",
        "let bool": "bool {} = {};",
        "let text": "string {} = {};",
        "if": "if ({})\n{{",
        "fired": "if ({}) rules.Add({});",
    }

    def member_names(self) -> Names:
        return _PascalNames(_MEMBERS.split())

    def text(self, value: str) -> str:
        return escaped(value, {c: json.dumps(c)[1:-1] for c in value if not " " <= c <= "~"})

    def number(self, value: float) -> str:
        """Prints a number so that Mono reads it exactly. It can misread extreme or nearly halfway ones."""
        if value and not _SMALLEST_DECIMAL < abs(value) < _LARGEST_DECIMAL:
            return f"BitConverter.Int64BitsToDouble({struct.unpack('q', struct.pack('d', value))[0]})"
        gap = abs(value) - math.nextafter(abs(value), 0.0)
        rounding_error = abs(Fraction(repr(value)) - Fraction(value))
        return f"{value:.17e}" if rounding_error > Fraction(gap) * _NEARLY_HALFWAY else repr(value)
