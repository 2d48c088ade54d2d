"""The maze test bed: how quickly the server answers a full lab, and how long the bots take."""

import asyncio
import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random

from harness import best_of
from websockets.asyncio.client import connect

from playtype.testbed.game.maze import LEFT, RIGHT, SIZE
from playtype.testbed.simulations.maze_study import simulate, simulate_validation

PLAYERS, SECONDS = 30, 15


async def play(url, random, delays):
    """Run left and right, and time each key that is pressed at rest until the frame that shows its move."""
    async with connect(url, proxy=None, max_queue=None) as socket:

        async def send(type, **parts):
            await socket.send(json.dumps({"type": type, **parts}))

        latest, changed = {}, asyncio.Event()

        async def watch():
            async for message in socket:
                latest.update(json.loads(message))
                changed.set()

        watching = asyncio.create_task(watch())
        for step in ("hello", "consent", "answers_done"):
            await send(step)
        await send("background", background={})
        until, direction = time.perf_counter() + SECONDS, RIGHT
        while time.perf_counter() < until:
            await asyncio.sleep(random.uniform(0.15, 0.4))
            if latest.get("page") != "level":
                await send("play")
            elif latest["frame"]["state"] != "caught":
                before, pressed = latest["frame"], time.perf_counter()
                await send("keys", held=[direction])
                while all(latest["frame"][key] == before[key] for key in ("player", "state")):
                    if latest["page"] != "level" or time.perf_counter() > pressed + 2:
                        break
                    changed.clear()
                    await changed.wait()
                delays.append(time.perf_counter() - pressed)
                await send("keys", held=[])
                direction = RIGHT if latest["frame"]["player"] % SIZE < SIZE / 2 else LEFT
        watching.cancel()


async def lab(url):
    delays = []
    await asyncio.gather(*(play(url, Random(seed), delays) for seed in range(PLAYERS)))
    return delays


def main(folder):
    command = [sys.executable, "-m", "playtype", "testbed", "serve", "--port", "0", "-o", folder / "people"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            address = re.search(r"http://(\S+)", server.stdout.readline())[1]
            delays = asyncio.run(lab(f"ws://{address}play"))
        finally:
            server.terminate()
    cuts = statistics.quantiles(delays, n=100)
    print(f"Key to frame, {PLAYERS} players, {len(delays)} keys: median {cuts[49] * 1000:.1f} ms,", end=" ")
    print(f"99th percentile {cuts[98] * 1000:.1f} ms")
    bots = {
        "100 bots": lambda: simulate(folder / "a"),
        "37 for validation": lambda: simulate_validation(folder / "b"),
    }
    for name, seconds in best_of(bots, repeats=1).items():
        print(f"Simulating {name}: {seconds:.1f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
