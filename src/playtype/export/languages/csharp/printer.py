"""C#, at language version 6, which every Unity since 2018 and Godot .NET accept."""

import json
import math
import struct
from collections.abc import Mapping
from fractions import Fraction
from typing import ClassVar

from playtype.export.language import BRACED_FORMS, CamelNames, Language, escaped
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


class _PascalNames(Names):
    def styled(self, words: list[str]) -> str:
        return "".join(word.capitalize() for word in words)


class CSharp(Language):
    template = "csharp/template"
    file_name = "PlayerClassifier.cs"
    keywords = frozenset(_KEYWORDS.split())
    missing: ClassVar[Mapping[str, str]] = {"number": "double.NaN", "text": "null"}
    local_names = CamelNames
    forms: ClassVar[Mapping[str, str]] = BRACED_FORMS | {
        **{"abs": "Math.Abs({})", "floor": "Math.Floor({})", "ceil": "Math.Ceiling({})"},
        **{"finite": "Finite({})", "div": "Divide({}, {})", "mod": "({} % {})", "sqrt": "Math.Sqrt({})"},
        **{"ln": "Finite(Math.Log({}))", "exp": "Finite(Math.Exp({}))"},
        **{"least": "Least({}, {})", "greatest": "Greatest({}, {})"},
        **{"eq text": "SameText({}, {})", "ne": "Differ({}, {})", "ne text": "DifferentText({}, {})"},
        **{"known": "!double.IsNaN({})", "known text": "({} != null)"},
        **{"unknown": "double.IsNaN({})", "unknown text": "({} == null)"},
        **{"like": "Like({}, {})", "starts": "StartsWith({}, {})"},
        **{
            "cell": "{}[(int){}]",
            "has": "{}.Contains({})",
            "store": "{}[(int){}] = {};",
            "insert": "{}.Add({});",
        },
        **{"let": "double {} = {};", "let bool": "bool {} = {};", "let text": "string {} = {};"},
        **{"winner": "double winner = {};", "score": "double score = {};", "fired": "if ({}) rules.Add({});"},
        "if": "if ({})\n{{",
    }

    def member_names(self) -> Names:
        return _PascalNames(_MEMBERS.split())

    def text(self, value: str) -> str:
        return escaped(value, {c: json.dumps(c)[1:-1] for c in value if not " " <= c <= "~"})

    def number(self, value: float) -> str:
        """Mono's compiler can misread a decimal that is extreme, or nearly halfway to the next double."""
        if value and not 1e-50 < abs(value) < 1e50:
            return f"BitConverter.Int64BitsToDouble({struct.unpack('q', struct.pack('d', value))[0]})"
        gap = abs(value) - math.nextafter(abs(value), 0.0)
        risky = abs(Fraction(repr(value)) - Fraction(value)) > Fraction(gap) * Fraction(48, 100)
        return f"{value:.17e}" if risky else repr(value)
