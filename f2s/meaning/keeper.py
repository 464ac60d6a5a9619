"""From a sentence's quantities and negations to marks for the decoder, and a check of what it wrote."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise

from f2s.decode.marks import Hold, Mark, Marks, Topic, Watched
from f2s.languages import language
from f2s.meaning.negation import negations
from f2s.meaning.quantities import join_quantities, numeral_of, numerals_in, spellings
from f2s.meaning.word import Quantity, Word, plain
from f2s.text.punctuation import unmarked
from f2s.text.tokenizer import Tokenizer

_NOT = "¬"
"""The form of every word that negates."""


@dataclass(frozen=True)
class Keeper:
    """With no languages, it keeps only the words that were given a translation."""

    src: str = ""
    trg: str = ""
    quantities: bool = False
    negation: bool = False

    @property
    def _keeps_negation(self) -> bool:
        """It takes the words of both languages."""
        return self.negation and all(language(code).negation.usual for code in (self.src, self.trg))

    def watched(self, vocabulary: str) -> list[Watched]:
        found = []
        if self._keeps_negation:
            own = language(self.trg).negation
            pattern = re.compile(f"^(?:(?P<plain>{own.plain}|{own.begins})|{own.implied})$", re.MULTILINE)
            found += [
                Watched(match[0], _NOT, Topic.NEGATION if match["plain"] else Topic.NONE)
                for match in pattern.finditer(vocabulary)
            ]
        if self.quantities:
            found += [
                Watched(word, form, Topic.QUANTITY, loose)
                for word, form, loose in numerals_in(vocabulary, self.trg)
            ]
        return found

    def marks(self, words: Sequence[Word]) -> Marks:
        marks = {}
        if self._keeps_negation:
            for at, is_needed in self._negations(words).items():
                marks[at] = _negation_mark(self.trg, is_needed)
        for at, word in enumerate(words):
            if word.quantity and (mark := _quantity_mark(word.quantity, self.trg)).outputs:
                marks[at] = mark
            elif word.given:
                marks[at] = Mark([word.given])
            elif word.guesses and at not in marks:
                marks[at] = Mark(list(word.guesses), guesses=list(word.guesses.values()))
        return marks

    def doubts(self, words: Sequence[Word], tokens: Sequence[str]) -> list[str]:
        """What may not have come through, or have been made up, in a translation of `words`."""
        fixed = {token for word in words if word.term for token in (word.term, *(word.given or ()))}
        tokens = [token for token in tokens if token not in fixed]
        found = list(self._doubtful_quantities(words, tokens)) if self.quantities else []
        ours, theirs = (
            (self._negations(words), negations(tokens, language(self.trg).negation))
            if self._keeps_negation
            else ({}, {})
        )
        if any(ours.values()) and not theirs:
            found.append("a negation is missing")
        elif any(theirs.values()) and not ours:
            found.append("a negation is added")
        return found

    def _negations(self, words: Sequence[Word]) -> dict[int, bool]:
        return negations(["_" if word.term else word.text for word in words], language(self.src).negation)

    def _doubtful_quantities(self, words: Sequence[Word], tokens: Sequence[str]) -> Iterator[str]:
        written = [word for word in join_quantities(list(map(plain, tokens)), self.trg) if word.quantity]
        left = Counter(part for word in written if word.quantity for part in word.quantity.parts)
        left.update(language(self.trg).numerals.also_given(tokens))
        for word in words:
            if not word.quantity:
                continue
            if (parts := Counter(word.quantity.parts)) <= left:
                left -= parts
            elif language(self.trg).is_learned:
                spelt = _quantity_mark(word.quantity, self.trg).spellings
                if found := next(
                    (one for one in spelt if f" {' '.join(one)} " in f" {' '.join(tokens)} "), None
                ):
                    read = join_quantities(list(map(plain, found)), self.trg)
                    left -= Counter(part for one in read if one.quantity for part in one.quantity.parts)
                elif spelt:
                    yield f"{unmarked(word.text)} is missing"
            elif not has_unread_spelling(tokens, word.quantity, self.trg):
                yield f"{unmarked(word.text)} is missing"
        for word, after in pairwise(words):
            if (
                word.text[-1].isdigit()
                and not after.quantity
                and after.text.startswith(language(self.src).numerals.scale_words)
            ):
                yield f"{unmarked(word.text)} {after.text} is not understood"
        source = "".join(word.text for word in words)
        for word in written:
            quantity = word.quantity
            if (
                quantity
                and not quantity.soft
                and any(left[part] for part in quantity.parts)
                and word.text not in source
            ):
                yield f"{unmarked(word.text)} is added"


@lru_cache(maxsize=1 << 12)
def _quantity_mark(quantity: Quantity, lang: str) -> Mark:
    offered, accepted = (
        [tuple(Tokenizer(lang).tokenize(one)) for one in dict.fromkeys(texts)]
        for texts in spellings(quantity, lang)
    )
    return Mark(offered, [*offered, *accepted], Topic.QUANTITY, Hold.SOFT if quantity.soft else Hold.FIRM)


def has_unread_spelling(tokens: Sequence[str], quantity: Quantity, lang: str) -> bool:
    text = f" {' '.join(numeral_of(token, lang) for token in tokens)} "
    return any(f" {one} " in text for one in _unread_spellings(quantity, lang))


@lru_cache(maxsize=1 << 12)
def _unread_spellings(quantity: Quantity, lang: str) -> list[str]:
    """Those that are ordinary words by themselves, such as "twice" and "first"."""
    return [
        " ".join(numeral_of(token, lang) for token in tokens)
        for tokens in _quantity_mark(quantity, lang).spellings
        if all(
            not word.quantity or word.quantity.soft
            for word in join_quantities(list(map(plain, tokens)), lang)
        )
    ]


@cache
def _negation_mark(lang: str, is_needed: bool) -> Mark:
    own = language(lang).negation
    forms = [[_NOT], *map(str.split, own.in_pieces)]
    if not is_needed:
        return Mark([], forms, Topic.NEGATION, Hold.OPTIONAL)
    return Mark(list(map(str.split, own.usual)), forms, Topic.NEGATION, Hold.FIRM)
