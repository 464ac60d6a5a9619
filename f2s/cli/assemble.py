"""f2s assemble"""

from pathlib import Path
from typing import Annotated

import typer

from f2s.cli.options import Assignments, Classes, Context, Tokenized

commands = typer.Typer()


@commands.command()
def assemble(
    src: Annotated[str, typer.Option(help="The source language.")],
    trg: Annotated[str, typer.Option(help="The target language.")],
    rules: Annotated[Path, typer.Option(help="A rule table, ours or Travatar's.")],
    lm: Annotated[Path, typer.Option(help="An ARPA file or a KenLM binary.")],
    weights: Annotated[Path, typer.Option(help="A name=value line for each feature.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to write.")],
    unknown: Annotated[Path | None, typer.Option(help="From f2s train-unknown. Raw text needs it.")] = None,
    truecaser: Annotated[
        Path | None, typer.Option(help="From f2s train-truecaser, for a source with capitals.")
    ] = None,
    grammar: Annotated[Path | None, typer.Option(help="If it is not the one that comes with f2s.")] = None,
    reranker: Annotated[Path | None, typer.Option(help="From f2s rerank train, and then tune.")] = None,
    source_orthography: Annotated[Path | None, typer.Option(help="From f2s train-orthography.")] = None,
    target_orthography: Annotated[Path | None, typer.Option(help="The same for the target.")] = None,
    classes: Classes = None,
    context: Context = None,
    aligner: Annotated[Path | None, typer.Option(help="From f2s align --save, for updates.")] = None,
    tokenized: Tokenized = False,
    assignments: Assignments = None,
) -> None:
    """Make a model for f2s translate from files made by hand."""
    from f2s.settings import assigned
    from f2s.translate.assembly import Parts, assemble_model
    from f2s.translate.model import Manifest

    values = {"src": src, "trg": trg, "tokenized": tokenized, "rerank": bool(reranker)}
    manifest = Manifest.from_user(assigned(values, assignments or (), "search.pop_limit=500"))
    assemble_model(
        output,
        manifest,
        Parts(
            rules,
            lm,
            weights,
            grammar=grammar,
            truecaser=truecaser,
            unknown=unknown,
            networks=reranker,
            source_orthography=source_orthography,
            target_orthography=target_orthography,
            classes=classes,
            context=context,
            aligner=aligner,
        ),
    )
