"""The one way from source text to the words that the parser reads: in training, tuning and translation."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple, Self

from f2s._native.decode import RuleGraph
from f2s.decode.decoder import Decoder
from f2s.decode.marks import Marks, Offer
from f2s.errors import UserError
from f2s.languages import language
from f2s.meaning.keeper import Keeper
from f2s.meaning.quantities import join_quantities
from f2s.meaning.word import Word, plain
from f2s.memory.lookup import Memories
from f2s.syntax.forests import Brackets, Forest
from f2s.text.lines import MAX_LINE, batched, split_tokens
from f2s.text.orthography import Orthography
from f2s.text.sentences import split_pieces
from f2s.text.subwords import JOINER, joined
from f2s.text.tokenizer import Tokenizer
from f2s.text.truecase import Truecaser
from f2s.unknown.glossary import Glossary, Term
from f2s.unknown.lexicon import LEXICON, Lexicon
from f2s.unknown.settings import UnknownSettings
from f2s.unknown.words import UnknownWords
from f2s.workers import Workers

MAX_PIECE = 100
"""The most tokens that are translated together."""

READING = "memory", "translate", "unknown"
"""The packages whose code this runs, for the keys of stages."""

Terms = Iterable[Term]


@dataclass(frozen=True)
class Piece:
    """A sentence, or a part of a long one."""

    words: list[Word]
    marks: Marks
    forest: Forest | None = None
    """From the user's own parser."""
    brackets: Brackets = ()
    bonuses: str = ""
    """For the n-grams of its near matches."""
    offers: Sequence[Offer] = ()

    @property
    def tokens(self) -> list[str]:
        return [word.text for word in self.words]


class TokenizedSource:
    """Text that is split at spaces, and is left so."""

    def __init__(self, keeper: Keeper, glossary: Terms = ()) -> None:
        self.keeper, self._glossary = keeper, Glossary(glossary)

    def pieces(self, line: str | Forest) -> list[Piece]:
        """An empty line has none. The unknown words of a parsed one stay as they are."""
        if isinstance(line, Forest):
            words = self.words(line.words)
            return [self._piece(words, fitted(line, [word.text for word in words]))] if words else []
        if len(line) > MAX_LINE:
            raise UserError(f"a line is longer than the limit of {MAX_LINE:,} characters")
        rest = iter(words := self._read(line))
        return [
            self._piece(list(islice(rest, len(part)))) for part in self._cut([word.text for word in words])
        ]

    def words(self, tokens: list[str]) -> list[Word]:
        """All the steps that training takes too."""
        return self._glossary.mark(tokens)

    def target_tokens(self, line: str) -> list[str]:
        return split_tokens(line)

    def text(self, piece: Piece) -> str:
        """About as it was typed."""
        return " ".join(piece.tokens)

    def steered(self, pieces: list[Piece], line: str, memories: Memories) -> list[Piece]:
        """With the bonuses from their near matches."""
        if not memories.near:
            return pieces
        return [
            replace(piece, bonuses=memories.bonuses(line if len(pieces) == 1 else self.text(piece)))
            for piece in pieces
        ]

    def _read(self, line: str) -> list[Word]:
        return self.words(split_tokens(line.rstrip("\r\n").replace("\n", " ")))

    def _cut(self, tokens: list[str]) -> list[list[str]]:
        return [tokens] if 0 < len(tokens) <= MAX_PIECE else split_pieces(tokens, MAX_PIECE)

    def _piece(self, words: list[Word], forest: Forest | None = None) -> Piece:
        return Piece(words, self.keeper.marks(words), forest)


class RawSource(TokenizedSource):
    def __init__(
        self,
        src: str,
        trg: str,
        settings: UnknownSettings = UnknownSettings(),
        truecaser: Truecaser | None = None,
        unknown: UnknownWords | None = None,
        glossary: Terms = (),
        orthographies: Sequence[Orthography] = (Orthography(), Orthography()),
    ) -> None:
        """In training there is no `unknown`, since no word is."""
        self.keeper = Keeper(src, trg, settings.numbers, settings.negation)
        self.unknown, self._src, self._settings, self._truecaser = unknown, src, settings, truecaser
        self._known = unknown.lexicon.counts if unknown else {}
        self.tokenizers = ours, theirs = Tokenizer(src, orthographies[0]), Tokenizer(trg, orthographies[1])
        self._glossary = Glossary(glossary, (ours, theirs), self._respelt)
        self._split = theirs.orthography.split if settings.guesses else None

    @classmethod
    def load(
        cls,
        src: str,
        trg: str,
        settings: UnknownSettings,
        truecaser: Path | None,
        unknown: Path | None,
        glossary: Terms = (),
        orthographies: Sequence[Path | None] = (None, None),
    ) -> Self:
        """The truecaser counts only for a language that has case."""
        return cls(
            src,
            trg,
            settings,
            Truecaser.load(truecaser) if truecaser and language(src).cased else None,
            UnknownWords.load(unknown, src, trg, settings) if unknown else None,
            glossary,
            list(map(Orthography.load, orthographies)),
        )

    def words(self, tokens: list[str]) -> list[Word]:
        words = self._glossary.mark(self._respelt(tokens), self._known)
        if self._truecaser:
            cased = [word.text for word in words]
            if self._settings.respelling:
                cased = language(self._src).in_usual_case(cased, self._truecaser.lower_words, self._known)
            pairs = zip(words, self._truecaser.truecase(cased), strict=True)
            words = [word if word.text == text else replace(word, text=text) for word, text in pairs]
        if not self._settings.numbers:
            return words
        return join_quantities(words, self._src, self.unknown.is_known if self.unknown else bool)

    def stream(self, lines: Iterable[str], workers: Workers = Workers()) -> Iterator[str]:
        """From lines of the tokeniser's tokens to lines of those that the parser reads."""
        return chain.from_iterable(workers.map_python(self._prepare_all, batched(lines, 2000)))

    def training_tokens(self, line: str) -> list[str]:
        return [word.text for word in self._split_words(self.tokenizers[0].tokenize(line))]

    def target_tokens(self, line: str) -> list[str]:
        return self.tokenizers[1].orthography.split(self.tokenizers[1].tokenize(line))

    def text(self, piece: Piece) -> str:
        return self.tokenizers[0].detokenize(joined(piece.tokens))

    def _prepare_all(self, lines: list[str]) -> list[str]:
        return [" ".join(word.text for word in self._known_words(split_tokens(line))) for line in lines]

    def _read(self, line: str) -> list[Word]:
        return self._known_words(self.tokenizers[0].tokenize(line))

    def _known_words(self, tokens: list[str]) -> list[Word]:
        words = self._split_words(tokens)
        return self.unknown.prepare(words, self._split) if self.unknown else words

    def _split_words(self, tokens: list[str]) -> list[Word]:
        words, orthography = self.words(tokens), self.tokenizers[0].orthography
        return (
            [piece for word in words for piece in _in_pieces(word, orthography)]
            if orthography.subwords
            else words
        )

    def _cut(self, tokens: list[str]) -> list[list[str]]:
        return split_pieces(tokens, MAX_PIECE)

    def _piece(self, words: list[Word], forest: Forest | None = None) -> Piece:
        return Piece(
            words, self.keeper.marks(words), forest, offers=self.unknown.offers(words) if self.unknown else ()
        )

    def _respelt(self, tokens: list[str]) -> list[str]:
        return language(self._src).respelt(tokens, self._known) if self._settings.respelling else tokens


class SourceFiles(NamedTuple):
    """All that decides how a model or an experiment reads its source."""

    src: str
    trg: str
    tokenized: bool
    unknown: UnknownSettings
    truecaser: Path | None
    lexicon: Path | None
    """The folder for unknown words."""
    orthographies: Sequence[Path | None] = (None, None)

    @property
    def has_offers(self) -> bool:
        return bool(self.lexicon and self.unknown.names and Lexicon.load(self.lexicon / LEXICON).readings)

    def keeper(self) -> Keeper:
        return Keeper(self.src, self.trg, self.unknown.numbers and not self.tokenized, self.unknown.negation)

    def load(self, glossary: Terms = ()) -> TokenizedSource:
        if self.tokenized:
            return TokenizedSource(self.keeper(), glossary)
        return RawSource.load(
            self.src, self.trg, self.unknown, self.truecaser, self.lexicon, glossary, self.orthographies
        )


def _in_pieces(word: Word, orthography: Orthography) -> list[Word]:
    """A word with a capital is taken for a name, unless it falls into long parts as a compound does."""
    pieces = orthography.split([word.text])
    is_name = word.text[0].isupper() and min(len(piece.lstrip(JOINER)) for piece in pieces) < 3
    return [word] if word.given is not None or word.quantity or is_name else list(map(plain, pieces))


def match_pieces(decoder: Decoder, pieces: Sequence[Piece], forests: Sequence[Forest]) -> list[RuleGraph]:
    return decoder.match(
        forests,
        [one.marks for one in pieces],
        [one.brackets for one in pieces],
        [one.bonuses for one in pieces],
        [one.offers for one in pieces],
    )


def fitted(forest: Forest, tokens: Sequence[str]) -> Forest:
    """A parse, over the tokens that its words have become. Several that are now one keep the last's tag."""
    old = forest.words
    if old == tokens:
        return forest
    new: list[Sequence[str]] = [[] for _ in old]
    changes = SequenceMatcher(None, old, tokens, autojunk=False).get_opcodes()
    for _, begin, end, first, last in changes:
        for offset, token in enumerate(tokens[first:last]):
            at = min(max(end - (last - first) + offset, begin), len(old) - 1)
            new[at] = [*new[at], token]
    return forest.respelt(new)
