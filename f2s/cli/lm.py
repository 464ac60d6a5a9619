"""f2s lm"""

from pathlib import Path
from typing import Annotated

import typer

from f2s.cli.options import Encoding, Memory
from f2s.lm.settings import CLASSES, MAX_CLASSES, MAX_ORDER, MIN_ORDER, LMSettings
from f2s.workers import MEMORY

commands = typer.Typer(name="lm", help="N-gram language models.", no_args_is_help=True)

Model = Annotated[
    Path, typer.Option("--output", "-o", help="ARPA if the name holds .arpa, and otherwise KenLM binary.")
]
Order = Annotated[int, typer.Option(min=MIN_ORDER, max=MAX_ORDER, help="Length of the longest n-grams.")]
Quantize = Annotated[
    int, typer.Option(min=0, help="A binary model with more n-grams than this keeps 8 bits of each value.")
]


@commands.command()
def train(
    text: Annotated[Path, typer.Argument(help="Tokenised text, one sentence a line.")],
    output: Model,
    order: Order = LMSettings().order,
    quantize_above: Quantize = LMSettings().quantize_above,
    memory: Memory = MEMORY,
    encoding: Encoding = "utf-8",
) -> None:
    """Estimate a modified Kneser-Ney model."""
    from f2s.files import check_output
    from f2s.lm.estimate import train_lm
    from f2s.text.lines import read_lines

    check_output(output, text)
    settings = LMSettings(order=order, quantize_above=quantize_above)
    train_lm(read_lines(text, encoding), output, settings, memory)


@commands.command()
def interpolate(
    texts: Annotated[list[Path], typer.Argument(help="Tokenised texts, one file for each corpus.")],
    dev: Annotated[Path, typer.Option(help="Tokenised text of the domain, to fit the weights on.")],
    output: Model,
    order: Order = LMSettings().order,
    quantize_above: Quantize = LMSettings().quantize_above,
    memory: Memory = MEMORY,
    encoding: Encoding = "utf-8",
) -> None:
    """Mix a model of each corpus into one, and print each corpus's weight."""
    from f2s.files import check_output
    from f2s.lm.interpolate import train_interpolated
    from f2s.text.lines import read_lines, write_lines

    check_output(output, dev, *texts)
    corpora = [read_lines(text, encoding) for text in texts]
    settings = LMSettings(order=order, quantize_above=quantize_above)
    weights = train_interpolated(corpora, read_lines(dev, encoding), output, settings, memory)
    write_lines(
        None,
        (f"{weight:.6f}\t{typer.format_filename(text)}" for weight, text in zip(weights, texts, strict=True)),
    )


@commands.command()
def classes(
    text: Annotated[Path, typer.Argument(help="Tokenised text, one sentence a line.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to write.")],
    classes: Annotated[int, typer.Option(min=1, max=MAX_CLASSES, help="How many.")] = CLASSES,
    memory: Memory = MEMORY,
    encoding: Encoding = "utf-8",
) -> None:
    """Learn word classes, and a model of them."""
    from f2s.lm.classes import train_class_lm
    from f2s.text.lines import read_lines

    train_class_lm(read_lines(text, encoding), classes, output, memory)
