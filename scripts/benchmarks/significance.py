"""The significance test: its speed beside the peers', and how often it calls luck a difference."""

import os
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
import typer
from sacrebleu.metrics import BLEU, CHRF, TER
from sacrebleu.significance import PairedTest
from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a
from sacrebleu.tokenizers.tokenizer_re import TokenizerRegexp

from f2s.analysis.entries import Entries
from f2s.tune.compare import Comparison
from f2s.tune.functions import Mean
from f2s.tune.significance import estimate
from f2s.tune.tokens import Scoring

app = typer.Typer(add_completion=False, help=__doc__)


def side_by_side(title: str, theirs: Callable[[], float], ours: Callable[[], float]) -> None:
    """Each gives the last system's score. Neither finds lines that the other has tokenised."""
    found = []
    for run in theirs, ours:
        for tokeniser in Tokenizer13a, TokenizerRegexp:
            tokeniser.__call__.cache_clear()
        start = time.process_time()
        found.append((run(), time.process_time() - start))
    (their_score, their_time), (score, seconds) = found
    print(
        f"{title}: {their_time:.2f} s and {seconds:.2f} s, {their_time / seconds:.1f} times as fast. "
        f"Scores {their_score:.2f} and {score:.2f}",
        flush=True,
    )


@app.command()
def speed(xml: Path, samples: int = 1000, compare_mt: Path | None = None, ter: bool = False) -> None:
    """From the texts of WMT's file, into English, to p-values. --compare-mt is a folder with that package."""

    def ours(entries: Entries, *metrics: str) -> float:
        found = Comparison(entries.scored(metrics, [], "utf-8", 1), samples)
        return [*found.systems.values()][-1][metrics[0]].mean

    entries = Entries.read([("", xml)], [xml], None, Scoring("en"), "utf-8")
    systems, references = [(one.system, one.lines) for one in entries.entries], entries.references

    def sacrebleus(*names: str) -> float:
        kinds = {"bleu": BLEU, "chrf": CHRF, "ter": partial(TER, case_sensitive=True)}
        metrics = {name: kinds[name](references=references) for name in names}
        _, found = PairedTest(systems, metrics, None, "bs", samples)()
        return [*found.values()][1][-1].score

    for names in ["bleu"], ["chrf"], ["bleu", "chrf"], *[["ter"]] * ter:
        own = replace(entries, scoring=Scoring("en", tokenized=names == ["ter"]))
        side_by_side(
            f"sacreBLEU, {' and '.join(names)}", partial(sacrebleus, *names), partial(ours, own, *names)
        )
    if not compare_mt:
        return
    sys.path.append(str(compare_mt))
    from compare_mt.scorers import create_scorer_from_profile
    from compare_mt.sign_utils import eval_with_paired_bootstrap

    wanted, *outputs = (
        [line.split() for line in lines] for lines in (references[0], *dict(systems).values())
    )

    def compare_mts(name: str) -> float:
        pairs, scorer = [(0, at) for at in range(1, len(outputs))], create_scorer_from_profile(name)
        return eval_with_paired_bootstrap(wanted, outputs, wanted, scorer, pairs, samples, 1.0)[1][-1]["mean"]

    for name in "bleu", "ribes":
        own = replace(entries, scoring=Scoring("en", tokenized=True))
        side_by_side(f"compare-mt, {name}", partial(compare_mts, name), partial(ours, own, name))


@app.command()
def errors(trials: int = 2000, sentences: int = 100) -> None:
    """Two systems are equally good. The test set's luck has a standard deviation of 1 in their difference."""
    random, noise = np.random.default_rng(0), (sentences / 2) ** 0.5
    for seeds in 1, 2, 3, 5:
        shares = {}
        for spreads in (0, 0), (1, 1), (5, 5), (0, 5):
            called = 0
            for _ in range(trials):
                systems = {
                    name: Mean.rows(random.normal(0, noise, sentences) + random.normal(0, spread, (seeds, 1)))
                    for name, spread in zip("ab", spreads, strict=True)
                }
                called += estimate(systems, Mean("").value, 500)["b"].p < 0.05
            shares[spreads] = f"{called / trials:.1%}"
        print(
            f"{seeds} seeds. p is below 0.05, by the two systems' deviations over seeds: {shares}", flush=True
        )


if __name__ == "__main__":
    app()
