"""How many of a source's quantities and negations are in a translation. It reads any system's finished text.

Negation is counted by rough patterns of its own, in the lines where the reference is negated too.
"""

import argparse
import re
from pathlib import Path

from f2s.meaning.keeper import Keeper
from f2s.text.lines import read_parallel
from f2s.text.tokenizer import Tokenizer
from f2s.translate.source import RawSource

NEGATED = {
    "en": r"(?i)\b(?:not|never|none|nothing|nobody|neither|nor|cannot|without)\b|n['’]t\b"
    r"|(?-i:\bNo |(?:^|[ (])[^A-Z ]* no )",
    "ja": r"(?<!少)(?<!危)な(?:い|かっ|く(?!とも)|けれ|し)|無[いかくし]|ません"
    "|(?<![必ま])ず(?!つ|っ|れ|か|ら)|[^死]ぬ",
    "zh": r"不(?!同|过|断|少|久|仅)|没|未(?!来)|无(?!论)|非(?!常|洲)|勿",
}
IMPLIED = {
    "en": r"\bun(?:able|known|clear|common|necessary|used|defined|changed|like)|\bimpossible"
    r"|\bin(?:correct|valid|stead of)|\brather than|\bregardless",
    "ja": r"[不非未無](?!常|来)",
    "zh": "(?!)",
}
"""These also count in an output, since 不要 is "not needed"."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pair", help="such as ja-en")
    for name in ("source", "output", "reference"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--show", action="store_true", help="print each miss")
    arguments = parser.parse_args()
    src, trg = arguments.pair.split("-")
    reader, keeper = RawSource(src, trg), Keeper(src, trg, quantities=True)
    quantities = missing = added = negated = lost = plain = invented = 0
    for source, output, reference in zip(
        *read_parallel(arguments.source, arguments.output, arguments.reference), strict=True
    ):
        words = reader.words(Tokenizer(src).tokenize(source))
        misses = keeper.doubts(words, Tokenizer(trg).tokenize(output))
        quantities += sum(bool(word.quantity and word.quantity.parts) for word in words)
        missing += sum(one.endswith("missing") for one in misses)
        added += sum(one.endswith("added") for one in misses)
        given, wanted, found = (
            bool(re.search(NEGATED[lang], text))
            for lang, text in ((src, source), (trg, reference), (trg, output))
        )
        found |= given and bool(re.search(IMPLIED[trg], output))
        if given == wanted:
            negated, plain = negated + given, plain + (not given)
            lost, invented = lost + (given > found), invented + (given < found)
            misses += [f"negation {'lost' if given else 'invented'}"] * (given != found)
        if misses and arguments.show:
            print("; ".join(misses), source, output, sep="\n  ")
    kept, share = 100 - 100 * missing / max(quantities, 1), 100 * lost / max(negated, 1)
    print(
        f"Quantities kept: {kept:.1f}% of {quantities}, and {added} added. "
        f"Negation lost: {share:.1f}% of {negated}, and invented in {invented} of {plain}"
    )


if __name__ == "__main__":
    main()
