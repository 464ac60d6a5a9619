"""A translation model that starts from a lexicon, and so has no need to learn to align.

Each word is generated, translated by the lexicon or copied, as a gate decides (after Arthur et al. 2016). The
lexicon also tells the decoder where its last word came from, and which source words are still to do.
Vectors are [sentence, place, width]. In search, the places are a beam's prefixes.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from f2s.neural.device import fast_dtype
from f2s.neural.layers import HEADS, Linear, Lstm, both_ways
from f2s.neural.lexicon import SENSES, Evidence, Lexicon, Speller, Words
from f2s.neural.sentences import Indices, Sentences
from f2s.neural.settings import TranslationShape
from f2s.neural.softmax import Normaliser, UnigramSoftmax, WholeSoftmax
from f2s.neural.vectors import WordVectors

_HINTS, _NARROW = 4, 64
_NEVER = -1e4


class Source(NamedTuple):
    states: Tensor
    keys: Tensor
    values: Tensor
    """Those two are [sentence, head, place, width / HEADS]."""
    inside: Tensor
    """[sentence, 1, place]: False at padding."""
    senses: Tensor
    shares: Tensor
    """Of each word's translations: [sentence, place and sense, width], and [sentence, 1, place, sense]."""


@dataclass(frozen=True)
class Prediction:
    """A row for each place of each sentence."""

    states: Tensor
    gates: Tensor
    pointers: Tensor
    """Over the source's places."""
    odds: Tensor
    """For each of those and each `Evidence.sense`: the factor by which the context changes the lexicon."""

    def mixed(self, rows: Tensor, generated: Tensor, evidence: Evidence) -> Tensor:
        """The log probability of a word after each of these rows, given that of generating it."""
        pointers, size = self.pointers.index_select(0, rows), self.pointers.shape[1]
        cells = (rows[:, None] * size + torch.arange(size, device=rows.device)) * (
            SENSES + 1
        ) + evidence.sense
        translated = evidence.translated * self.odds.flatten().index_select(0, cells.flatten()).view_as(cells)
        ways = (((pointers * own).sum(1) + 1e-12).log() for own in (translated, evidence.copied))
        return (torch.stack([generated, *ways], 1) + self.gates.index_select(0, rows)).logsumexp(1)


def _linear(inputs: int, outputs: int, gain: float = 1, bias: bool = False) -> Linear:
    layer = Linear(inputs, outputs, bias)
    nn.init.normal_(layer.weight, std=gain * inputs**-0.5)
    return layer


def _norm(vectors: Tensor) -> Tensor:
    return functional.layer_norm(vectors, vectors.shape[-1:])


def _heads(vectors: Tensor) -> Tensor:
    return (
        torch.unflatten(vectors, 2, (HEADS, -1))
        .transpose(1, 2)
        .to(torch.float32, memory_format=torch.contiguous_format)
    )


def _product(left: Tensor, right: Tensor) -> Tensor:
    with torch.autocast(left.device.type, enabled=False):  # Many small shapes: see `layers.linear`.
        return left @ right


class _Dropout(nn.Dropout):
    """A sentence has one mask for all its places, which is far quicker to draw."""

    def forward(self, input: Tensor) -> Tensor:
        return input * super().forward(torch.ones_like(input[:, :1])) if self.training and self.p else input


class _Layer(nn.Module):
    def __init__(self, width: int, dropout: float, gain: float) -> None:
        super().__init__()
        self.output, self.dropout = _linear(width, width, gain), _Dropout(dropout)
        self.finish = nn.Sequential(_linear(width, 2 * width), nn.ReLU(), _linear(2 * width, width, 0.2))

    def after(self, vectors: Tensor, read: Tensor) -> Tensor:
        vectors = vectors.add(self.dropout(self.output(read)))
        return vectors.add(self.dropout(self.finish(_norm(vectors))))


class _EncoderLayer(_Layer):
    def __init__(self, width: int, dropout: float) -> None:
        super().__init__(width, dropout, 1)
        self.rightward, self.leftward = Lstm(width, width // 2), Lstm(width, width // 2)

    def forward(self, vectors: Tensor, lengths: Tensor) -> Tensor:
        both = both_ways(self.rightward, self.leftward, _norm(vectors).transpose(0, 1), lengths)
        return self.after(vectors, both.transpose(0, 1))


class _DecoderLayer(_Layer):
    def __init__(self, width: int, dropout: float) -> None:
        super().__init__(width, dropout, 0.5)
        self.query, self.trust = _linear(width, width), _linear(width, HEADS * _HINTS, 0.1, bias=True)

    def forward(self, vectors: Tensor, source: Source, hints: Tensor) -> tuple[Tensor, Tensor]:
        """Also give the attention."""
        scores = _product(_heads(self.query(normed := _norm(vectors))), source.keys.mT)
        trust = self.trust(normed).float().unflatten(2, (HEADS, _HINTS))
        scores = scores + _product(trust, hints).transpose(1, 2)
        weights = scores.masked_fill_(~source.inside[:, None], _NEVER).softmax(3)
        read = _product(weights, source.values).transpose(1, 2).to(vectors.dtype).flatten(2)
        return self.after(vectors, read), weights


class LexicalModel(nn.Module):
    def __init__(
        self, spellers: Sequence[Speller], lexicon: Lexicon, settings: TranslationShape, dropout: float
    ) -> None:
        super().__init__()
        self.spellers, self.lexicon, self.dropout, width = (
            spellers,
            lexicon,
            _Dropout(dropout),
            settings.width,
        )
        self.source_vectors, self.target_vectors = (
            WordVectors(len(one.forms), width, 0.25) for one in spellers
        )
        self.encoder = nn.ModuleList(_EncoderLayer(width, dropout) for _ in range(settings.layers))
        self.key, self.feedback = _linear(width, width), _linear(2 * width, width, 0.5)
        self.cell, self.cell_output = Lstm(width, width), _linear(width, width)
        self.decoder = nn.ModuleList(_DecoderLayer(width, dropout) for _ in range(settings.layers))
        self.output, self.gate = _linear(width, width), _linear(width, 3, 0.1, bias=True)
        self.sense_vectors = WordVectors(len(spellers[1].forms), _NARROW, 0.02)
        self.sense_query = _linear(width, _NARROW)
        self.softmax = UnigramSoftmax(spellers[1].vocabulary.commonest(settings.vocabulary))
        self._fixed: Normaliser | None = None

    def fix_outputs(self, kind: Callable[[Tensor, Tensor], Normaliser] = WholeSoftmax) -> None:
        """Once training is over, the softmax's vectors need be added up just once."""
        self._fixed = self._outputs(kind)

    @torch.no_grad()
    def _outputs(self, kind: Callable[[Tensor, Tensor], Normaliser] = WholeSoftmax) -> Normaliser:
        every = self.spellers[1].units(np.arange(len(self.softmax.prior)))
        return kind(self.target_vectors(every), self.softmax.prior)

    def generated(self, states: Tensor, rows: Indices, words: Indices) -> Tensor:
        """The log probability that the softmax gives each word, after the state in its row."""
        return self.softmax.exact(states, rows, words, self._fixed or self._outputs())

    def encode(self, words: Words, sentences: Sentences, is_counted: bool) -> Source:
        vectors = self.dropout(self._read(self.source_vectors(words.units[padded := sentences.padded()])))
        lengths = torch.as_tensor(sentences.lengths, device=vectors.device)
        for layer in self.encoder:
            vectors = layer(vectors, lengths)
        states = _norm(vectors)
        keys = _heads(self.key(states)) * (states.shape[2] / HEADS) ** -0.5
        inside = torch.arange(states.shape[1], device=vectors.device) <= lengths[:, None, None]
        senses, shares = self.lexicon.senses(words.numbers[padded], is_counted)
        vectors = self.sense_vectors(self.spellers[1].units(senses)).float().flatten(1, 2)
        return Source(states.float(), keys, _heads(states), inside, vectors, shares[:, None])

    def predict(
        self, source: Source, written: Tensor, last: Tensor, done: Tensor, recur: Callable[[Tensor], Tensor]
    ) -> Prediction:
        """From the vector of the word just written, where it is `linked`, and the sum of that so far."""
        done, vectors = done.clamp(max=1.5), self._read(written)
        left = (1 - done).relu() * source.inside
        left = left * (left.sum(2, keepdim=True) + 1).rsqrt() / 2
        read = _product(torch.stack([last, left], 2).flatten(1, 2), source.states).view(
            *vectors.shape[:2], -1
        )
        vectors = self.dropout(vectors) + self.dropout(self.feedback(read.to(vectors.dtype)))
        vectors = vectors + self.dropout(self.cell_output(recur(_norm(vectors))))

        near = functional.pad(last, (2, 2))
        hints = 3 * torch.stack(
            [done, last, near[..., 1:-3] + near[..., :-4] / 2, near[..., 3:-1] + near[..., 4:] / 2], 2
        )
        for layer in self.decoder:
            vectors, weights = layer(vectors, source, hints)
        vectors = _norm(vectors).flatten(0, 1)
        queries = self.sense_query(vectors).float().view(len(source.senses), -1, _NARROW)
        odds = (_product(queries, source.senses.mT) / 4).clamp(max=20).exp().view(*last.shape, SENSES)
        odds = functional.pad(odds, (0, 1), value=1) / (1 + ((odds - 1) * source.shares).sum(3, keepdim=True))
        states, gates = self.output(vectors) * (2 * vectors.shape[1] ** -0.5), self.gate(vectors).float()
        return Prediction(states, gates.log_softmax(1), weights[:, 0].flatten(0, 1), odds)

    def forward(
        self, sides: Sequence[Words], given: Sentences, predicted: Sentences, is_counted: bool
    ) -> Tensor:
        """The log probability of each word of each sentence, and of its end. It is 0 at padding."""
        source, target = self.encode(sides[0], given, is_counted), predicted.padded()
        evidence = self.lexicon(sides, given.padded()[:, None], target[..., None], is_counted)
        inside = np.arange(target.shape[1]) <= predicted.lengths[:, None]
        words = sides[1].numbers[target[inside]]
        sample = self.softmax.sample(words) if self.training else None
        candidates = sample.words if sample else words[:0]
        units = sides[1].units[np.roll(target, 1, 1).ravel()], self.spellers[1].units(candidates)
        written, vectors = self.target_vectors(np.vstack(units)).split(list(map(len, units)))
        last = functional.pad(evidence.linked, (0, 0, 1, -1))
        prediction = self.predict(
            source,
            written.unflatten(0, target.shape),
            last,
            last.cumsum(1),
            lambda inputs: self.cell(inputs.transpose(0, 1)).transpose(0, 1),
        )
        rows = torch.as_tensor(places := np.flatnonzero(inside), device=last.device)
        if sample:
            generated = self.softmax.sampled(prediction.states.index_select(0, rows), sample, vectors)
        else:
            generated = self.generated(prediction.states, places, words)
        own = Evidence(*(part.flatten(0, 1).index_select(0, rows) for part in evidence))
        scores = prediction.mixed(rows, generated, own)
        return scores.new_zeros(target.size).index_copy(0, rows, scores).view(target.shape)

    def _read(self, vectors: Tensor) -> Tensor:
        is_mixed = torch.is_autocast_enabled(vectors.device.type)
        return 2 * vectors.to(fast_dtype(vectors.device) if is_mixed else vectors.dtype)
