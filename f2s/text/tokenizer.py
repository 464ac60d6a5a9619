"""Raw text to tokens, and back."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from f2s.text.cjk import cut_pieces
from f2s.text.detokenizer import join_cjk, join_english
from f2s.text.english import tokenize_english
from f2s.text.languages import check_language
from f2s.text.lines import batched
from f2s.text.segmenters import segment_chinese, segment_japanese
from f2s.workers import Workers

_SHARD = 2000


class Tokenizer:
    """One language's tokeniser. It is cheap to make: dictionaries load on first use, once in a process.

    A token is never blank and holds no ASCII space or tab. A verbatim token's own spaces are U+00A0.
    """

    def __init__(self, lang: str) -> None:
        check_language(lang)
        self.lang = lang

    def tokenize(self, line: str) -> list[str]:
        if self.lang == "en":
            return tokenize_english(line)
        if self.lang == "ja":  # Two radicals stand for other characters in each language.
            return segment_japanese(cut_pieces(line.replace("⼾", "戸").replace("⿊", "黒")))
        return segment_chinese(cut_pieces(line.replace("⼾", "户")))

    def stream(self, lines: Iterable[str], workers: Workers = Workers()) -> Iterator[str]:
        """Each line's tokens, joined by spaces."""
        return chain.from_iterable(workers.map_python(self._tokenize_all, batched(lines, _SHARD)))

    def _tokenize_all(self, lines: list[str]) -> list[str]:
        return [" ".join(self.tokenize(line)) for line in lines]

    def detokenize(self, tokens: Sequence[str]) -> str:
        """Join tokens as this language is written, whichever language they came from."""
        return join_english(tokens) if self.lang == "en" else join_cjk(tokens)
