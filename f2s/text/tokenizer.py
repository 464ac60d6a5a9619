"""Raw text to tokens, and back."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Self

from f2s.languages import language
from f2s.text.lines import batched
from f2s.text.orthography import Orthography
from f2s.workers import Workers

_SHARD = 2000
_PLAIN = Orthography()


class Tokenizer:
    """One language's tokeniser. It is cheap to make: dictionaries load on first use, once in a process.

    A token is never blank and holds no ASCII space or tab. A verbatim token's own spaces are U+00A0.
    """

    def __init__(self, lang: str, orthography: Orthography | None = None) -> None:
        self.lang, self._language, self.orthography = lang, language(lang), orthography or _PLAIN

    def __reduce__(self) -> tuple[type[Self], tuple[str, Orthography]]:
        return type(self), (self.lang, self.orthography)

    def tokenize(self, line: str) -> list[str]:
        return self._language.tokenize(self.orthography.read(line))

    def stream(self, lines: Iterable[str], workers: Workers = Workers()) -> Iterator[str]:
        """Each line's tokens, joined by spaces."""
        return chain.from_iterable(workers.map_python(self._tokenize_all, batched(lines, _SHARD)))

    def _tokenize_all(self, lines: list[str]) -> list[str]:
        return [" ".join(self.tokenize(line)) for line in lines]

    def detokenize(self, tokens: Sequence[str]) -> str:
        """Join tokens as this language is written, whichever language they came from."""
        return self.orthography.write(self._language.detokenize(tokens))
