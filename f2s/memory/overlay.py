"""A small rule table and language model from new pairs, to lie over a model's own."""

import math
import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path

from f2s._native.ngrams import Scorer
from f2s._native.rules import RuleTable, TableBuilder
from f2s.align.learned import Learned
from f2s.align.links import format_links
from f2s.decode.decoder import Overlay
from f2s.errors import UserError
from f2s.markup.inline import without_tags
from f2s.memory.alignment import KnownLinks, align_update
from f2s.rules.extract import extract_rules
from f2s.rules.settings import RuleSettings
from f2s.rules.table import load_rules, rule_lines, save_rules
from f2s.syntax.forests import Forest, write_forests
from f2s.syntax.parser import Parser
from f2s.text.lines import write_lines
from f2s.text.pairs import Pair
from f2s.text.truecase import Truecaser
from f2s.translate.model import ALIGNER, GRAMMAR, Model
from f2s.translate.source import MAX_PIECE, RawSource
from f2s.workers import Workers

_TRUST = 5
"""How many sightings in the model's corpus one in an update is worth."""
_FAVOUR, _FEW = 12, 50
"""What a corrected word adds to the feature update. It fades beyond so many pairs, which make a domain."""
_WORDS = 300_000
"""How many words of an update's text the model's language model is worth."""
_MARGIN = 0.7
"""A smaller gain in log10 would only make every translation longer."""
_COMMON = -3.3
"""The least log10 probability of a function word."""
_ORDER, _DISCOUNT = 4, 0.7
_SOURCE_WORD = re.compile(r'"((?:[^"\\]|\\.)+)"')

Tokens = list[str]


def build_overlay(
    model: Model, pairs: Sequence[Pair], overlay: Overlay, scratch: Path, workers: Workers
) -> None:
    """Writes nothing if no pair is fit for rules."""
    assert model.manifest
    lm, table = Scorer(os.fsencode(model.lm)), load_rules(model.rules)
    source, target = _tokens(model, pairs, lm)
    kept = [
        pair for pair in zip(source, target, strict=True) if all(0 < len(side) <= MAX_PIECE for side in pair)
    ]
    if not kept:
        return
    source, target = [list(side) for side in zip(*kept, strict=True)]
    languages = None if model.manifest.tokenized else (model.manifest.src, model.manifest.trg)
    parser = Parser.load(model.path / GRAMMAR, model.manifest.parse) if model.binarize != "spans" else None
    write_forests(
        scratch / "trees",
        parser.stream(source, workers=workers) if parser else map(Forest.flat, source),
        "penn",
    )
    write_lines(scratch / "target", map(" ".join, target))
    linked = table.linked_words(list(set(chain.from_iterable(source))))
    words = list(set(chain.from_iterable(target)))
    lacking, *scores = lm.score_phrases([[word] for word in ("\0", *words)])
    known = KnownLinks(
        linked, {word for word, score in zip(words, scores, strict=True) if score > max(_COMMON, lacking)}
    )
    new = [known.unexplained(*pair) for pair in kept]
    anchored = languages if model.manifest.unknown.numbers else None
    saved = model.path / ALIGNER
    learned, alignments = Learned.load(saved) if saved.is_file() else Learned.of_links(linked), []
    for at, found in enumerate(align_update(source, target, new, learned, anchored, workers)):
        alignments.append(scratch / f"{at}.align")
        write_lines(alignments[-1], map(format_links, found))
    try:
        extract_rules(
            scratch / "trees",
            scratch / "target",
            alignments,
            scratch / "rules.bin",
            RuleSettings(binarize=model.binarize, word_backoff=0),
            languages,
            workers=workers,
        )
    except UserError:  # No word is linked.
        return
    ours, theirs = Counter(chain.from_iterable(source)), Counter[str]()
    for word, _, count in linked:
        theirs[word] += math.ceil(count)
    values = {
        word: math.log(_TRUST * count / (_TRUST * count + theirs[word])) for word, count in ours.items()
    }
    for word in {line[at] for line, (places, _) in zip(source, new, strict=True) for at in places}:
        values[word] += _FAVOUR * min(1, _FEW / len(source)) ** 2
    save_rules(_over(table, load_rules(scratch / "rules.bin"), values), overlay.rules)
    unknown = -model.weights.get("lmunk", 0) / (abs(model.weights.get("lm", 0)) or 1)
    write_lines(overlay.bonuses, _bonuses(target, lm, unknown))


def _tokens(model: Model, pairs: Sequence[Pair], lm: Scorer) -> tuple[list[Tokens], list[Tokens]]:
    """As in training. The language model knows which words are usually in lower case."""
    reader = model.source_files().load()
    if not isinstance(reader, RawSource):
        return [reader.target_tokens(source) for source, _ in pairs], [
            reader.target_tokens(target) for _, target in pairs
        ]
    target = [reader.tokenizers[1].tokenize(without_tags(line)) for _, line in pairs]
    own, words = (
        Truecaser.train(target).lower_words,
        sorted({word[0].lower() + word[1:] for line in target for word in line}),
    )
    lower, upper = (
        lm.score_phrases([[word[0].upper() + word[1:] if capital else word] for word in words])
        for capital in (0, 1)
    )
    truecaser = Truecaser(
        word for word, a, b in zip(words, lower, upper, strict=True) if a > b or (a == b and word in own)
    )
    split = reader.tokenizers[1].orthography.split
    return [reader.training_tokens(without_tags(line)) for line, _ in pairs], [
        split(truecaser.truecase(line)) for line in target
    ]


def _over(table: RuleTable, rules: RuleTable, values: Mapping[str, float]) -> TableBuilder:
    """A rule's feature `update` is the highest value of its words. One for a single word serves any tag."""
    builder, seen = TableBuilder(table), set()
    for line in rule_lines(rules):
        source, target, features, rest = line.split(" ||| ", 3)
        if words := _SOURCE_WORD.findall(source):
            features += f" update={max(values.get(word, 0) for word in words):.2f}"
            builder.read_rule(f"{source} ||| {target} ||| {features} ||| {rest}")
            if source.partition(" ")[2] == f'( "{words[0]}" )' and (words[0], target) not in seen:
                builder.read_rule(f'* ( "{words[0]}" ) ||| {target} ||| {features} ||| {rest}')
                seen.add((words[0], target))
    return builder


def _bonuses(text: list[Tokens], lm: Scorer, unknown: float) -> Iterator[str]:
    """What each n-gram adds to the bonus of its last words, if the text's counts are added to the model's.

    `unknown` makes up for the decoder's penalty on a word that the model lacks.
    """
    counts = Counter(
        tuple(line[at : at + size])
        for size in range(1, _ORDER + 1)
        for line in text
        for at in range(len(line) - size + 1)
    )
    scores = dict(zip(counts, lm.score_phrases(list(counts)), strict=True))
    (lacking,) = lm.score_phrases([["\0"]])
    counts[()], scores[()], bonuses = sum(map(len, text)), 0.0, dict[tuple[str, ...], float]({(): 0.0})
    for ngram in filter(None, counts):
        history, shorter = ngram[:-1], bonuses[ngram[1:]]
        prior = _WORDS * 10 ** scores[history]
        old = 10 ** (scores[ngram] - scores[history])
        count = counts[ngram] - _DISCOUNT * bool(history)
        new = math.log10((count + prior * old) / (counts[history] + prior + bool(history)) / old)
        extra = max(unknown, 0) * (scores[ngram[-1:]] == lacking)
        bonuses[ngram] = max(new - _MARGIN + extra, shorter)
        yield f"{bonuses[ngram] - shorter:.2f} {' '.join(ngram)}"
