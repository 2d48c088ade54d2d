"""The live classifier against scikit-learn's tree, and ``classify`` against ``features``."""

import io
import json
import tempfile
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
from harness import best_of, show
from simulated import maze_moves
from sklearn.tree import DecisionTreeClassifier

from playtype import Study
from playtype.live.store import Store
from playtype.live.stream import classify_stream
from playtype.testbed.simulations import arcade

MAZE = Path(__file__).parents[1] / "tests/cowley.toml"
CALLS = 20_000


def trained(moves):
    """A default model of a label that rests on several of the maze features, and a tree for the same."""
    study = Study.load(MAZE, logs=moves, player="player")
    table = study.features().set_index("player").iloc[:, :15]
    rng = np.random.default_rng(0)
    margin = ((table - table.mean()) / table.std()).fillna(0) @ rng.normal(size=15) + rng.normal(
        size=len(table)
    )
    labels = (margin > 0).rename("type")
    model = study.with_options(players=labels.reset_index(), label="type").analyze().model
    return model, DecisionTreeClassifier(max_depth=5).fit(table.to_numpy(), labels), table.to_numpy()[:1]


def one_at_a_time(model, events, features, tree, row):
    def pushes():
        player = model.player()
        for event in events:
            player.push(event)

    def verdicts():
        player = model.player()
        for event in events:
            player.push(event)
            player.verdict()

    lines = "".join(json.dumps(event) + "\n" for event in events).encode()

    def stream():
        with closing(Store(model, None)) as store:
            classify_stream(store, io.BytesIO(lines), io.StringIO())

    work = {"push and verdict": verdicts, "push alone": pushes, "a line of the stream": stream}
    times = best_of({**work, "scikit-learn's tree, one row": lambda: [tree.predict(row) for _ in events]})
    rules = model.file.rule_set
    title = f"An event, with {len(rules.rules)} rules on {len(rules.features)} {features}"
    each = {name: 1e6 * seconds / len(events) for name, seconds in times.items()}
    show(title, each, ours="push and verdict", unit="Microseconds")


def arcade_demo(folder):
    """The model that ``analyze`` makes of the arcade demo with no settings, and some of its events."""
    model = Study.load(arcade.simulate(folder)).analyze().model
    lines = [
        json.loads(line)
        for file in sorted(folder.glob("logs/*.jsonl"))
        for line in file.read_text().splitlines()
    ]
    events = [
        line | {"player": "p", "session": line["session_id"], "segment": line["level"], "time": number / 2}
        for number, line in enumerate(lines[:CALLS])
    ]
    return model, events


if __name__ == "__main__":
    moves = maze_moves(5_000_000)
    model, tree, row = trained(moves.slice(0, 500_000))
    events = [
        move | {"event": "move", "segment": str(n // 200)}
        for n, move in enumerate(moves.slice(0, CALLS).to_pylist())
    ]
    one_at_a_time(model, events, "maze features", tree, row)
    with tempfile.TemporaryDirectory() as scratch:
        one_at_a_time(*arcade_demo(Path(scratch) / "arcade"), "automatic features", tree, row)
        pq.write_table(moves, file := Path(scratch) / "moves.parquet")
        study = partial(Study.load, MAZE, logs=[file], player="player")
        work = {
            "classify": lambda: study().classify(model),
            "features": lambda: study().features(),
            "classify by segment": lambda: study().classify(model, "segment"),
            "features by segment": lambda: study().features("segment"),
        }
        show("5 million events from Parquet", best_of(work, 7), ours="classify")
