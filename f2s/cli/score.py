"""f2s score"""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from f2s.cli.options import Encoding, Tokenized
from f2s.errors import UserError

commands = typer.Typer()


@commands.command()
def score(
    hyp: Annotated[Path, typer.Argument(help="The translations: one a line, or WMT's XML or SGML.")],
    ref: Annotated[list[Path], typer.Option(help="The references, line for line. Repeat it for several.")],
    lang: Annotated[str, typer.Option(help="Their language, as a code such as ja or bzd.")],
    system: Annotated[str | None, typer.Option(help="Whose translations, if WMT's file has several.")] = None,
    tokenized: Tokenized = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON object.")] = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Print BLEU, RIBES, the length ratio and chrF++."""
    from f2s.documents.wmt import read_matched
    from f2s.languages import check_script
    from f2s.tune.score import score_corpus

    *found, systems = read_matched([*((path, "ref") for path in ref), (hyp, "hyp")], encoding)
    if (system := system or (next(iter(systems)) if len(systems) == 1 else None)) not in systems:
        raise UserError(f"{hyp} has {', '.join(systems) or 'plain lines'}: name one system with --system")
    texts = [systems[system or ""], *(lines for own in found for lines in own.values())]
    if not tokenized:
        check_script(texts[1], lang, ref[0])
    scores = score_corpus(texts[0], texts[1:], lang, tokenized)
    if as_json:
        print(json.dumps(asdict(scores)))
    else:
        print(scores)
        print(scores.signature)
