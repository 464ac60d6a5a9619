"""A metric's statistics for the decoder's lists, as tuning needs them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Self

from f2s.decode.nbest import NBestList
from f2s.text.tokenizer import Tokenizer
from f2s.tune.finish import Finish
from f2s.tune.metrics import Floats, Neural, References, Text, parse_metric
from f2s.tune.pool import check_lists


@dataclass(frozen=True)
class Originals:
    """A dev set as people read it, for the metrics that take finished text."""

    sources: Sequence[str]
    references: Sequence[Sequence[str]]
    write: Callable[[int, list[str]], str]
    """The text of a hypothesis for the sentence with this number."""
    lang: str

    @classmethod
    def of_tokens(
        cls,
        sources: Sequence[Sequence[str]],
        references: Sequence[References],
        languages: tuple[str, str] | None = None,
    ) -> Self:
        """Without languages, tokens are finished text."""
        ours, theirs = (
            (Tokenizer(code).detokenize for code in languages) if languages else (" ".join, " ".join)
        )
        texts = (
            [ours(list(one)) for one in sources],
            [[theirs(list(one)) for one in own] for own in references],
        )
        return cls(*texts, lambda _, tokens: theirs(tokens), languages[1] if languages else "")


class Judge:
    def __init__(
        self,
        metric: str,
        references: Sequence[References],
        finish: Finish | None = None,
        originals: Originals | None = None,
        threads: int = 1,
    ) -> None:
        """With `finish`, metrics see whole words, and length is counted in characters."""
        own = self._originals = originals or Originals.of_tokens([[]] * len(references), references)
        self.metric = parse_metric(metric, bool(finish), Neural(own.lang, threads, quick=True))
        self.references = list(map(finish.references, references)) if finish else references
        self.in_characters = bool(finish)
        self._finish, self._write = finish, cache(lambda at, tokens: own.write(at, list(tokens)))

    def __call__(self, lists: Sequence[NBestList]) -> tuple[Sequence[NBestList], list[Floats]]:
        """The lists in the words that the metric counts, and a table for each."""
        check_lists(lists, self.references)
        texts = list(map(self._text, range(len(lists)), lists)) if self.metric.reads_text else []
        lists = list(map(self._finish, lists)) if self._finish else lists
        return lists, self.metric.tables(lists, self.references, texts)

    def _text(self, at: int, nbest: NBestList) -> Text:
        written = [self._write(at, tuple(nbest.hypothesis(rank))) for rank in range(len(nbest))]
        return Text(self._originals.sources[at], self._originals.references[at], written)
