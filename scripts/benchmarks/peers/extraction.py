"""From Egret's trees and GIZA++'s links to a scored table, with the 2014 settings and no pruning."""

from argparse import Namespace
from pathlib import Path

from timing import F2S, Run, report, timed, unpack

from f2s.rules.table import load_rules
from f2s.text.lines import read_lines


def compare(options: Namespace, folder: Path) -> None:
    reference, data = options.shared / "reference/tanaka-ja-en", options.shared / "data/tanaka"
    unpack(
        folder,
        trees=reference / "train.trees.xz",
        links=reference / "train.align.xz",
        source=data / "train.ja.xz",
        target=data / "train.en.xz",
    )
    seconds = timed(
        *(options.travatar / "script/train/train-travatar.pl", "-travatar_dir", options.travatar),
        *("-work_dir", folder / "work", "-src_file", "trees", "-src_words", "source", "-trg_file", "target"),
        *("-align_file", "links", "-no_lm", "true", "-compose", 5, "-smooth", "kn"),
        folder=folder,
    )
    theirs = Run(
        "Travatar", seconds, f"{sum(1 for _ in read_lines(folder / 'work/model/rule-table.gz')):,} rules"
    )
    seconds = timed(
        *(*F2S, "extract", "trees", "target", "links", "-o", "rules.bin", "--threads", 1),
        *("--word-backoff", 0, "--prune-above", 10**12),
        folder=folder,
    )
    report(
        "Extraction and scoring, Tanaka",
        theirs,
        Run("f2s", seconds, f"{len(load_rules(folder / 'rules.bin')):,} rules"),
    )
