"""The user's corpora: finding them, checking them before any work, and turning them into token files."""

from collections import Counter
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Self

from f2s.errors import UserError
from f2s.experiment.config import Config, DataSettings
from f2s.progress import progress
from f2s.text.languages import check_script
from f2s.text.lines import (
    COMPRESSED,
    count_parallel_lines,
    open_output,
    read_lines,
    split_tokens,
    write_lines,
)
from f2s.text.tokenizer import Tokenizer
from f2s.text.truecase import Truecaser

_SCRIPT_SAMPLE = 1000


@dataclass(frozen=True)
class Corpus:
    source: Path
    target: Path
    size: int

    @classmethod
    def find(cls, prefix: Path, config: Config) -> Self:
        """Refuse a corpus that is missing, empty, of two lengths or in the wrong languages."""
        languages = (config.src, config.trg)
        source, target = paths = [_find_side(prefix, lang) for lang in languages]
        size = count_parallel_lines(source, target, encoding=config.encoding)
        for path, lang in zip(paths, languages, strict=True):
            lines = (line for line in read_lines(path, config.encoding) if line.strip())
            sample = list(islice(lines, 0, None, size // _SCRIPT_SAMPLE + 1))
            if not sample:
                raise UserError(f"{path} holds no text")
            check_script(sample, lang, path)
        return cls(source, target, size)


def _find_side(prefix: Path, lang: str) -> Path:
    found = [path for suffix in ("", *COMPRESSED) if (path := Path(f"{prefix}.{lang}{suffix}")).is_file()]
    if not found:
        raise UserError(
            f"there is no {prefix}.{lang}, plain or with {', '.join(COMPRESSED)}: "
            "name a corpus by what comes before its language, as data/train for data/train.ja"
        )
    if len(found) > 1:
        raise UserError(f"both {found[0]} and {found[1]} exist: move one of them away")
    return found[0]


def count_overlap(train: Corpus, other: Corpus, encoding: str) -> int:
    """How many of the other corpus's source sentences also occur in training."""
    counts = Counter(filter(None, map(str.strip, read_lines(other.source, encoding))))
    return sum(counts.pop(line.strip(), 0) for line in read_lines(train.source, encoding))


def tokenize_side(files: dict[Path, Path], lang: str, config: Config, truecaser: Path) -> None:
    """Write each token file from its text file. English is truecased by a model of the first file."""
    for output, text in files.items():
        split = split_tokens if config.tokenized else Tokenizer(lang).tokenize
        lines = progress(read_lines(text, config.encoding), f"Tokenising {text.name}")
        write_lines(output, (" ".join(split(line)) for line in lines))
    if lang == "en" and not config.tokenized:
        model = Truecaser.train(map(split_tokens, read_lines(next(iter(files)))))
        model.save(truecaser)
        for output in files:
            write_lines(output, (" ".join(model.truecase(split_tokens(line))) for line in read_lines(output)))


def clean(tokens: tuple[Path, Path], outputs: tuple[Path, Path], settings: DataSettings) -> dict[str, int]:
    """Copy the pairs that are fit to learn rules from. Count them, and the others by what is wrong."""
    counts = dict.fromkeys(("kept", "empty", "too long", "unequal lengths"), 0)
    with open_output(outputs[0]) as source_file, open_output(outputs[1]) as target_file:
        for source, target in zip(*map(read_lines, tokens), strict=True):
            shorter, longer = sorted(len(split_tokens(line)) for line in (source, target))
            if shorter == 0:
                counts["empty"] += 1
            elif longer > settings.max_tokens:
                counts["too long"] += 1
            elif longer > settings.max_ratio * shorter:
                counts["unequal lengths"] += 1
            else:
                counts["kept"] += 1
                source_file.write(source + "\n")
                target_file.write(target + "\n")
        if not counts["kept"]:
            reasons = ", ".join(f"{count:,} {reason}" for reason, count in counts.items() if count)
            raise UserError(f"no training pair is usable ({reasons}): see data.max_tokens and data.max_ratio")
    return counts


def select_dev(tokens: tuple[Path, Path], outputs: tuple[Path, Path], limit: int, name: Path) -> None:
    """Copy the pairs whose source is short enough to be translated in one piece."""
    pairs = [
        pair for pair in zip(*map(read_lines, tokens), strict=True) if len(split_tokens(pair[0])) <= limit
    ]
    if not any(map(all, pairs)):
        raise UserError(f"{name} has no sentence of 1 to {limit} tokens with a translation to tune on")
    for output, lines in zip(outputs, zip(*pairs, strict=True), strict=True):
        write_lines(output, lines)
