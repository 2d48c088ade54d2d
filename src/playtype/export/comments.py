"""What an exported file tells its reader: comments that no name can break out of."""

import textwrap

from playtype.common.text import listed
from playtype.model.file import ModelFile
from playtype.model.rule_text import rule_words

WIDTH = 100  # of a line of exported code, before it is indented


def comment(marker: str, text: str) -> list[str]:
    """Wraps text as line comments, with anything that might end the line, or join the next, made harmless."""
    shown = "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
    lines = textwrap.wrap(shown, WIDTH - 8, break_long_words=False, break_on_hyphens=False)
    # In C++, a backslash or its trigraph at the end of a line joins the next line to it.
    return [f"{marker} {line}." if line.endswith(("\\", "??/")) else f"{marker} {line}" for line in lines]


def about(model: ModelFile) -> str:
    """Returns the file's first paragraph."""
    classes = listed([f'"{name}"' for name in model.rule_set.classes], "or", len(model.rule_set.classes))
    text = f"Classifies a player by {model.label}, as {classes}, from the game's events."
    if model.simulated:
        text += " The model was trained on simulated players."
    return f"{text} Exported by playtype from model {model.fingerprint}: to change it, export again."


def rule_notes(model: ModelFile) -> list[str]:
    rules = enumerate(model.rule_set.rules, 1)
    return [f"Rule {number}: {rule_words(rule, model.texts)}." for number, rule in rules]


def feature_note(model: ModelFile, name: str) -> str:
    """Returns a feature's name, its meaning if the model has one, and its definition."""
    assert model.definitions
    meaning = model.texts.get(name, name)
    definition = " ".join(model.definitions.features[name].expr.split())
    return f"{name}: {definition}" if meaning == name else f"{name} ({meaning}): {definition}"
