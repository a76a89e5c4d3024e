"""Floods a server from one address, route by route, and measures what a visitor from another address notices.

Usage: check.py BINARY [PART OF A FLOOD'S NAME]... The server listens on a free loopback port, in a folder of its own.
"""

import asyncio
import itertools
import multiprocessing
import os
import random
import statistics
import sys
import tempfile
import time
from collections import Counter
from contextlib import aclosing
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path

import disk
import floods
import play
from client import Refused, Visitor
from pauses import Pauses
from stage import Stage

MAX_MEMORY_MB = 150
MAX_DELAY_MS = 50
MAX_DISK_MB_PER_DAY = 200
# Between two moves, to stay within a guest's request rate.
PAUSE = 0.03
MACHINE = Pauses()
# Each reply's whole time, and the part of it that a pause of the machine disturbed.
REPLIES = list[tuple[float, float]]()


@dataclass
class Result:
    name: str
    delay_ms: float
    peak_mb: float
    problem: str | None


async def visit(guest: Visitor, seconds: float) -> list[float]:
    """Posts a seek and looks for it in the lobby, and then times the bot's replies at level 1, without the
    time for which a pause of the machine itself disturbed them."""
    seek = await guest.call("POST", "/api/board/seek", stay=True, time=7, increment=7)
    lobby = await guest.call("GET", "/api/trap/lobby")
    await guest.call("POST", f"/api/challenge/{seek['id']}/cancel")
    if seek["id"] not in [it["id"] for it in lobby["seeks"]]:
        raise Refused("the seek is not in the lobby")

    times, dice, end = list[float](), random.Random(1), time.monotonic() + seconds
    while time.monotonic() < end or len(times) < 10:
        async with aclosing(play.replies(guest, await play.challenge_bot(guest, 1), dice)) as replies:
            async for reply in replies:
                REPLIES.append((reply, MACHINE.in_last(reply)))
                times.append(reply - REPLIES[-1][1])
                if time.monotonic() >= end and len(times) >= 10:
                    break
                await asyncio.sleep(PAUSE)
        await play.leave_the_bot(guest)
    return times


def send_flood(flood: floods.Flood, members: list[Visitor], parent: Connection) -> None:
    """Runs in a process of its own until the parent asks for the statuses. A real flood comes from another
    machine, so this one yields the processor to the server."""
    os.nice(10)

    async def until_asked() -> None:
        statuses = Counter[int]()
        running = asyncio.create_task(floods.run(flood, members, statuses))
        while not statuses and not running.done() and not parent.poll():
            await asyncio.sleep(0.01)
        parent.send("started")
        while not parent.poll() and not running.done():
            await asyncio.sleep(0.05)
        parent.send(repr(running.exception()) if running.done() else statuses)
        os._exit(0)

    asyncio.run(until_asked())


def measure(stage: Stage, flood: floods.Flood, address: str, guest: Visitor, alone: float) -> Result:
    """Each flood has a new address, and so a full allowance. Nothing but the long games outlasts it."""
    members = [member.at(address) for member in stage.members]
    ours, theirs = multiprocessing.Pipe()
    sender = multiprocessing.get_context("fork").Process(target=send_flood, args=(flood, members, theirs), daemon=True)
    sender.start()
    problem, times = None, [alone]
    try:
        if not ours.poll(60):
            raise RuntimeError(f"the flood of {flood.name} got no answer")
        ours.recv()
        times = asyncio.run(asyncio.wait_for(visit(guest, flood.seconds), flood.seconds + 30))
    except (Refused, TimeoutError) as error:
        problem = f"the other address was not served: {error!r}"
    ours.send("stop")
    statuses = ours.recv()
    sender.join()
    if isinstance(statuses, str) or not statuses[flood.status]:
        problem = problem or f"the flood never got status {flood.status}: {statuses}"

    async def clean_up() -> None:
        await asyncio.gather(*(play.leave_the_bot(member.at("127.0.0.2")) for member in stage.members))

    if any(word in flood.name for word in ("challenge", "seek", "level", "everything")):
        asyncio.run(clean_up())
    result = Result(flood.name, (max(times) - alone) * 1e3, stage.take_peak_mb(), problem)
    answers = "" if isinstance(statuses, str) else ", ".join(f"{count} x {status}" for status, count in sorted(statuses.items()))
    print(f"{result.name:48} {result.delay_ms:+6.1f} ms {result.peak_mb:5.0f} MB  {answers}  {problem or ''}".rstrip(), flush=True)
    return result


def check(stage: Stage, wanted: list[str]) -> list[str]:
    """Returns the targets that were missed."""
    asyncio.run(stage.prepare())
    every_flood = floods.all_floods(stage)
    untried = floods.routes() - {" ".join(flood.name.split()[:2]) for flood in every_flood}
    missed = [f"{route} has no flood" for route in sorted(untried)]

    guests = itertools.cycle([asyncio.run(stage.visitor("127.0.0.9").sign("guest")) for _ in range(20)])
    alone = statistics.median(asyncio.run(visit(next(guests), 2)))
    print(f"Alone, a level-1 reply takes {alone * 1e3:.1f} ms, and the server {stage.take_peak_mb():.0f} MB.")
    chosen = [flood for flood in every_flood if not wanted or any(part in flood.name for part in wanted)]
    # This needs the members' challenges, which the floods use up.
    stored_per_day = asyncio.run(disk.bytes_per_day(stage)) if not wanted or "disk" in wanted else None
    print("For each flood: the worst extra delay of a reply, the peak memory, and the flood's answers.")
    results, write_ahead = list[Result](), 0
    for number, flood in enumerate(chosen):
        results.append(measure(stage, flood, f"127.0.1.{number + 1}", next(guests), alone))
        write_ahead = max(write_ahead, stage.write_ahead_bytes())
    missed += [f"{it.name}: {it.problem}" for it in results if it.problem]
    missed += [f"{it.name} delays a reply by {it.delay_ms:.0f} ms" for it in results if it.delay_ms > MAX_DELAY_MS]
    missed += [f"{it.name} takes {it.peak_mb:.0f} MB" for it in results if it.peak_mb >= MAX_MEMORY_MB]
    if results:
        slowest, largest = max(results, key=lambda it: it.delay_ms), max(results, key=lambda it: it.peak_mb)
        print(f"The worst delay is {slowest.delay_ms:.0f} ms, from {slowest.name}.")
        disturbed = sum(part > 0 for _, part in REPLIES)
        print(f"Pauses of the machine disturbed {disturbed} of {len(REPLIES)} replies. With them, the slowest took {max(REPLIES)[0] * 1e3:.0f} ms.")
        print(f"The peak memory is {largest.peak_mb:.0f} MB, from {largest.name}.")

    if stored_per_day is not None:
        per_day = (stored_per_day + write_ahead) / 1e6
        print(f"One address can add {per_day:.0f} MB in a day, of which {write_ahead / 1e6:.0f} MB is write-ahead logs.")
        if per_day > MAX_DISK_MB_PER_DAY:
            missed.append(f"one address can add {per_day:.0f} MB a day to the disk")
    elif not chosen:
        missed.append(f"no flood's name contains any of {wanted}")
    return missed


def main(binary: str, wanted: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        stage = Stage(binary, Path(folder))
        try:
            missed = check(stage, wanted)
        finally:
            stage.stop()
    if missed:
        sys.exit("FAILED:\n  " + "\n  ".join(missed))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
