"""Which network each role has, what it reads, and how it learns from a corpus."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from torch import Tensor

from f2s.neural.layouts import Padded
from f2s.neural.lexical import LexicalModel
from f2s.neural.lexicon import Lexicon, Speller, Words
from f2s.neural.networks import LanguageModel, Network, TranslationModel
from f2s.neural.sentences import UNKNOWN, Sentences, Vocabulary
from f2s.neural.training import Examples
from f2s.rerank.manifest import Manifest
from f2s.rerank.settings import Role


class Roles:
    def __init__(self, manifest: Manifest, lexicon: Lexicon | None) -> None:
        """Without a lexicon, the translation models are those of format 1."""
        self.manifest, self._lexicon = manifest, lexicon
        self.spellers = Speller(manifest.source), Speller(manifest.target)

    @cached_property
    def common(self) -> Vocabulary:
        """The target words that a network without a lexicon knows."""
        return self.manifest.target.commonest(self.manifest.settings.vocabulary)

    def network(self, role: Role, dropout: float = 0.0) -> Network | LexicalModel:
        settings, step = self.manifest.settings, -1 if role == "inverse" else 1
        if role == "lm":
            return LanguageModel(self.common.counts, settings, dropout)
        if not self._lexicon:
            given, predicted = (one.vocabulary for one in self.spellers[::step])
            return TranslationModel(len(given), predicted.counts, settings, dropout)
        lexicon = self._lexicon.inverted() if role == "inverse" else self._lexicon
        return LexicalModel(self.spellers[::step], lexicon, settings, dropout)

    def examples(self, role: str, source: Sentences, target: Sentences) -> Examples:
        match role:
            case "lm":
                known = np.where(target.tokens < len(self.common), target.tokens, UNKNOWN)
                nothing = Sentences.packed(source.tokens, np.zeros_like(source.lengths))
                return Examples(nothing, Sentences(known, target.starts, target.lengths))
            case "backward":
                return Examples(source, target.reversed())
            case "inverse":
                return Examples(target, source)
        return Examples(source, target)

    def likelihood(self, role: Role, network: Network | LexicalModel, batch: Examples) -> Tensor:
        """The log probability of some of the corpus's examples."""
        if isinstance(network, LexicalModel):
            sides = self._corpus_words[:: -1 if role == "inverse" else 1]
            return network.forward(sides, batch.given, batch.predicted, is_counted=True).sum()
        return network.forward(Padded(batch.predicted, network.embedding.weight.device), batch.given).sum()

    @cached_property
    def _corpus_words(self) -> Sequence[Words]:
        return [speller(speller.vocabulary.words) for speller in self.spellers]
