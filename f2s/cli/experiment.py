"""f2s train and f2s demo"""

import logging
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

import typer

from f2s.cli.options import ALL_CORES, NoRerank, Threads, Tokenized

commands = typer.Typer()
logger = logging.getLogger(__name__)

Assignments = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="SECTION.KEY=VALUE", help="Change a setting. Repeat it for more."),
]


def _prefix(help: str) -> Any:
    return typer.Option(metavar="PREFIX", help=help)


@commands.command()
def train(
    config: Annotated[
        Path | None, typer.Argument(help="A TOML file of settings, which the options override.")
    ] = None,
    src: Annotated[str | None, typer.Option(help="The source language: en, ja or zh.")] = None,
    trg: Annotated[str | None, typer.Option(help="The target language.")] = None,
    train: Annotated[
        Path | None, _prefix("The corpus: data/train reads data/train.ja and data/train.en.")
    ] = None,
    dev: Annotated[Path | None, _prefix("The corpus to tune on.")] = None,
    test: Annotated[Path | None, _prefix("The corpus to translate and score.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="The experiment's folder.")] = None,
    dictionary: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="A dictionary to train on and look unknown words up in."),
    ] = None,
    tokenized: Tokenized = False,
    no_rerank: NoRerank = False,
    encoding: Annotated[str | None, typer.Option(help="Encoding of the corpora.  [default: utf-8]")] = None,
    threads: Threads = ALL_CORES,
    assignments: Assignments = None,
    until: Annotated[str | None, typer.Option(metavar="STAGE", help="Stop after this stage.")] = None,
) -> None:
    """Train, tune and test a system. Run again, it repeats only what has changed."""
    from f2s.experiment.config import load_config
    from f2s.experiment.corpus import CorpusSettings
    from f2s.experiment.run import run_experiment

    options = {
        **{"src": src, "trg": trg, "train": train, "dev": dev, "test": test, "out": out},
        **{"tokenized": tokenized, "no_rerank": no_rerank, "encoding": encoding},
    }
    settings = load_config(config, {key: value for key, value in options.items() if value}, assignments or ())
    corpora = (*settings.corpora, *(CorpusSettings(dictionary=path) for path in dictionary or ()))
    _print_scores(run_experiment(settings.model_copy(update={"corpora": corpora}), threads, until))


@commands.command()
def demo(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The experiment's folder.")] = Path("f2s-demo"),
    no_rerank: NoRerank = False,
    threads: Threads = ALL_CORES,
    assignments: Assignments = None,
) -> None:
    """Train a small English-Japanese system on Mercurial's manual and messages."""
    from f2s.experiment.config import load_config
    from f2s.experiment.demo import write_demo_corpus
    from f2s.experiment.run import claim_folder, run_experiment
    from f2s.text.lines import read_lines, write_lines

    data = out / "data"
    corpora = {name: data / name for name in ("train", "dev", "test")}
    config = load_config(
        None, {"src": "en", "trg": "ja", "out": out, "no_rerank": no_rerank, **corpora}, assignments or ()
    )
    with claim_folder(out):
        write_demo_corpus(data)
    results = run_experiment(config, threads)
    rows = zip(*map(read_lines, (data / "test.en", out / "test.ja", data / "test.ja")), strict=True)
    samples = islice((row for row in rows if 4 <= len(row[0].split()) <= 12), 8)
    write_lines(None, ("source     {}\nf2s        {}\nreference  {}\n".format(*row) for row in samples))
    _print_scores(results)
    logger.info("\nOpen %s, or translate with: f2s translate %s", out / "report.html", out / "model")


def _print_scores(results: dict[str, Any]) -> None:
    from f2s.experiment.report import systems

    for title, scores in systems(results).items():
        print(
            "{:18} BLEU {bleu:5.2f}  RIBES {ribes:5.2f}  length ratio {length_ratio:.3f}".format(
                title, **scores
            )
        )
