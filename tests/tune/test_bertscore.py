"""On a tiny model with random weights, which needs no download."""

import pytest
import torch

from f2s.errors import UserError
from f2s.tune.score import Outputs
from f2s.tune.tokens import Scoring

transformers = pytest.importorskip("transformers")

OUTPUT = ["a b c", "c", "", "a b c d e a b", "d " * 40]
REFERENCE = ["a b c", "a b e d", "a", "e b", "d e"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, words = tmp_path_factory.mktemp("bert"), ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *"abcde"]
    transformers.BertTokenizer(
        {word: at for at, word in enumerate(words)}, model_max_length=16
    ).save_pretrained(folder)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2, "num_hidden_layers": 3}
    torch.manual_seed(0)
    transformers.BertModel(
        transformers.BertConfig(vocab_size=10, initializer_range=0.5, **sizes)
    ).save_pretrained(folder)
    return folder


def scores(name):
    outputs = Outputs([OUTPUT], [REFERENCE], Scoring("en"))
    measures = outputs.measures([name])
    return measures[name].sentences[0].tolist(), outputs.signature(measures)


def test_it_is_the_greedy_match_of_one_layers_vectors(folder):
    tokeniser, model = (
        kind.from_pretrained(folder) for kind in (transformers.AutoTokenizer, transformers.AutoModel)
    )

    @torch.no_grad()
    def f1(*texts):
        given = (tokeniser(text, truncation=True, return_tensors="pt") for text in texts)
        ours, theirs = (model(**one, output_hidden_states=True).hidden_states[2][0] for one in given)
        precision, recall = (
            sum(max(torch.cosine_similarity(word, other, 0) for other in others) for word in own[1:-1])
            / (len(own) - 2)
            for own, others in ((ours, theirs), (theirs, ours))
        )
        return float(200 * precision * recall / (precision + recall))

    found, signature = scores(f"bertscore:{folder}@2")
    expected = [f1(ours, theirs) if ours else 0 for ours, theirs in zip(OUTPUT, REFERENCE, strict=True)]
    assert found == pytest.approx(expected, abs=1e-3) and found[0] == pytest.approx(100) and found[1] < 99
    assert signature.endswith(f"|bertscore:{folder}@2")


@pytest.mark.parametrize(("ending", "message"), [("", "name a layer"), ("@4", "has no layer 4")])
def test_an_unknown_model_needs_a_layer_that_it_has(folder, ending, message):
    with pytest.raises(UserError, match=message):
        scores(f"bertscore:{folder}{ending}")
