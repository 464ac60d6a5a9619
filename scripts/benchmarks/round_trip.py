"""The tokeniser's speed, and how well tokenising then detokenising gives the text back.

English is also truecased and recased, and compared with sacremoses on the same lines.
"""

import argparse
import time
from pathlib import Path

from sacrebleu import BLEU
from sacremoses import MosesDetokenizer, MosesTokenizer

from f2s.text.lines import read_lines
from f2s.text.tokenizer import Tokenizer
from f2s.text.truecase import Truecaser, recase


def report(name: str, lang: str, lines: list[str], restored: list[str], seconds: float) -> None:
    same = 100 * sum(old == new for old, new in zip(lines, restored, strict=True)) / len(lines)
    bleu = BLEU(trg_lang=lang).corpus_score(restored, [lines]).score
    print(f"| {name} | {same:.1f} | {bleu:.2f} | {len(lines) / seconds:,.0f} |")


def measure(path: Path, lang: str) -> None:
    name = f"{path.parent.name} {lang}"
    lines = list(read_lines(path))
    tokenizer = Tokenizer(lang)
    tokenizer.tokenize("本 Mr. X")  # Loads the dictionaries.
    start = time.process_time()
    sentences = [tokenizer.tokenize(line) for line in lines]
    seconds = time.process_time() - start
    if lang == "en":
        truecaser = Truecaser.train(sentences)
        sentences = [recase(truecaser.truecase(tokens)) for tokens in sentences]
    report(name, lang, lines, [tokenizer.detokenize(tokens) for tokens in sentences], seconds)
    if lang == "en":
        splitter, joiner = MosesTokenizer("en"), MosesDetokenizer("en")
        start = time.process_time()
        sentences = [splitter.tokenize(line, aggressive_dash_splits=True, escape=False) for line in lines]
        seconds = time.process_time() - start
        restored = [joiner.detokenize(tokens, unescape=False) for tokens in sentences]
        report(f"{name}, sacremoses", lang, lines, restored, seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder with kftt, softdocs and ntrex")
    data = parser.parse_args().data
    print("| Text | Lines the same, % | BLEU | Lines a CPU second |\n| --- | --- | --- | --- |")
    for prefix in ("kftt/dev", "softdocs/dev", "ntrex/test"):
        for path in sorted(data.glob(f"{prefix}.*")):
            measure(path, path.suffixes[0][1:])


if __name__ == "__main__":
    main()
