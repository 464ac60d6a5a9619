"""The languages. Only the modules under this one know one from another."""

from collections.abc import Iterable
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Annotated

from pydantic import AfterValidator

from f2s.errors import UserError
from f2s.text.scripts import possible_scripts

if TYPE_CHECKING:
    from f2s.languages.base import Language

LANGUAGES = {"en": "f2s.languages.en", "ja": "f2s.languages.ja", "zh": "f2s.languages.zh"}
"""Each code's module, which has a `LANGUAGE`."""


def language(code: str) -> "Language":
    check_language(code)
    return _load(code)


def any_language(code: str) -> "Language":
    """The same, but the defaults for a code that f2s does not know."""
    from f2s.languages.base import Language

    return _load(code) if code in LANGUAGES else Language(code, code)


def check_language(code: str) -> str:
    if code not in LANGUAGES:
        raise UserError(f"unknown language {code!r}: expected one of {', '.join(LANGUAGES)}")
    return code


Code = Annotated[str, AfterValidator(lambda code: check_language(code.strip().lower()))]
"""The type of a setting that is a language."""


def check_script(sample_lines: Iterable[str], lang: str, name: object) -> None:
    """Refuse a sample of the file `name` that is plainly in another of our languages than `lang`."""
    own, scripts = language(lang), possible_scripts(list(sample_lines))
    if own.script not in scripts:
        found = " or ".join(other.name for other in map(language, LANGUAGES) if other.script in scripts)
        raise UserError(
            f"{name} should be {own.name} ({lang}) but looks like {found}: "
            "check the languages, and that source and target are not swapped"
        )


@cache
def _load(code: str) -> "Language":
    found: Language = import_module(LANGUAGES[code]).LANGUAGE
    return found
