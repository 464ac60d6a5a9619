"""A 6-gram model of all of KFTT's Japanese. lmplz writes ARPA, which build_binary then makes a trie."""

import os
from argparse import Namespace
from itertools import islice
from pathlib import Path

from fugashi import Tagger
from timing import F2S, Run, report, timed

from f2s._native.ngrams import BackoffModel
from f2s.text.lines import read_lines, write_lines


def compare(options: Namespace, folder: Path) -> None:
    tagger = Tagger("-Owakati")
    lines = (
        " ".join(tagger.parse(line).split()) for line in read_lines(options.shared / "data/kftt/train.ja.xz")
    )
    write_lines(folder / "text", filter(None, lines))

    programs = options.kenlm / "build/bin"
    command = programs / "lmplz", "-o", 6, "-S", "2G", "-T", ".", "--text", "text", "--arpa", "lm.arpa"
    estimating = timed(*command, folder=folder)
    size = sum(int(line.partition("=")[2]) for line in islice(read_lines(folder / "lm.arpa"), 1, 7))
    command = programs / "build_binary", "-q", 8, "-S", "2G", "-T", ".", "trie", "lm.arpa", "theirs"
    building = timed(*command, folder=folder)

    seconds = timed(*F2S, "lm", "train", "text", "-o", "lm.bin", folder=folder)
    ours = Run(
        "f2s, to the trie",
        seconds,
        f"{len(BackoffModel.read_trie(os.fsencode(folder / 'lm.bin'))):,} n-grams",
    )
    for name, total in ("lmplz", estimating), ("lmplz and build_binary", estimating + building):
        report("LM estimation, KFTT", Run(name, total, f"{size:,} n-grams"), ours)
