"""The time and memory that a stage takes on this machine."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing import active_children

import psutil

_INTERVAL = 0.2


def _resident(process: psutil.Process) -> int:
    """Pages that a worker shares with its parent count twice."""
    total = 0
    # To find the children, psutil would read every process of the machine.
    for pid in (process.pid, *(child.pid for child in active_children())):
        with suppress(psutil.NoSuchProcess):
            total += psutil.Process(pid).memory_info().rss
    return total


@contextmanager
def measuring() -> Iterator[dict[str, float]]:
    """Fill in `seconds`, `cpu_seconds` and `peak_megabytes` at the end. They count worker processes too."""
    process, done, cost = psutil.Process(), threading.Event(), dict[str, float]()
    peak = _resident(process)

    def watch() -> None:
        nonlocal peak
        while not done.wait(_INTERVAL):
            peak = max(peak, _resident(process))

    start, cpu_start = time.perf_counter(), sum(os.times()[:4])
    threading.Thread(target=watch, daemon=True).start()
    try:
        yield cost
    finally:
        done.set()
    cost["seconds"] = round(time.perf_counter() - start, 2)
    cost["cpu_seconds"] = round(sum(os.times()[:4]) - cpu_start, 2)
    cost["peak_megabytes"] = round(peak / 1e6)
