"""A settings file with every default, made from the settings' own descriptions."""

import ast
import inspect
import json
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import pairwise
from textwrap import wrap
from typing import Any

from pydantic_core import to_jsonable_python

from f2s.experiment.config import Config
from f2s.experiment.corpus import CorpusSettings, HeldOutSettings
from f2s.settings import Settings

_NEEDED = {"train": "data/train", "dev": "data/dev", "test": "data/test", "out": "experiment"}
_LISTS: dict[str, tuple[str, type[Settings]]] = {
    "corpora": ("[[corpora]]", CorpusSettings),
    "tests": ("[tests.NAME]", HeldOutSettings),
}


def template(src: str, trg: str) -> Iterator[str]:
    """Defaults are comments, so that a preset or a later release can still change them."""
    config = Config.from_user({"src": src, "trg": trg, **_NEEDED})
    yield "# Settings for f2s train. Paths start from this file's folder."
    yield "# A line with # and no space shows a default, or a key with none. Remove the # to set it."
    yield from _keys(Config, {"src": src, "trg": trg, **_NEEDED}, config)
    for name, field in Config.model_fields.items():
        if name in _LISTS:
            header, section = _LISTS[name]
            yield from ["", *_comment(Config, name), f"#{header}", *_keys(section, {})]
        elif isinstance(field.default, Settings):
            yield from ["", f"[{name}]", *_keys(type(field.default), {}, getattr(config, name))]


def _keys(
    section: type[Settings], values: Mapping[str, Any], defaults: Settings | None = None
) -> Iterator[str]:
    for name, field in section.model_fields.items():
        if name in _LISTS or isinstance(field.default, Settings):
            continue
        yield from _comment(section, name)
        if name in values:
            yield f"{name} = {json.dumps(values[name])}"
        elif field.default is None or field.is_required():
            yield f"#{name} ="
        else:
            yield f"#{name} = {json.dumps(to_jsonable_python(getattr(defaults, name, field.default)))}"


def _comment(section: type[Settings], name: str) -> list[str]:
    return wrap(_described(section).get(name, ""), 110, initial_indent="# ", subsequent_indent="# ")


@cache
def _described(section: type[Settings]) -> dict[str, str]:
    """The docstrings under its fields. pydantic would read them as every command starts, which is slow."""
    (definition,) = ast.parse(inspect.getsource(section)).body
    found = {}
    for pair in pairwise(ast.iter_child_nodes(definition)):
        match pair:
            case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                found[name] = inspect.cleandoc(text)
    return found
