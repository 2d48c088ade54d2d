import re
import subprocess
import sys
from pathlib import Path

import pytest

import playtype
from playtype.testbed.simulations.maze_study import simulate


class Server:
    """A real server process on localhost."""

    def __init__(self, *options):
        script = Path(__file__).with_name("short_levels.py")
        command = [sys.executable, script, "serve", "--host", "127.0.0.1", "--port", "0", *map(str, options)]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        announced = re.search(r"http://127\.0\.0\.1:(\d+)/", self.process.stdout.readline())
        assert announced, self.process.communicate()[1]
        self.url, self.port = announced[0], announced[1]

    def kill(self):
        if self.process.returncode is None:
            self.process.kill()
            assert "Traceback" not in self.process.communicate()[1]


@pytest.fixture
def serve():
    started = []
    yield lambda *options: started.append(Server(*options)) or started[-1]
    for server in started:
        server.kill()


@pytest.fixture(scope="session")
def bot_study(tmp_path_factory):
    return simulate(tmp_path_factory.mktemp("bots"), count=24)


@pytest.fixture(scope="session")
def bot_results(bot_study):
    """The folder that ``analyze`` writes for the bots."""
    playtype.Study.load(bot_study).analyze().save(bot_study.parent)
    return bot_study.parent
