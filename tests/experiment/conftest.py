import random

import pytest

from f2s.text.lines import write_lines

WHO = {"彼": "he", "彼女": "she", "先生": "the teacher", "学生": "the student", "母": "my mother"}
WHAT = {"寺": "the temple", "川": "the river", "本": "the book", "手紙": "the letter", "山": "the mountain"}
DID = {"見た": "saw", "探した": "looked for", "忘れた": "forgot", "描いた": "drew"}


def toy_pairs(count, seed):
    rng = random.Random(seed)
    for _ in range(count):
        (who, subject), (what, thing), (did, verb) = (
            rng.choice(list(table.items())) for table in (WHO, WHAT, DID)
        )
        if rng.random() < 0.7:
            yield f"{who}は{what}を{did}。", f"{subject.capitalize()} {verb} {thing}."
        else:
            yield f"昨日、{who}は{what}を{did}。", f"Yesterday, {subject} {verb} {thing}."


@pytest.fixture(scope="session")
def toy(tmp_path_factory):
    """A ja-en corpus from a tiny grammar, in a folder with a space and Japanese in its name."""
    folder = tmp_path_factory.mktemp("toy") / "my データ"
    for seed, (name, count) in enumerate({"train": 300, "dev": 40, "test": 20}.items()):
        pairs = list(toy_pairs(count, seed))
        if name == "dev":  # Like any real one, it has words that training lacks. Or there is nothing to tune.
            pairs[-4:] = [
                (f"{who}はXYZを見た。", f"{WHO[who].capitalize()} saw the XYZ.") for who in list(WHO)[:4]
            ]
        for lang, lines in zip(("ja", "en"), zip(*pairs, strict=True), strict=True):
            write_lines(folder / f"{name}.{lang}", lines)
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
