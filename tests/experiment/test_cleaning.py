"""Corpora as they really come."""

import csv
import logging
import random
from collections import Counter
from pathlib import Path

import pytest
import regex

from f2s import UserError
from f2s.decode.files import read_weights
from f2s.decode.weights import standard_weights
from f2s.experiment.cleaning import KEPT, Lines, clean
from f2s.experiment.config import load_config
from f2s.experiment.corpus import DataSettings
from f2s.experiment.run import run_experiment
from f2s.experiment.tokens import Sides
from f2s.text.lines import read_lines, write_lines
from f2s.tune.mert import normalise
from f2s.workers import Workers

SOURCE = [chr(0x3042 + n % 70) + chr(0x4E00 + n) for n in range(400)]
TARGET = ["".join(random.Random(n).choices("abcdefghij", k=5)) for n in range(400)]


def pairs(count, seed=0):
    """Word for word and backwards, with Zipf's law."""
    rng = random.Random(seed)
    rows = (
        rng.choices(range(400), [1 / n for n in range(3, 403)], k=rng.randint(4, 16)) for _ in range(count)
    )
    return [(" ".join(SOURCE[n] for n in row), " ".join(TARGET[n] for n in row[::-1])) for row in rows]


def slipped(rows, at):
    sources, targets = zip(*rows, strict=True)
    return list(zip(sources, [*targets[:at], *targets[at + 1 :], ""], strict=True))


def cleaned(rows, dev=None, languages=("ja", "en")):
    corpus, held_out = (
        Lines.by_length(Path(name), "pairs", lambda own=own: own, DataSettings()) if own else None
        for name, own in (("train", rows), ("dev", dev))
    )
    clean([corpus], held_out, languages, Workers())
    return corpus.verdicts


@pytest.mark.parametrize("shuffled", [True, False])
def test_each_kind_of_junk_is_left_out_for_its_reason(shuffled):
    others = pairs(1000, 1)
    junk = {
        "misaligned": [(others[n][0], others[(n * 7 + 1) % 500][1]) for n in range(500)],
        "a copy of the source": [(source, source) for source, _ in others[500:600]],
        "in another language": [pair[::-1] for pair in others[600:700]],
        "repeated too often": [others[700]] * 500,
    }
    rows = [(KEPT, pair) for pair in pairs(2000)] + [
        (reason, pair) for reason in junk for pair in junk[reason]
    ]
    if shuffled:
        random.Random(0).shuffle(rows)
    right = Counter(
        wanted
        for (wanted, _), found in zip(rows, cleaned([pair for _, pair in rows]), strict=True)
        if found == wanted
    )
    assert right[KEPT] > 1980 and all(right[reason] > 0.95 * len(own) for reason, own in junk.items())


@pytest.mark.parametrize("at", [0, 1000, 1800])
def test_a_missing_line_is_refused_with_its_place(at):
    with pytest.raises(UserError, match="each target stands 1 line above") as refusal:
        cleaned(slipped(pairs(2000), at))
    assert abs(int(regex.search(r"train: from about line (\d+)", str(refusal.value))[1]) - at) <= 5


def test_a_short_slip_is_left_out_and_one_in_dev_is_refused(caplog):
    assert Counter(cleaned(slipped(pairs(2000), 1940))[1943:-1]) == {"misaligned": 56}
    assert "They are left out" in caplog.text
    with pytest.raises(UserError, match=r"dev: from about line (49|5.) "):
        cleaned(pairs(2000), slipped(pairs(100, 1), 50))


def test_a_shuffled_side_is_refused():
    sources, targets = zip(*pairs(1000), strict=True)
    with pytest.raises(UserError, match="the sides do not match"):
        cleaned(list(zip(sources, random.Random(0).sample(targets, 1000), strict=True)))


@pytest.mark.parametrize("size", [3, 30, 100, 400])
def test_a_tiny_corpus_is_not_taken_for_broken(size):
    assert cleaned(pairs(size), pairs(100, 1)).count(KEPT) >= 0.98 * size


@pytest.mark.parametrize("lang", ["aym", "bzd", "gn", "hch", "shp"])
def test_loose_translations_are_not_taken_for_broken(shared, lang):
    def read(name):
        sides = (read_lines(shared / f"data/americas/{lang}/{name}.{side}.xz") for side in ("es", lang))
        return [
            tuple(" ".join(regex.findall(r"[\w'+]+|\S", line)) for line in pair)
            for pair in zip(*sides, strict=True)
        ]

    verdicts = cleaned(read("train"), read("dev"), ("en", "en"))
    assert verdicts.count("misaligned") < (0.07 if lang == "aym" else 0.02) * len(verdicts)


def test_dev_is_kept_out_of_training_only_where_much_of_it_is_there():
    rows, dev = pairs(1000), pairs(100, 1)
    assert "in dev" not in cleaned(rows, [*dev, *rows[:5]])
    assert cleaned(rows, [*dev, *rows[:50]])[:51] == ["in dev"] * 50 + [KEPT]
    assert cleaned(rows, rows).count("in dev") == 200


def test_an_experiment_says_what_it_left_out(f2s, toy, tmp_path):
    rows = list(Sides(toy / "train.ja", toy / "train.en").read())
    rows[10:10] = [("寺" * 50, "a-" * 400_000), ("=1+1 is the temple", "=1+1 is the temple")]
    Sides(tmp_path / "train.ja", tmp_path / "train.en").write(rows)
    for lang in "ja", "en":
        write_lines(
            tmp_path / f"test.{lang}", [*list(read_lines(toy / f"train.{lang}"))[:3], *[""] * len(lang * 2)]
        )
    write_lines(tmp_path / "test.en", [*read_lines(tmp_path / "test.en"), " "])
    corpora = "--train", tmp_path / "train", "--dev", toy / "dev", "--test", tmp_path / "test"
    said = f2s(
        "train", "--src", "ja", "--trg", "en", *corpora, "--out", tmp_path / "out", "--no-rerank"
    ).stderr
    assert "300 of 302 lines kept. Left out: 1 too long, 1 a copy of the source" in said
    assert "test: 3 of 7 sentences also occur in training" in said
    _, long, copy = csv.reader(read_lines(tmp_path / "out/left-out.tsv"), delimiter="\t")
    assert (long[:3], copy[1:4]) == (
        ["train", "11", "too long"],
        ["12", "a copy of the source", "'=1+1 is the temple"],
    )
    assert "=" not in (tmp_path / "out/work/lm1.en").read_text()


def test_a_tiny_dev_set_leaves_the_weights_near_their_start(toy, tmp_path, caplog):
    Sides(tmp_path / "dev.ja", tmp_path / "dev.en").write([("彼はXYZを見た。", "He saw the XYZ.")] * 5)
    options = {
        "src": "ja",
        "trg": "en",
        "train": toy / "train",
        "dev": tmp_path / "dev",
        "out": tmp_path / "out",
    }
    with caplog.at_level(logging.INFO):
        run_experiment(load_config(None, options | {"no_rerank": True}), until="tune")
    assert "too small to tune on" in caplog.text and "iteration 2" in caplog.text
    assert read_weights(tmp_path / "out/work/weights") == pytest.approx(
        normalise(standard_weights("right", classes=True)), abs=0.01
    )


def test_the_command_cleans_token_files(f2s, tmp_path):
    rows = pairs(50)
    files = [tmp_path / name for name in ("a.ja", "a.en", "b.ja", "b.en", "out.tsv")]
    Sides(*files[:2]).write([*rows, rows[0][::-1]])
    f2s("clean", *files[:2], "--src", "ja", "--trg", "en", "-o", *files[2:4], "--left-out", files[4])
    assert list(Sides(*files[2:4]).read()) == rows and "51\tin another language" in files[4].read_text()
