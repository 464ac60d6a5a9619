"""A trained supervised aligner, and its file."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from f2s._native import supervised as native
from f2s.align.links import Link
from f2s.align.supervised.evidence import Evidence, Grid, Languages
from f2s.align.supervised.settings import SupervisedSettings
from f2s.errors import UserError, located
from f2s.files import atomic_path
from f2s.folders import check_format

FORMAT_VERSION = 1
SHIPPED_MODEL = Path(__file__).parents[1] / "models" / "ja-en.npz"


@dataclass(frozen=True)
class SupervisedModel:
    languages: Languages
    """The order in which it takes a pair's sides, whichever of them is translated from."""
    rounds: list[list[native.Network]]
    search_weights: list[list[float]]
    """For a search over the first language's tree, and for one over the second's."""

    def align(self, batch: Sequence[Evidence], side: int, settings: SupervisedSettings) -> list[list[Link]]:
        """Each pair's links, in the order of `languages`, found over the tree of `side`."""
        pairs, beliefs = [evidence.pair for evidence in batch], [evidence.posterior for evidence in batch]
        for number, networks in enumerate(self.rounds):
            beliefs = native.predict(networks, pairs, beliefs, number == 0)
        scores = [log_odds(belief) + settings.link_bias for belief in beliefs]
        found = native.search(pairs, scores, side, self.search_weights[side], settings.beam)
        return [links for links, _ in found]

    def save(self, path: Path) -> None:
        header = {
            "version": FORMAT_VERSION,
            "languages": self.languages,
            "networks": [len(networks) for networks in self.rounds],
            "search_weights": self.search_weights,
        }
        tables: dict[str, NDArray[np.generic]] = {
            "header": np.frombuffer(json.dumps(header).encode(), np.uint8)
        }
        for number, networks in enumerate(self.rounds):
            for fold, network in enumerate(networks):
                tables[f"keys{number}.{fold}"] = network.keys
                tables[f"weights{number}.{fold}"] = network.weights.astype(np.float16)
        with atomic_path(path) as partial, partial.open("wb") as file:
            np.savez_compressed(file, **tables)  # type: ignore[arg-type]

    @classmethod
    def load(cls, path: Path = SHIPPED_MODEL) -> Self:
        if not path.is_file():
            raise UserError(f"there is no file {path}: expected a model from f2s train-aligner")
        try:
            with path.open("rb") as file, np.load(file, allow_pickle=False) as tables:
                header = json.loads(tables["header"].tobytes())
                with located(path):
                    check_format(header["version"], FORMAT_VERSION)
                first, second = map(str, header["languages"])
                rounds = [
                    [
                        native.Network(tables[f"keys{n}.{k}"].tolist(), tables[f"weights{n}.{k}"].tolist())
                        for k in range(size)
                    ]
                    for n, size in enumerate(header["networks"])
                ]
                weights = np.asarray_chkfinite(header["search_weights"], float)
                return cls((first, second), rounds, weights.reshape(2, native.SEARCH_FEATURES).tolist())
        except (PermissionError, MemoryError, UserError):
            raise
        except Exception:  # zipfile, zlib, numpy and json each have several errors for damaged input.
            raise UserError(f"{path} is truncated, or is not a model from f2s train-aligner") from None


def log_odds(probabilities: Grid) -> Grid:
    """Bounded, so that no link bias brings in a link of probability 0."""
    odds: Grid = np.log((probabilities + 1e-9) / (1.0001 - probabilities))
    return odds
