"""f2s lm"""

from pathlib import Path
from typing import Annotated

import typer

from f2s.cli.options import Encoding
from f2s.lm.settings import MAX_ORDER, MIN_ORDER, LMSettings

commands = typer.Typer(name="lm", help="N-gram language models.", no_args_is_help=True)


@commands.command()
def train(
    text: Annotated[Path, typer.Argument(help="Tokenised text, one sentence a line.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="ARPA if the name holds .arpa, and otherwise KenLM binary.")
    ],
    order: Annotated[
        int, typer.Option(min=MIN_ORDER, max=MAX_ORDER, help="Length of the longest n-grams.")
    ] = LMSettings().order,
    encoding: Encoding = "utf-8",
) -> None:
    """Estimate a modified Kneser-Ney model."""
    from f2s.files import check_output
    from f2s.lm.estimate import train_lm
    from f2s.text.lines import read_lines

    check_output(output, text)
    train_lm(read_lines(text, encoding), output, LMSettings(order=order))
