"""What the flooding address sends: the most costly request to each route, and some mixtures of routes."""

import asyncio
import itertools
import json
import random
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import play
from client import Refused, Visitor
from stage import LONGEST_CHAT_LINE, PASSWORD, SPARE_MEMBER, Stage

# An address may have 256. A few are left for connections that are still closing.
CONNECTIONS = 250
TEXT_BYTES = 512 * 1024

Statuses = Counter[int]
# Keeps one connection busy until it is cancelled, and counts the answers. It is told its number.
Worker = Callable[[Visitor, int, Statuses], Awaitable[None]]


@dataclass
class Flood:
    name: str
    workers: list[Worker]
    # The flood must get this answer at least once, or it has not reached the route's work.
    status: int = 200
    seconds: float = 1.2


def body(**fields: Any) -> bytes:
    return json.dumps(fields, ensure_ascii=False).encode()


def repeat(method: str, path: str | Callable[[Visitor], str], data: bytes = b"", who: Callable[[Visitor], Visitor] = lambda it: it) -> Worker:
    """Of every four connections, two read their answers, one stops reading, and one hangs up at once."""

    async def work(visitor: Visitor, number: int, statuses: Statuses) -> None:
        visitor = who(visitor)
        stops_reading, hangs_up = number % 4 == 2, number % 4 == 3
        with await visitor.connect(4096 if stops_reading else None) as connection:
            while True:
                await connection.send(method, path if isinstance(path, str) else path(visitor), data)
                if hangs_up:
                    return await asyncio.sleep(0.05)
                status = await connection.status()
                statuses[status] += 1
                if stops_reading and status == 200 and int(connection.headers.get("content-length", 1 << 30)) > 16_384:
                    await asyncio.Event().wait()
                async for _ in connection.chunks():
                    pass

    return work


def play_the_bot(level: int) -> Worker:
    """Each game takes two connections."""

    async def work(visitor: Visitor, number: int, statuses: Statuses) -> None:
        game = await play.challenge_bot(visitor, level)
        async for _ in play.replies(visitor, game, random.Random(number)):
            statuses[200] += 1

    return work


def all_floods(stage: Stage) -> list[Flood]:
    first, second = stage.members[0].name, stage.members[1].name
    done, live = stage.finished[0], lambda it: stage.running[it.name][0]
    # A player gets no analysis of the position on their own board, so this stops short of it.
    unplayed = " ".join(stage.moves[:-2])
    counter = itertools.count()

    def player(visitor: Visitor) -> Visitor:
        return stage.members[next(counter) % 2].at(visitor.address)

    def anonymous(visitor: Visitor) -> Visitor:
        return replace(visitor, cookie="")

    def text(start: str, filler: str) -> bytes:
        return body(text=start + filler * ((TEXT_BYTES - len(start)) // len(filler)))

    def watched(visitor: Visitor) -> str:
        return ",".join(sorted({game for it in stage.members[next(counter) % 8 * 7 :][:8] for game in stage.running[it.name]})[:32])

    variations = "1. e4 " + "(d4 d5 c4 e6 Nc3 Nf6) " * 740
    solutions = body(nb=50, solutions=[{"id": puzzle, "win": True} for puzzle in stage.puzzles[:50]])
    give_time = repeat("POST", lambda it: f"/api/round/{stage.running[it.name][next(counter) % 6]}/add-time/5")
    follow_running = repeat("GET", lambda it: f"/api/trap/stream?lobby=1&games={watched(it)}")
    # These come first, while the members may still make challenges. Level 20 leaves its table in memory.
    floods = [Flood(f"games against level {level}", [play_the_bot(level)] * len(stage.members), seconds=3) for level in (1, 12, 19, 20)]

    def add(route: str, path: str | Callable[[Visitor], str] = "", data: bytes = b"", status: int = 200, seconds: float = 1.2, **options: Any) -> None:
        method, pattern = route.split()[:2]
        floods.append(Flood(route, [repeat(method, path or pattern, data, **options)] * CONNECTIONS, status, seconds))

    for route in """/ /healthz /api/account /api/account/playing /api/account/preferences /api/bot/online /api/stream/event
        /api/challenge /api/tv/channels /api/tv/feed /api/player /api/trap/relations /api/trap/session /api/trap/lobby
        /api/puzzle/next /api/puzzle/daily""".split():
        add(f"GET {route}")
    add("GET /nowhere", status=404)
    add("POST /api/token/test", data=",".join(f"{number:0160}" for number in range(100)).encode())
    add("POST /api/bot/account/upgrade", status=400)
    add("GET /api/users/status", "/api/users/status?ids=" + ",".join(it.name for it in (stage.members * 2)[:100]))

    add("POST /api/challenge/ai", data=body(level=8, **play.CLOCK), status=201)
    add("POST /api/challenge/open", data=body(stay=True))
    add("POST /api/challenge/{subject} (the bot)", "/api/challenge/TrapBot", body(**play.CLOCK))
    add("POST /api/challenge/{subject} (a person)", f"/api/challenge/{first}", body(stay=True, days=1))
    add("GET /api/challenge/{subject}/show", "/api/challenge/missing1/show", status=404)
    add("POST /api/challenge/{subject}/{answer}", "/api/challenge/missing1/accept", status=404)
    add("POST /api/board/seek", data=body(stay=True, days=1, color="white"))

    # Only an account that the operator has made gets into the Bot API.
    for api, status in [("board", 200), ("bot", 400)]:
        add(f"GET /api/{api}/game/stream/{{id}}", f"/api/{api}/game/stream/{done}", status=status, who=player)
        add(f"GET /api/{api}/game/{{id}}/chat", f"/api/{api}/game/{done}/chat", status=status, who=player)
        add(f"POST /api/{api}/game/{{id}}/chat", lambda it, api=api: f"/api/{api}/game/{live(it)}/chat", body(text=LONGEST_CHAT_LINE), status)
        add(f"POST /api/{api}/game/{{id}}/{{*command}}", f"/api/{api}/game/{done}/resign", status=400, who=player)
    floods.append(Flood("POST /api/round/{id}/add-time/{seconds}", [give_time] * CONNECTIONS))

    add("GET /game/export/{id}", f"/game/export/{done}")
    add("GET /api/games/user/{name}", f"/api/games/user/{first}?clocks=true", seconds=3)
    add("GET /api/user/{name}/current-game", f"/api/user/{first}/current-game")
    add("GET /api/stream/game/{id}", f"/api/stream/game/{done}")
    add("GET /api/tv/{channel}/feed", "/api/tv/classical/feed")
    add("GET /api/tv/{channel}", "/api/tv/best?nb=30&clocks=true")
    add("GET /api/user/{name}", f"/api/user/{first}")
    add("GET /api/user/{name}/rating-history", f"/api/user/{first}/rating-history")
    add("GET /api/crosstable/{one}/{other}", f"/api/crosstable/{first}/{second}")
    add("GET /api/player/top/{nb}/{perf}", "/api/player/top/100/trap")
    add("GET /api/trap/profile/{name}", f"/api/trap/profile/{first}")
    add("POST /api/rel/{change}/{name}", f"/api/rel/mute/{SPARE_MEMBER}")
    add("GET /api/trap/games", f"/api/trap/games?nb=100&user={first}", seconds=2)
    add("GET /api/trap/stream (finished games)", "/api/trap/stream?lobby=1&games=" + ",".join(stage.finished[:32]), seconds=3, who=player)
    floods.append(Flood("GET /api/trap/stream (running games)", [follow_running] * CONNECTIONS, seconds=3))

    add("POST /api/trap/position", data=body(moves=" ".join(stage.moves)))
    add("POST /api/trap/import (variations)", data=body(text=variations[:16_300].rsplit("(", 1)[0]), seconds=3, who=anonymous)
    add("POST /api/trap/import (long games)", data=text("", "Nf3 Nf6 Ng1 Ng8 " * 2499 + "* "), seconds=3)
    add("POST /api/trap/import (descriptive)", data=text("", "N-KB3 N-KB3 N-KN1 N-KN1 " * 2499 + "* "), seconds=3)
    add("POST /api/trap/import (glyphs)", data=text("1. e4", "!?" * 1000 + " "), status=400, seconds=2)
    add("POST /api/trap/import (JSON objects)", data=b'{"text":[' + b'{"":0},' * 220_000 + b"0]}", status=400, seconds=2)
    add("GET /api/trap/review/{id}", lambda _: f"/api/trap/review/{stage.finished[next(counter) % 200]}", seconds=3)
    add("POST /api/trap/review", data=text(unplayed, " {" + "comment " * 1000 + "}"), seconds=3)
    add("POST /api/trap/try", data=body(moves=unplayed, move=stage.moves[-2]), seconds=2)
    add("POST /api/trap/lines", data=body(moves=unplayed, multiPv=5), seconds=3)
    add("POST /api/trap/hint", data=body(moves=unplayed), seconds=2)
    add("GET /api/cloud-eval", "/api/cloud-eval?multiPv=5&fen=startpos", seconds=2)
    add("GET /api/puzzle/{id}", f"/api/puzzle/{stage.puzzles[0]}")
    add("GET /api/puzzle/batch/{angle}", "/api/puzzle/batch/mix?nb=50")
    add("POST /api/puzzle/batch/{angle}", "/api/puzzle/batch/mix", solutions)
    add("POST /api/trap/puzzle/{id}", f"/api/trap/puzzle/{stage.puzzles[0]}", body(giveUp=True, moves="! " * 8000))

    add("POST /api/trap/guest", who=anonymous)
    add("POST /api/trap/register", lambda _: f"/api/trap/register?name=new{next(counter)}&password={PASSWORD}", who=anonymous)
    add("POST /api/trap/login", data=body(name=SPARE_MEMBER, password=PASSWORD), who=anonymous)
    add("POST /api/trap/reset", data=body(ticket="made-up", password=PASSWORD), status=403)
    add("POST /api/trap/logout", status=401, who=anonymous)
    add("POST /api/trap/password", data=body(password="wrong-password", newPassword=PASSWORD), status=403)
    add("POST /api/trap/delete", data=body(password="wrong-password"), status=403)

    floods.append(Flood("streams that are not read", [follow_running] * 200 + [give_time] * 50, seconds=10))
    mixture = [flood.workers[0] for flood in floods if flood.name.startswith(("GET", "POST")) and "challenge" not in flood.name]
    floods.append(Flood("everything at once", [play_the_bot(20)] * 20 + (mixture * 4)[:210], seconds=15))
    return floods


def routes() -> set[str]:
    """Every route of the API, from the table that a test holds to the server."""
    rows = (Path(__file__).parents[2] / "src/server/routes/access.txt").read_text().splitlines()
    return {" ".join(row.split()[8:10]) for row in rows if row and not row.startswith("#")}


async def run(flood: Flood, members: list[Visitor], statuses: Statuses) -> None:
    """Runs until it is cancelled. Each worker starts again whenever it ends."""

    async def keep_going(number: int, worker: Worker) -> None:
        while True:
            try:
                await worker(members[number % len(members)], number + number // len(members), statuses)
            except (OSError, EOFError, ValueError, Refused):
                await asyncio.sleep(0.02)

    # One worker goes ahead, so that even a flood which is mostly refused shows that its request is a good one.
    first = asyncio.create_task(keep_going(0, flood.workers[0]))
    while not statuses and not first.done():
        await asyncio.sleep(0.001)
    await asyncio.gather(first, *(keep_going(number, worker) for number, worker in enumerate(flood.workers) if number))
