"""One optimisation of the same 200-best lists, from the same weights. Reading the lists is left out."""

import time
from argparse import Namespace
from pathlib import Path

from timing import Run, report, timed, unpack

from f2s.decode.decoder import Decoder
from f2s.decode.files import nbest_lines, read_nbest, read_weights, write_weights
from f2s.decode.settings import SearchSettings
from f2s.decode.weights import INITIAL_WEIGHTS
from f2s.lm.estimate import train_lm
from f2s.syntax.forests import read_forests
from f2s.text.lines import read_lines, split_tokens, write_lines
from f2s.tune.mert import optimise
from f2s.tune.metrics import Bleu
from f2s.tune.pool import Pool
from f2s.tune.settings import TuneSettings


def compare(options: Namespace, folder: Path) -> None:
    reference, data = options.shared / "reference/tanaka-ja-en", options.shared / "data/tanaka"
    train_lm(read_lines(data / "train.en.xz"), folder / "lm.bin")
    decoder = Decoder(reference / "rules.xz", folder / "lm.bin", SearchSettings(pop_limit=200))
    start = {name: INITIAL_WEIGHTS[name] for name in decoder.features}
    decoded = decoder.decode(
        decoder.match(list(read_forests(reference / "dev.forests.xz", "egret"))), start, 200
    )
    write_lines(
        folder / "nbest", (line for n, one in enumerate(decoded) for line in nbest_lines(n, one.nbest, start))
    )
    write_weights(folder / "start", start)
    unpack(folder, references=data / "dev.en.xz")
    pool = Pool([[split_tokens(line)] for line in read_lines(folder / "references")], Bleu())
    pool.add(list(read_nbest(folder / "nbest")))

    program = options.travatar / "src/bin/batch-tune", "-nbest", "nbest", "-rand_seed", 1
    timed(*program, "-stat_out", "statistics", "references", folder=folder)
    command = *program, "-stat_in", "statistics", "-weight_in", "start"
    loading = timed(*command, "-restarts", 2, "-threshold", 1, "references", folder=folder)
    seconds = timed(*command, "references", folder=folder, stdout="weights") - loading
    theirs = Run("Travatar", seconds, f"BLEU {pool.score(read_weights(folder / 'weights')):.2f} on the lists")
    for name, settings in (
        ("f2s, without smoothing or penalty", TuneSettings(smoothing=0, penalty=0)),
        ("f2s", TuneSettings()),
    ):
        begin = time.process_time()
        score = optimise(pool, start, settings).score
        ours = Run(name, time.process_time() - begin, f"BLEU {score:.2f} on the lists")
        report(f"MERT, {len(pool):,} hypotheses", theirs, ours)
