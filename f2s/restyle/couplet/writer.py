"""The two ways to write a line that ends in one of some given words."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor

from f2s.neural.sentences import Sentences
from f2s.restyle.couplet.networks import Network
from f2s.restyle.couplet.text import Pieces, bare, syllables
from f2s.restyle.settings import Method, Sampling

BEAM, SAMPLES, MAX_TOKENS = 8, 48, 40
_SLACK = 2
"""How many syllables a line may be off, for search to consider it."""


@dataclass(frozen=True)
class Line:
    words: list[str]
    score: float
    """The mean log probability of its tokens."""


def restricted(log_probabilities: Tensor, sampling: Sampling) -> tuple[Tensor, Tensor]:
    """Each row's weights and their tokens, after top-k, top-p and typical sampling (Meister et al. 2023)."""
    values, tokens = log_probabilities.topk(min(sampling.top_k, log_probabilities.shape[1]))
    shares = values.softmax(1)
    shares = shares * (shares.cumsum(1) - shares < sampling.top_p)
    shares /= shares.sum(1, keepdim=True)
    entropy = torch.special.entr(shares).sum(1, keepdim=True)
    order = (shares.log() + entropy).abs().argsort(dim=1, stable=True)
    shares, tokens = shares.gather(1, order), tokens.gather(1, order)
    return shares * (shares.cumsum(1) - shares < sampling.typical), tokens


class Writer:
    def __init__(self, network: Network, pieces: Pieces, known: Collection[str]) -> None:
        """`known` has the words of the training text, bare."""
        self.network, self.pieces, self.known = network, pieces, known

    def forward(self, first: Sequence[str], rhymes: Sequence[str], length: int) -> Iterator[Line]:
        """Beam search, with a branch at each step that ends in a rhyme. `length` is in syllables."""
        network, pieces = self.network, self.pieces
        endings = [[*pieces.of_word(word), pieces.end_of_line] for word in rhymes]
        openers, sizes = (
            network.tensor([ending[0] for ending in endings]),
            network.tensor(list(map(syllables, rhymes))),
        )
        following, past = self._start(first, "forward")
        # A guess at the cost of each ending, past its first token.
        rests = self._rests(past, [0] * len(endings), endings)
        hypotheses: list[list[int]] = [[]]
        scores = following.new_zeros(1)
        for step in range(MAX_TOKENS):
            texts = list(map(pieces.words, hypotheses))
            said = network.tensor([syllables(" ".join(words)) for words in texts])
            misfit = ((said[:, None] + sizes - length).abs() - _SLACK).clamp(min=0)
            opened = scores[:, None] + following[:, openers]
            if not misfit.all():
                best = (opened + rests - 100 * misfit).flatten().topk(min(BEAM, opened.numel())).indices
                rows, chosen = (best // len(endings)).tolist(), (best % len(endings)).tolist()
                totals = opened.flatten()[best] + self._rests(past, rows, [endings[n] for n in chosen])
                for row, n, total in zip(rows, chosen, totals.tolist(), strict=True):
                    yield Line([*texts[row], rhymes[n]], total / (step + len(endings[n])))

            following[:, [pieces.end_of_line, *pieces.starts.values()]] = -torch.inf
            following[said >= length + _SLACK] = -torch.inf
            values, places = (scores[:, None] + following).flatten().topk(4 * BEAM)
            options = [divmod(place, following.shape[1]) for place in places[values.isfinite()].tolist()]
            kept = [
                n for n, (row, token) in enumerate(options) if self._may_go_on([*hypotheses[row], token])
            ][:BEAM]
            if not kept:
                return
            hypotheses, scores = [[*hypotheses[options[n][0]], options[n][1]] for n in kept], values[kept]
            past = network.select(past, network.tensor([options[n][0] for n in kept]))
            following, past = self._step([tokens[-1] for tokens in hypotheses], past)

    def backward(
        self, first: Sequence[str], rhymes: Sequence[str], sampling: Sampling, random: torch.Generator
    ) -> Iterator[Line]:
        """Draw rhymes as the model of reversed lines likes them, and sample the rest of a line from each."""
        network, pieces = self.network, self.pieces
        following, past = self._start(first, "backward")
        starts = list(map(pieces.of_word, rhymes))
        chances = following[0, [start[0] for start in starts]]
        if max(map(len, starts)) > 1:
            chances = chances + self._rests(past, [0] * len(starts), starts)
        drawn = torch.multinomial(
            chances.softmax(0).cpu(), SAMPLES, replacement=True, generator=random
        ).tolist()
        lines: list[tuple[int, list[int], float]] = [(n, [], 0.0) for n in drawn]
        rows = [0] * SAMPLES
        for step in range(max(map(len, starts)) + MAX_TOKENS):
            following, past = following[rows], network.select(past, network.tensor(rows))
            following[:, list(pieces.starts.values())] = -torch.inf
            weights, tokens = restricted(following.cpu(), sampling)
            samples = tokens.gather(1, torch.multinomial(weights, 1, generator=random))[:, 0].tolist()
            samples = [
                starts[n][step] if step < len(starts[n]) else token
                for (n, _, _), token in zip(lines, samples, strict=True)
            ]
            values = following[range(len(lines)), samples].tolist()
            lines = [
                (n, [*said, token], score + value)
                for (n, said, score), token, value in zip(lines, samples, values, strict=True)
            ]
            rows = [row for row, token in enumerate(samples) if token != pieces.end_of_line]
            for n, said, score in lines:
                if said[-1] == pieces.end_of_line:
                    yield Line(
                        [*reversed(pieces.words(said[len(starts[n]) : -1])), rhymes[n]], score / len(said)
                    )
            if not rows:
                return
            lines = [lines[row] for row in rows]
            following, past = self._step(samples, past)

    def faults(self, words: Sequence[str]) -> int:
        """Words that the training text lacks, as likely made up, and words or pairs said twice."""
        plain = list(map(bare, words))
        pairs = list(pairwise(plain))
        stutters = len(pairs) - len({pair for pair in pairs if pair[0] != pair[1]})
        return stutters + sum(word not in self.known for word in plain)

    def _may_go_on(self, tokens: list[int]) -> bool:
        return not self.faults(self.pieces.words(tokens)[:-1])

    def _start(self, first: Sequence[str], method: Method) -> tuple[Tensor, Any]:
        states, past = self.network.read(self.network.tensor(self.pieces.encode([first], method))[:, None])
        return self.network.distribution(states[-1]), past

    def _step(self, tokens: list[int], past: Any) -> tuple[Tensor, Any]:
        states, past = self.network.read(self.network.tensor([tokens]), past)
        return self.network.distribution(states[0]), past

    def _rests(self, past: Any, rows: list[int], endings: Sequence[Sequence[int]]) -> Tensor:
        """The log probability of each ending after its first token, following one of the past's rows."""
        return self.network.forward(
            Sentences.of(endings), self.network.select(past, self.network.tensor(rows))
        )
