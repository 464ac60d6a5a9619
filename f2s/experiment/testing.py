"""Translating and scoring one test set."""

import json
from collections import deque
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from f2s.code import PACKAGES
from f2s.errors import UserError
from f2s.experiment.config import Config
from f2s.experiment.corpus import Corpus, HeldOut, count_overlap
from f2s.experiment.declaring import stage
from f2s.experiment.given import over_tokens
from f2s.neural.settings import DeviceName
from f2s.progress import progress
from f2s.syntax.forests import Forest, read_forests
from f2s.text.lines import open_output, write_lines
from f2s.text.tokenizer import Tokenizer
from f2s.translate.batch import json_line
from f2s.translate.model import Model
from f2s.translate.translator import Translator
from f2s.tune.score import score_corpus
from f2s.unknown.removal import report_removals
from f2s.workers import Workers

SYSTEMS = {"test_without_rerank": "decoder", "test_with_rnnlm": "lm", "test": "all"}
"""The keys of results.json that hold scores, and the choice of a translation that each is for."""


def translations_in(details: Path) -> list[str]:
    """As they were before anyone edited the output. What is damaged gives none."""
    with details.open("rb") as file:  # Not through read_lines: a long line's derivation may pass its limit.
        try:
            return [json.loads(line)["text"] for line in file]
        except (ValueError, LookupError, TypeError):
            return []


def derivation_in(row: dict[str, Any]) -> list[tuple[str, str, list[int]]]:
    """As a page draws it."""
    return [(rule["source"], rule["target"], rule["children"]) for rule in row["details"]["derivation"]]


class Test:
    """Making one checks the user's parses, if there are any."""

    def __init__(self, name: str, held_out: HeldOut, config: Config) -> None:
        self.name, self.held_out = name, held_out
        self.output, self.details = config.out / f"{name}.{config.trg}", config.out / "work" / f"{name}.jsonl"
        if held_out.parses:
            deque(_sources(held_out, config.tokenized), maxlen=0)

    def rows(self) -> Iterator[dict[str, Any]]:
        # Not through read_lines: a long line's derivation may pass its limit.
        with self.details.open("rb") as file:
            yield from map(json.loads, file)

    def check_whole(self, path: Path) -> None:
        """Tell an output that was cut short from one that was edited."""
        whole = (
            "".join(f"{line}\n" for line in translations_in(self.details)) if self.details.is_file() else ""
        )
        if len(found := path.read_bytes()) < len(whole.encode()) and whole.encode().startswith(found):
            raise UserError(f"{path} is truncated")


@stage(*PACKAGES)
def translate_test(
    test: HeldOut,
    corpora: Sequence[Corpus],
    model: Path,
    output: Path,
    details: Path,
    named: Path,
    device: DeviceName,
    workers: Workers,
) -> dict[str, Any]:
    """`named` is the output, as messages call it."""
    translator = Translator(Model.open(model), workers, device=device)
    corpus, manifest = test.corpus, translator.model.manifest
    assert manifest
    texts: dict[str, list[str]] = {}
    counts = dict.fromkeys(("unknown_words", "removed_words", "fallbacks"), 0)
    doubtful = []
    translations = translator.stream(_sources(test, manifest.tokenized), details=True)
    with open_output(details) as file:
        for number, one in enumerate(progress(translations, f"Translating {named.stem}", corpus.size), 1):
            print(json_line(one), file=file)
            for system, text in (one.choices | {"all": one.text}).items():
                texts.setdefault(system, []).append(text)
            report_removals(number, one.removed, named)
            counts["unknown_words"] += len(one.unknown)
            counts["removed_words"] += len(one.removed)
            counts["fallbacks"] += one.fallbacks
            doubtful += [number] * bool(one.doubts)
    write_lines(output, texts["all"])
    references = test.references()
    scores = {
        key: score_corpus(texts[system], references, manifest.trg, manifest.tokenized).as_json()
        for key, system in SYSTEMS.items()
        if system in texts and references
    }
    return {
        "scores": scores,
        **counts,
        "lines": corpus.size,
        "doubtful_lines": doubtful,
        "test_in_train": count_overlap(corpora, corpus),
    }


def _sources(test: HeldOut, tokenized: bool) -> Iterator[str | Forest]:
    lines = test.corpus.lines(0)
    if not test.parses:
        return lines
    if not tokenized:
        lines = map(" ".join, map(Tokenizer(test.corpus.languages[0]).tokenize, lines))
    return over_tokens(lines, read_forests(test.parses, test.format), test.parses)
