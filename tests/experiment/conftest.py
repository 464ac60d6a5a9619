import random
from itertools import product

import pytest

from f2s.text.lines import write_lines

WHO = {"彼": "he", "彼女": "she", "先生": "the teacher", "学生": "the student", "母": "my mother"}
WHAT = {"寺": "the temple", "川": "the river", "本": "the book", "手紙": "the letter", "山": "the mountain"}
DID = {"見た": "saw", "探した": "looked for", "忘れた": "forgot", "描いた": "drew"}


def toy_pairs():
    """All 200 sentences of the language, in a fixed but shuffled order."""
    pairs = [
        (f"{when}{who}は{what}を{did}。", f"{time}{WHO[who]} {DID[did]} {WHAT[what]}.")
        for (when, time), who, what, did in product([("", ""), ("昨日、", "yesterday, ")], WHO, WHAT, DID)
    ]
    random.Random(0).shuffle(pairs)
    return [(ja, en.capitalize()) for ja, en in pairs]


@pytest.fixture(scope="session")
def write_sets():
    def write(folder, languages, **sets):
        for name, pairs in sets.items():
            for lang, lines in zip(languages, zip(*pairs, strict=True), strict=True):
                write_lines(folder / f"{name}.{lang}", lines)

    return write


@pytest.fixture(scope="session")
def toy(tmp_path_factory, write_sets):
    """A ja-en corpus from a tiny grammar, in a folder with a space and Japanese in its name."""
    folder, pairs, rng = tmp_path_factory.mktemp("toy") / "my データ", toy_pairs(), random.Random(1)
    # Like any real one, dev has words that training lacks. Or there is nothing to tune.
    unknown = [(f"{who}はXYZを見た。", f"{WHO[who].capitalize()} saw the XYZ.") for who in list(WHO)[:4]]
    parts = {"train": rng.choices(pairs[56:], k=300), "dev": 7 * (pairs[20:56] + unknown), "test": pairs[:20]}
    write_sets(folder, ("ja", "en"), **parts)
    return folder


@pytest.fixture(scope="session")
def train_options(toy):
    def options(out, src="ja", trg="en", data=toy):
        corpora = [part for name in ("train", "dev", "test") for part in (f"--{name}", data / name)]
        return ["train", "--src", src, "--trg", trg, *corpora, "--out", out, "--threads", 2]

    return options


@pytest.fixture(scope="session")
def experiment(f2s, toy, train_options):
    out = toy.parent / "ja-en"
    f2s(*train_options(out), "--no-rerank")
    return out
