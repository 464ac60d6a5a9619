"""Score a file's worth of translations."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from sacrebleu import __version__ as sacrebleu_version
from sacrebleu.metrics.bleu import BLEU

from f2s.errors import UserError
from f2s.text.lines import check_parallel, split_tokens
from f2s.tune.metrics import Bleu, Ribes

MAX_TOKENS = 50_000
"""In a line. RIBES takes time for the square of it."""

_JAPANESE = "[\u3001-\u30ff\u3400-\u9fff\uff01-\uff9f]"
_SPACE_BY_JAPANESE = re.compile(f"(?<={_JAPANESE}) +|(?<! ) +(?={_JAPANESE})")
_JAPANESE_RUN = re.compile(f"{_JAPANESE}+")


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
    totals = bleu.corpus_statistics(output, by_sentence).sum(axis=0)
    return Scores(
        bleu=float(bleu.score(totals)),
        ribes=float(ribes.score(ribes.corpus_statistics(output, by_sentence).sum(axis=0))),
        length_ratio=bleu.length_ratio(totals),
        signature=signature(len(others), tokeniser),
    )


def signature(references: int, tokeniser: str) -> str:
    return f"nrefs:{references}|case:mixed|eff:no|tok:{tokeniser}|smooth:exp|version:{sacrebleu_version}"


def tokenise_alike(
    texts: Sequence[Sequence[str]], lang: str, tokenized: bool
) -> tuple[list[list[list[str]]], str]:
    """The tokens of each line of each text, and the tokeniser's name for the signature."""
    if lang not in ("en", "ja", "zh") and not tokenized:
        raise UserError(
            f"unknown language {lang!r}: expected en, ja or zh, or text that is already tokenised"
        )
    if tokenized:
        return [[split_tokens(line) for line in text] for text in texts], "none"
    tokeniser = BLEU(trg_lang=lang).tokenizer
    name = tokeniser.signature()
    if lang == "ja":
        # MeCab stops reading at NUL, and takes every space for a word boundary.
        texts = [[line.replace("\0", " ") for line in text] for text in texts]
        if _only_some_are_spaced(texts):
            texts = [[_SPACE_BY_JAPANESE.sub("", line) for line in text] for text in texts]
            name += "|spaces:removed"
    try:
        return [[tokeniser(line.rstrip()).split() for line in text] for text in texts], name
    except AttributeError:  # sacreBLEU does not check whether MeCab gave up.
        raise UserError("a line is too long for MeCab to split: give one sentence a line") from None


def _only_some_are_spaced(texts: Sequence[Sequence[str]]) -> bool:
    """Segmented Japanese has a space for every two characters or so, and raw text hardly any."""
    spaced = set()
    for text in map("\n".join, texts):
        if characters := sum(map(len, _JAPANESE_RUN.findall(text))):
            spaced.add(len(re.findall(f"{_JAPANESE} (?={_JAPANESE})", text)) > characters / 4)
    return len(spaced) == 2
