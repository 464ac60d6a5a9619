"""Ordinary punctuation, and the marks that record its spacing.

Most punctuation has one usual spacing. Dashes, slashes and straight quotes do not, so their tokens carry an
`@` on each side that touched a word: `@-@` is a hyphen and `-` a dash; `"@` opens a quotation, `"` ends one.
"""

from collections.abc import Sequence

import regex

OPENERS = frozenset("([{“‘„‚«¿¡（［｛「『【〔〈《〝")
CLOSERS = frozenset(")]}”’»）］｝」』】〕〉》〟")
QUOTES = frozenset("\"'")
SENTENCE_ENDS = frozenset(".!?。．！？।॥؟۔։።။។")
COMMAS = frozenset(",;:、，；：،؛፣፤၊")
ELLIPSES = frozenset(["..", "...", "....", "…", "……", "‥", "⋯", "・・", "・・・"])
CONNECTORS = frozenset([*"-/~‐‑–—−", "--", "---"])
WIDE_CONNECTORS = frozenset([*"―─－／～〜・·＝", "——", "――", "──"])
BREAKS = frozenset(["\\n", "\\r\\n", "\\t"])
"""As typed in a program's messages. Their spacing is marked too."""
CURRENCIES = frozenset("$£€¥￥")
PERCENTS = frozenset("%％‰°℃")
CLITICS = frozenset(
    ["'s", "'t", "'d", "'m", "'re", "'ve", "'ll", "'S", "'T", "'D", "'M", "'RE", "'VE", "'LL"]
)
UNITS = frozenset(["mm", "cm", "m", "km", "mg", "g", "kg", "t", "ml", "ha", "kW"])
"""Units that are written close up to a number, but have a space before them in English."""

TRAILING = CLOSERS | QUOTES | SENTENCE_ENDS | COMMAS | ELLIPSES | CLITICS
"""Tokens that follow a word without a space."""

_CURLY = frozenset("“”‘’«»")
MARKED = {
    f"{'@' * left}{text}{'@' * right}": (text, left, right)
    for text in CONNECTORS | BREAKS
    for left, right in [(True, True), (True, False), (False, True)]
} | {f"{quote}@": (quote, False, True) for quote in QUOTES | _CURLY}
MARKED |= {f"@{quote}": (quote, True, False) for quote in _CURLY}
"""For each marked token: its text, and whether it touches the token before it and the one after it."""

_TURNED = regex.compile(r"[„‚]|(?<!\S)[”»]\w|\w[“«](?!\w)")
_CURLY_QUOTE = regex.compile(r"((?<![^\s(\[])[“”‘’«»](?=\S))|[“”‘«»]|’(?![A-Za-z])")
MARKED_BREAKS = frozenset(token for token, (text, _, _) in MARKED.items() if text in BREAKS)

LEADING = OPENERS | {f"{quote}@" for quote in QUOTES | _CURLY}
"""Tokens that the next word follows without a space."""

PUNCTUATION = (
    LEADING.union(TRAILING, CONNECTORS, WIDE_CONNECTORS, MARKED, CURRENCIES, PERCENTS, ["``", "''"]) - CLITICS
)


def unmarked(token: str) -> str:
    """The text that a token stands for."""
    return MARKED[token][0] if token in MARKED else token.replace("\xa0", " ")


def mark(pieces: list[str]) -> list[str]:
    """Mark the connectors and opening quotes among pieces that had no space between them."""
    tokens: list[str] = []
    for piece, after in zip(pieces, [*pieces[1:], ""], strict=True):
        before = tokens[-1] if tokens else ""
        starts = not before or before in LEADING
        if piece in CONNECTORS:
            ends = not after or (after in TRAILING and after not in QUOTES)
            piece = f"{'@' * (not starts)}{piece}{'@' * (not ends)}"
        elif piece in BREAKS and after not in TRAILING and not (starts and not after):
            piece = f"{'@' * bool(before)}{piece}{'@' * bool(after)}"
        elif piece in QUOTES and after and (starts or after[0].isalnum()):
            piece += "@"
        tokens.append(piece)
    return tokens


def mark_quotes(line: str, tokens: list[str]) -> list[str]:
    """If a line's curly quotes do not face as English ones do, as in „a“ and »a«, mark the way they face."""
    if not _TURNED.search(line):
        return tokens
    faces = [bool(match[1]) for match in _CURLY_QUOTE.finditer(line)]
    if len(faces) != sum(token in _CURLY for token in tokens):
        return tokens
    opens = iter(faces)
    return [(f"{token}@" if next(opens) else f"@{token}") if token in _CURLY else token for token in tokens]


def pair_quotes(tokens: Sequence[str]) -> list[str]:
    """Make straight quotes open and close in turn, for want of spaces to go by."""
    paired = list(tokens)
    inside = dict.fromkeys(QUOTES, False)
    for at, token in enumerate(tokens):
        if (quote := token.removesuffix("@")) in QUOTES:
            inside[quote] = not inside[quote]
            paired[at] = quote + "@" * inside[quote]
    return paired
