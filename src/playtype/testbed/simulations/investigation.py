"""A simulated investigation game in three episodes, logged as XML, after Li et al. (2013)."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random

import pandas as pd
from lxml import etree

from playtype.testbed.examples import study_text, write_study

EPISODES = 3
UNFINISHED = 13  # How many players stop before the last episode.
SALARY_WITHHELD = 7  # The code for no answer, after the six bands.
_GENDER_WITHHELD_SHARE, _SALARY_WITHHELD_SHARE = 0.04, 0.1
Normal = tuple[float, float]  # A mean and a standard deviation.

# The events that one action fires: a type, or the name of a screen that opens.
_FIRES = {
    "phone": ("PhoneRaised", "PhoneScreen"),
    "photo": ("PhotoTaken", "PhotoAdded", "PhotoAlbumScreen"),
    "movement": ("WalkedToSpot",),
    "inspection": ("ObjectInspected", "InspectObjectScreen"),
    "instant_messaging": ("ChatScreen", "ChatRead"),
    "communication": ("DialogueStarted", "DialogueEnded"),
    "pester": ("Pester",),
    "other": ("AutoSaved",),
}
# What the story asks of everyone, whatever their strategy, in each episode.
_STORY: dict[str, tuple[Normal, ...]] = {
    "phone": ((5, 1.5), (4, 1.5), (6, 2)),
    "instant_messaging": ((3, 1), (5, 1.5), (4, 1)),
    "communication": ((6, 2), (9, 2), (7, 2)),
    "other": ((3, 1), (3, 1), (3, 1)),
}
# How often each strategy's players take the other actions, in each episode.
_ACTIONS: dict[str, dict[str, tuple[Normal, ...]]] = {
    "thorough": {
        "photo": ((2, 1.2), (2, 1.3), (2.5, 2.2)),
        "inspection": ((28.7, 9), (18, 4), (7.7, 4.5)),
        "movement": ((40, 5), (33, 4.5), (29, 4)),
        "pester": ((4.5, 0.4),),
    },
    "photographer": {
        "photo": ((5, 1.6), (7, 2), (10.6, 1.1)),
        "inspection": ((28, 8), (17, 4), (12.6, 1.5)),
        "movement": ((27, 4.5), (23, 4), (20, 4)),
        "pester": ((3, 1.2),),
    },
    "hurried": {
        "photo": ((1.5, 1.2), (2, 1.4), (2.8, 2.6)),
        "inspection": ((20.3, 5.5), (10, 3), (5.2, 4)),
        "movement": ((27, 4.5), (23, 4), (20, 4)),
        "pester": ((1.3, 0.35),),
    },
}


@dataclass(frozen=True)
class Strategy:
    """Who a strategy's players tend to be."""

    players: int
    seconds_per_action: float
    age: Normal
    women: float  # Their share of the players.
    learning: float  # The mean gain from the test before play to the test after.


# Photos in episode 3, inspections in 1 and 3, reminders and ages follow the paper. The rest is invented.
STRATEGIES = {
    "thorough": Strategy(players=22, seconds_per_action=9, age=(25, 8), women=0.74, learning=2.6),
    "photographer": Strategy(players=21, seconds_per_action=6, age=(24, 4.5), women=0.38, learning=2.9),
    "hurried": Strategy(players=24, seconds_per_action=4.5, age=(34.4, 15.8), women=0.54, learning=1.0),
}


def simulate(folder: Path, *, seed: int = 0) -> Path:
    """Writes the logs, demographics and study file of 80 simulated players. Returns the study file."""
    random = Random(seed)
    logs, people = {}, []
    for player, (name, episodes) in true_strategies(seed).items():
        logs[f"{player}.xml"] = _log(name, episodes, random)
        people.append({"player": player} | _background(STRATEGIES[name], random))
    return write_study(folder, study_text("investigation"), logs, pd.DataFrame(people).to_csv(index=False))


def true_strategies(seed: int = 0) -> dict[str, tuple[str, int]]:
    """Returns each player's true strategy, which no file reveals, and how many episodes they play."""
    random = Random(f"cast {seed}")
    players = [(name, EPISODES) for name, strategy in STRATEGIES.items() for _ in range(strategy.players)]
    players += [(random.choice(list(STRATEGIES)), random.randrange(1, EPISODES)) for _ in range(UNFINISHED)]
    random.shuffle(players)
    return {f"player{number:02}": player for number, player in enumerate(players, 1)}


def _draw_integer(random: Random, normal: Normal, least: int = 0, most: int = 99) -> int:
    return min(most, max(least, round(random.gauss(*normal))))


def _log(strategy: str, episodes: int, random: Random) -> str:
    log, clock = etree.Element("log"), 0.0
    loading = random.uniform(5, 20)

    def add_event(kind: str, **params: str) -> None:
        times = {"realTimeElapsed": f"{clock + loading:.2f}", "gameTimeElapsed": f"{clock:.2f}"}
        event = etree.SubElement(log, "event", {"type": f"Message_{kind}", **times})
        for name, value in params.items():
            etree.SubElement(event, "param", name=name, value=value)

    for episode in range(episodes):
        add_event("EpisodeStarted", m_episode=str(episode + 1))
        for action in _actions(strategy, episode, random):
            clock += random.expovariate(1 / STRATEGIES[strategy].seconds_per_action)
            for fired in _FIRES[action]:
                clock += random.uniform(0.05, 0.6)
                if fired.endswith("Screen"):
                    add_event("ScreenActivated", m_screen=fired)
                else:
                    add_event(fired)
    return str(etree.tostring(log, encoding="unicode", pretty_print=True))


def _actions(strategy: str, episode: int, random: Random) -> list[str]:
    actions = []
    for action, normals in (_STORY | _ACTIONS[strategy]).items():
        if episode < len(normals):
            actions += [action] * _draw_integer(random, normals[episode], least=int(action == "pester"))
    random.shuffle(actions)
    return actions


def _background(strategy: Strategy, random: Random) -> dict[str, object]:
    draw = partial(_draw_integer, random)
    gender = "woman" if random.random() < strategy.women else "man"
    before = draw((10, 3), most=20)
    return {
        "gender": "prefer not to say" if random.random() < _GENDER_WITHHELD_SHARE else gender,
        "age": draw(strategy.age, least=18),
        "education": draw((3, 1), least=1, most=5),
        "salary": SALARY_WITHHELD if random.random() < _SALARY_WITHHELD_SHARE else draw((3, 1.5), 1, 6),
        "pre_score": before,
        "post_score": draw((before + strategy.learning, 1.5), most=20),
    }
