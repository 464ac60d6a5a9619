"""f2s compare"""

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
from f2s.errors import UserError
from f2s.files import check_output
from f2s.languages import check_script
from f2s.text.lines import write_lines
from f2s.workers import MEMORY, Workers

commands = typer.Typer()


@commands.command()
def compare(
    systems: Annotated[
        list[str],
        typer.Argument(
            help="An experiment's folder or TOML file. Or, with --ref, output files: NAME=FILE names one, "
            "and those of one name are runs of one system. The first system is the baseline."
        ),
    ],
    metric: Annotated[
        list[str] | None,
        typer.Option(
            help="Tune for this: bleu, ribes, chrf, chrf++, ter, length, or a sum. Repeat it for more."
        ),
    ] = None,
    optimiser: Annotated[
        list[str] | None, typer.Option(help="mert, pro, mira or risk. Repeat it for more.")
    ] = None,
    seeds: Annotated[int, typer.Option(min=1, max=1000, help="How often each system is tuned.")] = 3,
    test: Annotated[str | None, typer.Option(metavar="NAME", help="One of the named test sets.")] = None,
    no_rerank: NoRerank = False,
    assignments: Assignments = None,
    ref: Annotated[
        list[Path] | None, typer.Option(help="The files' references. Repeat it for several.")
    ] = None,
    lang: Annotated[str | None, typer.Option(help="Their language, as a code such as ja or bzd.")] = None,
    tokenized: Tokenized = False,
    format: Literal["table", "json", "csv", "latex"] = "table",
    samples: Annotated[int, typer.Option(min=100, max=100_000, help="The bootstrap's draws.")] = 2000,
    output: Output = None,
    threads: Threads = ALL_CORES,
    memory: Memory = MEMORY,
    scheduler: Scheduler = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Compare tuning objectives, or output files, on every metric, with intervals and p-values."""
    if ref:
        from f2s.documents.wmt import read_matched
        from f2s.tune.compare import compare_outputs

        if metric or optimiser or test or assignments:
            raise UserError("--metric, --optimiser, --test and --set tune an experiment: leave out --ref")
        if not lang and not tokenized:
            raise UserError("name the files' language with --lang, or add --tokenized")
        files = [_named(text) for text in systems]
        check_output(output, *ref, *(path for _, path in files))
        found = read_matched(
            [*((path, "ref") for path in ref), *((path, "hyp") for _, path in files)], encoding
        )
        references, runs = (
            [lines for own in found[: len(ref)] for lines in own.values()],
            dict[str, list[list[str]]](),
        )
        if not tokenized:
            check_script(references[0], lang or "", ref[0])
        for (name, _), own in zip(files, found[len(ref) :], strict=True):
            for system, lines in own.items():
                runs.setdefault(system if len(own) > 1 else name, []).append(lines)
        comparison = compare_outputs(runs, references, lang or "", tokenized, samples)
    else:
        from f2s.cluster import connect
        from f2s.experiment.comparison import compare_tunings
        from f2s.experiment.config import load_config
        from f2s.experiment.training import Training

        path = Path(systems[0])
        if len(systems) > 1 or not (path.is_dir() or path.suffix.lower() == ".toml"):
            raise UserError("expected one experiment's folder or TOML file, or else output files and --ref")
        base = load_config(path, {})
        changed = load_config(path, {"no_rerank": True} if no_rerank else {}, assignments or ())
        with connect(scheduler, base.out / "work", Workers(threads, memory)) as workers:
            training = Training(base, workers)
            check_output(
                output,
                path,
                *training.data.files,
                *base.out.glob(f"test*.{base.trg}"),
                *base.out.glob("model/*"),
            )
            comparison = compare_tunings(
                training, changed, metric or [], optimiser or [], seeds, test, samples
            )
    write_lines(output, [comparison.render(format)])


def _named(text: str) -> tuple[str, Path]:
    name, equals, path = text.partition("=")
    if not equals or Path(text).exists():
        name = path = text
    return typer.format_filename(name), Path(path)
