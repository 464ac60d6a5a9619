"""The state of each stage of an experiment."""

from collections.abc import Iterator
from pathlib import Path

from f2s.errors import UserError
from f2s.experiment.config import Config
from f2s.experiment.pipeline import Pipeline
from f2s.experiment.run import LOCK, final_stages
from f2s.experiment.stages import Record, Runner, Stage
from f2s.experiment.training import Training
from f2s.files import locked
from f2s.workers import Workers


def stage_states(config: Config) -> Iterator[tuple[str, str, Record | None]]:
    """Each stage's name, its state in words, and the record of its last run."""
    runner, unfinished, is_busy = Runner(), list[Stage](), _is_busy(config.out)
    for stage in final_stages(Pipeline(config, Training(config, Workers()))):
        record = stage.record()
        if earlier := next(filter(stage.reads, reversed(unfinished)), None):
            state = f"waits for {earlier.name}"
        elif record is None:
            state = "running" if is_busy and not unfinished else "not run"
        else:
            reason = runner.why_stale(stage, record)
            state = f"out of date, since {reason}" if reason else "done"
        if state != "done":
            unfinished.append(stage)
        yield stage.name, state, record


def _is_busy(folder: Path) -> bool:
    if not (folder / LOCK).exists():
        return False
    try:
        with locked(folder / LOCK, folder):
            return False
    except UserError:
        return True
