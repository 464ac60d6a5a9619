"""Decode the reference forests with f2s and with Travatar, on one thread, from the same files."""

import argparse
import resource
import statistics
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from f2s.decode.files import read_nbest, read_weights
from f2s.lm.estimate import train_lm
from f2s.text.lines import read_lines, write_lines
from f2s.tune.score import score_corpus


def cpu_seconds(command: list[str], folder: Path) -> float:
    """Run a decoder on the forests, loading included."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with (folder / "forests").open("rb") as forests:
        subprocess.run(command, stdin=forests, cwd=folder, capture_output=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, default=Path("../shared"), help="holds data/ and reference/")
    parser.add_argument("--travatar", type=Path, help="a built checkout of Travatar")
    parser.add_argument("--pop-limits", type=int, nargs="+", default=[2000, 5000, 10_000], help="f2s's")
    parser.add_argument("--travatar-pop-limit", type=int, default=2000)
    arguments = parser.parse_args()
    reference, data = arguments.shared / "reference/tanaka-ja-en", arguments.shared / "data/tanaka"

    commands = {}
    if arguments.travatar:
        commands[f"Travatar, pop limit {arguments.travatar_pop_limit}"] = [
            str(arguments.travatar.resolve() / "src/bin/travatar"),
            *("-config_file", "travatar.ini", "-in_format", "egret", "-nbest_out", "best", "-threads", "1"),
            *("-search", "inc", "-pop_limit", str(arguments.travatar_pop_limit)),
        ]
    for limit in arguments.pop_limits:
        commands[f"f2s, pop limit {limit}"] = [
            *(
                sys.executable,
                "-m",
                "f2s",
                "decode",
                "--rules",
                "rules",
                "--lm",
                "lm.arpa",
                "--weights",
                "weights",
            ),
            *("--input-format", "egret", "--nbest-out", "best", "--threads", "1", "--pop-limit", str(limit)),
        ]

    with TemporaryDirectory() as name:
        folder = Path(name)
        files = {
            "rules": "rules.xz",
            "forests": "test.forests.xz",
            "weights": "weights",
            "travatar.ini": "travatar.ini",
        }
        for copy, original in files.items():
            write_lines(folder / copy, read_lines(reference / original))
        train_lm(read_lines(data / "train.en.xz"), folder / "lm.arpa")
        weights, references = read_weights(folder / "weights"), [list(read_lines(data / "test.en.xz"))]

        print(f"{'':26}{'CPU seconds':>12}{'mean score':>12}{'BLEU':>7}{'speed':>8}")
        first = None
        for title, command in commands.items():
            seconds = cpu_seconds(command, folder)
            first = first or seconds
            lists = list(read_nbest(folder / "best"))
            score = statistics.mean(nbest.scores(weights)[0] for nbest in lists)
            bleu = score_corpus(
                [" ".join(nbest.hypothesis(0)) for nbest in lists], references, "en", True
            ).bleu
            print(f"{title:26}{seconds:12.1f}{score:12.5f}{bleu:7.2f}{first / seconds:7.1f}x", flush=True)


if __name__ == "__main__":
    main()
