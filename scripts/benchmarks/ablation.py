"""What settings gain and cost: ablation.py DATA WORK CORPUS:SOURCE-TARGET [VARIANT ...]

CORPUS is kftt, of which it takes every fourth pair, softdocs or tanaka. A VARIANT is settings with spaces
between them, such as "lm.classes=0 tune.seed=2". They run in one experiment, so they share what stages they
can. No test set is read: the scores are of 2,000 training pairs that are held out, in runs of 100.
"""

import json
import subprocess
import sys
from pathlib import Path

from f2s.text.lines import read_lines, write_lines

RUNS, RUN = 20, 100


def split(lines: list[str], is_kftt: bool) -> dict[str, list[str]]:
    """KFTT's own tuning set has shorter references than its training pairs, so some of those stand in."""
    starts = range(0, len(lines) - RUNS, stride := len(lines) // RUNS)
    held = {start + stride // 2 + at for start in starts for at in range(RUN)}
    dev = {start + stride // 4 + at for start in starts for at in range(RUN // 2 * is_kftt)}
    train = [at for at in range(len(lines)) if at not in held and at not in dev][:: 4 if is_kftt else 1]
    parts = {"train": train, "dev": sorted(dev), "held": sorted(held)}
    return {name: [lines[at] for at in own] for name, own in parts.items()}


def main(data: str, work: str, system: str, *variants: str) -> None:
    corpus, pair = system.split(":")
    (src, trg), folder = pair.split("-"), Path(work, f"{corpus}-{pair}")
    for lang in src, trg:
        for name, lines in split(
            list(read_lines(Path(data, corpus, f"train.{lang}.xz"))), corpus == "kftt"
        ).items():
            write_lines(folder / f"{name}.{lang}", lines)
    dev = folder / "dev" if corpus == "kftt" else Path(data, corpus, "dev")
    options = ["--src", src, "--trg", trg, "--train", folder / "train", "--dev", dev]
    options += ["--test", folder / "held", "--out", folder / "out", "--no-rerank", "--threads", "1"]
    options += ["--tokenized"] * (corpus == "tanaka")
    for variant in variants or [""]:
        settings = [*["tune.sentences=1000"] * (corpus == "softdocs"), *variant.split()]
        command = [sys.executable, "-m", "f2s", "train", *options, *(f"--set={one}" for one in settings)]
        with (folder / "log").open("a") as log:
            subprocess.run(command, check=True, stdout=log, stderr=log)
        results = json.loads((folder / "out" / "results.json").read_bytes())
        seconds, test = results["cpu_seconds"], results["test"]
        print(
            f"{system} [{variant}]: BLEU {test['bleu']:.2f}, RIBES {test['ribes']:.2f}, "
            f"length {test['length_ratio']:.3f}; CPU seconds: {sum(seconds.values()):.0f} in all, "
            f"{seconds['tune']:.0f} to tune, {seconds['test']:.0f} to translate",
            flush=True,
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
