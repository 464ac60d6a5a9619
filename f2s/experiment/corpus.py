"""The user's corpora: what each is for, and the checks that they pass before any work."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from f2s.documents import format_of
from f2s.documents.wmt import documents_in, is_wmt, read_matched, read_texts
from f2s.errors import UserError
from f2s.languages import check_script
from f2s.settings import Settings
from f2s.syntax.forests import ForestFormat
from f2s.text.dictionaries import read_dictionary
from f2s.text.lines import COMPRESSED, count_parallel_lines, read_lines
from f2s.text.pairs import Columns, ending, holds_pairs, read_pairs

Use = Literal["rules", "lm", "neural", "lookup"]

KINDS: dict[str, tuple[Use, ...]] = {
    "pairs": ("rules", "lm", "neural"),
    "text": ("lm", "neural"),
    "dictionary": ("rules", "lookup"),
}
"""What each kind of corpus can be used for, and is by default."""

_SCRIPT_SAMPLE = 1000


class DataSettings(Settings):
    max_tokens: int = Field(default=80, ge=1, le=200)
    """A training pair with more tokens on either side serves the language model only."""
    max_ratio: float = Field(default=9, ge=1)
    """So does a pair with one side more than this many times as long as the other."""
    clean: bool = True
    """Leave out misaligned pairs, copies, other languages, floods of one line, and dev's sentences."""
    interpolate: bool = True
    """With several corpora for the language model, mix a model of each. Otherwise their text is joined."""


class CorpusSettings(Settings):
    pairs: Path | None = None
    """A prefix: data/train stands for data/train.ja and data/train.en. Or one file: TSV, ||| or TMX."""
    columns: Columns = ()
    """The source's and the target's in that file, if they differ from the experiment's."""
    text: Path | None = None
    """A file in the target language."""
    dictionary: Path | None = None
    """EDICT, EIJIRO, TSV or CSV."""
    limit: int | None = Field(default=None, ge=1)
    """Only this many lines or entries from the start are used."""
    use: tuple[Use, ...] | None = Field(default=None, min_length=1)
    """Some of rules, lm, neural and lookup. The default is all that its kind allows."""
    encoding: str | None = None
    """If it differs from the experiment's."""

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if sum(getattr(self, kind) is not None for kind in KINDS) != 1:
            raise ValueError(f"a corpus has exactly one of {', '.join(KINDS)}")
        if not set(self.use or ()) <= set(KINDS[self.kind]):
            raise ValueError(f"the uses of {self.kind} are {', '.join(KINDS[self.kind])}")
        return self

    @property
    def kind(self) -> str:
        return next(kind for kind in KINDS if getattr(self, kind))


class HeldOutSettings(Settings):
    pairs: Path
    """A prefix, or one file. A test set may lack its target."""
    columns: Columns = ()
    """The source's and the target's in that file, if they differ from the experiment's."""
    references: tuple[Path, ...] = ()
    """Further translations, a file each."""
    trees: Path | None = None
    """The source as Penn trees, from your own parser."""
    forests: Path | None = None
    """Or as Egret forests."""

    @model_validator(mode="before")
    @classmethod
    def _may_be_a_prefix(cls, values: Any) -> Any:
        return {"pairs": values} if isinstance(values, str | Path) else values

    @field_validator("references", mode="before")
    @classmethod
    def _may_be_one(cls, paths: Any) -> Any:
        return [paths] if isinstance(paths, str | Path) else paths

    @model_validator(mode="after")
    def _has_one_parse(self) -> Self:
        if self.trees and self.forests:
            raise ValueError("give trees or forests, not both")
        return self


class Corpus:
    """Pairs of lines. Where it has only one side, each line of the other is empty."""

    def __init__(
        self,
        settings: CorpusSettings,
        languages: tuple[str, str],
        encoding: str,
        columns: Sequence[int] = (),
        is_test: bool = False,
    ) -> None:
        """Refuse a corpus that is missing, malformed, empty, of two lengths or in the wrong languages."""
        self.kind, self.limit, self.languages = settings.kind, settings.limit, languages
        self.use, self.encoding = settings.use or KINDS[self.kind], settings.encoding or encoding
        self._end, self.columns = self.limit, settings.columns or columns
        self.path: Path = getattr(settings, self.kind)
        self.files, self.sides = [self.path], (1,) if settings.text else (0, 1)
        """0 is the source, and 1 the target."""
        if settings.pairs:
            self._find_files(is_test)
        if len(self.files) == 2:
            shared = count_parallel_lines(*self.files, encoding=self.encoding)
            self._end = min(shared, self.limit or shared)
        self.size = sum(1 for _ in self.pairs())
        for side in self.sides:
            name = self.files[-side]
            sample = list(
                islice(filter(str.strip, self.lines(side)), 0, None, self.size // _SCRIPT_SAMPLE + 1)
            )
            if not sample:
                raise UserError(f"{name} holds no text")
            if not settings.dictionary:
                check_script(sample, languages[side], name)

    @property
    def is_one_file(self) -> bool:
        """Whether one file holds both sides."""
        return len(self.files) < len(self.sides)

    def _find_files(self, is_test: bool) -> None:
        found = [_find_side(self.path, lang) for lang in self.languages]
        is_side = ending(self.path) in (f".{lang.lower()}" for lang in self.languages)
        if found[0] and (found[1] or is_test):
            self.files = list(filter(None, found))
            self.sides = (0, 1) if found[1] else (0,)
        elif self.path.is_file() and not is_side and holds_pairs(self.path, self.encoding):
            pass
        elif self.path.is_file() and is_test and ending(self.path) != f".{self.languages[1].lower()}":
            self.sides = (0,)
        else:
            raise UserError(
                f"there is no {self.path}.{self.languages[bool(found[0])]}, "
                f"plain or with {', '.join(COMPRESSED)}: "
                "name a corpus by what comes before its language, as data/train for data/train.ja, "
                "or name one file with tabs, with ||| or in TMX"
            )

    def description(self) -> object:
        return [self.files, self.kind, self.use, self.limit, self.encoding, *self.columns]

    def pairs(self) -> Iterator[tuple[str, str]]:
        if self.kind == "dictionary":
            return islice(read_dictionary(self.path, *self.languages, self.encoding), self.limit)
        if self.is_one_file:
            return islice(read_pairs(self.path, self.languages, self.columns, self.encoding), self.limit)
        return zip(self.lines(0), self.lines(1), strict=True)

    def lines(self, side: int) -> Iterator[str]:
        if self.is_one_file:
            return (pair[side] for pair in self.pairs())
        lines = islice(read_lines(self.files[-side], self.encoding), self._end)
        return lines if side in self.sides else ("" for _ in lines)


class _Segments(Corpus):
    """A text of WMT's, which is already read."""

    def __init__(
        self,
        path: Path,
        source: list[str],
        target: list[str],
        languages: tuple[str, str],
        encoding: str,
    ) -> None:
        self.kind, self.use, self.limit, self.columns = "pairs", (), None, ()
        self.path, self.files, self.languages, self.encoding = path, [path], languages, encoding
        self.size, self.sides, self._texts = (
            len(source),
            (0, 1) if target else (0,),
            (source, target or [""] * len(source)),
        )
        for side in self.sides:
            check_script(self._texts[side][:_SCRIPT_SAMPLE], languages[side], path)

    def pairs(self) -> Iterator[tuple[str, str]]:
        return zip(*self._texts, strict=True)

    def lines(self, side: int) -> Iterator[str]:
        return iter(self._texts[side])


def _wmt_files(settings: HeldOutSettings, encoding: str) -> list[tuple[Path, str]]:
    path = settings.pairs
    own = [path] if format_of(path) == "wmt-xml" and read_texts(path, "ref", encoding) else []
    return [*((one, "ref") for one in (*own, *settings.references)), (path, "src")]


def _wmt_set(
    settings: HeldOutSettings, languages: tuple[str, str], encoding: str, is_test: bool
) -> list[Corpus]:
    """One for each reference, or else one with none. XML may hold its own."""
    path = settings.pairs
    *found, sources = read_matched(_wmt_files(settings, encoding), encoding)
    if not found and not is_test:
        raise UserError(f"{path} has no references to tune on: name them with dev.references")
    source, references = next(iter(sources.values())), [lines for texts in found for lines in texts.values()]
    return [_Segments(path, source, lines, languages, encoding) for lines in references or [[]]]


def _set_of_lines(
    settings: HeldOutSettings,
    languages: tuple[str, str],
    encoding: str,
    columns: Sequence[int],
    is_test: bool,
) -> list[Corpus]:
    def corpus(limit: int | None) -> Corpus:
        return Corpus(
            CorpusSettings(pairs=settings.pairs, limit=limit),
            languages,
            encoding,
            settings.columns or columns,
            is_test,
        )

    first = corpus(None)
    if settings.references:  # Blank lines at the ends count as far as the shortest of all the files.
        files, like = ([], (settings.pairs, first.size)) if first.is_one_file else (first.files, None)
        first = corpus(count_parallel_lines(*files, *settings.references, encoding=encoding, like=like))
    return [first] + [
        Corpus(CorpusSettings(text=path, limit=first.size), languages, encoding)
        for path in settings.references
    ]


class HeldOut:
    """A set to tune or test on."""

    def __init__(
        self,
        settings: HeldOutSettings,
        languages: tuple[str, str],
        encoding: str,
        columns: Sequence[int] = (),
        is_test: bool = False,
    ) -> None:
        found = (
            _wmt_set(settings, languages, encoding, is_test)
            if is_wmt(settings.pairs)
            else _set_of_lines(settings, languages, encoding, columns, is_test)
        )
        self.corpus, *self.further = found
        self._settings, self._encoding = settings, encoding
        self.parses = settings.trees or settings.forests
        self.format: ForestFormat = "penn" if settings.trees else "egret"
        if self.parses and not self.parses.is_file():
            raise UserError(f"there is no file {self.parses}")
        self.texts = [*self.corpus.files, *settings.references]
        self.files = [*self.texts, *filter(None, [self.parses])]

    def description(self) -> object:
        return [self.files, self.corpus.encoding, self.format, *self.corpus.columns]

    def documents(self) -> list[str]:
        """Each line's, if the set is WMT's."""
        if not is_wmt(self._settings.pairs):
            return []
        return documents_in(_wmt_files(self._settings, self._encoding), self._encoding)

    def references(self) -> list[list[str]]:
        """A test set may have none."""
        return [list(one.lines(1)) for one in (self.corpus, *self.further) if 1 in one.sides]


def _find_side(prefix: Path, lang: str) -> Path | None:
    found = [path for suffix in ("", *COMPRESSED) if (path := Path(f"{prefix}.{lang}{suffix}")).is_file()]
    if len(found) > 1:
        raise UserError(f"both {found[0]} and {found[1]} exist: move one of them away")
    return found[0] if found else None


def count_overlap(training: Sequence[Corpus], other: Corpus) -> int:
    """How many of the other corpus's source sentences also occur in training."""
    counts = Counter(filter(None, map(str.strip, other.lines(0))))
    return sum(counts.pop(line.strip(), 0) for corpus in training for line in corpus.lines(0))
