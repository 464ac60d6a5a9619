"""Words a second of each network on one device: in training, and in scoring n-best lists."""

import argparse
import time
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import torch

from f2s.decode.files import read_nbest
from f2s.neural.device import choose_device
from f2s.rerank.models import Models
from f2s.rerank.settings import RerankSettings
from f2s.rerank.train import BATCH_WORDS, train_models
from f2s.text.lines import read_lines, split_tokens


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="training tokens")
    parser.add_argument("target", type=Path)
    parser.add_argument("input", type=Path, help="the tokens that the lists translate")
    parser.add_argument("nbest", type=Path)
    parser.add_argument("--device", choices=["auto", "cpu", "cuda"], default="auto")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--updates", type=int, default=100)
    parser.add_argument("--lists", type=int, default=40)
    arguments = parser.parse_args()
    corpus = list(read_lines(arguments.source)), list(read_lines(arguments.target))
    lists = list(islice(read_nbest(arguments.nbest), arguments.lists))
    sources = list(map(split_tokens, islice(read_lines(arguments.input), len(lists))))
    words = sum(len(one.tokens) + len(one) for one in lists)
    device = choose_device(arguments.device)
    print(torch.cuda.get_device_name() if device.type == "cuda" else "CPU", f"with torch {torch.__version__}")
    print(f"{len(lists)} lists, {sum(map(len, lists)):,} hypotheses, {words:,} words")

    def seconds_to_train(role: str, updates: int, folder: Path) -> float:
        settings = RerankSettings(models=role, updates=updates, device=device.type)
        start = time.perf_counter()
        train_models(*corpus, folder / "models", folder / "work", settings, arguments.threads)
        return time.perf_counter() - start

    print(f"{'':10}{'training':>12}{'scoring':>12}")
    for role in ("lm", "forward", "inverse"):
        with TemporaryDirectory() as name:
            # The first run warms the device up, and the second shows the cost of all but the updates.
            _, short, long = (seconds_to_train(role, n, Path(name)) for n in (20, 1, 1 + arguments.updates))
            models = Models(Path(name, "models"), arguments.device, arguments.threads)
        models.score(role, sources[:1], lists[:1])
        start = time.perf_counter()
        models.score(role, sources, lists)
        scoring = words / (time.perf_counter() - start)
        training = arguments.updates * BATCH_WORDS[device.type] / (long - short)
        print(f"{role:10}{training:12,.0f}{scoring:12,.0f}", flush=True)


if __name__ == "__main__":
    main()
