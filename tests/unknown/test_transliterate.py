import itertools
import random
from collections import Counter

import pytest

from f2s.errors import UserError
from f2s.languages.ja.transliterate import Transliterator
from f2s.languages.ja.transliterate_mining import mine
from f2s.languages.ja.transliterate_search import JointModel

# An invented spelling, unlike Hepburn, in which ラ has two forms that only the vocabulary can tell apart.
LETTERS = {"カ": "ca", "ティ": "ty", "ス": "s", "ト": "t", "ミ": "me", "ラ": "la", "フォ": "pho", "ニ": "nee"}


def invent(count):
    rng, words = random.Random(1), {}
    while len(words) < count:
        syllables = rng.choices(list(LETTERS), k=rng.randint(4, 6))
        letters = ["ra" if kana == "ラ" and rng.random() < 0.4 else LETTERS[kana] for kana in syllables]
        words["".join(syllables)] = "".join(letters).title()
    return list(words.items())


WORDS = invent(560)
SEEN, UNSEEN = WORDS[:200], WORDS[200:260]
NOISE = [(kana, other) for (kana, _), (_, other) in itertools.pairwise(WORDS[260:])]


@pytest.fixture(scope="module")
def model():
    return Transliterator.train(Counter(SEEN + NOISE), "ja", "en", {word: 1 for _, word in WORDS})


def test_mining_tells_transliterations_from_more_noise():
    spellings = mine([(kana, word.lower()) for kana, word in SEEN + NOISE])
    found = {("".join(k for k, _ in pieces), "".join(e for _, e in pieces).title()) for pieces in spellings}
    assert len(found & set(SEEN)) >= 195 and len(found - set(SEEN)) <= 10


def test_the_joint_model_is_a_distribution_and_search_sums_over_cuts():
    a, b, both = ("a", "x"), ("b", "y"), ("ab", "xy")
    joint = JointModel([[a, b], [both], [b, a, b], [a]])
    for context in itertools.product([a, b, both, ("", "")], repeat=2):
        assert sum(sum(joint._next(context, source)) for source in ("a", "b", "ab", "")) == pytest.approx(1)

    def chance(*pieces):
        padded, product = [("", ""), ("", ""), *pieces, ("", "")], 1
        for i in range(2, len(padded)):
            product *= joint._next(tuple(padded[i - 2 : i]), padded[i][0])[0]
        return product

    assert joint.search("ab") == {"xy": pytest.approx(chance(a, b) + chance(both))}
    assert joint.search("ab", prefixes={"x"}) == {}


def test_unseen_words_come_out_as_real_words(model):
    assert sum(model.transliterate(kana) == word for kana, word in UNSEEN) >= 55


def test_english_names_come_out_in_katakana():
    model = Transliterator.train(Counter((word, kana) for kana, word in SEEN), "en", "ja")
    assert sum(model.transliterate(word) == kana for kana, word in UNSEEN) >= 55
    assert model.transliterate(UNSEEN[0][1].lower()) is None


@pytest.mark.parametrize("word", ["", "漢字", "ひらがな", "ヌヌヌ", "カ" * 1000, "Cast"])
def test_other_words_get_no_answer(model, word):
    assert model.transliterate(word) is None


@pytest.mark.parametrize(("pairs", "trg"), [([], "en"), (SEEN[:20], "en"), (NOISE, "en"), (SEEN, "zh")])
def test_too_few_transliterations_give_a_silent_model(tmp_path, pairs, trg):
    Transliterator.train(Counter(pairs), "ja", trg).save(tmp_path / "model")
    model = Transliterator.load(tmp_path / "model")
    assert not any(model.transliterate(kana) for kana, _ in WORDS)


def test_the_file_gives_the_same_answers_and_does_not_depend_on_order(model, tmp_path):
    model.save(tmp_path / "first")
    loaded = Transliterator.load(tmp_path / "first")
    assert all(loaded.transliterate(kana) == model.transliterate(kana) for kana, _ in UNSEEN)
    again = Transliterator.train(Counter((SEEN + NOISE)[::-1]), "ja", "en", {word: 1 for _, word in WORDS})
    again.save(tmp_path / "second")
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()


def test_a_truncated_file_is_refused(model, tmp_path):
    (tmp_path / "model").write_text(model.model_dump_json()[:100], encoding="utf-8")
    with pytest.raises(UserError, match="truncated"):
        Transliterator.load(tmp_path / "model")
