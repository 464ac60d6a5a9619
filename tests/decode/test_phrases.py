import pytest

from f2s.decode.decoder import Decoder
from f2s.decode.marks import Mark, Offer
from f2s.lm.estimate import train_lm
from f2s.rules.extract import extract_rules
from f2s.rules.settings import RuleSettings
from f2s.rules.table import load_rules, rule_lines
from f2s.syntax.forests import Forest
from f2s.text.lines import write_lines

TREE = Forest.from_penn("(S (A a) (P (B b) (Q (C c) (D d))))")
WORDS = [f'* ( "{word}" ) ||| "{word.upper()}" ||| p=1 phrase=0' for word in "abcd"]


@pytest.fixture
def outputs(tmp_path):
    def run(rules, marks=None, offers=()):
        if marks is None:
            marks = {}
        write_lines(tmp_path / "rules", WORDS + [f"{rule} ||| phrase=1" for rule in rules])
        train_lm(["A B C D"], tmp_path / "lm.bin")
        decoder = Decoder(tmp_path / "rules", tmp_path / "lm.bin", weighted=["name"])
        (found,) = decoder.decode(decoder.match([TREE], [marks], offers=[offers]), {"p": 1}, 100)
        return {" ".join(found.nbest.hypothesis(at)) for at in range(len(found.nbest))}

    return run


def test_a_phrase_may_cross_a_constituent_if_it_and_its_gap_are_constituents(outputs):
    assert outputs(['X ( "a" "b" x0:X ) ||| x0 "ab"']) == {"A B C D", "C D ab"}
    assert outputs(['X ( "c" "d" ) ||| "cd"']) == {"A B C D", "A B cd"}
    assert outputs(['X ( "a" "b" ) ||| "ab"', 'X ( x0:X "c" "d" ) ||| "cd" x0']) == {"A B C D", "A cd B"}


def test_a_phrase_leaves_a_marked_word_alone(outputs):
    assert outputs(['X ( "c" "d" ) ||| "cd"'], {3: Mark([["term"]])}) == {"A B C term"}


def test_a_gap_alone_makes_no_cycle(outputs):
    assert outputs(['X ( x0:X ) ||| x0 "more"']) == {"A B C D"}


def test_an_offer_competes_where_its_words_are_a_constituent(outputs):
    offers = [Offer(begin, begin + 2, [["one"], ["two"]], [[1, 0]] * 2) for begin in (0, 2)]
    assert outputs([], offers=offers) == {"A B C D", "A B one", "A B two"}


@pytest.mark.parametrize("most", [0, 1])
def test_phrases_are_added_to_a_trees_rules(tmp_path, most):
    paths = [tmp_path / name for name in ("trees", "target", "links")]
    for path, line in zip(paths, [TREE.to_penn(), "A B C D", "0-0 1-1 2-2 3-3"], strict=True):
        write_lines(path, [line])
    extract_rules(*paths[:2], paths[2:], tmp_path / "rules.bin", RuleSettings(phrases_up_to=most))
    lines = list(rule_lines(load_rules(tmp_path / "rules.bin")))
    assert all(("phrase=1" in line) == line.startswith("X ") for line in lines)
    assert any(line.startswith('X ( "a" "b" x0:X ) ||| "A" "B" x0') for line in lines) == bool(most)
    assert not any("x1:X" in line for line in lines)
