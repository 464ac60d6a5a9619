"""English without contractions, and without shouting."""

from collections.abc import Container, Iterator, Sequence
from itertools import groupby

import regex

_BEFORE_NOT = {"can": "can", "won": "will", "shan": "shall", "ain": "is"}
_CLITICS = {"'re": "are", "'ve": "have", "'ll": "will", "'m": "am", "'d": "would", "'s": "is"}
_TAKES_IS = {"it", "he", "she", "that", "there", "here", "what", "who", "where", "how", "when", "why"}
_AFTER_HAVE = regex.compile("been|got|gotten|had|better|become|come|(?:un)?done")
_PARTICIPLE = regex.compile(
    r"\w{2,}(?<!e)ed|seen|gone|taken|given|known|made|said|told|heard|left|lost|won|found"
)
_AUXILIARY = regex.compile(
    "(?i)do|does|did|is|are|was|were|am|must|should|shall|will|would|can|could|may|ha(?:ve|s|d)"
)


def uncontracted(tokens: Sequence[str]) -> Iterator[str]:
    lower = ["", *map(str.lower, tokens), "", ""]
    for at, token in enumerate(tokens):
        before, word, after, beyond = lower[at : at + 4]
        if after == "'t" and word.endswith("n"):
            stem = (
                {"i": "am", "you": "are", "we": "are", "they": "are"}.get(before) if word == "ain" else None
            )
            new = "cannot" if word == "can" else stem or _BEFORE_NOT.get(word, word[:-1])
        elif word == "'t" and before.endswith("n"):
            new = "" if before == "can" else "not"
        elif word == "'s" and before not in _TAKES_IS:
            new = "us" if before == "let" else word
        elif word in _CLITICS and before.isalpha():
            verb = beyond if after in ("not", "never", "just", "already", "always") else after
            is_perfect = _AFTER_HAVE.fullmatch(verb) or (word == "'d" and _PARTICIPLE.fullmatch(verb))
            new = (is_perfect and {"'s": "has", "'d": "had"}.get(word)) or _CLITICS[word]
        else:
            new = word
        if new == word:
            yield token
        elif new:
            yield new.upper() if token.isupper() else new.capitalize() if token[0].isupper() else new


def in_usual_case(tokens: Sequence[str], lower_words: Container[str], known: Container[str]) -> list[str]:
    """Undo the capitals of a sentence or a long phrase that is all in them. Acronyms and keywords stay.

    `lower_words` are usually in lower case, and `known` are the corpus's words.
    """
    result = list(tokens)
    words = [at for at, token in enumerate(tokens) if token.isalpha()]
    for is_upper, group in groupby(words, lambda at: tokens[at].isupper()):
        run = list(group) if is_upper else []
        common = [at for at in run if tokens[at].lower() in lower_words and not _is_acronym(tokens, at)]
        letters = sum(len(tokens[at]) for at in common)
        is_whole = len(run) == len(words) and letters >= 4 and (len(run) > 1 or tokens[run[0]] not in known)
        if is_whole or (len(common) >= 3 and letters >= 10):
            for at in run:
                is_name = tokens[at] not in known and len(tokens[at]) > 3 and tokens[at].title() in known
                result[at] = (
                    tokens[at].lower() if at in common else tokens[at].title() if is_name else tokens[at]
                )
        for at in run:  # Emphasis, as in "do NOT open" and "MUST NOT".
            if (
                tokens[at] in ("NOT", "NEVER")
                and at
                and _AUXILIARY.fullmatch(tokens[at - 1])
                and "NULL" not in tokens
            ):
                result[at - 1 : at + 1] = tokens[at - 1].lower(), tokens[at].lower()
    return result


def _is_acronym(tokens: Sequence[str], at: int) -> bool:
    return tokens[at] == "I" or (
        tokens[at] in ("US", "IT", "WHO") and tokens[max(at - 1, 0)].lower() == "the"
    )
