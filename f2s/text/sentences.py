"""Cutting long lines into pieces that can be parsed."""

from collections.abc import Iterator, Sequence

from f2s.text.punctuation import CLOSERS, COMMAS, ELLIPSES, MARKED_BREAKS, OPENERS, QUOTES, SENTENCE_ENDS

_LONGEST_ASIDE = 40
"""A bracket that is still open after this many tokens no longer holds a sentence together."""
_PARTICLES = frozenset(["と", "って", "など", "を", "の", "が", "は", "に"])


def split_pieces(tokens: Sequence[str], limit: int) -> list[list[str]]:
    """Cut tokens into pieces of at most `limit`, losing none. An empty line has no pieces.

    A piece is a sentence. One that is too long is cut at commas, or failing that into equal parts.
    """
    if not tokens:
        return []
    return [piece for sentence in _sentences(tokens) for piece in _shorten(sentence, limit)]


def _sentences(tokens: Sequence[str]) -> Iterator[list[str]]:
    """A sentence runs to a full stop outside brackets, and takes the closing punctuation after it."""
    begin, ended = 0, False
    opened: list[int] = []
    for at, token in enumerate(tokens):
        ends = SENTENCE_ENDS.issuperset(token) and token not in ELLIPSES
        is_break = at > 0 and not MARKED_BREAKS.isdisjoint(
            tokens[at - 1 : at + 1]
        )  # It is a piece by itself.
        ended = is_break or (ended and not _goes_on(tokens[at - 1], token))
        if is_break or (ended and not (ends or token in CLOSERS or token in QUOTES)):
            yield list(tokens[begin:at])
            begin, ended = at, False
        if token in OPENERS:
            opened.append(at)
        elif token in CLOSERS and opened:
            opened.pop()
        elif ends and not (opened and at - opened[-1] < _LONGEST_ASIDE):
            ended = at > begin + 1 or not tokens[begin].isascii()  # "8." and "a." begin an item of a list.
    yield list(tokens[begin:])


def _goes_on(last: str, token: str) -> bool:
    """Whether what seemed an end was that of a quotation or an abbreviation, as in: "Why?" she asked."""
    return token in COMMAS or token in _PARTICLES or (last not in (".", "。") and token.islower())


def _shorten(sentence: list[str], limit: int) -> Iterator[list[str]]:
    begin = 0
    while (left := len(sentence) - begin) > limit:
        even = begin + left // -(-left // limit)
        commas = [
            end for end in range(begin + limit // 4 + 1, begin + limit + 1) if sentence[end - 1] in COMMAS
        ]
        end = min(commas, key=lambda comma: abs(comma - even), default=even)
        yield sentence[begin:end]
        begin = end
    yield sentence[begin:]
