"""Tiny models with random weights stand in for those of a hub."""

import json
import shutil

import pytest
import torch

from f2s.decode.nbest import NBestList
from f2s.errors import UserError
from f2s.rerank.models import Models
from f2s.rerank.train import train_models

transformers, tokenizers = map(pytest.importorskip, ("transformers", "tokenizers"))

WORDS = ["<pad>", "</s>", "<unk>", "say", "Say", ".", *(f"{side}{n}" for side in "st" for n in range(12))]
SIZES = {"vocab_size": len(WORDS), "pad_token_id": 0, "eos_token_id": 1}
T5 = {"d_model": 32, "d_ff": 32, "d_kv": 8, "num_layers": 1, "num_heads": 2, "decoder_start_token_id": 0}


def foreign(folder, kind):
    tokenizer = tokenizers.Tokenizer(
        tokenizers.models.WordLevel({word: n for n, word in enumerate(WORDS)}, "<unk>")
    )
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    tokenizer.post_processor = tokenizers.processors.TemplateProcessing(
        "$A </s>", special_tokens=[("</s>", 1)]
    )
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, eos_token="</s>").save_pretrained(folder)
    torch.manual_seed(0)
    if kind == "t5":
        tasks = {"translation_en_to_de": {"prefix": "say "}}
        model = transformers.T5ForConditionalGeneration(
            transformers.T5Config(**SIZES, **T5, task_specific_params=tasks)
        )
    else:
        model = transformers.GPT2LMHeadModel(transformers.GPT2Config(**SIZES, n_embd=32, n_layer=1, n_head=2))
    model.save_pretrained(folder)
    return model.eval()


def train(toy, folder, **changes):
    changes = {"models": (), "pretrained": str(folder / "theirs"), **changes}
    settings = toy.settings.model_copy(update=changes)
    train_models(*toy.corpus(), folder / "m", folder / "w", settings, languages=("en", "de"))
    shutil.rmtree(folder / "theirs")
    return Models(folder / "m", "cpu", dtype=torch.float32)


def scores(models, *texts):
    nbest = NBestList.of([text.split() for text in texts], (), [()] * len(texts))
    return models.score("pretrained", [["s9"], ["s1", "s2"]], [nbest, nbest])[1].tolist()


@pytest.mark.parametrize("kind", ["t5", "gpt2"])
def test_it_scores_finished_text_as_its_own_loss_does(toy, tmp_path, kind):
    model, expected = foreign(tmp_path / "theirs", kind), []
    for text in "Say t2 . </s>", "t3 </s>", "</s>":
        given, wanted, both = (
            torch.tensor([list(map(WORDS.index, one.split()))])
            for one in ("say s1 s2 </s>", text, f"</s> {text}")
        )
        output = model(given, labels=wanted) if kind == "t5" else model(both, labels=both)
        expected.append(-output.loss.item() * wanted.numel())
    assert scores(train(toy, tmp_path), "say t2 .", "t3", "") == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("kind", ["t5", "gpt2"])
def test_fine_tuning_teaches_it_the_corpus(toy, tmp_path, kind):
    found = []
    for updates in 0, 30:
        foreign(tmp_path / "theirs", kind)
        found += scores(train(toy, tmp_path, pretrained_updates=updates), "t1 t2")
    assert found[1] > found[0] + 0.3


def test_code_that_comes_with_a_model_is_not_run(toy, tmp_path):
    foreign(folder := tmp_path / "theirs", "gpt2")
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    own = {"model_type": "own", "auto_map": {"AutoConfig": "own.Config", "AutoModelForCausalLM": "own.Model"}}
    (folder / "config.json").write_text(json.dumps(own))
    with pytest.raises(UserError, match="cannot load the model"):
        train(toy, tmp_path)
    assert not (tmp_path / "ran").exists()
