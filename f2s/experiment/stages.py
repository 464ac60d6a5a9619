"""Running a stage only when its code, its settings or its inputs have changed, or its outputs are damaged."""

import gc
import json
import logging
import shutil
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from pydantic_core import to_jsonable_python

from f2s._native import release_memory
from f2s.code import digest_of_code
from f2s.experiment.cost import measuring
from f2s.files import link_or_copy
from f2s.folders import Folder, Kind, checksum
from f2s.text.lines import write_lines

logger = logging.getLogger(__name__)

EXPERIMENT = Kind("an experiment", "f2s train", ".f2s-experiment")
_LINKED = 1 << 20
"""A file of more bytes is not copied from one experiment to another."""


Record = dict[str, Any]
"""What a finished stage was made from, what it cost, and its result."""

Place = Callable[[Path], Path]
"""Gives the path at which a running stage writes one of its outputs."""


@dataclass(frozen=True)
class Stage:
    folder: Folder
    """The experiment that its outputs and its record belong to."""
    name: str
    run: Callable[[Place], Any]
    """Writes the outputs. What it returns is kept, as JSON, for the report."""
    settings: Mapping[str, object]
    inputs: Sequence[Path]
    outputs: Sequence[Path]
    packages: tuple[str, ...]
    """Of f2s, whose code it runs."""
    editable: Mapping[Path, Callable[[Path], object]] = field(default_factory=dict)
    """The files that people edit by hand, each with a function that raises ValueError if it is damaged."""

    @property
    def record_path(self) -> Path:
        return self.folder.path / "work" / f"{self.name}.json"

    def record(self) -> Record | None:
        try:
            record = json.loads(self.record_path.read_bytes())
        except (FileNotFoundError, ValueError):
            return None
        is_changed = self.folder.unproven(self.folder.listing(self.record_path))
        return record if isinstance(record, dict) and "key" in record and not is_changed else None

    def reads(self, other: "Stage") -> bool:
        return not set(self.inputs).isdisjoint(other.outputs)

    def edited(self) -> list[Path]:
        """The editable files that hold someone's work. A damaged one is not worth stopping for."""
        listing, found = self.folder.listing(), []
        for path in self.folder.unproven(self.editable):
            try:
                if path in listing:
                    self.editable[path](path)
            except ValueError:
                continue
            found.append(path)
        return found


def needed_for(goals: Collection[str], stages: Sequence[Stage]) -> list[Stage]:
    """The stages named, and those whose files they read, in order."""
    needed: list[Stage] = []
    for stage in reversed(stages):
        if stage.name in goals or any(later.reads(stage) for later in needed):
            needed.append(stage)
    return needed[::-1]


@dataclass(frozen=True)
class Reason:
    """Why a stage must run again."""

    words: str
    by_user: bool = False
    """Whether the user has changed a setting or an input."""

    def __str__(self) -> str:
        return self.words


class State(NamedTuple):
    stage: Stage
    record: Record | None
    reason: Reason | None
    awaited: Stage | None
    """An earlier stage that must run first."""

    @property
    def is_done(self) -> bool:
        return bool(self.record and not self.reason and not self.awaited)


class Runner:
    """Runs stages that are in order, and include all that they need."""

    def __init__(
        self, stages: Sequence[Stage], again: Collection[str] = (), lenders: Sequence[Folder] = ()
    ) -> None:
        """A stage that one of the `lenders` has run on the same inputs is taken from there."""
        self._stages, self._again, self._lenders = stages, again, lenders
        self._homes = {path: stage.folder for stage in stages for path in stage.outputs}

    def states(self) -> Iterator[State]:
        unfinished: list[Stage] = []
        for stage in self._stages:
            record, awaited = stage.record(), next(filter(stage.reads, reversed(unfinished)), None)
            reason = self._why_stale(stage, record) if record and not awaited else None
            yield (state := State(stage, record, reason, awaited))
            if not state.is_done:
                unfinished.append(stage)

    def check(self) -> None:
        """Refuse to start if a stage that may run would replace someone's work."""
        for state in self.states():
            if not state.is_done:
                state.stage.folder.check_files(state.stage.edited())

    def run(self, stage: Stage) -> Record:
        record = stage.record()
        reason = record and self._why_stale(stage, record)
        if record and not reason:
            logger.info("%s: unchanged, skipped", stage.name)
            for path in stage.edited():
                logger.info("%s was edited, and is kept: delete it to have it made again", path)
            return record
        key = self._key(stage)
        if borrowed := next(filter(None, (_borrow(stage, key, lender) for lender in self._lenders)), None):
            return borrowed
        gc.collect()
        release_memory()
        logger.info("%s: running%s", stage.name, f", since {reason}" if reason else "")
        with stage.folder.writing(stage.record_path, *stage.outputs) as new:

            def place(path: Path) -> Path:
                return new / path.relative_to(stage.folder.path)

            with measuring() as cost:
                result = to_jsonable_python(stage.run(place))
            record = {"key": key, **cost, "result": result}
            write_lines(place(stage.record_path), [json.dumps(record, indent=2)])
        return record

    def _why_stale(self, stage: Stage, record: Record) -> Reason | None:
        if stage.name in self._again:
            return Reason("that was asked for")
        old, new = record["key"], self._key(stage)
        if old.get("code") != new["code"]:
            return Reason("f2s has changed")
        for name, before, now in _changes(old["settings"], new["settings"]):
            values = "" if isinstance(now, list | dict) else f" from {before} to {now}"
            return Reason(f"{name} changed{values}", by_user=True)
        if len(old["inputs"]) != len(new["inputs"]):
            return Reason("its list of inputs changed", by_user=True)
        for path, before, now in zip(stage.inputs, old["inputs"], new["inputs"], strict=True):
            if before != now:
                return Reason(f"{path.name} changed", by_user=True)
        edited = stage.edited()
        for path, listed in stage.folder.listing(*stage.outputs).items():
            if not path.is_file():
                return Reason(f"{path.name} is missing")
            if checksum(path) != listed and path not in edited:
                return Reason(f"{path.name} is damaged")
        return None

    def _key(self, stage: Stage) -> dict[str, Any]:
        return {
            "code": digest_of_code(stage.packages),
            "settings": to_jsonable_python(stage.settings),
            "inputs": list(map(self._contents, stage.inputs)),
        }

    def _contents(self, path: Path) -> list[str]:
        """A folder that a stage wrote stands for the files that it wrote there."""
        files = self._homes[path].listing(path) if path in self._homes else [path]
        return contents_of(files)


def contents_of(files: Iterable[Path]) -> list[str]:
    return ["{size} {crc32}".format(**checksum(file)) for file in files if file.is_file()]


def _borrow(stage: Stage, key: dict[str, Any], lender: Folder) -> Record | None:
    outputs = [lender.path / path.relative_to(stage.folder.path) for path in stage.outputs]
    twin = replace(stage, folder=lender, outputs=outputs)
    if lender == stage.folder or not (record := twin.record()) or record["key"] != key:
        return None
    files = lender.listing(twin.record_path, *outputs)
    if not all(path.is_file() and checksum(path) == listed for path, listed in files.items()):
        return None
    logger.info("%s: the same as in %s", stage.name, lender.path)
    with stage.folder.writing(stage.record_path, *stage.outputs) as new:
        for path, listed in files.items():
            name = path.relative_to(lender.path)
            (new / name).parent.mkdir(parents=True, exist_ok=True)
            is_shared = listed["size"] > _LINKED and stage.folder.path / name not in stage.editable
            (link_or_copy if is_shared else shutil.copyfile)(path, new / name)
    return record


def _changes(old: dict[str, Any], new: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any, Any]]:
    for name in new | old:
        before, now = old.get(name), new.get(name)
        if isinstance(before, dict) and isinstance(now, dict):
            yield from _changes(before, now, f"{prefix}{name}.")
        elif before != now:
            yield prefix + name, before, now
