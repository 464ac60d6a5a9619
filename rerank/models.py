"""A folder of trained networks, and their scores for n-best lists and prefixes."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from threading import Lock

import numpy as np
import safetensors.numpy
import torch
from safetensors.torch import load

from f2s._native.decode import PrefixSearch
from f2s.decode.nbest import NBestList
from f2s.errors import UserError
from f2s.folders import Folder
from f2s.neural.device import choose_device, fast_dtype, running_on, scoring_memory
from f2s.neural.lexical import LexicalModel
from f2s.neural.lexicon import Lexicon
from f2s.neural.networks import LanguageModel, Network, TranslationModel
from f2s.neural.settings import DeviceName
from f2s.rerank.eight_bits import has_eight_bits, quantise
from f2s.rerank.manifest import Manifest, read_json, reading
from f2s.rerank.pretrained import Pretrained
from f2s.rerank.roles import Roles
from f2s.rerank.scorers import Round, Sources
from f2s.rerank.scoring import score_prefixes, score_sources, score_words
from f2s.rerank.search import reader_for, run_searches
from f2s.rerank.settings import LEXICON, MANIFEST, PRETRAINED, RERANKER, Role
from f2s.tune.metrics import Floats
from f2s.workers import Workers

CPU_NODES = 4096
"""How many states a network holds at once on a CPU."""
MAX_SCORED = 5000
"""The most words in a sentence. Attention takes memory for the square of it."""
SENTENCES = {"cpu": 16, "cuda": 64}
"""How many go through a network together."""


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
    """Several threads may use it at once."""

    def __init__(
        self,
        folder: Path,
        device: DeviceName = "auto",
        threads: int = 1,
        dtype: torch.dtype | None = None,
        unused: Collection[str] = (),
    ) -> None:
        """The default precision is a CPU's fastest, and float32 on a GPU, where cuDNN's LSTM needs it."""
        self.device, self.threads, self._alone = choose_device(device), threads, Lock()
        Folder(folder, RERANKER).open()
        with reading(folder / MANIFEST):
            self.manifest = manifest = Manifest.model_validate(read_json(folder / MANIFEST))
        self.in_eight_bits = not dtype and manifest.version > 1 and has_eight_bits(self.device)
        self._dtype = dtype or (torch.float32 if self.device.type == "cuda" else fast_dtype(self.device))
        roles, lexicon = [role for role in manifest.settings.models if role not in unused], None
        if manifest.version > 1 and set(roles) - {"lm"}:
            with reading(path := folder / LEXICON):
                sizes = len(manifest.source), len(manifest.target)
                lexicon = Lexicon(**safetensors.numpy.load(path.read_bytes()), sizes=sizes)
        self.roles = Roles(manifest, lexicon)
        self.networks: dict[str, Network | LexicalModel | Pretrained] = {
            role: self._load(role, folder / f"{role}.safetensors") for role in roles
        }
        if manifest.settings.pretrained and PRETRAINED not in unused:
            foreign = Pretrained(str(folder / PRETRAINED), manifest)
            self.networks[PRETRAINED] = foreign.to(self.device, self._dtype).eval()

    def _load(self, role: Role, path: Path) -> Network | LexicalModel:
        with reading(path), running_on(self.device, 1):
            network = self.roles.network(role)
            network.load_state_dict(load(path.read_bytes()))
            network.to(self.device, torch.float32 if self.in_eight_bits else self._dtype).eval()
            if self.in_eight_bits and not isinstance(network, TranslationModel):
                quantise(network)
            elif isinstance(network, LexicalModel):
                network.fix_outputs()
        return network

    @property
    def scorers(self) -> list[NetworkScorer]:
        return [NetworkScorer(self, name) for name in self.networks]

    @property
    def searchers(self) -> dict[str, LanguageModel | LexicalModel]:
        """The networks that can lead a search."""
        own = {name: self.networks.get(name) for name in ("lm", "forward")}
        return {name: one for name, one in own.items() if isinstance(one, LanguageModel | LexicalModel)}

    def score(self, name: str, sources: Sources, lists: Sequence[NBestList]) -> list[Floats]:
        """One network's natural log probability for each hypothesis of each list."""
        network = self.networks[name]
        lengths = [
            max(len(source), int(np.diff(nbest.offsets).max(initial=0)))
            for source, nbest in zip(sources, lists, strict=True)
        ]
        if max(lengths, default=0) > MAX_SCORED:
            raise UserError(f"a sentence has more words than the reranker's limit of {MAX_SCORED:,}")

        def score_group(group: list[int]) -> list[Floats]:
            given, own = [sources[at] for at in group], [lists[at] for at in group]
            nodes = self._nodes(max(lengths[at] for at in group))
            if not any(map(len, own)):
                scores = np.empty(0)
            elif isinstance(network, Pretrained):
                scores = network.score(given, own)
            elif not isinstance(network, LexicalModel):
                scores = score_words(network, self.roles, name, given, own, nodes)
            elif name == "inverse":
                scores = score_sources(network, given, own, nodes)
            else:
                own = [one.reversed() for one in own] if name == "backward" else own
                scores = score_prefixes(network, self.roles, given, own, nodes)
            return np.split(scores, np.cumsum(list(map(len, own)))[:-1])

        return self._in_groups(score_group, lengths, is_large=name == PRETRAINED)

    def search(
        self,
        weights: Mapping[str, float],
        length: float,
        sources: Sources,
        words: Sources,
        searches: Sequence[PrefixSearch],
    ) -> list[Floats]:
        """Run the searches, whose hypergraphs have these words, and give what `run_searches` does."""

        def search_group(group: list[int]) -> list[Floats]:
            given, own = ([texts[at] for at in group] for texts in (sources, words))
            readers = {
                reader_for(self.searchers[name], self.roles.common, given, own): weight
                for name, weight in weights.items()
            }
            return run_searches([searches[at] for at in group], own, readers, length)

        return self._in_groups(search_group, list(map(len, sources)))

    def _in_groups(
        self, job: Callable[[list[int]], list[Floats]], lengths: Sequence[int], is_large: bool = False
    ) -> list[Floats]:
        """Sentences of like length go together, on one thread, so no score depends on the thread count.

        A GPU takes one group at a time, and so does a large network, which uses all threads.
        """
        order, size = np.argsort(lengths, kind="stable"), SENTENCES[self.device.type]
        groups = [order[start : start + size].tolist() for start in range(0, len(order), size)]
        is_alone = is_large or self.device.type == "cuda"

        def run(group: list[int]) -> list[Floats]:
            turn = self._alone if is_alone else Lock()
            with turn, running_on(self.device, self.threads if is_alone else 1), torch.inference_mode():
                return job(group)

        workers = Workers(1 if is_alone or len(groups) < 2 else self.threads)
        found = [one for part in workers.map(run, groups) for one in part]
        return [found[at] for at in order.argsort()]

    def _nodes(self, longest: int) -> int:
        """How many states a network may hold. Each has a few floats for each word, unit and position."""
        if self.device.type == "cpu":
            return CPU_NODES
        settings = self.manifest.settings
        floats = 5 * settings.vocabulary + 32 * max(settings.hidden, settings.width) + 2000 + 80 * longest
        return max(scoring_memory(self.device) // (4 * floats), 1)
