"""Two ways to lay out sentences for one network: side by side for training, and as a trie for n-best lists.

A network has a state at each node, and each edge predicts one word from a node's state.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from f2s.neural.layers import Cell, Memory, State
from f2s.neural.sentences import END, Indices, Sentences


class Layout(ABC):
    inputs: Tensor
    """The words that the nodes read."""
    rows: Tensor
    words: Tensor
    """Each edge's node and word."""
    _inside: NDArray[np.bool_]
    _edges: Indices
    """Both [time, sentence]: whether a word is predicted there, END included, and by which edge."""

    @abstractmethod
    def recur(self, cell: Cell, inputs: Tensor) -> Tensor:
        """Run a cell along every sentence. Take a vector for each of `inputs`; give one for each node."""

    @abstractmethod
    def attend(self, memory: Memory, queries: Tensor) -> Tensor:
        """Let each node read its source sentence."""

    def totals(self, values: Tensor) -> NDArray[np.float64]:
        """Add up the edges' values for each sentence."""
        return np.sum(values.cpu().numpy()[self._edges], axis=0, dtype=np.float64, where=self._inside)  # type: ignore[no-any-return]


def _number(marked: NDArray[np.bool_]) -> Indices:
    """Number the marked cells row by row. Any other cell gets the number of the last one before it."""
    return np.cumsum(marked, dtype=np.int64).reshape(marked.shape) - 1


class Padded(Layout):
    """Nothing is shared. Sentence i reads source i."""

    def __init__(self, sentences: Sentences, device: torch.device) -> None:
        words = sentences.padded().T
        self._inside = np.arange(len(words))[:, None] <= sentences.lengths
        self._edges = _number(self._inside)
        self.inputs, self.rows, self.words = (
            torch.as_tensor(array, device=device)
            for array in (np.roll(words, 1, 0).ravel(), np.flatnonzero(self._inside), words[self._inside])
        )

    def recur(self, cell: Cell, inputs: Tensor) -> Tensor:
        return cell.forward(inputs.unflatten(0, self._inside.shape)).flatten(0, 1)

    def attend(self, memory: Memory, queries: Tensor) -> Tensor:
        return memory.attend(queries.unflatten(0, self._inside.shape)).flatten(0, 1)


class Trie(Layout):
    """A node for each different prefix of each source's hypotheses, in order of depth."""

    def __init__(self, table: Indices, lengths: Indices, device: torch.device) -> None:
        """`table` has a sorted row for each hypothesis: its source's number, then its padded words."""
        table = np.ascontiguousarray(table[:, : lengths.max() + 2].T)
        self.sources, readers = np.unique(table[0], return_inverse=True)
        """The source numbers that occur. A Memory must hold just these."""
        self._inside = np.arange(len(table) - 1)[:, None] <= lengths
        differs = _differs(table)
        new_node, new_edge = differs[:-1] & self._inside, differs[1:] & self._inside
        nodes, self._edges = _number(new_node), _number(new_edge)
        table[0] = END
        readers = np.broadcast_to(readers, nodes.shape)[new_node]
        self._nodes_by_depth = new_node.sum(axis=1).tolist()
        self._nodes_by_source = np.bincount(readers).tolist()
        inputs, input_of = np.unique(table[:-1][new_node], return_inverse=True)
        self.inputs, self._input_of, self.rows, self.words, self._by_source = (
            torch.as_tensor(array, device=device)
            for array in (
                inputs,
                input_of,
                nodes[new_edge],
                table[1:][new_edge],
                readers.argsort(kind="stable"),
            )
        )
        self._links = []
        """For each depth, the nodes above it that have children, and each node's parent among those."""
        for above, new in pairwise(new_node):
            link = np.unique(above.cumsum()[new] - 1, return_inverse=True)
            self._links.append([torch.as_tensor(array, device=device) for array in link])

    def recur(self, cell: Cell, inputs: Tensor) -> Tensor:
        inputs = cell.read(inputs)
        roots, *deeper = self._input_of.split(self._nodes_by_depth)
        state = cell.step(inputs.index_select(0, roots), None)
        outputs = [state[0]]
        for rows, (parents, parent_of) in zip(deeper, self._links, strict=True):
            carried = cell.carry(_select(state, parents))
            state = cell.step(inputs.index_select(0, rows), _select(carried, parent_of))
            outputs.append(state[0])
        return torch.cat(outputs)

    def attend(self, memory: Memory, queries: Tensor) -> Tensor:
        result = torch.empty_like(queries)
        for source, nodes in enumerate(self._by_source.split(self._nodes_by_source)):
            read = memory.attend(queries.index_select(0, nodes)[:, None], slice(source, source + 1))
            result.index_copy_(0, nodes, read[:, 0])
        return result


def _select(state: State, rows: Tensor) -> State:
    return tuple(part.index_select(0, rows) for part in state)


def _differs(table: Indices) -> NDArray[np.bool_]:
    """Whether each column differs from the one before it, in this row or above."""
    differs = np.ones(table.shape, bool)
    differs[:, 1:] = np.logical_or.accumulate(table[:, 1:] != table[:, :-1])
    return differs


def tries(
    hypotheses: Sentences, sources: Indices, nodes: int, device: torch.device
) -> Iterator[tuple[Indices, Trie]]:
    """Cut hypotheses, each with its source's number, into tries of about `nodes` nodes.

    Yield the places of the hypotheses that a trie holds, and the trie.
    """
    table = np.column_stack([sources, hypotheses.padded()])
    order = table.astype(np.int32).view(f"S{4 * table.shape[1]}")[:, 0].argsort(kind="stable")
    table, lengths = table[order], hypotheses.lengths[order]
    shared = (~_differs(table.T)).sum(axis=0)
    parts = np.cumsum(np.maximum(lengths + 1 - shared, 1)) // nodes
    for part in np.split(np.arange(len(order)), np.flatnonzero(np.diff(parts)) + 1):
        yield order[part], Trie(table[part], lengths[part], device)
