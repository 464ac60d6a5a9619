"""Someone else's language model or translation model, as a scorer of finished text."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from f2s.decode.nbest import NBestList
from f2s.errors import UserError
from f2s.languages import language
from f2s.neural.hub import pretrained
from f2s.neural.sentences import Sentences
from f2s.neural.training import Examples
from f2s.rerank.manifest import Manifest
from f2s.rerank.scorers import Sources
from f2s.text.subwords import joined
from f2s.text.truecase import recase
from f2s.tune.metrics import Floats

_LOGITS = 1 << 25
"""How many are held at once."""


def finished(tokens: Sequence[str], code: str | None) -> str:
    """As the language is written. Where it is not known, the tokens stay as they are."""
    if not code:
        return " ".join(tokens)
    own, words = language(code), joined(list(tokens))
    return own.detokenize(recase(words, own.capitals) if own.cased else words)


class Pretrained(nn.Module):
    def __init__(self, name: str, manifest: Manifest) -> None:
        """`name` is a folder, or a model on the Hugging Face hub."""
        super().__init__()
        settings, self._languages = manifest.settings, manifest.languages or (None, None)
        self._config = config = pretrained("AutoConfig", name)
        self.translates: bool = config.is_encoder_decoder
        kind = "AutoModelForSeq2SeqLM" if self.translates else "AutoModelForCausalLM"
        if any(one.endswith("ForMaskedLM") for one in config.architectures or ()):
            raise UserError(
                f"{name} fills in gaps: name a model that translates, or writes from left to right"
            )
        codes = dict(zip(("src_lang", "tgt_lang"), settings.pretrained_codes, strict=False))
        self._tokenizer, self._prompt = pretrained("AutoTokenizer", name, **codes), settings.pretrained_prompt
        if hasattr(self._tokenizer, "src_lang") and len(codes) < 2:
            raise UserError(f"{name} has many languages: give its codes for these two in pretrained_codes")
        if not self._prompt and manifest.languages:  # As T5 has them.
            task = "translation_{}_to_{}".format(*manifest.languages)
            self._prompt = (
                (getattr(config, "task_specific_params", None) or {}).get(task, {}).get("prefix", "")
            )
        self.model = pretrained(kind, name, dtype=torch.float32)

    def save(self, folder: Path) -> None:
        self.model.save_pretrained(folder)
        self._tokenizer.save_pretrained(folder)

    def examples(self, sources: Iterable[Sequence[str]], targets: Iterable[Sequence[str]]) -> Examples:
        """A language model is given nothing."""
        tokenizer, most = self._tokenizer, getattr(self._config, "max_position_embeddings", None) or 1024
        texts = [finished(tokens, self._languages[1]) for tokens in targets]
        if self.translates:
            given = [self._prompt + finished(tokens, self._languages[0]) for tokens in sources]
            found = tokenizer(given, text_target=texts, truncation=True, max_length=most)
            return Examples(Sentences.of(found["input_ids"]), Sentences.of(found["labels"]))
        end = tokenizer.eos_token_id
        start = end if tokenizer.bos_token_id is None else tokenizer.bos_token_id
        rows = tokenizer(texts, add_special_tokens=False)["input_ids"]
        return Examples(
            Sentences.of([()] * len(rows)), Sentences.of([[start, *row, end][:most] for row in rows])
        )

    def forward(self, batch: Examples) -> Tensor:
        """The log probability of each sentence."""
        tokens, inside = self._tensors(batch.predicted)
        if self.translates:
            given, mask = self._tensors(batch.given)
            # Hypotheses share their sources, which are read once.
            distinct = np.unique(batch.given.padded(), return_index=True, return_inverse=True, axis=0)
            firsts, places = (torch.as_tensor(array.ravel(), device=mask.device) for array in distinct[1:])
            read = self.model.get_encoder()(input_ids=given[firsts], attention_mask=mask[firsts])[0]
            output = self.model(
                encoder_outputs=(read.index_select(0, places),),
                attention_mask=mask,
                labels=tokens,
                use_cache=False,
            )
        else:
            output = self.model(input_ids=tokens[:, :-1], use_cache=False)
            tokens, inside = tokens[:, 1:], inside[:, 1:]
        scores: Tensor = output.logits.log_softmax(2, torch.float32).gather(2, tokens[..., None])[..., 0]
        return (scores * inside).sum(1)

    def score(self, sources: Sources, lists: Sequence[NBestList]) -> Floats:
        """Of all their hypotheses, end to end."""
        pairs = [
            (own, one.hypothesis(at))
            for own, one in zip(sources, lists, strict=True)
            for at in range(len(one))
        ]
        scores, examples = np.empty(len(pairs)), self.examples(*zip(*pairs, strict=True))
        for batch in examples.batches(2 * _LOGITS // self._config.vocab_size, np.arange(len(pairs))):
            scores[batch] = self.forward(examples[batch]).cpu().numpy()
        return scores

    def _tensors(self, sentences: Sentences) -> tuple[Tensor, Tensor]:
        tokens = sentences.padded()[:, :-1].copy()
        inside = np.arange(tokens.shape[1]) < sentences.lengths[:, None]
        return torch.as_tensor(tokens, device=self.model.device), torch.as_tensor(
            inside, device=self.model.device
        )
