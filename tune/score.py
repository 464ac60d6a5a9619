"""Score a file's worth of translations."""

from collections.abc import Sequence
from dataclasses import dataclass

from sacrebleu import __version__ as sacrebleu_version
from sacrebleu.metrics.bleu import BLEU

from f2s.errors import UserError
from f2s.languages import check_language, language
from f2s.text.lines import check_parallel, split_tokens
from f2s.tune.metrics import Bleu, ChrfPlusPlus, Ribes, length_ratio

MAX_TOKENS = 50_000
"""In a line. RIBES takes time for the square of it."""


@dataclass(frozen=True)
class Scores:
    bleu: float
    ribes: float
    chrf_plus_plus: float
    length_ratio: float
    """In words for English, Japanese and Chinese, and otherwise in characters."""
    signature: str
    """How the scores were computed, in sacreBLEU's notation."""

    def __str__(self) -> str:
        return (
            f"BLEU {self.bleu:5.2f}  RIBES {self.ribes:5.2f}  length ratio {self.length_ratio:.3f}"
            f"  chrF++ {self.chrf_plus_plus:5.2f}"
        )


def score_corpus(
    hypotheses: Sequence[str], references: Sequence[Sequence[str]], lang: str, tokenized: bool
) -> Scores:
    """Cased scores. `references` holds one sequence of lines for each reference translation."""
    if not hypotheses or not references:
        raise UserError("there is nothing to score: expected at least one translation and its reference")
    check_parallel(("the output", len(hypotheses)), *(("a reference", len(lines)) for lines in references))
    (output, *others), tokeniser = tokenise_alike([hypotheses, *references], lang, tokenized)
    for number, lines in enumerate(zip(output, *others, strict=True), 1):
        if max(map(len, lines)) > MAX_TOKENS:
            raise UserError(f"line {number} has more tokens than the limit of {MAX_TOKENS:,} for scoring")
    by_sentence = list(zip(*others, strict=True))
    bleu, ribes, chrf = Bleu(), Ribes(), ChrfPlusPlus()
    as_typed = [list(map(str.split, lines)) for lines in zip(*references, strict=True)]
    return Scores(
        bleu=float(bleu.score(bleu.corpus_statistics(output, by_sentence).sum(axis=0))),
        ribes=float(ribes.score(ribes.corpus_statistics(output, by_sentence).sum(axis=0))),
        chrf_plus_plus=float(
            chrf.score(chrf.corpus_statistics(list(map(str.split, hypotheses)), as_typed).sum(axis=0))
        ),
        length_ratio=length_ratio(output, by_sentence, language(lang).is_learned),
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
    own = language(check_language(lang))
    tokeniser, (texts, note) = (
        BLEU(tokenize=own.scoring_tokeniser(texts[-1])).tokenizer,
        own.for_scoring(texts),
    )
    name = tokeniser.signature() + note
    try:
        return [[tokeniser(line.rstrip()).split() for line in text] for text in texts], name
    except AttributeError:  # sacreBLEU does not check whether MeCab gave up.
        raise UserError("a line is too long for MeCab to split: give one sentence a line") from None
