from collections.abc import Callable, Sequence

from f2s._native.forest import Forest

MAX_VARIABLES: int

class TableBuilder:
    def read_rule(self, line: str) -> None:
        """Add a rule in Travatar's format."""
    def write(self, path: bytes) -> None: ...
    def __len__(self) -> int: ...

class RuleCounts:
    def add(
        self,
        tree: Forest,
        target: str,
        links: Sequence[tuple[int, int]],
        compose: int,
        variables: int,
        words: int,
    ) -> None: ...
    def merge(self, other: RuleCounts) -> None: ...
    def score(
        self,
        targets: int,
        word_backoff: int,
        source_verbatim: Callable[[str], bool],
        target_verbatim: Callable[[str], bool],
    ) -> TableBuilder:
        """Turn the counts into rules. Call it once."""

class RuleTable:
    def __init__(self, path: bytes) -> None: ...
    @property
    def sources(self) -> int:
        """How many source fragments there are."""
    @property
    def features(self) -> list[str]: ...
    def lines(self, source: int) -> list[str]:
        """That fragment's rules, if any, in Travatar's format."""
    def __len__(self) -> int: ...
    def translatable_words(self) -> list[str]:
        """The source words that a rule translates by themselves, under some tag."""
