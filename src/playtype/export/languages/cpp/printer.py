"""C++17: one header, which needs no exceptions and no RTTI."""

from playtype.export.forms import BRACED_FORMS, call_forms
from playtype.export.language import Language, escaped
from playtype.program.ops import Node

_KEYWORDS = """
alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class
co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue decltype
default delete do double dynamic_cast else enum explicit export extern false float for friend goto if inline
int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public
register reinterpret_cast requires return short signed sizeof static static_assert static_cast struct switch
template this thread_local throw true try typedef typeid typename typeof union unsigned using virtual void
volatile wchar_t while xor xor_eq
"""
# Macros of the C library, compilers, Windows, Unreal and Qt; and what the template names.
_MACROS = """
assert cdecl check emit ensure errno far foreach forever hyper i386 interface linux major max min minor near
pascal signals slots small stderr stdin stdout sun unix verify labels signature transfer nil
"""


class Cpp(Language):
    template = "cpp/template"
    file_name = "player_classifier.hpp"
    keywords = frozenset([*_KEYWORDS.split(), *_MACROS.split(), "missing"])
    forms = BRACED_FORMS | call_forms("std::{}".format, finite="if_finite")
    forms |= {
        "abs": "std::fabs({})",
        "mul": "multiply({}, {})",
        "mod": "std::fmod({}, {})",
        "missing number": "missing",
        "missing text": "Text()",
        "known": "!std::isnan({})",
        "known text": "is_text({})",
        "unknown": "std::isnan({})",
        "unknown text": "!is_text({})",
        "cell": "at({}, {})",
        "has": "({}.count({}) > 0)",
        "has text": "has_text({}, {})",
        "insert": "{}.insert({});",
        "insert text": "{}.emplace(*Text({}));",
        "let": "const double {} = {};",
        "let bool": "const bool {} = {};",
        "let text": "const Text {} = {};",
        "fired": "if ({}) rules.add({});",
    }

    def text(self, value: str) -> str:
        # Bytes in octal mean the same whatever encoding the compiler assumes.
        spellings = {c: "".join(f"\\{byte:03o}" for byte in c.encode()) for c in value if not " " <= c <= "~"}
        return escaped(value, spellings | ({"?": "\\?"} if "??" in value else {})) + "sv"

    def operand(self, node: Node) -> str:
        """Prints an operand, reading any text that the state keeps through a view."""
        if node.op in ("cell", "has"):
            found = self.form(node).format(self.places[node.args[0]], self.expression(node.args[1]))
        else:
            found = super().operand(node)
        kept = node.op == "cell" or (not node.args and found.startswith("s."))
        return f"{found}.view()" if kept and node.type == "text" else found
