"""For each of Travatar's pop limits, f2s takes its quickest search whose mean model score is as good."""

import gc
import sys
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
from f2s.lm.estimate import adopt_lm, train_lm
from f2s.lm.settings import LMSettings
from f2s.rules.table import load_rules
from f2s.syntax.forests import read_forests, write_forests
from f2s.text.lines import read_lines, write_lines
from f2s.tune.score import score_corpus

POP_LIMITS, BEAMS = (50, 70, 100, 200, 500, 1000, 2000, 5000, 10_000, 30_000), (5, 6, 7, 8, 10)


def compare(options: Namespace, folder: Path) -> None:
    reference, data = options.shared / "reference/tanaka-ja-en", options.shared / "data/tanaka"
    unpack(
        folder,
        rules=reference / "rules.xz",
        forests=reference / "test.forests.xz",
        weights=reference / "weights",
        references=data / "test.en.xz",
    )
    gc.set_threshold(100_000)  # As the command does.
    _race("Travatar's Tanaka ja-en model", options.travatar, folder, data / "train.en.xz")
    for experiment in options.experiments:
        _export(experiment, options.sentences, folder)
        _race(experiment.name, options.travatar, folder, next(experiment.glob("work/lm1.*")))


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


def _race(name: str, travatar: Path, folder: Path, text: Path) -> None:
    """Loading is left out, and reading the forests is not. Travatar has the LM in KenLM's fastest format."""
    for file in "lm.bin", "lm.arpa":
        train_lm(read_lines(text), folder / file, LMSettings(quantize_above=sys.maxsize))
    adopt_lm(folder / "lm.arpa", folder / "probing")
    weights, references = read_weights(folder / "weights"), [list(read_lines(folder / "references"))]

    def judge(lists: list[NBestList]) -> tuple[float, str]:
        score = mean(nbest.scores(weights)[0] for nbest in lists)
        bleu = score_corpus([" ".join(nbest.hypothesis(0)) for nbest in lists], references, "en", True).bleu
        return round(score, 5), f"mean score {score:.5f}, BLEU {bleu:.2f}"

    values = "\n".join(f"{feature}={weight}" for feature, weight in weights.items())
    sections = {"tm_file": "rules", "lm_file": "probing", "binarize": "right", "weight_vals": values}
    write_lines(folder / "ini", (f"[{key}]\n{value}\n" for key, value in sections.items()))
    command = [
        *(travatar / "src/bin/travatar", "-config_file", "ini"),
        *("-in_format", "egret", "-nbest_out", "best", "-threads", 1, "-search", "inc"),
    ]
    loading, decoder = timed(*command, folder=folder), Decoder(folder / "rules", folder / "lm.bin")

    def run(pops: int, beam: int) -> tuple[float, Run]:
        decoder.settings, start = SearchSettings(pop_limit=pops, beam=beam), time.process_time()
        decoded = decoder.decode(decoder.match(list(read_forests(folder / "forests", "egret"))), weights)
        seconds = time.process_time() - start
        score, quality = judge([one.nbest for one in decoded])
        return score, Run(f"f2s, pop limit {pops}, beam {beam}", seconds, quality)

    for limit in (100, 2000):
        seconds = timed(*command, "-pop_limit", limit, folder=folder, stdin="forests") - loading
        goal, quality = judge(list(read_nbest(folder / "best")))
        theirs = Run(f"Travatar, pop limit {limit}", seconds, quality)
        best, most = None, float("inf")
        for beam in BEAMS:
            for pops in POP_LIMITS:
                score, ours = run(pops, beam)
                if score >= goal and ours.seconds < most:
                    best, most = (pops, beam), ours.seconds
                if score >= goal or ours.seconds > most:
                    break
        # Timed afresh, since the least of many times is too low.
        report(
            f"Decoding, {name}",
            theirs,
            run(*best)[1] if best else ours._replace(name="f2s, which fell short"),
        )
