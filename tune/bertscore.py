"""BERTScore's F1 (Zhang et al. 2020), from 0 to 100, with no idf weights and no rescaling."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import torch
from torch import Tensor

from f2s.errors import UserError
from f2s.languages import language
from f2s.neural.device import choose_device, fast_dtype, running_on
from f2s.neural.hub import pretrained
from f2s.neural.sentences import batches
from f2s.progress import progress
from f2s.text.lines import batched
from f2s.tune.functions import Remembered
from f2s.tune.metrics import Neural

LAYERS = {
    "bert-base-chinese": 8,
    "bert-base-multilingual-cased": 9,
    "bert-base-uncased": 9,
    "deberta-xlarge-mnli": 40,
    "distilbert-base-multilingual-cased": 5,
    "distilbert-base-uncased": 5,
    "distilroberta-base": 5,
    "roberta-base": 10,
    "roberta-large": 17,
    "xlm-roberta-base": 9,
    "xlm-roberta-large": 17,
}
"""The layers that its authors found best."""
MAX_TOKENS = 512
"""Of a sentence. The rest is not read."""
_PAIRS, _TOKENS = 1000, 1024
"""Pairs whose vectors are held at once, and tokens in a batch."""


class BertScore:
    def __init__(self, name: str, layer: int, neural: Neural) -> None:
        self._threads, self._device = neural.threads, choose_device("auto")
        config = pretrained("AutoConfig", name)
        if config.is_encoder_decoder or not 1 <= layer <= config.num_hidden_layers:
            raise UserError(
                f"{name} has no layer {layer}: expected an encoder such as BERT, and one of its layers"
            )
        config.num_hidden_layers = layer
        self._tokeniser = pretrained("AutoTokenizer", name, add_prefix_space=True)
        self._dtype = fast_dtype(self._device) if neural.quick else torch.float32
        self._model = pretrained("AutoModel", name, config=config).to(self._device, self._dtype).eval()
        if (
            self._device.type == "cpu"
            and self._dtype == torch.float32
            and torch.backends.mkldnn.is_available()
        ):
            for (
                layer
            ) in self._model.modules():  # On an AMD processor, torch's usual products take twice as long.
                if isinstance(layer, torch.nn.Linear):
                    layer.register_forward_pre_hook(lambda _, inputs: inputs[0].contiguous().to_mkldnn())
                    layer.register_forward_hook(lambda _, __, output: output.to_dense())

    def __call__(self, sources: list[str], hypotheses: list[str], references: list[str]) -> list[float]:
        scores: list[float] = []
        pairs = progress(zip(hypotheses, references, strict=True), "BERTScore", len(references))
        with running_on(self._device, self._threads), torch.inference_mode():
            for batch in batched(pairs, _PAIRS):
                vectors = self._vectors(list(dict.fromkeys(text for pair in batch for text in pair)))
                scores += [_f1(*vectors[ours], *vectors[theirs]) for ours, theirs in batch]
        return scores

    def _vectors(self, texts: Sequence[str]) -> dict[str, tuple[Tensor, Tensor]]:
        """Each text's unit vectors, and which of them are of words and not of its two ends."""
        limit = min(self._tokeniser.model_max_length, MAX_TOKENS)
        encoded = self._tokeniser([text.strip() for text in texts], truncation=True, max_length=limit)[
            "input_ids"
        ]
        ends = torch.tensor([self._tokeniser.cls_token_id or 0, self._tokeniser.sep_token_id or 0])
        lengths, found = np.array(list(map(len, encoded))), {}
        order = lengths.argsort(kind="stable")
        for run in batches(lengths[order], _TOKENS):
            given = self._tokeniser.pad(
                {"input_ids": [encoded[at] for at in order[run]]}, padding_side="right", return_tensors="pt"
            )
            is_word = ~torch.isin(given["input_ids"], ends)
            states = self._model(**given.to(self._device)).last_hidden_state.float().cpu()
            for at, own, words in zip(
                order[run], torch.nn.functional.normalize(states, dim=2), is_word, strict=True
            ):
                found[texts[at]] = own[: lengths[at]], words[: lengths[at]]
        return found


def _f1(ours: Tensor, our_words: Tensor, theirs: Tensor, their_words: Tensor) -> float:
    if not (our_words.any() and their_words.any()):
        return 0.0
    cosines = ours @ theirs.T
    precision, recall = cosines.amax(1)[our_words].mean(), cosines.amax(0)[their_words].mean()
    return float(200 * precision * recall / (precision + recall))


def model_of(text: str, lang: str) -> tuple[str, int]:
    """Read MODEL or MODEL@LAYER. With neither, it is the language's."""
    name, _, layer = (text or language(lang).encoder).rpartition("@")
    name, layer = (name, layer) if name and layer.isdecimal() else (text or language(lang).encoder, "")
    if not (number := int(layer or LAYERS.get(name.rstrip("/").rpartition("/")[2], 0))):
        raise UserError(f"name a layer of {name}, from 1, as in bertscore:{name}@9")
    return name, number


@cache
def bertscore(name: str, layer: int, neural: Neural) -> Remembered:
    return Remembered(BertScore(name, layer, neural), "bertscore")
