"""Long work runs in shards: on this machine's threads or, through `f2s.cluster`, on many machines."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

from f2s._native import stop_threads

Shard = TypeVar("Shard")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Workers:
    threads: int = 1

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
