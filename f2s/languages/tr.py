"""Turkish."""

from types import MappingProxyType

from f2s.languages.base import Language
from f2s.text.scripts import Script


class Turkish(Language):
    script = Script.LATIN
    capitals = MappingProxyType({"i": "İ"})


LANGUAGE = Turkish("tr")
