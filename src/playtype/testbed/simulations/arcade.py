"""A simulated platform game, logged as a small studio would: a file of JSON Lines for each day."""

import json
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

from playtype.testbed.examples import study_text, write_study

PLAYERS = 150
LEVELS = 5
_LAUNCH = datetime(2025, 3, 3, tzinfo=UTC)
_ACTIONS = (
    "jump",
    "dash",
    "attack",
    "enemy_defeated",
    "coin_collected",
    "secret_found",
    "map_opened",
    "death",
)
_SECONDS = "seconds an action"
# Each style's share of players; then its actions in a level, and the seconds between them.
STYLES = {
    "fighter": (0.30, (12, 3, 22, 9, 7, 0.4, 0.8, 2.0, 2.2)),
    "explorer": (0.25, (15, 2, 5, 2, 10, 4.0, 8.0, 0.8, 4.2)),
    "speedrunner": (0.20, (15, 16, 4, 1.5, 6, 0.4, 0.6, 1.8, 1.6)),
    "collector": (0.25, (21, 2, 4, 1.6, 30, 1.0, 1.5, 0.9, 2.4)),
}
_PAYLOADS: dict[str, dict[str, tuple[Any, ...]]] = {
    "attack": {"weapon": ("sword", "sword", "bow")},
    "enemy_defeated": {"enemy": ("slime", "bat", "knight")},
    "coin_collected": {"value": (1, 1, 1, 5)},
    "death": {"cause": ("spikes", "fall", "enemy")},
}


def simulate(folder: Path, *, seed: int = 0) -> Path:
    """Write the logs and study file of 150 simulated players. Gives the study file."""
    random, rng = Random(seed), np.random.default_rng(seed)
    events = [event for player, style in cast(seed).items() for event in _play(player, style, random, rng)]
    days: dict[str, list[str]] = defaultdict(list)
    for event in sorted(events, key=lambda event: event["timestamp"]):
        days[f"{event['timestamp'][:10]}.jsonl"].append(json.dumps(event) + "\n")
    return write_study(folder, study_text("arcade"), {name: "".join(lines) for name, lines in days.items()})


def cast(seed: int = 0) -> dict[str, str]:
    """Each player's main style, which no file reveals."""
    random = Random(f"cast {seed}")
    styles = random.choices(list(STYLES), [share for share, _ in STYLES.values()], k=PLAYERS)
    return {f"p-{random.getrandbits(32):08x}": style for style in styles}


def _habits(style: str, random: Random) -> dict[str, float]:
    """Mostly one style, with some of a second and quirks of the player's own."""
    second, blend = random.choice(list(STYLES)), random.betavariate(1, 7)
    pairs = zip((*_ACTIONS, _SECONDS), STYLES[style][1], STYLES[second][1], strict=True)
    return {name: own * (other / own) ** blend * random.lognormvariate(0, 0.15) for name, own, other in pairs}


def _play(player: str, style: str, random: Random, rng: np.random.Generator) -> Iterator[dict[str, Any]]:
    habits = _habits(style, random)
    clock = _LAUNCH + timedelta(days=random.uniform(0, 6))
    session = 1
    for level in range(1, LEVELS + 1):
        for event, payload in _level(habits, level, random, rng):
            clock += timedelta(seconds=0.1 + random.expovariate(1 / habits[_SECONDS]))
            yield {
                "timestamp": clock.isoformat(timespec="milliseconds").replace("+00:00", "Z"),
                "player_id": player,
                "session_id": f"{player}-{session}",
                "level": level,
                "event": event,
                "data": payload,
            }
        if level > 1 and random.random() < 0.12:
            return
        if random.random() < 0.15:
            session += 1
            clock += timedelta(hours=random.uniform(2, 20))


def _level(
    habits: dict[str, float], level: int, random: Random, rng: np.random.Generator
) -> Iterator[tuple[str, dict[str, Any]]]:
    length = 0.7 + 0.1 * level
    actions = [action for action in _ACTIONS for _ in range(rng.poisson(habits[action] * length))]
    random.shuffle(actions)
    yield "level_start", {}
    for action in actions:
        yield action, {key: random.choice(values) for key, values in _PAYLOADS.get(action, {}).items()}
    yield "level_complete", {"stats": {"health": random.randint(1, 5)}}
