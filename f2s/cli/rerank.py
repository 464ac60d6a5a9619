"""f2s rerank"""

import logging
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from f2s.cli.options import ALL_CORES, Encoding, Threads
from f2s.errors import UserError
from f2s.files import check_output, is_stream, locked
from f2s.folders import Folder
from f2s.rerank.settings import RERANKER, WEIGHTS, RerankSettings, unused_note
from f2s.settings import assigned

if TYPE_CHECKING:
    from f2s.decode.nbest import NBestList

logger = logging.getLogger(__name__)

commands = typer.Typer(name="rerank", help="Neural reranking of n-best lists.", no_args_is_help=True)

Networks = Annotated[Path, typer.Argument(help="A folder made by `f2s rerank train`.")]
Source = Annotated[Path, typer.Argument(help="Tokenised source text, one sentence a line.")]
NBest = Annotated[Path, typer.Argument(help="Its n-best lists, in Travatar's form or Moses's.")]
Output = Annotated[Path | None, typer.Option("--output", "-o", help="The default is standard output.")]
Device = Annotated[Literal["auto", "cpu", "cuda"], typer.Option(help="auto takes a GPU if there is one.")]

LISTS_AT_ONCE = 50


@commands.command()
def train(
    source: Source,
    target: Annotated[Path, typer.Argument(help="Its tokenised translation, line for line.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder to write.")],
    assignments: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help=f"One of {', '.join(RerankSettings.model_fields)}."),
    ] = None,
    languages: Annotated[
        tuple[str, str] | None,
        typer.Option(help="Their codes, by which a pre-trained model gets finished text."),
    ] = None,
    threads: Threads = ALL_CORES,
    encoding: Encoding = "utf-8",
) -> None:
    """Train the networks. After an interruption, the same command resumes from its checkpoints."""
    own = (assignment.strip().removeprefix("rerank.") for assignment in assignments or ())
    settings = RerankSettings.from_user(assigned({}, own, "updates=500"))

    from f2s.rerank.train import train_models
    from f2s.text.lines import read_parallel

    sources, targets = read_parallel(source, target, encoding=encoding)
    work = Path(f"{output.resolve()}.checkpoints")
    with locked(Path(f"{work}.f2s-lock"), output):
        train_models(sources, targets, output, work, settings, threads, languages=languages)
    if not any(work.iterdir()):
        work.rmdir()


@commands.command()
def score(
    folder: Networks,
    source: Source,
    nbest: NBest,
    output: Output = None,
    device: Device = "auto",
    threads: Threads = ALL_CORES,
    encoding: Encoding = "utf-8",
) -> None:
    """Add each network's log probability to the features, as neural_lm and so on.

    The lists are written in Travatar's form, in their old order, with 0 in the score column.
    """
    _check(source, nbest, encoding)
    from f2s.decode.files import nbest_lines
    from f2s.rerank.candidates import with_feature
    from f2s.rerank.models import Models
    from f2s.text.lines import open_output

    check_output(output, source, nbest, *folder.glob("*"))
    models = Models(folder, device, threads)
    with open_output(output) as file:
        for first, sources, lists in _read_in_parts(source, nbest, encoding):
            for role in models.networks:
                scores = zip(lists, models.score(role, sources, lists), strict=True)
                lists = [with_feature(one, f"neural_{role}", values) for one, values in scores]
            for number, one in enumerate(lists, first):
                file.writelines(line + "\n" for line in nbest_lines(number, one, {}))


@commands.command()
def tune(
    folder: Networks,
    source: Source,
    nbest: NBest,
    references: Annotated[list[Path], typer.Option("--ref", help="Tokenised references. May be repeated.")],
    weights: Annotated[Path, typer.Option(help="The decoder's weights, a name=value line each.")],
    metric: Annotated[str, typer.Option(help="bleu, ribes, or a sum such as 0.5*bleu+0.5*ribes.")] = "bleu",
    device: Device = "auto",
    threads: Threads = ALL_CORES,
    encoding: Encoding = "utf-8",
) -> None:
    """Weigh the networks against the decoder on a development set, and keep the result in the folder."""
    (stored := Folder(folder, RERANKER)).check_files([folder / WEIGHTS])
    parts = list(_read_in_parts(source, nbest, encoding))
    from f2s.decode.files import read_weights
    from f2s.rerank.models import Models
    from f2s.rerank.reranker import Reranker
    from f2s.text.lines import read_parallel, split_tokens

    sources = [words for _, own, _ in parts for words in own]
    texts = read_parallel(*references, encoding=encoding, like=(source, len(sources)))
    decoder_weights = read_weights(weights)
    reranker = Reranker(Models(folder, device, threads))
    before, after = reranker.tune(
        sources,
        [one for _, _, lists in parts for one in lists],
        [list(map(split_tokens, lines)) for lines in zip(*texts, strict=True)],
        decoder_weights,
        metric,
    )
    with stored.file(folder / WEIGHTS) as path:
        reranker.save_weights(path)
    assert reranker.tuned
    logger.info("On dev, %s goes from %.2f to %.2f", metric, before, after)
    if reranker.tuned.unused:
        logger.info("%s", unused_note(reranker.tuned.unused))


@commands.command()
def apply(
    folder: Networks,
    source: Source,
    nbest: NBest,
    output: Output = None,
    system: Annotated[
        Literal["decoder", "lm", "all"], typer.Option(help="No network, the language model alone, or all.")
    ] = "all",
    device: Device = "auto",
    threads: Threads = ALL_CORES,
    encoding: Encoding = "utf-8",
) -> None:
    """Write the best translation of each source line."""
    _check(source, nbest, encoding)
    from f2s.rerank.reranker import Reranker
    from f2s.text.lines import open_output

    check_output(output, source, nbest, *folder.glob("*"))
    reranker = Reranker.load(folder, device, threads)
    if system == "lm" and "lm" not in reranker.models.networks:
        raise UserError(f"{folder} has no language model, or it gained nothing in tuning: leave out --system")
    with open_output(output) as file:
        for _, sources, lists in _read_in_parts(source, nbest, encoding):
            for one, index in zip(lists, reranker.compare(sources, lists)[system], strict=True):
                file.write(" ".join(one.hypothesis(index) if len(one) else []) + "\n")


def _check(source: Path, nbest: Path, encoding: str) -> None:
    """Find a bad line before torch loads, and before any long work."""
    if not any(map(is_stream, (source, nbest))):
        deque(_read_in_parts(source, nbest, encoding), maxlen=0)


def _read_in_parts(
    source: Path, nbest: Path, encoding: str
) -> Iterator[tuple[int, list[list[str]], list["NBestList"]]]:
    """Yield the number of a sentence, and the sources and lists from there on.

    A list may be missing, but not the last: that is what a truncated or mistaken file looks like.
    """
    from f2s.decode.files import read_nbest
    from f2s.decode.nbest import NBestList
    from f2s.text.lines import batched, read_lines, split_tokens

    sources = [split_tokens(line) for line in read_lines(source, encoding)]
    done = 0
    for lists in batched(read_nbest(nbest, encoding), LISTS_AT_ONCE):
        if done + len(lists) > len(sources):
            raise UserError(f"{source} has {len(sources):,} lines but {nbest} has lists for more sentences")
        yield done, sources[done : done + len(lists)], lists
        done += len(lists)
    if any(rest := sources[done:]):
        raise UserError(f"{source} has {len(sources):,} lines but {nbest} ends after {done:,} sentences")
    yield done, rest, [NBestList.of([], (), [])] * len(rest)
