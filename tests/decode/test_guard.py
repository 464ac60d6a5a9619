"""Which rules the marks ban. Each table's unfaithful rules have the better scores."""

import pytest

from f2s.decode.decoder import Decoder
from f2s.lm.estimate import train_lm
from f2s.meaning.keeper import Keeper
from f2s.syntax.forests import Forest
from f2s.text.lines import write_lines
from f2s.translate.source import RawSource


@pytest.fixture
def translations(tmp_path):
    def all_of(tree, rules, languages=("ja", "en")):
        """A rule is its source side, its words and its count."""
        quoted = [
            (source, " ".join(w if w[0] == "x" else f'"{w}"' for w in target.split()), count)
            for source, target, count in rules
        ]
        write_lines(tmp_path / "rules", [f"{s} ||| {t} ||| p=1 ||| {n} {n} {n}" for s, t, n in quoted])
        train_lm(["a b c", "a c"], tmp_path / "lm.bin")
        source = RawSource(*languages)
        decoder = Decoder(
            tmp_path / "rules", tmp_path / "lm.bin", watcher=Keeper(*languages, True, True).watched
        )
        [piece] = source.pieces(Forest.from_penn(tree))
        [found] = decoder.decode(decoder.match([piece.forest], [piece.marks]), {"lm": 0.01, "p": 1}, 100)
        return {" ".join(found.nbest.hypothesis(at)) for at in range(len(found.nbest))}

    return all_of


def test_a_number_keeps_its_value_in_any_spelling(translations):
    rules = [('N ( "3" )', word, 50) for word in ("3", "three", "four", "30", "3 million", "")]
    assert translations("(N 3)", rules) == {"3", "three"}


def test_no_rule_adds_a_scale_word_beside_a_number_however_usual(translations):
    rules = [('P ( x0:N U ( "円" ) )', "x0 million yen", 99), ('P ( x0:N U ( "円" ) )', "x0 yen", 1)]
    assert translations("(P (N (N 23) (N 万)) (U 円))", rules) == {"230,000 yen"}


@pytest.mark.parametrize(("count", "expected"), [(1, {"3 koku", "three koku"}), (5, {"Sangoku"})])
def test_a_numeral_may_vanish_in_a_name_with_evidence(translations, count, expected):
    rules = [('P ( N ( "三" ) U ( "石" ) )', "Sangoku", count), ('U ( "石" )', "koku", 9)]
    assert translations("(P (N 三) (U 石))", rules) == expected


def test_a_negation_stays(translations):
    rules = [
        ('P ( x0:V A ( "ない" ) )', one, 9) for one in ("x0", "not x0", "never x0", "not not x0", "fail x0")
    ]
    assert translations("(P (V go) (A ない))", rules) == {"not go", "never go", "fail go"}


def test_a_negation_with_no_faithful_rule_is_written_anyway(translations):
    found = translations("(A ない)", [('A ( "ない" )', "", 99)])
    assert "not" in found and "" not in found


@pytest.mark.parametrize(("count", "expected"), [(1, {"easy"}), (90, {"easy", "not hard"})])
def test_a_negation_is_added_only_where_it_is_the_usual_translation(translations, count, expected):
    assert translations("(A 易)", [('A ( "易" )', "easy", 10), ('A ( "易" )', "not hard", count)]) == expected


def test_an_idiom_may_lose_its_negation(translations):
    tree = "(P (A なけれ) (B (A ば) (B (A なら) (A ない))))"
    rule = 'P ( A ( "なけれ" ) B ( A ( "ば" ) B ( A ( "なら" ) A ( "ない" ) ) ) )', "must", 1
    assert translations(tree, [rule]) == {"must"}
