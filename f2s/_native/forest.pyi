from collections.abc import Sequence

class Forest:
    """A packed parse forest. A tree is a forest with one derivation."""

    @staticmethod
    def from_penn(line: str) -> Forest: ...
    @staticmethod
    def from_egret(words: str, edges: Sequence[str]) -> Forest: ...
    @staticmethod
    def from_tree(words: Sequence[str], phrases: Sequence[tuple[str, Sequence[int]]]) -> Forest:
        """A phrase is a label and its children, which are numbered as in `nodes`."""
    @staticmethod
    def flat(words: Sequence[str]) -> Forest:
        """The fallback tree."""
    def to_penn(self) -> str: ...
    def to_egret(self) -> str: ...
    def best_tree(self) -> Forest: ...
    def binarised(self, raise_punctuation: bool = False) -> Forest: ...
    def respelt(self, words: Sequence[Sequence[str]]) -> Forest:
        """With any number of words in place of each."""
    @property
    def words(self) -> list[str]: ...
    @property
    def fallback(self) -> bool: ...
    @property
    def nodes(self) -> list[tuple[str, int, int, list[tuple[list[int], float]]]]:
        """Each node's label, begin, end and edges (tails, score): the words first, and the root last."""
