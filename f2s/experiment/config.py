"""An experiment's settings, from a TOML file and the command line."""

import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from f2s.align.settings import AlignSettings
from f2s.align.supervised.settings import SupervisedSettings
from f2s.decode.settings import SearchSettings
from f2s.errors import UserError, located
from f2s.experiment.corpus import KINDS, CorpusSettings
from f2s.experiment.model import Language
from f2s.lm.settings import LMSettings
from f2s.rerank.settings import RerankSettings
from f2s.rules.settings import RuleSettings
from f2s.settings import Settings
from f2s.syntax.settings import ParseSettings
from f2s.text.lines import read_lines
from f2s.tune.settings import TuneSettings
from f2s.unknown.settings import UnknownSettings

_PATHS = ("train", "dev", "test", "out", "grammar", "aligner_model", *KINDS)


class DataSettings(Settings):
    max_tokens: int = Field(default=80, ge=1, le=200)
    """A training pair with more tokens on either side serves the language model only."""
    max_ratio: float = Field(default=9, ge=1)
    """So does a pair with one side more than this many times as long as the other."""
    interpolate: bool = True
    """With several corpora for the language model, mix a model of each. Otherwise their text is joined."""


class Config(Settings):
    src: Language
    trg: Language
    train: Path | None = None
    dev: Path
    test: Path | None = None
    """A corpus is a prefix: data/train stands for data/train.ja and data/train.en, plain or compressed."""
    out: Path
    tokenized: bool = False
    """The text is already split at spaces, and is left so."""
    encoding: str = "utf-8"
    grammar: Path | None = None
    """A grammar of ours or Egret's, in place of the one that comes with f2s."""
    aligner: Literal["unsupervised", "supervised"] = "unsupervised"
    aligner_model: Path | None = None
    """A model from f2s train-aligner, in place of the one for Japanese and English that comes with f2s."""
    no_rerank: bool = False
    corpora: tuple[CorpusSettings, ...] = ()
    """Further training data, after `train`."""

    data: DataSettings = DataSettings()
    parse: ParseSettings = ParseSettings()
    align: AlignSettings = AlignSettings()
    supervised: SupervisedSettings = SupervisedSettings()
    rules: RuleSettings = RuleSettings()
    lm: LMSettings = LMSettings()
    search: SearchSettings = SearchSettings()
    tune: TuneSettings = TuneSettings()
    rerank: RerankSettings = RerankSettings()
    unknown: UnknownSettings = UnknownSettings()

    @property
    def languages(self) -> tuple[str, str]:
        return self.src, self.trg

    @property
    def training(self) -> tuple[CorpusSettings, ...]:
        return (CorpusSettings(pairs=self.train), *self.corpora) if self.train else self.corpora

    @model_validator(mode="after")
    def _has_two_languages(self) -> Self:
        if self.src == self.trg:
            raise ValueError(f"src and trg are both {self.src}: they must differ")
        return self


def load_config(path: Path | None, options: Mapping[str, Any], assignments: Iterable[str] = ()) -> Config:
    """Each of the file, the options and the `SECTION.KEY=VALUE` assignments overrides the one before."""
    values = {**(_read_toml(path) if path else {}), **options}
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        *sections, name = key.strip().split(".")
        table = values
        for section in sections:
            table = table.setdefault(section, {}) if isinstance(table, dict) else None
        if not equals or not isinstance(table, dict):
            raise UserError(f"expected --set SECTION.KEY=VALUE, such as lm.order=5, but found {assignment!r}")
        table[name] = text.strip()
    return Config.from_user(values)


def _read_toml(path: Path) -> dict[str, Any]:
    """Paths in the file start from its own folder."""
    text = "\n".join(read_lines(path))
    with located(path):
        try:
            values = tomllib.loads(text)
        except tomllib.TOMLDecodeError as error:
            raise UserError(f"not valid TOML: {error}") from None
    return _with_paths_from(path.parent, values)


def _with_paths_from(folder: Path, table: dict[str, Any]) -> dict[str, Any]:
    for key, value in table.items():
        if key in _PATHS and isinstance(value, str):
            table[key] = folder / Path(value).expanduser()
        elif key == "corpora" and isinstance(value, list):
            table[key] = [
                _with_paths_from(folder, item) if isinstance(item, dict) else item for item in value
            ]
    return table
