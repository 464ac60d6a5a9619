"""A grammar from a corpus's own sentences.

A translation shows which words belong together. So it can choose among the parses of a weak grammar.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path

from f2s.align.links import Link, parse_links
from f2s.syntax.forests import Forest
from f2s.syntax.parser import Parser
from f2s.syntax.parser.grammar import save_grammar
from f2s.syntax.parser.training import train_grammar
from f2s.syntax.settings import GrammarSettings, ParseSettings
from f2s.syntax.treebank.tree import Tree
from f2s.text.lines import split_tokens
from f2s.workers import Workers

_SENTENCES, _LONGEST = 12_000, 30
_PARSE, _GRAMMAR = ParseSettings(forest_size=12), GrammarSettings(cycles=4, grammars=2)
_TRUST = 0.3
"""The weight of the parser's log probability, against that of a phrase which the links tear apart."""


def adapt_grammar(
    grammar: Path, lang: str, pairs: Iterable[tuple[str, str]], output: Path, workers: Workers
) -> None:
    """`pairs` are lines of source tokens, each with its links."""
    everything = list(pairs)
    sample = [pair for pair in everything if pair[0].count(" ") < _LONGEST] or everything
    sample = sample[:: len(sample) // _SENTENCES + 1]
    parser = Parser.load(grammar, _PARSE)
    forests = parser.stream((split_tokens(line) for line, _ in sample), forests=True, workers=workers)
    trees = (
        agreeing_tree(forest, parse_links(links))
        for forest, (_, links) in zip(forests, sample, strict=True)
        if forest.words and not forest.fallback
    )
    save_grammar(train_grammar(trees, lang, _GRAMMAR), output, {"settings": _GRAMMAR.model_dump()})


def agreeing_tree(forest: Forest, links: Sequence[Link]) -> Forest:
    """A binarised forest's best tree, given a cost on each phrase whose translation is not in one piece."""
    nodes = forest.nodes
    is_torn = {span: _is_torn(*span, links) for span in {(begin, end) for _, begin, end, _ in nodes}}
    scores: list[float] = []
    trees: list[list[Tree]] = []  # Several, for a node that binarisation added.
    for label, begin, end, edges in nodes:
        score, tails = max(
            ((_TRUST * own + sum(scores[tail] for tail in tails), tails) for tails, own in edges),
            default=(0, []),
        )
        scores.append(score - (len(tails) > 1 and is_torn[begin, end]))
        children = [tree for tail in tails for tree in trees[tail]]
        if tails and not children:
            trees.append([Tree(label, word=nodes[tails[0]][0])])
        else:
            trees.append(
                children if not tails or (label.endswith("'") and len(tails) > 1) else [Tree(label, children)]
            )
    return trees[-1][0].to_forest()


def _is_torn(begin: int, end: int, links: Sequence[Link]) -> bool:
    own = [j for i, j in links if begin <= i < end]
    low, high = min(own, default=0), max(own, default=-1)
    return any(low <= j <= high and not begin <= i < end for i, j in links)
