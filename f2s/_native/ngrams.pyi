from collections.abc import Callable, Sequence

class Text:
    def add(self, lines: Sequence[str]) -> int:
        """Add lines of tokens, and return how many of them were not blank."""

class KneserNeyModel:
    def __init__(self, text: Text, order: int) -> None: ...
    @property
    def fallback_orders(self) -> list[int]: ...
    def write_arpa(self, write: Callable[[bytes], object]) -> None: ...

def build_binary(arpa: bytes, binary: bytes) -> None:
    """Given two paths, turn an ARPA file into KenLM's probing format."""
