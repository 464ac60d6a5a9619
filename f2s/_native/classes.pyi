from collections.abc import Sequence

def cluster(lines: Sequence[str], classes: int) -> list[tuple[str, int]]:
    """Each word of these lines of tokens with its class, from 1. The commonest is first."""
