"""A model's live verdict on someone who is playing the maze game."""

from pathlib import Path
from typing import Any

from playtype.api.model import Model, load_model
from playtype.common.errors import PlaytypeError
from playtype.testbed.game.move_log import COLUMNS, Move


def load_maze_model(path: Path) -> Model:
    """Loads a model, and checks that it can be run on the maze game's moves."""
    model = load_model(path)
    definitions = model.file.definitions
    if definitions is None or model.file.columns:
        advice = "Train one on logs."
        raise PlaytypeError(f"{path} tests the columns of a table, so it cannot judge play. {advice}")
    unlogged = sorted(set(definitions.types) - {*COLUMNS, "segment"})
    maze_fields = set(Move._fields) - {"event", "time", "level"}
    if unlogged or maze_fields.isdisjoint(definitions.types):
        lacking = f" The game logs no {', '.join(unlogged[:5])}." if unlogged else ""
        advice = "Train one with: playtype demo maze"
        raise PlaytypeError(f"{path} is not a model of the maze game.{lacking} {advice}")
    return model


class Judge:
    """Classifies one player as their games go on."""

    def __init__(self, model: Model) -> None:
        self._file, self._player = model.file, model.player()

    def watch(self, game: int, moves: list[Move]) -> None:
        # The study's filter keeps only test games that counted, but any game gets a verdict.
        shared = {"session": game, "game": game, "phase": "test", "counted": 1}
        for move in moves:
            self._player.push({**move._asdict(), **shared, "segment": move.level})

    def verdict(self) -> dict[str, Any]:
        """Returns the verdict as a level ends, and the rules behind it, as plain data."""
        verdict = self._player.end_segment()
        texts, simulated = self._file.texts, self._file.simulated
        reasons = [
            {
                "number": reason.number,
                "label": reason.label,
                "text": reason.text,
                "values": [[texts.get(name, name), value] for name, value in reason.values.items()],
            }
            for reason in verdict.reasons
        ]
        return {"label": verdict.label, "score": verdict.score, "reasons": reasons, "simulated": simulated}
