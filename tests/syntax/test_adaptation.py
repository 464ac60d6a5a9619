import pytest

from f2s.syntax.forests import Forest
from f2s.syntax.parser.adaptation import agreeing_tree

EDGES = [
    *(f"T[{at},{at}] => {word} ||| 0" for at, word in enumerate("abc")),
    "L[0,1] => T[0,0] T[1,1] ||| 0",
    "S'[1,2] => T[1,1] T[2,2] ||| 0",
    "S[0,2] => L[0,1] T[2,2] ||| -0.1",
    "S[0,2] => T[0,0] S'[1,2] ||| -2",
    "ROOT[0,2] => S[0,2] ||| 0",
]
LIKELIER, OTHER = "(ROOT (S (L (T a) (T b)) (T c)))", "(ROOT (S (T a) (T b) (T c)))"


@pytest.mark.parametrize(("targets", "tree"), [((0, 1, 2), LIKELIER), ((), LIKELIER), ((0, 2, 1), OTHER)])
def test_links_overrule_the_parser_where_they_tear_its_phrase(targets, tree):
    found = agreeing_tree(Forest.from_egret("a b c", EDGES), list(enumerate(targets)))
    assert found.to_penn() == Forest.from_penn(tree).to_penn()
