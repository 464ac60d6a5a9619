"""Katakana into English words, and English names into katakana, as learned from a corpus's linked words."""

import math
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Literal, Self

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat, PositiveInt
from pydantic_core import from_json

from f2s.errors import UserError
from f2s.files import atomic_path
from f2s.languages.ja.romanise import romanise_kana
from f2s.languages.ja.transliterate_mining import Floats, Spelling, mine
from f2s.languages.ja.transliterate_search import JointModel

_WORD = {"ja": re.compile("[ァ-ヶ][ァ-ヶー]{1,19}"), "en": re.compile("[A-Za-z]{2,24}")}
_INPUT = {"ja": _WORD["ja"], "en": re.compile("[A-Z][a-z]{2,23}")}
_FEATURES = 10

_MAX_PAIRS = 40_000
_MIN_SPELLINGS = 100
_RARE = 3
"""Words with this many links or fewer stand in for unknown ones."""
_MAX_HELD_OUT = 1200
_FOLDS = 8
_MIN_GAIN = 10
"""By how many the right answers on held-out words must outnumber the wrong, for the model to be used."""


class Transliterator(BaseModel):
    """Without spellings, it always answers None."""

    src: Literal["ja", "en"] = "ja"
    spellings: list[Spelling] = []
    """The transliterations that were found, in lower case, as (source piece, target piece)."""
    words: dict[str, PositiveInt] = {}
    """How common each word of the target language is, under its commonest case."""
    weights: list[FiniteFloat] = Field(default=[0] * _FEATURES, min_length=_FEATURES, max_length=_FEATURES)
    threshold: FiniteFloat = 1

    @classmethod
    def train(
        cls,
        pairs: Mapping[tuple[str, str], int],
        src: str,
        trg: str,
        vocabulary: Mapping[str, int] | None = None,
    ) -> Self:
        """Learn from how often each (source word, target word) is linked.

        `vocabulary` counts target words in other text than that corpus, such as a dictionary.
        """
        if {src, trg} != {"ja", "en"}:
            return cls()
        spellings = _mine(pairs, src, trg)
        if len(spellings) < _MIN_SPELLINGS:
            return cls()
        words = Counter(vocabulary)
        for (_, target), count in pairs.items():
            words[target] += count
        model = cls(src="ja" if src == "ja" else "en", spellings=spellings, words=_merge_cases(words, trg))
        held_out = list(model._try_held_out(_rare_words(pairs, src, trg)))
        if not held_out:
            return cls()
        weights = _fit_weights(held_out)
        threshold = _choose_threshold(held_out, weights)
        if threshold is None:
            return cls()
        model.weights, model.threshold = weights.tolist(), threshold
        return model

    def save(self, path: Path) -> None:
        with atomic_path(path) as partial:
            partial.write_text(self.model_dump_json() + "\n", encoding="utf-8")

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            return cls.model_validate(from_json(path.read_bytes(), cache_strings=False))
        except (OSError, ValueError):
            raise UserError(f"{path} is missing, truncated or damaged: copy the model again") from None

    def transliterate(self, word: str) -> str | None:
        """The spelling of a word in katakana, or of a capitalised English one, if the model is sure of it."""
        if not self.spellings or not _INPUT[self.src].fullmatch(word):
            return None
        texts, features = self._candidates(self._joint, word.lower(), Counter())
        if not texts:
            return None
        best, confidence = _best(features, np.array(self.weights))
        return self._cased.get(texts[best], texts[best].title()) if confidence >= self.threshold else None

    @cached_property
    def _joint(self) -> JointModel:
        return JointModel(self.spellings)

    @cached_property
    def _cased(self) -> dict[str, str]:
        return {word.lower(): word for word in self.words}

    @cached_property
    def _prefixes(self) -> set[str]:
        return {word[:end] for word in self._cased for end in range(len(word) + 1)}

    def _candidates(self, joint: JointModel, word: str, unseen: Counter[str]) -> tuple[list[str], Floats]:
        """The likeliest spellings, the likeliest real words, and features of each.

        `unseen` is taken off the words' counts.
        """
        cased, words = self._cased, self.words
        found = joint.search(word)
        for text, chance in joint.search(word, self._prefixes).items():
            if text in cased:
                found[text] = max(chance, found.get(text, 0))
        total = sum(found.values())
        texts, features = [text for text in found if text], []
        romanised = romanise_kana(word) if self.src == "ja" else word
        for text in texts:
            latin = text if self.src == "ja" else romanise_kana(text)
            stretch = abs(math.log((len(latin) + 1) / (len(romanised) + 1)))
            count = words[cased[text]] - unseen[text] if text in cased else 0
            real, share, fit = count > 0, math.log(found[text] / total), math.log(total) / len(word)
            as_spelling = [1, share, fit, len(word), latin == romanised, stretch]
            features.append([*as_spelling, real, real * share, real * len(text), math.log1p(count)])
        return texts, np.array(features, float)

    def _try_held_out(self, links: dict[str, Counter[str]]) -> Iterator[tuple[Floats, Floats]]:
        """Each word's candidates, from a model that never saw it: their features, and 1 for right ones."""
        sources = ["".join(source for source, _ in spelling) for spelling in self.spellings]
        for fold in range(_FOLDS):
            words = dict.fromkeys(list(links)[fold::_FOLDS])
            joint = JointModel(
                spelling for spelling, word in zip(self.spellings, sources, strict=True) if word not in words
            )
            for word in words:
                texts, features = self._candidates(joint, word, links[word])
                if texts:
                    # Katakana has no plural.
                    right = [text in links[word] or f"{text}s" in links[word] for text in texts]
                    yield features, np.array(right, float)


def _mine(pairs: Mapping[tuple[str, str], int], src: str, trg: str) -> list[Spelling]:
    counts: Counter[tuple[str, str]] = Counter()
    for (source, target), count in pairs.items():
        if _WORD[src].fullmatch(source) and _WORD[trg].fullmatch(target):
            kana, english = (source, target.lower()) if src == "ja" else (target, source.lower())
            plural = english.endswith("s") and not kana.endswith(tuple("スズツシジ"))
            counts[kana, english[:-1] if plural else english] += count
    spellings = mine(sorted(sorted(counts, key=lambda pair: (-counts[pair], pair))[:_MAX_PAIRS]))
    return spellings if src == "ja" else list(map(_from_english, spellings))


def _from_english(spelling: Spelling) -> Spelling:
    """Turn the pieces round. Kana that have no letters, as ッ and ー often do, join their neighbour."""
    pieces: Spelling = []
    for kana, letters in spelling:
        if pieces and not (letters and pieces[-1][0]):
            pieces[-1] = pieces[-1][0] + letters, pieces[-1][1] + kana
        else:
            pieces.append((letters, kana))
    return pieces


def _merge_cases(words: Counter[str], lang: str) -> dict[str, int]:
    forms: dict[str, str] = {}
    merged: Counter[str] = Counter()
    for word in sorted(filter(_WORD[lang].fullmatch, +words), key=lambda word: (-words[word], word)):
        merged[forms.setdefault(word.lower(), word)] += words[word]
    return dict(merged)


def _rare_words(pairs: Mapping[tuple[str, str], int], src: str, trg: str) -> dict[str, Counter[str]]:
    """A sample of rare source words with what they are linked to, in lower case.

    A name that the corpus writes in kanji says nothing about its katakana. One that it copies counts against.
    """
    links: defaultdict[str, Counter[str]] = defaultdict(Counter)
    chosen = set()
    for (source, target), count in pairs.items():
        links[source.lower()][target.lower()] += count
        if _INPUT[src].fullmatch(source) and (_WORD[trg].fullmatch(target) or source == target):
            chosen.add(source.lower())
    rare = sorted(word for word in chosen if links[word].total() <= _RARE)
    return {word: links[word] for word in random.Random(0).sample(rare, min(len(rare), _MAX_HELD_OUT))}


def _best(features: Floats, weights: Floats) -> tuple[int, float]:
    """The best candidate and its probability. That none is right is a further choice, with score 0."""
    scores = features @ weights
    return int(scores.argmax()), float(np.exp(scores.max() - np.logaddexp.reduce(scores, initial=0)))


def _fit_weights(held_out: list[tuple[Floats, Floats]]) -> Floats:
    """Maximise the likelihood of the right candidates, under a weak Gaussian prior."""
    from scipy.optimize import minimize

    features = np.concatenate([features for features, _ in held_out])
    targets = np.concatenate([right / max(right.sum(), 1) for _, right in held_out])
    sizes = [len(right) for _, right in held_out]
    starts = np.cumsum([0, *sizes[:-1]])

    def loss(weights: Floats) -> tuple[float, Floats]:
        scores = features @ weights
        totals = np.logaddexp(np.logaddexp.reduceat(scores, starts), 0)
        gradient = (np.exp(scores - np.repeat(totals, sizes)) - targets) @ features
        return totals.sum() - targets @ scores + 0.05 * weights @ weights, gradient + 0.1 * weights

    return np.array(minimize(loss, np.zeros(_FEATURES), jac=True, method="L-BFGS-B").x)


def _choose_threshold(held_out: list[tuple[Floats, Floats]], weights: Floats) -> float | None:
    """The confidence above which right answers most outnumber wrong ones, but at least a half."""
    answers = []
    for features, right in held_out:
        best, confidence = _best(features, weights)
        answers.append((confidence, right[best]))
    answers.sort(reverse=True)
    gains = np.cumsum([2 * right - 1 for _, right in answers])
    last = int(gains.argmax())
    return max(answers[last][0], 0.5) if gains[last] >= _MIN_GAIN else None
