"""Both directions, symmetrised. GIZA++ has Travatar's settings, and its time includes the word classes."""

import os
import runpy
from argparse import Namespace
from itertools import islice
from pathlib import Path

from timing import F2S, Run, report, timed

from f2s.align.links import accuracy, read_links


def compare(options: Namespace, folder: Path) -> None:
    write_corpus = runpy.run_path(str(Path(__file__).parents[1] / "aligner.py"))["write_corpus"]
    gold, pairs = write_corpus(options.shared / "data", "test", options.every, folder)
    for program in ("GIZA++-v2/GIZA++", "GIZA++-v2/snt2cooc.out", "mkcls-v2/mkcls"):
        (folder / Path(program).name).symlink_to(options.giza / program)

    os.environ.setdefault("USER", "f2s")  # GIZA++ crashes without it.

    def run(name: str, links: str, *command: object) -> Run:
        seconds = timed(*command, folder=folder)
        return Run(name, seconds, str(accuracy(islice(read_links(folder / links), len(gold)), gold)))

    theirs = run(
        *("GIZA++", "work/align/align.txt", options.travatar / "script/train/train-travatar.pl"),
        *(
            "-travatar_dir",
            options.travatar,
            "-bin_dir",
            folder,
            "-work_dir",
            folder / "work",
            "-no_lm",
            "true",
        ),
        *("-src_file", "corpus.ja", "-src_format", "word", "-trg_file", "corpus.en", "-last_step", "align"),
    )
    ours = run("f2s", "links", *F2S, "align", "corpus.ja", "corpus.en", "-o", "links", "--threads", 1)
    report(f"Alignment, {pairs:,} KFTT pairs", theirs, ours)
