"""CPU time, and the line that compares two runs."""

import os
import resource
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from f2s.text.lines import read_lines, write_lines

F2S = (sys.executable, "-m", "f2s")


class Run(NamedTuple):
    name: str
    seconds: float
    quality: str


def timed(*command: object, folder: Path, stdin: str = os.devnull, stdout: str = os.devnull) -> float:
    """The CPU seconds of a command and its children. File names start from `folder`."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    with (folder / stdin).open("rb") as source, (folder / stdout).open("wb") as target:
        done = subprocess.run(
            list(map(str, command)), stdin=source, stdout=target, stderr=subprocess.PIPE, cwd=folder
        )
    if done.returncode:
        sys.exit(f"{command[0]} failed:\n{done.stderr.decode(errors='replace')[-2000:]}")
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def unpack(folder: Path, **files: Path) -> None:
    for name, path in files.items():
        write_lines(folder / name, read_lines(path))


def report(task: str, theirs: Run, ours: Run) -> None:
    print(f"{task}: {theirs.seconds / ours.seconds:.1f} times as fast")
    for run in (theirs, ours):
        print(f"  {run.name:40}{run.seconds:8.2f} s  {run.quality}", flush=True)
