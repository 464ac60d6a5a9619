"""For each of Travatar's pop limits, f2s widens its search until its mean model score is as good."""

import time
from argparse import Namespace
from itertools import islice
from pathlib import Path
from statistics import mean

from timing import Run, report, timed, unpack

from f2s.decode.decoder import Decoder
from f2s.decode.files import read_nbest, read_weights
from f2s.decode.nbest import NBestList
from f2s.decode.settings import SearchSettings
from f2s.experiment.config import load_config
from f2s.lm.estimate import train_lm
from f2s.rules.table import load_rules
from f2s.syntax.forests import read_forests, write_forests
from f2s.text.lines import read_lines, write_lines
from f2s.tune.score import score_corpus

SEARCHES = [(pops, 6) for pops in (20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000)] + [
    (10_000, 7),
    (30_000, 8),
]


def compare(options: Namespace, folder: Path) -> None:
    reference, data = options.shared / "reference/tanaka-ja-en", options.shared / "data/tanaka"
    unpack(
        folder,
        rules=reference / "rules.xz",
        forests=reference / "test.forests.xz",
        weights=reference / "weights",
        references=data / "test.en.xz",
    )
    train_lm(read_lines(data / "train.en.xz"), folder / "lm.bin")
    _race("Travatar's Tanaka ja-en model", options.travatar, folder, folder / "lm.bin")
    for experiment in options.experiments:
        _export(experiment, options.sentences, folder)
        _race(experiment.name, options.travatar, folder, experiment / "work/lm.bin")


def _export(experiment: Path, sentences: int, folder: Path) -> None:
    """Its first dev sentences, and the rules that match them. Travatar cannot use back-off rules."""
    work, language = experiment / "work", load_config(experiment, {}).trg
    forests = list(islice(read_forests(work / "dev.forests", "egret"), sentences))
    graphs = Decoder(work / "rules.bin", work / "lm.bin").match(forests)
    table, sources = load_rules(work / "rules.bin"), set().union(*(graph.sources for graph in graphs))
    rules = (line for source in sorted(sources) for line in table.lines(source) if "backoff=" not in line)
    write_lines(folder / "rules", rules)
    write_forests(folder / "forests", forests, "egret")
    write_lines(folder / "references", islice(read_lines(work / f"dev.{language}"), sentences))
    unpack(folder, weights=work / "weights")


def _race(name: str, travatar: Path, folder: Path, lm: Path) -> None:
    """Loading the model is left out. Reading the forests is not."""
    weights, references = read_weights(folder / "weights"), [list(read_lines(folder / "references"))]

    def judge(lists: list[NBestList]) -> tuple[float, str]:
        score = mean(nbest.scores(weights)[0] for nbest in lists)
        bleu = score_corpus([" ".join(nbest.hypothesis(0)) for nbest in lists], references, "en", True).bleu
        return round(score, 5), f"mean score {score:.5f}, BLEU {bleu:.2f}"

    values = "\n".join(f"{feature}={weight}" for feature, weight in weights.items())
    sections = {"tm_file": "rules", "lm_file": lm, "binarize": "right", "weight_vals": values}
    write_lines(folder / "ini", (f"[{key}]\n{value}\n" for key, value in sections.items()))
    command = [
        *(travatar / "src/bin/travatar", "-config_file", "ini"),
        *("-in_format", "egret", "-nbest_out", "best", "-threads", 1, "-search", "inc"),
    ]
    loading, decoder = timed(*command, folder=folder), Decoder(folder / "rules", lm)
    for limit in (100, 2000):
        seconds = timed(*command, "-pop_limit", limit, folder=folder, stdin="forests") - loading
        goal, quality = judge(list(read_nbest(folder / "best")))
        theirs = Run(f"Travatar, pop limit {limit}", seconds, quality)
        for pops, beam in SEARCHES:
            decoder.settings, start = SearchSettings(pop_limit=pops, beam=beam), time.process_time()
            decoded = decoder.decode(decoder.match(list(read_forests(folder / "forests", "egret"))), weights)
            seconds = time.process_time() - start
            score, quality = judge([one.nbest for one in decoded])
            if score >= goal:
                break
        report(f"Decoding, {name}", theirs, Run(f"f2s, pop limit {pops}, beam {beam}", seconds, quality))
