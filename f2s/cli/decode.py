"""f2s extract, f2s decode and f2s tune"""

import logging
from contextlib import nullcontext
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from f2s.cli.options import (
    ALL_CORES,
    Classes,
    Context,
    Encoding,
    Input,
    ListFormat,
    Lists,
    ListSize,
    Memory,
    Output,
    Threads,
)
from f2s.cli.score import METRICS
from f2s.decode.settings import MAX_NBEST, SearchSettings
from f2s.errors import UserError
from f2s.files import check_output
from f2s.rules.settings import RuleSettings
from f2s.syntax.settings import Binarisation
from f2s.text.lines import (
    batched,
    name_of,
    open_output,
    read_lines,
    read_parallel,
    split_tokens,
    write_lines,
)
from f2s.tune.settings import Optimiser, TuneSettings
from f2s.workers import MEMORY, Workers

if TYPE_CHECKING:
    from f2s.translate.source import TokenizedSource

commands = typer.Typer()
logger = logging.getLogger(__name__)

Rules = Annotated[
    Path, typer.Option(help="A rule table: ours if its name ends in .bin, and otherwise Travatar's.")
]
Lm = Annotated[Path, typer.Option(help="An ARPA file or a KenLM binary.")]
InputFormat = Annotated[Literal["penn", "egret"], typer.Option(help="Penn trees, or Egret forests.")]
PopLimit = Annotated[int, typer.Option(help="The most hypotheses that are tried at a node.")]
Beam = Annotated[
    float, typer.Option(help="How far a derivation may fall below the best, in log10 of the LM.")
]
Binarize = Annotated[
    Binarisation,
    typer.Option(
        help="rightrp raises final punctuation. spans needs no grammar. Decode as rules were extracted."
    ),
]
Languages = Annotated[
    tuple[str, str] | None,
    typer.Option(metavar="SRC TRG", help="Keep quantities and negation, as f2s train does for raw text."),
]

_RULES, _SEARCH, _TUNE = RuleSettings(), SearchSettings(), TuneSettings()


@commands.command()
def extract(
    trees: Annotated[Path, typer.Argument(help="The source side, as Penn trees.")],
    trg: Annotated[Path, typer.Argument(help="The target side, tokenised.")],
    align: Annotated[
        list[Path], typer.Argument(help="Pharaoh links, source-target. Several files share each count.")
    ],
    output: Annotated[
        Path,
        typer.Option("--output", "-o", help="Our format if the name ends in .bin, and otherwise Travatar's."),
    ],
    compose: Annotated[int, typer.Option(help="The most minimal rules composed into one.")] = _RULES.compose,
    variables: Annotated[int, typer.Option(help="The most variables in a rule.")] = _RULES.variables,
    words: Annotated[int, typer.Option(help="The most words on each side of a rule.")] = _RULES.words,
    targets: Annotated[int, typer.Option(help="The most translations of a source side.")] = _RULES.targets,
    word_backoff: Annotated[
        int, typer.Option(help="The most back-off rules for a word. Travatar has none.")
    ] = _RULES.word_backoff,
    prune_above: Annotated[
        int, typer.Option(help="Prune the table if it has more rules than this.")
    ] = _RULES.prune_above,
    phrases_up_to: Annotated[
        int, typer.Option(help="Add rules with no labels, if there are at most so many pairs.")
    ] = _RULES.phrases_up_to,
    binarize: Binarize = "right",
    threads: Threads = ALL_CORES,
    memory: Memory = MEMORY,
    languages: Annotated[
        tuple[str, str] | None,
        typer.Option(
            metavar="SRC TRG", help="Keep URLs, numbers and code as typed, as f2s train does for raw text."
        ),
    ] = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Extract and score tree-to-string rules."""
    from f2s.rules.extract import extract_rules

    check_output(output, trees, trg, *align)
    settings = RuleSettings.from_user(
        {
            "binarize": binarize,
            "compose": compose,
            "variables": variables,
            "words": words,
            "targets": targets,
            "word_backoff": word_backoff,
            "prune_above": prune_above,
            "phrases_up_to": phrases_up_to,
        }
    )
    size = extract_rules(trees, trg, align, output, settings, languages, encoding, Workers(threads, memory))
    logger.info("%d rules", size)


@commands.command()
def convert_rules(
    rules: Annotated[
        Path, typer.Argument(help="Our format if the name ends in .bin, and otherwise Travatar's.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="Likewise, unless --moses is given.")],
    moses: Annotated[bool, typer.Option("--moses", help="Write Moses's tree-to-string format.")] = False,
) -> None:
    """Write a rule table in another format."""
    from f2s.rules import table
    from f2s.rules.moses import moses_lines

    check_output(output, rules)
    if moses:
        loaded = table.load_rules(rules)
        write_lines(output, moses_lines(loaded))
        logger.info("%d rules, with the scores %s", len(loaded), " ".join(loaded.features))
    else:
        logger.info("%d rules", table.convert_rules(rules, output))


@commands.command()
def decode(
    rules: Rules,
    lm: Lm,
    weights: Annotated[Path, typer.Option(help="A name=value line for each feature.")],
    input: Input = None,
    output: Output = None,
    input_format: InputFormat = "penn",
    tokens: Annotated[
        Path | None, typer.Option(help="The parser's input, for the lines where it wrote (()).")
    ] = None,
    pop_limit: PopLimit = _SEARCH.pop_limit,
    beam: Beam = _SEARCH.beam,
    binarize: Binarize = "right",
    languages: Languages = None,
    classes: Classes = None,
    context: Context = None,
    nbest: ListSize = 1,
    nbest_out: Lists = None,
    nbest_format: ListFormat = "travatar",
    threads: Threads = ALL_CORES,
    encoding: Encoding = "utf-8",
) -> None:
    """Translate trees or forests into tokens."""
    from f2s.decode.decoder import Decoder
    from f2s.decode.files import check_weights, nbest_lines, read_weights
    from f2s.decode.nbest import NBestList
    from f2s.progress import progress
    from f2s.syntax.forests import Forest, paired_with_lines, read_forests
    from f2s.translate.source import Piece

    if nbest > 1 and nbest_out is None:
        raise UserError("--nbest needs --nbest-out, to name the file for the lists")
    check_output(output, input, tokens, rules, lm, weights)
    check_output(nbest_out, input, tokens, rules, lm, weights, output)
    values = read_weights(weights)
    search, source = SearchSettings.from_user({"pop_limit": pop_limit, "beam": beam}), _source(languages)
    decoder = Decoder(
        rules, lm, search, binarize, source.keeper.watched, values, classes=classes, context=context
    )
    check_weights(values, decoder.features, weights)
    forests = read_forests(input, input_format, encoding)
    if tokens:
        forests = (forest for _, forest in paired_with_lines(read_lines(tokens, encoding), forests, tokens))

    def run(shard: list[Forest]) -> list[tuple[Forest, NBestList]]:
        pieces = [(source.pieces(forest) or [Piece([], {})])[0] for forest in shard]
        fitted = [piece.forest or forest for piece, forest in zip(pieces, shard, strict=True)]
        decoded = decoder.decode(decoder.match(fitted, [piece.marks for piece in pieces]), values, nbest)
        return [(forest, one.nbest) for forest, one in zip(shard, decoded, strict=True)]

    shards = batched(progress(forests, "Decoding", unit="sentences"), 50)
    sentence = fallbacks = lost = 0
    with open_output(output) as best, open_output(nbest_out) if nbest_out else nullcontext() as lists:
        for forest, found in chain.from_iterable(Workers(threads).map(run, shards)):
            print(*found.hypothesis(0), file=best)
            if lists:
                print(*nbest_lines(sentence, found, values, nbest_format), sep="\n", file=lists)
            sentence += 1
            fallbacks += forest.fallback
            lost += forest.fallback and not forest.words
    logger.info("%d sentences, %d fallback parses", sentence, fallbacks)
    if lost:
        logger.warning(
            "%d lines are empty, since (()) has no words to translate: give them with --tokens", lost
        )


@commands.command()
def tune(
    rules: Rules,
    lm: Lm,
    ref: Annotated[
        list[Path], typer.Option(help="Tokenised references, line for line. Repeat it for several.")
    ],
    input: Input = None,
    output: Output = None,
    weights: Annotated[Path | None, typer.Option(help="The weights to start from.")] = None,
    input_format: InputFormat = "penn",
    metric: Annotated[
        str, typer.Option(help=f"{METRICS}, or a sum such as 0.5*bleu+0.5*ribes.")
    ] = _TUNE.metric,
    optimiser: Annotated[
        Optimiser, typer.Option(help="How weights are found for the lists.")
    ] = _TUNE.optimiser,
    iterations: Annotated[
        int | None,
        typer.Option(help="The most times that the input is decoded: 8 for risk, and otherwise 10."),
    ] = None,
    nbest: Annotated[
        int | None, typer.Option(max=MAX_NBEST, help="The size of the lists: 50 for risk, and otherwise 200.")
    ] = None,
    seed: Annotated[int, typer.Option(help="Seeds the optimiser.")] = _TUNE.seed,
    pop_limit: PopLimit = _SEARCH.pop_limit,
    beam: Beam = _SEARCH.beam,
    binarize: Binarize = "right",
    languages: Languages = None,
    classes: Classes = None,
    context: Context = None,
    threads: Threads = ALL_CORES,
    encoding: Encoding = "utf-8",
) -> None:
    """Tune the decoder's weights, on trees or forests."""
    from f2s.decode.decoder import Decoder
    from f2s.decode.files import check_weights, read_weights, write_weights
    from f2s.decode.weights import standard_weights
    from f2s.experiment.tuning import tune_decoder
    from f2s.syntax.forests import read_forests
    from f2s.tune.judge import Originals

    check_output(output, input, rules, lm, weights, *ref)
    given = {"metric": metric, "optimiser": optimiser, "iterations": iterations, "nbest": nbest, "seed": seed}
    settings = TuneSettings.from_user({name: value for name, value in given.items() if value is not None})
    search = SearchSettings.from_user({"pop_limit": pop_limit, "beam": beam})
    initial = read_weights(weights) if weights else standard_weights(binarize, bool(classes), bool(context))
    forests = list(read_forests(input, input_format, encoding))
    texts = read_parallel(*ref, encoding=encoding, like=(name_of(input), len(forests)))
    references = [list(map(split_tokens, lines)) for lines in zip(*texts, strict=True)]
    source = _source(languages)
    decoder = Decoder(
        rules, lm, search, binarize, source.keeper.watched, initial, classes=classes, context=context
    )
    check_weights(initial, decoder.features, weights)
    originals = Originals.of_tokens([forest.words for forest in forests], references, languages)
    lines = list(map(source.pieces, forests))
    result = tune_decoder(decoder, lines, references, initial, settings, Workers(threads), None, originals)
    write_weights(output, result.weights)


def _source(languages: tuple[str, str] | None) -> "TokenizedSource":
    from f2s.meaning.keeper import Keeper
    from f2s.translate.source import RawSource, TokenizedSource

    return RawSource(*languages) if languages else TokenizedSource(Keeper())
