"""Measures the pauses of the machine itself. A host can stop a virtual processor for 100 ms, whatever runs on it."""

import multiprocessing
import os
import time
from contextlib import suppress
from typing import Any

TICK = 0.002
# A sleeper that wakes this late was not just waiting for its turn.
LEAST_PAUSE = 0.02


def watch(processor: int, total: Any) -> None:
    os.sched_setaffinity(0, {processor})
    # With this priority no other process can delay the sleeper.
    with suppress(PermissionError):
        os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(1))
    while True:
        before = time.monotonic()
        time.sleep(TICK)
        late = time.monotonic() - before - TICK
        if late > LEAST_PAUSE:
            total.value += late


class Pauses:
    """Keeps a sleeper on each processor."""

    def __init__(self) -> None:
        context = multiprocessing.get_context("fork")
        self.totals = {processor: context.RawValue("d") for processor in os.sched_getaffinity(0)}
        for processor, total in self.totals.items():
            context.Process(target=watch, args=(processor, total), daemon=True).start()

    def so_far(self) -> list[float]:
        return [total.value for total in self.totals.values()]

    def since(self, earlier: list[float]) -> float:
        """The longest time for which one processor has been paused since `so_far` returned `earlier`, in seconds."""
        return max(now - then for now, then in zip(self.so_far(), earlier))
