"""Tokens that must come out as they were typed: URLs, addresses, numbers, code, emoji and runs of symbols."""

from functools import lru_cache

import regex

from f2s.languages import language
from f2s.text.punctuation import CLITICS, PUNCTUATION
from f2s.text.scripts import CJK, Script

NUMBER = r"[0-9]++(?:(?:-[0-9]++){2,}+|(?:[.,:/][0-9]++)*+)"
INITIALS = r"(?:(?:Ph|\p{L})\.)+\p{L}(?!\p{L})"
"""An abbreviation such as U.S. or e.g., without its last full stop."""

EMOTICON = regex.compile(r"[:;=][-^']?[()DPp]|\^[_.-]?\^|\([\^>*;T][_.o-]?[\^<*;T]\)")

_CODE = regex.compile(
    r"""
      [_\\|@=<>{}*+^#`&\xa0] | :// | :: | \(\) | \[\]     # what prose has no use for
    | [$%][\p{L}(] | ^%[1-9]$ | ^[.~]*+/\w | ^[.!]\w      # $HOME, %s, %1, /usr/bin, .py
    | ^--?(?!\p{Lu}\p{Ll}{2})\p{L}                        # --help, -LRB-
    | \w\.[a-z] | (?:\w{3}|^[a-z]++)\.\p{Lu}              # sys.path, ASP.NET, io.StringIO
    | \w:\p{Ll} | [0-9]:\p{L} | ^\p{L}:/                  # xml:lang, x0:NP, C:/
    | ^[a-z][\w.]*+[(\[]                                  # f(x), a[0]
      (?![\p{L}-]{6} | \p{Lu}\p{Ll} | (?<=\w{3}.)es\) | (?<=\w{4}.)s\))   # but not town(Nara), file(s)
    | ^[A-Z]{2,}+\((?:[a-z]|[A-Z]{1,2}[0-9]++)[):;,]       # FACT(n), SUM(A1:A9)
    | ^\[(?:\w{1,2}|[^\p{L}]*+)\]$                        # [X], [12]
    | ^[A-Z]++(?:-[0-9]++|/[A-Z]++)++$                    # UTF-8, I/O
    """,
    regex.VERBOSE,
)
_NAME = regex.compile(r"\p{Ll}\p{Lu}|\p{Lu}{2}\p{Ll}{2}|[0-9]")
_PROSE = regex.compile(rf"{INITIALS}\.?|[0-9]+(?:st|nd|rd|th|s)|['’][0-9]0s")
_CJK_OR_WIDE = regex.compile(f"[{CJK}０-９Ａ-Ｚａ-ｚ]")
_ALPHANUMERIC = regex.compile(r"[\p{L}\p{N}]")


def is_code(text: str) -> bool:
    """Whether the punctuation in `text` shows it to be code, a URL or an address, not to be split."""
    return bool(_CODE.search(text) or EMOTICON.fullmatch(text))


def is_verbatim(token: str, lang: str) -> bool:
    """Whether a token of `lang` is to be copied rather than translated. Ordinary punctuation is not."""
    return is_verbatim_in(token, language(lang).script)


@lru_cache(maxsize=1 << 17)
def is_verbatim_in(token: str, script: Script) -> bool:
    if token in PUNCTUATION or token in CLITICS:
        return False
    if not _ALPHANUMERIC.search(token):
        return True
    if script in (Script.KANA, Script.HAN):
        return not _CJK_OR_WIDE.search(token)
    return not _PROSE.fullmatch(token) and bool(is_code(token) or _NAME.search(token))
