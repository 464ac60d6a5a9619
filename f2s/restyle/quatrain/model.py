"""Composing quatrains, and measuring them."""

from collections.abc import Sequence
from pathlib import Path

import torch

from f2s.languages.cjk.characters import convert
from f2s.neural.rewriter import Direction, Rewriter
from f2s.restyle.folder import RewritingModel
from f2s.restyle.quatrain.form import HAN, TABLE_COLUMNS, Form, Rhymes, is_quatrain, prose_tokens
from f2s.restyle.search import search
from f2s.restyle.settings import QuatrainSettings
from f2s.restyle.system import Figures, System, percent
from f2s.restyle.texts import check_text, read_columns
from f2s.tune.score import score_corpus

PROSE, POEM = 0, 1
RHYMES = "rhymes.tsv"
BEAM = 5


def distinct_share(poem: str) -> float:
    characters = HAN.findall(poem)
    return len(set(characters)) / max(len(characters), 1)


class Quatrain(System):
    limit = 1000

    def __init__(self, folder: RewritingModel, device: torch.device, threads: int) -> None:
        settings = QuatrainSettings.from_user(folder.manifest.settings)
        self.vocabulary, self.device, self.threads = folder.manifest.vocabulary, device, threads
        self._known = set(self.vocabulary.words)
        self.rhymes = Rhymes(read_columns(folder.path / RHYMES, TABLE_COLUMNS, "utf-8"))
        self.form = Form(self.vocabulary, settings.padding, self.rhymes, device)
        self.network = Rewriter(self.vocabulary.counts, settings, settings.private_layers)
        folder.load_weights(self.network, device)

    def can_read(self, line: str) -> bool:
        return bool(HAN.search(line))

    def _tokens(self, line: str) -> list[str]:
        """A character that the model lacks may be a traditional form of one that it has."""
        return [
            token if token in self._known else convert(token, "zh", foreign=True)
            for token in prose_tokens(line)
        ]

    def _rewrite(self, lines: Sequence[str]) -> list[str]:
        given, direction = (
            self.vocabulary.encode(map(self._tokens, lines)),
            Direction(PROSE, POEM, self.form.length),
        )
        return list(
            map(self.form.text, search(self.network, given, direction, BEAM, self.form.rhymed).rows())
        )

    def evaluate(self, path: Path, encoding: str = "utf-8") -> tuple[list[str], Figures]:
        inputs, references = zip(
            *read_columns(path, ("vernacular text", "its quatrain"), encoding), strict=True
        )
        check_text(inputs, "zh", path)
        poems = list(self.rewrite(inputs, path))

        def bleu(lines: Sequence[str]) -> float:
            ours, theirs = ([" ".join(HAN.findall(line)) for line in text] for text in (lines, references))
            return score_corpus(ours, [theirs], "zh", tokenized=True).bleu

        def coverage(part: slice) -> float | None:
            """How many of the characters in that part of each input are in its poem."""
            parts = [set(prose_tokens(line)[part]) - set("，。") for line in inputs]
            return percent(
                len(own & set(poem)) / len(own) for own, poem in zip(parts, poems, strict=True) if own
            )

        return poems, {
            "lines": len(poems),
            "form": percent(map(is_quatrain, poems)),
            "rhyme": percent(is_quatrain(poem) and self.rhymes.agree(poem[14], poem[30]) for poem in poems),
            "bleu": bleu(poems),
            "bleu_of_copying": bleu(inputs),
            "repetition": percent(1 - distinct_share(poem) for poem in poems),
            "repetition_of_references": percent(1 - distinct_share(poem) for poem in references),
            "coverage": coverage(slice(None)),
            "coverage_of_the_end": coverage(slice(-15, None)),
        }
