"""The translations that are scored or compared, and all that comes with them."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

from f2s.analysis.score_files import measure_of, read_scores
from f2s.decode.nbest import Weights
from f2s.documents.wmt import documents_in, is_wmt, read_matched, read_texts
from f2s.errors import UserError
from f2s.languages import check_script
from f2s.tune.compare import Systems, runs_of
from f2s.tune.metrics import Floats
from f2s.tune.score import Lines, Outputs
from f2s.tune.terms import terms_of
from f2s.tune.tokens import Scoring

logger = logging.getLogger(__name__)

DOCUMENT = "document"


@dataclass(frozen=True)
class Reasons:
    """Why an f2s system chose each of its translations."""

    weights: Weights
    lines: Sequence[tuple[Mapping[str, float], object] | None]
    """The features and the derivation, unless a translation memory gave the text."""
    training: int
    """Systems that have the same share their models, so their features are the same."""


class Entry(NamedTuple):
    system: str
    """Entries with the same are runs of one system."""
    file: str
    lines: Lines


@dataclass(frozen=True)
class Entries:
    entries: Sequence[Entry]
    references: Sequence[Lines]
    sources: Lines | None
    scoring: Scoring
    labels: Mapping[str, Lines] = field(default_factory=dict)
    """Under a title, a label for each line, such as its document."""
    training: Iterable[str] | None = None
    """The text that words' frequencies are from. Without it, they are from the references."""
    reasons: Mapping[str, Reasons] = field(default_factory=dict)
    charts: Sequence[str] = ()
    src: str = ""

    @classmethod
    def read(
        cls,
        files: Sequence[tuple[str, Path]],
        references: Sequence[Path],
        source: Path | None,
        scoring: Scoring,
        encoding: str,
    ) -> Self:
        """Each file has its system's name, unless it is WMT's and holds several."""
        first = references[0]
        if not source and is_wmt(first) and read_texts(first, "src", encoding):
            source = first
        roles = [*((path, "ref") for path in references), *((path, "hyp") for _, path in files)]
        found = read_matched(roles := [*roles, *([(source, "src")] if source else [])], encoding)
        theirs = [lines for own in found[: len(references)] for lines in own.values()]
        if not scoring.tokenized:
            check_script(theirs[0], scoring.lang, first)
        entries = [
            Entry(system if len(own) > 1 else name, system if len(own) > 1 else str(path), lines)
            for (name, path), own in zip(files, found[len(references) :], strict=False)
            for system, lines in own.items()
        ]
        labels = {DOCUMENT: documents} if (documents := documents_in(roles, encoding)) else {}
        return cls(entries, theirs, next(iter(found[-1].values())) if source else None, scoring, labels)

    @property
    def names(self) -> list[tuple[str, ...]]:
        """By which a file of scores may call each entry."""
        return [(one.file, one.system) for one in self.entries]

    def scores_in(self, path: Path, encoding: str) -> Floats:
        return read_scores(path, self.names, len(self.references[0]), encoding, self.labels.get(DOCUMENT))

    def scored(
        self,
        metrics: Sequence[str],
        files: Sequence[tuple[str, Path]],
        encoding: str,
        threads: int,
        baseline: str | None = None,
    ) -> Systems:
        """`files` have the scores of further metrics, each with its name."""
        runs = runs_of([one.system for one in self.entries])
        if (baseline := baseline or next(iter(runs))) not in runs:
            raise UserError(f"there is no system {baseline}: expected one of {', '.join(runs)}")
        outputs = Outputs(
            [one.lines for one in self.entries], self.references, self.scoring, self.sources, threads
        )
        given = [
            (name, measure_of(self.scores_in(path, encoding), name, self.names, path)) for name, path in files
        ]
        if self.sources is None and any(term.place for text in metrics for term in terms_of(text)):
            logger.info("There is no --src, so your metric gets empty sources")
        measures = outputs.measures(metrics)
        for name, measure in given:
            if name in (*measures, "signature"):
                raise UserError(
                    f"the name {name} is taken: give those scores another, as in --scores NAME=FILE"
                )
            measures[name] = measure
        return Systems(outputs, {baseline: runs[baseline]} | runs, measures)
