"""Printing the program as Python."""

import keyword
from collections.abc import Mapping
from typing import ClassVar

from playtype.program import ops, runtime
from playtype.program.ops import Node
from playtype.program.printer import Names, Printer
from playtype.program.schedule import Code
from playtype.program.stage import Slot, Update

_RESERVED = {*keyword.kwlist, *vars(runtime), "abs", "set", "int", "state", "totals", "values"}
_ARITHMETIC = {"add": "({} + {})", "sub": "({} - {})", "mul": "({} * {})", "neg": "(-{})", "abs": "abs({})"}
_ARITHMETIC |= {"floor": "({} // 1.0)", "ceil": "(-(-{} // 1.0))", "cell": "{}[int({})]"}
_CALLS = {"finite": "finite({})", "div": "divide({}, {})", "mod": "remainder({}, {})", "ln": "logarithm({})"}
_CALLS |= {"sqrt": "square_root({})", "exp": "exponential({})"}
_CALLS |= {"least": "least({}, {})", "greatest": "greatest({}, {})"}
_COMPARISONS = {"lt": "({} < {})", "le": "({} <= {})", "gt": "({} > {})", "ge": "({} >= {})"}
_COMPARISONS |= {"eq": "({} == {})", "ne": "(abs({} - {}) > 0.0)", "known": "({0} == {0})"}
_COMPARISONS |= {"eq text": "({} == {} != None)", "ne text": "(None != {} != {} != None)"}
_COMPARISONS |= {"known text": "({} is not None)", "has": "({1} in {0})"}
_LOGIC = {"and": " and ", "or": " or ", "not": "(not {})", "choose": "({1} if {0} else {2})"}


class PythonPrinter(Printer):
    """Inputs, slots and locals all become Python locals."""

    forms: ClassVar[Mapping[str, str]] = _ARITHMETIC | _CALLS | _COMPARISONS | _LOGIC

    def __init__(self) -> None:
        self._names = Names(_RESERVED)

    def literal(self, node: Node) -> str:
        return "MISSING" if node is ops.missing() else ascii(node.value)

    def variable(self, node: Node) -> str:
        return self._names.of(node, node.value)

    def form(self, node: Node) -> str:
        if node.op == "eq" and node.args[1].sure:
            return self.forms["eq"]
        if node.op == "known" and node.args[0].args and node.args[0].type == "number":
            return "(abs({}) >= 0.0)"  # Works the argument out once, where x == x would twice.
        return super().form(node)

    def operand(self, node: Node) -> str:
        if node.op == "like":
            return f"like({self.operand(node.args[0])}, {self.literal(ops.const(node.value))})"
        return super().operand(node)

    def initial(self, slot: Slot) -> str:
        value = self.expression(slot.initial)
        return {"value": value, "array": f"[{value}] * {slot.size}", "set": "set()"}[slot.shape]

    def assignment(self, update: Update) -> str:
        target, value = self.variable(update.slot.node), self.expression(update.value)
        if update.slot.shape == "set":
            return f"{target}.add({value})"
        if update.index:
            return f"{target}[int({self.expression(update.index)})] = {value}"
        return f"{target} = {value}"

    def group(self, test: Node, updates: list[Update]) -> list[str]:
        lines = [self.assignment(update) for update in updates]
        return lines if test is ops.TRUE else [f"if {self.expression(test)}:", *indented(lines)]

    def statements(self, code: Code) -> list[str]:
        lines = [f"{self.variable(local)} = {self.expression(value)}" for local, value in code.lets]
        return lines + [line for test, updates in code.groups for line in self.group(test, updates)]


def indented(lines: list[str], levels: int = 1) -> list[str]:
    return ["    " * levels + line if line else line for line in lines]
