"""f2s restyle sheet and f2s restyle ratings"""

from pathlib import Path
from typing import Annotated

import typer

from f2s.cli.options import Encoding
from f2s.errors import UserError
from f2s.files import atomic_path
from f2s.text.lines import read_parallel, write_lines

subcommands = typer.Typer()


@subcommands.command()
def sheet(
    inputs: Annotated[Path, typer.Argument(help="What the systems were given, a text a line.")],
    systems: Annotated[list[Path], typer.Argument(help="Each system's outputs. It goes by the file's name.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The sheet, as CSV. Give each rater a copy.")
    ],
    key: Annotated[Path, typer.Option(help="Which system wrote each row. Keep it from the raters.")],
    criterion: Annotated[
        list[str] | None, typer.Option(help="What to rate. Repeat it for more.  [default: quality]")
    ] = None,
    scale: Annotated[int, typer.Option(min=2, max=100, help="Ratings go from 1 to this.")] = 5,
    items: Annotated[
        int | None, typer.Option(min=1, help="Draw this many inputs at random.  [default: all]")
    ] = None,
    seed: Annotated[int, typer.Option(help="Seeds the drawing and the shuffle.")] = 1,
    encoding: Encoding = "utf-8",
) -> None:
    """Write a blind, shuffled sheet on which people rate several systems."""
    from f2s.restyle.rating import write_sheet

    if output.resolve() == key.resolve():
        raise UserError("the sheet and the key need different names")
    for path in output, key:
        if path.exists():  # It may hold ratings, or be the only way to read them.
            raise UserError(f"{path} already exists: name a new file")
    texts, *others = read_parallel(inputs, *systems, encoding=encoding)
    outputs = dict(zip(map(str, systems), others, strict=True))
    with atomic_path(output) as partial:  # No sheet appears without its key.
        written = write_sheet(partial, texts, outputs, criterion or ["quality"], scale, items, seed)
        write_lines(key, [written.model_dump_json(indent=2)])


@subcommands.command()
def ratings(
    sheets: Annotated[list[Path], typer.Argument(help="Each rater's filled sheet, as CSV.")],
    key: Annotated[Path, typer.Option(help="The key that was written with the sheet.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Give each system's mean ratings, and the raters' agreement as Cohen's kappa."""
    from tabulate import tabulate

    from f2s.restyle.rating import Key, read_sheet, summarise

    if len({path.resolve() for path in sheets}) < len(sheets):
        raise UserError("a sheet is named twice: name each rater's once")
    opened = Key.read(key)
    summary = summarise(opened, [read_sheet(path, opened, encoding) for path in sheets])
    rows = [
        [name, *values.values()]
        for name, values in (*summary.means.items(), ("Cohen's kappa", summary.kappa))
    ]
    table = tabulate(rows, ["", *opened.criteria], floatfmt=".3f", missingval="-")
    counts = f"{summary.ratings:,} ratings, {summary.blank:,} left blank"
    write_lines(None, [summary.model_dump_json()] if as_json else [table, counts])
