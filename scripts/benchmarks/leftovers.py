"""What a model leaves in the wrong script, on any source text, without reranking.

Into English, that is any Japanese or Chinese. Into the others, it is a character that OpenCC would respell
and that the training text never uses.
"""

import argparse
from collections import Counter
from pathlib import Path

import regex
from opencc import OpenCC

from f2s import Translator
from f2s.text.lines import read_lines

CHAINS = {"ja": ("s2t", "t2jp"), "zh": ("jp2t", "t2s")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("source", type=Path)
    parser.add_argument("training", type=Path, help="the target side of the model's training text")
    arguments = parser.parse_args()
    translator, source = Translator.load(arguments.model, rerank=False), list(read_lines(arguments.source))
    output, lang = translator.translate(source), translator.model.manifest.trg
    found = Counter(regex.findall(r"[\p{Han}\p{Hiragana}\p{Katakana}ー・、。「」]", "".join(output)))
    if lang != "en":
        used, (first, second) = set("".join(read_lines(arguments.training))), map(OpenCC, CHAINS[lang])
        found = Counter(
            {
                f"{char}>{form}": count
                for char, count in found.items()
                if char not in used and (form := second.convert(first.convert(char))) != char
            }
        )
    empty = sum(bool(line.strip()) and not text for line, text in zip(source, output, strict=True))
    print(f"{len(output):,} lines, {empty} left empty, {found.total()} characters to check: {dict(found)}")


if __name__ == "__main__":
    main()
