"""Large simulated logs for the benchmarks."""

import duckdb
import numpy as np
import pyarrow as pa

duckdb.execute("set enable_progress_bar = false")


def maze_moves(events, seed=0):
    """Moves with the columns of the maze game: 5 levels of 200 for each player, in order."""
    rng, place = np.random.default_rng(seed), np.arange(events)
    move = place % 200

    def so_far(steps):
        return steps.reshape(-1, 200).cumsum(axis=1).ravel()

    def wander():
        return (so_far(rng.integers(-1, 2, events)) + 9) % 20

    eaten = so_far(rng.random(events) < 0.5)
    columns = {
        "player": pa.array([f"player{n:07}" for n in range(events // 1000)]).take(place // 1000),
        "level": place // 200 % 5 + 1,
        "move": move,
        **{name: wander() for name in ("x", "y", "ghost1_x", "ghost1_y", "ghost2_x", "ghost2_y")},
        "dots": 175 - eaten,
        "lives": 5 - so_far(rng.choice([0, 1, -1], events, p=[0.99, 0.007, 0.003])),
        "pills": np.maximum(4 - so_far(rng.random(events) < 0.02), 0),
        "points": 10 * eaten + 100 * so_far(rng.random(events) < 0.02),
        "cherry": so_far(rng.random(events) < 0.01) % 2,
        "hunting": so_far(rng.random(events) < 0.04) % 2,
        "cycle": so_far(rng.integers(6, 16, events)),
    }
    return pa.table(columns)


def telemetry(events, players, names=40):
    """A DuckDB query for a live game's log: players interleaved, in time order, with a JSON payload.

    Each player has five levels, and one of three styles that favours some of the event names.
    """
    return duckdb.sql(f"""
        select printf('player%07d', who) as user_id,
               1 + n * 5 // {events} as level,
               'event_' || (floor(pow(draw, 2) * {names})::int + who % 3 * 5) % {names} as event_name,
               (1700000000 + n * 1000 / {events})::decimal(18, 4) as timestamp,
               '{{"score":' || hash(n + 7) % 100 || ',"map":"m' || n % 7 || '"}}' as payload
        from (select range as n, (hash(range) % {players})::int as who,
                     hash(range * 31 + 1) % 100000 / 100000 as draw
              from range({events}))
    """)
