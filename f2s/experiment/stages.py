"""Running a stage only when its settings or the contents of its inputs have changed."""

import hashlib
import json
import logging
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

import f2s
from f2s.text.lines import write_lines

logger = logging.getLogger(__name__)

Record = dict[str, Any]


@dataclass(frozen=True)
class Stage:
    name: str
    run: Callable[[], Any]
    """Writes the outputs. What it returns is kept, as JSON, for the report."""
    settings: Mapping[str, object]
    inputs: Sequence[Path]
    outputs: Sequence[Path]


class Runner:
    """Keeps a record of each finished stage in `folder`: what it was made from, its times, and its result."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._digests: dict[tuple[int, ...], str] = {}

    def run(self, stage: Stage) -> Record:
        path = self._folder / f"{stage.name}.json"
        key = {"the version of f2s": f2s.__version__, **to_jsonable_python(stage.settings)}
        key |= {f"input {i} ({file.name})": self._digest(file) for i, file in enumerate(stage.inputs, 1)}
        reason = ""
        if path.exists():
            record: Record = json.loads(path.read_bytes())
            changed = [name for name, value in key.items() if record["key"].get(name) != value]
            missing = [output.name for output in stage.outputs if not output.exists()]
            if not changed and not missing:
                logger.info("%s: unchanged, skipped", stage.name)
                return record
            reason = f", since {changed[0]} changed" if changed else f", since {missing[0]} is missing"
            path.unlink()  # If this run is cut short, its outputs must not pass for the old record's.
        logger.info("%s: running%s", stage.name, reason)
        start, cpu_start = time.perf_counter(), time.process_time()
        result = to_jsonable_python(stage.run())
        seconds, cpu_seconds = time.perf_counter() - start, time.process_time() - cpu_start
        record = {
            "key": key,
            "seconds": round(seconds, 2),
            "cpu_seconds": round(cpu_seconds, 2),
            "result": result,
        }
        write_lines(path, [json.dumps(record, indent=2)])
        return record

    def _digest(self, path: Path) -> str:
        if path.is_dir():
            listing = [(child.name, self._digest(child)) for child in sorted(path.iterdir())]
            return hashlib.sha256(repr(listing).encode()).hexdigest()
        status = path.stat()
        identity = (status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns)
        if identity not in self._digests:
            with path.open("rb") as file:
                self._digests[identity] = hashlib.file_digest(file, "sha256").hexdigest()
        return self._digests[identity]
