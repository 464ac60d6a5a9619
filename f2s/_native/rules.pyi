from collections.abc import Callable, Sequence

MAX_VARIABLES: int
PARTS: int
HASH_PARTS: int

class TableBuilder:
    def __init__(self, under: RuleTable = ...) -> None:
        """Its names go on from those of the table that it will lie over."""
    def read_rule(self, line: str) -> None:
        """Add a rule in Travatar's format."""
    def write(self, path: bytes, threads: int = 1) -> None: ...
    def __len__(self) -> int: ...

class RuleShard:
    def __init__(
        self,
        rows: Sequence[tuple[int, str, str, Sequence[str]]],
        trees_name: bytes,
        links_names: Sequence[bytes],
        compose: int,
        variables: int,
        words: int,
        binarize: str,
        phrases: bool,
    ) -> None:
        """A row is a line's number, its tree, its target and its alignments. The names are for messages."""
    def records(self) -> list[bytes]:
        """Records for `RuleScorer.score`, in PARTS parts."""
    def hashes(self) -> list[bytes]:
        """For `RuleScorer.count`, in HASH_PARTS parts."""

class ScoredRules: ...

class RuleScorer:
    """See f2s/rules/scoring.hpp."""

    @property
    def table(self) -> TableBuilder: ...
    def renumber(self, shard: RuleShard) -> None: ...
    def count(self, part: int, pieces: Sequence[bytes]) -> None: ...
    def start(
        self,
        alignments: int,
        targets: int,
        word_backoff: int,
        prune_above: int,
        round_above: int,
        phrases: bool,
        source_verbatim: Callable[[str], bool],
        target_verbatim: Callable[[str], bool],
    ) -> None: ...
    def score(self, pieces: Sequence[bytes]) -> ScoredRules: ...
    def add(self, rules: ScoredRules) -> None: ...
    def add_backoff(self) -> None: ...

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
    def pruned(self, size: int) -> TableBuilder:
        """See f2s/rules/pruning.hpp."""
    def linked_words(self, words: Sequence[str]) -> list[tuple[str, str, float]]:
        """From these words' back-off rules: each with a target word, and how often they were linked."""
    def translatable_words(self) -> list[str]:
        """The source words that a rule translates by themselves, under some tag."""
    def target_words(self) -> bytes:
        """A line each."""
