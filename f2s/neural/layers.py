"""The parts of a network."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from f2s.neural.device import fast_dtype

HEADS = 4

State = tuple[Tensor, ...]
"""What a cell remembers, with a row for each sequence. The first part is its output.

A cell's step comes in parts, so that a trie can share them. `read` depends on the word alone, and `carry` on
the state alone. `step` joins their results, of which the second is None at the start and may be overwritten.
"""


def linear(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """torch's `linear`, with the rows padded to one of a few sizes.

    On a CPU, torch compiles a bfloat16 product for each new shape, which takes longer than running it.
    """
    rows = inputs.shape[:-1].numel()
    spare = -rows % max(16, 1 << max(rows.bit_length() - 5, 0))
    if inputs.is_cuda or not spare or fast_dtype(inputs.device) != torch.bfloat16:
        return functional.linear(inputs, weight, bias)
    padded = functional.pad(inputs.flatten(0, -2), (0, 0, 0, spare))
    return functional.linear(padded, weight, bias)[:rows].view(*inputs.shape[:-1], len(weight))


class Linear(nn.Linear):
    def forward(self, input: Tensor) -> Tensor:
        return linear(input, self.weight, self.bias)


class Embedding(nn.Embedding):
    """Stored small, which suits the softmax that shares it, and scaled up when looked up."""

    def reset_parameters(self) -> None:
        nn.init.normal_(self.weight, std=self.embedding_dim**-0.5)

    def forward(self, input: Tensor) -> Tensor:
        return super().forward(input).mul_(self.embedding_dim**0.5)


class Dropout(nn.Dropout):
    """Three times as fast as torch's on a CPU."""

    def forward(self, input: Tensor) -> Tensor:
        if input.is_cuda or not (self.training and self.p):
            return super().forward(input)
        return input * torch.rand(input.shape).ge_(self.p).div_(1 - self.p).to(input.dtype)


class Lstm(nn.Module):
    def __init__(self, inputs: int, hidden: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(inputs, hidden)

    def forward(self, inputs: Tensor) -> Tensor:
        """[time, sentence, input] to [time, sentence, hidden]."""
        return self.resume(inputs, ())[0]

    def resume(self, inputs: Tensor, state: State) -> tuple[Tensor, State]:
        """The same from where an earlier call left off, and the state at the end."""
        if not inputs.is_cuda:
            return self.lstm(inputs, state or None)  # type: ignore[no-any-return]
        # Autocast would give cuDNN float16, in which small gradients vanish, and copy the weights each time.
        with torch.autocast("cuda", enabled=False):
            return self.lstm(inputs.float(), state or None)  # type: ignore[no-any-return]

    def read(self, inputs: Tensor) -> Tensor:
        from_input, _, input_bias, hidden_bias = self.lstm.parameters()
        return linear(inputs, from_input, input_bias + hidden_bias)

    def carry(self, state: State) -> State:
        _, from_hidden, _, _ = self.lstm.parameters()
        return linear(state[0], from_hidden), state[1]

    def step(self, inputs: Tensor, carried: State | None) -> State:
        gates = carried[0].add_(inputs) if carried else inputs
        write, keep, new, show = gates.chunk(4, 1)
        memory = write.sigmoid() * new.tanh()
        if carried:
            memory.addcmul_(keep.sigmoid(), carried[1])
        return show.sigmoid() * memory.tanh(), memory


def both_ways(rightward: Lstm, leftward: Lstm, inputs: Tensor, lengths: Tensor) -> Tensor:
    """Read [time, sentence, input] in each direction, up to and with the END at each sentence's length."""
    positions = torch.arange(len(inputs), device=inputs.device)[:, None]
    mirrored = torch.where(positions > lengths, positions, lengths - positions)
    mirror = (mirrored * len(lengths) + torch.arange(len(lengths), device=inputs.device)).flatten()

    def reflected(vectors: Tensor) -> Tensor:
        return vectors.flatten(0, 1).index_select(0, mirror).view(vectors.shape)

    return torch.cat([rightward(inputs), reflected(leftward(reflected(inputs)))], 2)


class Elman(nn.Module):
    """The cell of Mikolov et al. (2010): sigmoid(word vector + W state)."""

    def __init__(self, hidden: int) -> None:
        super().__init__()
        self.recurrent = Linear(hidden, hidden, bias=False)

    def forward(self, inputs: Tensor) -> Tensor:
        states: list[State] = []
        for row in inputs:
            states.append(self.step(row, self.carry(states[-1]) if states else None))
        return torch.stack([output for (output,) in states])

    def read(self, inputs: Tensor) -> Tensor:
        return inputs

    def carry(self, state: State) -> State:
        return (self.recurrent(state[0]),)

    def step(self, inputs: Tensor, carried: State | None) -> State:
        return (carried[0].add_(inputs).sigmoid_() if carried else inputs.sigmoid(),)


Cell = Lstm | Elman


@dataclass(frozen=True)
class Memory:
    """Encoded source sentences."""

    keys: Tensor
    values: Tensor
    """Both [sentence, head, position, width / HEADS]."""
    mask: Tensor
    """[sentence, 1, 1, position]: minus infinity at padding, and otherwise 0."""

    @classmethod
    def of(cls, keys: Tensor, values: Tensor, lengths: Tensor) -> "Memory":
        """From vectors of [position, sentence, width]."""
        padding = torch.arange(len(keys), device=keys.device) > lengths[:, None]
        return cls(
            split_heads(keys), split_heads(values), torch.where(padding, -torch.inf, 0.0)[:, None, None]
        )

    def attend(self, queries: Tensor, sentences: slice = slice(None)) -> Tensor:
        """Take and return [query, sentence, width]."""
        with torch.autocast(queries.device.type, enabled=False):  # Many small shapes: see `linear`.
            heads = split_heads(queries)
            scores = heads @ self.keys[sentences].mT * heads.shape[3] ** -0.5 + self.mask[sentences]
            read: Tensor = scores.softmax(3) @ self.values[sentences]
        return read.permute(2, 0, 1, 3).flatten(2).to(queries.dtype)


def split_heads(vectors: Tensor) -> Tensor:
    """[position, sentence, width] to [sentence, head, position, width / HEADS], in single precision."""
    return torch.unflatten(vectors.float(), 2, (HEADS, -1)).permute(1, 2, 0, 3).contiguous()
