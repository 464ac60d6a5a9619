"""Toy corpora for the three systems, and a small model of each."""

import random

import pytest
import torch

from f2s.restyle.couplet.train import train_couplet
from f2s.restyle.formality.train import train_formality
from f2s.restyle.quatrain.train import train_quatrain
from f2s.restyle.settings import CoupletSettings, FormalitySettings, QuatrainSettings

CHARACTERS = "东同中风江双窗支时诗春山水月花云天人日夜的了是他"
RHYMES = [
    (c, "平", group)
    for group, members in (("一", "东同中风"), ("二", "江双窗"), ("三", "支时诗"))
    for c in members
]
SLANG = {"u": "you", "r": "are", "gr8": "great", "pls": "please", "thx": "thanks"}
PLAIN = ["we", "see", "the", "cat", "dog", "and", "now", "very", "go", "home"]
SOUNDS = {
    **{"gris": "griːs", "is": "iːs", "pris": "priːs", "fleece": "f l iː s", "sol": "suːl"},
    **{"hand": "hanːd", "land": "lanːd", "strand": "stranːd"},
    **{"hjärta": "²j'ɛʈːa", "hjerta": "jˈɛrta", "smärta": "²sm'ɛʈːa"},
}
LEXICON = list(SOUNDS.items())


class Toy:
    def __init__(self):
        rng = random.Random(0)
        self.rhymes, self.lexicon = RHYMES, LEXICON
        self.poems = [
            "{}，{}。{}，{}。".format(*("".join(rng.sample(CHARACTERS, 7)) for _ in "1234"))
            for _ in range(60)
        ]
        self.prose = ["".join(rng.choices(CHARACTERS, k=20)) + "。" for _ in range(60)]
        informal = [[*rng.sample([*SLANG, *PLAIN], 5), f"name{n}"] for n in range(200)]
        for words in informal:
            rng.shuffle(words)
        self.pairs = [
            (" ".join(words), " ".join(SLANG.get(word, word) for word in words)) for words in informal
        ]
        starts = ["jag ser en", "där står min", "nu kommer din", "han har en"]
        self.verse = [f"{rng.choice(starts)} {rng.choice(LEXICON)[0]}" if n % 5 else "" for n in range(40)]

    def quatrain(self, out, **changes):
        settings = QuatrainSettings(**{"updates": 2, "width": 16, "batch_words": 400, "every": 1, **changes})
        train_quatrain(self.poems, self.prose, self.rhymes, out, settings)
        return out

    def couplet(self, out, **changes):
        settings = CoupletSettings(
            **{"updates": 30, "prose_updates": 2, "width": 32, "batch_words": 200, **changes}
        )
        train_couplet(self.verse, ["Jag ser en stor sol. Han har en hand."], [self.lexicon], out, settings)
        return out

    def formality(self, out, **changes):
        settings = FormalitySettings(
            **{"updates": 70, "width": 32, "batch_words": 300, "dropout": 0, **changes}
        )
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("f2s.restyle.formality.train.CLASSIFIER_UPDATES", 10)
            train_formality(self.pairs, ["thx u r very gr8"], [], "en", out, settings)
        return out


@pytest.fixture(autouse=True)
def single_precision(monkeypatch):
    """So that the toy models learn the same on every processor."""
    for module in "training", "muon":
        monkeypatch.setattr(f"f2s.neural.{module}.fast_dtype", lambda _: torch.float32)


@pytest.fixture(scope="session")
def toys():
    return Toy()


@pytest.fixture(scope="session")
def models(toys, tmp_path_factory):
    """Each is trained when it is first asked for."""
    folder = tmp_path_factory.mktemp("restyle")
    return lambda kind: folder / kind if (folder / kind).exists() else getattr(toys, kind)(folder / kind)
