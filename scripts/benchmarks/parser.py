"""The parser's labelled F1, speed and fallback rate, on one thread; and the same grammar in f2s and Egret."""

import argparse
import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from f2s.syntax.evaluation import bracket_f1
from f2s.syntax.forests import Forest, read_forests
from f2s.syntax.parser import Parser, grammar_folder
from f2s.syntax.treebank import read_treebank
from f2s.text.lines import read_lines, split_tokens, write_lines
from f2s.text.tokenizer import Tokenizer

TREEBANKS = {
    "en": ["en_masc.{}.ptb.xz"],
    "ja": ["ja_gsd.{}.conllu.xz", "ja_wac.{}.conllu.xz", "ja_keyaki.{}.ptb.xz"],
    "zh": ["zh_gsdsimp.{}.conllu.xz"],
}
CORPORA = {"en": ["tanaka", "kftt", "softdocs"], "ja": ["tanaka", "kftt", "softdocs"], "zh": ["softdocs"]}
MAX_SCORED_WORDS = 40
FULL_WIDTH = str.maketrans("()", "（）")  # Egret does not escape brackets in its trees.


def timed_parse(grammar: Path, sentences: list[list[str]]) -> tuple[list[Forest], str]:
    parser = Parser.load(grammar)
    start = time.process_time()
    trees = parser.parse(sentences)
    speed = len(sentences) / (time.process_time() - start)
    words, failed = sum(map(len, sentences)) / len(sentences), sum(tree.fallback for tree in trees)
    return trees, f"{len(sentences)} sentences of {words:.1f} words, {speed:.0f} a second, {failed} fallbacks"


def read_corpus(data: Path, corpus: str, split: str, lang: str) -> list[list[str]]:
    tokenize = split_tokens if corpus == "tanaka" else Tokenizer(lang).tokenize
    return [tokenize(line) for line in read_lines(data / corpus / f"{split}.{lang}.xz")]


def measure(data: Path, split: str, lang: str, grammar: Path) -> None:
    for pattern in TREEBANKS[lang]:
        # English is scored on the treebank's own words, as other parsers are.
        trees = read_treebank(data / "treebanks" / pattern.format(split), lang, retokenize=lang != "en")
        gold = [tree for tree in trees if len(tree.words) <= MAX_SCORED_WORDS]
        parses, summary = timed_parse(grammar, [tree.words for tree in gold])
        print(f"{pattern.format(split)}: F1 {bracket_f1(gold, parses):.1f}, {summary}", flush=True)
    for corpus in CORPORA[lang]:
        _, summary = timed_parse(grammar, read_corpus(data, corpus, split, lang))
        print(f"{corpus} {split}.{lang}: {summary}", flush=True)


def run(command: list[str | Path]) -> tuple[float, list[Forest]]:
    """A parser's CPU seconds, and its trees."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    output = subprocess.run(command, capture_output=True, check=True).stdout.decode()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return seconds, [Forest.from_penn(line) for line in output.split("\n") if line.startswith("(")]


def compare_with_egret(shared: Path, egret: Path) -> None:
    """Both parse Japanese with Egret's grammar. Loading is timed on one word, and taken off."""
    samples = {
        "tanaka": [
            tree.words for tree in read_forests(shared / "reference/tanaka-ja-en/test.trees.xz", "penn")
        ],
        "kftt": [words for words in read_corpus(shared / "data", "kftt", "dev", "ja") if len(words) <= 60][
            ::5
        ],
    }
    with TemporaryDirectory() as name:
        folder, text = Path(name), Path(name, "input")
        for path in (shared / "reference/egret-ja").glob("level*.xz"):
            write_lines(folder / path.stem, read_lines(path))
        commands: dict[str, list[str | Path]] = {
            "Egret": [egret, "-lapcfg", "-grammarLevel=3", f"-i={text}", f"-data={folder}"],
            "f2s": [
                sys.executable,
                "-m",
                "f2s",
                "parse",
                "--tokenized",
                "--threads=1",
                f"-i{text}",
                f"--grammar={folder}",
            ],
        }
        write_lines(text, ["本"])
        loading = {program: run(command)[0] for program, command in commands.items()}
        for corpus, sentences in samples.items():
            results = {}
            # f2s gets the sample several times over, to make its time long beside that of loading.
            for program, copies in ("Egret", 1), ("f2s", 10):
                write_lines(text, (" ".join(words).translate(FULL_WIDTH) for words in sentences * copies))
                seconds, trees = run(commands[program])
                results[program] = trees = trees[: len(sentences)]
                print(
                    f"{corpus}, {program}: loads in {loading[program]:.1f} s, "
                    f"{copies * len(sentences) / (seconds - loading[program]):.0f} sentences a second, "
                    f"fails on {sum(tree.fallback or not tree.words for tree in trees)} of {len(sentences)}"
                )
            pairs = [pair for pair in zip(*results.values(), strict=True) if pair[0].words]
            print(f"{corpus}: F1 {bracket_f1(*zip(*pairs, strict=True)):.1f} against Egret's trees")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, default=Path("../shared"), help="holds data/ and reference/")
    parser.add_argument("--split", choices=["dev", "test"], default="dev")
    parser.add_argument("--langs", nargs="*", choices=TREEBANKS, default=list(TREEBANKS))
    parser.add_argument("--grammar", type=Path, help="in place of the shipped one; name its language too")
    parser.add_argument("--egret", type=Path, help="Egret's executable")
    arguments = parser.parse_args()
    for lang in arguments.langs:
        measure(arguments.shared / "data", arguments.split, lang, arguments.grammar or grammar_folder(lang))
    if arguments.egret:
        compare_with_egret(arguments.shared, arguments.egret.resolve())


if __name__ == "__main__":
    main()
