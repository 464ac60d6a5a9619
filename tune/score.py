"""Score a file's worth of translations."""

from collections.abc import Sequence
from dataclasses import dataclass

from sacrebleu import __version__ as sacrebleu_version
from sacrebleu.metrics.bleu import BLEU

from f2s.errors import UserError
from f2s.languages import LANGUAGES, language
from f2s.text.lines import check_parallel, split_tokens
from f2s.tune.metrics import Bleu, Ribes, length_ratio

MAX_TOKENS = 50_000
"""In a line. RIBES takes time for the square of it."""


@dataclass(frozen=True)
class Scores:
    bleu: float
    ribes: float
    length_ratio: float
    signature: str
    """How the scores were computed, in sacreBLEU's notation."""


def score_corpus(
    hypotheses: Sequence[str], references: Sequence[Sequence[str]], lang: str, tokenized: bool
) -> Scores:
    """Cased BLEU and RIBES. `references` holds one sequence of lines for each reference translation."""
    if not hypotheses or not references:
        raise UserError("there is nothing to score: expected at least one translation and its reference")
    check_parallel(("the output", len(hypotheses)), *(("a reference", len(lines)) for lines in references))
    (output, *others), tokeniser = tokenise_alike([hypotheses, *references], lang, tokenized)
    for number, lines in enumerate(zip(output, *others, strict=True), 1):
        if max(map(len, lines)) > MAX_TOKENS:
            raise UserError(f"line {number} has more tokens than the limit of {MAX_TOKENS:,} for scoring")
    by_sentence = list(zip(*others, strict=True))
    bleu, ribes = Bleu(), Ribes()
    return Scores(
        bleu=float(bleu.score(bleu.corpus_statistics(output, by_sentence).sum(axis=0))),
        ribes=float(ribes.score(ribes.corpus_statistics(output, by_sentence).sum(axis=0))),
        length_ratio=length_ratio(output, by_sentence),
        signature=signature(len(others), tokeniser),
    )


def signature(references: int, tokeniser: str) -> str:
    return f"nrefs:{references}|case:mixed|eff:no|tok:{tokeniser}|smooth:exp|version:{sacrebleu_version}"


def tokenise_alike(
    texts: Sequence[Sequence[str]], lang: str, tokenized: bool
) -> tuple[list[list[list[str]]], str]:
    """The tokens of each line of each text, and the tokeniser's name for the signature."""
    if tokenized:
        return [[split_tokens(line) for line in text] for text in texts], "none"
    if lang not in LANGUAGES:
        raise UserError(
            f"unknown language {lang!r}: expected one of {', '.join(LANGUAGES)}, "
            "or text that is already tokenised"
        )
    tokeniser, (texts, note) = BLEU(trg_lang=lang).tokenizer, language(lang).for_scoring(texts)
    name = tokeniser.signature() + note
    try:
        return [[tokeniser(line.rstrip()).split() for line in text] for text in texts], name
    except AttributeError:  # sacreBLEU does not check whether MeCab gave up.
        raise UserError("a line is too long for MeCab to split: give one sentence a line") from None
