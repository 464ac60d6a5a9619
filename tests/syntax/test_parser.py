"""The parser against brute force on small random grammars, and the shipped grammars on awkward text."""

import math
from collections import defaultdict
from functools import cache
from itertools import product

import numpy as np
import pytest

from f2s.errors import UserError
from f2s.syntax.forests import Forest
from f2s.syntax.parser import Parser, grammar_folder
from f2s.syntax.parser.grammar import GRAMMAR_FILE, NO_CHILD, Grammar, Level
from f2s.syntax.settings import ParseSettings
from f2s.syntax.treebank import read_treebank
from f2s.syntax.treebank.evaluation import bracket_f1
from f2s.text.lines import read_lines, split_tokens
from f2s.text.tokenizer import Tokenizer
from f2s.workers import Workers

EXACT = ParseSettings(first_threshold=1e-15, threshold=0, forest_threshold=0, forest_size=100_000)
LABELS = ["s", "t", "U", "A", "B", "ROOT"]
WORDS = ["x", "y"]
shipped = cache(Parser.for_language)


class OwnKeys:
    def mixture(self, word, is_first):
        return [(WORDS.index(word), 1)]


def random_grammar(seed, substates, judges=1):
    """s and t are tags, U covers one word, A is both a tag and a phrase, and B is a phrase."""
    rng = np.random.default_rng(seed)
    binary = [rule for rule in product((3, 4), range(5), range(5)) if rng.random() < 0.12]
    unary = [(2, 1, NO_CHILD), (4, 3, NO_CHILD), (5, 4, NO_CHILD)]
    rules = np.array(sorted({*binary, *unary, (3, 0, 3), (5, 3, 1)}), np.int32)

    def level(size):
        rows = [
            (number, b, c)
            for number, (_, _, right) in enumerate(rules)
            for b, c in product(range(size), range(1 if right == NO_CHILD else size))
            if b == c == 0 or rng.random() < 0.7
        ]
        weights = 0.05 + rng.random((len(rows), size), np.float32) ** 3
        return Level(np.array(rows, np.int32), weights / size**2, 0.05 + rng.random((6, size), np.float32))

    levels = [level(1), *(level(substates) for _ in range(judges))]
    return Grammar(LABELS, rules, OwnKeys(), np.array([0, 3, 6]), np.array([0, 1, 3] * 2), levels, judges)


def all_trees(grammar, level, words):
    """Each tree's edges and probability. An edge is a head and its tails, each a label with a span."""
    size = level.weights.shape[1]
    tensors = np.zeros((len(grammar.rules), size, size, size))
    tensors[tuple(level.rows.T)] = level.weights

    @cache
    def derive(symbol, begin, end):
        head, found = (LABELS[symbol], begin, end), []
        key = WORDS.index(words[begin])
        for entry in range(*grammar.first_entry[key : key + 2]):
            if end - begin == 1 and grammar.entry_tags[entry] == symbol:
                found.append(([(head, (words[begin], begin, end))], level.lexicon[entry].astype(float)))
        for tensor, (parent, left, right) in zip(tensors, grammar.rules, strict=True):
            if parent == symbol and right == NO_CHILD:
                edge = (head, (LABELS[left], begin, end))
                found += [([edge, *edges], below @ tensor[:, 0]) for edges, below in derive(left, begin, end)]
            elif parent == symbol:
                for cut in range(begin + 1, end):
                    edge = (head, (LABELS[left], begin, cut), (LABELS[right], cut, end))
                    for (first, b), (second, c) in product(derive(left, begin, cut), derive(right, cut, end)):
                        found.append(([edge, *first, *second], b @ (c @ tensor)))
        return found

    return [(edges, scores[0]) for edges, scores in derive(len(LABELS) - 1, 0, len(words))]


def posteriors(trees):
    result, total = defaultdict(float), sum(probability for _, probability in trees)
    for edges, probability in trees:
        for edge in edges:
            result[edge] += probability / total
    return result


def edge_scores(forest):
    nodes = forest.nodes
    return {
        (node[:3], *(nodes[tail][:3] for tail in tails)): score for node in nodes for tails, score in node[3]
    }


def given_head(weights):
    totals = defaultdict(float)
    for edge, weight in weights.items():
        totals[edge[0]] += weight
    return {edge: math.log(weight / totals[edge[0]]) for edge, weight in weights.items()}


def check_forest(forest, words):
    nodes = forest.nodes[len(words) :]
    assert forest.words == words
    assert nodes[-1][:3] == ("ROOT", 0, len(words))
    assert len({node[:3] for node in nodes}) == len(nodes)
    for number, (_, _, _, edges) in enumerate(nodes, len(words)):
        assert sum(math.exp(score) for _, score in edges) == pytest.approx(1, abs=1e-4)
        assert all(max(tails) < number for tails, _ in edges)


@pytest.mark.parametrize(
    ("seed", "substates", "judges", "length"),
    [(0, 1, 1, 1), (1, 2, 1, 2), (2, 3, 1, 5), (3, 7, 1, 4), (4, 12, 2, 4), (5, 20, 1, 3), (6, 40, 3, 3)],
)
def test_forest_and_best_tree_equal_brute_force(seed, substates, judges, length):
    grammar, words = random_grammar(seed, substates, judges), list("xyyxy"[:length])
    by_judge = [all_trees(grammar, level, words) for level in grammar.levels[1:]]
    votes = [posteriors(trees) for trees in by_judge]
    expected = {edge: math.prod(vote[edge] for vote in votes) ** (1 / judges) for edge in votes[0]}
    parser = Parser(grammar, EXACT)
    assert edge_scores(parser.parse([words], forests=True)[0]) == pytest.approx(
        given_head(expected), abs=1e-3
    )
    best = max(math.prod(expected[edge] for edge in edges) for edges, _ in by_judge[0])
    assert math.prod(expected[edge] for edge in edge_scores(parser.parse([words])[0])) == pytest.approx(best)


@pytest.mark.parametrize("seed", range(4))
def test_first_pass_keeps_the_edges_that_brute_force_would(seed):
    grammar, words, threshold = random_grammar(seed, 1), list("xyxxy"), 0.003
    exact = posteriors(all_trees(grammar, grammar.levels[0], words))
    settings = ParseSettings(first_threshold=threshold, forest_threshold=0, forest_size=100_000)
    kept = edge_scores(Parser(grammar, settings).parse([words], forests=True)[0])
    assert min(exact[edge] for edge in kept) > 0.999 * threshold
    assert {edge for edge in exact if exact[edge] > 10 * threshold} <= kept.keys()


@pytest.mark.parametrize("length", [15, 16, 17, 33, 50, 300])
def test_long_sentences_neither_underflow_nor_mix_lanes(length):
    """Under A -> A A, all trees are equally likely, so posteriors are ratios of Catalan numbers."""
    rules = np.array([(0, 0, 0), (1, 0, NO_CHILD)], np.int32)
    level = Level(np.array([(0, 0, 0), (1, 0, 0)]), np.array([[1e-4], [1]]), np.array([[1e-9], [1e3]]))
    grammar = Grammar(["A", "ROOT"], rules, OwnKeys(), np.array([0, 1, 2]), np.array([0, 0]), [level])
    words = ["x"] * (length // 2) + ["y"] * (length - length // 2)
    settings = EXACT if length < 100 else ParseSettings(max_words=300, first_threshold=1e-3)
    forest = Parser(grammar, settings).parse([words], forests=True)[0]
    check_forest(forest, words)
    assert not forest.fallback
    if settings is EXACT:
        trees = [0] + [math.comb(2 * n, n) // (n + 1) for n in range(length)]
        expected = [math.log(trees[cut] * trees[length - cut] / trees[length]) for cut in range(1, length)]
        assert [score for _, score in forest.nodes[-2][3]] == pytest.approx(expected, abs=1e-3)


def test_a_sentence_without_a_parse_gets_any_tags_and_then_the_fallback_tree():
    level = Level(np.zeros((1, 3)), np.ones((1, 1)), np.ones((2, 1)))
    rules = np.array([(2, 0, 1)])
    parser = Parser(Grammar(["s", "t", "ROOT"], rules, OwnKeys(), np.arange(3), np.arange(2), [level]))
    retagged, failed, empty = parser.parse([["y", "x"], ["x", "y", "y"], []])
    assert retagged.to_penn() == "(ROOT (s y) (t x))"
    assert failed.fallback and failed.to_penn() == Forest.flat(["x", "y", "y"]).to_penn()
    assert empty.nodes == [] and not empty.fallback


@pytest.mark.parametrize(
    ("lang", "text", "phrase"),
    [
        ("en", "the old monk built a temple .", "(VP (VBD built) (NP (DT a) (NN temple)))"),
        ("en", "i can 't find tom .", "(VP (VB find) (NP (NNP tom)))"),
        (
            "en",
            "you cannot zorble the flimbers .",
            "(MD cannot) (VP (VB zorble) (NP (DT the) (NNS flimbers)))",
        ),
        ("ja", "彼 は 本 を 読ん だ 。", "(助詞をP (名詞 本) (助詞を を))"),
        ("ja", "彼 は 本 を 買 っ た 。", "(動詞P (動詞 買) (語尾P (語尾 っ) (助動詞た た)))"),
        ("zh", "他 在 房间 里 读书 。", "(PP (P 在) (LCP (NP (NN 房间)) (LC 里)))"),
    ],
)
def test_shipped_grammars_parse_plain_sentences(lang, text, phrase):
    assert phrase in shipped(lang).parse([text.split()])[0].to_penn()


@pytest.mark.parametrize("lang", ["en", "ja", "zh"])
def test_awkward_words_come_out_as_given_whatever_the_threads_and_neighbours(lang):
    assert (grammar_folder(lang) / GRAMMAR_FILE).stat().st_size <= 8_000_000
    words = [
        "|||",
        "(",
        "-LRB-",
        "<s>",
        "ROOT",
        "a\0b",
        "\u3000",
        "New\xa0York",
        "👍🏽",
        "'",
        "の",
        "的",
        "x" * 5000,
    ]
    sentences = [words, words[::-1], [","] * 120, *([word] for word in words)]
    forests = list(shipped(lang).stream(sentences, forests=True, workers=Workers(3)))
    for sentence, forest in zip(sentences, forests, strict=True):
        assert forest.nodes == shipped(lang).parse([sentence], forests=True)[0].nodes
        assert not forest.fallback
        check_forest(forest, sentence)


def test_forests_hold_the_binarised_best_tree_and_follow_their_size():
    words = split_tokens("the big old monk saw men , women and children in the garden with a lamp at night .")
    tree = shipped("en").parse([words])[0]
    assert "'" not in tree.to_penn()
    sizes = []
    for size in (0.1, 4, 6):
        forest = Parser.for_language("en", ParseSettings(forest_size=size)).parse([words], forests=True)[0]
        check_forest(forest, words)
        assert edge_scores(tree.binarised()).keys() <= edge_scores(forest).keys()
        sizes.append(len(edge_scores(forest)))
    assert sizes[0] == len(edge_scores(tree.binarised())) < sizes[1] < sizes[2] <= 6.5 * len(words)


def test_a_long_line_is_cut_after_full_stops_and_joined():
    words = split_tokens("he saw a dog , and she saw a cat .") * 200
    forest = shipped("en").parse([words], forests=True)[0]
    check_forest(forest, words)
    nodes = forest.nodes
    assert [nodes[tail][2] for tail in nodes[-1][3][0][0]] == list(range(110, 2201, 110))


def test_an_unknown_language_is_refused():
    with pytest.raises(UserError, match="no grammar ships"):
        Parser.for_language("../en")


def test_f1_ignores_the_root_tags_and_punctuation():
    gold = Forest.from_penn("(ROOT (S (NP (N a) (, ,)) (VP (V b) (PRT (R c)) (NP (N d))) (. .)))")
    parse = Forest.from_penn("(ROOT (S (NP (V a)) (N ,) (VP (V b) (ADVP (R c))) (N d) (. .)))")
    assert bracket_f1([gold], [parse]) == pytest.approx(100 * 2 * 3 / (5 + 4))


def test_english_accuracy(shared):
    trees = read_treebank(shared / "data/treebanks/en_masc.dev.ptb.xz", "en", retokenize=False)
    gold = [tree for tree in trees if len(tree.words) <= 40]
    assert bracket_f1(gold, shipped("en").parse([tree.words for tree in gold])) > 84


@pytest.mark.parametrize("lang", ["en", "ja", "zh"])
def test_news_rarely_needs_the_fallback_tree(shared, lang):
    lines = list(read_lines(shared / f"data/ntrex/test.{lang}.xz"))[::10]
    trees = shipped(lang).parse([Tokenizer(lang).tokenize(line) for line in lines])
    assert sum(tree.fallback for tree in trees) < len(trees) / 100
