"""Learning from a corpus what the treatment of unknown words needs."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

from f2s.align.links import parse_links
from f2s.errors import UserError, located
from f2s.files import atomic_path, check_output_folder
from f2s.progress import progress
from f2s.rules.table import load_rules
from f2s.text.lines import count_parallel_lines, read_lines, split_tokens
from f2s.text.romanise import romanise
from f2s.unknown.lexicon import LEXICON, Case, Lexicon, single_words
from f2s.unknown.unidic import entry

_RARE = 3
"""Words seen this often or less stand in for unknown ones."""
_ENOUGH = 10
"""How many such words show how a part of speech is written."""


def train_unknown(
    source_tokens: Path,
    target_tokens: Path,
    links: Path,
    rules: Path,
    dictionary: Iterable[tuple[str, str]],
    src: str,
    trg: str,
    folder: Path,
    encoding: str = "utf-8",
) -> None:
    """Write the folder that `UnknownWords.load` reads. `dictionary` is raw text, best first."""
    check_output_folder(folder, LEXICON)
    translatable = set(load_rules(rules).translatable_words())
    counts, pairs = _count(source_tokens, target_tokens, links, encoding)
    known = {word: counts[word] for word in sorted(translatable & counts.keys())}
    lexicon = Lexicon(
        counts=dict.fromkeys(sorted(counts), 0) | known,
        spellings=commonest_spellings(known) if src == "ja" else {},
        cases=_cases(pair for pair in pairs if counts[pair[0]] <= _RARE) if src + trg == "jaen" else {},
        dictionary=single_words(dictionary),
    )
    with atomic_path(folder) as partial:
        partial.mkdir()
        lexicon.save(partial / LEXICON)


def commonest_spellings(counts: Mapping[str, int]) -> dict[str, str]:
    return {lexeme: word for word in sorted(counts, key=counts.__getitem__) if (lexeme := entry(word).lexeme)}


def _count(
    source: Path, target: Path, links: Path, encoding: str
) -> tuple[Counter[str], Counter[tuple[str, str]]]:
    """The source words, and the pairs of linked words."""
    total = count_parallel_lines(source, target, links, encoding=encoding)
    rows = zip(*(read_lines(path, encoding) for path in (source, target, links)), strict=True)
    words: Counter[str] = Counter()
    pairs: Counter[tuple[str, str]] = Counter()
    for number, row in enumerate(progress(rows, "Counting words", total), 1):
        sources, targets = split_tokens(row[0]), split_tokens(row[1])
        words.update(sources)
        with located(links, number):
            try:
                pairs.update([(sources[i], targets[j]) for i, j in parse_links(row[2])])
            except IndexError:
                raise UserError(
                    f"a link is out of range: the pair has {len(sources)} and {len(targets)} words"
                ) from None
    return words, pairs


def _cases(pairs: Iterable[tuple[str, str]]) -> dict[str, Case]:
    """KFTT, for one, writes surnames in capitals."""
    votes: defaultdict[str, Counter[Case]] = defaultdict(Counter)
    for word, english in pairs:
        if english.lower() == romanise(word):
            case: Case = "lower" if english.islower() else "title" if english.istitle() else "upper"
            votes[entry(word).kind][case] += 1
    return {
        kind: cases.most_common(1)[0][0] for kind, cases in sorted(votes.items()) if cases.total() >= _ENOUGH
    }
