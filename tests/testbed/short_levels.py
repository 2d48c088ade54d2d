"""``playtype testbed``, with boards that holding the right arrow clears in three moves."""

from playtype.cli.testbed import app
from playtype.testbed.game.maze import START, maze_for

if __name__ == "__main__":
    for level in (1, 2):
        maze_for(level).dots, maze_for(level).pills = {START + 1, START + 2, START + 3}, set()
    app()
