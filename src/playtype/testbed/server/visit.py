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
    """Takes a participant through the protocol or, without a folder, free play: no questions, nothing saved.

    Each change is saved before it is made here, so what a participant sees is never ahead of the disk.
    """

    def __init__(self, participant: Participant, folder: StudyFolder | None, model: Model | None) -> None:
        self.participant, self._folder, self._model = participant, folder, model
        self.keyboard: Keyboard | None = None
        self.connection: object = None  # The one connection that may act: the latest.
        self._judge: Judge | None = None
        self._verdict: dict[str, Any] | None = None
        self._open_game()
        if self._game.lost:  # The server stopped between saving the log and saving the record.
            self._end_game()

    @property
    def stage(self) -> str:
        if self._folder is not None and self.participant.background is None:
            return "background" if self.participant.answers_done else "questionnaire"
        if self.keyboard:
            return "level"
        return "interval" if self._game.moves else "lobby"

    def receive(self, message: Message) -> None:
        """Acts on a message. One that does not belong to this stage, such as a second click, is ignored."""
        match self.stage, message:
            case "questionnaire", Answered(item=item, value=value) if item in QUESTIONNAIRE.items:
                self._update_participant(answers=self.participant.answers | {item: value})
            case "questionnaire", _ if message.type == "answers_done":
                self._update_participant(answers_done=True)
            case "background", Described(background=background) if self._folder is not None:
                self._update_participant(background=background)
                self._folder.update_players()
            case "lobby" | "interval", _ if message.type == "play":
                self._start_level()
            case "interval", _ if message.type == "end_game":
                self._end_game()
            case "level", Keys(held=held) if self.keyboard:
                self.keyboard.hold(held)
            case "level", _ if message.type == "pause":
                self.pause()

    def advance(self, ms: int) -> None:
        """Lets real time pass."""
        if self.keyboard:
            self.keyboard.advance(ms)
            if self.keyboard.level.over:
                self._end_level(self.keyboard.level)

    def pause(self) -> None:
        if self.keyboard:
            self.keyboard.pause()

    def page(self) -> dict[str, Any]:
        """Returns what the browser needs to show this stage."""
        person, game, stage = self.participant, self._game, self.stage
        page: dict[str, Any] = {"page": stage, "player": None if self._folder is None else person.player}
        if stage == "questionnaire":
            statements = QUESTIONNAIRE.statements
            choices = [[n, words[0]] for n, words in enumerate(QUESTIONNAIRE.words, QUESTIONNAIRE.range[0])]
            return page | {"statements": statements, "choices": choices, "answers": person.answers}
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

    def _update_participant(self, **changes: Any) -> None:
        changed = self.participant.replace(**changes)
        if self._folder is not None:
            self._folder.save(changed)
        self.participant = changed

    def _open_game(self) -> None:
        person = self.participant
        number = len(person.games) + 1
        if self._folder is None:
            self._game = GameLog(number, person.phase)
        else:
            self._game = self._folder.game(person.player, number, person.phase)

    def _start_level(self) -> None:
        person, game = self.participant, self._game
        if self._model and not self._judge:
            # A new judge first sees this phase's games that counted, and the game under way.
            judge = Judge(self._model)
            if self._folder is not None:
                for number in person.counted(game.phase):
                    judge.watch(number, self._folder.game(person.player, number, game.phase).moves)
            judge.watch(game.number, game.moves)
            self._judge = judge
        self.keyboard = Keyboard(Level(person.seed + game.number, game.moves[-1] if game.moves else None))

    def _end_level(self, level: Level) -> None:
        game = GameLog(self._game.number, self._game.phase, self._game.moves + level.moves)
        if self._folder is not None:
            self._folder.save_game(self.participant, game)
        self._game, self.keyboard = game, None
        if self._judge:
            self._judge.watch(game.number, level.moves)
            self._verdict = self._judge.verdict()
        if game.lost:
            self._end_game()

    def _end_game(self) -> None:
        game = self._game
        ended = EndedGame(phase=game.phase, levels=game.levels, points=game.moves[-1].points)
        self._update_participant(games=[*self.participant.games, ended])
        self._open_game()
        if game.number not in self.participant.counted(self._game.phase):
            self._judge = None
