"""Measures the pauses of the machine itself. A host can stop a virtual processor for 100 ms, whatever runs on it."""

import multiprocessing
import os
import time
from contextlib import suppress
from typing import Any

TICK = 0.002
# A sleeper that wakes this late was not just waiting for its turn.
LEAST_PAUSE = 0.02


def pause(since: float, now: float) -> float:
    """The length of the pause, if a sleeper that went to sleep at `since` has not woken before `now`."""
    late = now - since - TICK
    return late if late > LEAST_PAUSE else 0.0


def watch(processor: int, state: Any) -> None:
    """Keeps in `state` the sum of the processor's finished pauses, and the time when the sleeper last woke."""
    os.sched_setaffinity(0, {processor})
    # With this priority no other process can delay the sleeper.
    with suppress(PermissionError):
        os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(1))
    while True:
        time.sleep(TICK)
        total, woke = state[:]
        now = time.monotonic()
        state[:] = total + pause(woke, now), now


class Pauses:
    """Keeps a sleeper on each processor."""

    def __init__(self) -> None:
        context = multiprocessing.get_context("fork")
        self.states = {processor: context.Array("d", [0.0, time.monotonic()], lock=False) for processor in os.sched_getaffinity(0)}
        for processor, state in self.states.items():
            context.Process(target=watch, args=(processor, state), daemon=True).start()

    def so_far(self) -> list[float]:
        """Each processor's pauses, including one that is still going on: a reply may end on the other processor."""
        return [total + pause(woke, time.monotonic()) for total, woke in (state[:] for state in self.states.values())]

    def since(self, earlier: list[float]) -> float:
        """The longest time for which one processor has been paused since `so_far` returned `earlier`, in seconds."""
        return max(now - then for now, then in zip(self.so_far(), earlier))
