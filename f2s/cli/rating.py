"""f2s restyle sheet and f2s.analysis.ratings"""

from pathlib import Path
from typing import Annotated

import typer

from f2s.cli.options import Encoding
from f2s.errors import UserError
from f2s.files import atomic_path, check_output
from f2s.text.lines import read_parallel, write_lines

commands = typer.Typer()


@commands.command()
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
    pairwise: Annotated[
        bool, typer.Option("--pairwise", help="Raters write A, B or same, for a system beside the first.")
    ] = False,
    items: Annotated[
        int | None, typer.Option(min=1, help="Draw this many inputs at random.  [default: all]")
    ] = None,
    seed: Annotated[int, typer.Option(help="Seeds the drawing and the shuffle.")] = 1,
    encoding: Encoding = "utf-8",
) -> None:
    """Write a blind, shuffled sheet on which people rate several systems."""
    from f2s.analysis.rating import write_sheet

    if output.resolve() == key.resolve():
        raise UserError("the sheet and the key need different names")
    for path in output, key:
        if path.exists():  # It may hold ratings, or be the only way to read them.
            raise UserError(f"{path} already exists: name a new file")
    texts, *others = read_parallel(inputs, *systems, encoding=encoding)
    outputs = dict(zip(map(str, systems), others, strict=True))
    with atomic_path(output) as partial:  # No sheet appears without its key.
        written = write_sheet(
            partial,
            texts,
            outputs,
            criterion or ["better" if pairwise else "quality"],
            scale,
            items,
            seed,
            pairwise,
        )
        write_lines(key, [written.model_dump_json(indent=2)])


@commands.command()
def ratings(
    sheets: Annotated[list[Path], typer.Argument(help="Each rater's filled sheet, as CSV.")],
    key: Annotated[Path, typer.Option(help="The key that was written with the sheet.")],
    scores: Annotated[
        Path | None, typer.Option(help="Write each line's score here, for f2s compare --ratings.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Give each system's mean ratings and pairwise score, and the raters' agreement."""
    from tabulate import tabulate

    from f2s.analysis.rating import Key, by_line, read_sheet, summarise
    from f2s.analysis.score_files import write_scores

    if len({path.resolve() for path in sheets}) < len(sheets):
        raise UserError("a sheet is named twice: name each rater's once")
    opened = Key.read(key)
    check_output(scores, key, *sheets)
    summary = summarise(opened, filled := [read_sheet(path, opened, encoding) for path in sheets])
    if scores:
        write_scores(scores, ["system", "line", "score"], by_line(opened, filled))
    rows = [
        [name, *values.values()]
        for name, values in (
            *({} if opened.baseline else summary.means).items(),
            ("Cohen's kappa", summary.kappa),
        )
    ]
    table = tabulate(rows, ["", *opened.criteria], floatfmt=".3f", missingval="-")
    if pairs := [
        [
            system,
            name,
            one.wins,
            one.losses,
            one.ties,
            f"{one.score:+.1f}",
            "{:+.1f} to {:+.1f}".format(*one.interval),
        ]
        for system, own in summary.pairwise.items()
        for name, one in own.items()
        if one
    ]:
        against = f"Against {opened.baseline or next(iter(summary.means))}"
        headings = against, "", "Wins", "Losses", "Ties", "Pairwise score", "95% interval"
        table += "\n\n" + tabulate(pairs, headings, disable_numparse=True)
    counts = f"{summary.ratings:,} ratings, {summary.blank:,} left blank"
    write_lines(None, [summary.model_dump_json()] if as_json else [table, counts])
