"""Answering a line with one that rhymes, and measuring the answers."""

import math
import os
import zlib
from collections.abc import Sequence
from itertools import compress
from pathlib import Path

import torch

from f2s._native.ngrams import Scorer
from f2s.neural.hub import extra, pretrained
from f2s.neural.sentences import RESERVED
from f2s.restyle.couplet.networks import FromScratch, Network, Pretrained
from f2s.restyle.couplet.rhymes import RhymeDictionary, lexicon_of, read_lexicon
from f2s.restyle.couplet.text import Pieces, bare, fingerprint, last_word, syllables, words_of
from f2s.restyle.couplet.writer import Line, Writer
from f2s.restyle.folder import RewritingModel
from f2s.restyle.settings import CoupletSettings, Method, Sampling
from f2s.restyle.system import Figures, System, percent
from f2s.restyle.texts import read_text
from f2s.text.lines import read_lines

TOKENIZER, CONFIG, SEEN, JUDGE = "tokenizer.json", "pretrained", "lines", "judge.bin"

MAX_WORDS = 20
"""Of a longer first line, only the end is read."""
MAX_RHYMES = 100
SYLLABLES = (4, 16)
_PER_SYLLABLE, _PER_FAULT = 0.15, 2
"""What a line loses, in mean log probability, for each syllable that it is off and for each of its faults."""


class Couplet(System):
    limit = 1000

    def __init__(
        self, folder: RewritingModel, device: torch.device, threads: int, method: Method, sampling: Sampling
    ) -> None:
        self.path, self.method, self.sampling = folder.path, method, sampling
        self.device, self.threads = device, threads
        settings, vocabulary = CoupletSettings.from_user(folder.manifest.settings), folder.manifest.vocabulary
        pieces = Pieces(extra("tokenizers").Tokenizer.from_file(str(self.path / TOKENIZER)))
        network: Network
        if settings.pretrained:
            config = pretrained("AutoConfig", str(self.path / CONFIG))
            network = Pretrained(
                extra("transformers").AutoModelForCausalLM.from_config(config, trust_remote_code=False)
            )
        else:
            network = FromScratch([1] * pieces.size, settings)
        folder.load_weights(network, device)
        self.counts = dict(zip(vocabulary.words, vocabulary.counts[RESERVED:], strict=True))
        self.writer = Writer(network, pieces, self.counts)
        paths = sorted(self.path.glob("lexicon-*.tsv"))
        self.dictionary = RhymeDictionary([lexicon_of(read_lexicon(path)) for path in paths])
        self.seen = set(read_lines(self.path / SEEN))

    def can_read(self, line: str) -> bool:
        return bool(words_of(line))

    def _rewrite(self, lines: Sequence[str]) -> list[str]:
        return list(map(self._answer, lines))

    def _answer(self, line: str) -> str:
        first, rhymes = [word[-40:] for word in words_of(line)[-MAX_WORDS:]], self._rhymes(last_word(line))
        length = sorted([syllables(line), *SYLLABLES])[1]
        if self.method == "forward":
            lines = self.writer.forward(first, rhymes, length)
        else:  # The seed depends on the line alone, and not on its neighbours.
            random = torch.Generator().manual_seed(zlib.crc32(line.encode(), self.sampling.seed))
            lines = self.writer.backward(first, rhymes, self.sampling, random)

        def worth(line: Line) -> float:
            misfit = abs(syllables(" ".join(line.words)) - length)
            return line.score - _PER_SYLLABLE * misfit - _PER_FAULT * self.writer.faults(line.words)

        new = [one for one in lines if fingerprint(one.words) not in self.seen]
        words = max(new, key=worth).words if new else rhymes[:1]
        while fingerprint(words) in self.seen:
            words = ["och", *words]
        text = " ".join(words) + "."
        return text[0].upper() + text[1:] if next(filter(str.isalpha, line), "").isupper() else text

    def _rhymes(self, word: str) -> list[str]:
        """The surest rhymes that there are. Of those, the commonest in the training text."""
        group = next(filter(None, self.dictionary.rhymes(word, self.counts)))
        used = sorted(filter(self.counts.__contains__, group), key=self.counts.__getitem__, reverse=True)
        return (used or group)[:MAX_RHYMES]

    def evaluate(self, path: Path, encoding: str = "utf-8") -> tuple[list[str], Figures]:
        firsts = read_text(path, "sv", encoding)
        seconds = list(self.rewrite(firsts, path))
        answered = list(map(self.can_read, firsts))
        return seconds, self.measure(list(compress(firsts, answered)), list(compress(seconds, answered)))

    def measure(self, firsts: Sequence[str], seconds: Sequence[str]) -> Figures:
        ends = list(zip(map(last_word, firsts), map(last_word, seconds), strict=True))
        judged = list(filter(None, (self.dictionary.verdicts(*pair) for pair in ends)))
        texts = [list(map(bare, words_of(line))) for line in seconds]
        logs = Scorer(os.fsencode(self.path / JUDGE)).score(list(map(" ".join, texts)))
        count = max(len(seconds), 1)
        return {
            "lines": len(seconds),
            "in_one_lexicon": len(judged),
            "rhyme_by_every_lexicon": percent(map(all, judged)),
            "rhyme_on_last_stress": percent(self.dictionary.rhyme(*pair) for pair in ends),
            "training_lines": sum(fingerprint(words) in self.seen for words in texts),
            "words": sum(map(len, texts)) / count,
            "syllables_off": sum(
                abs(syllables(one) - syllables(other)) for one, other in zip(firsts, seconds, strict=True)
            )
            / count,
            "perplexity": math.pow(10, -sum(logs) / (sum(map(len, texts)) + count)),
        }
