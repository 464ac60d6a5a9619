"""The neural peer: train a Transformer of the base size on a GPU, from raw text, and translate with it.

It needs the libraries sentencepiece and transformers. Score what it writes with `f2s score`.
"""

import argparse
import math
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import sentencepiece
import torch
import transformers
from torch import Tensor, nn
from torch.nn import functional

from f2s.neural.sentences import END, Sentences
from f2s.neural.training import Batches, Examples, Plan, Trainer
from f2s.text.lines import read_lines, write_lines

PIECES, MAX_PIECES, PAD = 16_000, 150, 2


class Transformer(nn.Module):
    """Six layers a side, 512 wide, with normalisation first and one table of vectors."""

    def __init__(self, dropout: float) -> None:
        super().__init__()
        sizes = {"layers": 6, "attention_heads": 8, "ffn_dim": 2048, "layerdrop": 0.0}
        config = transformers.M2M100Config(
            vocab_size=PIECES,
            d_model=512,
            dropout=dropout,
            attention_dropout=0.0,
            pad_token_id=PAD,
            **dict.fromkeys(("bos_token_id", "eos_token_id", "decoder_start_token_id"), END),
            **{f"{side}_{key}": value for side in ("encoder", "decoder") for key, value in sizes.items()},
        )
        model = transformers.M2M100ForConditionalGeneration(config)
        self.embedding = model.get_input_embeddings()  # Under this name, it learns by AdamW.
        self.model = model

    def forward(self, batch: Examples, smoothing: float = 0.0) -> Tensor:
        """The sum of the pieces' losses."""
        source, target = padded(batch.given), padded(batch.predicted)
        before = functional.pad(target[:, :-1], (1, 0), value=END)
        logits = self.model(source, source != PAD, before, use_cache=False).logits
        return functional.cross_entropy(
            logits.flatten(0, 1),
            target.flatten(),
            ignore_index=PAD,
            reduction="sum",
            label_smoothing=smoothing,
        )

    def translate(self, sources: Sentences) -> list[list[int]]:
        outputs: dict[int, list[int]] = {}
        for batch in Examples(sources, sources).batches(8000, np.arange(len(sources))):
            source = padded(sources[batch])
            found = self.model.generate(
                source, attention_mask=source != PAD, num_beams=5, max_new_tokens=2 * source.shape[1] + 10
            )
            outputs |= zip(batch.tolist(), found.tolist(), strict=True)
        return [outputs[number] for number in range(len(sources))]


def padded(sentences: Sentences) -> Tensor:
    table = sentences.padded()
    table[np.arange(table.shape[1]) > sentences.lengths[:, None]] = PAD
    return torch.as_tensor(table).cuda(non_blocking=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--train", type=Path, nargs=2, required=True, metavar=("SOURCE", "TARGET"))
    parser.add_argument("--dev", type=Path, nargs=2, required=True, help="chooses the best checkpoint")
    parser.add_argument("--translate", type=Path, nargs=2, action="append", default=[], metavar=("IN", "OUT"))
    parser.add_argument("--updates", type=int, default=8000)
    parser.add_argument("--batch", type=int, default=40_000, help="pieces in an update, on both sides")
    parser.add_argument("--dropout", type=float, default=0.2)
    arguments = parser.parse_args()
    train, dev = ([list(read_lines(path)) for path in paths] for paths in (arguments.train, arguments.dev))

    with TemporaryDirectory() as folder:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=(line for side in train for line in side[::4]),
            model_prefix=f"{folder}/pieces",
            vocab_size=PIECES,
            model_type="bpe",
            character_coverage=0.9999,
            byte_fallback=True,
            minloglevel=2,
            **{"eos_id": END, "unk_id": 1, "pad_id": PAD, "bos_id": -1},
        )
        pieces = sentencepiece.SentencePieceProcessor(f"{folder}/pieces.model")
        examples, held_out = (
            Examples(*(Sentences.of(pieces.encode(s)) for s in one)) for one in (train, dev)
        )
        lengths = np.array([examples.given.lengths, examples.predicted.lengths])
        examples = examples[np.flatnonzero((lengths.min(0) > 0) & (lengths.max(0) <= MAX_PIECES))]

        torch.manual_seed(1)
        torch.backends.cuda.enable_cudnn_sdp(False)  # It makes a plan for each new shape.
        network, batches = Transformer(arguments.dropout).cuda(), Batches(examples, arguments.batch, 1)

        @torch.no_grad()
        def perplexity() -> float:
            parts = held_out.batches(arguments.batch, np.arange(len(held_out)))
            total = sum(float(network(held_out[part])) for part in parts)
            result = math.exp(total / (held_out.predicted.lengths + 1).sum())
            print(f"{trainer.done} updates, {time.perf_counter() - start:.0f} s: perplexity {result:.2f}")
            return result

        trainer, start = (
            Trainer(network, Plan(arguments.updates, arguments.batch, 1, 3e-3)),
            time.perf_counter(),
        )
        trainer.run(
            lambda update: network(batches[update], 0.1) / 4096,
            Path(folder, "checkpoint"),
            "Training",
            perplexity,
        )
    for source, output in arguments.translate:
        with torch.autocast("cuda", torch.bfloat16):
            translations = network.translate(Sentences.of(pieces.encode(list(read_lines(source)))))
        write_lines(output, (" ".join(text.split()) for text in pieces.decode(translations)))


if __name__ == "__main__":
    main()
