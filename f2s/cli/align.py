"""f2s align"""

from pathlib import Path
from typing import Annotated

import typer

from f2s.align.settings import AlignSettings, Symmetrisation
from f2s.cli.options import ALL_CORES, Encoding, Output, Threads

commands = typer.Typer()

_DEFAULT = AlignSettings()


@commands.command()
def align(
    src: Annotated[Path, typer.Argument(help="Tokenised source text, one sentence a line.")],
    trg: Annotated[Path, typer.Argument(help="Its tokenised translation, line for line.")],
    output: Output = None,
    symmetrisation: Annotated[
        Symmetrisation, typer.Option(help="How the two directions are joined.")
    ] = _DEFAULT.symmetrisation,
    threshold: Annotated[
        float, typer.Option(help="With `posterior`, the least mean posterior of a link.")
    ] = _DEFAULT.threshold,
    max_length: Annotated[
        int, typer.Option(help="A pair with more tokens on either side gets no links.")
    ] = _DEFAULT.max_length,
    languages: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="SRC TRG", help="Link equal quantities, as f2s train does for raw text."),
    ] = None,
    save: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the aligner, for f2s assemble.")
    ] = None,
    threads: Threads = ALL_CORES,
    encoding: Encoding = "utf-8",
) -> None:
    """Align words, and print Pharaoh links: source-target, from 0."""
    from f2s.align.aligner import Aligner
    from f2s.align.links import format_links
    from f2s.files import check_output
    from f2s.languages import check_language
    from f2s.meaning.anchors import Anchors
    from f2s.text.lines import read_parallel, write_lines
    from f2s.workers import Workers

    check_output(output, src, trg)
    check_output(save, src, trg, output)
    settings = AlignSettings.from_user(
        {"symmetrisation": symmetrisation, "threshold": threshold, "max_length": max_length}
    )
    for lang in languages or ():
        check_language(lang)
    source, target = read_parallel(src, trg, encoding=encoding)
    anchors = Anchors(source, target, languages, workers := Workers(threads))
    aligner = Aligner(anchors.source, anchors.target, settings, workers)
    if save:
        aligner.learned().save(save)
    write_lines(output, map(format_links, anchors.enforced(aligner.links(workers))))
