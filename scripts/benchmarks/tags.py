"""How well inline tags come through: tags.py MODEL SOURCE REFERENCE"""

import re
import sys
from collections import Counter
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, fromstring

from f2s import Translator
from f2s.text.lines import read_parallel
from f2s.tune.score import score_corpus


def plain(lines: list[str]) -> list[str]:
    return [re.sub("<[^>]*>", "", line) for line in lines]


def shape(element: Element) -> tuple[object, ...]:
    return element.tag, sorted(map(shape, element))


def letters(element: Element) -> str:
    return "".join(filter(str.isalnum, "".join(element.itertext())))


def main(model: str, source: str, reference: str) -> None:
    translator, (sources, references) = Translator.load(model), read_parallel(Path(source), Path(reference))
    assert translator.model.manifest
    outputs = [one.text for one in translator.stream(sources)]
    alone = [one.text for one in translator.stream(plain(sources))]
    for name, lines in ("With tags", plain(outputs)), ("The text alone", alone):
        print(f"{name:15}", score_corpus(lines, [plain(references)], translator.model.manifest.trg, False))
    counts: Counter[str] = Counter()
    for lines in zip(sources, outputs, references, strict=True):
        try:
            given, ours, theirs = (fromstring(f"<line>{line}</line>") for line in lines)
        except ParseError:
            counts["ill-formed lines"] += 1
            continue
        counts["lines with other tags or nesting"] += shape(given) != shape(ours)
        for element in list(ours.iter())[1:]:
            text, others = letters(element), list(map(letters, theirs.iter(element.tag)))
            shared = max(
                (2 * (Counter(text) & Counter(one)).total() / (len(text + one) or 1) for one in others),
                default=0,
            )
            counts.update(
                {
                    "tags": 1,
                    "empty": not text,
                    "as in the reference": text in others,
                    "half so": shared >= 0.5,
                }
            )
    print(*(f"{name}: {count}" for name, count in {"ill-formed lines": 0, **counts}.items()), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
