"""Games against the bot, played as the page plays them."""

import random
import time
from collections.abc import AsyncIterator

from client import Refused, Visitor

CLOCK = {"clock.limit": 600, "clock.increment": 5}


async def challenge_bot(visitor: Visitor, level: int) -> str:
    """Returns the game's id once the bot has accepted."""
    with await visitor.connect() as connection:
        terms = {"keepAliveStream": True, "color": "white", "trapLevel": level, **CLOCK}
        lines = [line async for line in connection.lines("POST", "/api/challenge/TrapBot", **terms)]
    if lines[-1].get("done") != "accepted":
        raise Refused(f"the bot did not accept: {lines[-1]}")
    return str(lines[0]["id"])


async def replies(visitor: Visitor, game: str, dice: random.Random) -> AsyncIterator[float]:
    """Makes random moves until the game ends, and yields the seconds from sending each to seeing the reply."""
    with await visitor.connect() as stream, await visitor.connect() as mover:
        sent, answered = None, -1
        async for line in stream.lines("GET", f"/api/trap/stream?games={game}"):
            if "trap" not in line:
                continue
            if line["trap"]["ending"]:
                return
            shown = line["trap"]["shown"]
            if shown["turn"] != "white" or shown["ply"] <= answered:
                continue
            if sent:
                yield time.monotonic() - sent
            sent, answered = time.monotonic(), shown["ply"]
            await mover.insist("POST", f"/api/board/game/{game}/move/{dice.choice(shown['legal'])['uci']}")


async def leave_the_bot(visitor: Visitor) -> None:
    """Resigns any game against the bot, and withdraws all challenges and seeks."""
    with await visitor.connect() as stream, await visitor.connect() as connection:
        mine = await anext(stream.lines("GET", "/api/trap/stream"))
        games = [game["gameId"] for game in mine["games"] if game["opponent"]["id"] == "trapbot"]
        paths = [f"/api/board/game/{game}/resign" for game in games]
        for path in paths + [f"/api/challenge/{challenge['id']}/cancel" for challenge in mine["out"]]:
            try:
                await connection.insist("POST", path)
            except Refused as refusal:
                # It may have ended by itself meanwhile.
                if " 429 " in str(refusal):
                    raise
