"""f2s train and f2s demo"""

import logging
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

import typer

from f2s.cli.options import (
    ALL_CORES,
    Assignments,
    Columns,
    Memory,
    NoRerank,
    Output,
    Scheduler,
    Threads,
    Tokenized,
)
from f2s.errors import UserError
from f2s.text.lines import read_lines, write_lines
from f2s.workers import MEMORY, Workers

commands = typer.Typer()
logger = logging.getLogger(__name__)


def _prefix(help: str) -> Any:
    return typer.Option(metavar="PREFIX", help=help)


@commands.command()
def train(
    config: Annotated[
        Path | None,
        typer.Argument(help="A TOML file, or an experiment's folder. The options override its settings."),
    ] = None,
    src: Annotated[str | None, typer.Option(help="The source language, as a code such as ja or bzd.")] = None,
    trg: Annotated[str | None, typer.Option(help="The target language.")] = None,
    train: Annotated[
        list[Path] | None,
        _prefix(
            "The corpus: data/train reads data/train.ja and data/train.en. Or one file: TSV, ||| or TMX. "
            "Repeat it for more."
        ),
    ] = None,
    dev: Annotated[Path | None, _prefix("The corpus to tune on.")] = None,
    test: Annotated[
        Path | None, _prefix("The corpus to translate, and to score if it has references.")
    ] = None,
    columns: Columns = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="The experiment's folder.")] = None,
    dictionary: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="A dictionary to train on and look unknown words up in."),
    ] = None,
    no_dictionaries: Annotated[
        bool, typer.Option("--no-dictionaries", help="Leave out the dictionaries, for a model to hand on.")
    ] = False,
    no_memory: Annotated[
        bool,
        typer.Option("--no-memory", help="Keep the training pairs out of the model's translation memory."),
    ] = False,
    preset: Annotated[str | None, typer.Option(help="default; best: slower, and better; or 2014.")] = None,
    tokenized: Tokenized = False,
    no_rerank: NoRerank = False,
    encoding: Annotated[str | None, typer.Option(help="Encoding of the corpora.  [default: utf-8]")] = None,
    threads: Threads = ALL_CORES,
    memory: Memory = MEMORY,
    assignments: Assignments = None,
    until: Annotated[str | None, typer.Option(metavar="STAGE", help="Stop after this stage.")] = None,
    stage: Annotated[
        str | None,
        typer.Option("--stage", metavar="STAGE", help="Run only this stage, and those that it needs."),
    ] = None,
    again: Annotated[
        bool, typer.Option("--again", help="Run that stage even if nothing has changed.")
    ] = False,
    scheduler: Scheduler = None,
) -> None:
    """Train, tune and test a system. Run again, it repeats only what has changed."""
    from f2s.cluster import connect
    from f2s.experiment.config import load_config
    from f2s.experiment.corpus import CorpusSettings
    from f2s.experiment.run import run_experiment

    options = {
        **{"src": src, "trg": trg, "train": train and train[0], "dev": dev, "test": test, "out": out},
        **{
            "preset": preset,
            "tokenized": tokenized,
            "no_rerank": no_rerank,
            "encoding": encoding,
            "columns": columns,
            "no_memory": no_memory,
        },
    }
    settings = load_config(config, {key: value for key, value in options.items() if value}, assignments or ())
    named = {getattr(corpus, corpus.kind).resolve() for corpus in settings.corpora}
    further = [
        CorpusSettings.model_validate({kind: path})
        for kind, paths in (("pairs", (train or [])[1:]), ("dictionary", dictionary or []))
        for path in paths
        if path.resolve() not in named
    ]
    settings = settings.model_copy(update={"corpora": (*settings.corpora, *further)})
    if no_dictionaries:
        settings = settings.without_dictionaries()
    with connect(scheduler, settings.out / "work", Workers(threads, memory)) as workers:
        _print_scores(run_experiment(settings, workers, until, stage, again))


@commands.command()
def demo(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The experiment's folder.")] = Path("f2s-demo"),
    no_rerank: NoRerank = False,
    threads: Threads = ALL_CORES,
    assignments: Assignments = None,
) -> None:
    """Train a small English-Japanese system on Mercurial's manual and messages."""
    from f2s.experiment.config import load_config
    from f2s.experiment.demo import RERANK, write_demo_corpus
    from f2s.experiment.run import claim_folder, run_experiment

    data = out / "data"
    corpora = {name: data / name for name in ("train", "dev", "test")}
    options = {
        "src": "en",
        "trg": "ja",
        "out": out,
        "no_rerank": no_rerank,
        "rerank": dict(RERANK),
        **corpora,
    }
    config = load_config(None, options, assignments or ())
    with claim_folder(out) as folder, folder.writing() as new:
        write_demo_corpus(new / "data")
    results = run_experiment(config, Workers(threads))
    rows = zip(*map(read_lines, (data / "test.en", out / "test.ja", data / "test.ja")), strict=True)
    samples = islice((row for row in rows if 4 <= len(row[0].split()) <= 12), 8)
    write_lines(None, ("source     {}\nf2s        {}\nreference  {}\n".format(*row) for row in samples))
    _print_scores(results)
    logger.info("\nOpen %s, or translate with: f2s translate %s", out / "report.html", out / "model")


@commands.command()
def status(
    experiment: Annotated[Path, typer.Argument(help="An experiment's folder, or its TOML file.")],
    assignments: Assignments = None,
) -> None:
    """Show each stage's state, and the time and peak memory of its last run."""
    from tabulate import tabulate

    from f2s.experiment.config import load_config
    from f2s.experiment.results import COSTS
    from f2s.experiment.status import stage_states

    rows = [
        [name, *((record or {}).get(cost) for cost in COSTS), state]
        for name, state, record in stage_states(load_config(experiment, {}, assignments or (), tunes=False))
    ]
    write_lines(
        None, [tabulate(rows, ["Stage", "Seconds", "CPU seconds", "Peak MB", "State"], floatfmt=".1f")]
    )


@commands.command()
def config(
    src: Annotated[str, typer.Option(help="The source language, as a code such as ja or bzd.")] = "ja",
    trg: Annotated[str, typer.Option(help="The target language.")] = "en",
    output: Output = None,
) -> None:
    """Write a settings file for f2s train, with every default and what it means."""
    from f2s.experiment.template import template

    if output and output.is_file():
        raise UserError(f"{output} exists: name a new file")
    write_lines(output, template(src, trg))


def _print_scores(results: dict[str, Any]) -> None:
    from f2s.experiment.results import length_warnings, scores_by_set
    from f2s.rerank.settings import unused_note
    from f2s.tune.score import Scores

    if unused := results["stages"].get("rerank", {}).get("unused"):
        print(unused_note(unused))
    scores = scores_by_set(results)
    for name, counts in results["stages"].items():
        if "test_in_train" not in counts:
            continue
        logger.info(
            "%s: %d of %d sentences also occur in training", name, counts["test_in_train"], counts["lines"]
        )
        if doubtful := counts.get("doubtful_lines"):
            lines = ", ".join(map(str, doubtful))
            logger.info("%s: a quantity or a negation may not have come through in lines %s", name, lines)
        if name not in scores:
            output = Path(results["config"]["out"], f"{name}.{results['config']['trg']}")
            logger.info("%s has no references, so it is not scored. Its translation is %s", name, output)
        elif results["tests"]:
            print(name)
        for title, own in scores.get(name, {}).items():
            print(f"{title:18} {Scores.from_json(own)}")
    for warning in length_warnings(results):
        logger.warning("%s", warning)
