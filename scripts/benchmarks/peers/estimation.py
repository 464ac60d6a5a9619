"""A 6-gram model of all of KFTT's Japanese, written as ARPA."""

from argparse import Namespace
from itertools import islice
from pathlib import Path

from fugashi import Tagger
from timing import F2S, Run, report, timed

from f2s.text.lines import read_lines, write_lines


def compare(options: Namespace, folder: Path) -> None:
    tagger = Tagger("-Owakati")
    lines = (
        " ".join(tagger.parse(line).split()) for line in read_lines(options.shared / "data/kftt/train.ja.xz")
    )
    write_lines(folder / "text", filter(None, lines))

    def run(name: str, *command: object) -> Run:
        seconds = timed(*command, folder=folder)
        header = islice(read_lines(folder / "lm.arpa"), 1, 7)
        return Run(name, seconds, f"{sum(int(line.partition('=')[2]) for line in header):,} n-grams")

    lmplz = options.kenlm / "build/bin/lmplz"
    theirs = run("lmplz", lmplz, "-o", 6, "-S", "2G", "-T", ".", "--text", "text", "--arpa", "lm.arpa")
    report("LM estimation, KFTT", theirs, run("f2s", *F2S, "lm", "train", "text", "-o", "lm.arpa"))
