"""Carrying gold links over to other word boundaries, through the characters that the words share."""

from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from itertools import product

import numpy as np
from numpy.typing import NDArray

from f2s.align.links import Link
from f2s.align.supervised.words import count_words
from f2s.text.lines import split_tokens
from f2s.text.punctuation import pair_quotes, unmarked
from f2s.text.tokenizer import Tokenizer
from f2s.text.units import form


def retokenize(lines: Iterable[str], lang: str, corpus: Iterable[str]) -> list[str]:
    """Split lines of tokens as f2s would, and give each word the case that it most often has in `corpus`."""
    tokenizer = Tokenizer(lang)
    usual = {word.lower(): word for word, _ in reversed(count_words(corpus).most_common())}
    texts = (tokenizer.detokenize(pair_quotes(split_tokens(line))) for line in lines)
    return [" ".join(usual.get(word, word) for word in tokenizer.tokenize(text)) for text in texts]


def overlaps(old: Sequence[str], new: Sequence[str]) -> list[list[int]]:
    """For each old word, the new words that share a character with it. Case, width and marks do not count."""
    old_text, old_owners = _characters(old)
    new_text, new_owners = _characters(new)
    shared: list[set[int]] = [set() for _ in old]
    for a, b, size in SequenceMatcher(None, old_text, new_text, autojunk=False).get_matching_blocks():
        for offset in range(size):
            shared[old_owners[a + offset]].add(new_owners[b + offset])
    return [sorted(words) for words in shared]


def letters(words: Iterable[str]) -> str:
    """What stays the same however the words are split or cased."""
    return form("".join(map(unmarked, words))).replace(" ", "")


def _characters(words: Sequence[str]) -> tuple[str, list[int]]:
    texts = [letters([word]) for word in words]
    return "".join(texts), [at for at, text in enumerate(texts) for _ in text]


def project(
    links: Iterable[Link],
    source: Sequence[Sequence[int]],
    target: Sequence[Sequence[int]],
    affinity: NDArray[np.float32],
) -> list[Link]:
    """The links between new words, given each side's `overlaps`.

    A link to a word that was split does not say which part it means. So it goes to the pair of parts with the
    greatest affinity, and a part that is then left without a link takes the best that its word allows.
    """
    blocks = [block for i, j in links if (block := list(product(source[i], target[j])))]
    kept = {max(block, key=affinity.__getitem__) for block in blocks}
    linked_sources, linked_targets = {i for i, _ in kept}, {j for _, j in kept}
    for i, j in sorted((link for block in blocks for link in block), key=lambda link: -affinity[link]):
        if i not in linked_sources or j not in linked_targets:
            kept.add((i, j))
            linked_sources.add(i)
            linked_targets.add(j)
    return sorted(kept)
