"""Options that several commands share."""

import os
from pathlib import Path
from typing import Annotated

import typer

from f2s.decode.settings import MAX_NBEST, NBestFormat

Classes = Annotated[Path | None, typer.Option(metavar="DIR", help="From f2s lm classes.")]
Context = Annotated[Path | None, typer.Option(metavar="DIR", help="From f2s train-context.")]

ALL_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

Threads = Annotated[int, typer.Option(min=1, help="Number of threads.")]
Memory = Annotated[int, typer.Option(min=1, metavar="MB", help="Counts beyond this size wait on disk.")]
Encoding = Annotated[str, typer.Option(help="Encoding of the input text, such as shift_jis or utf-16.")]
Tokenized = Annotated[
    bool, typer.Option("--tokenized", help="The text is already split at spaces: leave it so.")
]
Input = Annotated[Path | None, typer.Option("--input", "-i", help="Read this file, not standard input.")]
Output = Annotated[Path | None, typer.Option("--output", "-o", help="Write this file, not standard output.")]
NoRerank = Annotated[bool, typer.Option("--no-rerank", help="Leave out the neural reranker.")]
ListSize = Annotated[int, typer.Option("--nbest", min=1, max=MAX_NBEST, help="The size of the n-best lists.")]
Lists = Annotated[Path | None, typer.Option("--nbest-out", help="Write the n-best lists here.")]
ListFormat = Annotated[NBestFormat, typer.Option("--nbest-format", help="The order of their columns.")]
Assignments = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="SECTION.KEY=VALUE", help="Change a setting. Repeat it for more."),
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run shards on this Dask scheduler's workers.")
]
Columns = Annotated[
    str | None, typer.Option(metavar="S,T", help="The columns to read in a file of pairs, from 1.")
]
