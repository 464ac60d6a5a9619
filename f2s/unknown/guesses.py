"""A rare word may be a name or a loan. So the decoder may copy it, even where it has rules."""

from collections.abc import Callable

RARE = 20
"""A word that the corpus has more often is left to its rules."""

Split = Callable[[list[str]], list[str]]


def guesses(word: str, is_new: bool, split: Split) -> dict[tuple[str, ...], tuple[float, ...]]:
    """Target tokens, with the values of f2s.decode.marks.GUESSES. `split` cuts words into their pieces."""
    return {tuple(split([word])): (1, word[0].isupper(), is_new)}
