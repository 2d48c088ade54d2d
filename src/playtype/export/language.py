"""What the game languages' printers share: statements, brackets, line breaks and names."""

import re
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from pathlib import PurePath
from typing import ClassVar

from playtype.export.comments import WIDTH, comment
from playtype.program import ops
from playtype.program.ops import Node
from playtype.program.printer import Names, Printer
from playtype.program.stage import Update

COMMON_FORMS = {
    **{"add": "({} + {})", "sub": "({} - {})", "mul": "({} * {})", "neg": "(-{})"},
    **{"lt": "({} < {})", "le": "({} <= {})", "gt": "({} > {})", "ge": "({} >= {})", "eq": "({} == {})"},
}
BRACED_FORMS = COMMON_FORMS | {
    **{"and": " && ", "or": " || ", "not": "(!{})", "choose": "({} ? {} : {})"},
    **{"assign": "{} = {};", "increase": "{} += {};", "if": "if ({}) {{", "end": "}}"},
    "return": "return {};",
}

# How tightly operators bind. Within the loosest (and, or, choose) brackets stay, as readers expect.
_LOOSEST = 1
_RANKS = {
    **dict.fromkeys(("lt", "le", "gt", "ge", "eq", "ne", "known", "unknown", "has", "starts"), 2),
    **{"add": 3, "sub": 3, "mul": 4, "mod": 4, "neg": 5, "not": 5},
}
# Marks a space at which a long line may be broken. Literals and comments escape it.
_BREAK = "\x1f"
_BEFORE_OPERATOR = re.compile(r" (?=(?:&&|\|\||and|or|if|else|[?:+]) )")
_PREFIX_PATTERN = re.compile(r"((?:\\.|[^\\%_])*)%", re.DOTALL)


class Language(Printer):
    """Prints one file. A language gives its forms, its string literals and its reserved words.

    Beside the program's operations, the forms have ``unknown`` (not ``known``), ``starts`` (a ``like`` that
    only tests a prefix), and statements: ``let``, ``assign``, ``increase``, ``store`` (in an array),
    ``insert`` (in a set), ``if``, ``end`` and ``return``; and for the verdict, ``winner`` and ``score``
    (declare a local of that name) and ``fired`` (if a test holds, add a rule's number to ``rules``).
    """

    template: ClassVar[str]
    file_name: ClassVar[str]
    keywords: ClassVar[frozenset[str]]
    """Words that no variable may be called."""
    missing: ClassVar[Mapping[str, str]]
    """The missing value of each type."""
    marker: ClassVar[str] = "//"
    indent: ClassVar[str] = "    "
    continuation: ClassVar[str] = ""
    local_names: ClassVar[type[Names]] = Names

    def __init__(self) -> None:
        self.helpers: set[str] = set()
        """The words of every form that has been printed, by which a template knows what to define."""
        self.places: dict[Node, str] = {}
        """How the function being printed refers to each input, slot and local."""

    def files(self, file: PurePath) -> dict[str, str]:
        """Each file's name and its template."""
        return {str(file): self.template}

    def member_names(self) -> Names:
        return self.local_names(self.keywords)

    def text(self, value: str) -> str:
        raise NotImplementedError

    def number(self, value: float) -> str:
        return repr(value)

    def literal(self, node: Node) -> str:
        if node.value is None:
            return self.missing[node.type]
        if node.type == "bool":
            return str(node.value).lower()
        return self.text(node.value) if node.type == "text" else self.number(node.value)

    def variable(self, node: Node) -> str:
        return self.places[node]

    def form(self, node: Node) -> str:
        plain = node.op == "eq" and node.args[1].sure
        return _BEFORE_OPERATOR.sub(_BREAK, self.noted(self.forms["eq"] if plain else super().form(node)))

    def expression(self, node: Node) -> str:
        return super().expression(_idiomatic(node))

    def operand(self, node: Node) -> str:
        node = _idiomatic(node)
        if not node.args:
            return super().operand(node)
        form = self.form(node)
        parts = [
            self.operand(arg) if _needs_brackets(node, form, place) else self.expression(arg)
            for place, arg in enumerate(node.args)
        ]
        return f"({form.join(parts)})" if node.op in ("and", "or") else form.format(*parts)

    def comment(self, text: str) -> list[str]:
        return comment(self.marker, text)

    def statement(self, kind: str, *parts: str, type: str = "") -> list[str]:
        """One statement, on as many lines as it needs."""
        form = self.noted(self.forms.get(f"{kind} {type}") or self.forms[kind])
        lines = _broken(form.format(*parts).split(_BREAK))
        return f"{self.continuation}\n{self.indent * 2}".join(lines).split("\n") if form else []

    def let(self, local: Node, name: str, value: str, earlier: int) -> list[str]:
        """Declare a local, after ``earlier`` others in the same function."""
        self.places[local] = name
        return self.statement("let", name, value, type=local.type)

    def update(self, update: Update) -> list[str]:
        slot, value = update.slot, update.value
        target, type = self.places[slot.node], slot.node.type
        if slot.shape == "set":
            return self.statement("insert", target, self.expression(value), type=type)
        if update.index:
            return self.statement("store", target, self.expression(update.index), self.expression(value))
        if "increase" in self.forms and value.op == "add" and value.args[0] is slot.node:
            return self.statement("increase", target, self.expression(value.args[1]))
        return self.statement("assign", target, self.expression(value))

    def guarded(self, test: Node, lines: Sequence[str]) -> list[str]:
        """Statements that run if the test holds."""
        if test.op == "const":
            return list(lines) if test.value else []
        inner = [self.indent + line for line in lines]
        return [*self.statement("if", self.expression(test)), *inner, *self.statement("end")]

    def noted(self, form: str) -> str:
        """The form, once the helpers that it calls have been noted."""
        self.helpers.update(words_in(form))
        return form


class CamelNames(Names):
    def styled(self, words: list[str]) -> str:
        return words[0].lower() + "".join(word.capitalize() for word in words[1:])


def words_in(source: str) -> list[str]:
    """The identifiers that a piece of source refers to, leaving out members."""
    return re.findall(r"(?<![\w.:])[A-Za-z_]\w*", source)


def escaped(value: str, escape: Mapping[str, str]) -> str:
    """A literal in double quotes. ``escape`` has the spelling of each letter that cannot stand for itself."""
    spellings = {**escape, "\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"}
    return '"' + "".join(spellings.get(letter, letter) for letter in value) + '"'


def _idiomatic(node: Node) -> Node:
    """The node as someone would write it by hand."""
    if node.op == "not" and node.args[0].op == "known":
        return ops.make("unknown", "bool", node.args[0].args)
    if node.op == "like" and len(node.args) == 1:
        if prefix := _PREFIX_PATTERN.fullmatch(node.value):
            start = re.sub(r"\\(.)", r"\1", prefix[1], flags=re.DOTALL)
            return ops.make("starts", "bool", (*node.args, ops.const(start)))
        return ops.make("like", "bool", (*node.args, ops.const(node.value)))
    return node


def _needs_brackets(node: Node, form: str, place: int) -> bool:
    if form[0] not in f"( {_BREAK}":
        return False  # A call, or an index.
    arg, outer = _idiomatic(node.args[place]), _RANKS.get(node.op, _LOOSEST)
    if arg.op == "const":
        return node.op == "neg"
    if arg.op == node.op and (node.op in ("and", "or") or (node.op, place) == ("choose", 2)):
        return False
    inner = _RANKS.get(arg.op, _LOOSEST)
    return inner <= outer and not (place == 0 and inner == outer == _RANKS["add"])


def _broken(pieces: list[str]) -> list[str]:
    """Lines that hold the pieces, broken outside brackets where that is enough."""
    if len(pieces) == 1 or len(" ".join(pieces)) <= WIDTH:
        return [" ".join(pieces)]
    depths = list(accumulate(piece.count("(") - piece.count(")") for piece in pieces[:-1]))
    outermost = min(depths)
    cuts = [0, *(place for place, depth in enumerate(depths, 1) if depth == outermost), len(pieces)]
    lines: list[str] = []
    for start, end in pairwise(cuts):
        first, *rest = _broken(pieces[start:end])
        if lines and len(lines[-1]) + len(first) < WIDTH:
            first = f"{lines.pop()} {first}"
        lines += [first, *rest]
    return lines
