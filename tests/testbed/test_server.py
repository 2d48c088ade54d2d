import asyncio
import json

import httpx
import pandas as pd
import pytest
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed, InvalidStatus

from playtype.testbed.game.maze import RIGHT

TYPES = ["Conqueror", "Manager", "Wanderer", "Participant"]


class Browser:
    """Says what the page says."""

    def __init__(self, server):
        self.server, self.token = server, None

    async def open(self, **options):
        self.socket = await connect(f"ws://127.0.0.1:{self.server.port}/play", proxy=None, **options)
        return await self.say("hello", token=self.token)

    async def send(self, type, **parts):
        await self.socket.send(json.dumps({"type": type, **parts}))

    async def next(self, kind):
        while kind not in (message := json.loads(await self.socket.recv())):
            self.token = message.get("token", self.token)
        return message

    async def say(self, type, **parts):
        await self.send(type, **parts)
        return await self.next("page")

    async def enrol(self, favourite=0, age=30):
        await self.open()
        await self.say("consent")
        for number in range(16):
            await self.say("answer", item=f"q{number + 1}", value=4 if number % 4 == favourite else 1)
        await self.say("answers_done")
        return await self.say("background", background={"age": age})

    async def clear_level(self):
        await self.say("play")
        return await self.say("keys", held=[RIGHT])

    async def closing_code(self):
        with pytest.raises(ConnectionClosed) as closed:
            await self.next("nothing")
        return closed.value.rcvd and closed.value.rcvd.code


def run(coroutine):
    return asyncio.run(asyncio.wait_for(coroutine, 90))


def logged(folder):
    return pd.concat(map(pd.read_csv, sorted(folder.glob("logs/*.csv"))))


def test_thirty_people_play_at_once_and_each_gets_only_their_own_data(serve, tmp_path):
    server = serve("-o", tmp_path, "--practice-games", 0)

    async def take_part(number, everyone):
        browser = Browser(server)
        await browser.enrol(favourite=number % 4, age=20 + number)
        await everyone.wait()
        for _ in range(2 + number % 2):
            await browser.clear_level()
        page = await browser.say("end_game")
        assert page["counted"] == {"practice": 0, "test": 1}
        return page["player"], browser.token

    async def lab():
        everyone = asyncio.Barrier(30)
        return await asyncio.gather(*(take_part(number, everyone) for number in range(30)))

    players, tokens = map(list, zip(*run(lab()), strict=True))
    people = pd.read_csv(tmp_path / "participants.csv", index_col="player")
    assert len(people) == len(set(tokens)) == 30 and min(map(len, tokens)) >= 40
    assert people.loc[players, "age"].tolist() == list(range(20, 50))
    assert people.loc[players, "type"].tolist() == [TYPES[number % 4] for number in range(30)]
    assert logged(tmp_path).groupby("player").size()[players].tolist() == [6, 9] * 15
    stored = "".join(path.read_text() for path in tmp_path.rglob("*.*"))
    assert not any(secret in stored for secret in [*tokens, "127.0.0.1"])


def test_answers_and_finished_levels_survive_a_dropped_connection_and_a_killed_server(serve, tmp_path):
    async def story():
        server = serve("-o", tmp_path, "--practice-games", 0)
        playing, answering = Browser(server), Browser(server)
        await playing.enrol()
        await playing.clear_level()
        await playing.say("play")
        await answering.open()
        await answering.say("consent")
        await answering.say("answer", item="q3", value=2)
        playing.socket.transport.abort()
        assert (await playing.open())["level"] == 2

        server.kill()
        playing.server = answering.server = serve("-o", tmp_path)
        assert (await answering.open())["answers"] == {"q3": 2}
        page = await playing.open()
        assert [page[key] for key in ("page", "phase", "level", "points")] == ["interval", "test", 1, 30]
        assert (await playing.clear_level())["points"] == 60

    run(story())
    assert logged(tmp_path)[["level", "move", "counted"]].to_numpy().tolist() == [
        [level, move, 1] for level in (1, 2) for move in range(3)
    ]
    assert pd.read_csv(tmp_path / "participants.csv")["type"].tolist() == ["Conqueror"]


MALFORMED = [
    "",
    "{",
    "[]",
    "[" * 2000,
    b"\x00\xff",
    '{"type": "dance"}',
    '{"type": "keys", "held": [7]}',
    '{"type": "keys", "held": "up"}',
    '{"type": "answer", "item": "q1", "value": 5}',
    '{"type": "answer", "item": "q1", "value": NaN}',
    '{"type": "answer", "item": "q1", "value": 1, "player": "someone"}',
    '{"type": "background", "background": {"gender": "=1+1"}}',
]


def test_bad_messages_close_one_connection_and_change_nothing(serve, tmp_path):
    server = serve("-o", tmp_path)

    async def story():
        bystander, faulty = Browser(server), Browser(server)
        player = (await bystander.enrol())["player"]
        await faulty.open()
        await faulty.say("consent")
        before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
        for message in [*MALFORMED, "x" * 5000]:
            await faulty.open()
            await faulty.socket.send(message)
            assert await faulty.closing_code() == (1009 if len(message) == 5000 else 1008), message

        await faulty.open()
        for early in ("play", "end_game", "consent"):
            await faulty.send(early)
        await faulty.send("answer", item="q99", value=1)
        for faulty.token in (player, "../" + player, "", "é\U0001f600"):
            assert (await faulty.open())["page"] == "consent"
        with pytest.raises(InvalidStatus):
            await faulty.open(origin="http://another-site.invalid")
        assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == before

        second_window = Browser(server)
        second_window.token = bystander.token
        await second_window.open()
        assert await bystander.closing_code() == 4001
        assert (await second_window.clear_level())["points"] == 30

    run(story())
    with httpx.Client(base_url=server.url, trust_env=False) as client:
        assert "default-src 'self'" in client.get("").headers["content-security-policy"]
        assert {client.get(path).status_code for path in ("participants.csv", "logs/", "docs")} == {404}
        assert client.get("", headers={"host": "another-site.invalid"}).status_code == 400
