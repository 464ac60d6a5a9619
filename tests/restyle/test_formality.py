import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load_file

from f2s._native.ngrams import Scorer
from f2s.errors import UserError
from f2s.lm.estimate import train_lm
from f2s.neural.device import fast_dtype
from f2s.neural.sentences import Sentences
from f2s.neural.training import Trainer
from f2s.restyle.formality.classifier import Classifier
from f2s.restyle.formality.content import Content
from f2s.restyle.formality.text import Typed, split
from f2s.restyle.formality.train import train_formality
from f2s.restyle.loading import load
from f2s.restyle.settings import FormalitySettings

LOSSES = ["translation", "classifier", "reconstruction", "cycle"]


def test_one_model_goes_both_ways_and_copies_new_words(models):
    informal, formal = "pls see Zoë and u go", "please see Zoë and you go"
    assert list(load(models("formality")).rewrite([informal])) == [formal]
    assert list(load(models("formality"), to="informal").rewrite([formal])) == [informal]


def test_japanese_is_split_without_loss():
    line = "ここにVisaカードを、ｶﾀｶﾅ ＡＢＣ１２３　https://example.org/a?b=1で👨‍👩‍👧見た！"
    assert "".join(split(line, "ja")) == Typed(line, "ja", ()).edited([]) == line
    assert {"カード", "Visa", "https://example.org/a?b=1", "👨‍👩‍👧", "た"} <= set(split(line, "ja"))


@given(st.text(' \t.,"(aB。', max_size=12), st.sampled_from(["en", "ja"]))
def test_a_line_with_no_edits_comes_back_as_typed(line, lang):
    assert Typed(line.strip(), lang, ()).edited([]) == line.strip()


def test_raw_text_keeps_its_spacing_and_capitals(models):
    typed = "Pls  see (Zoë), and u go!"
    assert list(load(models("formality")).rewrite([typed])) == ["Please  see (Zoë), and you go!"]


@pytest.mark.parametrize(
    ("lang", "line", "written", "expected"),
    [
        (
            "ja",
            "じゃあまた掛け直さなくても、ネットですればいいね。",
            "ですればいいですね。",
            "じゃあまた掛け直さなくても、ネットですればいいですね。",
        ),
        ("ja", "私は行かない。", "私は行きます。", "私は行かない。"),
        ("ja", "私は行かない。", "私は行きません。", "私は行きません。"),
        ("ja", "3人が来た。", "5人が来ました。", "3人が来ました。"),
        ("en", "u saw 12 boats", "you saw 13 boats", "you saw 12 boats"),
        ("en", "u did not go", "you did go", "you did not go"),
        ("en", "u met Marie", "you met Maria", "you met Marie"),
        ("en", "u sold boats", "you sold", "you sold boats"),
        ("en", "u sold boats", "you sold stolen boats", "you sold boats"),
        ("id", "aku ga bisa", "aku tidak bisa", "aku tidak bisa"),
        ("id", "aku gak bisa", "aku gitu bisa", "aku gak bisa"),
    ],
)
def test_an_edit_that_changes_the_content_is_taken_back(tmp_path, lang, line, written, expected):
    styles = []
    for name, word in ("informal", "u"), ("formal", "you"):
        train_lm([f"w{at} {word}" for at in range(20)], tmp_path / name)
        styles.append(Scorer(bytes(tmp_path / name)))
    typed = Typed(line, lang, ())
    assert (
        typed.edited(Content(lang, *styles).edits(typed.words, split(written, lang), typed.names)) == expected
    )


def test_a_long_line_is_rewritten_in_pieces(models, monkeypatch):
    monkeypatch.setattr("f2s.restyle.formality.model.MAX_WORDS", 6)
    assert list(load(models("formality")).rewrite(["pls see Zoë and u go " * 20])) == [
        ("please see Zoë and you go " * 20).strip()
    ]


def test_figures_tell_rewriting_from_copying(models, toys, tmp_path):
    (tmp_path / "test").write_text(
        "".join(f"{informal}\t{formal}\n" for informal, formal in toys.pairs[:20] if informal != formal)
    )
    figures = load(models("formality")).evaluate(tmp_path / "test")[1]
    assert figures["bleu"] > 80 > 50 > figures["bleu_of_copying"]
    assert figures["style_accuracy"] > 90 > 10 > figures["style_accuracy_of_copying"]


def test_each_loss_trains_the_model_by_itself(toys, tmp_path):
    seen = set()
    for loss in LOSSES:
        model = toys.formality(
            tmp_path / loss, updates=2, **{other: float(other == loss) for other in LOSSES}
        )
        gate = load_file(model / "weights.safetensors")["norm.bias"]
        assert gate.any()  # It starts at 0, where only a gradient can move it.
        seen.add(gate.numpy().tobytes())
    assert len(seen) == 4


def test_a_certain_distribution_is_classified_as_its_word():
    classifier, sentences = Classifier(6).eval(), Sentences.of([[2, 7, 3], [5]])
    certain = torch.nn.functional.one_hot(torch.as_tensor(sentences.padded().T), 9).float()
    assert torch.allclose(
        classifier.of_distributions(certain, sentences, 1), classifier(sentences, 1), atol=1e-5
    )


def test_an_interrupted_training_resumes_to_the_same_model(models, toys, tmp_path, monkeypatch):
    update, numbers = Trainer._update, []

    def interrupted(self, loss):
        numbers.append(self.done)
        if self.done == 55 and numbers.count(55) == 1:
            raise KeyboardInterrupt
        update(self, loss)

    expected = (models("formality") / "weights.safetensors").read_bytes()
    monkeypatch.setattr(Trainer, "_update", interrupted)
    with pytest.raises(KeyboardInterrupt):
        toys.formality(tmp_path / "model")
    assert (toys.formality(tmp_path / "model") / "weights.safetensors").read_bytes() == expected
    assert numbers[10 + 56 :] == list(range(50, 70))
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


def test_labelled_sentences_suffice_if_that_is_meant(tmp_path):
    with pytest.raises(UserError, match="no pairs"):
        train_formality([], ["u r"], ["you are"], "en", tmp_path / "model")
    train_formality(
        [],
        ["u r"],
        ["you are"],
        "en",
        tmp_path / "model",
        FormalitySettings(translation=0, classifier=0, updates=2),
    )
    assert next(load(tmp_path / "model").rewrite(["u r"]))


@pytest.mark.parametrize("kind", ["quatrain", "couplet", "formality"])
def test_training_runs_in_bfloat16(toys, tmp_path, monkeypatch, kind):
    for module in "layers", "training", "muon":
        monkeypatch.setattr(f"f2s.neural.{module}.fast_dtype", lambda _: torch.bfloat16)
    model = getattr(toys, kind)(tmp_path / "model", updates=2, cell="transformer")
    assert all(weights.isfinite().all() for weights in load_file(model / "weights.safetensors").values())


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
@pytest.mark.parametrize("cell", ["lstm", "transformer"])
@pytest.mark.parametrize("kind", ["quatrain", "couplet", "formality"])
def test_training_on_a_gpu_is_repeatable_and_runs_on_either_device(toys, tmp_path, monkeypatch, kind, cell):
    for module in "training", "muon":
        monkeypatch.setattr(f"f2s.neural.{module}.fast_dtype", fast_dtype)
    model, again = (getattr(toys, kind)(tmp_path / name, device="cuda", cell=cell) for name in "ab")
    assert (model / "weights.safetensors").read_bytes() == (again / "weights.safetensors").read_bytes()
    for device in "cpu", "cuda":
        assert all(load(model, device=device).rewrite(["春山 en gris"]))
