"""Beam search by networks over the decoder's hypergraphs, several sentences at once."""

from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np

from f2s._native.decode import PrefixSearch
from f2s.neural.lexical import LexicalModel
from f2s.neural.networks import LanguageModel
from f2s.neural.readers import LanguageReader, LexicalReader, Reader, Step
from f2s.neural.sentences import END, RESERVED, UNKNOWN, Sentences, Vocabulary
from f2s.rerank.scorers import Sources
from f2s.tune.metrics import Floats


def reader_for(
    network: LanguageModel | LexicalModel, common: Vocabulary, sources: Sources, words: Sources
) -> Reader:
    """`words` are those of each source's hypergraph, and `common` those that a language model knows."""
    every = list(chain.from_iterable(words))
    if isinstance(network, LanguageModel):
        return LanguageReader(network, common, np.array([END, UNKNOWN, *common.numbers(every)], np.int64))
    sides = network.spellers[0](list(chain.from_iterable(sources))), network.spellers[1](every)
    owners = np.repeat([0, *range(len(words))], [RESERVED, *map(len, words)])
    return LexicalReader(network, sides, Sentences.numbered(list(map(len, sources))), owners)


def run_searches(
    searches: Sequence[PrefixSearch], words: Sources, readers: Mapping[Reader, float], length: float = 0
) -> list[Floats]:
    """Each reader has a weight, and so has the length.

    For each search, give a row for each translation in the order of their ends, and a column for each reader.
    """
    sizes, weights = list(map(len, words)), np.array(list(readers.values()))
    firsts = RESERVED + np.cumsum(sizes) - sizes
    step = Step(np.arange(len(searches)), *np.full((2, len(searches), 1), END))
    totals, owners, ended = np.zeros((len(searches), len(readers))), [], []
    while len(step.sentences):
        live, width = [searches[at] for at in step.sentences], step.words.shape[1]
        own = [search.words for search in live]
        counts, local = np.array(list(map(len, own))), np.concatenate(own)
        rows = np.arange(len(live)).repeat(counts)
        prefixes = np.concatenate([one.prefixes for one in live]) + width * rows
        following = np.where(local < 0, END, local + firsts[step.sentences[rows]])
        for reader in readers:
            reader.read(step)
        scores = np.column_stack([reader.score(prefixes, following).cpu().numpy() for reader in readers])
        gains, totals = (scores * weights).sum(1) + length * (local >= 0), totals[prefixes] + scores
        owners.append(step.sentences[rows[local < 0]])
        ended.append(totals[local < 0])
        taken = [
            start + search.advance(gains[start : start + count])
            for search, start, count in zip(live, counts.cumsum() - counts, counts, strict=True)
        ]
        lengths = np.array(list(map(len, taken)))
        ways = np.zeros((np.count_nonzero(lengths), lengths.max()), np.int64)
        ways[np.arange(lengths.max()) < lengths[lengths > 0, None]] = np.concatenate(taken)
        step, totals = (
            Step(step.sentences[lengths > 0], prefixes[ways], following[ways]),
            totals[ways.ravel()],
        )
    sentences, totals = np.concatenate(owners), np.concatenate(ended)
    return [totals[sentences == at] for at in range(len(searches))]
