"""Learning from a corpus what the treatment of unknown words needs."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from f2s.align.links import check_range, parse_links
from f2s.errors import located
from f2s.folders import Folder
from f2s.languages import language
from f2s.languages.ja.transliterate import Transliterator
from f2s.progress import progress
from f2s.rules.table import load_rules
from f2s.text.lines import batched, count_parallel_lines, read_lines, split_tokens
from f2s.unknown.lexicon import LEXICON, TRANSLITERATOR, UNKNOWN_WORDS, Lexicon, single_words
from f2s.workers import Workers

_SHARD = 10_000
_SAMPLE = 5000
"""How many pairs, spread over the corpus, show how it writes names."""


def train_unknown(
    source_tokens: Path,
    target_tokens: Path,
    links: Path,
    rules: Path | None,
    dictionary: Iterable[tuple[str, str]],
    src: str,
    trg: str,
    folder: Path,
    encoding: str = "utf-8",
    workers: Workers = Workers(),
) -> None:
    """Write the folder that `UnknownWords.load` reads. `dictionary` is raw text, best first."""
    (stored := Folder(folder, UNKNOWN_WORDS)).check()
    total = count_parallel_lines(source_tokens, target_tokens, links, encoding=encoding)

    def sentences() -> Iterator[tuple[list[str], list[str]]]:
        sides = (map(split_tokens, read_lines(path, encoding)) for path in (source_tokens, target_tokens))
        return islice(zip(*sides, strict=False), total)

    counts: Counter[str] = Counter()
    pairs: Counter[tuple[str, str]] = Counter()
    lines = (read_lines(path, encoding) for path in (source_tokens, target_tokens, links))
    rows = progress(zip(range(1, total + 1), *lines, strict=False), "Counting words", total)
    for own_words, own_pairs in workers.map_python(partial(_count, links), batched(rows, _SHARD)):
        counts.update(own_words)
        pairs.update(own_pairs)
    entries = list(dictionary)
    translatable = load_rules(rules).translatable_words() if rules else counts
    known = {word: counts[word] for word in sorted(counts.keys() & translatable)}
    sample = islice(sentences(), 0, None, total // _SAMPLE + 1)
    lexicon = Lexicon(
        counts=dict.fromkeys(sorted(counts), 0) | known,
        **language(src).unknown_words(language(trg)).learn(known, sample),
        dictionary=single_words(entries),
    )
    vocabulary = Counter(word for _, target in entries for word in target.split())
    transliterator = Transliterator.train(pairs, language(src).code, language(trg).code, vocabulary)
    with stored.writing(folder) as new:
        lexicon.save(new / LEXICON)
        transliterator.save(new / TRANSLITERATOR)


def _count(
    name: Path, rows: Iterable[tuple[int, str, str, str]]
) -> tuple[Counter[str], Counter[tuple[str, str]]]:
    """The source words, and the pairs of linked words."""
    words: Counter[str] = Counter()
    pairs: Counter[tuple[str, str]] = Counter()
    for number, source_line, target_line, pharaoh in rows:
        source, target = split_tokens(source_line), split_tokens(target_line)
        with located(name, number):
            check_range(links := parse_links(pharaoh), source, target)
        words.update(source)
        pairs.update([(source[i], target[j]) for i, j in links])
    return words, pairs
