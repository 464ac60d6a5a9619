"""Reading Egret's grammars."""

import gzip
import math

import pytest

from f2s.errors import UserError
from f2s.syntax.forests import read_forests
from f2s.syntax.parser import Parser
from f2s.syntax.parser.egret import BerkeleyLexicon
from f2s.syntax.treebank.evaluation import bracket_f1

RULES = """ROOT_0 -> ROOT_0 1.0
ROOT_0 -> S^g_0 1.0
S^g_0 -> @S^g_0 N_0 1.0
@S^g_0 -> N_0 V_0 0.75
@S^g_0 -> N_0 N_0 2.5E-1
"""
WORDS = "N UNK [0.5]\nN -LRB- [0.1]\nN saw [0.2]\nV saw [0.2]\n"


def write_grammar(folder, rules=RULES, words=WORDS):
    (folder / "level0.grammar").write_text(rules)
    (folder / "level0.lexicon.gz").write_bytes(gzip.compress(words.encode()))
    return folder


def test_binarisation_is_undone_in_trees_and_forests(tmp_path):
    parser, words = Parser.load(write_grammar(tmp_path)), ["(", "saw", "it"]
    assert parser.parse([words])[0].to_penn() == "(ROOT (S (N -LRB-) (V saw) (N it)))"
    label, _, _, edges = parser.parse([words], forests=True)[0].nodes[-2]
    assert label == "S" and [len(tails) for tails, _ in edges] == [3, 3]
    assert [math.exp(score) for _, score in edges] == pytest.approx([0.75, 0.25])


@pytest.mark.parametrize(
    ("word", "is_first", "key"),
    [
        ("Walking", True, "UNK-INITC-KNOWNLC-ing"),
        ("Walking", False, "UNK-CAPS-ing"),
        ("b-52s", False, "UNK-LC-NUM-DASH-s"),
        ("famous", False, "UNK-LC"),
        ("oddity", False, "UNK-LC-ity"),
        ("未知", False, "UNK"),
    ],
)
def test_classes_of_unknown_words(word, is_first, key):
    assert BerkeleyLexicon(["walking", key, "other"]).mixture(word, is_first) == [(1, 1)]


@pytest.mark.parametrize(
    "line", ["S_0 -> N 0.5", "S_0 -> N_64 0.5", "S_0 -> N_0 nan", "S_0 -> N_0 -1", "S_0"]
)
def test_a_malformed_rule_is_refused(tmp_path, line):
    with pytest.raises(UserError, match=r"level0.grammar, line 6: expected a rule"):
        Parser.load(write_grammar(tmp_path, rules=RULES + line))


@pytest.mark.parametrize("line", ["N dog", "N dog [0.1, 0.", "N dog [x]", "N"])
def test_a_malformed_word_is_refused(tmp_path, line):
    with pytest.raises(UserError, match=r"level0.lexicon.gz, line 5: expected a tag"):
        Parser.load(write_grammar(tmp_path, words=WORDS + line))


def test_trees_agree_with_egrets(shared):
    parser = Parser.load(shared / "reference/egret-ja")
    theirs = list(read_forests(shared / "reference/tanaka-ja-en/test.trees.xz", "penn"))
    assert bracket_f1(theirs, parser.parse([tree.words for tree in theirs])) > 98
