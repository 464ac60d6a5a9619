"""Beam search with a Rewriter."""

from collections.abc import Callable

import torch
from torch import Tensor

from f2s.neural.rewriter import Direction, Rewriter
from f2s.neural.sentences import END, UNKNOWN, Sentences

Constraint = Callable[[Tensor], Tensor]
"""Given [hypothesis, time] of words so far, which words may come next: in each of them, or in all."""


@torch.no_grad()
# In training too, since steps this small gain nothing from bfloat16.
@torch.autocast("cpu", enabled=False)  # type: ignore[untyped-decorator]
def search(
    network: Rewriter,
    given: Sentences,
    direction: Direction,
    beam: int = 1,
    constraint: Constraint | None = None,
) -> Sentences:
    """Without a constraint, no output is empty, or much longer than the direction leads one to expect."""
    was_training = network.training
    source = network.eval().encode(given, direction, beam)
    progress, device = network.start(source), source.words.device
    limits = (
        5
        + 3 * (torch.full_like(source.lengths, direction.length) if direction.length else source.lengths) // 2
    )
    scores = torch.full((len(given), beam), -torch.inf, device=device)
    scores[:, 0] = 0
    written = torch.full((len(given) * beam, 1), END, device=device)
    ended = torch.zeros(len(written), dtype=torch.bool, device=device)
    while not ended.all():
        prediction, progress = network.decode(source, written[:, -1][None], progress)
        steps = network.distribution(source, prediction)[0].clamp_(min=1e-30).log_()
        if constraint:
            steps = steps[:, : network.size].masked_fill_(~constraint(written[:, 1:]), -torch.inf)
        else:
            steps[:, [UNKNOWN, END] if progress.time == 1 else [UNKNOWN]] = -torch.inf
            steps[limits < progress.time, END + 1 :] = -torch.inf
        steps[ended] = -torch.inf
        steps[ended, END] = 0
        steps, choices = steps.topk(min(beam, steps.shape[1]))
        scores, kept = (scores.view(-1, 1) + steps).view(len(given), -1).topk(beam)
        rows = (kept // steps.shape[1] + beam * torch.arange(len(given), device=device)[:, None]).flatten()
        words = choices.view(len(given), -1).gather(1, kept).flatten()
        copies = source.words.gather(1, (words - network.size).clamp(min=0)[:, None])[:, 0]
        words = torch.where(words < network.size, words, copies)
        written, progress = torch.cat([written[rows], words[:, None]], 1), progress.select(rows)
        ended = (words == END) | scores.flatten().isinf()
    network.train(was_training)
    return Sentences.of([row[: row.index(END)] for row in written[::beam, 1:].tolist()])
