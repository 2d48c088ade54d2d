"""What every language's printer shares: walking an expression, and making safe names."""

import re
import unicodedata
from collections.abc import Container, Mapping
from typing import ClassVar

from playtype.program.ops import Node
from playtype.program.stage import unique

_MOST_WORDS = 12  # In an identifier.


class Printer:
    """Prints expressions from a table of forms. A language gives the table, its literals and its names.

    A form is a format string over the arguments. One that is wrapped in brackets is an operator, and loses
    them where it stands alone. A key such as ``eq text`` takes the place of ``eq`` for text arguments. The
    forms of ``and`` and ``or`` are the words that join their arguments.
    """

    forms: ClassVar[Mapping[str, str]]

    def literal(self, node: Node) -> str:
        """Prints a constant. This is the only way in which a user's text may reach the source."""
        raise NotImplementedError

    def variable(self, node: Node) -> str:
        """Prints an input, a slot or a local."""
        raise NotImplementedError

    def form(self, node: Node) -> str:
        return self.forms.get(f"{node.op} {node.args[-1].type}") or self.forms[node.op]

    def operand(self, node: Node) -> str:
        """Prints the expression so that it is safe to use inside any other."""
        if node.op == "const":
            text = self.literal(node)
            return f"({text})" if text.startswith("-") else text
        if not node.args:
            return self.variable(node)
        parts = [self.operand(arg) for arg in node.args]
        if node.op in ("and", "or"):
            return f"({self.form(node).join(parts)})"
        return self.form(node).format(*parts)

    def expression(self, node: Node) -> str:
        """Prints the expression where it stands alone."""
        text = self.operand(node)
        if not text.startswith("("):
            return text
        bracketed = node.op in ("and", "or") or _wrapped(self.form(node) if node.args else text)
        return text[1:-1] if bracketed else text


def _wrapped(form: str) -> bool:
    """Says whether the first bracket closes at the very end."""
    depth = 0
    for place, letter in enumerate(form):
        depth += (letter == "(") - (letter == ")")
        if depth == 0:
            return place == len(form) - 1 and place > 0
    return False


class Names:
    """Gives each thing a distinct ASCII identifier that resembles its name."""

    def __init__(self, reserved: Container[str]) -> None:
        self._reserved = reserved
        self._given: dict[object, str] = {}
        self._taken: set[str] = set()

    def styled(self, words: list[str]) -> str:
        return "_".join(words).lower()

    def of(self, thing: object, name: str) -> str:
        if thing not in self._given:
            plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
            words = re.findall(r"[A-Z]+(?![a-z])[0-9]*|[A-Z]?[a-z]+[0-9]*|[0-9]+", plain)
            words = words[:_MOST_WORDS] or ["value"]
            if words[0][0].isdigit():
                words.insert(0, "n")
            if self.styled(words) in self._reserved:
                words.append("value")
            self._given[thing] = unique(self.styled(words), self._taken)
        return self._given[thing]
