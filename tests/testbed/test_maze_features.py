"""Each feature of the maze study, on scripted moves whose answer is plain."""

import math
import statistics
import tomllib

import pandas as pd
import pytest

import playtype
from playtype.testbed.examples import study_text
from playtype.testbed.game.move_log import Move

STUDY = tomllib.loads(study_text("maze"))
# The player stands at (5, 5), with both ghosts 20 away.
OPENING = dict.fromkeys(Move._fields, 0) | {
    **{
        "level": 1,
        "event": "move",
        "x": 5,
        "y": 5,
        "ghost1_x": 15,
        "ghost1_y": 15,
        "ghost2_x": 15,
        "ghost2_y": 15,
    },
    **{
        "dots": 100,
        "lives": 5,
        "pills": 4,
        "pill_distance": 20,
        "house_distance": 20,
        "ghost_house_distance": 20,
    },
}
IDLE = {}
DOT, DEATH, KILL, SECOND_KILL = (
    {"+dots": -1, "+points": 10},
    {"+lives": -1},
    {"+points": 100},
    {"+points": 200},
)
PILL, HUNT_ENDS = {"+pills": -1, "+points": 50, "hunting": 1}, {"hunting": 0}
CHERRY, CHERRY_EATEN = {"cherry": 1}, {"cherry": 0, "+lives": 1}
TRAP, ESCAPE = {"trapped": 1}, {"trapped": 0}
BY_PILL, LONG_PAUSE = {"pill_distance": 1}, {"+cycle": 60}
LURE = [BY_PILL, LONG_PAUSE]


def ghost(distance, which=1):
    return {f"ghost{which}_x": 5 + distance, f"ghost{which}_y": 5}


def idle(count):
    return [IDLE] * count


AT_HOUSE, GHOST_AT_HOUSE = {"house_distance": 2}, {"ghost_house_distance": 2}
APART = {"house_distance": 9, "ghost_house_distance": 9}
BOTH_NEAR, BOTH_FAR = ghost(3) | ghost(7, 2), ghost(12) | ghost(12, 2)
# Each script follows move 0. A step sets columns, or adds to those marked +. A move takes 6 cycles.
CASES = [
    ("chases_to_house", 1, [PILL, GHOST_AT_HOUSE, APART, AT_HOUSE, AT_HOUSE]),
    ("chases_to_house", 0, [PILL, AT_HOUSE, APART, GHOST_AT_HOUSE, APART, HUNT_ENDS, PILL, AT_HOUSE]),
    ("killed_ghosts", 2, [PILL, DOT, KILL, SECOND_KILL]),
    ("chases_after_hunt", 1, [PILL, HUNT_ENDS, ghost(4), ghost(3)]),
    ("chases_after_hunt", 0, [PILL, HUNT_ENDS, ghost(5), *idle(9), ghost(4)]),
    ("chases_at_once", 1, [PILL, ghost(4), ghost(3), HUNT_ENDS, ghost(9), PILL, *idle(10), ghost(4)]),
    ("times_trapped", 2, [TRAP, TRAP, ESCAPE, TRAP]),
    ("fatal_traps", 1, [TRAP, ESCAPE, *idle(8), DEATH, DEATH]),
    ("fatal_traps", 0, [TRAP, ESCAPE, *idle(9), DEATH]),
    ("fatal_traps", 2, [TRAP, ESCAPE, TRAP, DEATH]),
    ("ghost_distance", (20 + 5) / 2, [BOTH_NEAR, PILL, BOTH_FAR]),
    ("farthest_from_ghost1", 23, [{"ghost1_x": 18}, ghost(2)]),
    ("farthest_from_ghost2", 21, [{"ghost1_x": 18, "ghost2_y": 16}, BOTH_NEAR]),
    ("hunting_distance", (20 + 4) / 2, [PILL, ghost(3) | ghost(6, 2), HUNT_ENDS]),
    ("hunting_distance", math.nan, [DOT]),
    ("close_calls", 1, [ghost(1), ghost(9), *idle(6), ghost(1), ghost(9), DEATH, *idle(9), ghost(1)]),
    ("deaths_after_hunt", 1, [DEATH, PILL, HUNT_ENDS, *idle(14), DEATH, DEATH]),
    ("empty_moves", 3, [IDLE, DOT, DEATH, IDLE, PILL, IDLE, HUNT_ENDS]),
    ("points_per_life", 15, [DOT, DEATH, DOT, DEATH, DOT]),
    ("points_per_life", 20, [DOT, DOT]),
    ("deaths_near_house", 1, [{"house_distance": 5} | DEATH, {"house_distance": 4} | DEATH]),
    ("cycles_per_move", 7, [IDLE, IDLE, {"+cycle": 5}]),
    ("vacillations", 1, [{"x": 4}, {"x": 5}, {"x": 4} | ghost(2)]),
    ("lured_ghosts", 3, [*LURE, BOTH_NEAR, PILL, HUNT_ENDS | BOTH_FAR, *LURE, ghost(2), PILL]),
    ("lured_ghosts", 0, [BY_PILL, BOTH_NEAR, PILL]),
    ("lured_ghosts", 0, [BOTH_NEAR, *LURE, PILL]),
    ("lured_ghosts", 0, [*LURE, {"pill_distance": 8}, BY_PILL | BOTH_NEAR, PILL]),
    (
        "double_lures",
        1,
        [BY_PILL, LONG_PAUSE | BOTH_NEAR | PILL, HUNT_ENDS | BOTH_FAR, *LURE, ghost(2), PILL],
    ),
    ("kills_after_lure", 2, [*LURE, PILL, KILL, SECOND_KILL, HUNT_ENDS, PILL, KILL]),
    ("fatal_lures", 1, [*LURE, DEATH, DEATH]),
    ("dots_before_pills", 2, [DOT, DOT, DOT, PILL, DOT]),
    ("time_to_first_kill", (12 + 24) / 2, [PILL, IDLE, KILL, SECOND_KILL, HUNT_ENDS, PILL, *idle(3), KILL]),
    ("time_to_second_kill", 18, [PILL, KILL, *idle(2), SECOND_KILL]),
    ("time_to_second_kill", 0, [PILL, IDLE, {"+points": 300}]),
    ("leaves_house_dots", 1, [{"pills": 0, "dots": 11, "house_dots": 6}, IDLE]),
    ("leaves_house_dots", 0, [{"dots": 11, "house_dots": 6}, {"pills": 0, "dots": 10, "house_dots": 5}]),
    ("moves_to_cherry", 3, [IDLE, CHERRY, *idle(2), CHERRY_EATEN, IDLE]),
    ("moves_to_cherry", math.nan, [CHERRY, {"cherry": 0}]),
    ("cherry_eaten", 1, [CHERRY, CHERRY_EATEN]),
    ("cherry_eaten", 0, [CHERRY, {"cherry": 0}]),
    ("moves", 4, idle(4)),
    ("level_cycles", 24, idle(4)),
    ("lives_gained", 1, [DEATH, CHERRY_EATEN, DEATH]),
    ("lives_lost", 2, [DEATH, CHERRY_EATEN, DEATH]),
    ("teleports", 2, [{"x": 0, "y": 9}, {"x": 19}, {"x": 0}, {"x": 18, "y": 1}]),
    ("pills_eaten", 2, [PILL, HUNT_ENDS, PILL]),
    ("lives_deviation", statistics.stdev([5, 4, 4, 5]), [DEATH, IDLE, CHERRY_EATEN]),
    ("cherry_moves", 2, [CHERRY, IDLE, CHERRY_EATEN]),
    ("pace_deviation", statistics.stdev([6, 66, 6]), [IDLE, LONG_PAUSE, IDLE]),
    ("points_scored", 160, [DOT, PILL, KILL]),
    ("moves_for_strays", 3, [DOT, *idle(3), DOT | {"stray": 1}, {"stray": 0}, IDLE, DOT, DOT | {"stray": 1}]),
    ("scoring_pace", 6 + 60 / 10, [*[DOT] * 8, IDLE, DOT | LONG_PAUSE, *[DOT] * 9, LONG_PAUSE]),
    ("scoring_pace", math.nan, [DOT] * 8),
    ("difficulty", 4.5, [{"ghost_speed": 4.5}]),
]
STARRED = {
    **{"A3": "killed_ghosts", "A4": "chases_after_hunt", "C2.b": "hunting_distance", "C3": "close_calls"},
    **{
        "C5": "empty_moves",
        "CherryTime": "cherry_moves",
        "D1": "cycles_per_move",
        "LivesSD": "lives_deviation",
    },
    **{"P3": "dots_before_pills", "Sp1": "moves", "Sp2": "level_cycles", "S2.a": "lives_gained"},
    **{"S2.b": "lives_lost", "S4": "teleports", "S5": "pills_eaten"},
}


def rows(script):
    row = OPENING
    yield row
    for step in script:
        row = row | {"move": row["move"] + 1, "cycle": row["cycle"] + 6}
        for name, value in step.items():
            row[name.lstrip("+")] = row[name[1:]] + value if name.startswith("+") else value
        yield row | {"level_points": row["points"]}


def measure(events):
    mapping = {"player": "player", "segment": "level", "event": "event", "order": ["level", "move"]}
    study = playtype.Study.from_events(events, **mapping, fields=STUDY["fields"], features=STUDY["features"])
    return study.features(by="segment")


@pytest.fixture(scope="module")
def measured():
    events = [row | {"player": f"case{n}"} for n, (_, _, script) in enumerate(CASES) for row in rows(script)]
    return measure(pd.DataFrame(events)).set_index("player")


@pytest.mark.parametrize("number", range(len(CASES)), ids=[name for name, _, _ in CASES])
def test_a_feature_on_a_scripted_game(measured, number):
    feature, expected, _ = CASES[number]
    assert measured.loc[f"case{number}", feature] == pytest.approx(expected, nan_ok=True)


def test_every_feature_has_a_script_and_every_hypothesis_a_feature():
    assert {name for name, _, _ in CASES} == set(STUDY["features"])
    tested = {hypothesis["feature"] for hypothesis in STUDY["hypotheses"]}
    assert len(tested) == 12
    assert tested - set(STUDY["features"]) == {"sessions_played", "segments_per_session"}


def test_the_features_that_the_original_game_logged_equal_its_output(data):
    moves = pd.read_csv(data / "cowley" / "moves.csv").assign(player="author")
    ours = measure(moves.assign(**{name: value for name, value in OPENING.items() if name not in moves}))
    expected = pd.read_csv(data / "cowley" / "expected_features.csv")
    for code, name in STARRED.items():
        assert ours[name].tolist() == pytest.approx(expected[code].tolist(), abs=1e-5), code
