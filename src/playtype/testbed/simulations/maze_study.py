"""The maze study with bots in place of people."""

from functools import partial
from pathlib import Path
from random import Random

import pandas as pd

from playtype.common.progress import Advance, working
from playtype.survey.scoring import Cell
from playtype.testbed.examples import study_text, write_study
from playtype.testbed.game.move_log import MIN_LEVELS, GameLog, write_log
from playtype.testbed.records import QUESTIONNAIRE, Background, player_row
from playtype.testbed.simulations.bots import Bot

SHARES = {"Conqueror": 45, "Manager": 24, "Wanderer": 19, "Participant": 12}  # In Cowley et al.
_SKIP_CHANCE = 0.01  # That a bot leaves a statement unanswered.
_NO_IDEA_CHANCE = 0.15  # That a bot cannot say whether it is casual or hardcore.
_REPLAY_CHANCE = 0.45  # That a bot of full persistence plays one more game.
_HEADING = """\
# Simulated players of the maze game. Their habits are invented, so no figure from this study
# says anything about people, or replicates Cowley et al. (2012).
title = "The maze game, played by bots"
simulated = true
"""


def simulate(
    folder: Path, *, count: int = 100, seed: int = 0, test_games: int = 1, name: str = "bot"
) -> Path:
    """Writes the logs, players table and study file of ``count`` bots. Returns the study file.

    Bots need no practice. Each plays ``test_games`` games that count, and may come back for more.
    """
    rows, logs = [], {}
    with working("Simulating players", total=count) as advance:
        for player, kind in true_types(count, seed, name).items():
            random = Random(f"{seed} {player}")
            bot = Bot.of_type(kind, random)
            rows.append(_fill_in_questionnaire(player, kind, bot, random))
            logs[f"{player}.csv"] = partial(_play, player, bot, test_games, random, advance)
        players = pd.DataFrame(rows, dtype=object).to_csv(index=False)
        return write_study(folder, _HEADING + study_text("maze"), logs, players)


def simulate_validation(folder: Path, *, count: int = 37, seed: int = 0) -> Path:
    """Simulates the paper's validation players: bots other than ``simulate``'s, with three test games."""
    return simulate(folder, count=count, seed=seed, test_games=3, name="new-bot")


def true_types(count: int, seed: int = 0, name: str = "bot") -> dict[str, str]:
    """Returns each bot's true type, which its answers to the questionnaire reveal only roughly."""
    hundred = [kind for kind, share in SHARES.items() for _ in range(share)]
    kinds = [hundred[int((place + 0.5) * len(hundred) / count)] for place in range(count)]
    Random(f"{seed} {name}").shuffle(kinds)
    prefix = f"{name}{seed}-" if seed else name  # so that groups with different seeds share no id
    return {f"{prefix}{number:03}": kind for number, kind in enumerate(kinds, 1)}


def _fill_in_questionnaire(player: str, kind: str, bot: Bot, random: Random) -> dict[str, Cell]:
    """Returns a bot's row of the players table. After a tie it answers again, so that it has a label."""
    while True:
        row = player_row(player, _answers(kind, random), _background(bot, random))
        if row["type"]:
            return row


def _answers(kind: str, random: Random) -> dict[str, int | None]:
    lowest, highest = QUESTIONNAIRE.range
    answers: dict[str, int | None] = {}
    for scale, items in QUESTIONNAIRE.scales.items():
        mean = random.gauss(3.1 if scale == kind else 1.7, 0.35)
        for item in items:
            answer = min(highest, max(lowest, round(random.gauss(mean, 0.8))))
            answers[item] = None if random.random() < _SKIP_CHANCE else answer
    return answers


def _background(bot: Bot, random: Random) -> Background:
    age = 18 + min(50, round(random.expovariate(1 / 10)))
    gender = random.choice(("woman", "man"))
    skill = min(5, max(1, round(random.gauss(1 + 4 * bot.skill, 0.6))))
    if random.random() < _NO_IDEA_CHANCE:
        form = "no idea"
    else:
        form = "hardcore" if random.random() < bot.skill else "casual"
    return Background.model_validate({"age": age, "gender": gender, "skill": skill, "form": form})


def _play(player: str, bot: Bot, test_games: int, random: Random, advance: Advance, path: Path) -> None:
    games: list[GameLog] = []
    counted = 0
    while counted < test_games or random.random() < _REPLAY_CHANCE * bot.style.persistence:
        games.append(GameLog(len(games) + 1, "test", bot.play(random)))
        counted += games[-1].levels >= MIN_LEVELS
    with path.open("w", encoding="utf-8", newline="") as stream:
        write_log(stream, player, games, MIN_LEVELS)
    advance(1)
