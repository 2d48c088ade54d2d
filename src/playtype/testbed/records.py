"""What is kept of each participant apart from their moves, and their row in the players table."""

from typing import Annotated, Literal

from pydantic import Field

from playtype.study.schema import Section
from playtype.survey.key import load_key
from playtype.survey.scoring import Cell, score
from playtype.testbed.game.move_log import MIN_LEVELS, Phase

FORMAT = 1  # The version of records and logs. Raise it with any change, and keep reading the earlier ones.
QUESTIONNAIRE = load_key("dgd")
Answer = Annotated[int, Field(ge=QUESTIONNAIRE.range[0], le=QUESTIONNAIRE.range[1])]


class Protocol(Section):
    """The numbers of Cowley et al.'s procedure."""

    practice_games: int = 2
    test_games: int = 1
    min_levels: int = MIN_LEVELS


class Background(Section):
    """What a participant says of themselves. Every question may be left unanswered."""

    age: int | None = Field(default=None, ge=5, le=120)
    gender: Literal["woman", "man", "another gender"] | None = None
    skill: int | None = Field(default=None, ge=1, le=5)  # From newcomer to expert.
    form: Literal["casual", "hardcore", "no idea"] | None = None


class EndedGame(Section):
    phase: Phase
    levels: int
    points: int


class Participant(Section):
    """One person's record. The game under way is not in it: that is whatever its log holds."""

    format: int = FORMAT
    player: str
    token_digest: str
    consented_at: str
    briefing: str  # The words that they agreed to.
    protocol: Protocol
    seed: int
    answers: dict[str, Answer | None] = Field(default_factory=dict)
    answers_done: bool = False
    background: Background | None = None
    games: list[EndedGame] = Field(default_factory=list)

    def counted(self, phase: Phase) -> list[int]:
        """Returns the numbers of the ended games that count towards a phase."""
        fewest = self.protocol.min_levels
        return [n for n, game in enumerate(self.games, 1) if game.phase == phase and game.levels >= fewest]

    @property
    def phase(self) -> Phase:
        return "practice" if len(self.counted("practice")) < self.protocol.practice_games else "test"


def player_row(player: str, answers: dict[str, int | None], background: Background) -> dict[str, Cell]:
    """Returns a row of the players table: the questionnaire's scores, the background and the answers."""
    scores = score(QUESTIONNAIRE, answers)
    has_form = scores["type"] and background.form in ("casual", "hardcore")
    return {
        "player": player,
        **scores,
        "subtype": f"{background.form} {scores['type']}" if has_form else None,
        **background.model_dump(),
        **{item: answers.get(item) for item in QUESTIONNAIRE.statements},
    }
