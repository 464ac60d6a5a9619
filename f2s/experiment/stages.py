"""Running a stage only when its settings or the contents of its inputs have changed."""

import hashlib
import json
import logging
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

import f2s
from f2s.experiment.cost import measuring
from f2s.text.lines import write_lines

logger = logging.getLogger(__name__)

Record = dict[str, Any]
"""What a finished stage was made from, what it cost, and its result."""


@dataclass(frozen=True)
class Stage:
    folder: Path
    """Where its record is kept."""
    name: str
    run: Callable[[], Any]
    """Writes the outputs. What it returns is kept, as JSON, for the report."""
    settings: Mapping[str, object]
    inputs: Sequence[Path]
    outputs: Sequence[Path]

    @property
    def record_path(self) -> Path:
        return self.folder / f"{self.name}.json"

    def record(self) -> Record | None:
        try:
            return dict(json.loads(self.record_path.read_bytes()))
        except (FileNotFoundError, ValueError):
            return None

    def reads(self, other: "Stage") -> bool:
        return not set(self.inputs).isdisjoint(other.outputs)


def needed_for(goals: Collection[str], stages: Sequence[Stage]) -> list[Stage]:
    """The stages named, and those whose files they read, in order."""
    needed: list[Stage] = []
    for stage in reversed(stages):
        if stage.name in goals or any(later.reads(stage) for later in needed):
            needed.append(stage)
    return needed[::-1]


class Runner:
    def __init__(self) -> None:
        self._digests: dict[tuple[int, ...], str] = {}

    def run(self, stage: Stage, again: bool = False) -> Record:
        record = stage.record()
        reason = record and ("that was asked for" if again else self.why_stale(stage, record))
        if record and not reason:
            logger.info("%s: unchanged, skipped", stage.name)
            return record
        logger.info("%s: running%s", stage.name, f", since {reason}" if reason else "")
        stage.record_path.unlink(
            missing_ok=True
        )  # If this is cut short, its outputs must not pass for the old.
        key = self._key(stage)
        with measuring() as cost:
            result = to_jsonable_python(stage.run())
        record = {"key": key, **cost, "result": result}
        write_lines(stage.record_path, [json.dumps(record, indent=2)])
        return record

    def why_stale(self, stage: Stage, record: Record) -> str | None:
        old, new = record["key"], self._key(stage)
        for name, before, now in _changes(old["settings"], new["settings"]):
            return f"{name} changed" + ("" if isinstance(now, list | dict) else f" from {before} to {now}")
        if len(old["inputs"]) != len(new["inputs"]):
            return "its list of inputs changed"
        for path, before, now in zip(stage.inputs, old["inputs"], new["inputs"], strict=True):
            if before != now:
                return f"{path.name} changed"
        return next((f"{path.name} is missing" for path in stage.outputs if not path.exists()), None)

    def _key(self, stage: Stage) -> dict[str, Any]:
        settings = {"the version of f2s": f2s.__version__, **to_jsonable_python(stage.settings)}
        return {"settings": settings, "inputs": list(map(self._digest, stage.inputs))}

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


def _changes(old: dict[str, Any], new: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any, Any]]:
    for name in new | old:
        before, now = old.get(name), new.get(name)
        if isinstance(before, dict) and isinstance(now, dict):
            yield from _changes(before, now, f"{prefix}{name}.")
        elif before != now:
            yield prefix + name, before, now
