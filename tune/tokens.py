"""The tokens that metrics count."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

from sacrebleu.metrics.bleu import BLEU

from f2s.errors import UserError
from f2s.languages import check_language, language
from f2s.text.lines import split_tokens

TOKENISERS = "13a", "intl", "char", "zh", "ja-mecab", "ko-mecab", "none", "flores101", "flores200"


@dataclass(frozen=True)
class Scoring:
    lang: str
    tokenized: bool = False
    tokeniser: str | None = None
    """One of sacreBLEU's, in place of the language's."""
    lowercase: bool = False

    def tokenise(self, texts: Sequence[Sequence[str]]) -> tuple[list[list[list[str]]], str]:
        """The tokens of each line of each text, and the tokeniser's name. The last text is a reference."""
        if self.lowercase:
            texts = [list(map(str.lower, text)) for text in texts]
        if self.tokenized and not self.tokeniser:
            return [list(map(split_tokens, text)) for text in texts], "none"
        own = language(check_language(self.lang)) if self.lang or not self.tokeniser else language("")
        usual = own.scoring_tokeniser(texts[-1])
        name = self.tokeniser or usual
        texts, note = own.for_scoring(texts) if name == usual else (texts, "")
        tokeniser = _sacrebleus(name)
        split = _ByWords(tokeniser).split if name == "13a" else lambda line: tokeniser(line.rstrip()).split()
        try:
            return [list(map(split, text)) for text in texts], tokeniser.signature() + note
        except AttributeError:  # sacreBLEU does not check whether MeCab gave up.
            raise UserError("a line is too long for MeCab to split: give one sentence a line") from None


def _sacrebleus(name: str) -> Any:
    if name not in TOKENISERS:
        raise UserError(f"unknown tokeniser {name!r}: expected one of {', '.join(TOKENISERS)}")
    try:
        return BLEU(tokenize=name).tokenizer
    except (RuntimeError, ImportError, OSError, SystemExit) as error:  # Some need a package or a download.
        raise UserError(
            f"sacreBLEU cannot load its tokeniser {name}: {' '.join(str(error).split())}"
        ) from None


class _ByWords(dict[str, list[str]]):
    """No rule of 13a looks across a space, so it need meet each word only once."""

    def __init__(self, tokeniser: Callable[[str], str]) -> None:
        self._tokeniser = tokeniser

    def __missing__(self, word: str) -> list[str]:
        tokens = self[word] = [word] if word.isalnum() else self._tokeniser(word).split()
        return tokens

    def split(self, line: str) -> list[str]:
        return list(chain.from_iterable(map(self.__getitem__, line.rstrip().split(" "))))
