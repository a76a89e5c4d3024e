"""Measures the pauses of the machine itself. A host can stop a virtual processor for 100 ms, whatever runs on it.

The machine's scheduler does not know of the pause, and charges it to the thread that was running. That thread then
waits until the busy threads beside it have had as much time. So a pause disturbs the machine for twice its length.
"""

import multiprocessing
import os
import time
from multiprocessing.queues import SimpleQueue
from typing import Any

TICK = 0.002
# A sleeper that wakes this late was not just waiting for its turn.
LEAST_PAUSE = 0.02

# The times at which a pause began and ended.
Pause = tuple[float, float]


def watch(processor: int, due: Any, finished: "SimpleQueue[Pause]") -> None:
    """Keeps in `due` the time at which this sleeper should next wake, and reports each pause when it ends."""
    os.sched_setaffinity(0, {processor})
    while True:
        due.value = time.monotonic() + TICK
        time.sleep(TICK)
        now = time.monotonic()
        if now - due.value > LEAST_PAUSE:
            finished.put((due.value, now))


class Pauses:
    """Keeps a sleeper on each processor."""

    def __init__(self) -> None:
        context = multiprocessing.get_context("fork")
        self.reports: SimpleQueue[Pause] = context.SimpleQueue()
        self.finished: list[Pause] = []
        self.due = {processor: context.RawValue("d", time.monotonic()) for processor in os.sched_getaffinity(0)}
        self.sleepers = [context.Process(target=watch, args=(*it, self.reports), daemon=True) for it in self.due.items()]
        try:
            for sleeper in self.sleepers:
                sleeper.start()
                # Without this priority, a busy server could delay a sleeper, and so excuse its own delays.
                os.sched_setscheduler(sleeper.pid or -1, os.SCHED_FIFO, os.sched_param(1))
        except PermissionError:
            print("The machine's pauses count as delays, since measuring them needs real-time priority.")
            self.sleepers.clear()

    def in_last(self, seconds: float) -> float:
        """For how much of the last `seconds` a pause disturbed the machine. One may still be going on, since a
        reply can end on another processor."""
        if not self.sleepers:
            return 0.0
        if not all(sleeper.is_alive() for sleeper in self.sleepers):
            raise RuntimeError("a process that measures the machine's pauses has ended")
        now = time.monotonic()
        pauses = [(due, now) for due in (it.value for it in self.due.values()) if now - due > LEAST_PAUSE]
        while not self.reports.empty():
            self.finished.append(self.reports.get())
        total, counted_until = 0.0, now - seconds
        for start, resumed in sorted(pauses + self.finished):
            end = resumed + (resumed - start)
            total += max(0.0, min(end, now) - max(start, counted_until))
            counted_until = max(counted_until, end)
        return total
