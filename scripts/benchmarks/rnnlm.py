"""Our RNN LM beside Mikolov's rnnlm: 500 hidden units, 300 classes, one thread, CPU seconds.

`train` leaves both programs' models in the work folder, and `score` uses them.
"""

import re
import time
from itertools import islice
from pathlib import Path

import typer
from peers.timing import timed

from f2s.text.lines import read_lines, split_tokens, write_lines

app = typer.Typer(add_completion=False, help=__doc__)


def perplexity(folder: Path, dev: list[str], seen: set[str]) -> float:
    """As rnnlm counts: sentence ends are words, and words that training never saw are skipped."""
    import numpy as np
    import torch

    from f2s.neural.layouts import Padded
    from f2s.neural.sentences import UNKNOWN
    from f2s.rerank.models import Models

    models = Models(folder, "cpu", dtype=torch.float32)
    vocabulary, values = models.roles.common, []
    for words in map(split_tokens, dev):
        sentence = vocabulary.encode([words])
        layout = Padded(sentence, models.device)
        with torch.no_grad():
            scores = models.networks["lm"](layout, sentence)
        scores -= vocabulary.unknown_cost * (layout.words == UNKNOWN)
        values += scores[[*(word in seen for word in words), True]].tolist()
    return float(np.exp(-np.mean(values)))


@app.command()
def train(rnnlm: Path, text: Path, dev: Path, work: Path) -> None:
    """Train rnnlm until it stops. Then, for each cell, double our budget until it is as good on `dev`."""
    lines, dev_lines = list(read_lines(text)), list(read_lines(dev))
    write_lines(work / "train.txt", lines)
    write_lines(work / "dev.txt", dev_lines)
    (work / "rnnlm.model").unlink(missing_ok=True)  # Or rnnlm would resume from it.
    model = ("-rnnlm", work / "rnnlm.model")
    sizes = ("-hidden", 500, "-class", 300, "-bptt", 5, "-binary")
    texts = ("-train", work / "train.txt", "-valid", work / "dev.txt")
    theirs = timed(rnnlm, *texts, *model, *sizes, folder=Path())
    timed(rnnlm, *model, "-test", work / "dev.txt", folder=Path(), stdout=str(work / "rnnlm.log"))
    goal = float(re.findall(r"PPL net: (\S+)", (work / "rnnlm.log").read_text())[0])
    print(f"rnnlm: perplexity {goal:.2f} in {theirs:.0f} s", flush=True)

    from f2s.rerank.settings import RerankSettings
    from f2s.rerank.train import train_models

    seen = {word for line in lines for word in split_tokens(line)}
    for cell in ("lstm", "elman"):
        for updates in (750, 1500, 3000, 6000):
            settings = RerankSettings(
                preset="2014", cell=cell, updates=updates, batch_words=2800, device="cpu"
            )
            start = time.process_time()
            train_models(lines, lines, work / cell, work / "checkpoints", settings)
            ours = time.process_time() - start
            reached = perplexity(work / cell, dev_lines, seen)
            print(
                f"f2s, {cell}, {updates} updates: perplexity {reached:.2f} in {ours:.0f} s, "
                f"{ours / theirs:.3f} of rnnlm's time",
                flush=True,
            )
            if reached <= goal:
                break


@app.command()
def score(rnnlm: Path, nbest: Path, work: Path, sentences: int = 40) -> None:
    """Score the first lists of a Travatar or Moses file. Loading the models is not counted."""
    import torch

    from f2s.decode.files import read_nbest
    from f2s.rerank.models import Models

    lists = list(islice(read_nbest(nbest), sentences))
    words = sum(len(one.tokens) + len(one) for one in lists)
    print(f"{len(lists)} lists, {sum(map(len, lists)):,} hypotheses, {words:,} words")
    lines = [" ".join([str(n), *one.hypothesis(i)]) for n, one in enumerate(lists) for i in range(len(one))]
    seconds = []
    for part in (lines[:1], lines):
        write_lines(work / "nbest.txt", part)
        seconds.append(
            timed(rnnlm, "-rnnlm", work / "rnnlm.model", "-nbest", "-test", work / "nbest.txt", folder=Path())
        )
    theirs = seconds[1] - seconds[0]
    print(f"rnnlm: {words / theirs:,.0f} words a second")

    for cell, dtype in (("elman", None), ("elman", torch.float32), ("lstm", None)):
        models = Models(work / cell, "cpu", dtype=dtype)
        start = time.process_time()
        models.score("lm", [[]] * len(lists), lists)
        ours = time.process_time() - start
        used = "8 bits" if models.in_eight_bits else models.networks["lm"].embedding.weight.dtype
        print(f"f2s, {cell}, {used}: {words / ours:,.0f} words a second, {theirs / ours:.1f} times as fast")


if __name__ == "__main__":
    app()
