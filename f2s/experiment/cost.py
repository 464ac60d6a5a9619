"""The time and memory that a stage takes on this machine."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import psutil

_INTERVAL = 0.05


@contextmanager
def measuring() -> Iterator[dict[str, float]]:
    """Fill in `seconds`, `cpu_seconds` and `peak_megabytes` at the end. Resident memory is sampled."""
    process, done, cost = psutil.Process(), threading.Event(), dict[str, float]()
    peak = process.memory_info().rss

    def watch() -> None:
        nonlocal peak
        while not done.wait(_INTERVAL):
            peak = max(peak, process.memory_info().rss)

    start, cpu_start = time.perf_counter(), time.process_time()
    threading.Thread(target=watch, daemon=True).start()
    try:
        yield cost
    finally:
        done.set()
    cost["seconds"] = round(time.perf_counter() - start, 2)
    cost["cpu_seconds"] = round(time.process_time() - cpu_start, 2)
    cost["peak_megabytes"] = round(peak / 1e6)
