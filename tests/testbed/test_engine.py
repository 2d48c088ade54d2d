from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from playtype.testbed.game.engine import Level, difficulty
from playtype.testbed.game.keyboard import DEATH_PAUSE_MS, Keyboard
from playtype.testbed.game.maze import (
    CHERRY,
    DOWN,
    GHOST_STARTS,
    LEFT,
    RIGHT,
    START,
    UP,
    cell_at,
    maze_for,
    position,
)

LATER = 10**9


def staged(player=(1, 18), ghosts=((1, 1), (18, 1)), moving=(), seed=0):
    """Level 1 under way, with everyone placed, and only the ghosts in ``moving`` free to move."""
    level = Level(seed)
    level.player, level.running = cell_at(*player), True
    for number, (ghost, place) in enumerate(zip(level.ghosts, ghosts, strict=True)):
        ghost.cell = cell_at(*place)
        if number not in moving:
            ghost.due = LATER
    return level


def walk(level, *directions):
    for direction in directions:
        level.move(direction)
    return level.moves[-1]


def hunting(**placed):
    """The player has just eaten the pill at (1, 16)."""
    level = staged(player=(1, 17), **placed)
    walk(level, UP)
    return level


@pytest.mark.parametrize("number", [1, 2])
def test_each_board_has_the_papers_layout(number):
    maze = maze_for(number)
    assert [len(row) for row in maze.rows] == [20] * 20
    border = {(x, y) for x, y in map(position, maze.cells) if {x, y} & {0, 19}}
    assert border == {(0, 9), (19, 9)}
    assert 170 <= len(maze.dots) <= 180
    assert sorted((x > 9, y > 9) for x, y in map(position, maze.pills)) == [(0, 0), (0, 1), (1, 0), (1, 1)]
    assert all(min(x, 19 - x) == 1 and min(y, 19 - y) <= 3 for x, y in map(position, maze.pills))
    assert max(maze.distance[START][cell] for cell in maze.cells) < 40
    assert all(len(maze.exits(cell, hunting=False)) > 1 for cell in maze.cells)


def test_the_two_boards_alternate():
    assert maze_for(1).rows == maze_for(3).rows != maze_for(2).rows == maze_for(4).rows


def test_a_game_starts_with_five_lives_and_two_ghosts_in_the_house():
    level = Level(0)
    assert (level.lives, level.points, level.player) == (5, 0, START)
    assert [ghost.cell in level.maze.house for ghost in level.ghosts] == [True, True]


def test_time_waits_for_the_first_move_and_then_the_ghosts_come_out():
    level = Level(0)
    level.wait(5000)
    assert level.now == 0
    walk(level, RIGHT)
    level.wait(480)
    assert [position(ghost.cell) for ghost in level.ghosts] == [(9, 7), (10, 7)]


def test_a_dot_gives_ten_points_once_and_a_move_takes_96_ms():
    level = Level(0)
    walk(level, RIGHT, RIGHT, LEFT)
    assert [(move.points, move.dots, move.time, move.cycle) for move in level.moves] == [
        (10, 172, 0, 0),
        (20, 171, 0.096, 5),
        (20, 171, 0.192, 11),
    ]


def test_a_wall_stops_a_move_and_nothing_is_logged():
    level = Level(0)
    level.move(UP)
    assert (level.player, level.moves) == (START, [])


def test_the_house_is_open_to_the_player_only_in_a_hunt():
    level = staged(player=(9, 7))
    assert DOWN not in level.exits
    level = hunting()
    level.player = cell_at(9, 7)
    assert walk(level, DOWN, DOWN).house_distance == 0
    level.wait(6000)
    assert (walk(level, UP, UP).y, level.hunting, DOWN in level.exits) == (7, False, False)


def test_teleporters_carry_the_player_both_ways_and_ghosts_too():
    level = staged(player=(1, 9))
    assert (walk(level, LEFT, LEFT).x, walk(level, RIGHT).x) == (19, 0)
    level = staged(ghosts=((0, 9), (18, 1)), moving=[0])
    level.ghosts[0].came_from = cell_at(1, 9)
    level.wait(240)
    assert position(level.ghosts[0].cell) == (19, 9)


def test_a_pill_gives_fifty_points_and_a_hunt_of_340_cycles():
    level = hunting()
    assert (level.points, level.moves[-1].pills, level.moves[-1].hunting) == (50, 3, 1)
    level.wait(340 * 1000 // 60)
    assert level.hunting
    level.wait(1)
    assert not level.hunting


def test_a_pill_cannot_be_eaten_during_a_hunt():
    level = hunting()
    level.player = cell_at(1, 4)
    assert (walk(level, UP).pills, level.points) == (3, 50)
    level.wait(6000)
    assert walk(level, DOWN, UP).pills == 2


def test_the_first_ghost_of_each_hunt_gives_100_and_the_second_200():
    level = hunting(ghosts=((1, 15), (2, 15)))
    assert [walk(level, UP).points, walk(level, RIGHT).points] == [50 + 10 + 100, 160 + 10 + 200]
    level.wait(5600)
    level.player, level.ghosts[1].cell, level.ghosts[1].due = cell_at(18, 17), cell_at(18, 15), LATER
    assert walk(level, UP, UP).points == 370 + 50 + 10 + 100


def test_an_eaten_ghost_returns_to_the_house_near_the_hunts_end():
    level = hunting(ghosts=((1, 15), (18, 1)))
    walk(level, UP)
    eaten = level.ghosts[0]
    level.wait(4000)
    assert not level.is_on_board(eaten)
    level.wait(1000)
    assert (level.is_on_board(eaten), eaten.cell, level.hunting) == (True, GHOST_STARTS[0], True)
    level.wait(1100)
    assert eaten.cell not in level.maze.house


def test_meeting_a_ghost_costs_a_life_and_sends_everyone_back_but_not_the_dots():
    level = staged(ghosts=((3, 18), (18, 1)))
    death = walk(level, RIGHT, RIGHT)
    assert [move.event for move in level.moves] == ["move", "move", "death"]
    assert (death.x, death.y, death.lives, len(level.dots)) == (3, 18, 4, 171)
    assert (level.player, *(ghost.cell for ghost in level.ghosts)) == (START, *GHOST_STARTS)


def test_a_ghost_catches_a_player_who_stands_still():
    level = staged(player=(2, 18), ghosts=((3, 18), (18, 1)), moving=[0])
    level.ghosts[0].came_from = cell_at(4, 18)
    level.wait(1000)
    assert [(move.event, move.time) for move in level.moves] == [("death", 0.24)]


def test_swapping_cells_at_the_same_instant_is_a_meeting():
    level = staged(player=(2, 18), ghosts=((3, 18), (18, 1)), moving=[0])
    level.ghosts[0].came_from, level.ready_at = cell_at(4, 18), level.ghosts[0].due
    assert walk(level, RIGHT).event == "death"


def test_the_last_death_is_logged_and_ends_the_game():
    level = staged(ghosts=((2, 18), (18, 1)))
    level.lives = 1
    last = walk(level, RIGHT, RIGHT, RIGHT)
    assert (last.event, last.lives, level.over, len(level.moves)) == ("death", 0, True, 2)


def test_a_level_ends_when_dots_and_pills_are_gone_and_the_next_keeps_lives_and_points():
    level = staged()
    level.dots, level.pills, level.lives = {cell_at(1, 17)}, {cell_at(1, 16)}, 3
    walk(level, UP)
    assert not level.over
    after = walk(level, UP)
    assert level.over
    first = walk(Level(0, after), RIGHT)
    assert (first.level, first.move, first.cycle, first.time) == (2, 0, 0, after.time)
    assert (first.lives, first.points, first.level_points, first.dots) == (3, 70, 10, 176)


def test_the_cherry_appears_at_a_random_cycle_in_its_range():
    cycles = []
    for seed in range(200):
        level = staged(seed=seed)
        level.wait(level.next_event_at)
        assert level.cherry
        cycles.append(walk(level, UP).cycle)
    assert 1750 <= min(cycles) < 1850 and 3650 < max(cycles) <= 3749


def test_the_cherry_gives_a_life_without_a_cap_and_comes_once_a_level():
    level = staged(player=(8, 11))
    level.wait(63_000)
    assert (walk(level, RIGHT).lives, level.player) == (6, CHERRY)
    level.wait(200_000)
    assert not level.cherry


@pytest.mark.parametrize("which", [0, 1])
def test_either_ghost_destroys_the_cherry(which):
    level = staged()
    level.wait(63_000)
    ghost = level.ghosts[which]
    ghost.cell, ghost.came_from, ghost.due = cell_at(8, 11), cell_at(7, 11), level.now + 1
    level.wait(1)
    assert (level.cherry, level.lives) == (False, 5)


def test_later_levels_have_faster_keener_ghosts_and_shorter_hunts():
    assert difficulty(1)[:3] == (240, 330, 0.4)
    assert difficulty(20).ghost_ms == difficulty(40).ghost_ms == 135 < difficulty(19).ghost_ms
    assert difficulty(14).steering < difficulty(15).steering == difficulty(30).steering == pytest.approx(0.9)
    assert difficulty(1).hunt_ms > difficulty(2).hunt_ms > difficulty(20).hunt_ms


def test_hunted_ghosts_are_slower():
    level = hunting(moving=[0])
    level.wait(240)
    assert level.ghosts[0].due == 240 + 330


@pytest.mark.parametrize(("in_hunt", "best"), [(False, (4, 10)), (True, (4, 8))])
def test_at_a_junction_a_ghost_takes_the_best_exit_with_the_levels_probability(in_hunt, best):
    taken = Counter()
    for seed in range(1500):
        level = staged(player=(4, 12), ghosts=((4, 9), (18, 1)), moving=[0], seed=seed)
        level.hunting, level.ghosts[0].came_from = in_hunt, cell_at(3, 9)
        if in_hunt:
            level.player = cell_at(7, 12)
        level.wait(240)
        taken[position(level.ghosts[0].cell)] += 1 / 1500
    assert taken.pop(best) == pytest.approx(0.4, abs=0.035)
    assert list(taken.values()) == pytest.approx([0.3, 0.3], abs=0.035)


def test_the_log_has_what_only_the_game_knows():
    trapped = walk(staged(player=(2, 18), ghosts=((1, 17), (4, 18))), RIGHT)
    assert (trapped.trapped, trapped.pill_distance, trapped.house_dots) == (1, 4, 18)
    assert walk(staged(player=(2, 18), ghosts=((1, 17), (5, 18))), RIGHT).trapped == 0
    near_house = walk(staged(player=(7, 7), ghosts=((11, 7), (1, 1))), RIGHT)
    assert (near_house.house_distance, near_house.ghost_house_distance, near_house.house_dots) == (2, 2, 17)
    level = staged()
    level.dots = {cell_at(2, 18), cell_at(3, 18), cell_at(9, 1)}
    assert [walk(level, RIGHT).stray, walk(level, RIGHT).stray] == [0, 1]


KEYS = st.lists(st.tuples(st.lists(st.integers(0, 3), max_size=2), st.integers(1, 2500)), max_size=60)


@given(KEYS, st.integers(0, 99))
def test_any_keys_give_a_lawful_log_and_the_same_one_each_time(presses, seed):
    def play():
        keyboard = Keyboard(Level(seed))
        for held, ms in presses:
            keyboard.hold(held)
            keyboard.advance(ms)
        return keyboard.level

    level = play()
    assert level.moves == play().moves
    assert [move.move for move in level.moves] == list(range(len(level.moves)))
    for before, move in zip(level.moves, level.moves[1:], strict=False):
        origin = START if before.event == "death" else cell_at(before.x, before.y)
        assert level.maze.distance[origin][cell_at(move.x, move.y)] == (move.event == "move")
        assert (move.lives < before.lives) == (move.event == "death")
        assert move.points - before.points - 10 * (before.dots - move.dots) in range(0, 351, 50)
        if move.event == before.event == "move":
            assert move.time - before.time >= 0.0959


@pytest.mark.parametrize("step", [1, 16, 500])
def test_the_player_moves_only_while_a_key_is_held_however_time_is_cut_up(step):
    keyboard = Keyboard(staged())
    for held in ([RIGHT], []):
        keyboard.hold(held)
        for ms in range(0, 500, step):
            keyboard.advance(min(step, 500 - ms))
    assert [move.time for move in keyboard.level.moves] == [0, 0.096, 0.192, 0.288, 0.384, 0.48]


def test_a_turn_pressed_early_is_taken_at_the_opening_and_a_short_tap_counts():
    keyboard = Keyboard(staged())
    for held, ms in (([RIGHT], 10), ([UP], 400), ([DOWN], 5), ([], 300)):
        keyboard.hold(held)
        keyboard.advance(ms)
    assert [(move.x, move.y) for move in keyboard.level.moves][2:] == [(4, 18), (4, 17), (4, 16), (4, 17)]


def test_a_blocked_key_does_not_move_a_player_who_stands_still():
    keyboard = Keyboard(staged())
    for held, ms in (([RIGHT], 10), ([], 300), ([UP], 300)):
        keyboard.hold(held)
        keyboard.advance(ms)
    assert len(keyboard.level.moves) == 1


def test_time_stops_in_a_pause_and_after_a_death():
    keyboard = Keyboard(staged(ghosts=((3, 18), (18, 1))))
    keyboard.pause()
    keyboard.advance(5000)
    assert (keyboard.level.now, keyboard.frame()["state"]) == (0, "paused")
    keyboard.hold([RIGHT])
    keyboard.advance(250)
    assert (keyboard.level.player, keyboard.frame()["state"]) == (START, "caught")
    keyboard.advance(DEATH_PAUSE_MS)
    assert (keyboard.level.now, keyboard.frame()["state"]) == (96, "ready")
