"""Grammar training, the grammar's file, and the two commands."""

import json
import random
from collections import Counter
from dataclasses import replace
from itertools import pairwise, product

import numpy as np
import pytest

from f2s._native.parser import TrainingTrees
from f2s.errors import UserError
from f2s.syntax.forests import Forest, read_forests
from f2s.syntax.parser import Parser
from f2s.syntax.parser.grammar import GRAMMAR_FILE, NO_CHILD, Level, order_symbols, save_grammar
from f2s.syntax.parser.training import Trainer, train_grammar
from f2s.syntax.parser.training_set import TrainingSet
from f2s.syntax.settings import GrammarSettings


def treebank(size=150):
    """Only the preposition tells where its phrase attaches, which an unsplit grammar cannot learn."""
    rng = random.Random(0)
    for _ in range(size):
        a, b, c = (f"(NP (DT the) (NN {rng.choice(['cat', 'dog', 'owl'])}))" for _ in range(3))
        rest = rng.choice([f"(NP {b} (PP (IN of) {c}))", f"{b} (PP (IN with) {c})"])
        yield Forest.from_penn(f"(ROOT (S {a} (VP (VBD saw) {rest}) (. .)))")


def accuracy(parser):
    gold = list(treebank(20))
    parses = parser.parse([tree.words for tree in gold])
    return np.mean([tree.to_penn() == parse.to_penn() for tree, parse in zip(gold, parses, strict=True)])


@pytest.fixture(scope="module")
def grammar():
    return train_grammar(treebank(), "en", GrammarSettings(cycles=3, grammars=2))


@pytest.fixture
def folder(grammar, tmp_path):
    save_grammar(grammar, tmp_path, {})
    return tmp_path


def test_expected_counts_and_merge_losses_equal_brute_force():
    """One tree, (2 (1 (0 a) (0 b))), with every assignment of two substates to its lower nodes."""
    rng = np.random.default_rng(0)
    rows = np.array([*((0, b, c) for b, c in product((0, 1), repeat=2)), (1, 0, 0), (1, 1, 0)])
    level = Level(rows, rng.random((6, 2)), rng.random((2, 2)))
    trees = TrainingTrees([(1, 0, 0), (2, 1, NO_CHILD)], [0, 0], [-1, -2, 0, 1], [4])
    joint, rules, words = np.zeros((2, 2, 2)), np.zeros((6, 2)), np.zeros((2, 2))
    for a, b, c in product((0, 1), repeat=3):
        joint[a, b, c] = level.weights[4 + a, 0] * level.weights[2 * b + c, a]
        joint[a, b, c] *= level.lexicon[0, b] * level.lexicon[1, c]
        for table, place in (rules, (4 + a, 0)), (rules, (2 * b + c, a)), (words, (0, b)), (words, (1, c)):
            table[place] += joint[a, b, c]
    likelihood, found_rules, found_words = trees.count(level.to_native(2))
    assert likelihood == pytest.approx(np.log(joint.sum()), abs=1e-5)
    assert found_rules[:, :2] == pytest.approx(rules / joint.sum(), abs=1e-5)
    assert found_words[:, :2] == pytest.approx(words / joint.sum(), abs=1e-5)

    shares, outside = np.array([0.3, 0.7]), level.weights[4:, 0]
    merged = outside.sum() * (shares @ (joint.sum((1, 2)) / outside))
    losses = trees.merge_losses(level.to_native(2), [shares, shares, (1, 0)])
    assert losses[1, 0] == pytest.approx(np.log(joint.sum() / merged), abs=1e-5)


def test_em_raises_the_likelihood_and_merging_keeps_the_counts():
    data = TrainingSet(treebank(), "en")
    trainer = Trainer(data, GrammarSettings(rule_smoothing=0, word_smoothing=0))
    counts, likelihoods = trainer.split(trainer.unsplit_counts()), []
    for _ in range(15):
        likelihood, counts = trainer.step(counts)
        likelihoods.append(likelihood)
    assert all(after > before - 1e-2 for before, after in pairwise(likelihoods))
    assert likelihoods[-1] > likelihoods[0] + 50
    merged, splits = trainer.merge(counts), len(data.labels) - 1
    assert merged.substates.sum() == counts.substates.sum() - splits // 2
    assert np.bincount(merged.rows[:, 0], merged.rules.sum(1)) == pytest.approx(data.rule_counts, abs=0.01)
    assert merged.words.sum(1) == pytest.approx(data.word_counts, abs=0.01)


def test_substates_learn_what_the_unsplit_grammar_cannot(folder):
    assert accuracy(Parser(train_grammar(treebank(), "en", GrammarSettings(cycles=0)))) < 0.8
    assert accuracy(Parser.load(folder)) == 1


def test_training_is_seeded(tmp_path):
    for name, seed in ("a", 1), ("b", 1), ("c", 2):
        settings = GrammarSettings(cycles=1, grammars=1, seed=seed)
        save_grammar(train_grammar(treebank(10), "en", settings), tmp_path / name, {})
    a, b, c = ((tmp_path / name / GRAMMAR_FILE).read_bytes() for name in "abc")
    assert a == b != c


def test_the_lightest_unary_rule_of_a_cycle_leads_down():
    unaries = Counter({("A", "B"): 5, ("B", "C"): 4, ("C", "A"): 1, ("A", "ROOT"): 9, ("B", "B"): 9})
    assert order_symbols(["ROOT", "A", "B", "C"], unaries) == ["C", "B", "A", "ROOT"]


@pytest.mark.parametrize(
    ("tree", "expected"),
    [
        ("(ROOT a)", "(ROOT a)"),
        ("(ROOT (A a) (B b) (C c))", "(ROOT (A a) (B b) (C c))"),
        ("(ROOT (A (A (A a) ('' b))))", "(ROOT (A (A a) ('' b)))"),
    ],
)
def test_one_odd_tree_is_enough_to_train_on(tree, expected):
    tree = Forest.from_penn(tree)
    grammar = train_grammar([tree], "en", GrammarSettings(cycles=6, grammars=1, merge=0, split_iterations=2))
    assert Parser(grammar).parse([tree.words])[0].to_penn() == expected


def test_a_truncated_or_damaged_file_is_refused(folder):
    path, rng = folder / GRAMMAR_FILE, random.Random(0)
    whole = path.read_bytes()
    for size in (0, 3, len(whole) // 2, len(whole) - 1):
        path.write_bytes(whole[:size])
        with pytest.raises(UserError, match="truncated or damaged"):
            Parser.load(folder)
    for _ in range(150):
        damaged = bytearray(whole)
        damaged[rng.randrange(len(whole))] ^= 1 << rng.randrange(8)
        path.write_bytes(damaged)
        try:
            assert accuracy(Parser.load(folder)) == 1
        except UserError as error:
            assert "damaged" in str(error)


def test_a_newer_file_is_refused(folder):
    np.savez(folder / GRAMMAR_FILE, header=np.frombuffer(json.dumps({"version": 99}).encode(), np.uint8))
    with pytest.raises(UserError, match="format 99 is newer"):
        Parser.load(folder)


def test_tables_that_do_not_fit_each_other_are_refused(grammar):
    first = grammar.levels[0]
    levels = [
        replace(first, rows=first.rows[::-1]),
        replace(first, rows=first.rows + np.array([0, 9, 0])),
        replace(first, rows=first.rows + np.array([1, 0, 0])),
        replace(first, weights=first.weights[1:]),
        replace(first, weights=first.weights.repeat(65, axis=1)),
        replace(first, lexicon=first.lexicon[1:]),
    ]
    changes = [
        *({"levels": [level, *grammar.levels[1:]]} for level in levels),
        {"rules": grammar.rules + 1},
        {"rules": grammar.rules[:, :2]},
        {"entry_tags": -grammar.entry_tags},
        {"first_entry": grammar.first_entry[:-1]},
        {"labels": grammar.labels[::-1]},
        {"judges": 9},
    ]
    for change in changes:
        with pytest.raises(UserError, match="damaged"):
            Parser(replace(grammar, **change))


def test_commands_train_and_parse_line_for_line(f2s, tmp_path):
    trees, grammar, output = tmp_path / "木 trees.ptb", tmp_path / "my grammar", tmp_path / "forests.gz"
    trees.write_text("".join(tree.to_penn() + "\n" for tree in treebank()))
    f2s("train-parser", trees, "--lang", "en", "-o", grammar, "--cycles", 2, "--grammars", 1)
    result = f2s("parse", "--grammar", grammar, stdin="\ufeffThe cat saw the yak of the owl.\r\n \nf(x)")
    first, second, third, _ = result.stdout.split("\n")
    assert "(NP (NP (DT the) (NN yak)) (PP (IN of)" in first
    assert second == "" and Forest.from_penn(third).words == ["f(x)"]
    assert "got the fallback tree: 1" in result.stderr

    text = "彼 は \u3000 ( 本 ) を 読む\n\n".encode("shift_jis")
    f2s(
        "parse",
        "--lang=ja",
        "--tokenized",
        "--format=egret",
        "--encoding=shift_jis",
        "-o",
        output,
        stdin=text,
    )
    assert [forest.words for forest in read_forests(output, "egret")] == [
        [*"彼は\u3000(本)を", "読む"],
        [],
    ]


def test_commands_refuse_mistakes(f2s, tmp_path):
    empty = tmp_path / "empty.ptb"
    empty.touch()
    for arguments, message in [
        (["parse"], "--lang"),
        (["parse", "--grammar", tmp_path], "is not a grammar"),
        (["parse", "--lang=en", "--forest-size=0"], "forest_size"),
        (["parse", "--lang=en", "-i", empty, "-o", empty], "also an input"),
        (["train-parser", empty, "--lang=en", "-o", tmp_path], "already holds"),
        (["train-parser", empty, "--lang=en", "-o", tmp_path / "new"], "no trees"),
    ]:
        assert message in f2s(*arguments, fails=True).stderr
    assert list(tmp_path.iterdir()) == [empty]
