"""What an exported file tells its reader: comments that no name can break out of."""

import textwrap

from playtype.model.file import ModelFile
from playtype.model.rule_text import rule_words

WIDTH = 100


def comment(marker: str, text: str) -> list[str]:
    """``text`` as line comments, with anything that might end the line, or join the next, made harmless."""
    shown = "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
    lines = textwrap.wrap(shown, WIDTH - 8, break_long_words=False, break_on_hyphens=False)
    return [f"{marker} {line}" + "." * line.endswith(("\\", "??/")) for line in lines]


def about(model: ModelFile) -> str:
    """The file's first paragraph."""
    *others, last = (f'"{name}"' for name in model.rule_set.classes)
    return (
        f"Classifies a player by {model.label}, as {', '.join(others)} or {last}, from the game's events."
        + " The model was trained on simulated players." * model.simulated
        + f" Exported by playtype from model {model.fingerprint}: to change it, export again."
    )


def rule_notes(model: ModelFile) -> list[str]:
    return [
        f"Rule {number}: {rule_words(rule, model.texts)}."
        for number, rule in enumerate(model.rule_set.rules, 1)
    ]


def feature_note(model: ModelFile, name: str) -> str:
    """A feature's name, its meaning if the model has one, and its definition."""
    assert model.definitions
    meaning = model.texts.get(name, name)
    definition = " ".join(model.definitions.features[name].expr.split())
    return f"{name}{f' ({meaning})' * (meaning != name)}: {definition}"
