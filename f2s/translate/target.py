"""The decoder's tokens on their way out."""

from collections.abc import Sequence

from f2s.meaning.word import Word
from f2s.text.brackets import balanced
from f2s.text.subwords import joined
from f2s.text.tokenizer import Tokenizer
from f2s.text.truecase import recase
from f2s.text.verbatim import is_verbatim
from f2s.translate.source import RawSource, TokenizedSource
from f2s.unknown.words import UnknownWords


class TokenizedTarget:
    def finish(
        self, tokens: list[str], words: Sequence[Word], unknown: Sequence[str]
    ) -> tuple[list[str], list[str]]:
        """The last tokens of a translation of `words`, and what was removed from it."""
        return tokens, []

    def text(self, tokens: list[str]) -> str:
        return " ".join(tokens)

    def is_fixed(self, word: Word) -> bool:
        return bool(word.term)


class RawTarget(TokenizedTarget):
    def __init__(self, unknown: UnknownWords, tokenizers: Sequence[Tokenizer]) -> None:
        """`tokenizers` are the source's and the target's."""
        self._unknown, (self._theirs, self._ours) = unknown, tokenizers
        self._has_pieces = any(one.orthography.subwords for one in tokenizers)

    def finish(
        self, tokens: list[str], words: Sequence[Word], unknown: Sequence[str]
    ) -> tuple[list[str], list[str]]:
        keep = {word.term or word.text for word in words if self.is_fixed(word) and not word.quantity}
        # The reranker's choice may copy a word that the decoder's best translation did not.
        copied = {word.text for word in words if not word.quantity and not self._unknown.is_known(word.text)}
        tokens = joined(tokens, keep) if self._has_pieces else tokens
        tokens, removed = self._unknown.finish(tokens, copied.union(unknown), keep)
        tokens = balanced(tokens, [word.text for word in words])
        if (target := self._unknown.target).cased and self._ours.orthography.capitals:
            tokens = [
                old if old in keep else new
                for old, new in zip(tokens, recase(tokens, target.capitals), strict=True)
            ]
        if terms := {word.term for word in words if word.term and word.inflects}:
            tokens = self._unknown.target.with_terms_inflected(tokens, terms)
        return tokens, removed

    def text(self, tokens: list[str]) -> str:
        return self._theirs.orthography.write(self._ours.detokenize(tokens))

    def is_fixed(self, word: Word) -> bool:
        """Whether a word is a glossary term, a quantity or verbatim, so that it needs no rule."""
        return bool(word.term or word.quantity) or is_verbatim(word.text, self._unknown.src)


def target_for(source: TokenizedSource) -> TokenizedTarget:
    if isinstance(source, RawSource) and source.unknown:
        return RawTarget(source.unknown, source.tokenizers)
    return TokenizedTarget()
