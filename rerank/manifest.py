"""What a folder of networks says of itself."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import BaseModel, FiniteFloat, NonNegativeInt, PositiveInt
from safetensors import SafetensorError

from f2s.decode.nbest import Weights
from f2s.errors import UserError, located
from f2s.folders import check_format
from f2s.neural.sentences import Vocabulary
from f2s.rerank.candidates import OWN
from f2s.rerank.settings import RerankSettings

VERSION = 2
"""In 1, the translation models had no lexicon, and there was no search."""


class Manifest(BaseModel):
    version: int = VERSION
    settings: RerankSettings
    source: Vocabulary
    target: Vocabulary
    languages: tuple[str, str] | None = None


class Tuned(BaseModel):
    version: int = VERSION
    nbest: PositiveInt
    shortlist: PositiveInt
    beam: NonNegativeInt = 0
    decoder: dict[str, FiniteFloat]
    """The decoder's own weights, which make the feature `decoder`."""
    stages: dict[str, dict[str, FiniteFloat]]
    unused: list[str] = []
    """The networks that gained nothing."""

    @property
    def scorers(self) -> set[str]:
        names = {name for stage in self.stages.values() for name in stage if not name.startswith(OWN)}
        return names - {"decoder", "length"}

    def in_all(self, decoder: Weights) -> dict[str, float]:
        """The final weights of a translation's features and `length`, on the scale of the decoder's."""
        last = [*self.stages.values()][-1] if self.stages else {"decoder": 1.0}
        own = {name: value / last["decoder"] for name, value in last.items() if name != "decoder"}
        weights = {name: value + own.get(OWN + name, 0) for name, value in decoder.items()}
        return (
            weights
            | {f"neural_{name}": own[name] for name in self.scorers}
            | {"length": own.get("length", 0)}
        )


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Report whatever goes wrong in reading one of our files as damage to it."""
    if not path.is_file():
        raise UserError(f"{path} is missing: expected a reranker made by `f2s rerank train` or `f2s train`")
    try:
        yield
    except UserError:
        raise
    except (ValueError, LookupError, TypeError, RuntimeError, SafetensorError):
        raise UserError(f"{path} is truncated or damaged: copy it again, or make it anew") from None


def read_json(path: Path) -> Any:
    content = json.loads(path.read_bytes())
    with located(path):
        check_format(content["version"], VERSION)
    return content


def read_tuned(path: Path) -> Tuned:
    with reading(path):
        return Tuned.model_validate(read_json(path))
