"""Other people's models, from the Hugging Face hub or a folder. No code that comes with one is run."""

import importlib
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from f2s.errors import UserError


def extra(name: str) -> Any:
    """A library of the extra `pretrained`."""
    try:
        return importlib.import_module(name)
    except ImportError:
        raise UserError(f"this needs the library {name}: pip install 'f2s[pretrained]'") from None


def pretrained(kind: str, name: str, **options: Any) -> Any:
    """`kind` is one of the Auto classes of transformers."""
    transformers = extra("transformers")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        return getattr(transformers, kind).from_pretrained(name, trust_remote_code=False, **options)
    except (OSError, ValueError) as error:
        reason = str(error).partition("\n")[0]
        raise UserError(
            f"cannot load the model {name}, as a folder or from the Hugging Face hub: {reason}"
        ) from None


@torch.no_grad()
def adopt_vectors(ours: Tensor, words: Sequence[str], name: str) -> None:
    """Give each word's row the principal components of the model's vector for it, if there is one."""
    numbers = pretrained("AutoTokenizer", name).get_vocab()
    rows = [row for row, word in enumerate(words) if word in numbers]
    if len(rows) < 2:
        raise UserError(
            f"{name} has no vectors for the characters of the training text: name a Chinese model"
        )
    table = pretrained("AutoModel", name).get_input_embeddings().weight
    theirs = table[[numbers[words[row]] for row in rows]].float()
    theirs -= theirs.mean(0)
    theirs = theirs @ torch.linalg.svd(theirs, full_matrices=False).Vh[: ours.shape[1]].T
    ours[rows, : theirs.shape[1]] = theirs * ours.std() / theirs.std()
