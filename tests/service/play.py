"""Challenges a bot on the built-in server and plays seeded random moves until the game ends.

Usage: play.py URL TOKEN BOT [start | GAME]. With `start` it leaves after two moves and prints the game's id; given
such an id, it resumes that game. It needs only the standard library, so it runs on a bare installation.
"""

import json
import random
import sys
import urllib.parse
import urllib.request
from collections.abc import Iterator
from typing import Any

ENDINGS_ON_THE_BOARD = {"mate", "stalemate", "draw"}
MAX_PLIES = 300


class Server:
    def __init__(self, url: str, token: str) -> None:
        self.url = url
        self.opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        self.opener.addheaders = [("Authorization", f"Bearer {token}")]

    def lines(self, path: str, form: dict[str, str] | None = None) -> Iterator[dict[str, Any]]:
        body = None if form is None else urllib.parse.urlencode(form).encode()
        with self.opener.open(self.url + path, body, timeout=120) as response:
            yield from (json.loads(line) for line in response if line.strip())

    def post(self, path: str, **form: str) -> list[dict[str, Any]]:
        return list(self.lines(path, form))


def start(server: Server, bot: str) -> str:
    clock = {"clock.limit": "1800", "clock.increment": "2"}
    challenge, *_, answer = server.post(f"/api/challenge/{bot}", color="white", keepAliveStream="true", **clock)
    if answer.get("done") != "accepted":
        sys.exit(f"{bot} did not accept: {answer}")
    return challenge["id"]


def play(server: Server, bot: str, game: str, leave_at: int | None = None) -> str:
    rng = random.Random(1)
    answered = -1
    for event in server.lines(f"/api/board/game/stream/{game}"):
        state = event.get("state", event)
        if state.get("type") != "gameState":
            continue
        plies = len(state["moves"].split())
        if state["status"] in ENDINGS_ON_THE_BOARD or plies >= MAX_PLIES and state["status"] == "resign":
            return f"game {game} against {bot}: {state['status']} after {plies} plies"
        if state["status"] != "started":
            sys.exit(f"the game ended by {state['status']} after {plies} plies")
        if plies == leave_at:
            return game
        if plies % 2 == 0 and plies > answered:
            answered = plies
            [position] = server.post("/api/trap/position", moves=state["moves"])
            move = rng.choice(position["shown"]["legal"])["uci"]
            server.post(f"/api/board/game/{game}/" + ("resign" if plies >= MAX_PLIES else f"move/{move}"))
    sys.exit("the stream closed before the game ended")


if __name__ == "__main__":
    site = Server(sys.argv[1], sys.argv[2])
    opponent = sys.argv[3]
    mode = "".join(sys.argv[4:])
    is_new = mode in ("", "start")
    print(play(site, opponent, start(site, opponent) if is_new else mode, 4 if mode == "start" else None))
