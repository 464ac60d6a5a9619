"""What junk costs: Tanaka ja-en as it is, and with half as many junk pairs again, cleaned and not."""

import argparse
import random
from pathlib import Path

from f2s.experiment.config import load_config
from f2s.experiment.run import run_experiment
from f2s.text.lines import read_lines, read_parallel, write_lines
from f2s.workers import Workers


def with_junk(pairs: list[tuple[str, str]], german: list[str]) -> list[tuple[str, str]]:
    """Equal parts of misaligned pairs, copies, a wrong language and one repeated pair, shuffled in."""
    rng, junk = random.Random(1), []
    for _ in range(len(pairs) // 8):
        first, second, third = (rng.choice(pairs)[0] for _ in range(3))
        junk += [(first, rng.choice(pairs)[1]), (second, second), (third, rng.choice(german).lower())]
        junk.append(("ここ を クリック 。", "all rights reserved ."))
    return rng.sample(pairs + junk, len(pairs) + len(junk))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with tanaka and multi30k")
    parser.add_argument("work", type=Path)
    parser.add_argument("--threads", type=int, default=1)
    arguments = parser.parse_args()
    tanaka, work = arguments.data / "tanaka", arguments.work
    pairs = list(zip(*read_parallel(tanaka / "train.ja.xz", tanaka / "train.en.xz"), strict=True))
    dirty = with_junk(pairs, list(read_lines(arguments.data / "multi30k/train.de.xz")))
    work.mkdir(parents=True, exist_ok=True)
    for lang, lines in zip(("ja", "en"), zip(*dirty, strict=True), strict=True):
        write_lines(work / f"junk.{lang}", lines)
    for train in tanaka / "train", work / "junk":
        for clean in "true", "false":
            options = {"src": "ja", "trg": "en", "train": train, "out": work / f"{train.name}-{clean}"}
            options |= {"dev": tanaka / "dev", "test": tanaka / "test", "tokenized": True, "no_rerank": True}
            config = load_config(None, options, [f"data.clean={clean}"])
            results = run_experiment(config, Workers(arguments.threads))
            [corpus] = results["stages"]["tokenize"]["corpora"]
            print(f"{train.name}, clean={clean}: BLEU {results['test']['bleu']:.2f}", corpus["lines"])


if __name__ == "__main__":
    main()
