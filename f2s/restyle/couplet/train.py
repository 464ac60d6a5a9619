"""One language model for both directions: first on prose, and then on pairs of lines of verse."""

from collections.abc import Callable, Sequence
from itertools import chain, pairwise
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from f2s.errors import UserError
from f2s.lm.estimate import train_lm
from f2s.lm.settings import LMSettings
from f2s.neural.hub import pretrained
from f2s.neural.sentences import Sentences, Vocabulary
from f2s.neural.training import LOSS_SCALE
from f2s.restyle.couplet.model import CONFIG, JUDGE, MAX_WORDS, SEEN, TOKENIZER
from f2s.restyle.couplet.networks import FromScratch, Network, Pretrained
from f2s.restyle.couplet.text import Pieces, bare, fingerprint, words_of
from f2s.restyle.folder import Manifest, writing
from f2s.restyle.settings import CoupletSettings
from f2s.restyle.training import Run, running
from f2s.text.lines import write_lines

MAX_LEXICONS = 9
MAX_TOKENS = 200
"""Of an example. The rest is cut off."""


def train_couplet(
    verse: Sequence[str],
    prose: Sequence[str],
    lexicons: Sequence[Sequence[Sequence[str]]],
    out: Path,
    settings: CoupletSettings = CoupletSettings(),
    threads: int = 1,
) -> None:
    """A blank line of `verse` ends a stanza. Lexicons are from `read_lexicon`, the most trusted first."""
    lines = list(map(words_of, verse))
    pairs = [pair for pair in pairwise(lines) if all(0 < len(words) <= MAX_WORDS for words in pair)]
    sentences = [sentence for paragraph in prose for sentence in _sentences(words_of(paragraph))]
    if not pairs:
        raise UserError(
            f"there is no verse to train on: expected two lines in a row, of up to {MAX_WORDS} words each"
        )
    if not 0 < len(lexicons) <= MAX_LEXICONS:
        raise UserError(f"expected from 1 to {MAX_LEXICONS} lexicons, but found {len(lexicons)}")
    texts = [*filter(None, lines), *sentences]

    with running(out, settings, threads, list(verse), list(prose)) as run:
        if settings.pretrained:
            pieces = Pieces(pretrained("AutoTokenizer", settings.pretrained).backend_tokenizer)
        else:
            pieces = Pieces.learn(chain(*texts), settings.vocabulary)
        of_prose, of_verse = _encode([[sentence] for sentence in sentences], pieces), _encode(pairs, pieces)
        counts = np.bincount(np.concatenate([of_prose.tokens, of_verse.tokens]), minlength=pieces.size)
        network = _network(counts.tolist(), settings)
        changes = {"rate": settings.pretrained_rate, "muon": False} if settings.pretrained else {}
        if sentences and settings.prose_updates:
            run.train(
                network, _loss(network, of_prose, run), "prose", updates=settings.prose_updates, **changes
            )
        run.train(network, _loss(network, of_verse, run), "verse", **changes)

        plain = [list(map(bare, words)) for words in texts]
        vocabulary = Vocabulary.of(plain, 1_000_000, least=1)
        manifest = Manifest(kind="couplet", settings=settings.model_dump(), lang="sv", vocabulary=vocabulary)
        with writing(out, manifest, network) as folder:
            (folder / TOKENIZER).write_text(pieces.tokenizer.to_str(pretty=True), encoding="utf-8")
            if isinstance(network, Pretrained):
                network.model.config.save_pretrained(folder / CONFIG)
            for number, rows in enumerate(lexicons, 1):
                write_lines(folder / f"lexicon-{number}.tsv", map("\t".join, rows))
            write_lines(
                folder / SEEN, sorted({fingerprint(words) for words in chain(lines, map(words_of, prose))})
            )
            train_lm(map(" ".join, plain), folder / JUDGE, LMSettings(order=3))


def _sentences(words: list[str]) -> list[list[str]]:
    """Cut at the ends of sentences, and where one would be longer than two lines of verse may be."""
    parts: list[list[str]] = [[]]
    for word in words:
        parts[-1].append(word)
        if word[-1] in ".!?" or len(parts[-1]) == 2 * MAX_WORDS:
            parts.append([])
    return [words_of(" ".join(part)) for part in parts if part]


def _encode(examples: Sequence[Sequence[Sequence[str]]], pieces: Pieces) -> Sentences:
    return Sentences.of(
        [pieces.encode(lines, method)[:MAX_TOKENS] for lines in examples for method in pieces.starts]
    )


def _network(counts: list[int], settings: CoupletSettings) -> Network:
    if not settings.pretrained:
        return FromScratch(counts, settings)
    model = pretrained("AutoModelForCausalLM", settings.pretrained, dtype=torch.float32)
    model.resize_token_embeddings(len(counts))
    return Pretrained(model)


def _loss(network: Network, sentences: Sentences, run: Run) -> Callable[[int], Tensor]:
    batches = run.batches(sentences, 2 * run.settings.batch_words)  # It counts each as input and as output.
    return lambda update: -LOSS_SCALE * network.forward(batches[update].given).sum()
