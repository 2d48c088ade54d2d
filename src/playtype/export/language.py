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

# How tightly operators bind. Within the loosest (and, or, choose) brackets stay, as readers expect.
_LOOSEST = 1
_COMPARISONS = ("lt", "le", "gt", "ge", "eq", "ne", "known", "unknown", "has", "starts")
_RANKS = dict.fromkeys(_COMPARISONS, 2) | {"add": 3, "sub": 3, "mul": 4, "mod": 4, "neg": 5, "not": 5}
# Marks a space at which a long line may be broken. Literals and comments escape it.
_BREAK = "\x1f"
_BEFORE_OPERATOR = re.compile(r" (?=(?:&&|\|\||and|or|if|else|[?:+]) )")
_PREFIX_PATTERN = re.compile(r"((?:\\.|[^\\%_])*)%", re.DOTALL)


class Language(Printer):
    """Prints one file. A language gives its forms (see ``forms.py``), string literals and reserved words."""

    template: ClassVar[str]
    file_name: ClassVar[str]
    keywords: ClassVar[frozenset[str]]  # words that no variable may be called
    marker: ClassVar[str] = "//"  # starts a comment
    indent: ClassVar[str] = "    "
    continuation: ClassVar[str] = ""  # ends a line whose statement goes on
    local_names: ClassVar[type[Names]] = Names

    def __init__(self) -> None:
        self.helpers: set[str] = set()  # the words of every form printed, by which a template defines them
        self.places: dict[Node, str] = {}  # how the current function refers to each input, slot and local

    def files(self, file: PurePath) -> dict[str, str]:
        """Returns each file's name and its template."""
        return {str(file): self.template}

    def member_names(self) -> Names:
        return self.local_names(self.keywords)

    def text(self, value: str) -> str:
        raise NotImplementedError

    def number(self, value: float) -> str:
        return repr(value)

    def literal(self, node: Node) -> str:
        if node.value is None:
            return self.forms[f"missing {node.type}"]
        if node.type == "bool":
            return str(node.value).lower()
        return self.text(node.value) if node.type == "text" else self.number(node.value)

    def variable(self, node: Node) -> str:
        return self.places[node]

    def form(self, node: Node) -> str:
        form = self.forms["eq"] if node.op == "eq" and node.args[1].sure else super().form(node)
        return _BEFORE_OPERATOR.sub(_BREAK, self.use(form))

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
        """Prints one statement, on as many lines as it needs."""
        form = self.use(self.forms.get(f"{kind} {type}") or self.forms[kind])
        lines = _break_lines(form.format(*parts).split(_BREAK))
        return f"{self.continuation}\n{self.indent * 2}".join(lines).split("\n") if form else []

    def let(self, local: Node, name: str, value: str, earlier: int) -> list[str]:
        """Declares a local, after ``earlier`` others in the same function."""
        self.places[local] = name
        return self.statement("let", name, value, type=local.type)

    def update(self, update: Update) -> list[str]:
        slot, value = update.slot, update.value
        target, type = self.places[slot.node], slot.node.type
        if slot.shape == "set":
            return self.statement("insert", target, self.expression(value), type=type)
        if update.index:
            target = self.use(self.forms["cell"]).format(target, self.expression(update.index))
        if "increase" in self.forms and value.op == "add" and value.args[0] is slot.node:
            return self.statement("increase", target, self.expression(value.args[1]))
        return self.statement("assign", target, self.expression(value))

    def guarded(self, test: Node, lines: Sequence[str]) -> list[str]:
        """Wraps statements so that they run only if the test holds."""
        if test.op == "const":
            return list(lines) if test.value else []
        inner = [self.indent + line for line in lines]
        return [*self.statement("if", self.expression(test)), *inner, *self.statement("end")]

    def use(self, form: str) -> str:
        """Notes the helpers that a form calls, and returns the form."""
        self.helpers.update(identifiers_in(form))
        return form


class CamelNames(Names):
    def styled(self, words: list[str]) -> str:
        return words[0].lower() + "".join(word.capitalize() for word in words[1:])


def identifiers_in(source: str) -> list[str]:
    """Returns the identifiers that a piece of source refers to, leaving out members."""
    return re.findall(r"(?<![\w.:])[A-Za-z_]\w*", source)


def escaped(value: str, escape: Mapping[str, str]) -> str:
    """Returns a literal in double quotes. ``escape`` spells each letter that cannot stand for itself."""
    spellings = {**escape, "\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"}
    return '"' + "".join(spellings.get(letter, letter) for letter in value) + '"'


def _idiomatic(node: Node) -> Node:
    """Rewrites the node as someone would write it by hand."""
    if node.op == "not" and node.args[0].op == "known":
        return ops.make("unknown", "bool", node.args[0].args)
    if node.op == "like" and len(node.args) == 1:
        prefix = _PREFIX_PATTERN.fullmatch(node.value)
        if prefix:
            start = re.sub(r"\\(.)", r"\1", prefix[1], flags=re.DOTALL)
            return ops.make("starts", "bool", (*node.args, ops.const(start)))
        return ops.make("like", "bool", (*node.args, ops.const(node.value)))
    return node


def _needs_brackets(node: Node, form: str, place: int) -> bool:
    """Returns whether the node's argument at ``place`` must be bracketed in the form."""
    if form[0] not in f"( {_BREAK}":
        return False  # A call, or an index.
    arg, outer = _idiomatic(node.args[place]), _RANKS.get(node.op, _LOOSEST)
    if arg.op == "const":
        return node.op == "neg"
    if arg.op == node.op and (node.op in ("and", "or") or (node.op, place) == ("choose", 2)):
        return False
    inner = _RANKS.get(arg.op, _LOOSEST)
    return inner <= outer and not (place == 0 and inner == outer == _RANKS["add"])


def _break_lines(pieces: list[str]) -> list[str]:
    """Joins the pieces into lines, which break outside brackets where that is enough."""
    if len(pieces) == 1 or len(" ".join(pieces)) <= WIDTH:
        return [" ".join(pieces)]
    depths = list(accumulate(piece.count("(") - piece.count(")") for piece in pieces[:-1]))
    outermost = min(depths)
    cuts = [0, *(place for place, depth in enumerate(depths, 1) if depth == outermost), len(pieces)]
    lines: list[str] = []
    for start, end in pairwise(cuts):
        first, *rest = _break_lines(pieces[start:end])
        if lines and len(lines[-1]) + len(first) < WIDTH:
            first = f"{lines.pop()} {first}"
        lines += [first, *rest]
    return lines
