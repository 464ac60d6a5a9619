"""What we write, we read back the same. tests/decode/test_files.py does this for n-best lists."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from f2s.align.links import format_links, parse_links
from f2s.decode.files import read_weights, write_weights
from f2s.rules.table import convert_rules
from f2s.syntax.forests import Forest
from f2s.syntax.parser.grammar import GRAMMAR_FILE, load_grammar, save_grammar
from f2s.syntax.parser.training import train_grammar
from f2s.syntax.settings import GrammarSettings
from f2s.text.lines import read_lines, write_lines

words = st.sampled_from(["a", "|||", "x0", "@", '"', "\\", "[X]", "=>", "語", "\u3000", "\0"])
labels = st.sampled_from(["S", "NP'", ",", "-NONE-", "x0"])
trees = st.recursive(
    st.tuples(labels, words.map(lambda word: [word])),
    lambda below: st.tuples(labels, st.lists(below, min_size=1, max_size=3)),
    max_leaves=6,
)


def penn(tree):
    if isinstance(tree, str):
        return tree
    return f"({tree[0]} {' '.join(map(penn, tree[1]))})"


def source_side(tree):
    return f'"{tree}"' if isinstance(tree, str) else f"{tree[0]} ( {' '.join(map(source_side, tree[1]))} )"


@given(trees)
def test_trees(tree):
    assert Forest.from_penn(penn(tree)).to_penn() == penn(tree)


@given(st.lists(words, min_size=1, max_size=4), st.floats(-9, 0))
def test_forests(sentence, score):
    """Every binary tree over the words."""
    edges = [f"X[{i},{i}] => {word} ||| 0" for i, word in enumerate(sentence)]
    for width in range(1, len(sentence)):
        for i in range(len(sentence) - width):
            for k in range(i, i + width):
                edges.append(f"X[{i},{i + width}] => X[{i},{k}] X[{k + 1},{i + width}] ||| {score * k}")
    forest = Forest.from_egret(" ".join(sentence), edges)
    line, *written = forest.to_egret().split("\n")
    again = Forest.from_egret(line, written)
    assert (again.words, len(written), again.to_penn()) == (sentence, len(edges), forest.to_penn())


@given(
    st.lists(
        st.tuples(trees, st.lists(words, min_size=1, max_size=3), st.integers(1, 99)), min_size=1, max_size=5
    )
)
def test_rules_and_binary_tables(tmp_path_factory, rules):
    text, binary = (tmp_path_factory.getbasetemp() / name for name in ("rules", "rules.bin"))
    quoted = '"{}"'.format
    lines = [
        f"{source_side(tree)} ||| {' '.join(map(quoted, target))} ||| egfl=-{n}.5 p={n} ||| {n} 2 3 ||| 0-0"
        for tree, target, n in rules
    ]
    write_lines(text, lines)
    convert_rules(text, binary)
    convert_rules(binary, text)
    assert sorted(read_lines(text)) == sorted(lines)


@given(st.lists(st.tuples(st.integers(0, 2**31 - 1), st.integers(0, 2**31 - 1))))
def test_links(links):
    assert parse_links(format_links(links)) == links


@given(st.dictionaries(st.sampled_from(["w", "a=b", "語"]), st.floats(allow_nan=False, allow_infinity=False)))
def test_weights(tmp_path_factory, weights):
    write_weights(path := tmp_path_factory.getbasetemp() / "weights", weights | {"lm": 1})
    assert read_weights(path) == weights | {"lm": 1}


@settings(max_examples=15)
@given(st.lists(trees, min_size=1, max_size=4))
def test_grammars(tmp_path_factory, treebank):
    """Weights are rounded once, so a second saving changes nothing."""
    first, second = (tmp_path_factory.getbasetemp() / name for name in ("first", "second"))
    forests = [Forest.from_penn(f"(ROOT {penn(tree)})") for tree in treebank]
    grammar = train_grammar(forests, "en", GrammarSettings(cycles=1, grammars=1))
    save_grammar(grammar, first, {})
    save_grammar(loaded := load_grammar(first), second, {})
    assert (loaded.labels, loaded.lexicon.keys) == (grammar.labels, grammar.lexicon.keys)
    np.testing.assert_allclose(loaded.levels[-1].weights, grammar.levels[-1].weights, rtol=0.04, atol=1e-12)
    with np.load(first / GRAMMAR_FILE) as saved, np.load(second / GRAMMAR_FILE) as again:
        assert all(np.array_equal(saved[name], again[name]) for name in saved)
