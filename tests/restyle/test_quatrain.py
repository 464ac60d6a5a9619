import re

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from f2s.errors import UserError
from f2s.neural.hub import adopt_vectors
from f2s.neural.sentences import UNKNOWN, Sentences
from f2s.restyle.loading import load
from f2s.restyle.quatrain.form import PAD, as_quatrain, padded, prose_tokens
from f2s.restyle.quatrain.noise import SHUFFLE, Diluter, noised
from f2s.restyle.quatrain.train import train_quatrain
from f2s.restyle.settings import QuatrainSettings

POEM = "朝辞白帝彩云间，千里江陵一日还。两岸猿声啼不住，轻舟已过万重山。"


@pytest.mark.parametrize(
    "changes", [{}, {"padding": 2, "cell": "transformer", "layers": 2, "private_layers": 1}]
)
def test_even_an_untrained_model_keeps_the_form_and_the_rhyme(toys, tmp_path, changes):
    groups = {character: group for character, _, group in toys.rhymes}
    for poem in load(toys.quatrain(tmp_path / "model", **changes)).rewrite(
        [*toys.prose[:5], "龘", "月" * 1000]
    ):
        assert re.fullmatch(r"(\w{7}，\w{7}。){2}", poem)
        assert poem[14] != poem[30]
        assert groups[poem[14]] == groups[poem[30]]


def test_traditional_characters_are_read_as_simplified_ones(models):
    simplified, traditional = load(models("quatrain")).rewrite(["东风双时诗云。", "東風雙時詩雲。"])
    assert simplified == traditional


def test_poems_may_be_punctuated_in_any_way():
    assert as_quatrain(POEM.replace("，", ", ").replace("。", "？")) == POEM
    assert as_quatrain(POEM[1:]) is None
    assert "".join(prose_tokens("“他说：‘好！’ OK, 走吧……”")) == "他说，好。走吧。"


def test_padding_follows_each_phrase():
    assert "".join(padded(POEM, 1)).replace(PAD, "_").startswith("朝辞_白帝_彩云间_，千里_")
    assert "".join(padded(POEM, 0)) == POEM


def test_noise_drops_blanks_and_moves_a_little():
    (row,) = noised(Sentences.of([list(range(2, 2002))]), np.random.default_rng(0)).rows()
    kept = [token for token in row if token != UNKNOWN]
    assert (len(row), len(kept)) == (pytest.approx(1800, abs=50), pytest.approx(1620, abs=60))
    assert 0 < max(np.maximum.accumulate(kept) - kept) <= SHUFFLE


def test_dilution_keeps_most_of_a_poem_and_adds_prose():
    poem, random = [*range(10, 17), 2, *range(17, 24), 3], np.random.default_rng(0)
    prose = Sentences.of([random.integers(10, 60, 3000).tolist()])
    rows = Diluter(Sentences.of([poem]), prose, [2, 3], 60)(Sentences.of([poem] * 100), random).rows()
    assert 20 < np.mean(list(map(len, rows))) < 40
    assert 0.55 < np.mean([len(set(row) & set(poem)) / len(poem) for row in rows]) < 0.9


def test_the_loss_against_repetition_starts_when_it_is_told_to(toys, tmp_path):
    def weights(name, **changes):
        return load_file(toys.quatrain(tmp_path / name, **changes) / "weights.safetensors")[
            "embedding.weight"
        ]

    without = weights("a", repetition=0)
    assert torch.equal(weights("b", repetition_from=1), without)
    assert not torch.equal(weights("c", repetition_from=0), without)


def test_figures_are_those_counted_by_hand(models, tmp_path, monkeypatch):
    system = load(models("quatrain"))
    poem = "东" * 7 + "，" + "春山水月花云江。春山水月花云天，春山水月花云窗。"
    monkeypatch.setattr(system, "_rewrite", lambda lines: [poem, poem[:-2] + "诗。"])
    (tmp_path / "test").write_text(f"东风，春山。\t{poem}\n他的\t{poem}\n")
    figures = system.evaluate(tmp_path / "test")[1]
    assert (figures["form"], figures["rhyme"], figures["coverage"]) == (100, 50, 37.5)
    assert figures["repetition"] == pytest.approx(100 * (1 - 10 / 28))
    assert figures["bleu_of_copying"] < 1 < 95 < figures["bleu"] < 100


def test_berts_vectors_keep_their_angles(tmp_path):
    transformers = pytest.importorskip("transformers")
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *"春山水月"]
    transformers.BertTokenizer(vocab={word: n for n, word in enumerate(words)}).save_pretrained(tmp_path)
    sizes = {"hidden_size": 24, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 8}
    bert = transformers.BertModel(transformers.BertConfig(vocab_size=len(words), **sizes))
    bert.save_pretrained(tmp_path)
    ours = torch.randn(5, 4)
    unknown = ours[0].clone()
    adopt_vectors(ours, list("花春山水月"), str(tmp_path))
    theirs = bert.get_input_embeddings().weight.detach()[5:]
    angles = [
        torch.cosine_similarity(one[:, None], one, dim=2) for one in (ours[1:], theirs - theirs.mean(0))
    ]
    assert torch.allclose(*angles, atol=1e-4)
    assert torch.equal(ours[0], unknown)
    with pytest.raises(UserError, match="no vectors"):
        adopt_vectors(ours, list("abcde"), str(tmp_path))


def test_data_that_cannot_give_a_poem_is_refused(toys, tmp_path):
    for poems, table, message in (
        (toys.prose, toys.rhymes, "no quatrain"),
        (toys.poems, [("龘", "平", "一")], "rhyme table"),
    ):
        with pytest.raises(UserError, match=message):
            train_quatrain(poems, toys.prose, table, tmp_path / "model", QuatrainSettings(updates=1))
    assert not any(tmp_path.iterdir())
