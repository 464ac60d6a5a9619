"""Workers on many machines, under a Dask scheduler. They must see the same files at the same paths."""

import hashlib
import pickle
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any
from uuid import uuid4

from f2s.code import digest_of_code
from f2s.errors import UserError
from f2s.files import scratch_folder
from f2s.workers import Result, Shard, Workers, in_order

if TYPE_CHECKING:
    from distributed import Client

_loaded = threading.local()
"""A worker thread's last job, and its digest."""


@dataclass(frozen=True, kw_only=True)
class Cluster(Workers):
    client: "Client" = field(repr=False)
    folder: Path
    """Where a job waits for the workers. Dask would lose one that it held, if the worker holding it died."""
    run: str = field(default_factory=lambda: uuid4().hex)
    """Keeps a worker from reusing the job of an earlier run, whose files may have changed since."""

    def map(self, job: Callable[[Shard], Result], shards: Iterable[Shard]) -> Iterator[Result]:
        from distributed import KilledWorker
        from distributed.client import ClosedClientError
        from distributed.comm.core import CommClosedError

        with scratch_folder(self.folder.resolve() / "job") as folder:
            with (path := folder / "job").open("w+b") as file:
                pickle.dump(job, file)
                file.seek(0)
                digest = self.run + hashlib.file_digest(file, "sha256").hexdigest()
            executor = self.client.get_executor(pure=False)
            try:
                yield from in_order(
                    executor, partial(_run, digest_of_code(), path, digest), shards, self._ahead
                )
            except KilledWorker:
                raise UserError("a shard has killed several workers: give each more memory") from None
            except (CancelledError, CommClosedError, ClosedClientError):
                raise UserError(
                    "the scheduler has gone: with one running, the same command goes on"
                ) from None
            finally:
                with suppress(CommClosedError, ClosedClientError):
                    executor.shutdown(wait=False)

    map_python = map

    def _ahead(self) -> int:
        """Workers may come and go."""
        return 2 * int(sum(self.client.nthreads().values())) + 2


def _run(code: str, path: Path, digest: str, shard: Any) -> Any:
    if code != digest_of_code():
        raise UserError(
            "a worker has another version of f2s, or of its tokenisers: install the same everywhere"
        )
    if getattr(_loaded, "digest", None) != digest:
        if not path.exists():
            raise UserError(f"a worker cannot see {path.parents[1]}: put --out on a shared file system")
        _loaded.digest = _loaded.job = None
        _loaded.job, _loaded.digest = pickle.loads(path.read_bytes()), digest
    return _loaded.job(shard)


@contextmanager
def connect(scheduler: str | None, folder: Path, local: Workers) -> Iterator[Workers]:
    """The workers of the scheduler at an address such as tcp://host:8786, or else this machine's threads."""
    if scheduler is None:
        yield local
        return
    try:
        from distributed import Client
    except ImportError:
        raise UserError(
            "a scheduler needs Dask: install f2s with its extra, as pip install '.[cluster]'"
        ) from None
    try:
        client = Client(scheduler, set_as_default=False)
    except (OSError, ValueError):
        raise UserError(f"no Dask scheduler answers at {scheduler}: expected tcp://HOST:PORT") from None
    with client:
        yield Cluster(local.threads, local.memory, client=client, folder=folder)
