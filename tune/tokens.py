"""The tokens that metrics count."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sacrebleu.metrics.bleu import BLEU

from f2s._native.tokens import space_13a
from f2s.errors import UserError
from f2s.languages import check_language, language
from f2s.text.lines import split_tokens

Texts = Sequence[Sequence[str]]

TOKENISERS = "13a", "intl", "char", "zh", "ja-mecab", "ko-mecab", "none", "flores101", "flores200"
_UNESCAPED = {"<skipped>": "", "-\n": "", "&quot;": '"', "&amp;": "&", "&lt;": "<", "&gt;": ">"}


@dataclass(frozen=True)
class Scoring:
    lang: str
    tokenized: bool = False
    tokeniser: str | None = None
    """One of sacreBLEU's, in place of the language's."""
    lowercase: bool = False

    def tokenise(self, texts: Texts) -> list[list[list[str]]]:
        return [list(map(split_tokens, text)) for text in self.spaced(texts)[0]]

    def spaced(self, texts: Texts) -> tuple[Texts, str]:
        """The texts as token files would have them, and the tokeniser's name. The last is a reference."""
        texts = self._cased(texts)
        if self.tokenized and not self.tokeniser:
            return texts, "none"
        own = language(check_language(self.lang)) if self.lang or not self.tokeniser else language("")
        usual = own.scoring_tokeniser(texts[-1])
        name = self.tokeniser or usual
        texts, note = own.for_scoring(texts) if name == usual else (texts, "")
        tokeniser = _sacrebleus(name)
        space = _as_13a if name == "13a" else tokeniser
        try:
            return [
                [_plain(space(line.rstrip())) for line in text] for text in texts
            ], tokeniser.signature() + note
        except AttributeError:  # sacreBLEU does not check whether MeCab gave up.
            raise UserError("a line is too long for MeCab to split: give one sentence a line") from None

    def as_typed(self, texts: Texts) -> Texts:
        """Likewise, with only their own white space between tokens."""
        return [list(map(_plain, text)) for text in self._cased(texts)]

    def _cased(self, texts: Texts) -> Texts:
        return [list(map(str.lower, text)) for text in texts] if self.lowercase else texts


def _sacrebleus(name: str) -> Any:
    if name not in TOKENISERS:
        raise UserError(f"unknown tokeniser {name!r}: expected one of {', '.join(TOKENISERS)}")
    try:
        return BLEU(tokenize=name).tokenizer
    except (RuntimeError, ImportError, OSError, SystemExit) as error:  # Some need a package or a download.
        raise UserError(
            f"sacreBLEU cannot load its tokeniser {name}: {' '.join(str(error).split())}"
        ) from None


def _as_13a(line: str) -> str:
    """sacreBLEU's own would take longer than all the rest of a comparison."""
    for old, new in _UNESCAPED.items() if "&" in line or "<" in line or "\n" in line else ():
        line = line.replace(old, new)
    return space_13a(line)


def _plain(line: str) -> str:
    """All white space but the plain one is unprintable."""
    return line if line.isprintable() else " ".join(line.split())
