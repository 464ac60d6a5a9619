"""Time and memory by stage, on a share of KFTT and on all of it, from raw text and without reranking."""

import argparse
import json
import subprocess
import sys
import time
from itertools import islice
from pathlib import Path

from tabulate import tabulate

from f2s.text.lines import read_lines, write_lines


def train(kftt: Path, every: int, threads: int, options: argparse.Namespace) -> dict[str, str]:
    """Each stage's seconds, and the peak of the memory of all its processes together."""
    corpus, out = options.work / f"every-{every}", options.work / f"{options.pair}-{every}-{threads}"
    src, trg = options.pair.split("-")
    for lang in (src, trg):
        write_lines(Path(f"{corpus}.{lang}"), islice(read_lines(kftt / f"train.{lang}.xz"), 0, None, every))
    command = [
        *(
            sys.executable,
            "-m",
            "f2s",
            "train",
            "--src",
            src,
            "--trg",
            trg,
            "--no-rerank",
            "--threads",
            threads,
        ),
        *("--train", corpus, "--dev", kftt / "tune", "--test", kftt / "test", "--out", out),
        *("--preset", options.preset),
    ]
    start = time.perf_counter()
    subprocess.run(list(map(str, command)), check=True)
    results = json.loads((out / "results.json").read_bytes())
    seconds, peaks = results["seconds"], results["peak_megabytes"]
    column = {stage: f"{seconds[stage]:,.0f} s, {peaks[stage]:,} MB" for stage in seconds}
    return column | {
        "all": f"{time.perf_counter() - start:,.0f} s, {max(peaks.values()):,} MB",
        "model size": f"{sum(path.stat().st_size for path in (out / 'model').rglob('*')) / 1e6:,.0f} MB",
        "test BLEU": f"{results['test']['bleu']:.2f}",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a new folder for the experiments")
    parser.add_argument("runs", nargs="*", default=["10:1", "10:2", "1:2"], help="every Nth pair:threads")
    parser.add_argument("--shared", type=Path, default=Path("../shared"), help="holds data/")
    parser.add_argument("--pair", choices=["ja-en", "en-ja"], default="ja-en")
    parser.add_argument("--preset", default="default")
    options = parser.parse_args()
    columns = [
        train(options.shared / "data/kftt", *map(int, run.split(":")), options) for run in options.runs
    ]
    print(tabulate([[row, *(column[row] for column in columns)] for row in columns[0]], options.runs))


main()
