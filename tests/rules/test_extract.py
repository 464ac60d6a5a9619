import math
import random
import re
from collections import Counter
from itertools import islice, product

import pytest

from f2s.errors import UserError
from f2s.rules.extract import extract_rules
from f2s.rules.settings import RuleSettings
from f2s.syntax.forests import Forest
from f2s.text.lines import read_lines, write_lines
from f2s.workers import Workers

PLAIN = RuleSettings(word_backoff=0)


def parse_rules(lines):
    rules = {}
    for line in lines:
        source, target, features, counts, links = re.split(
            r" \|\|\|(?: |$)", line.replace("|||  |||", "||| _ |||")
        )
        values = {name: float(value) for name, value in (feature.split("=") for feature in features.split())}
        rules[source, target] = (values, [float(count) for count in counts.split()], links)
    return rules


def extract(folder, rows, settings=PLAIN, languages=None):
    """A row is a tree, a target, and one or more alignments."""
    columns = list(zip(*rows, strict=True))
    paths = [folder / name for name in ("trees", "target", "links", "links2", "links3")][: len(columns)]
    for path, lines in zip(paths, columns, strict=True):
        write_lines(path, lines)
    extract_rules(*paths[:2], paths[2:], folder / "rules", settings, languages)
    return parse_rules(read_lines(folder / "rules"))


def brute_force(tree, target, links, settings):
    """Every fragment whose top and variables are consistent with the links, straight from the definition."""
    nodes = Forest.from_penn(tree).binarised().nodes

    def span(node):
        _, begin, end, edges = nodes[node]
        linked = [j for i, j in links if begin <= i < end]
        if not edges or not linked:
            return None
        covered = range(len(target)) if node == len(nodes) - 1 else range(min(linked), max(linked) + 1)
        return covered if all(begin <= i < end for i, j in links if j in covered) else None

    def fragments(node, top=False):
        """Text, variables' nodes, words, minimal rules, and the minimal rules of each part that is a rule."""
        label, _, _, edges = nodes[node]
        if not edges:
            yield f'"{label}"', [], 1, 0, []
            return
        if span(node) and not top:
            yield f"x?:{label}", [node], 0, 0, []
        for children in product(*map(fragments, edges[0][0])):
            texts, variables, words, sizes, parts = zip(*children, strict=True)
            variables = [node for nodes in variables for node in nodes]
            size, parts = sum(sizes), [size for sizes in parts for size in sizes]
            if span(node):
                size += 1
                if size - (parts[-1] if parts and not variables else 0) > settings.compose:
                    continue
                parts = [size]
            yield f"{label} ( {' '.join(texts)} )", variables, sum(words), size, parts

    for node in filter(span, range(len(nodes))):
        for text, variables, words, _, _ in fragments(node, top=True):
            symbols = {j: f'"{target[j]}"' for j in span(node)}
            for number, variable in enumerate(variables):
                text = text.replace("x?", f"x{number}", 1)
                symbols = {j: symbol for j, symbol in symbols.items() if j not in span(variable)}
                symbols[span(variable)[0]] = f"x{number}"
            if (
                len(variables) <= settings.variables
                and max(words, len(symbols) - len(variables)) <= settings.words
            ):
                yield text, " ".join(symbols[j] for j in sorted(symbols))


def random_tree(rng, length):
    if length == 1:
        return f"({rng.choice('AB')} {rng.choice('abc')})"
    cuts = sorted(rng.sample(range(1, length), min(length - 1, rng.choice([1, 1, 2]))))
    children = (random_tree(rng, end - begin) for begin, end in zip([0, *cuts], [*cuts, length], strict=True))
    return f"({rng.choice('ST')} {' '.join(children)})"


@pytest.mark.parametrize("seed", range(12))
def test_counts_equal_brute_force(tmp_path, seed):
    rng = random.Random(seed)
    settings = RuleSettings(
        compose=rng.randint(1, 5),
        variables=rng.randint(1, 3),
        words=rng.randint(2, 6),
        targets=999,
        word_backoff=0,
    )
    rows, expected = [], Counter()
    for _ in range(25):
        length = rng.randint(1, 6)
        tree, target = f"(ROOT {random_tree(rng, length)})", rng.choices("uvw", k=rng.randint(1, 6))
        links = {(rng.randrange(length), rng.randrange(len(target))) for _ in range(rng.randint(0, 5))}
        rows.append((tree, " ".join(target), " ".join(f"{i}-{j}" for i, j in links)))
        expected.update(brute_force(tree, target, links, settings))
    assert {pair: counts[0] for pair, (_, counts, _) in extract(tmp_path, rows, settings).items()} == expected


@pytest.mark.parametrize(
    ("pair", "prefix", "swapped", "ours_alone", "theirs_alone"),
    [("ja-en", "train", 246, 7, 2), ("en-ja", "first300", 223, 1, 6)],
)
def test_rules_and_features_are_travatars(tmp_path, shared, pair, prefix, swapped, ours_alone, theirs_alone):
    """Travatar swaps the variables of some rules: docs/rules.md explains it, and what follows from it."""
    folder = shared / "reference" / f"tanaka-{pair}"
    files = [
        folder / f"{prefix}.trees.xz",
        shared / f"data/tanaka/train.{pair[3:]}.xz",
        folder / f"{prefix}.align.xz",
    ]
    ours = extract(tmp_path, islice(zip(*map(read_lines, files), strict=False), 300))
    theirs = parse_rules(read_lines(folder / "first300.rules.xz"))

    def unnumbered(rules):
        return {(source, re.sub(r"\bx\d", "x", target)) for source, target in rules}

    assert len(unnumbered(ours) - unnumbered(theirs)) == ours_alone
    assert len(unnumbered(theirs) - unnumbered(ours)) == theirs_alone
    assert not any("x0" in source for source, _ in unnumbered(ours) ^ unnumbered(theirs))
    assert sum("x1" in source for source, _ in theirs.keys() - ours.keys()) == swapped
    for key in ours.keys() & theirs.keys():
        (features, counts, links), (their_features, their_counts, their_links) = ours[key], theirs[key]
        for name in ("egfl", "fgel", "w", "p"):
            assert features.get(name, 0) == pytest.approx(their_features.get(name, 0), abs=1e-4)
        if "x1" not in key[0] and counts[0] == 1:
            assert (counts[:2], links) == (their_counts[:2], their_links)
        if counts == their_counts:  # The swaps move the counts of counts, and so the discounts, a little.
            for name in ("egfp", "fgep", "lfreq"):
                assert features[name] == pytest.approx(their_features[name], abs=0.02)


def test_a_variable_under_an_unaligned_phrase_keeps_its_place(tmp_path):
    rules = extract(tmp_path, [("(S (P (N pen) (C de)) (V kaku))", "write with a pen", "0-3 2-0")])
    assert ('S ( P ( x0:N C ( "de" ) ) x1:V )', 'x1 "with" "a" x0') in rules
    rules = extract(tmp_path, [("(S (P (N pen) (C de)) (V kaku))", "with write pen", "0-2 1-0 2-1")])
    assert ('S ( P ( x0:N x1:C ) V ( "kaku" ) )', 'x1 "write" x0') in rules
    assert ('S ( P ( x0:N C ( "de" ) ) x1:V )', '"with" x1 x0') in rules


def test_undefined_discounts_fall_back(tmp_path):
    rules = extract(tmp_path, [("(A a)", "u", "0-0")] * 2 + [("(A a)", "v", "0-0")])
    assert rules['A ( "a" )', '"u"'][0]["egfp"] == pytest.approx(math.log((2 - 1) / 3))
    assert rules['A ( "a" )', '"v"'][0]["lfreq"] == pytest.approx(math.log(1 - 0.5))


def test_back_off_rules_drop_only_words_that_are_often_unlinked(tmp_path):
    rows = [("(S (N neko) (P wa))", "cat", "0-0")] * 3 + [("(S (N inu) (N neko))", "cat", "1-0")]
    rules = extract(tmp_path, rows, RuleSettings())
    assert {key for key in rules if key[0].startswith("*")} == {
        ('* ( "neko" )', '"cat"'),
        ('* ( "wa" )', "_"),
    }


def test_rules_neither_lose_nor_make_up_verbatim_words(tmp_path):
    rows = [
        *[("(S (N 3) (N 月))", "March", "0-0 1-0")] * 3,
        ("(S (N 1868) (N 年))", "1867", "0-0"),
        ("(S (N 1600) (N 年))", "in 1600", "0-1 1-0"),
        ("(S (N sys.path) (N 変数))", "variable", "1-0"),
        ("(S (N New\xa0York) (N 市))", "New York City", "0-0 0-1 1-2"),
        *[("(S (N Los\xa0Angeles))", "Angeles", "0-0")] * 3,
        ("(S (N 関数))", "function os.walk", "0-0"),
    ]
    text = "\n".join(map(" ||| ".join, extract(tmp_path, rows, RuleSettings(), ("ja", "en"))))
    assert 'S ( N ( "3" ) N ( "月" ) ) ||| "March"' in text
    assert 'N ( "1600" ) ||| "1600"' in text
    assert 'N ( "New\xa0York" ) ||| "New" "York"' in text
    assert not re.search(r"186[78]|sys\.path|os\.walk|Angeles", text)


@pytest.mark.parametrize("links", ["0-1", "1-0", "0-", "0:0", "-1-0", "0-99999999999"])
def test_a_bad_link_names_its_line(tmp_path, links):
    with pytest.raises(UserError, match="links, line 3: "):
        extract(tmp_path, [("(A a)", "u", ""), ("(())", "u", "3-0"), ("(A a)", "u", links)])


def test_pruning_drops_only_what_adds_context_to_a_rule_seen_once(tmp_path):
    rows = [
        ("(S (N neko) (V neru))", "cats sleep", "0-0 1-1"),
        ("(S (N inu) (V neru))", "dogs sleep", "0-0 1-1"),
    ]
    rows += [("(S (N neko) (V naku))", "cats cry", "0-0 1-1")]
    whole = extract(tmp_path, rows)
    pruned = extract(tmp_path, rows, PLAIN.model_copy(update={"prune_above": len(whole) - 1}))
    assert {source for source, _ in whole.keys() - pruned.keys()} == {
        'S ( N ( "inu" ) x0:V )',
        'S ( N ( "inu" ) V ( "neru" ) )',
        'S ( x0:N V ( "naku" ) )',
    }
    assert pruned.items() <= whole.items()
    assert extract(tmp_path, rows, PLAIN.model_copy(update={"prune_above": len(whole)})) == whole


def test_the_table_is_the_same_for_any_memory_and_threads(tmp_path, monkeypatch):
    rng = random.Random(0)
    rows = [(random_tree(rng, 5), " ".join(rng.choices("uvw", k=4)), "0-0 2-1 4-3") for _ in range(300)]
    extract(tmp_path, rows, RuleSettings())
    monkeypatch.setattr("f2s.rules.extract._SHARD", 7)
    paths = [tmp_path / "trees", tmp_path / "target", [tmp_path / "links"], tmp_path / "spilt"]
    extract_rules(*paths, RuleSettings(), workers=Workers(threads=3, memory=0))
    assert (tmp_path / "spilt").read_bytes() == (tmp_path / "rules").read_bytes()
    assert {path.name for path in tmp_path.iterdir()} == {"trees", "target", "links", "rules", "spilt"}


def test_the_same_alignment_three_times_gives_the_table_of_one(tmp_path):
    rng = random.Random(0)
    rows = [(random_tree(rng, 5), " ".join(rng.choices("uvw", k=4)), "0-0 2-1 4-3") for _ in range(200)]
    for settings in RuleSettings(), RuleSettings(prune_above=0):
        once = extract(tmp_path, rows, settings)
        thrice = extract(tmp_path, [(*row, row[2], row[2]) for row in rows], settings)
        assert thrice.keys() == once.keys()
        for rule, (features, counts, _) in once.items():
            assert thrice[rule][:2] == (pytest.approx(features, abs=1e-4), counts)


def test_alignments_that_differ_share_the_count(tmp_path):
    rules = extract(tmp_path, [("(ROOT (S (A a) (B b)))", "x y", "0-0 1-1", "0-1 1-0")])
    features, counts, _ = rules['A ( "a" )', '"y"']
    assert counts == [0.5, 1, 1]
    assert features["egfp"] == pytest.approx(math.log(0.5 * (1 - 0.5)), abs=1e-4)
    assert rules['S ( A ( "a" ) B ( "b" ) )', '"x" "y"'][1][:2] == [1, 1]


def test_a_bad_link_names_its_own_file(tmp_path):
    with pytest.raises(UserError, match="links2, line 1"):
        extract(tmp_path, [("(ROOT (S (A a) (B b)))", "x y", "0-0", "0-7")])
