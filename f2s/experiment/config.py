"""An experiment's settings, from a TOML file and the command line."""

import glob
import json
import os
import shlex
import tomllib
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from f2s.align.settings import AlignSettings
from f2s.align.supervised.settings import SupervisedSettings
from f2s.context.settings import ContextSettings
from f2s.decode.settings import SearchSettings
from f2s.errors import UserError, located
from f2s.experiment.corpus import KINDS, CorpusSettings, DataSettings, HeldOutSettings
from f2s.languages import Code, language
from f2s.lm.settings import LMSettings
from f2s.rerank.settings import RerankSettings
from f2s.rules.settings import RuleSettings
from f2s.settings import Settings, WithPresets, assigned
from f2s.syntax.settings import ParseSettings, shipped_grammar
from f2s.text.lines import read_lines, write_lines
from f2s.text.pairs import Columns
from f2s.text.settings import TextSettings
from f2s.tune.settings import TuneSettings
from f2s.tune.terms import anchored, terms_of
from f2s.unknown.settings import UnknownSettings

_PATHS = {"train", "dev", "test", "tests", "given", "out", "grammar", "aligner_model", *KINDS}
"""The keys under which every string is a path."""

SAVED = "work/config.json"
"""Where an experiment's folder keeps the settings of its last run."""


Name = Annotated[str, Field(pattern=r"^\w[\w-]{0,63}$")]


class GivenSettings(Settings):
    trees: Path | None = None
    """Your own Penn trees of the training source, in place of the stage parse."""
    links: Path | None = None
    """Pharaoh links, source-target, in place of align."""
    lm: Path | None = None
    """An ARPA file or a KenLM binary, in place of lm."""
    rules: Path | None = None
    """A rule table, ours or Travatar's, in place of extract."""

    @property
    def files(self) -> list[Path]:
        return [path for _, path in self if path]


class Config(WithPresets):
    PRESETS: ClassVar = {
        "best": {
            "parse": {"forest_size": 12},
            "search": {"pop_limit": 2000},
            "tune": {"iterations": 12},
            "rerank": {"preset": "best"},
        },
        "2014": {
            "adapt_grammar": 0,
            "rules": {"phrases_up_to": 0},
            "lm": {"classes": 0},
            "context": {"passes": 0},
            "unknown": {"names": False},
            "search": {"pop_limit": 2000, "beam": 6},
            "tune": {"optimiser": "mert", "word_features": 0},
            "rerank": {"preset": "2014"},
        },
    }

    src: Code
    """Any language code, such as ja, bzd or pt-BR."""
    trg: Code
    train: Path | None = None
    """A corpus is a prefix: data/train stands for data/train.ja and data/train.en, plain or compressed.
    Or it is one file: TSV, source ||| target, or TMX."""
    dev: HeldOutSettings
    """The corpus to tune on: a prefix, or a table with the keys of [tests.NAME]."""
    test: HeldOutSettings | None = None
    """The corpus to translate and score, likewise. Without references it is only translated."""
    out: Path
    """The experiment's folder."""
    preset: Literal["default", "best", "2014"] = "default"
    """Other defaults: best translates best, at several times the cost, and 2014 has that year's features."""
    tokenized: bool = False
    """The text is already split at spaces, and is left so."""
    encoding: str = "utf-8"
    """Of the corpora. Output is always UTF-8."""
    columns: Columns = ()
    """The source's and the target's, counted from 1, in corpora that are one file of more than two."""
    grammar: Path | None = None
    """A grammar of ours or Egret's, in place of the one that comes with f2s."""
    adapt_grammar: int = Field(default=0, ge=0)
    """From so many pairs on, the grammar is trained anew, on parses that agree with the links. 0 is never."""
    aligner: Literal["unsupervised", "supervised"] = "unsupervised"
    """unsupervised, or supervised."""
    aligner_model: Path | None = None
    """A model from f2s train-aligner, in place of the one for Japanese and English that comes with f2s."""
    no_rerank: bool = False
    """Train no reranker."""
    no_memory: bool = False
    """Keep the training pairs out of the model, which otherwise has them as a translation memory."""
    corpora: tuple[CorpusSettings, ...] = ()
    """Further training data, after `train`. Repeat the table for more."""
    tests: dict[Name, HeldOutSettings] = Field(default_factory=dict)
    """Further test sets. Repeat the table for more."""

    given: GivenSettings = GivenSettings()
    data: DataSettings = DataSettings()
    text: TextSettings = TextSettings()
    parse: ParseSettings = ParseSettings()
    align: AlignSettings = AlignSettings()
    supervised: SupervisedSettings = SupervisedSettings()
    rules: RuleSettings = RuleSettings()
    lm: LMSettings = LMSettings()
    context: ContextSettings = ContextSettings()
    search: SearchSettings = SearchSettings()
    tune: TuneSettings = TuneSettings()
    rerank: RerankSettings = RerankSettings()
    unknown: UnknownSettings = UnknownSettings()

    @classmethod
    def implied(cls, values: Mapping[str, Any]) -> dict[str, Any]:
        source, target = (language(str(values.get(side, "")).strip()) for side in ("src", "trg"))
        given, is_raw = (
            dict(own) if isinstance(own := values.get("given"), dict | GivenSettings) else {},
            values.get("tokenized", False) in (False, "false"),
        )
        has_trees = (
            values.get("grammar") or given.get("trees") or given.get("rules") or shipped_grammar(source.code)
        )
        found: dict[str, Any] = {
            "rules": {"phrases_up_to": 100_000} if has_trees else {"binarize": "spans"},
            "search": {"pop_limit": 500, "beam": 12},
        }
        if source.has_small_treebank and not values.get("grammar"):
            found["adapt_grammar"] = 20_000
        if given.get("lm"):
            found["lm"] = {"classes": 0}
        if source.is_learned or target.is_learned:
            if not isinstance(own := values.get("tune"), dict) or own.get("optimiser", "risk") == "risk":
                found["tune"] = {"word_features": 200, "iterations": 12}
            found["unknown"] = {"guesses": is_raw and source.spaced and target.spaced}
            found["text"] = {
                "source_subwords": "auto" if is_raw and not has_trees else 0,
                "target_subwords": "auto" if is_raw and target.is_learned else 0,
            }
        return found

    @property
    def languages(self) -> tuple[str, str]:
        return self.src, self.trg

    @property
    def training(self) -> tuple[CorpusSettings, ...]:
        return (CorpusSettings(pairs=self.train), *self.corpora) if self.train else self.corpora

    def select(self, *names: str) -> dict[str, Any]:
        """Sections or single settings, such as lm or tune.metric."""
        return {name: attrgetter(name)(self) for name in names}

    def without_dictionaries(self) -> Self:
        return self.model_copy(update={"corpora": tuple(one for one in self.corpora if not one.dictionary)})

    def save(self, path: Path) -> None:
        """With absolute paths, and without the defaults."""
        values = self.model_dump(exclude_unset=True)
        write_lines(path, [json.dumps(values, indent=2, default=os.path.abspath)])

    @model_validator(mode="after")
    def _has_two_languages(self) -> Self:
        if self.src == self.trg:
            raise ValueError(f"src and trg are both {self.src}: they must differ")
        return self


def load_config(
    path: Path | None, options: Mapping[str, Any], assignments: Iterable[str] = (), tunes: bool = True
) -> Config:
    """Each of the file, the options and the `SECTION.KEY=VALUE` assignments overrides the one before.

    An empty value brings back the default. In place of a TOML file, `path` may be an experiment's folder.
    That may come from anyone, so for a command that `tunes`, it is not enough to name a metric's code.
    """
    values = {**((_read_saved if path.is_dir() else _read_toml)(path) if path else {}), **options}
    assignments = list(assignments)
    for name in "dev", "test":  # A prefix is short for a table.
        if isinstance(values.get(name), str | Path) and any(
            one.strip().startswith(f"{name}.") for one in assignments
        ):
            values[name] = {"pairs": values[name]}
    config = Config.from_user(assigned(values, assignments, "lm.order=5"))
    is_named = "tune" in options or any(one.partition("=")[0].strip() == "tune.metric" for one in assignments)
    if (
        tunes
        and path
        and path.is_dir()
        and not is_named
        and any(one.place for one in terms_of(config.tune.metric))
    ):
        again = shlex.quote(f"tune.metric={config.tune.metric}")
        raise UserError(f"{path} was tuned with code that f2s runs only if you name it: add --set {again}")
    return config


def _read_saved(folder: Path) -> dict[str, Any]:
    if not (folder / SAVED).is_file():
        raise UserError(f"{folder} is not the folder of an experiment: expected the --out of f2s train")
    try:
        values = json.loads((folder / SAVED).read_bytes())
        was = Path(values["out"])
    except (ValueError, TypeError, LookupError):
        raise UserError(f"{folder / SAVED} is damaged: run f2s train with its options again") from None
    return {**_with_paths(values, partial(_moved, was, folder)), "out": folder}


def _moved(was: Path, folder: Path, path: str) -> Path:
    """A file that has come along with the experiment is read in its new place, and any other where it was."""
    for home in os.path.abspath(folder), folder.resolve():  # noqa: PTH100
        beside = Path(os.path.normpath(Path(home, os.path.relpath(path, was))))
        if beside.exists() or any(beside.parent.glob(f"{glob.escape(beside.name)}.*")):
            return beside
    return Path(path)


def _read_toml(path: Path) -> dict[str, Any]:
    """Paths in the file start from its own folder."""
    text = "\n".join(read_lines(path))
    with located(path):
        try:
            values = tomllib.loads(text)
        except tomllib.TOMLDecodeError as error:
            raise UserError(f"not valid TOML: {error}") from None
        if isinstance(tune := values.get("tune"), dict) and isinstance(tune.get("metric"), str):
            tune["metric"] = anchored(tune["metric"], path.parent)
    return _with_paths(values, lambda name: path.parent / Path(name).expanduser())


def _with_paths(values: dict[str, Any], change: Callable[[str], Path]) -> dict[str, Any]:
    def changed(value: Any, is_path: bool) -> Any:
        if isinstance(value, dict):
            return {key: changed(item, is_path or key in _PATHS) for key, item in value.items()}
        if isinstance(value, list):
            return [changed(item, is_path) for item in value]
        return change(value) if is_path and isinstance(value, str) else value

    return dict(changed(values, False))
