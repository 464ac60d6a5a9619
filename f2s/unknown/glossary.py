"""A user's terms, found in a sentence."""

from bisect import bisect_left
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from itertools import groupby

from f2s.languages import language
from f2s.meaning.word import Word, plain
from f2s.text.lines import split_tokens
from f2s.text.punctuation import unmarked
from f2s.text.scripts import is_native
from f2s.text.tokenizer import Tokenizer
from f2s.text.verbatim import is_code

Term = tuple[str, str, bool]
"""A source, its target, and whether both must be exactly so."""


class Glossary:
    """The leftmost term wins, and then the longest. A term in lower case matches in any case."""

    def __init__(
        self,
        terms: Iterable[Term],
        tokenizers: tuple[Tokenizer, Tokenizer] | None = None,
        respell: Callable[[list[str]], list[str]] = list,
    ) -> None:
        """Without the source and target `tokenizers`, the text is already split at spaces, and has no forms.

        `respell` is what the tokens of a sentence have been through.
        """
        self._language = language(tokenizers[0].lang) if tokenizers else None
        split, self._target = [one.tokenize for one in tokenizers] if tokenizers else [split_tokens] * 2
        self._terms: dict[str, tuple[str, bool]] = {}
        self._by_stems: dict[tuple[str, ...], list[tuple[list[str], str]]] = {}
        for source, target, is_exact in terms:
            # With a word after it, the full stop of "Inc." does not also end a sentence.
            tokens = respell(split(f"{source} ,")[:-1])
            self._terms.setdefault(_spell(tokens), (target, is_exact))
            if self._language and not is_exact:
                self._by_stems.setdefault(tuple(self._language.stems(tokens)), []).append((tokens, target))
        self._longest = max(map(len, self._terms), default=0)
        self._most_words = max(map(len, self._by_stems), default=0)

    def mark(self, tokens: Sequence[str], known: Container[str] = ()) -> list[Word]:
        """Make each term one word. It may span tokens, and be part of a Latin phrase or an unknown word."""
        if not self._terms:
            return list(map(plain, tokens))
        owners, atoms = [], []
        for at, token in enumerate(tokens):
            for atom in _atoms(token, known) if self._language else [token]:
                owners.append(at)
                atoms.append(atom)
        words: list[Word] = []
        done = 0
        for begin, end, term in [*self._find(atoms, owners, tokens), (len(atoms), len(atoms), None)]:
            for _, group in groupby(range(done, begin), owners.__getitem__):
                words.append(Word(_join([atoms[at] for at in group])))
            if term is not None:
                words.append(
                    Word(
                        _join(atoms[begin:end]),
                        self._target(term[0]),
                        term[0],
                        inflects=not term[1] and bool(self._language),
                    )
                )
            done = end
        return words

    def _find(
        self, atoms: list[str], owners: list[int], tokens: Sequence[str]
    ) -> Iterator[tuple[int, int, tuple[str, bool]]]:
        begin, stems = 0, self._language.stems(tokens) if self._language and self._by_stems else []
        while begin < len(atoms):
            found, text = None, ""
            for end in range(begin + 1, len(atoms) + 1):
                if len(text := _spell([text, atoms[end - 1]])) > self._longest:
                    break
                term = self._terms.get(text, self._terms.get(text.lower()))
                if term is not None and (len(text) > 1 or _is_whole_token(owners, begin)):
                    found = begin, end, term
            if (
                stems
                and (not begin or owners[begin - 1] != owners[begin])
                and (form := self._form(tokens, stems, owners[begin]))
            ):
                end = bisect_left(owners, form[0])
                found = found if found and found[1] >= end else (begin, end, (form[1], False))
            if found:
                yield found
            begin = found[1] if found else begin + 1

    def _form(self, tokens: Sequence[str], stems: Sequence[str], begin: int) -> tuple[int, str] | None:
        """The end and the translation of the longest term that has an inflected form here."""
        assert self._language
        for end in range(min(begin + self._most_words, len(tokens)), begin, -1):
            for words, target in self._by_stems.get(tuple(stems[begin:end]), ()):
                pairs = list(zip(tokens[begin:end], words, strict=True))
                if all(
                    (word.islower() or token[0] == word[0])
                    and self._language.may_be_form(token.lower(), word.lower())
                    for token, word in pairs
                ):
                    return end, target
        return None


def restore_terms(tokens: Sequence[str], words: Iterable[Word]) -> list[str]:
    """In a translation of `words`, replace each term's tokens by one that is the term as it was given."""
    result = list(tokens)
    for word in sorted((word for word in words if word.term), key=lambda word: -len(word.given or ())):
        given = list(word.given or ())
        for at in range(len(result)):
            if given and word.term and result[at : at + len(given)] == given:
                result[at : at + len(given)] = [word.term]
                break
    return result


def _atoms(token: str, known: Container[str]) -> list[str]:
    """The parts of a token that a term may begin or end with."""
    if is_native(token):
        return [token] if token in known else list(token)
    parts = token.split("\xa0")
    return parts if all(parts) and not any(map(is_code, parts)) else [token]


def _is_whole_token(owners: list[int], at: int) -> bool:
    return owners[max(at - 1, 0) : at + 2].count(owners[at]) == 1


def _join(atoms: Iterable[str]) -> str:
    """One token. Only Latin words and the like need a space between them."""
    text = ""
    for atom in atoms:
        text += atom if not text or is_native(text[-1]) or is_native(atom) else f"\xa0{atom}"
    return text


def _spell(tokens: Iterable[str]) -> str:
    """The same text however Japanese or Chinese is segmented."""
    return _join(map(unmarked, tokens)).replace("\xa0", " ")
