"""Works out how much one address can add to the disk in a day.

The server charges an estimate for whatever an address stores, against an allowance. This measures what each
kind of thing really takes, and checks that the allowance runs out and then stops every route that stores.
"""

import asyncio
import random
import time
from collections.abc import Awaitable, Callable

import play
from client import Refused, Visitor
from stage import LONGEST_CHAT_LINE, Stage

# As in docs/hosting.md.
BURST, PER_DAY, OVERDRAFT = 24e6, 120e6, 24e6
GAME, MOVE, CHAT_LINE, ROW = 8192, 256, 3072, 256
# The allowance does not cover accounts, which have a limit of their own.
ACCOUNTS_PER_DAY = 25 * 30
REFUSAL = "has stored as much"


async def bytes_per_day(stage: Stage) -> float:
    print("What one address stores:")
    members = [member.at("127.0.2.1") for member in stage.members[:40]]
    games: dict[str, str] = {}

    async def start_game(member: Visitor) -> int:
        games[member.name] = await play.challenge_bot(member, 1)
        return GAME

    async def say(member: Visitor, lines: list[str]) -> int:
        for line in lines:
            await member.call("POST", f"/api/board/game/{games[member.name]}/chat", text=line)
        return CHAT_LINE * len(lines)

    async def play_on(member: Visitor) -> int:
        moves = [None async for _ in play.replies(member, games[member.name], random.Random(member.name))]
        return MOVE * len(moves)

    async def block_all(member: Visitor) -> int:
        with await member.connect() as connection:
            for other in stage.members[40:]:
                await connection.insist("POST", f"/api/rel/mute/{other.name}")
        return ROW * len(stage.members[40:])

    async def cost(name: str, store: Callable[[Visitor], Awaitable[int]]) -> float:
        before = stage.stored_bytes()
        charged = sum(await asyncio.gather(*map(store, members)))
        # The bot writes its records on a thread of its own, and nothing tells when it is done.
        await asyncio.sleep(1.5)
        grown = stage.stored_bytes() - before
        print(f"  {name}: {grown / 1e3:.0f} kB stored for {charged / 1e3:.0f} kB charged")
        return grown / charged

    async def chat_and_play(member: Visitor) -> int:
        # The bot stores a game's chat only with its moves.
        lines = [LONGEST_CHAT_LINE] * 5 + [f"!{word} {LONGEST_CHAT_LINE}"[:140] for word in ("help", "rules", "level", "trapped", "why")]
        return await say(member, lines) + await play_on(member)

    ratios = [await cost("new games", start_game), await cost("moves", play_on)]
    await asyncio.gather(*map(start_game, members))
    ratios.append(await cost("chat and moves", chat_and_play))
    ratios.append(await cost("mutes", block_all))
    ratios.append(await cost("puzzles", lambda member: solve(stage, member, 100)))

    before = stage.stored_bytes()
    for _ in range(30):
        await stage.visitor("127.0.2.1").sign("register", name=f"{random.getrandbits(120):030x}", password="a-long-password")
    per_account = (stage.stored_bytes() - before) / 30

    await exhaust_allowance(stage)
    return (BURST + PER_DAY + OVERDRAFT) * max(ratios) + ACCOUNTS_PER_DAY * per_account


async def solve(stage: Stage, member: Visitor, start: int) -> int:
    solutions = [{"id": puzzle, "win": True} for puzzle in stage.puzzles[start : start + 50]]
    with await member.connect() as connection:
        await connection.insist("POST", "/api/puzzle/batch/mix", solutions=solutions)
    return ROW * len(solutions)


async def exhaust_allowance(stage: Stage) -> None:
    members, began, charged = [member.at("127.0.2.2") for member in stage.members], time.monotonic(), 0
    try:
        while charged <= BURST + PER_DAY * (time.monotonic() - began) / 86_400 + 50 * ROW:
            charged += await solve(stage, random.choice(members), 0)
        raise AssertionError(f"an address could store {charged} bytes at once")
    except Refused as refusal:
        assert REFUSAL in str(refusal), refusal

    # Moves are never refused. These overdraw the allowance for long enough to try the other routes.
    member, game = members[0], stage.running[members[0].name][0]
    with await member.connect() as connection:
        for _ in range(100):
            await connection.insist("POST", f"/api/board/game/{game}/move/{stage.moves[0]}?ply=0")
    for path in [
        "/api/challenge/TrapBot",
        "/api/challenge/ai",
        "/api/challenge/open",
        "/api/challenge/missing1/accept",
        "/api/board/seek",
        f"/api/board/game/{game}/chat?text=hello",
        f"/api/rel/block/{members[1].name}",
        f"/api/trap/puzzle/{stage.puzzles[0]}?giveUp=true",
    ]:
        try:
            await member.call("POST", path)
            raise AssertionError(f"{path} still stores once the allowance is used up")
        except Refused as refusal:
            assert REFUSAL in str(refusal), refusal
    print(f"  the allowance ran out after {charged / 1e6:.1f} MB, and then every route that stores refused")
