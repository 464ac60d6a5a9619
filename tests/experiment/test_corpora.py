import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from f2s import Translator, UserError
from f2s.experiment.config import load_config
from f2s.experiment.run import run_experiment
from f2s.text.lines import read_lines, write_lines

HEAD = 'src = "ja"\ntrg = "en"\ndev = "dev"\nout = "out"\nno_rerank = true\n'


@pytest.fixture
def run(toy, tmp_path):
    shutil.copytree(toy, tmp_path, dirs_exist_ok=True)

    def run(text, until=None):
        write_lines(tmp_path / "config.toml", [HEAD + text])
        return run_experiment(load_config(tmp_path / "config.toml", {}), until=until)

    return run


def test_each_corpus_has_its_own_limit_and_use(run, tmp_path):
    write_lines(tmp_path / "more.ja", ["犬", "", "犬、" * 50, "犬", "猫"])
    write_lines(tmp_path / "more.en", ["dog", "nothing", "dogs", "a dog " * 5, "cat"])
    write_lines(tmp_path / "text", ["Whales sing.", "", "Not read."])
    (tmp_path / "edict").write_bytes("鯨 [くじら] /(n) whale/\n".encode("euc-jp"))
    corpora = [
        'pairs = "train"\nlimit = 100',
        'pairs = "more"\nlimit = 4\nuse = ["rules"]',
        'text = "text"\nlimit = 2',
        'dictionary = "edict"\nencoding = "euc-jp"',
    ]
    results = run("".join(f"[[corpora]]\n{corpus}\n" for corpus in corpora))
    counts = [corpus["lines"] for corpus in results["stages"]["tokenize"]["corpora"]]
    assert counts[:3] == [
        {"kept": 100},
        {"kept": 1, "empty": 1, "too long": 1, "of unequal lengths": 1},
        {"kept": 1, "empty": 1},
    ]

    own, monolingual = results["stages"]["lm"]["weights"]
    assert own > 0.99 and own + monolingual == pytest.approx(1)

    train, neural = (list(read_lines(tmp_path / f"out/work/{name}.en")) for name in ("train", "neural"))
    assert (set(train[100:]), neural[100:]) == ({"dog", "whale"}, ["Whales sing ."])
    assert train[:100] == neural[:100]
    assert "whale" in Translator.load(tmp_path / "out/model").translate(["彼は鯨を見た。"])[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no corpus has the use rules"),
        ('[[corpora]]\npairs = "train"\nuse = ["rules"]', "no corpus has the use lm"),
        ('[[corpora]]\npairs = "train"\ntext = "train.en"', "exactly one of pairs, text, dictionary"),
        (
            'train = "train"\n[[corpora]]\ntext = "train.en"\nuse = ["rules"]',
            "the uses of text are lm, neural",
        ),
        ('train = "train"\n[[corpora]]\ntext = "train.ja"', "should be English"),
        ('[[corpora]]\npairs = "train"\nlimt = 3', "unknown setting corpora.1.limt: expected one of pairs"),
        ('train = "train"\n[[corpora]]\ndictionary = "train.en"', r"train\.en, line \d"),
    ],
)
def test_a_wrong_list_of_corpora_is_refused_before_any_work(run, tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        run(text)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("pair", ["ja-en", "en-ja", "ja-zh", "zh-ja"])
def test_the_aspec_recipe(tmp_path, pair):
    pairs = {"JE": "彼は寺を見た。 ||| He saw the temple.", "JC": "彼は川を見た。 ||| 他看见了河。"}
    files = {f"JE/train/train-{n}": "0.93 ||| B-94A0894379 ||| 3" for n in (1, 2, 3)}
    files |= {f"JE/{name}/{name}": "B-94A0894379 ||| 3" for name in ("dev", "test")}
    files |= {
        f"JC/{name}/{name}": "NICT_JC_SP-IPSJ-JNL4312017-sec3.-par1-sen1" for name in ("train", "dev", "test")
    }
    for name, head in files.items():
        write_lines(tmp_path / f"ASPEC-{name}.txt", [f"{head} ||| {pairs[name[:2]]}"] * 3)
    poor = [
        "0.05 ||| B ||| 1 ||| 古い寺などのX線が、1,200枚ある ||| Temples,e.g.:(old)X‐ray 1,200",
        "0.049 ||| B ||| 2 ||| 川 ||| River",
    ]
    write_lines(tmp_path / "ASPEC-JE/train/train-3.txt", poor)
    recipe = Path(__file__).parents[2] / "scripts/recipes/aspec.py"
    subprocess.run([sys.executable, recipe, tmp_path, pair, tmp_path / "out", "--no-rerank"], check=True)
    expected = {
        "ja-en": "He saw the temple.",
        "en-ja": "彼は寺を見た。",
        "ja-zh": "他看见了河。",
        "zh-ja": "彼は川を見た。",
    }
    assert [expected[pair][:5] in line for line in read_lines(tmp_path / f"out/test.{pair[3:]}")] == [
        True
    ] * 3
    if "en" in pair:
        assert list(read_lines(tmp_path / "out/data/en-train.en"))[6:] == [
            "Temples, e.g.:(old) X-ray 1,200",
            "River",
        ]
        assert len(list(read_lines(tmp_path / "out/work/train.ja"))) == 7
