"""f2s compare"""

import hashlib
import logging
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import typer

from f2s.cli.options import (
    ALL_CORES,
    Assignments,
    Encoding,
    Memory,
    NoRerank,
    Output,
    Scheduler,
    Threads,
    Tokenized,
)
from f2s.cli.score import METRICS, Lowercase, ScoreFiles, Sentences, Source, Tokeniser, named
from f2s.errors import UserError
from f2s.files import check_output
from f2s.text.lines import read_lines, read_parallel, write_lines
from f2s.workers import MEMORY, Workers

commands = typer.Typer()
logger = logging.getLogger(__name__)


@commands.command()
def compare(
    systems: Annotated[
        list[str],
        typer.Argument(
            help="Experiments' folders or TOML files. Or WMT's XML. Or, with --ref, output files: NAME=FILE "
            "names one, and those of one name are runs of one system. The first system is the baseline."
        ),
    ],
    metric: Annotated[
        list[str] | None,
        typer.Option(help=f"Tune for this, or score files by it: {METRICS}, or a sum. Repeat it for more."),
    ] = None,
    also: Annotated[
        list[str] | None, typer.Option(metavar="METRIC", help="Score by this too. Repeat it for more.")
    ] = None,
    optimiser: Annotated[
        list[str] | None, typer.Option(help="mert, pro, mira or risk. Repeat it for more.")
    ] = None,
    sweep: Annotated[
        list[str] | None,
        typer.Option(
            metavar="SECTION.KEY=A,B", help="A system for each value of a setting. Repeat it for more."
        ),
    ] = None,
    seeds: Annotated[int, typer.Option(min=1, max=1000, help="How often each system is tuned.")] = 3,
    test: Annotated[str | None, typer.Option(metavar="NAME", help="One of the named test sets.")] = None,
    no_rerank: NoRerank = False,
    assignments: Assignments = None,
    ref: Annotated[
        list[Path] | None, typer.Option(help="The files' references. Repeat it for several.")
    ] = None,
    src: Source = None,
    lang: Annotated[str | None, typer.Option(help="Their language, as a code such as ja or bzd.")] = None,
    tokenized: Tokenized = False,
    tokeniser: Tokeniser = None,
    lowercase: Lowercase = False,
    baseline: Annotated[
        str | None, typer.Option(metavar="NAME", help="In place of the first system.")
    ] = None,
    scores: ScoreFiles = None,
    ratings: Annotated[
        Path | None, typer.Option(help="People's scores, to correlate each metric with.")
    ] = None,
    page: Annotated[
        Path | None, typer.Option(help="Write the page here. --src alone finds it a new name.")
    ] = None,
    docs: Annotated[Path | None, typer.Option(help="For the page: each line's document.")] = None,
    labels: Annotated[
        list[Path] | None, typer.Option(help="For the page: your labels for each line. Repeat it for more.")
    ] = None,
    train: Annotated[
        Path | None, typer.Option(help="For the page: target text, for words' frequencies.")
    ] = None,
    sentences: Sentences = None,
    format: Literal["table", "json", "csv", "latex"] = "table",
    samples: Annotated[int, typer.Option(min=100, max=100_000, help="The bootstrap's draws.")] = 2000,
    output: Output = None,
    threads: Threads = ALL_CORES,
    memory: Memory = MEMORY,
    scheduler: Scheduler = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Compare experiments, settings or output files, with intervals, p-values and a page that says why."""
    from f2s.analysis.entries import DOCUMENT, Entries
    from f2s.analysis.score_files import write_sentences
    from f2s.documents.wmt import is_wmt
    from f2s.tune.compare import COMPARED, Comparison
    from f2s.tune.metrics import checked_terms
    from f2s.tune.score import with_length
    from f2s.tune.tokens import Scoring

    files, score_files, metric = list(map(named, systems)), list(map(named, scores or ())), metric or []
    code = [term.file() for text in (*metric, *(also or ())) for term in checked_terms(text) if term.place]
    given = [
        *(ref or ()),
        src,
        ratings,
        docs,
        train,
        *(labels or ()),
        *code,
        *(path for _, path in score_files),
    ]
    for path in filter(None, given):
        if not path.exists():
            raise UserError(f"there is no file {path}")

    def check_outputs(*inputs: Path) -> None:
        written = [path for path in (output, page, sentences) if path]
        if len({path.resolve() for path in written}) < len(written):
            raise UserError("--output, --page and --sentences need different names")
        for path in written:
            check_output(path, *given, *inputs)

    experiments = {}
    if ref := ref or [path for _, path in files[:1] if is_wmt(path)]:
        if optimiser or sweep or test or assignments:
            raise UserError("--optimiser, --sweep, --test and --set are for experiments, and not for files")
        if not lang and not tokenized:
            raise UserError("name the files' language with --lang, or add --tokenized")
        check_outputs(*(path for _, path in files))
        entries = Entries.read(
            files, ref, src, Scoring(lang or "", tokenized, tokeniser, lowercase), encoding
        )
        metrics = with_length(metric or COMPARED)
    else:
        from f2s.cluster import connect
        from f2s.experiment import comparison, sweeps
        from f2s.experiment.config import load_config

        paths = list(map(Path, systems))
        if not all(path.is_dir() or path.suffix.lower() == ".toml" for path in paths):
            raise UserError("expected experiments' folders or TOML files, or else output files and --ref")
        varied = sweeps.choices(metric, optimiser or [], sweep or [])
        changes = [*["no_rerank=true"] * no_rerank, *(assignments or ())]
        work = load_config(paths[0], {}, tunes=False).out / "work"
        with connect(scheduler, work, Workers(threads, memory)) as workers:
            experiments = sweeps.systems_of(paths, changes, varied, seeds, workers)
            check_outputs(*paths, *(path for one in experiments.values() for path in one.files()))
            entries = comparison.run_systems(experiments, test)
        entries = replace(entries, scoring=replace(entries.scoring, tokeniser=tokeniser, lowercase=lowercase))
        metrics = with_length([*COMPARED, *(one.runs[0].config.tune.metric for one in experiments.values())])

    titled = {str(path): path for path in labels or ()} | ({DOCUMENT: docs} if docs else {})
    like = "the reference", len(entries.references[0])
    own_labels = read_parallel(*titled.values(), encoding=encoding, like=like)
    entries = replace(
        entries,
        labels={**entries.labels, **dict(zip(titled, own_labels, strict=True))},
        training=read_lines(train, encoding) if train else entries.training,
    )
    rated = entries.scores_in(ratings, encoding) if ratings else None
    scored = entries.scored([*metrics, *(also or ())], score_files, encoding, threads, baseline)
    found = Comparison(scored, samples, rated)
    if found.correlations and all((one.by_sentence or 1) < 0.03 for one in found.correlations.values()):
        logger.warning(
            "No metric follows the ratings by sentence: check that %s counts the same lines", ratings
        )
    if sentences:
        write_sentences(sentences, [one.file for one in entries.entries], scored.measures)
    if experiments or page or src or titled or train:
        from f2s.analysis.page import comparison_page

        html = comparison_page(entries, scored, found)
        if experiments:
            comparison.keep_report(experiments, found.render("json"), html)
        if page or not experiments:
            page = page or Path(f"compare-{hashlib.sha256(html.encode()).hexdigest()[:8]}.html")
            write_lines(page, [html])
            logger.info("The page is %s", page)
    write_lines(output, [found.render(format)])
