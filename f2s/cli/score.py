"""f2s score"""

import json
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from f2s.cli.options import ALL_CORES, Encoding, Threads, Tokenized
from f2s.errors import UserError
from f2s.files import check_output

commands = typer.Typer()

METRICS = "bleu, ribes, chrf, chrf++, ter, length, bertscore, or your own as FILE.py:NAME or MODULE:NAME"

Source = Annotated[Path | None, typer.Option(help="The source text, line for line.")]
Tokeniser = Annotated[
    str | None,
    typer.Option(
        "--tokenizer", "--tokenize", metavar="NAME", help="One of sacreBLEU's, such as char or intl."
    ),
]
Lowercase = Annotated[
    bool, typer.Option("--lowercase", help="Ignore case, except in metrics that read text.")
]
ScoreFiles = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME=FILE", help="Sentences' scores from another program. Repeat it for more."),
]
Sentences = Annotated[Path | None, typer.Option(help="Write each sentence's scores here, as TSV or CSV.")]


def named(text: str) -> tuple[str, Path]:
    """Read NAME=FILE. A file alone is its own name."""
    name, equals, path = text.partition("=")
    if not equals or Path(text).exists():
        name = path = text
    return typer.format_filename(name), Path(path)


@commands.command()
def score(
    hyp: Annotated[Path, typer.Argument(help="The translations: one a line, or WMT's XML or SGML.")],
    ref: Annotated[list[Path], typer.Option(help="The references, line for line. Repeat it for several.")],
    lang: Annotated[str, typer.Option(help="Their language, as a code such as ja or bzd.")],
    metric: Annotated[list[str] | None, typer.Option(help=f"{METRICS}. Repeat it for more.")] = None,
    src: Source = None,
    system: Annotated[str | None, typer.Option(help="Whose translations, if WMT's file has several.")] = None,
    tokenized: Tokenized = False,
    tokeniser: Tokeniser = None,
    lowercase: Lowercase = False,
    scores: ScoreFiles = None,
    sentences: Sentences = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON object.")] = False,
    threads: Threads = ALL_CORES,
    encoding: Encoding = "utf-8",
) -> None:
    """Print BLEU, RIBES, the length ratio and chrF++, or other metrics."""
    from f2s.analysis.entries import Entries
    from f2s.analysis.score_files import write_sentences
    from f2s.documents.wmt import is_wmt, read_texts
    from f2s.tune.score import DEFAULT, summary, with_length
    from f2s.tune.terms import code_files
    from f2s.tune.tokens import Scoring

    metrics, files = with_length(metric or DEFAULT), list(map(named, scores or ()))
    code = [path for text in metrics for path in code_files(text)]
    check_output(sentences, hyp, *ref, src, *code, *(path for _, path in files))
    found = Entries.read(
        [(str(hyp), hyp)], ref, src, Scoring(lang, tokenized, tokeniser, lowercase), encoding
    )
    if system or len(found.entries) > 1:
        names = list(read_texts(hyp, "hyp", encoding)) if is_wmt(hyp) else []
        if system not in names:
            raise UserError(f"{hyp} has {', '.join(names) or 'plain lines'}: name one system with --system")
        found = replace(found, entries=[found.entries[names.index(system)]])
    scored = found.scored(metrics, files, encoding, threads)
    if sentences:
        write_sentences(sentences, [found.entries[0].file], scored.measures)
    signature = scored.outputs.signature(scored.measures)
    if as_json:
        print(
            json.dumps(
                {name: one.values[0] for name, one in scored.measures.items()} | {"signature": signature}
            )
        )
    else:
        print(summary((one.metric.title, one.values[0], one.digits) for one in scored.measures.values()))
        print(signature)
