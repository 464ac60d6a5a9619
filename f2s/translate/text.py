"""A line on its way to the parser, and the decoder's tokens on their way out."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from f2s.text.brackets import balanced
from f2s.text.lines import split_tokens
from f2s.text.tokenizer import Tokenizer
from f2s.text.truecase import Truecaser, recase
from f2s.text.verbatim import is_verbatim
from f2s.translate.model import TRUECASER, UNKNOWN, Manifest
from f2s.unknown.glossary import Glossary, Word
from f2s.unknown.words import UnknownWords

Terms = Iterable[tuple[str, str]]


class TokenizedText:
    """Text that is split at spaces, and is left so."""

    def __init__(self, glossary: Terms) -> None:
        self._glossary = Glossary(glossary)

    def read(self, line: str) -> list[Word]:
        return self._glossary.mark(split_tokens(line.rstrip("\r\n").replace("\n", " ")))

    def truecase(self, tokens: list[str]) -> list[str]:
        return tokens

    def write(
        self, tokens: list[str], words: Sequence[Word], unknown: Sequence[str]
    ) -> tuple[str, list[str]]:
        return " ".join(tokens), []

    def is_fixed(self, word: Word) -> bool:
        return bool(word.term)


class RawText:
    def __init__(self, folder: Path, manifest: Manifest, glossary: Terms) -> None:
        src, trg = manifest.src, manifest.trg
        self._source, self._target = Tokenizer(src), Tokenizer(trg)
        self._truecaser = Truecaser.load(folder / TRUECASER) if src == "en" else None
        self._glossary = Glossary(glossary, (src, trg))
        self._unknown = UnknownWords.load(folder / UNKNOWN, src, trg, manifest.unknown)

    def read(self, line: str) -> list[Word]:
        words = self._glossary.mark(self._source.tokenize(line), self._unknown.lexicon.counts)
        if self._truecaser:
            tokens = self.truecase([word.text for word in words])
            words = [replace(word, text=token) for word, token in zip(words, tokens, strict=True)]
        return self._unknown.prepare(words)

    def truecase(self, tokens: list[str]) -> list[str]:
        return self._truecaser.truecase(tokens) if self._truecaser else tokens

    def write(
        self, tokens: list[str], words: Sequence[Word], unknown: Sequence[str]
    ) -> tuple[str, list[str]]:
        """The text of a translation of `words`, and what was removed from it."""
        keep = {word.term or word.text for word in words if self.is_fixed(word)}
        # The reranker's choice may copy a word that the decoder's best translation did not.
        copied = {word.text for word in words if not self._unknown.is_known(word.text)}.union(unknown)
        tokens, removed = self._unknown.finish(tokens, copied, keep)
        tokens = balanced(tokens, [word.text for word in words])
        if self._target.lang == "en":
            tokens = [old if old in keep else new for old, new in zip(tokens, recase(tokens), strict=True)]
        return self._target.detokenize(tokens), removed

    def is_fixed(self, word: Word) -> bool:
        """Whether a word is a glossary term or verbatim, so that its case and characters must stay."""
        return bool(word.term) or is_verbatim(word.text, self._source.lang)
