"""The parser's labelled F1, speed and fallback rate, on one thread."""

import argparse
import time
from pathlib import Path

from f2s.syntax.forests import Forest
from f2s.syntax.parser import Parser, grammar_folder
from f2s.syntax.treebank import read_treebank
from f2s.syntax.treebank.evaluation import bracket_f1
from f2s.text.lines import read_lines, split_tokens
from f2s.text.tokenizer import Tokenizer

TREEBANKS = {
    "en": ["en_masc.{}.ptb.xz"],
    "ja": ["ja_gsd.{}.conllu.xz", "ja_wac.{}.conllu.xz", "ja_keyaki.{}.ptb.xz"],
    "zh": ["zh_gsdsimp.{}.conllu.xz"],
}
CORPORA = {"en": ["tanaka", "kftt", "softdocs"], "ja": ["tanaka", "kftt", "softdocs"], "zh": ["softdocs"]}
MAX_SCORED_WORDS = 40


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, default=Path("../shared"), help="holds data/ and reference/")
    parser.add_argument("--split", choices=["dev", "test"], default="dev")
    parser.add_argument("--langs", nargs="*", choices=TREEBANKS, default=list(TREEBANKS))
    parser.add_argument("--grammar", type=Path, help="in place of the shipped one; name its language too")
    arguments = parser.parse_args()
    for lang in arguments.langs:
        measure(arguments.shared / "data", arguments.split, lang, arguments.grammar or grammar_folder(lang))


if __name__ == "__main__":
    main()
