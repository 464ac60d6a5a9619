"""An encoder-decoder between two styles of one language, which can copy from its input.

A word's number may lie beyond the vocabulary. Such a word is read as UNKNOWN, but can still be copied.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from f2s.neural.blocks import DecoderBlock, EncoderBlock, Past, positions, select
from f2s.neural.encoder_decoder import EncoderDecoder
from f2s.neural.layers import Embedding, Linear, Memory, linear
from f2s.neural.pointer import Cursor, Pointer
from f2s.neural.sentences import UNKNOWN, Sentences
from f2s.neural.settings import StackShape

_NEVER = -1e4


@dataclass(frozen=True)
class Direction:
    source: int
    target: int
    """The two styles, each 0 or 1."""
    length: int | None = None
    """About how long the output will be. The default is as long as the input."""


@dataclass(frozen=True)
class Source:
    """Encoded inputs, with a row for each hypothesis."""

    direction: Direction
    words: Tensor
    lengths: Tensor
    memory: Memory
    values: Tensor
    keys: Tensor


@dataclass(frozen=True)
class Progress:
    """How far the decoder has come."""

    time: int
    cursor: Cursor
    pasts: list[Past]

    def select(self, rows: Tensor) -> "Progress":
        cursor = Cursor(self.cursor.place[rows], self.cursor.misses[rows])
        return Progress(self.time, cursor, select(self.pasts, rows))


@dataclass(frozen=True)
class Prediction:
    """For each time and sentence: a state for the softmax, and the logs of two shares that add up to 1."""

    states: Tensor
    generated: Tensor
    copied: Tensor
    """By position in the input."""


class Rewriter(EncoderDecoder):
    def __init__(self, counts: list[int], settings: StackShape, private_layers: int = 0) -> None:
        super().__init__(counts, width := settings.width, settings.dropout)
        self.size, self.style_embedding = len(counts), Embedding(2, width)
        copies = [2 if depth < private_layers else 1 for depth in range(settings.layers)]
        self.encoder = nn.ModuleList(nn.ModuleList(EncoderBlock(settings) for _ in range(n)) for n in copies)
        self.decoder = nn.ModuleList(
            nn.ModuleList(DecoderBlock(settings, reads_source=True) for _ in range(n))
            for n in reversed(copies)
        )
        self.encoded, self.decoded = nn.LayerNorm(width), nn.LayerNorm(width)
        self.key, self.at_cursor = Linear(width, width, bias=False), Linear(width, width)
        self.pointer, self.gate = Pointer(width), Linear(width, 1)

    def encode(self, sentences: Sentences, direction: Direction, copies: int = 1) -> Source:
        words, lengths = self.tensors(sentences)
        vectors = self._embed(words.T, direction.target, 0)
        for block in _blocks(self.encoder, direction.source):
            vectors = block(vectors, lengths)
        values = self.encoded(vectors).repeat_interleave(copies, 1)
        words, lengths = words.repeat_interleave(copies, 0), lengths.repeat_interleave(copies)
        by_sentence = (
            part.transpose(0, 1).float().contiguous() for part in (values, self.pointer.key(values))
        )
        return Source(direction, words, lengths, Memory.of(self.key(values), values, lengths), *by_sentence)

    def start(self, source: Source) -> Progress:
        zeros = torch.zeros_like(source.lengths)
        return Progress(0, Cursor(zeros, zeros), [()] * len(self.decoder))

    def decode(self, source: Source, written: Tensor, progress: Progress) -> tuple[Prediction, Progress]:
        """Read words of [time, sentence], and predict the one after each. An output's first word is END."""
        steps = [progress.cursor]
        for row in written:
            steps.append(steps[-1].after(row, source.words, self.pointer.looks))
        cursor = Cursor(
            torch.stack([one.place for one in steps[1:]]), torch.stack([one.misses for one in steps[1:]])
        )
        sentences, width = source.words.shape
        places = cursor.place + width * torch.arange(sentences, device=written.device)
        upcoming = functional.embedding(places, source.values.flatten(0, 1))

        vectors = self._embed(written, source.direction.target, progress.time) + self.at_cursor(upcoming)
        pasts = []
        for block, past in zip(_blocks(self.decoder, source.direction.target), progress.pasts, strict=True):
            vectors, past = block(vectors, past, source.memory)
            pasts.append(past)
        vectors = self.decoded(vectors)

        times = progress.time + torch.arange(len(written), device=written.device)[:, None]
        due = times * source.lengths // (source.direction.length or source.lengths.clamp(min=1))
        pointed = self.pointer(vectors, source.keys, source.memory.mask[:, 0, 0], cursor, due)
        with torch.autocast(written.device.type, enabled=False):
            read = (pointed.exp().transpose(0, 1) @ source.values).transpose(0, 1)
        states = self.joined(vectors, read)
        gate = self.gate(states).float()
        copied = (pointed + functional.logsigmoid(-gate)).clamp(min=_NEVER)
        prediction = Prediction(self.dropout(states), functional.logsigmoid(gate)[..., 0], copied)
        return prediction, Progress(progress.time + len(written), steps[-1], pasts)

    def follow(self, given: Sentences, outputs: Sentences, direction: Direction) -> tuple[Source, Prediction]:
        """The predictions along outputs that are already known."""
        source = self.encode(given, direction)
        return source, self.decode(source, self.tensors(outputs)[0].T.roll(1, 0), self.start(source))[0]

    def forward(self, given: Sentences, outputs: Sentences, direction: Direction) -> Tensor:
        """The log probability of each output."""
        source, prediction = self.follow(given, outputs, direction)
        words, lengths = self.tensors(outputs)
        inside = torch.arange(words.shape[1], device=words.device)[:, None] <= lengths
        rows, wanted = inside.flatten().nonzero()[:, 0], words.T[inside]
        matches = (source.words == words.T[..., None])[inside]
        generated = self.log_probabilities(prediction.states.flatten(0, 1), rows, self._known(wanted))
        generated = (generated + prediction.generated[inside]).masked_fill(
            (wanted >= self.size) & matches.any(1), _NEVER
        )
        ways = torch.cat([generated[:, None], prediction.copied[inside].masked_fill(~matches, _NEVER)], 1)
        return ways.new_zeros(inside.shape).masked_scatter(inside, ways.logsumexp(1)).sum(0)

    def distribution(self, source: Source, prediction: Prediction) -> Tensor:
        """Probabilities of the vocabulary's words and then, by position, of the input's other words."""
        logits = linear(prediction.states, self.embedding.weight, self.softmax.bias).float()
        generated = logits.softmax(2) * prediction.generated.exp()[..., None]
        firsts = (source.words[:, :, None] == source.words[:, None]).max(2).indices
        slots = torch.where(source.words < self.size, source.words, self.size + firsts)
        copied = prediction.copied.exp()
        return functional.pad(generated, (0, slots.shape[1])).scatter_add_(2, slots.expand_as(copied), copied)

    def _known(self, words: Tensor) -> Tensor:
        return words.masked_fill(words >= self.size, UNKNOWN)

    def _embed(self, words: Tensor, style: int, start: int) -> Tensor:
        vectors = self.embedding(self._known(words)) + 0.5 * self.style_embedding(words.new_full((), style))
        return self.dropout.forward(vectors + 0.5 * positions(start, vectors))


def _blocks(stack: nn.ModuleList, style: int) -> list[nn.Module]:
    """At each depth there is one block that the styles share, or one for each."""
    depths = [list(depth.children()) for depth in stack]
    return [blocks[style % len(blocks)] for blocks in depths]
