"""Finding where a pair of tags belongs in a translation."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, pairwise

from rapidfuzz.distance import Indel

from f2s.markup.runs import Range, Run, Span, Written, all_spans
from f2s.text.punctuation import unmarked
from f2s.text.subwords import JOINER


def locate(tokens: Sequence[str], text: str) -> list[Range]:
    """The characters of `text` that each token stands for, though some are respelt, added or dropped."""
    spelt = ["".join(unmarked(token).lstrip(JOINER).split()) for token in tokens]
    places = [at for at, char in enumerate(text) if not char.isspace() and char != "\0"]
    ours, theirs = "".join(spelt), "".join(map(text.__getitem__, places))
    starts, ends = _correspondence(*("".join(char.lower()[0] for char in one) for one in (ours, theirs)))
    ranges, done = [], 0
    for begin, end in pairwise(accumulate(map(len, spelt), initial=0)):
        first, last = starts[begin], ends[end]
        ranges.append((places[first], done := places[last - 1] + 1) if first < last else (done, done))
    return ranges


def _correspondence(ours: str, theirs: str) -> tuple[list[int], list[int]]:
    """For each place in ours: where in theirs something starts that starts there, and where it ends."""
    starts, ends = [len(theirs)] * (len(ours) + 1), [0] * (len(ours) + 1)
    at = other = 0
    for begin, first, size in Indel.opcodes(ours, theirs).as_matching_blocks():
        for offset in range(gap := begin - at):  # What differs is shared out evenly.
            starts[at + offset] = other + (first - other) * offset // gap
            ends[at + offset + 1] = other + (first - other) * (offset + 1) // gap
        starts[begin : begin + size] = range(first, first + size)
        ends[begin + 1 : begin + size + 1] = range(first + 1, first + size + 1)
        at, other = begin + size, first + size
    return starts, ends


def tokens_within(spans: Sequence[Span], ranges: Sequence[Range]) -> dict[Span, Range]:
    """The tokens that each span touches."""
    begins, ends = [begin for begin, _ in ranges], [end for _, end in ranges]
    return {
        span: (bisect_right(ends, span.begin), bisect_left(begins, span.end)) for span in all_spans(spans)
    }


def project(
    run: Run, held: dict[Span, Range], links: Iterable[tuple[int, int]], target: Sequence[str], text: str
) -> Written:
    """`held` are source tokens, and `links` join those to the `target` tokens, from which `text` was made."""
    ranges, links = locate(target, text), sorted(links)
    sources: list[list[int]] = [[] for _ in target]
    for i, j in links:
        sources[j].append(i)

    def find(span: Span) -> Range:
        """The stretch with most of its own words, and fewest of others."""
        begin, end = held[span]
        own = [j for _, j in links[bisect_left(links, (begin,)) : bisect_left(links, (end,))]]
        if not own:
            before = links[max(bisect_left(links, (begin,)) - 1, 0) :][:1]
            return (ranges[before[0][1]][1],) * 2 if before else (0, 0)
        best, total, first = (0.0, 0, 0), 0.0, min(own)
        for j in range(min(own), max(own) + 1):
            total += 1 if any(begin <= i < end for i in sources[j]) else -0.7 * bool(sources[j])
            best = max(best, (total, -j, first))
            if total <= 0:
                total, first = 0, j + 1
        return ranges[best[2]][0], ranges[-best[1]][1]

    return _nested(run, text, find)


def carry_over(run: Run, old: Written, text: str) -> Written:
    """The same tags in another translation of the run, by the characters that the two share."""
    if not run.spans or text == old.text:
        return Written(text, old.places)
    starts, ends = _correspondence(old.text, text)

    def find(span: Span) -> Range:
        begin, end = starts[old.places[span][0]], ends[old.places[span][1]]
        while 0 < begin < end and _is_inside_word(text, begin):
            begin -= 1
        while begin < end < len(text) and _is_inside_word(text, end):
            end += 1
        return begin, max(begin, end)

    return _nested(run, text, find)


def _is_inside_word(text: str, at: int) -> bool:
    return all(char < "\u0e00" and (char.isalnum() or char == "_") for char in text[at - 1 : at + 1])


def _nested(run: Run, text: str, find: Callable[[Span], Range]) -> Written:
    """Cut the ranges so that each lies in its parent's, and clear of its siblings'."""
    places = {}

    def whole(at: int) -> int:
        """Not inside a stand-in."""
        begin = (
            text.rfind(run.prefix, max(at - len(run.prefix) - 9, 0), at + len(run.prefix) - 1)
            if run.fixed
            else -1
        )
        return max(at, text.find("_", begin + len(run.prefix)) + 1) if 0 <= begin < at else at

    def place(spans: Sequence[Span], done: int, limit: int) -> None:
        wanted = sorted(((find(span), at) for at, span in enumerate(spans)))
        for number, ((begin, end), at) in enumerate(wanted):
            following = next(
                (first for (first, last), _ in wanted[number + 1 : number + 4] if begin < first < last), end
            )
            begin = min(max(whole(begin), done), limit)
            end = min(max(whole(min(end, following)), begin), limit)
            inner = text[begin:end]
            begin += len(inner) - len(inner.lstrip())
            places[spans[at]] = begin, (done := begin + len(inner.strip()))
            place(spans[at].inside, begin, done)

    place(run.spans, 0, len(text))
    return Written(text, places)
