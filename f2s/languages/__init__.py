"""The languages. Only the modules under this one know one from another."""

import re
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Annotated

from pydantic import AfterValidator

from f2s.errors import UserError
from f2s.text.scripts import Script, possible_scripts

if TYPE_CHECKING:
    from f2s.languages.base import Language

LANGUAGES = {code: f"f2s.languages.{code}" for code in ("ca", "en", "es", "fr", "id", "it", "ja", "tr", "zh")}
"""Each code's module, which has a `LANGUAGE`. Any other code gets the defaults."""

_ALIASES = {"jp": "ja", "jpn": "ja", "eng": "en", **dict.fromkeys(["cn", "zho", "cmn", "yue", "lzh"], "zh")}
_ALIASES |= {"cat": "ca", "spa": "es", "fra": "fr", "ind": "id", "ita": "it", "tur": "tr"}
_SCRIPTS = {
    Script.LATIN: "English, or another language in Latin letters",
    Script.KANA: "Japanese",
    Script.HAN: "Chinese",
    Script.OTHER: "a language in another script",
}


@cache
def language(code: str) -> "Language":
    """A region or a script may follow the language, as in es-MX and eng_Latn."""
    from f2s.languages.base import Language

    name = re.split("[-_]", code)[0].lower()
    if not (module := LANGUAGES.get(name := _ALIASES.get(name, name))):
        return Language(code)
    found: Language = import_module(module).LANGUAGE
    return type(found)(name + code[len(re.split("[-_]", code)[0]) :]) if found.is_learned else found


def check_language(code: str) -> str:
    """The code as it ends the names of files."""
    if not (
        match := re.fullmatch(r"([A-Za-z][A-Za-z0-9]{1,15})((?:[-_][A-Za-z0-9]{1,8}){0,3})", code.strip())
    ):
        raise UserError(f"{code!r} is not a language code: expected one such as en, gn, bzd or pt-BR")
    return match[1].lower() + match[2]


Code = Annotated[str, AfterValidator(check_language)]
"""The type of a setting that is a language."""


def check_script(sample_lines: Iterable[str], lang: str, name: object) -> None:
    """Refuse a sample of the file `name` that is plainly in another script than `lang`."""
    own, scripts = language(lang), possible_scripts(list(sample_lines))
    if own.script is not Script.OTHER and own.script not in scripts:
        found = " or ".join(text for script, text in _SCRIPTS.items() if script in scripts)
        raise UserError(
            f"{name} should be {own.name} ({lang}) but looks like {found}: "
            "check the languages, and that source and target are not swapped"
        )
