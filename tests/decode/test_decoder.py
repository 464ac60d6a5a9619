import random
from collections import Counter
from itertools import pairwise, product

import kenlm
import numpy as np
import pytest

from f2s.decode.decoder import Decoder
from f2s.decode.files import read_nbest, read_weights
from f2s.decode.marks import Mark
from f2s.decode.settings import SearchSettings
from f2s.errors import UserError
from f2s.lm.estimate import train_lm
from f2s.lm.settings import LMSettings
from f2s.syntax.forests import Forest, read_forests
from f2s.text.lines import read_lines, write_lines
from f2s.workers import Workers

EXHAUSTIVE = SearchSettings(pop_limit=1_000_000, beam=1e9)
WEIGHTS = {"lm": 0.5, "lmunk": -0.3, "parse": 0.4, "unk": -0.7, "f": 1.0, "p": -0.1}


def random_forest(rng, length):
    words = rng.choices("abc", k=length)
    labels, edges = {}, []

    def node(first, last):
        return f"{rng.choice(labels[first, last])}[{first},{last}]"

    for width in range(1, length + 1):
        for begin in range(length - width + 1):
            last = begin + width - 1
            labels[begin, last] = rng.sample("AB", rng.choice([1, 1, 2]))
            for label in labels[begin, last]:
                cuts = rng.sample(range(begin, last), min(width - 1, 2))
                tails = [f"{node(begin, cut)} {node(cut + 1, last)}" for cut in cuts] or [words[begin]]
                edges += [f"{label}[{begin},{last}] => {text} ||| {-rng.random()}" for text in tails]
    edges += [
        f"ROOT[0,{length - 1}] => {label}[0,{length - 1}] ||| {-rng.random()}"
        for label in labels[0, length - 1]
    ]
    return Forest.from_egret(" ".join(words), edges)


def fragments(nodes, node, top=True):
    """Every piece of tree at a node: its text, the nodes at its variables, and its parse score."""
    label, _, _, edges = nodes[node]
    if not edges:
        yield f'"{label}"', [], 0
    elif not top:
        yield f"x?:{label}", [node], 0
    for tails, score in edges:
        for children in product(*(fragments(nodes, tail, top=False) for tail in tails)):
            texts, variables, scores = zip(*children, strict=True)
            yield (
                f"{label} ( {' '.join(texts)} )",
                [node for some in variables for node in some],
                score + sum(scores),
            )


def random_rules(rng, nodes):
    rules = {}
    for node in range(len(nodes)):
        for source, variables, _ in fragments(nodes, node):
            if "(" in source and len(variables) <= 3 and rng.random() < 0.75 / source.count("(") ** 2:
                for _ in range(rng.randint(1, 2)):
                    target = [*range(len(variables)), *rng.choices("uvwz", k=rng.randint(0, 2))]
                    rng.shuffle(target)
                    rules.setdefault(source, {})[tuple(target)] = round(rng.uniform(-1, 1), 3)
    return rules


def rule_text(source, target, value):
    for number in range(source.count("x?")):
        source = source.replace("x?", f"x{number}", 1)
    symbols = " ".join(f"x{symbol}" if isinstance(symbol, int) else f'"{symbol}"' for symbol in target)
    return f"{source} ||| {symbols} ||| f={value} p=1"


def score_of(features):
    return sum(WEIGHTS[name] * value for name, value in features.items())


def brute_force(nodes, rules, lm):
    """The features of each string's best derivation."""
    strings = []
    for node, (label, _, _, edges) in enumerate(nodes):
        choices = [
            (target, variables, {"f": value, "p": 1, "parse": parse})
            for source, variables, parse in fragments(nodes, node)
            for target, value in rules.get(source, {}).items()
        ] or [(range(len(tails)), tails, {"unk": 1, "parse": score}) for tails, score in edges]
        best = {} if edges else {(label,): Counter()}
        for target, variables, own in choices:
            for parts in product(*(strings[variable] for variable in variables)):
                string = tuple(word for s in target for word in (parts[s] if isinstance(s, int) else [s]))
                features = Counter(own)
                for variable, part in zip(variables, parts, strict=True):
                    features.update(strings[variable][part])
                if string not in best or score_of(features) > score_of(best[string]):
                    best[string] = features
        strings.append(best)
    return {
        string: {
            **features,
            "lm": lm.score(" ".join(string)),
            "lmunk": sum(word not in lm for word in string),
        }
        for string, features in strings[-1].items()
    }


@pytest.fixture(scope="module")
def lm_path(tmp_path_factory):
    rng, path = random.Random(0), tmp_path_factory.mktemp("lm") / "lm.arpa"
    train_lm(
        (" ".join(rng.choices("uuvwa", k=rng.randint(1, 8))) for _ in range(60)), path, LMSettings(order=4)
    )
    return path


@pytest.mark.parametrize("seed", range(40))
def test_search_equals_brute_force(tmp_path, lm_path, seed):
    """The whole list: its strings, its order and its features, with the kenlm module's probabilities."""
    rng = random.Random(seed)
    forest = random_forest(rng, rng.randint(1, 4))
    rules = random_rules(rng, forest.nodes) | {'Z ( "z" )': {("z",): 0}}
    write_lines(tmp_path / "rules", (rule_text(s, t, value) for s in rules for t, value in rules[s].items()))
    expected = brute_force(forest.nodes, rules, kenlm.Model(str(lm_path)))

    decoder = Decoder(tmp_path / "rules", lm_path, EXHAUSTIVE)
    (decoded,) = decoder.decode(decoder.match([forest]), WEIGHTS, 2000)
    nbest, scores = decoded.nbest, decoded.nbest.scores(WEIGHTS)
    strings = [tuple(nbest.hypothesis(index)) for index in range(len(nbest))]
    assert len(set(strings)) == len(strings)
    assert scores == pytest.approx(sorted(map(score_of, expected.values()), reverse=True)[:2000], abs=1e-4)
    assert scores == pytest.approx([score_of(expected[string]) for string in strings], abs=1e-4)
    assert nbest.features[:, nbest.names.index("lm")] == pytest.approx(
        [expected[s]["lm"] for s in strings], abs=1e-4
    )
    assert decoded.score == pytest.approx(scores[0], abs=1e-4)


@pytest.fixture
def small(tmp_path, lm_path):
    rules = ["S ( x0:A x1:B ) ||| x1 x0 ||| p=1", 'A ( "a" ) ||| "u" ||| p=1', '* ( "b" ) ||| "v" ||| p=1']
    write_lines(tmp_path / "rules", rules)
    return Decoder(tmp_path / "rules", lm_path)


@pytest.mark.parametrize(
    ("tree", "output"),
    [
        ("(S (A a) (B b))", "v u"),
        ("(S (B a) (A b))", "a v"),
        ("(T (A a) (B <s>) (B </s>) (B |||))", "u <s> </s> |||"),
        ("(T a b c)", "a b c"),
        ("", ""),
    ],
)
def test_every_input_gets_a_translation(small, tree, output):
    (decoded,) = small.decode(small.match([Forest.from_penn(tree)]), WEIGHTS, 5)
    assert [" ".join(decoded.nbest.hypothesis(index)) for index in range(len(decoded.nbest))] == [output]


def test_given_words_replace_rules_and_reach_the_lm(small, lm_path):
    forests = [Forest.from_penn("(S (A a) (B b))")] * 2
    first, second = small.decode(
        small.match(forests, [{0: Mark([["w", "w"]])}, {0: Mark([[]]), 1: Mark([["z"]])}]), WEIGHTS, 5
    )
    assert (len(first.nbest), first.nbest.hypothesis(0), second.nbest.hypothesis(0)) == (
        1,
        ["v", "w", "w"],
        ["z"],
    )
    assert first.nbest.features[0, 0] == pytest.approx(kenlm.Model(str(lm_path)).score("v w w"))


def test_the_limit_on_a_sentence(small):
    (decoded,) = small.decode(small.match([Forest.flat(["b"] * 2000)]), WEIGHTS)
    assert decoded.nbest.hypothesis(0) == ["v"] * 2000
    with pytest.raises(UserError, match="limit of 2000"):
        small.match([Forest.flat(["b"] * 2001)])


@pytest.mark.parametrize(
    "content", [b"", b"hello\n", b"\\data\\\nngram 1=5\nngram 2=1\n\n\\1-grams:\n-1\t<s>\t0\n"]
)
def test_a_malformed_lm_is_named(tmp_path, small, content):
    (tmp_path / "bad.arpa").write_bytes(content)
    with pytest.raises(UserError, match=r"bad\.arpa"):
        Decoder(tmp_path / "rules", tmp_path / "bad.arpa")


@pytest.fixture(scope="module")
def reference(shared, tmp_path_factory):
    folder, lm = shared / "reference/tanaka-ja-en", tmp_path_factory.mktemp("reference") / "lm.bin"
    train_lm(read_lines(shared / "data/tanaka/train.en.xz"), lm)
    decoder = Decoder(folder / "rules.xz", lm)
    graphs = decoder.match(list(read_forests(folder / "test.forests.xz", "egret"))[:100])
    return folder, lm, decoder, graphs, read_weights(folder / "weights")


def test_travatars_model_gives_travatars_features(reference):
    folder, _, decoder, graphs, weights = reference
    same = 0
    for ours, theirs in zip(decoder.decode(graphs, weights), read_nbest(folder / "test.best"), strict=False):
        if abs(ours.score - theirs.scores(weights)[0]) < 1e-5:
            same += 1
            assert ours.nbest.hypothesis(0) == theirs.hypothesis(0)
            features = {
                name: value
                for name, value in zip(ours.nbest.names, ours.nbest.features[0], strict=True)
                if value
            }
            assert features == pytest.approx(
                dict(zip(theirs.names, theirs.features[0], strict=True)), abs=1e-3
            )
    assert same >= 80


def test_a_pruned_hypothesis_scores_as_its_derivation_rescored(tmp_path, lm_path):
    rng, rules = random.Random(0), {}
    forests = [random_forest(rng, rng.randint(3, 5)) for _ in range(30)]
    for forest in forests[:10]:
        rules |= random_rules(rng, forest.nodes)
    lines = [rule_text(source, *rule) for source in rules for rule in rules[source].items()]
    write_lines(tmp_path / "rules", lines)
    decoder = Decoder(tmp_path / "rules", lm_path, SearchSettings(pop_limit=3))
    lm, graphs, weights = kenlm.Model(str(lm_path)), decoder.match(forests), WEIGHTS
    table = {tuple(line.split(" ||| ")[:2]): line.split(" ||| ")[2] for line in lines}
    for decoded in decoder.decode(graphs, weights):
        features, texts = Counter(), []
        for rule in decoded.derivation:
            symbols = rule.target.split()
            texts.append(
                [w for s in symbols for w in (texts[rule.children[int(s[1:])]] if s[0] == "x" else [s[1:-1]])]
            )
            written = table.get((rule.source, rule.target), "" if rule.source == rule.target else "unk=1")
            features.update(
                {name: float(value) for name, value in (pair.split("=") for pair in written.split())}
            )
        assert texts[-1] == decoded.nbest.hypothesis(0)
        features["lm"], features["lmunk"] = (
            lm.score(" ".join(texts[-1])),
            sum(word not in lm for word in texts[-1]),
        )
        features["parse"] = decoded.nbest.features[0, decoder.features.index("parse")]
        assert decoded.score == pytest.approx(
            sum(weights[name] * features[name] for name in weights), abs=1e-4
        )


def test_any_hypothesis_has_a_derivation_that_spells_it_and_the_links_of_its_rules(reference):
    folder, _, decoder, graphs, weights = reference
    rules = (line.split(" ||| ") for line in read_lines(folder / "rules.xz"))
    table = {(source, target): rest[-1].split() for source, target, *rest in rules}
    forests = read_forests(folder / "test.forests.xz", "egret")
    for graph, forest, decoded in zip(
        graphs, forests, decoder.decode(graphs[:20], weights, 10), strict=False
    ):
        rank, texts = len(decoded.nbest) - 1, []
        words = decoded.nbest.hypothesis(rank)
        for rule in decoder.explain(graph, weights, decoded.paths[rank]):
            symbols = rule.target.split()
            texts.append(
                [w for s in symbols for w in (texts[rule.children[int(s[1:])]] if s[0] == "x" else [s[1:-1]])]
            )
            source, target = (
                [s[1:-1] for s in side.split() if s[0] == '"'] for side in (rule.source, rule.target)
            )
            links = (link.split("-") for link in table.get((rule.source, rule.target), ["0-0"] * len(target)))
            assert [(forest.words[i], words[j]) for i, j in rule.links] == [
                (source[int(i)], target[int(j)]) for i, j in links
            ]
        assert texts[-1] == words


def test_lists_are_sorted_and_the_same_on_any_number_of_threads(reference):
    _, _, decoder, graphs, weights = reference
    one = decoder.decode(graphs[:30], weights, 50)
    apart = Workers(3).map(lambda graph: decoder.decode([graph], weights, 50)[0], graphs[:30])
    for first, second in zip(one, apart, strict=True):
        assert first.nbest.words == second.nbest.words
        assert np.array_equal(first.nbest.tokens, second.nbest.tokens)
        assert np.array_equal(first.nbest.features, second.nbest.features)
        assert all(better >= worse - 1e-5 for better, worse in pairwise(first.nbest.scores(weights)))


def test_the_command_translates_failed_parses_from_their_tokens(f2s, tmp_path, small, lm_path):
    write_lines(tmp_path / "weights", ["lm=1"])
    write_lines(tmp_path / "tokens", ["b b", "", "a b"])
    command = ["decode", "--rules", tmp_path / "rules", "--lm", lm_path, "--weights", tmp_path / "weights"]
    trees = "(())\n\n(S (A a) (B b))\n"
    result = f2s(*command, "--tokens", tmp_path / "tokens", stdin=trees)
    assert (result.stdout, result.stderr) == ("v v\n\nv u\n", "3 sentences, 1 fallback parses\n")
    assert "--tokens" in f2s(*command, stdin=trees).stderr
    assert (
        "from number 4 on"
        in f2s(*command, "--tokens", tmp_path / "tokens", stdin=trees * 2, fails=True).stderr
    )


@pytest.mark.parametrize("unknown", ["-inf", "1e-07"])
def test_odd_probabilities_of_other_toolkits(tmp_path, unknown):
    arpa = f"\\data\\\nngram 1=3\nngram 2=1\n\n\\1-grams:\n{unknown}\t<unk>\n-1\t<s>\t-1\n-1\t</s>\n\n"
    write_lines(tmp_path / "lm.arpa.gz", [arpa + "\\2-grams:\n-1\t<s> </s>\n\n\\end\\"])
    write_lines(tmp_path / "rules", ['X ( "a" ) ||| "u" ||| p=1'])
    decoder = Decoder(tmp_path / "rules", tmp_path / "lm.arpa.gz")
    for weights in {"lm": 1}, {"lm": 0, "p": 1}, {"lm": 1e300}:
        [found] = decoder.decode(decoder.match([Forest.from_penn("(S (X a) (X z))")]), weights, 2)
        assert found.nbest.hypothesis(0) == ["u", "z"]
