"""A folder of trained networks, and their scores for n-best lists and prefixes."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
import safetensors.numpy
import torch
from numpy.typing import NDArray
from safetensors.torch import load

from f2s._native.decode import Hypergraph, PrefixSearch
from f2s.decode.nbest import NBestList
from f2s.errors import UserError
from f2s.folders import Folder
from f2s.neural.device import choose_device, fast_dtype, running_on, scoring_memory
from f2s.neural.layers import Linear
from f2s.neural.layouts import tries
from f2s.neural.lexical import LexicalModel
from f2s.neural.lexicon import Lexicon
from f2s.neural.networks import LanguageModel, Network
from f2s.neural.readers import LanguageReader, LexicalReader, Reader, Step
from f2s.neural.sentences import END, RESERVED, UNKNOWN, Indices, Sentences, batches
from f2s.neural.settings import DeviceName
from f2s.neural.training import Examples, log_probabilities
from f2s.rerank.manifest import Manifest, read_json, reading
from f2s.rerank.pretrained import Pretrained
from f2s.rerank.roles import Roles
from f2s.rerank.scorers import Round, Sources
from f2s.rerank.search import run_searches
from f2s.rerank.settings import LEXICON, MANIFEST, PRETRAINED, RERANKER
from f2s.tune.metrics import Floats

CPU_NODES = 4096
"""How many states a network holds at once on a CPU."""
TABLE = 1 << 21
"""How many words are sorted into tries at once."""
MAX_SCORED = 5000
"""The most words in a sentence. Attention takes memory for the square of it."""
_SENTENCES = 64
"""The most that are searched together."""


@dataclass(frozen=True)
class NetworkScorer:
    models: "Models"
    name: str

    @property
    def round(self) -> Round:
        return "lm" if self.name == "lm" else "forward" if self.name == "forward" else "all"

    def score(self, sources: Sources, lists: Sequence[NBestList]) -> list[Floats]:
        return self.models.score(self.name, sources, lists)


class Models:
    def __init__(
        self,
        folder: Path,
        device: DeviceName = "auto",
        threads: int = 1,
        dtype: torch.dtype | None = None,
        unused: Collection[str] = (),
    ) -> None:
        """The default precision is a CPU's fastest, and float32 on a GPU, where cuDNN's LSTM needs it."""
        self.device, self.threads = choose_device(device), threads
        dtype = dtype or (torch.float32 if self.device.type == "cuda" else fast_dtype(self.device))
        Folder(folder, RERANKER).open()
        with reading(folder / MANIFEST):
            self.manifest = manifest = Manifest.model_validate(read_json(folder / MANIFEST))
        roles, lexicon = [role for role in manifest.settings.models if role not in unused], None
        if manifest.version > 1 and set(roles) - {"lm"}:
            with reading(path := folder / LEXICON):
                sizes = len(manifest.source), len(manifest.target)
                lexicon = Lexicon(**safetensors.numpy.load(path.read_bytes()), sizes=sizes)
        self.roles = Roles(manifest, lexicon)
        self.networks: dict[str, Network | LexicalModel | Pretrained] = {}
        for role in roles:
            with reading(path := folder / f"{role}.safetensors"), running_on(self.device, threads):
                network = self.roles.network(role)
                network.load_state_dict(load(path.read_bytes()))
                self.networks[role] = network.to(self.device, dtype).eval()
                for layer in network.modules():
                    if isinstance(layer, Linear):  # Stored by columns, it is multiplied a sixth faster.
                        layer.weight.data = layer.weight.T.contiguous().T
        if manifest.settings.pretrained and PRETRAINED not in unused:
            self.networks[PRETRAINED] = (
                Pretrained(str(folder / PRETRAINED), manifest).to(self.device, dtype).eval()
            )

    @property
    def scorers(self) -> list[NetworkScorer]:
        return [NetworkScorer(self, name) for name in self.networks]

    @property
    def searchers(self) -> list[str]:
        """The networks that can lead a search."""
        return [
            name
            for name in ("lm", "forward")
            if isinstance(self.networks.get(name), LanguageModel | LexicalModel)
        ]

    def score(self, name: str, sources: Sources, lists: Sequence[NBestList]) -> list[Floats]:
        """One network's natural log probability for each hypothesis of each list."""
        sizes, network = [len(nbest) for nbest in lists], self.networks[name]
        if not any(sizes):
            return [np.empty(0)] * len(lists)
        longest = max(*map(len, sources), *(int(np.diff(nbest.offsets).max(initial=0)) for nbest in lists))
        if longest > MAX_SCORED:
            raise UserError(f"a sentence has more words than the reranker's limit of {MAX_SCORED:,}")
        with running_on(self.device, self.threads), torch.inference_mode():
            if isinstance(network, Pretrained):
                scores = network.score(sources, lists)
            elif not isinstance(network, LexicalModel):
                scores = self._score_words(network, name, sources, lists, self._nodes(name, longest))
            elif name == "inverse":
                scores = self._score_sources(network, sources, lists, self._nodes(name, longest))
            else:
                scores = self._score_prefixes(name, sources, lists, self._nodes(name, longest))
        return np.split(scores, np.cumsum(sizes)[:-1])

    def search(
        self,
        weights: Mapping[str, float],
        sources: Sources,
        words: Sequence[Sequence[str]],
        searches: Sequence[PrefixSearch],
    ) -> None:
        """Run the searches, whose hypergraphs have these words. `weights` are of networks and `length`."""
        with running_on(self.device, self.threads), torch.inference_mode():
            readers = {name: self._reader(name, sources, words) for name in weights if name != "length"}

            def gains(step: Step, prefixes: Indices, following: Indices) -> NDArray[np.float32]:
                total: NDArray[np.float32] = (following != END) * np.float32(weights.get("length", 0))
                for name, reader in readers.items():
                    reader.read(step)
                    total += weights[name] * reader.score(prefixes, following).cpu().numpy()
                return total

            run_searches(searches, list(map(len, words)), gains)

    def _reader(self, name: str, sources: Sources, words: Sequence[Sequence[str]]) -> Reader:
        network, every = self.networks[name], list(chain.from_iterable(words))
        if isinstance(network, LanguageModel):
            numbers = np.array([END, UNKNOWN, *self.roles.common.numbers(every)], np.int64)
            return LanguageReader(network, self.roles.common, numbers)
        assert isinstance(network, LexicalModel)
        sides = network.spellers[0](list(chain.from_iterable(sources))), network.spellers[1](every)
        owners = np.repeat([0, *range(len(words))], [RESERVED, *map(len, words)])
        return LexicalReader(network, sides, _numbered(sources), owners)

    def _nodes(self, name: str, longest: int) -> int:
        """How many states a network may hold. Each has a few floats for each word, unit and position."""
        if self.device.type == "cpu":
            return CPU_NODES
        settings = self.manifest.settings
        floats = 5 * settings.vocabulary + 32 * max(settings.hidden, settings.width) + 2000 + 80 * longest
        return max(scoring_memory(self.device) // (4 * floats), 1)

    def _score_prefixes(self, name: str, sources: Sources, lists: Sequence[NBestList], nodes: int) -> Floats:
        """A list is a hypergraph, whose search keeps every prefix."""
        size = max(nodes // 8, 1)
        parts = [
            (source, nbest.chosen(np.arange(start, min(start + size, len(nbest)))))
            for source, nbest in zip(sources, lists, strict=True)
            for start in range(0, len(nbest), size)
        ]
        scores = []
        for run in batches(np.array([max(len(one), nodes // _SENTENCES) for _, one in parts]), nodes):
            given, own = zip(*parts[run], strict=True)
            own = tuple(one.reversed() for one in own) if name == "backward" else own
            searches = [PrefixSearch(Hypergraph(one.tokens, one.offsets), len(one), np.inf) for one in own]
            self.search({name: 1}, given, [one.words for one in own], searches)
            for nbest, search in zip(own, searches, strict=True):
                found = search.found(len(nbest))
                known = dict(zip(_texts(found.tokens, found.offsets), found.scores, strict=True))
                scores += [known[text] for text in _texts(nbest.tokens, nbest.offsets)]
        return np.array(scores)

    def _score_sources(
        self, network: LexicalModel, sources: Sources, lists: Sequence[NBestList], nodes: int
    ) -> Floats:
        """Each hypothesis is an input of its own, so there is nothing to share."""
        firsts = RESERVED + np.cumsum([0, *(len(nbest.words) for nbest in lists)])
        hypotheses = _hypotheses(
            lists, [first + nbest.tokens for first, nbest in zip(firsts, lists, strict=False)]
        )
        texts = [word for nbest in lists for word in nbest.words], list(chain.from_iterable(sources))
        sides = [speller(words) for speller, words in zip(network.spellers, texts, strict=True)]
        examples, scores = Examples(hypotheses, _numbered(sources)[_owners(lists)]), np.empty(len(hypotheses))
        for batch in examples.batches(nodes, np.arange(len(examples))):
            found = network(sides, examples.given[batch], examples.predicted[batch], is_counted=False)
            scores[batch] = found.sum(1).cpu().numpy()
        return scores

    def _score_words(
        self, network: Network, role: str, sources: Sources, lists: Sequence[NBestList], nodes: int
    ) -> Floats:
        """By a network that knows only the commonest."""
        vocabulary, owners = self.roles.common, _owners(lists)
        hypotheses = _hypotheses(lists, [vocabulary.numbers(nbest.words)[nbest.tokens] for nbest in lists])
        examples = self.roles.examples(role, self.manifest.source.encode(sources)[owners], hypotheses)
        unknown = hypotheses.count(UNKNOWN).astype(np.float64) * vocabulary.unknown_cost
        if role == "inverse":
            return np.asarray(log_probabilities(network, examples, nodes) - unknown)
        scores = np.empty(len(examples))
        firsts = np.searchsorted(owners, owners)  # A source goes by the number of its first hypothesis.
        step = max(TABLE // examples.sizes.max(initial=1), 1)
        for start in range(0, len(examples), step):
            run = slice(start, start + step)
            for held, trie in tries(examples.predicted[run], firsts[run], nodes, self.device):
                scores[start + held] = trie.totals(network(trie, examples.given[trie.sources]))
        return scores - unknown


def _numbered(sources: Sources) -> Sentences:
    """Each token is a word of its own."""
    lengths = list(map(len, sources))
    return Sentences.packed(np.arange(RESERVED, RESERVED + sum(lengths), dtype=np.int32), lengths)


def _hypotheses(lists: Sequence[NBestList], tokens: Sequence[NDArray[np.int32]]) -> Sentences:
    return Sentences.packed(
        np.concatenate(tokens), np.concatenate([np.diff(nbest.offsets) for nbest in lists])
    )


def _owners(lists: Sequence[NBestList]) -> Indices:
    return np.repeat(np.arange(len(lists)), list(map(len, lists)))


def _texts(tokens: NDArray[np.int32], offsets: Indices) -> list[bytes]:
    return [part.tobytes() for part in np.split(tokens, offsets[1:-1])]
