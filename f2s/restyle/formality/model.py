"""Rewriting into one of the two styles, and measuring how well that went."""

import os
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from pathlib import Path

import numpy as np
import regex
import torch

from f2s._native.ngrams import Scorer
from f2s.languages import language
from f2s.neural.rewriter import Direction, Rewriter
from f2s.neural.sentences import Sentences
from f2s.restyle.folder import RewritingModel
from f2s.restyle.formality.content import Content, Edit
from f2s.restyle.formality.text import MAX_WORDS, STYLES, Numbering, Typed, split
from f2s.restyle.search import search
from f2s.restyle.settings import FormalitySettings, Style
from f2s.restyle.system import BATCH, Figures, System, percent
from f2s.restyle.texts import check_text, read_columns
from f2s.text.lines import batched
from f2s.text.scripts import CJK, CJK_LETTER
from f2s.text.sentences import split_pieces
from f2s.tune.score import score_corpus

BEAM = 4
_OTHER_LETTER = regex.compile(rf"[^\P{{L}}{CJK}]")


def read_pairs(path: Path, lang: str, encoding: str) -> list[list[str]]:
    pairs = read_columns(path, ("informal text", "formal text"), encoding)
    for side in zip(*pairs, strict=True):
        check_text(side, lang, path)
    return pairs


class Formality(System):
    def __init__(self, folder: RewritingModel, device: torch.device, threads: int, to: Style) -> None:
        self.folder, self.device, self.threads, self.to = folder, device, threads, STYLES.index(to)
        self.lang, self.vocabulary = folder.manifest.lang, folder.manifest.vocabulary
        self._known = set(self.vocabulary.words)
        self.network = Rewriter(self.vocabulary.counts, FormalitySettings.from_user(folder.manifest.settings))
        folder.load_weights(self.network, device)

    def can_read(self, line: str) -> bool:
        return bool((CJK_LETTER if not language(self.lang).spaced else _OTHER_LETTER).search(line))

    def _rewrite(self, lines: Sequence[str]) -> list[str]:
        typed = [Typed(line, self.lang, self._known) for line in lines]
        pieces = [
            [one.words] if len(one.words) <= MAX_WORDS else list(split_pieces(one.words, MAX_WORDS))
            for one in typed
        ]
        results = (
            words
            for batch in batched((piece for own in pieces for piece in own), BATCH)
            for words in self._rewrite_pieces(batch)
        )
        content, texts = Content(self.lang, self._judges[1 - self.to], self._judges[self.to]), []
        for one, own in zip(typed, pieces, strict=True):
            edits = [
                Edit(start + begin, start + end, words)
                for start, piece in zip(accumulate(map(len, own), initial=0), own, strict=False)
                for begin, end, words in content.edits(
                    piece, next(results), one.names[start : start + len(piece)]
                )
            ]
            texts.append(one.edited(edits))
        return texts

    def _rewrite_pieces(self, pieces: Sequence[Sequence[str]]) -> list[list[str]]:
        numbering = Numbering(self.vocabulary)
        given = Sentences.of(list(map(numbering.numbers, pieces)))
        return numbering.words(search(self.network, given, Direction(1 - self.to, self.to), BEAM).rows())

    def evaluate(self, path: Path, encoding: str = "utf-8") -> tuple[list[str], Figures]:
        pairs = read_pairs(path, self.lang, encoding)
        inputs, references = ([pair[style] for pair in pairs] for style in (1 - self.to, self.to))
        outputs = list(self.rewrite(inputs, path))
        return outputs, self.measure(inputs, outputs, references)

    def measure(self, inputs: list[str], outputs: list[str], references: list[str]) -> Figures:
        def units(lines: list[str]) -> list[str]:
            return (
                [" ".join("".join(line.split())) for line in lines]
                if not language(self.lang).spaced
                else lines
            )

        ours, copied = (
            score_corpus(units(lines), [units(references)], "en", not language(self.lang).spaced)
            for lines in (outputs, inputs)
        )
        return {
            "lines": len(outputs),
            "bleu": ours.bleu,
            "length_ratio": ours.length_ratio,
            "bleu_of_copying": copied.bleu,
            "style_accuracy": self._in_style(outputs),
            "style_accuracy_of_copying": self._in_style(inputs),
            "style_accuracy_of_references": self._in_style(references),
        }

    @cached_property
    def _judges(self) -> list[Scorer]:
        return [Scorer(os.fsencode(self.folder.path / f"{style}.bin")) for style in STYLES]

    def _in_style(self, lines: list[str]) -> float | None:
        """By which style's bigram model likes a line better. Those play no part in training."""
        tokens = [" ".join(split(line, self.lang, self._known)) for line in lines]
        scores = [judge.score(tokens) for judge in self._judges]
        return percent((np.argmax(scores, axis=0) == self.to).tolist())
