"""Long work runs in shards: on this machine's threads or, through `f2s.cluster`, on many machines."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import chain, islice
from multiprocessing import get_context
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import TypeVar

from f2s._native import stop_threads
from f2s.errors import UserError

Shard = TypeVar("Shard")
Result = TypeVar("Result")

MEMORY = 1000
_WORTH_PROCESSES = 8
"""The fewest shards that repay starting them."""


@dataclass(frozen=True)
class Workers:
    threads: int = 1
    memory: int = MEMORY
    """Megabytes of counts that a stage holds. The rest go to disk. No result depends on it."""

    def local(self) -> "Workers":
        """For work on what only this process holds."""
        return Workers(self.threads, self.memory)

    def map_python(self, job: Callable[[Shard], Result], shards: Iterable[Shard]) -> Iterator[Result]:
        """Like `map`, for a job that holds the GIL. It runs in processes, so it and its data must pickle."""
        shards = iter(shards)
        first = list(islice(shards, _WORTH_PROCESSES))
        if self.threads == 1 or len(first) < _WORTH_PROCESSES:
            yield from map(job, chain(first, shards))
            return
        with _forked(job, self.threads) as call:
            yield from self.map(call, chain(first, shards))

    def map(self, job: Callable[[Shard], Result], shards: Iterable[Shard]) -> Iterator[Result]:
        """Yield results in order, reading only a few shards ahead.

        Several threads may call the job at once. To run on a cluster, it and its data must pickle.
        """
        if self.threads == 1:
            yield from map(job, shards)
            return
        pool = ThreadPoolExecutor(self.threads)
        try:
            yield from in_order(pool, job, shards, lambda: 2 * self.threads)
        except KeyboardInterrupt:  # Only the main thread hears of it.
            stop_threads(True)
            raise
        finally:
            pool.shutdown(cancel_futures=True)
            stop_threads(False)


@contextmanager
def _forked(job: Callable[[Shard], Result], count: int) -> Iterator[Callable[[Shard], Result]]:
    """Yield a function that runs the job in whichever of `count` processes is idle.

    Each has a pipe of its own. ProcessPoolExecutor's share one, and it hangs if a worker dies while writing.
    """
    context = get_context("fork")  # Any other way to start them would run the caller's script again.
    idle: SimpleQueue[Connection] = SimpleQueue()

    def call(shard: Shard) -> Result:
        pipe = idle.get()
        try:
            pipe.send(shard)
            result: Result | Exception = pipe.recv()
        except (EOFError, OSError):
            raise UserError(
                "a worker process was killed, perhaps for lack of memory: use fewer --threads"
            ) from None
        finally:
            idle.put(pipe)
        if isinstance(result, Exception):
            raise result
        return result

    with ExitStack() as stack:
        for _ in range(count):
            ours, theirs = context.Pipe()
            with theirs:
                process = context.Process(target=_serve, args=(job, theirs, os.getpid()), daemon=True)
                process.start()
            stack.callback(process.join)
            stack.callback(process.kill)
            idle.put(stack.enter_context(ours))
        yield call


def _serve(job: Callable[[Shard], Result], pipe: Connection, parent: int) -> None:
    """In a worker process. It leaves Ctrl-C to the parent, and ends when that does."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
    with suppress(EOFError, OSError):
        while True:
            shard = pipe.recv()
            try:
                result: object = job(shard)
            except Exception as error:
                result = error
            pipe.send(result)


def in_order(
    executor: Executor, job: Callable[[Shard], Result], shards: Iterable[Shard], ahead: Callable[[], int]
) -> Iterator[Result]:
    """Like `executor.map`, but with at most `ahead()` shards under way."""
    pending: deque[Future[Result]] = deque()
    for shard in shards:
        pending.append(executor.submit(job, shard))
        if len(pending) >= ahead():
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()
