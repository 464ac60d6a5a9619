"""Egret and f2s with Egret's Japanese grammar, and f2s with its own. Loading is left out."""

import time
from argparse import Namespace
from pathlib import Path

from timing import Run, report, timed, unpack

from f2s.syntax.forests import Forest, read_forests
from f2s.syntax.parser import Parser, grammar_folder
from f2s.syntax.settings import ParseSettings
from f2s.syntax.treebank.evaluation import bracket_f1
from f2s.text.lines import read_lines, write_lines
from f2s.text.tokenizer import Tokenizer

FULL_WIDTH = str.maketrans("()", "（）")  # Egret does not escape brackets in its trees.
CAREFUL = ParseSettings(first_threshold=3e-5, threshold=1e-5)


def compare(options: Namespace, folder: Path) -> None:
    unpack(folder, **{path.stem: path for path in (options.shared / "reference/egret-ja").glob("level*.xz")})
    tanaka = read_forests(options.shared / "reference/tanaka-ja-en/test.trees.xz", "penn")
    kftt = map(Tokenizer("ja").tokenize, read_lines(options.shared / "data/kftt/dev.ja.xz"))
    samples = {
        "Tanaka": [tree.words for tree in tanaka],
        "KFTT": [words for words in kftt if len(words) <= 60][::5][:200],
    }
    command = options.egret / "egret", "-lapcfg", "-grammarLevel=3", "-i=input", f"-data={folder}"
    write_lines(folder / "input", ["本"])
    loading = timed(*command, folder=folder)
    for corpus, sample in samples.items():
        sentences = [[word.translate(FULL_WIDTH) for word in words] for words in sample]
        write_lines(folder / "input", map(" ".join, sentences))
        seconds = timed(*command, folder=folder, stdout="trees") - loading
        gold = [Forest.from_penn(line) for line in read_lines(folder / "trees") if line.startswith("(")]
        theirs = Run("Egret", seconds, f"fails on {sum(not tree.words for tree in gold)} of {len(gold)}")
        for name, grammar, settings in (
            ("f2s, Egret's grammar", folder, ParseSettings()),
            ("f2s, the same, with lower thresholds", folder, CAREFUL),
            ("f2s, its own grammar", grammar_folder("ja"), ParseSettings()),
        ):
            parser, start = Parser.load(grammar, settings), time.process_time()
            trees = parser.parse(sentences)
            seconds, quality = time.process_time() - start, f"fails on {sum(tree.fallback for tree in trees)}"
            if grammar == folder:
                pairs = [pair for pair in zip(gold, trees, strict=True) if pair[0].words]
                quality += f", F1 {bracket_f1(*zip(*pairs, strict=True)):.1f} against Egret's trees"
            report(f"Parsing, {corpus}", theirs, Run(name, seconds, quality))
