"""Accuracy and coverage of learned transliteration, on rare words that training never sees.

WORK is the work folder of a ja-en experiment. Both directions use its links.
"""

import argparse
import re
import time
import zlib
from collections import Counter, defaultdict
from pathlib import Path

from f2s.align.links import parse_links
from f2s.languages.ja.transliterate import Transliterator
from f2s.text.dictionaries import read_dictionary
from f2s.text.lines import read_lines, split_tokens

KATAKANA, LATIN, NAME = "[ァ-ヶ][ァ-ヶー]+", "[A-Za-z]{2,}", "[A-Z][a-z]{2,}"


def count_links(work):
    pairs = Counter()
    files = (read_lines(work / f"train.{side}") for side in ("ja", "en", "align"))
    for ja, en, links in zip(*files, strict=True):
        ja, en = split_tokens(ja), split_tokens(en)
        pairs.update((ja[i], en[j]) for i, j in parse_links(links))
    return pairs


def measure(pairs, src, trg, vocabulary):
    """Test on a fifth of the words that have at most three links, one of them across the two scripts."""
    links = defaultdict(Counter)
    for (source, target), count in pairs.items():
        links[source.lower()][target.lower()] += count
    source_form, target_form = (KATAKANA, LATIN) if src == "ja" else (NAME, KATAKANA)
    test = {
        source.lower(): source
        for source, target in pairs
        if re.fullmatch(source_form, source) and re.fullmatch(target_form, target)
        if links[source.lower()].total() <= 3 and zlib.crc32(source.encode()) % 5 == 0
    }
    start = time.process_time()
    training = {pair: count for pair, count in pairs.items() if pair[0].lower() not in test}
    model = Transliterator.train(training, src, trg, vocabulary)
    trained = time.process_time()
    answers = {key: answer.lower() for key, word in test.items() if (answer := model.transliterate(word))}
    each = (time.process_time() - trained) / len(test)
    right = sum(answer in links[key] or f"{answer}s" in links[key] for key, answer in answers.items())
    print(
        f"{src}-{trg}, {len(vocabulary):,} more words: {len(test)} tested, "
        f"coverage {len(answers) / len(test):.1%}, accuracy {right / max(len(answers), 1):.1%}, "
        f"training {trained - start:.1f} s, {each * 1000:.1f} ms a word"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--edict", type=Path, help="EDICT in EUC-JP: test again with its words as vocabulary")
    options = parser.parse_args()
    pairs = count_links(options.work)
    entries = list(read_dictionary(options.edict, "ja", "en", "euc-jp")) if options.edict else []
    directions = [(pairs, "ja", "en", 1), ({pair[::-1]: n for pair, n in pairs.items()}, "en", "ja", 0)]
    for linked, src, trg, side in directions:
        measure(linked, src, trg, {})
        if entries:
            measure(linked, src, trg, Counter(word for entry in entries for word in entry[side].split()))


if __name__ == "__main__":
    main()
