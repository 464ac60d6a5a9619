import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from f2s.errors import UserError
from f2s.syntax.forests import Forest, read_forests, write_forests
from f2s.text.lines import write_lines

PARTS = [
    "(",
    ")",
    "-LRB-",
    "-RRB",
    "-",
    "\\",
    "LRB-",
    "/",
    "*",
    "|||",
    "=>",
    "[0,1]",
    "X",
    "\u3000",
    "\0",
    "\u2028",
    "語",
]
words = st.lists(
    st.lists(st.sampled_from(PARTS), min_size=1, max_size=4).map("".join), min_size=1, max_size=5
)


@given(words)
def test_any_word_survives_both_formats(words):
    tree = Forest.from_penn(Forest.flat(words).to_penn().replace("(ROOT (X", "(ROOT (S", 1))
    assert tree.words == words
    line, *edges = tree.to_egret().split("\n")
    assert Forest.from_egret(line, edges).to_penn() == tree.to_penn()


def test_brackets_are_written_as_other_tools_expect():
    assert Forest.flat(["f(x)", "-LRB-"]).to_penn() == r"(ROOT (X (X f-LRB-x-RRB-) (X -\LRB-)))"


def test_binarisation_goes_from_the_right():
    tree = Forest.from_penn("( (S (A a) (B b) (C c) (D d)))")
    assert tree.binarised().to_penn() == "(ROOT (S (A a) (S' (B b) (S' (C c) (D d)))))"


def test_the_treebanks_slash_and_asterisk_are_read_and_a_backslash_needs_no_space():
    assert Forest.from_penn(r"(S (CD 1\/2) (SYM \*\*) (SYM \) (SYM \ ))").words == ["1/2", "**", "\\", "\\"]
    assert Forest.flat(["\\", "/"]).to_penn() == r"(ROOT (X (X \) (X /)))"


def rightrp(tags):
    """The contents of a node over these tags, as Travatar's rule gives them from the top down."""
    if len(tags) <= 2:
        return " ".join(f"({tag} w)" for tag in tags)
    if tags[-1] in ".," and tags[0] not in ".,":
        return f"(S' {rightrp(tags[:-1])}) {rightrp(tags[-1:])}"
    return f"{rightrp(tags[:1])} (S' {rightrp(tags[1:])})"


@given(st.lists(st.sampled_from("AB.,"), min_size=1, max_size=7))
def test_rightrp_raises_final_punctuation_also_in_a_tree_that_was_binarised(tags):
    flat = Forest.from_penn("(S {})".format(" ".join(f"({tag} w)" for tag in tags)))
    for tree in flat, flat.binarised():
        assert tree.binarised(raise_punctuation=True).to_penn() == f"(S {rightrp(tags)})"


def test_egret_scores_are_renormalised_and_cycles_are_cut():
    edges = [
        "A^g[0,0] => a ||| -1",
        "B[0,0] => a ||| -5",
        "A^g[0,0] => B[0,0] ||| -9",
        "B[0,0] => A^g[0,0] ||| 0",
    ]
    forest = Forest.from_egret("a", [*edges, "ROOT[0,0] => A^g[0,0] ||| -1", "ROOT[0,0] => B[0,0] ||| -2"])
    assert forest.to_penn() == "(ROOT (A a))"
    for number, (_, _, _, edges) in enumerate(forest.nodes[1:], 1):
        assert sum(math.exp(score) for _, score in edges) == pytest.approx(1)
        assert all(tail < number for tails, _ in edges for tail in tails)


def test_failed_and_empty_forests_keep_their_places(tmp_path):
    forests = [Forest.flat(["a", "b"]), Forest.flat([]), Forest.from_penn("(ROOT (A c))"), Forest.flat([])]
    write_forests(tmp_path / "forests", forests, "egret")
    found = [(forest.words, forest.fallback) for forest in read_forests(tmp_path / "forests", "egret")]
    assert found == [(["a", "b"], True), ([], False), (["c"], False), ([], False)]


@pytest.mark.parametrize(
    "line", ["a b", "(S (A a)", "(S (A a)))", "(S (A))", "(S ((A a)))", "(A a) (B b)", ")"]
)
def test_a_malformed_tree_names_its_line(tmp_path, line):
    write_lines(tmp_path / "trees", ["(())", line])
    with pytest.raises(UserError, match="trees, line 2: expected one tree"):
        list(read_forests(tmp_path / "trees", "penn"))


def test_the_limit_on_depth():
    with pytest.raises(UserError, match="limit of 2000"):
        Forest.from_penn("(A " * 100_000 + "a" + ")" * 100_000)


@pytest.mark.parametrize(
    "edge",
    [
        "S[0,1] => a ||| 0",
        "S[0,2] => a b ||| 0",
        "S[0,1] => a b ||| x",
        "S[0,1] => a b",
        "S[0,1] => a B[1,1] ||| 0",
    ],
)
def test_a_malformed_forest_names_its_line(tmp_path, edge):
    write_lines(tmp_path / "forests", ["", "sentence 1 :", "a b", edge, ""])
    with pytest.raises(UserError, match="forests, the forest at line 2: "):
        list(read_forests(tmp_path / "forests", "egret"))
