"""The state of each stage of an experiment."""

from collections.abc import Iterator
from pathlib import Path

from f2s.errors import UserError
from f2s.experiment.config import Config
from f2s.experiment.pipeline import Pipeline
from f2s.experiment.run import LOCK, final_stages
from f2s.experiment.stages import Record, Runner
from f2s.experiment.training import Training
from f2s.files import locked
from f2s.workers import Workers


def stage_states(config: Config) -> Iterator[tuple[str, str, Record | None]]:
    """Each stage's name, its state in words, and the record of its last run."""
    is_next = _is_busy(config.out)
    for state in Runner(final_stages(Pipeline(config, Training(config, Workers())))).states():
        if state.is_done:
            words = "done"
        elif state.awaited:
            words = f"waits for {state.awaited.name}"
        elif is_next:
            words, is_next = "running", False
        else:
            words = f"out of date, since {state.reason}" if state.record else "not run"
        yield state.stage.name, words, state.record


def _is_busy(folder: Path) -> bool:
    if not (folder / LOCK).exists():
        return False
    try:
        with locked(folder / LOCK, folder):
            return False
    except UserError:
        return True
