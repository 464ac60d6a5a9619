"""How each kind of network scores n-best lists. Each gives all the scores, holding about `nodes` states."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from f2s._native.decode import Hypergraph, PrefixSearch
from f2s.decode.nbest import NBestList
from f2s.neural.layouts import tries
from f2s.neural.lexical import LexicalModel
from f2s.neural.networks import Network
from f2s.neural.sentences import RESERVED, UNKNOWN, Indices, Sentences, batches
from f2s.neural.training import Examples, log_probabilities
from f2s.rerank.roles import Roles
from f2s.rerank.scorers import Sources
from f2s.rerank.search import reader_for, run_searches
from f2s.tune.metrics import Floats

TABLE = 1 << 21
"""How many words are sorted into tries at once."""


def score_prefixes(
    network: LexicalModel, roles: Roles, sources: Sources, lists: Sequence[NBestList], nodes: int
) -> Floats:
    """A list is a hypergraph, whose search keeps every prefix."""
    size = max(nodes // 8, 1)
    parts = [
        (source, nbest.chosen(np.arange(start, min(start + size, len(nbest)))))
        for source, nbest in zip(sources, lists, strict=True)
        for start in range(0, len(nbest), size)
    ]
    scores = []
    for run in batches(np.array([len(one) for _, one in parts]), nodes):
        given, own = zip(*parts[run], strict=True)
        searches = [PrefixSearch(Hypergraph(one.tokens, one.offsets), len(one), np.inf) for one in own]
        words = [one.words for one in own]
        run_searches(searches, words, {reader_for(network, roles.common, given, words): 1})
        for nbest, search in zip(own, searches, strict=True):
            found = search.found(len(nbest))
            known = dict(zip(_texts(found.tokens, found.offsets), found.scores, strict=True))
            scores += [known[text] for text in _texts(nbest.tokens, nbest.offsets)]
    return np.array(scores)


def score_sources(network: LexicalModel, sources: Sources, lists: Sequence[NBestList], nodes: int) -> Floats:
    """Each hypothesis is an input of its own, so there is nothing to share."""
    firsts = RESERVED + np.cumsum([0, *(len(nbest.words) for nbest in lists)])
    hypotheses = _hypotheses(
        lists, [first + nbest.tokens for first, nbest in zip(firsts, lists, strict=False)]
    )
    texts = [word for nbest in lists for word in nbest.words], list(chain.from_iterable(sources))
    sides = [speller(words) for speller, words in zip(network.spellers, texts, strict=True)]
    examples = Examples(hypotheses, Sentences.numbered(list(map(len, sources)))[_owners(lists)])
    scores = np.empty(len(hypotheses))
    for batch in examples.batches(nodes, np.arange(len(examples))):
        found = network(sides, examples.given[batch], examples.predicted[batch], is_counted=False)
        scores[batch] = found.sum(1).cpu().numpy()
    return scores


def score_words(
    network: Network, roles: Roles, role: str, sources: Sources, lists: Sequence[NBestList], nodes: int
) -> Floats:
    """By a network that knows only the commonest."""
    vocabulary, owners = roles.common, _owners(lists)
    hypotheses = _hypotheses(lists, [vocabulary.numbers(nbest.words)[nbest.tokens] for nbest in lists])
    examples = roles.examples(role, roles.manifest.source.encode(sources)[owners], hypotheses)
    unknown = hypotheses.count(UNKNOWN).astype(np.float64) * vocabulary.unknown_cost
    if role == "inverse":
        return np.asarray(log_probabilities(network, examples, nodes) - unknown)
    scores = np.empty(len(examples))
    firsts = np.searchsorted(owners, owners)  # A source goes by the number of its first hypothesis.
    step = max(TABLE // examples.sizes.max(initial=1), 1)
    for start in range(0, len(examples), step):
        run = slice(start, start + step)
        for held, trie in tries(examples.predicted[run], firsts[run], nodes, network.embedding.weight.device):
            scores[start + held] = trie.totals(network(trie, examples.given[trie.sources]))
    return scores - unknown


def _hypotheses(lists: Sequence[NBestList], tokens: Sequence[NDArray[np.int32]]) -> Sentences:
    return Sentences.packed(np.concatenate(tokens), np.concatenate([np.diff(one.offsets) for one in lists]))


def _owners(lists: Sequence[NBestList]) -> Indices:
    return np.repeat(np.arange(len(lists)), list(map(len, lists)))


def _texts(tokens: NDArray[np.int32], offsets: Indices) -> list[bytes]:
    return [part.tobytes() for part in np.split(tokens, offsets[1:-1])]
