"""One model for both directions, trained on four losses."""

import logging
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from f2s.errors import UserError
from f2s.lm.estimate import train_lm
from f2s.lm.settings import LMSettings
from f2s.neural.rewriter import Direction, Rewriter
from f2s.neural.sentences import Sentences, Vocabulary
from f2s.neural.training import LOSS_SCALE, Examples
from f2s.restyle.folder import Manifest, writing
from f2s.restyle.formality.classifier import Classifier
from f2s.restyle.formality.text import MAX_WORDS, STYLES, Numbering, split
from f2s.restyle.search import search
from f2s.restyle.settings import FormalitySettings
from f2s.restyle.training import Run, running

logger = logging.getLogger(__name__)

CLASSIFIER_UPDATES = 300


def train_formality(
    pairs: Sequence[Sequence[str]],
    informal: Sequence[str],
    formal: Sequence[str],
    lang: str,
    out: Path,
    settings: FormalitySettings = FormalitySettings(),
    threads: int = 1,
) -> None:
    """A pair is an informal line and its formal one. `informal` and `formal` are lines without pairs."""
    paired = [[split(line, lang) for line in pair] for pair in pairs]
    paired = [pair for pair in paired if all(map(_fits, pair))]
    texts = [
        [*(pair[style] for pair in paired), *filter(_fits, (split(line, lang) for line in lines))]
        for style, lines in enumerate((informal, formal))
    ]
    if skipped := 2 * len(pairs) + len(informal) + len(formal) - sum(map(len, texts)):
        logger.info(
            "Skipped %d sentences, for having no words or more than %d, or such a partner", skipped, MAX_WORDS
        )
    if not all(texts):
        raise UserError(f"there must be sentences of both styles, with from 1 to {MAX_WORDS} words")
    if not paired and settings.translation:
        raise UserError("there are no pairs: give --pairs, or train without them by --set translation=0")

    vocabulary = Vocabulary.of(chain(*texts), settings.vocabulary, least=1)
    numbering = Numbering(vocabulary)
    styles = [Sentences.of(list(map(numbering.numbers, text))) for text in texts]
    with running(out, settings, threads, texts, len(paired)) as run:
        network = Rewriter(vocabulary.counts, settings)
        losses = Losses(network, styles, len(paired), vocabulary, settings, run)
        if settings.classifier:
            run.train(
                losses.classifier,
                losses.of_classifier,
                "classifier",
                updates=CLASSIFIER_UPDATES,
                rate=4e-3,
                muon=False,
            )
            losses.classifier.requires_grad_(False)
        run.train(network, losses.of_rewriter, "formality")
        manifest = Manifest(
            kind="formality", settings=settings.model_dump(), lang=lang, vocabulary=vocabulary
        )
        with writing(out, manifest, network) as folder:
            # The judge of style. Where there are pairs it knows only those, so that topics cancel out.
            for style, text in zip(STYLES, texts, strict=True):
                train_lm(
                    map(" ".join, text[: len(paired) or None]), folder / f"{style}.bin", LMSettings(order=2)
                )


def _fits(words: Sequence[str]) -> bool:
    return 0 < len(words) <= MAX_WORDS


class Losses:
    def __init__(
        self,
        network: Rewriter,
        styles: list[Sentences],
        pairs: int,
        vocabulary: Vocabulary,
        settings: FormalitySettings,
        run: Run,
    ) -> None:
        """`styles` has the informal sentences and the formal ones. The first `pairs` of each are pairs."""
        self.network, self.settings, self.run = network, settings, run
        self.classifier = Classifier(len(vocabulary))
        self._rarity = 1 / (1 + np.array(vocabulary.counts) / 2)
        words = settings.batch_words
        self._pairs = [run.batches(styles[1 - to][:pairs], words, styles[to][:pairs]) for to in (0, 1)]
        self._labelled = [run.batches(sentences, words // 2) for sentences in styles]
        self._examples = [run.batches(sentences, words) for sentences in styles]

    def of_classifier(self, update: int) -> Tensor:
        return -torch.stack(
            [self.classifier(self._examples[style][update].given, style).mean() for style in (0, 1)]
        ).sum()

    def of_rewriter(self, update: int) -> Tensor:
        """Translation goes both ways in each update. The other losses take the two styles in turn."""
        network, weights, random = self.network, self.settings, self.run.random(update)
        terms = []
        if weights.translation:
            for to in 0, 1:
                batch = self._hide(self._pairs[to][update], random)
                terms.append(
                    weights.translation * network(batch.given, batch.predicted, Direction(1 - to, to)).sum()
                )
        own, other = update % 2, 1 - update % 2
        sentences = self._hide(self._labelled[own][update // 2], random).given
        if weights.reconstruction:
            terms.append(weights.reconstruction * network(sentences, sentences, Direction(own, own)).sum())
        if weights.classifier or weights.cycle:
            rewritten = search(network, sentences, Direction(own, other))
        if weights.classifier:
            distributions = network.distribution(*network.follow(sentences, rewritten, Direction(own, other)))
            terms.append(
                weights.classifier * self.classifier.of_distributions(distributions, rewritten, other).sum()
            )
        if weights.cycle:
            terms.append(weights.cycle * network(rewritten, sentences, Direction(other, own)).sum())
        return -LOSS_SCALE * torch.stack(terms).sum()

    def _hide(self, batch: Examples, random: np.random.Generator) -> Examples:
        """Make some rare words that a pair shares look unknown, so that such words are copied."""
        size = len(self._rarity)
        drawn = random.random(size) < self._rarity
        sides: tuple[list[list[int]], ...] = [], []
        for pair in zip(batch.given.rows(), batch.predicted.rows(), strict=True):
            hidden = {word for word in set(pair[0]) & set(pair[1]) if word < size and drawn[word]}
            for side, row in zip(sides, pair, strict=True):
                side.append([word + 2**30 if word in hidden else word for word in row])
        return Examples(*map(Sentences.of, sides))
