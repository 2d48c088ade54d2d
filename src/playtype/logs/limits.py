"""The sizes past which input is refused. docs/inputs.md states them."""

RECORD_BYTES = 16 << 20
"""One line, row, JSON record or XML event."""

NESTING = 32
"""Levels of JSON or XML that are opened into fields."""

EXPANSION = 200
FREE_EXPANSION_BYTES = 32 << 20
"""An archive may expand to this size, and beyond it to ``EXPANSION`` times its own."""

COLUMNS = 20_000
"""Columns of a file, or distinct keys at one level of JSON."""

SHEET_CELLS = 50_000_000
"""Rows times columns of a workbook's sheet."""

EVENT_NAMES = 100_000

EXPRESSION_LENGTH = 4_000
EXPRESSION_GROWTH = 200
"""How many times longer than its input a mapping expression could make a text."""
