import random
from itertools import combinations, product

import pytest

from f2s.decode.decoder import Decoder
from f2s.decode.marks import GUESSES, Mark
from f2s.lm.estimate import train_lm
from f2s.rules.extract import extract_rules
from f2s.rules.settings import RuleSettings
from f2s.syntax.forests import Forest
from f2s.text.lines import read_lines, write_lines


def extract(folder, rows):
    write_lines(folder / "trees", (Forest.flat(source).to_penn() for source, _, _ in rows))
    write_lines(folder / "target", (" ".join(target) for _, target, _ in rows))
    write_lines(folder / "links", (" ".join(f"{i}-{j}" for i, j in links) for _, _, links in rows))
    settings = RuleSettings(binarize="spans", word_backoff=0, targets=1000)
    extract_rules(folder / "trees", folder / "target", [folder / "links"], folder / "rules", settings)
    return {tuple(line.split(" ||| ")[:2]) for line in read_lines(folder / "rules")}


def brute_force(source, target, links):
    """Every word of these pairs is linked."""

    def spans(words):
        return [range(*ends) for ends in combinations(range(len(words) + 1), 2)]

    def side(words, span, gaps, label):
        names = {gap[0]: f"x{at}{label}" for at, gap in enumerate(gaps)}
        kept = [at for at in span if at in names or not any(at in gap for gap in gaps)]
        return [names.get(at, f'"{words[at]}"') for at in kept]

    phrases = [
        (s, t)
        for s, t in product(spans(source), spans(target))
        if all((i in s) == (j in t) for i, j in links)
    ]
    for s, t in phrases:
        inside = [one for one in phrases if set(one[0]) < set(s)]
        for gaps in [
            (),
            *((one,) for one in inside),
            *((a, b) for a in inside for b in inside if a[0].stop < b[0].start),
        ]:
            left = side(source, s, [gap[0] for gap in gaps], ":X")
            if len(gaps) < len(left) <= 5:
                yield f"X ( {' '.join(left)} )", " ".join(side(target, t, [gap[1] for gap in gaps], ""))


@pytest.mark.parametrize("seed", range(20))
def test_rules_are_those_of_brute_force(tmp_path, seed):
    rng = random.Random(seed)
    source, target = list("abcdefg"[: rng.randint(2, 7)]), list("ABCDEFGH")
    links = [
        *enumerate(rng.sample(range(len(source)), len(source))),
        (rng.randrange(len(source)), len(source)),
    ]
    row = source, target[: len(source) + 1], links
    assert extract(tmp_path, [row]) == set(brute_force(*row))


def test_spans_reorder_glue_and_guess(tmp_path):
    extract(
        tmp_path,
        [(list("aob"), list("BOA"), [(0, 2), (1, 1), (2, 0)]), (list("cd"), list("CD"), [(0, 0), (1, 1)])],
    )
    train_lm(["A B C D O"], tmp_path / "lm.bin")
    weights = {"unk": -1, **dict.fromkeys(GUESSES, 0)}
    decoder = Decoder(tmp_path / "rules", tmp_path / "lm.bin", binarize="spans", weighted=weights)

    def best(text, marks, **more):
        graphs = decoder.match([Forest.flat(list(text))], [marks])
        return "".join(decoder.decode(graphs, weights | more)[0].nbest.hypothesis(0))

    assert best("cdoz", {}, lm=0.01) == "zOCD"  # With no language model, several would tie.
    assert best("zc" * 40, {}) == "zC" * 40
    guess = {0: Mark([["c"]], guesses=[[1, 0, 0]])}
    assert (best("c", guess, copy=5), best("c", guess, copy=-5)) == ("c", "C")
