import random

import numpy as np
import pytest
from safetensors.numpy import load_file

from f2s.context.examples import Examples
from f2s.context.network import closeness, read
from f2s.context.settings import ContextSettings
from f2s.context.training import train_context
from f2s.decode.decoder import Decoder
from f2s.decode.settings import SearchSettings
from f2s.decode.weights import CONTEXT_WEIGHTS
from f2s.errors import UserError
from f2s.lm.estimate import train_lm
from f2s.syntax.forests import Forest
from f2s.text.lines import read_lines, write_lines
from f2s.text.units import units

RULES = [
    "S ( x0:S x1:W ) ||| x0 x1 ||| p=1",
    "S ( x0:S x1:W ) ||| x1 x0 ||| p=1",
    'S ( x0:S x1:W ) ||| x1 "of" x0 ||| p=1',
    "S ( x0:W ) ||| x0 ||| p=1",
    'W ( "bank" ) ||| "shore" ||| p=1 ||| 1 1 1 ||| 0-0',
    'W ( "bank" ) ||| "lender" ||| p=1 ||| 1 1 1 ||| 0-0',
    'W ( "river" ) ||| "stream" ||| p=1 ||| 1 1 1 ||| 0-0',
    'W ( "money" ) ||| "cash" ||| p=1 ||| 1 1 1 ||| 0-0',
    'W ( "a" ) ||| "one" ||| p=1 ||| 1 1 1 ||| 0-0',
    'W ( "b" ) ||| "two" "of" "three" ||| p=1 ||| 1 1 1 ||| 0-0 0-2',
    'W ( "a" "um" ) ||| "one" ||| p=1 ||| 1 1 1 ||| 0-0',
]
CUES = {"river": ("shore", "stream"), "money": ("lender", "cash")}


def files(folder, *columns):
    paths = [folder / name for name in ("source", "target", "links")]
    for path, lines in zip(paths, columns, strict=True):
        write_lines(path, lines)
    return paths


def tree(*phrases):
    text = f"(S (W {phrases[0]}))"
    for phrase in phrases[1:]:
        text = f"(S {text} (W {phrase}))"
    return Forest.from_penn(text)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The sense of bank follows from a word that is further off than any rule or n-gram reaches."""
    rng, folder, rows = random.Random(0), tmp_path_factory.mktemp("context"), []
    for _ in range(600):
        cue, size = rng.choice(list(CUES)), rng.randint(6, 8)
        sense, own = CUES[cue]
        links = " ".join(f"{at}-{at}" for at in range(size + 2))
        rows.append((f"bank {'a ' * size}{cue}", f"{sense} {'one ' * size}{own}", links))
    paths = files(folder, *zip(*rows, strict=True))
    train_context(*paths, folder / "context", ContextSettings(passes=25))
    train_lm(read_lines(paths[1]), folder / "lm.bin")
    write_lines(folder / "rules", RULES)
    return folder


@pytest.fixture(scope="module")
def decoder(folder):
    search = SearchSettings(pop_limit=100_000, beam=1e9)
    return Decoder(
        folder / "rules", folder / "lm.bin", search, weighted=CONTEXT_WEIGHTS, context=folder / "context"
    )


@pytest.mark.parametrize("cue", CUES)
def test_it_chooses_a_sense_by_a_distant_word(decoder, cue):
    narrow = SearchSettings(pop_limit=200, beam=12)
    graphs = decoder.match([tree("bank", *"aaaaaaa", cue)])
    (found,) = decoder.decode(graphs, {"lm": 1, "joint": 1, "jump": 1}, 1, narrow)
    assert found.nbest.hypothesis(0) == [CUES[cue][0], *["one"] * 7, CUES[cue][1]]


def as_in_training(folder, scratch, source, target, links):
    """The features of a whole pair, from training's view of it."""
    pharaoh = " ".join(f"{i}-{j}" for i, j in links)
    examples = Examples(*files(scratch, [" ".join(source)], [" ".join(target)], [pharaoh]))
    batch, (ours, theirs) = examples.batch(np.array([0])), map(list, examples.counts)
    weights = {
        name: one.astype(np.float32) for name, one in load_file(folder / "weights.safetensors").items()
    }
    forms, outputs = (
        {word: at for at, word in enumerate((folder / name).read_text().split("\n")[:-1])}
        for name in ("source", "target")
    )
    vectors = weights["source"][units(ours, forms)].sum(1)[batch.source]
    own, last, dropped, jumps, swaps = (part[0] for part in read(np, weights, vectors))
    numbers = np.array([outputs.get(word, 1) for word in theirs])
    history = weights["before"][numbers[batch.history]].reshape(len(batch.target), -1) @ weights["history"]
    hidden, words = (own[batch.places] + last[batch.last_places] + history).clip(0), numbers[batch.target]
    return {
        "joint": (hidden * weights["output"][words]).sum() + weights["prior"][words].sum(),
        "jump": (jumps - np.logaddexp.reduce(jumps, 1, keepdims=True))[batch.last_places, batch.places].sum(),
        "swap": (swaps * closeness(len(swaps)))[batch.ranks[0, :, None] > batch.ranks[0]].sum(),
        "dropped": dropped[1:][batch.is_dropped[0, 1:]].sum(),
        "unlinked_source": batch.is_dropped[0, 1:].sum(),
        "invented": len(target) - len({j for _, j in links}),  # Only the rare word "of" lacks links.
        "unlinked_target": 0,
        "rare": (words == 1).sum(),
    }


@pytest.mark.parametrize("seed", range(8))
def test_search_adds_up_what_training_would_see_of_the_whole_pair(folder, decoder, tmp_path, seed):
    rng = random.Random(seed)
    forest = tree(*rng.choices(["bank", "river", "a", "b", "a um", "new"], k=rng.randint(1, 4)))
    weights = {"lm": 0.2} | {name: rng.uniform(-1, 1) for name in CONTEXT_WEIGHTS}
    (graph,) = decoder.match([forest])
    (found,) = decoder.decode([graph], weights, 12)
    scores = found.nbest.scores(weights)
    assert found.score == pytest.approx(scores[0], abs=1e-3) and (np.diff(scores) < 1e-3).all()
    for rank, values in enumerate(found.nbest.features):
        links = [link for rule in decoder.explain(graph, weights, found.paths[rank]) for link in rule.links]
        expected = as_in_training(
            folder / "context", tmp_path, forest.words, found.nbest.hypothesis(rank), links
        )
        assert dict(zip(decoder.features, values, strict=True)) == pytest.approx(
            dict(zip(decoder.features, values, strict=True)) | expected, abs=1e-2
        )


def test_an_empty_sentence(decoder):
    assert decoder.decode(decoder.match([Forest.flat([])]), {"joint": 1})[0].nbest.hypothesis(0) == []


@pytest.mark.parametrize(
    ("links", "message"), [([""], "links no words"), (["0-5"], "links, line 1"), (["0-0", "0-0"], "lines")]
)
def test_bad_links_are_refused(tmp_path, links, message):
    with pytest.raises(UserError, match=message):
        train_context(*files(tmp_path, ["a"], ["b"], links), tmp_path / "out", ContextSettings())
    assert not (tmp_path / "out").exists()


def test_the_commands(f2s, folder, tmp_path):
    f2s(
        "train-context",
        *(folder / name for name in ("source", "target", "links")),
        "--passes=1",
        "-o",
        tmp_path / "own",
    )
    write_lines(tmp_path / "weights", ["lm=1 joint=1"])
    command = (
        "decode",
        "--rules",
        folder / "rules",
        "--lm",
        folder / "lm.bin",
        "--weights",
        tmp_path / "weights",
    )
    assert f2s(*command, "--context", tmp_path / "own", stdin="(S (W a))").stdout == "one\n"
    assert "--context" in f2s(*command, stdin="(S (W a))", fails=True).stderr
    (tmp_path / "own/target").write_text("short\n")
    assert "truncated" in f2s(*command, "--context", tmp_path / "own", stdin="", fails=True).stderr


def test_what_a_rule_adds_is_counted(folder, tmp_path):
    gloss = '"one" "(" "one" "one" ")" ||| p=1 ||| 1 1 1 ||| 0-0'
    write_lines(tmp_path / "rules", [f'W ( "a" ) ||| {gloss}', f'W ( "a" "(" ) ||| {gloss}'])
    decoder = Decoder(tmp_path / "rules", folder / "lm.bin", weighted=["joint"], context=folder / "context")
    forests = [Forest.from_penn(text) for text in ("(W a)", "(W a -LRB-)")]
    found = [one.nbest.features[0] for one in decoder.decode(decoder.match(forests), {"p": 1})]
    columns = list(map(decoder.features.index, ["unlinked_target", "invented", "excess", "asides"]))
    assert np.array(found)[:, columns].tolist() == [[2, 2, 2, 1], [2, 2, 0, 0]]
