"""Learning to turn prose into poems from unrelated examples of each."""

import logging
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from f2s.errors import UserError
from f2s.neural.hub import adopt_vectors
from f2s.neural.rewriter import Direction, Rewriter
from f2s.neural.sentences import RESERVED, Sentences, Vocabulary
from f2s.neural.training import LOSS_SCALE
from f2s.restyle.folder import Manifest, writing
from f2s.restyle.quatrain.form import PAD, Form, Rhymes, as_quatrain, padded, prose_tokens
from f2s.restyle.quatrain.model import POEM, PROSE, RHYMES, distinct_share
from f2s.restyle.quatrain.noise import Diluter, noised
from f2s.restyle.search import search
from f2s.restyle.settings import QuatrainSettings
from f2s.restyle.training import Run, running
from f2s.text.lines import batched, write_lines

logger = logging.getLogger(__name__)

MAX_PROSE = 130
"""A longer passage is cut into parts of this many characters."""
PROSE_LENGTH = 56
"""About how long a poem's retelling is."""
DISTINCT = 0.85
"""A poem with a smaller share of distinct characters is penalised."""


def train_quatrain(
    poems: Sequence[str],
    prose: Sequence[str],
    table: Sequence[Sequence[str]],
    out: Path,
    settings: QuatrainSettings = QuatrainSettings(),
    threads: int = 1,
) -> None:
    """`table` has the rows of the Pingshui table: a character, its tone class and its rhyme group."""
    quatrains = list(filter(None, map(as_quatrain, poems)))
    passages = [part for line in prose for part in batched(prose_tokens(line), MAX_PROSE)]
    if not quatrains:
        raise UserError(
            "there is no quatrain to train on: expected a poem a line, as four runs of seven characters"
        )
    if not passages:
        raise UserError("there is no prose to train on: expected Chinese characters")
    if skipped := len(poems) - len(quatrains):
        logger.info("Skipped %d poems that are not four lines of seven characters", skipped)
    verse = [padded(poem, settings.padding) for poem in quatrains]
    vocabulary = Vocabulary.of(chain(verse, passages), settings.vocabulary)

    with running(out, settings, threads, quatrains, list(prose)) as run:
        form = Form(vocabulary, settings.padding, Rhymes(table), run.device)
        network = Rewriter(vocabulary.counts, settings, settings.private_layers)
        if settings.embeddings:
            adopt_vectors(network.embedding.weight.data[RESERVED:], vocabulary.words, settings.embeddings)
        losses = Losses(
            network, vocabulary, vocabulary.encode(verse), vocabulary.encode(passages), form, settings, run
        )
        run.train(network, losses.of_update, "quatrain")
        manifest = Manifest(kind="quatrain", settings=settings.model_dump(), lang="zh", vocabulary=vocabulary)
        with writing(out, manifest, network) as folder:
            write_lines(folder / RHYMES, map("\t".join, table))


class Losses:
    def __init__(
        self,
        network: Rewriter,
        vocabulary: Vocabulary,
        poems: Sentences,
        prose: Sentences,
        form: Form,
        settings: QuatrainSettings,
        run: Run,
    ) -> None:
        self.network, self.form, self.settings, self.run = network, form, settings, run
        self._pad = int(vocabulary.numbers([PAD])[0]) if settings.padding else None
        if settings.dilution:
            marks = vocabulary.numbers("，。").tolist()
            self._diluter = Diluter(self._unpadded(poems), prose, marks, len(vocabulary))
        # A batch has as many poems with padding as without, so that the variants see the same text.
        self._poems = run.batches(poems, settings.batch_words * (2 * form.length + 1) // (32 + PROSE_LENGTH))
        self._prose = run.batches(prose, settings.batch_words)
        self._to_poem, self._to_prose = (
            Direction(PROSE, POEM, form.length),
            Direction(POEM, PROSE, PROSE_LENGTH),
        )

    def of_update(self, update: int) -> Tensor:
        settings, random, poems = self.settings, self.run.random(update), self._poems[update].given
        terms = []
        if settings.dilution:
            diluted = self._diluter(self._unpadded(poems), random)
            terms.append(settings.dilution * self.network(diluted, poems, self._to_poem).sum())
        if update % settings.every == 0 or not terms:
            prose, share = self._prose[update].given, update / settings.updates
            weight = float(np.interp(share, [0, 1 / 3, 1], [1, 0.1, 0])) if settings.denoising_falls else 1
            for style, text in (POEM, poems), (PROSE, prose):
                terms.append(weight * self.network(noised(text, random), text, Direction(style, style)).sum())
            terms += self._back_translate(poems, prose, share >= settings.repetition_from)
        return -LOSS_SCALE * torch.stack(terms).sum()

    def _back_translate(self, poems: Sentences, prose: Sentences, reinforce: bool) -> list[Tensor]:
        network = self.network
        retold, composed = (
            search(network, poems, self._to_prose),
            search(network, prose, self._to_poem, constraint=self.form),
        )
        terms = [network(retold, poems, self._to_poem).sum(), network(composed, prose, self._to_prose).sum()]
        penalties = np.maximum([DISTINCT - distinct_share(self.form.text(row)) for row in composed.rows()], 0)
        if reinforce and self.settings.repetition and len(bad := np.flatnonzero(penalties)):
            chances = network(prose[bad], composed[bad], self._to_poem)
            terms.append(-self.settings.repetition * (chances * chances.new_tensor(penalties[bad])).sum())
        return terms

    def _unpadded(self, poems: Sentences) -> Sentences:
        return Sentences.of([[token for token in row if token != self._pad] for row in poems.rows()])
