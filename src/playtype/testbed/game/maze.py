"""The two boards, with everything about them that can be worked out before play."""

from functools import cache

import numpy as np
from scipy.sparse.csgraph import shortest_path

SIZE = 20
UP, DOWN, RIGHT, LEFT = range(4)
_STEPS = {UP: (0, -1), DOWN: (0, 1), RIGHT: (1, 0), LEFT: (-1, 0)}

# The left half of each board: # wall, . dot, o pill, H the ghosts' house, T a teleporter.
_HALVES = (
    """
    ##########
    #.........
    #.##.###.#
    #o##.###.#
    #.........
    #.##.#.###
    #....#.###
    ####.#....
    ####.##.#H
    T.......#H
    ####.##.##
    ####.##...
    #.......##
    #.##.##.##
    #.##.##...
    #....##.##
    #o##....##
    #.##.##.##
    #.........
    ##########
    """,
    """
    ##########
    #....#....
    #o##.#.###
    #.##......
    #....##.##
    ##.#.##.##
    ##.#....##
    ##...##...
    ####.##.#H
    T.......#H
    ####.##.##
    #....##...
    #.##....##
    #.##.##.##
    #....##...
    ##.####.##
    #.......##
    #o##.##.##
    #.........
    ##########
    """,
)


def cell_at(x: int, y: int) -> int:
    """Returns a cell's number. Cells are numbered row by row from the top left."""
    return y * SIZE + x


def position(cell: int) -> tuple[int, int]:
    return cell % SIZE, cell // SIZE


START = cell_at(9, 14)
CHERRY = cell_at(9, 11)
GHOST_STARTS = (cell_at(9, 9), cell_at(10, 9))
AROUND_HOUSE = frozenset(cell_at(x, y) for x in range(7, 13) for y in range(7, 12))


class Maze:
    """One board. ``distance[a][b]`` counts the moves between two cells, teleporters and house included."""

    def __init__(self, half: str) -> None:
        self.rows = [row + row[::-1] for row in half.split()]
        self.cells = self._marked(".oHT")
        self.dots = self._marked(".") - {START}
        self.pills = self._marked("o")
        self.house = self._marked("H")
        self.teleporters = self._marked("T")
        self._hunt_exits = {cell: self._neighbours(cell) for cell in sorted(self.cells)}
        self._exits = {
            cell: {way: to for way, to in exits.items() if cell in self.house or to not in self.house}
            for cell, exits in self._hunt_exits.items()
        }
        self.distance = self._distances()
        self.to_house = {cell: min(self.distance[cell][room] for room in self.house) for cell in self.cells}
        dots = sorted(self.dots)
        self.nearest_dots = {cell: sorted(dots, key=self.distance[cell].__getitem__) for cell in self.cells}
        self._corridors = {
            cell: [self._corridor(cell, to) for to in exits.values()]
            for cell, exits in self._exits.items()
            if len(exits) == 2 and cell not in self.house
        }

    def exits(self, cell: int, hunting: bool) -> dict[int, int]:
        """Returns the cell that each open direction leads to. The house can be entered only in a hunt."""
        return (self._hunt_exits if hunting else self._exits)[cell]

    def is_trapped(self, cell: int, ghost1: int, ghost2: int) -> bool:
        """Tells whether a ghost blocks each end of the cell's corridor, with no turning before either."""
        if cell not in self._corridors:
            return False
        one, other = self._corridors[cell]
        return (ghost1 in one and ghost2 in other) or (ghost2 in one and ghost1 in other)

    def _marked(self, marks: str) -> frozenset[int]:
        return frozenset(cell for cell, mark in enumerate("".join(self.rows)) if mark in marks)

    def _neighbours(self, cell: int) -> dict[int, int]:
        x, y = position(cell)
        beside = {way: cell_at((x + dx) % SIZE, y + dy) for way, (dx, dy) in _STEPS.items()}
        return {way: to for way, to in beside.items() if to in self.cells}

    def _distances(self) -> list[list[int]]:
        graph = np.zeros((SIZE**2, SIZE**2))
        for cell, exits in self._hunt_exits.items():
            graph[cell, list(exits.values())] = 1
        moves: list[list[int]] = np.minimum(shortest_path(graph), SIZE**2).astype(int).tolist()
        return moves

    def _corridor(self, behind: int, cell: int) -> set[int]:
        """Returns the cells from ``cell``, away from ``behind``, up to and including the next junction."""
        cells = {cell}
        while len(ahead := set(self._exits[cell].values()) - {behind}) == 1:
            behind, cell = cell, ahead.pop()
            cells.add(cell)
        return cells


_cached_maze = cache(Maze)


def maze_for(level: int) -> Maze:
    return _cached_maze(_HALVES[(level - 1) % len(_HALVES)])
