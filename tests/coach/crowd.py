"""Times the bot's moves while twenty visitors analyse, and checks their limit and what a closed tab leaves.

Usage: crowd.py BINARY. It serves on a free port of its own, in a folder of its own.
"""

import http.client
import json
import multiprocessing
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
import urllib.parse
from collections.abc import Iterator
from pathlib import Path
from typing import Any

VISITORS = 20
MOVES = 100
MOST_DELAY = 0.050
FIRST_RESULT = 1.0
# No lessons: their searches wait behind the visitors', and would be taken for those of the closed tabs.
CONFIG = 'state_dir = "state"\n[clock]\npace = false\n[chat]\ngoodbye = ""\n'
# Between two moves, so that a player stays within the request rate and every search gets under way.
PAUSE = 0.12
GAME = "e3 e6 Nc3 Nc6 Nf3 Nf6 d3 d6 Be2 Be7 O-O O-O a3 a6 h3 h6 Bd2 Bd7 Rb1 Rb8"


class Visitor:
    def __init__(self, port: int, token: str) -> None:
        self.port, self.token = port, token

    def open(self, path: str, form: dict[str, str] | None = None) -> http.client.HTTPResponse:
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        body = None if form is None else urllib.parse.urlencode(form)
        headers = {"Authorization": f"Bearer {self.token}", "Connection": "close"}
        connection.request("GET" if form is None else "POST", path, body, headers)
        return connection.getresponse()

    def lines(self, path: str, form: dict[str, str] | None = None) -> Iterator[dict[str, Any]]:
        with self.open(path, form) as response:
            if response.status != 200:
                raise RuntimeError(f"{path}: {response.status} {response.read()!r}")
            yield from (json.loads(line) for line in response if line.strip())

    def post(self, path: str, **form: str) -> dict[str, Any]:
        return list(self.lines(path, form))[0]


def replies(player: Visitor) -> list[float]:
    """Seconds from sending a move to seeing the answer of a level that hardly thinks."""
    dice, times = random.Random(1), list[float]()
    while len(times) < MOVES:
        terms = {"clock.limit": "600", "clock.increment": "5", "color": "white", "trapLevel": "2"}
        game = player.post("/api/challenge/TrapBot", keepAliveStream="true", **terms)["id"]
        sent, answered = None, -1
        for event in player.lines(f"/api/board/game/stream/{game}"):
            state = event.get("state", event)
            plies = len(state.get("moves", "").split())
            if state.get("status", "started") != "started":
                break
            if "moves" not in state or plies % 2 or plies <= answered:
                continue
            answered = plies
            times += [time.monotonic() - sent] if sent else []
            move = dice.choice(player.post("/api/trap/position", moves=state["moves"])["shown"]["legal"])["uci"]
            time.sleep(PAUSE)
            sent = time.monotonic()
            player.post(f"/api/board/game/{game}/" + ("resign" if len(times) >= MOVES else f"move/{move}"))
    return times


def analyse(visitors: list[Visitor], heard: Any) -> None:
    """Half watch live lines, and half have games reviewed, until the process is ended."""

    def study(number: int, visitor: Visitor) -> None:
        path = "/api/trap/review" if number % 2 else "/api/trap/lines"
        while True:
            for line in visitor.lines(path, {"moves": " ".join(GAME.split()[: 20 - number // 2])}):
                heard[number] += line["type"] in ("ply", "lines")

    for pair in enumerate(visitors):
        threading.Thread(target=study, args=pair).start()
    threading.Event().wait()


def busy(server: int) -> float:
    """The share of a core that the server uses over a second."""

    def ticks() -> int:
        return sum(map(int, Path(f"/proc/{server}/stat").read_text().rsplit(")")[-1].split()[11:13]))

    before = ticks()
    time.sleep(1)
    return (ticks() - before) / os.sysconf("SC_CLK_TCK")


def first_result(visitor: Visitor) -> float:
    began = time.monotonic()
    next(line for line in visitor.lines("/api/trap/review", {"moves": GAME}) if line["type"] == "ply")
    return time.monotonic() - began


def measure(server: int, player: Visitor, visitors: list[Visitor]) -> dict[str, bool]:
    quiet, first = statistics.median(replies(player)), first_result(player)
    heard = multiprocessing.Array("i", VISITORS)
    crowd = multiprocessing.Process(target=analyse, args=(visitors, heard), daemon=True)
    crowd.start()
    times, load, crowded_first = replies(player), busy(server), first_result(player)
    tabs = [player.open("/api/trap/lines", {}) for _ in range(5)]
    refusals = [json.load(tab)["error"] for tab in tabs if tab.status == 429]
    for tab in tabs:
        tab.close()
    crowd.kill()
    time.sleep(0.3)
    left, served = busy(server), sum(count > 0 for count in heard)
    print(f"The bot's answer takes {quiet * 1e3:.0f} ms alone. Beside {VISITORS} visitors it takes", end=" ")
    print(f"{statistics.median(times) * 1e3:.0f} ms, and at worst {max(times) * 1e3:.0f} ms in {len(times)} moves")
    print(f"A review's first result comes after {first * 1e3:.0f} ms alone, and {crowded_first * 1e3:.0f} ms beside them")
    print(f"The server uses {load:.0%} of a core for {served} of them, and {left:.0%} once they have closed their tabs")
    return {
        "no move is delayed by over 50 ms": max(times) - quiet <= MOST_DELAY,
        "a review shows its first result within a second": first <= FIRST_RESULT,
        "every visitor is served": served == VISITORS and load > 0.25,
        "a visitor's limit is stated": bool(refusals) and "the limit is" in refusals[0],
        "a closed tab stops its search": left <= 0.05,
    }


def main(binary: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "trapchess.toml").write_text(CONFIG)
        command = [binary, "serve", "--listen", "127.0.0.1:0"]
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
            try:
                port = next(int(it[1]) for line in server.stdout or [] if (it := re.search(r"127\.0\.0\.1:(\d+)", line)))
                names = [f"Visitor{number}" for number in range(VISITORS + 1)]
                tokens = [subprocess.check_output([binary, "token", name], cwd=folder, text=True, stderr=subprocess.DEVNULL) for name in names]
                player, *visitors = [Visitor(port, token.strip()) for token in tokens]
                missed = [claim for claim, holds in measure(server.pid, player, visitors).items() if not holds]
            finally:
                server.terminate()
    if missed:
        sys.exit("it is not true that " + "; nor that ".join(missed))


if __name__ == "__main__":
    main(sys.argv[1])
