"""Which words of a Japanese sentence are names."""

from collections.abc import Iterable, Sequence
from itertools import islice

from f2s.languages.ja.romanise import romanise
from f2s.languages.ja.segmenter import analyse_japanese
from f2s.languages.ja.unidic import entry
from f2s.unknown.steps import Role

_SAMPLE = 300


def roles(tokens: Sequence[str]) -> list[Role]:
    """UniDic lacks many names, but what stands before a given name or after a surname is one too."""
    kinds = [[], *(fields[1:4] for fields in analyse_japanese(tokens)), []]
    found = []
    for at, token in enumerate(tokens):
        before, own, after = kinds[at : at + 3]
        if "名" in after and "名" not in own:
            found.append(Role.SURNAME)
        else:
            found.append(
                Role.NAME if "固有名詞" in own or "姓" in before or entry(token).is_name else Role.WORD
            )
    return found


def has_capital_surnames(pairs: Iterable[tuple[Sequence[str], Sequence[str]]]) -> bool:
    """Whether the English of a corpus mostly writes a full name as Hachiro IKI, as KFTT does."""
    votes = (
        name.upper() in english
        for japanese, english in pairs
        for word, role in zip(japanese, roles(japanese), strict=True)
        if role is Role.SURNAME and (name := romanise(word)) and {name.upper(), name.title()} & set(english)
    )
    sample = list(islice(votes, _SAMPLE))
    return 2 * sum(sample) > len(sample)
