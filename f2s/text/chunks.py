"""Cutting a line into chunks at spaces, and a chunk into words, punctuation and verbatim tokens.

All languages share this, so that a name in code or a number is the same token on both sides of a corpus.
"""

from itertools import pairwise

import regex

from f2s.text.normalise import normalise
from f2s.text.punctuation import CLITICS, MARKED
from f2s.text.scripts import CJK
from f2s.text.verbatim import EMOTICON, INITIALS, NUMBER, is_code

_LONGEST_TERM = 300
"""A longer stretch of letters and ASCII is kept whole, unexamined: that keeps time linear."""

_ARGUMENT = r"[\w.*='\"\[\]-]{1,30}+"
_SPACED_CODE = regex.compile(
    rf"""(?<![\w.])[a-z_][\w.]{{0,60}}+\({_ARGUMENT}(?:(?:,|\ [-+*/=])\ {_ARGUMENT}){{1,9}}+\)
    | (?<!`)`[\w-][ -_a-~]{{0,80}}+(?<!\ )`(?!\w)
    | <\w{{1,20}}+(?:\ [\w-]{{1,30}}+=(?:"[ !#-~]{{0,200}}+"|\w{{1,30}}+)){{1,9}}+\ ?/?>""",
    regex.VERBOSE | regex.ASCII,
)
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{Nd}}²³¼-¾]--[{CJK}\ufe0f\u20e3]]"
_HAS_APOSTROPHES = regex.compile(
    r"""(?<![A-Za-z0-9'’])
    ( [0-9]{1,2}['’′][0-9]{1,2}(?:\.[0-9])?(?:["”″]|'')               # 5'6"
    | ['’][0-9]0s | ['‘’]n['’] | ’(?:[0-9]{2}|n|em|til|[Tt]is|cause)  # words that start with one
    )(?![A-Za-z0-9])""",
    regex.VERBOSE,
)
_OPENER = (
    "A|An|The|This|That|These|Those|I|It|He|She|We|You|They|There|His|Her|Its|Our|My|Your|Their|In|On|At|As"
    "|By|For|From|With|To|Of|If|When|While|After|Before|Although|Because|Since|But|And|So|Or|Then|However"
    "|Also|Thus|Therefore|Now|Today|Later|What|Who|Why|How|Where|Which|Do|Does|Did|Is|Are|Was|Please|Try|See"
    "|No|Not|Yes|Some|Many|Most|Each"
)
# Code such as queue.Queue has the same form, so it takes a word that opens sentences, or one that ends them.
_MISSING_SPACE = regex.compile(
    r'(?<![^\s("])(\p{L}\p{Ll}{1,30}+|[0-9]{4})\.'
    rf"(?=(?:{_OPENER}|(?<=\w{{3}}(?:ed|ly)\.)\p{{Lu}}\p{{Ll}}++)(?:'\p{{Ll}}++)?[,.!?]?(?: |$))"
)
_STOP_AND_CAPITAL = regex.compile(r"\.\p{Lu}")
_PROSE_BREAK = regex.compile(r"(?<!\\)((?:\\r)?\\n|\\t)")
_STRETCH = regex.compile(
    rf"""(?:[0-9\#*]\ufe0f?\u20e3|[[\p{{So}}\p{{Sk}}]--[\^`°℃{CJK}]][\p{{M}}\u200d\p{{Cf}}]*+)++
    | (?P<term>(?:(?![0-9\#*]\ufe0f?\u20e3)[{_LETTER}!-~\xa0\u200c\u200d])++)
    | [{CJK}][{CJK}\p{{M}}]{{0,499}}+
    | [！？]++ | ([^\p{{Ps}}\p{{Pe}}\p{{Pi}}\p{{Pf}}、，。])\2*+ | .""",
    regex.VERBOSE | regex.V1,
)
_CLITIC = r"'(?i:[stdm]|re|ve|ll)(?!\w)"
_PROSE = regex.compile(
    rf"""(?:^[-+])?{NUMBER}(?:(?!\w)|(?<=[.,][0-9]+)\w++) | {INITIALS} | (?<=[\w).]){_CLITIC}
    | \w++(?:(?!{_CLITIC})'\p{{L}}++)*+ | \.{{2,}}+ | [!?]++ | -++ | .""",
    regex.VERBOSE,
)
_SUFFIX = regex.compile(rf"{_CLITIC}|\.++|[!?]++|.")
_ENTITY_END = regex.compile(r"&#?\w+;$")
_INITIALS_FIRST = regex.compile(rf"^{INITIALS}(?:\.(?![\p{{L}}_])|-|$)")
_EQUALS_NAME = regex.compile(r"=\p{Lu}\p{Ll}[\p{L}-]*")
_BRACKETS = {")": "(", "]": "[", "}": "{"}


def chunks_of(line: str) -> list[str]:
    """Normalise a line and split it at spaces. Those inside code, as in `f(x, y)`, become no-break spaces."""
    line = normalise(line)
    if "(" in line or "`" in line or "<" in line:
        line = _SPACED_CODE.sub(lambda match: match[0].replace(" ", "\xa0"), line)
    line = _MISSING_SPACE.sub(r"\1. ", line) if _STOP_AND_CAPITAL.search(line) else line
    return [chunk for chunk in line.split(" ") if chunk]


def stretches_of(chunk: str) -> list[tuple[str, bool]]:
    """Cut a chunk where the kind of character changes, and say which stretches are terms for `split_term`.

    A term is made of ASCII and of letters other than Japanese and Chinese ones.
    """
    if ("'" in chunk or "’" in chunk or "′" in chunk) and len(parts := _HAS_APOSTROPHES.split(chunk, 1)) > 1:
        return [*_stretches(parts[0]), (parts[1], False), *_stretches(parts[2])]
    return _stretches(chunk)


def _stretches(text: str) -> list[tuple[str, bool]]:
    return [(match[0], match["term"] is not None) for match in _STRETCH.finditer(text)]


def split_term(term: str) -> list[str]:
    """Split off punctuation and clitics, and split at hyphens and slashes, except in code and numbers."""
    if term.isalnum() or len(term) > _LONGEST_TERM:
        return [term]
    if "\\" in term and (pieces := _at_breaks(term)):
        return pieces
    begin, end = _core(term)
    core = term[begin:end]
    if core in MARKED:  # Typed text must not pass for a marked token.
        middle = [part for part in core.partition(MARKED[core][0]) if part]
    elif not any(map(str.isalnum, core)) or is_code(_INITIALS_FIRST.sub("x", core)):
        middle = [core] if core else []
    else:
        middle = _PROSE.findall(core)
    return [*term[:begin], *middle, *_SUFFIX.findall(term[end:])]


def _at_breaks(term: str) -> list[str] | None:
    """Split prose with typed line breaks, as in a message's source. A path such as dir\\name stays whole."""
    parts = _PROSE_BREAK.split(term)
    texts = parts[::2]
    if len(parts) == 1 or any(
        "\\" in text or (text and is_code(text[slice(*_core(text))])) for text in texts
    ):
        return None
    for before, after in pairwise(texts):
        if after[:1].islower() and not before.endswith((*".,;!?",)):
            return None
    return [
        piece for at, part in enumerate(parts) if part for piece in ([part] if at % 2 else split_term(part))
    ]


def _core(term: str) -> tuple[int, int]:
    """The span of a term that is left without the sentence's punctuation around it."""
    partners = _partners(term)
    begin, end = 0, len(term)
    while begin < end and not EMOTICON.fullmatch(core := term[begin:end]):
        first, last = core[0], core[-1]
        opens = first in "([" and begin not in partners
        if opens or (len(core) > 1 and first in "\"',)]") or _EQUALS_NAME.fullmatch(core):
            begin += 1
        elif core[-2:] in CLITICS:
            end -= 2
        elif core[-2:-1] == "\\" or _ENTITY_END.search(core) or (last in "\"'" and f"={last}" in core):
            break
        elif last in ".,;:!?\"'" or (last in "()[]" and end - 1 not in partners):
            end -= 1
        elif partners.get(begin) == end - 1 and len(core) > 2 and _is_prose_bracket(core):
            begin, end = begin + 1, end - 1
        else:
            break
    return begin, end


def _is_prose_bracket(core: str) -> bool:
    return core[0] == "(" or (core[0] == "[" and not is_code(core))


def _partners(term: str) -> dict[int, int]:
    """The position of each matched bracket's partner."""
    partners: dict[int, int] = {}
    opened: list[int] = []
    for at, char in enumerate(term):
        if char in "([{":
            opened.append(at)
        elif opened and term[opened[-1]] == _BRACKETS.get(char):
            partners[at] = opened.pop()
            partners[partners[at]] = at
    return partners
