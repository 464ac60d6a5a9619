"""Attention for copying. It is told where copying left off, which a small corpus would not teach it."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from f2s.neural.layers import Linear
from f2s.neural.sentences import END

_LOOKS = (0, 1, 2, 3, 4, -2, -3, -4, 5, 6, 7, 8)
"""Where the word just written is looked for in the input, from the cursor, and in what order."""
_REACH, _MISSES = 12, 4
_SCALE = 4
"""The tables of biases are stored this much smaller, so that they learn faster."""


@dataclass(frozen=True)
class Cursor:
    place: Tensor
    """The position in the input after the last word that the output shared with it."""
    misses: Tensor
    """How many words have been written since."""

    def after(self, written: Tensor, words: Tensor, looks: Tensor) -> "Cursor":
        """Given a word for each sentence, the input's words as [sentence, position], and `Pointer.looks`."""
        places = (self.place[:, None] + looks).clamp(0, words.shape[1] - 1)
        matches = (words.gather(1, places) == written[:, None]) & (written != END)[:, None]
        found, first = matches.max(1)
        return Cursor(
            torch.where(found, places.gather(1, first[:, None])[:, 0] + 1, self.place),
            torch.where(found, 0, self.misses + (written != END)),
        )


class Pointer(nn.Module):
    looks: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("looks", torch.tensor(_LOOKS), persistent=False)
        self.query, self.key = Linear(width, width), Linear(width, width, bias=False)
        offsets = torch.arange(-_REACH, _REACH + 1.0)
        near_cursor = torch.stack([-(offsets - misses).abs().clamp(max=3) for misses in range(_MISSES)])
        self.cursor_embedding = nn.Parameter(near_cursor / _SCALE)
        self.pace_embedding = nn.Parameter(-0.1 * offsets.abs() / _SCALE)

    def forward(self, states: Tensor, keys: Tensor, mask: Tensor, cursor: Cursor, due: Tensor) -> Tensor:
        """Log probabilities of the input's positions, as [time, sentence, position].

        `keys` are [sentence, position, width], and `mask` is [sentence, position]. The cursor and `due`,
        the position that an even pace would have reached, are [time, sentence].
        """
        queries = self.query(states).float()
        with torch.autocast(states.device.type, enabled=False):
            scores = (queries.transpose(0, 1) @ keys.mT).transpose(0, 1) * keys.shape[2] ** -0.5
        places = torch.arange(keys.shape[1], device=keys.device)
        from_cursor = (places - cursor.place[..., None]).clamp(-_REACH, _REACH) + _REACH
        from_cursor += cursor.misses.clamp(max=_MISSES - 1)[..., None] * (2 * _REACH + 1)
        from_due = ((places - due[..., None]) // 2).clamp(-_REACH, _REACH) + _REACH
        biases = _look_up(self.cursor_embedding, from_cursor) + _look_up(self.pace_embedding, from_due)
        return torch.log_softmax(scores + _SCALE * biases + mask, 2)


def _look_up(table: Tensor, cells: Tensor) -> Tensor:
    """Unlike plain indexing, its gradient is the same on every run."""
    return table.flatten().index_select(0, cells.flatten()).view(cells.shape)
