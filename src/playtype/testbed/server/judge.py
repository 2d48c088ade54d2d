"""A model's live verdict on someone who is playing the maze game."""

from pathlib import Path
from typing import Any

from playtype.api.model import Model, load_model
from playtype.common.errors import PlaytypeError
from playtype.testbed.game.move_log import COLUMNS, Move


def load_maze_model(path: Path) -> Model:
    model = load_model(path)
    definitions = model.file.definitions
    if definitions is None or model.file.columns:
        raise PlaytypeError(
            f"{path} tests the columns of a table, so it cannot judge play. Train one on logs."
        )
    foreign = sorted(set(definitions.types) - {*COLUMNS, "segment"})
    if foreign or not set(definitions.types) & (set(Move._fields) - {"event", "time", "level"}):
        lacking = f" The game logs no {', '.join(foreign[:5])}." if foreign else ""
        raise PlaytypeError(
            f"{path} is not a model of the maze game.{lacking} Train one with: playtype demo maze"
        )
    return model


class Judge:
    """Follows one player through their games."""

    def __init__(self, model: Model) -> None:
        self._model, self._player = model, model.player()

    def watch(self, game: int, moves: list[Move]) -> None:
        # The study's filter keeps only test games that counted, but any game gets a verdict.
        shared = {"session": game, "game": game, "phase": "test", "counted": 1}
        for move in moves:
            self._player.push({**move._asdict(), **shared, "segment": move.level})

    def verdict(self) -> dict[str, Any]:
        """The verdict as a level ends, and the rules behind it, as plain data."""
        verdict, file = self._player.end_segment(), self._model.file
        reasons = [
            {
                "number": reason.number,
                "label": reason.label,
                "text": reason.text,
                "values": [[file.texts.get(name, name), value] for name, value in reason.values.items()],
            }
            for reason in verdict.reasons
        ]
        return {
            "label": verdict.label,
            "score": verdict.score,
            "reasons": reasons,
            "simulated": file.simulated,
        }
