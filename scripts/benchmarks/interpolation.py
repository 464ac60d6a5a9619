"""Perplexity on KFTT's Japanese dev set of 6-gram models: KFTT, softdocs, both joined, and both mixed.

Every model has the vocabulary of the two corpora together, and words outside it are not scored. The
weights are fitted on KFTT's tune set. The mixed model is scored from its binary file, by the kenlm module.
"""

import argparse
import resource
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import kenlm
import numpy as np

from f2s.lm.estimate import estimate
from f2s.lm.interpolate import train_interpolated
from f2s.lm.settings import LMSettings
from f2s.text.lines import read_lines
from f2s.text.tokenizer import Tokenizer
from f2s.workers import MEMORY


def tokenized(path: Path) -> list[str]:
    tokenizer = Tokenizer("ja")
    return [" ".join(tokens) for line in read_lines(path) if (tokens := tokenizer.tokenize(line))]


def show(name: str, log10: np.ndarray) -> None:
    print(f"{name}: perplexity {10 ** -log10.mean():.2f} on {len(log10):,} words", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds kftt and softdocs")
    data = parser.parse_args().data
    tune, dev, kftt, softdocs = (
        tokenized(data / f"{name}.ja.xz")
        for name in ("kftt/tune", "kftt/dev", "kftt/train", "softdocs/train")
    )
    with TemporaryDirectory() as folder:
        start = time.process_time()
        weights = train_interpolated(
            [kftt, softdocs], tune, Path(folder, "lm.bin"), LMSettings(quantize_above=10**10)
        )
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(f"weights {np.round(weights, 4)}, in {time.process_time() - start:.0f} s and {peak:.0f} MB")
        model = kenlm.Model(str(Path(folder, "lm.bin")))
        scores = [score for line in dev for score, _, unknown in model.full_scores(line) if not unknown]
    show("interpolated", np.array(scores))
    parts = estimate([kftt, softdocs], LMSettings(), Path("lm"), MEMORY).probabilities(dev).reshape(-1, 2)
    show("the exact mixture", np.log10(parts @ weights))
    show("KFTT", np.log10(parts[:, 0]))
    show("softdocs", np.log10(parts[:, 1]))
    show(
        "concatenated",
        np.log10(estimate([kftt + softdocs], LMSettings(), Path("lm"), MEMORY).probabilities(dev)),
    )


if __name__ == "__main__":
    main()
