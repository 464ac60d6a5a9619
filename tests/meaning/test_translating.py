"""Random values go through small models whose rules have every reason to change them.

The text is made, and read back, without f2s's readers.
"""

import json
import random
import re
from decimal import Decimal
from itertools import pairwise, permutations

import pytest

from f2s import Translator
from f2s.experiment.config import load_config
from f2s.experiment.run import run_experiment
from f2s.meaning.words_for import in_words
from f2s.text.lines import read_lines, write_lines

LANGUAGES = "en", "ja", "zh"
WHO = [
    ("He", "彼", "他"),
    ("She", "彼女", "她"),
    ("The teacher", "先生", "老师"),
    ("The student", "学生", "学生"),
]
PAID = "{who} paid {n} yen.", "{who}は{n}円を払った。", "{who}付了{n}日元。"
VALUE = "{who} said that the value is {n}.", "{who}は値が{n}だと言った。", "{who}说值是{n}。"
CAME = "{who} came on {n}.", "{who}は{n}に来た。", "{who}在{n}来了。"
SAW = "{who} saw the data.", "{who}はデータを見た。", "{who}看了数据。"
DID_NOT = "{who} did not see the data.", "{who}はデータを見なかった。", "{who}没有看数据。"
READ = "{who} did not read the book.", "{who}は本を読まなかった。", "{who}没有读书。"
MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905


def sentence(frame, who, lang, n=""):
    side = LANGUAGES.index(lang)
    return frame[side].format(who=who[side], n=n)


def corpus(rng, size):
    for _ in range(size):
        who, k, month = rng.choice(WHO), rng.randint(2, 40), rng.randint(1, 12)
        frame, texts = rng.choice(
            [
                (PAID, (f"{k}0,000", f"{k}万", f"{k}万")),
                (PAID, (f"{k}00 million", f"{k}億", f"{k}亿")),
                (VALUE, (f"{k}",) * 3),
                (VALUE, (f"{k} percent", f"{k}%", f"{k}%")),
                (
                    CAME,
                    (
                        f"{MONTHS[month - 1]} {k % 28 + 1}, 19{k:02}",
                        *[f"19{k:02}年{month}月{k % 28 + 1}日"] * 2,
                    ),
                ),
                *((frame, ("",) * 3) for frame in (SAW, DID_NOT, READ)),
            ]
        )
        yield [sentence(frame, who, lang, text) for lang, text in zip(LANGUAGES, texts, strict=True)]


@pytest.fixture(scope="module", params=permutations(LANGUAGES, 2), ids="-".join)
def system(request, tmp_path_factory):
    (src, trg), folder, rng = request.param, tmp_path_factory.mktemp("meaning"), random.Random(0)
    for name, size in ("train", 500), ("dev", 20):
        for lang, lines in zip(LANGUAGES, zip(*corpus(rng, size), strict=True), strict=True):
            write_lines(folder / f"{name}.{lang}", lines)
    options = {
        "src": src,
        "trg": trg,
        "train": folder / "train",
        "dev": folder / "dev",
        "out": folder / "out",
    }
    settings = ["no_rerank=true", "data.clean=false", "tune.iterations=1"]
    run_experiment(load_config(None, options, settings))
    return src, trg, Translator.load(folder / "out/model")


def myriads(value, lang):
    units = ("兆" if lang == "ja" else "万亿", 12), ("億" if lang == "ja" else "亿", 8), ("万", 4), ("", 0)
    return "".join(f"{part}{name}" for name, power in units if (part := value // 10**power % 10**4))


def amounts(rng, lang):
    """Text, and its value."""
    value = rng.randint(11, 999) * 10 ** rng.randint(0, 8)
    yield f"{value:,}", value
    yield in_words(value, lang), value
    tenths = Decimal(rng.randint(11, 999)) / 10
    if lang == "en":
        yield in_words(value, lang, "spellout-cardinal-verbose").replace(",", ""), value
        name, power = rng.choice([("million", 6), ("billion", 9), ("trillion", 12)])
        yield f"{tenths} {name}", tenths * 10**power
    else:
        yield myriads(value * 10, lang), value * 10
        yield f"{tenths}{'億' if lang == 'ja' else '亿'}", tenths * 10**8


def values(rng, lang):
    small, tenths = rng.randint(2, 9), Decimal(rng.randint(1, 999)) / 10
    yield f"{rng.choice('-−' if lang == 'en' else '-−－')}{tenths}", -tenths
    yield f"{tenths}%", ("%", tenths)
    yield f"−{tenths}%", ("%", -tenths)
    named = {
        "en": f"{in_words(10 * small, lang)} percent",
        "ja": f"{small}割",
        "zh": f"{in_words(small, lang)}成",
    }
    yield named[lang], ("%", 10 * small)
    if lang == "zh":
        yield f"百分之{in_words(10 * small + 1, lang)}", ("%", 10 * small + 1)


def dates(rng, lang):
    year, month, day = rng.randint(1990, 2018), rng.randint(1, 12), rng.randint(1, 28)
    if lang == "en":
        texts = f"{MONTHS[month - 1]} {day}, {year}", f"{day} {MONTHS[month - 1]} {year}"
    else:
        named = "".join("〇一二三四五六七八九"[int(digit)] for digit in str(year))
        texts = f"{year}年{month}月{day}日", f"{named}年{in_words(month, lang)}月{in_words(day, lang)}日"
        texts += (f"平成{year - 1988}年{month}月{day}日",) * (lang == "ja")
    return [(text, (year, month, day)) for text in texts]


def read_back(text, lang):
    if match := re.search(r"(\d{4})年(\d+)月(\d+)日", text):
        return tuple(map(int, match.groups()))
    if match := re.search(r"([A-Z][a-z]+) (\d+), (\d{4})", text):
        return int(match[3]), MONTHS.index(match[1]) + 1, int(match[2])
    powers = {
        "": 0,
        "万": 4,
        "億": 8,
        "亿": 8,
        "兆": 12,
        "万亿": 12,
        "million": 6,
        "billion": 9,
        "trillion": 12,
    }
    parts = re.findall(r"(-?\d[\d,]*(?:\.\d+)?) ?(万亿|[万億亿兆]|[mb]illion|trillion|)", text)
    assert not re.search("illion|[万億亿兆]", re.sub(r"\d ?(?:万亿|[万億亿兆]|\w+illion)", "", text)), text
    total = sum(Decimal(number.replace(",", "")) * 10 ** powers[unit] for number, unit in parts)
    spelt = (n for n in range(99, 10, -1) if not parts and in_words(n, lang) in text)
    total = next(spelt, total)
    return ("%", total) if re.search("%|％|percent", text) else total


@pytest.mark.parametrize(("frame", "forms"), [(PAID, amounts), (VALUE, values), (CAME, dates)])
def test_every_value_comes_back(system, frame, forms):
    src, trg, translator = system
    rng = random.Random(1)
    cases = [
        (sentence(frame, rng.choice(WHO), src, text), value)
        for _ in range(40)
        for text, value in forms(rng, src)
    ]
    for (line, value), found in zip(cases, translator.stream(line for line, _ in cases), strict=True):
        assert (read_back(found.text, trg), found.doubts) == (value, []), (line, found.text)


def test_the_words_around_a_date_still_work(system):
    src, trg, translator = system
    texts = dict(zip(LANGUAGES, ("April 1, 2023", "2023年4月1日", "2023年4月1日"), strict=True))
    assert translator.translate([sentence(CAME, WHO[0], src, texts[src])]) == [
        sentence(CAME, WHO[0], trg, texts[trg])
    ]


def test_no_hypothesis_drops_or_invents_a_negation(system):
    src, _, translator = system
    lines = [sentence(frame, who, src) for frame in (SAW, DID_NOT, READ) for who in WHO]
    for at, found in enumerate(translator.stream(lines, nbest=50)):
        for one in found.nbest:
            assert bool(re.search(r"\b(?:[Nn]ot?|[Ww]ithout)\b|な[いかし]|ません|ず|[不没未]", one.text)) == (
                at >= len(WHO)
            ), one.text


def test_training_tuning_and_translation_read_the_same_tokens(system):
    src, _, translator = system
    out = translator.model.path.parent
    for name in ("train", "dev"):
        lines = list(read_lines(out.parent / f"{name}.{src}"))[:20]
        read = [" ".join(one.details.source) for one in translator.stream(lines, details=True)]
        stored = list(read_lines(out / "work" / ("dev.forests" if name == "dev" else f"train.{src}")))
        assert read == (
            stored[:20] if name == "train" else [b for a, b in pairwise(stored) if a.startswith("sentence")]
        )


@pytest.mark.parametrize("system", [("zh", "en")], indirect=True)
def test_doubts_are_named(f2s, system, tmp_path):
    src, _, translator = system
    write_lines(tmp_path / "in", [sentence(SAW, WHO[0], src), sentence(VALUE, WHO[0], src, "5兆")])
    result = f2s("translate", translator.model.path, "-i", tmp_path / "in", "--format", "jsonl")
    first, second = (json.loads(line)["doubts"] for line in result.stdout.splitlines())
    assert not first and "5 兆 is not understood" in second
    assert "line 2: " in result.stderr and "line 1: " not in result.stderr
