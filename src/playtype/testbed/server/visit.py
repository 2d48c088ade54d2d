"""One participant's way through the protocol: questionnaire, background, practice games and test games."""

from typing import Any

from playtype.api.model import Model
from playtype.testbed.game.engine import Level
from playtype.testbed.game.keyboard import Keyboard
from playtype.testbed.game.move_log import GameLog
from playtype.testbed.records import QUESTIONNAIRE, EndedGame, Participant
from playtype.testbed.server.judge import Judge
from playtype.testbed.server.messages import Answered, Described, Keys, Message
from playtype.testbed.server.study_folder import StudyFolder


class Visit:
    """Each change is saved before it is made here, so what a participant sees is never ahead of the disk.

    Without a store this is free play: no questions, and nothing saved.
    """

    def __init__(self, participant: Participant, store: StudyFolder | None, model: Model | None) -> None:
        self.participant, self._store, self._model = participant, store, model
        self.keyboard: Keyboard | None = None
        self.connection: object = None
        """The one connection that may act: the latest."""
        self._judge: Judge | None = None
        self._verdict: dict[str, Any] | None = None
        self._open_game()
        if self._game.lost:  # The server stopped between saving the log and saving the record.
            self._end_game()

    @property
    def stage(self) -> str:
        if self._store is not None and self.participant.background is None:
            return "background" if self.participant.answers_done else "questionnaire"
        return "level" if self.keyboard else "interval" if self._game.moves else "lobby"

    def receive(self, message: Message) -> None:
        """Act on a message. One that does not belong to this stage, such as a second click, is ignored."""
        match self.stage, message:
            case "questionnaire", Answered(item=item, value=value) if item in QUESTIONNAIRE.items:
                self._change(answers=self.participant.answers | {item: value})
            case "questionnaire", _ if message.type == "answers_done":
                self._change(answers_done=True)
            case "background", Described(background=background) if self._store is not None:
                self._change(background=background)
                self._store.update_players()
            case "lobby" | "interval", _ if message.type == "play":
                self._start_level()
            case "interval", _ if message.type == "end_game":
                self._end_game()
            case "level", Keys(held=held) if self.keyboard:
                self.keyboard.hold(held)
            case "level", _ if message.type == "pause":
                self.pause()

    def advance(self, ms: int) -> None:
        """Let real time pass."""
        if self.keyboard:
            self.keyboard.advance(ms)
            if self.keyboard.level.over:
                self._end_level(self.keyboard.level)

    def pause(self) -> None:
        if self.keyboard:
            self.keyboard.pause()

    def page(self) -> dict[str, Any]:
        """What the browser needs to show this stage."""
        person, game, stage = self.participant, self._game, self.stage
        page: dict[str, Any] = {"page": stage, "player": None if self._store is None else person.player}
        if stage == "questionnaire":
            choices = [
                [value, words[0]] for value, words in enumerate(QUESTIONNAIRE.words, QUESTIONNAIRE.range[0])
            ]
            return page | {
                "statements": QUESTIONNAIRE.statements,
                "choices": choices,
                "answers": person.answers,
            }
        page |= {
            "phase": game.phase,
            "protocol": person.protocol.model_dump(),
            "counted": {"practice": len(person.counted("practice")), "test": len(person.counted("test"))},
            "verdict": self._verdict,
            "last_game": person.games[-1].model_dump() if person.games else None,
        }
        if self.keyboard:
            page |= {"level": self.keyboard.level.number, "maze": self.keyboard.level.maze.rows}
        elif game.moves:
            page |= {"level": game.levels, "points": game.moves[-1].points, "lives": game.moves[-1].lives}
        return page

    def _change(self, **changes: Any) -> None:
        changed = self.participant.model_copy(update=changes)
        if self._store is not None:
            self._store.save(changed)
        self.participant = changed

    def _open_game(self) -> None:
        person = self.participant
        which = len(person.games) + 1, person.phase
        self._game = GameLog(*which) if self._store is None else self._store.game(person.player, *which)

    def _start_level(self) -> None:
        if self._model and not self._judge:
            self._judge = self._catch_up(Judge(self._model))
        moves = self._game.moves
        self.keyboard = Keyboard(
            Level(self.participant.seed + self._game.number, moves[-1] if moves else None)
        )

    def _catch_up(self, judge: Judge) -> Judge:
        """Show the judge this phase's games that counted, and the game under way."""
        if self._store is not None:
            for number in self.participant.counted(self._game.phase):
                judge.watch(number, self._store.game(self.participant.player, number, self._game.phase).moves)
        judge.watch(self._game.number, self._game.moves)
        return judge

    def _end_level(self, level: Level) -> None:
        game = GameLog(self._game.number, self._game.phase, self._game.moves + level.moves)
        if self._store is not None:
            self._store.save_game(self.participant, game)
        self._game, self.keyboard = game, None
        if self._judge:
            self._judge.watch(game.number, level.moves)
            self._verdict = self._judge.verdict()
        if game.lost:
            self._end_game()

    def _end_game(self) -> None:
        game = self._game
        ended = EndedGame(phase=game.phase, levels=game.levels, points=game.moves[-1].points)
        self._change(games=[*self.participant.games, ended])
        self._open_game()
        if game.number not in self.participant.counted(self._game.phase):
            self._judge = None
