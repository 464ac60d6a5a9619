"""Progress bars, on standard error and only where that is a terminal."""

from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")


def progress(
    items: Iterable[T] | None, description: str, total: int | None = None, unit: str = "lines"
) -> "tqdm[T]":
    """Iterate over `items` with a bar or, given None, return a bar to `update` inside a `with` block."""
    return tqdm(items, description, total, unit=f" {unit}", leave=False, disable=None, delay=0.5)  # type: ignore[return-value]
