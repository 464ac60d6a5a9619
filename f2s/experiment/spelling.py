"""The steps of tokenising that learn how a language is written."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

from f2s.experiment.corpus import Corpus
from f2s.text.lines import read_lines, split_tokens, write_lines
from f2s.text.orthography import Orthography
from f2s.text.respelling import Change, learn_changes, respelt
from f2s.text.settings import Pieces
from f2s.text.subwords import Subwords, choose_size, train_subwords
from f2s.text.truecase import Truecaser

logger = logging.getLogger(__name__)

SAMPLE = 5000


def learn_letters(corpora: Sequence[Corpus], dev: Corpus, side: int) -> Orthography:
    def sample(corpus: Corpus) -> list[str]:
        return [line[:1000] for line in islice(corpus.lines(side), 0, None, corpus.size // SAMPLE + 1)]

    return Orthography.learn(
        [line for corpus in corpora for line in sample(corpus)], sample(dev), dev.languages[side]
    )


def follow(tokens: Path, dev: Path) -> list[Change]:
    """Rewrite a file of tokens in dev's spelling."""
    if changes := learn_changes(count_words([tokens]), count_words([dev])):
        change = cache(lambda word: respelt(word, changes))
        write_lines(tokens, (" ".join(map(change, split_tokens(line))) for line in read_lines(tokens)))
    return changes


def with_subwords(
    orthography: Orthography, counts: Mapping[str, int], pieces: Pieces, is_source: bool
) -> Orthography:
    size = choose_size(counts, is_source) if pieces == "auto" else pieces
    return Orthography.model_validate(
        orthography.model_dump() | {"subwords": train_subwords(counts, size) if size else b""}
    )


def count_words(texts: Iterable[Path], truecaser: Truecaser | None = None) -> Counter[str]:
    lines = map(split_tokens, chain.from_iterable(map(read_lines, texts)))
    return Counter(chain.from_iterable(map(truecaser.truecase, lines) if truecaser else lines))


def report(lang: str, orthography: Orthography, changes: Sequence[Sequence[Change]]) -> dict[str, Any]:
    """Log what was learned, and give it for results.json."""
    found = {
        "letters": list(orthography.letters.values()),
        "respelt": list(
            dict.fromkeys(orthography.write(f"{old}→{new}") for own in changes for old, new in own)
        ),
        "subwords": len(Subwords(orthography.subwords)) if orthography.subwords else 0,
    }
    if parts := [
        f"{name} {' '.join(value) if isinstance(value, list) else value}"
        for name, value in found.items()
        if value
    ]:
        logger.info("Learned for %s: %s", lang, "; ".join(parts))
    return found
