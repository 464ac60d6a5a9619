"""A line as the runs of text between its markup, and its translation from theirs."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, chain, pairwise

from f2s.decode.marks import Mark, Topic
from f2s.markup.nodes import Segment
from f2s.markup.projection import carry_over, locate, project, tokens_within
from f2s.markup.runs import Range, Run, Span, Template, Written, render, runs_in, template_of
from f2s.memory.lookup import Memories
from f2s.text.punctuation import PUNCTUATION
from f2s.translate.results import Candidate, Details, Hypothesis, Translation, best_combinations
from f2s.translate.source import Piece, TokenizedSource


@dataclass(frozen=True)
class Passage:
    """A run, ready for the decoder."""

    run: Run
    pieces: list[Piece]
    held: dict[Span, Range]
    """The tokens inside each pair of tags."""
    known: list[tuple[Range, str]]
    """The pieces whose translation is in a memory, or all of them together."""

    @classmethod
    def read(cls, run: Run, source: TokenizedSource, memories: Memories) -> "Passage":
        pieces = source.steered(source.pieces(run.text), run.text, memories)
        if not run.spans and not run.fixed and len(pieces) == 1:
            whole = _recall(run.text, pieces, memories)
            return cls(run, pieces, {}, [((0, 1), whole)] if whole else [])
        bounds = list(pairwise(accumulate((len(piece.words) for piece in pieces), initial=0)))
        ranges = (
            locate([token for piece in pieces for token in piece.tokens], run.text)
            if run.spans or memories.exact
            else []
        )
        held = tokens_within(run.spans, ranges)
        pieces = list(map(_constrained, [run] * len(pieces), pieces, _brackets(held, bounds)))
        if whole := _recall(run.text, pieces, memories):
            return cls(run, pieces, held, [((0, len(pieces)), whole)])
        texts = (
            run.text[ranges[begin][0] : ranges[end - 1][1]]
            for begin, end in bounds
            if ranges and len(pieces) > 1
        )
        found = (_recall(text, [piece], memories) for text, piece in zip(texts, pieces, strict=False))
        return cls(run, pieces, held, [((at, at + 1), text) for at, text in enumerate(found) if text])

    @property
    def needs_details(self) -> bool:
        return bool(self.run.spans or (self.known and self.known[0][0] != (0, len(self.pieces))))

    def written(self, own: Translation, sizes: Sequence[int]) -> Written:
        """`sizes` are the numbers of tokens in the pieces' translations."""
        written = Written(own.text)
        if not self.needs_details or not (details := own.details):
            return Written(self.known[0][1]) if self.known else written
        if self.run.spans:
            links = [
                (i, j)
                for i, j in details.alignment
                if details.target[j] not in PUNCTUATION or details.source[i] in PUNCTUATION
            ]
            written = project(self.run, self.held, links, details.target, own.text)
        ranges, starts = (
            locate(details.target, own.text) if self.known else [],
            list(accumulate(sizes, initial=0)),
        )
        parts, done = [], 0
        for (first, last), text in self.known:
            inside = ranges[starts[first] : starts[last]]
            begin, end = (
                (0, len(own.text))
                if last - first == len(sizes)
                else (inside[0][0], inside[-1][1])
                if inside
                else (done, done)
            )
            parts += [own.text[done:begin], text]
            done = end
        return carry_over(self.run, written, "".join([*parts, own.text[done:]]))


@dataclass(frozen=True)
class Line:
    template: Template
    passages: list[Passage]
    known: str | None = None
    """The whole line's translation, markup and all."""

    @classmethod
    def read(cls, segment: Segment, source: TokenizedSource, memories: Memories) -> "Line":
        is_plain = list(segment.nodes) == [segment.typed]
        template = Template([Run(str, "", segment.typed)]) if is_plain else template_of([segment])
        passages = [Passage.read(run, source, memories) for run in runs_in(template)]
        pieces = [piece for passage in passages for piece in passage.pieces]
        return cls(
            template,
            passages,
            _recall(segment.typed, pieces, memories) if segment.typed and not is_plain else None,
        )

    def translation(
        self, parts: Sequence[Translation], sizes: Sequence[Sequence[int]], count: int, details: bool
    ) -> Translation:
        """From those of its passages. There is at least one part."""
        best = {
            one.run: one.written(part, own)
            for one, part, own in zip(self.passages, parts, sizes, strict=False)
        }

        def text_of(texts: Sequence[str]) -> str:
            changed = {
                one.run: best[one.run] if text == part.text else carry_over(one.run, best[one.run], text)
                for one, part, text in zip(self.passages, parts, texts, strict=False)
            }
            return render(self.template, changed)

        recalled = bool(self.known or any(one.known for one in self.passages))
        first, *others = best_combinations(
            [[Candidate([one.text], one.score, one.features) for one in part.nbest] for part in parts], count
        )
        nbest = {(text := self.known or text_of(first.tokens)): Hypothesis(text, first.score, first.features)}
        for other in others:
            nbest.setdefault(
                written := text_of(other.tokens), Hypothesis(written, other.score, other.features)
            )
        decoded = [
            part
            for one, part in zip(self.passages, parts, strict=False)
            if not self.known and sum(last - begin for (begin, last), _ in one.known) < len(one.pieces)
        ]
        return Translation(
            text,
            first.score,
            first.features,
            [word for part in decoded for word in part.unknown],
            [word for part in decoded for word in part.removed],
            [doubt for part in decoded for doubt in part.doubts],
            sum(part.fallbacks for part in decoded),
            {
                name: text if recalled else text_of([part.choices[name] for part in parts])
                for name in parts[0].choices
            },
            list(nbest.values()),
            Details.join(part.details for part in parts if part.details) if details else None,
            recalled,
        )


def _recall(text: str, pieces: Sequence[Piece], memories: Memories) -> str | None:
    """A glossary overrules a memory."""
    found = memories.translation(text)
    terms = (word.term for word in chain.from_iterable(piece.words for piece in pieces) if word.term)
    return found if found and all(term.lower() in found.lower() for term in terms) else None


def _brackets(held: dict[Span, Range], bounds: Sequence[Range]) -> list[list[Range]]:
    """For each piece, the part of each span that lies in it."""
    brackets: list[list[Range]] = [[] for _ in bounds]
    starts = [begin for begin, _ in bounds]
    for first, last in held.values():
        for at in {bisect_right(starts, first) - 1, bisect_right(starts, last - 1) - 1} if bounds else ():
            begin, end = bounds[at]
            brackets[at].append((max(first, begin) - begin, min(last, end) - begin))
    return brackets


def _constrained(run: Run, piece: Piece, brackets: list[Range]) -> Piece:
    marks = {
        at: Mark([[word.text]], topic=Topic.ORDER if set(found) & run.ordered else Topic.NONE)
        for at, word in enumerate(piece.words)
        if (found := run.stand_ins(word.text))
    }
    return replace(piece, marks={**piece.marks, **marks}, brackets=brackets)
